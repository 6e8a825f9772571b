use clap::{ArgGroup, Args};
use serde_json::Value;
use wellkept::{Edit, Kind, Moment, Origin, Result, Source, Status};

use crate::{
    arguments::{field, free_text, one_of, or_stdin},
    context::Context,
    view,
};

/// Change a memory, keeping the previous version
///
/// What is not named stays as it is. An empty value clears an optional text.
#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
pub struct Cmd {
    /// The memory's id
    id: String,
    /// The new text; `-` reads standard input
    #[arg(group = "change", value_name = "TEXT", allow_hyphen_values = true, value_parser = free_text)]
    new_text: Option<String>,
    /// The new text, as a flag
    #[arg(long, group = "change", allow_hyphen_values = true, conflicts_with = "new_text")]
    text: Option<String>,
    /// The new kind
    #[arg(long, group = "change", ignore_case = true, value_parser = one_of(Kind::ALL))]
    kind: Option<Kind>,
    /// The new key
    #[arg(long, group = "change")]
    key: Option<String>,
    /// The new source
    #[arg(long, group = "change", ignore_case = true, value_parser = one_of(Source::ALL))]
    source: Option<Source>,
    /// The new title
    #[arg(long, group = "change")]
    title: Option<String>,
    /// The new reason
    #[arg(long, group = "change")]
    why: Option<String>,
    /// When it applies
    #[arg(long, group = "change")]
    applies: Option<String>,
    /// Replace the tags; may be repeated
    #[arg(long = "tag", group = "change", value_name = "TAG", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Replace the exact values; may be repeated
    #[arg(long = "field", group = "change", value_name = "NAME=VALUE", value_parser = field)]
    fields: Option<Vec<(String, Value)>>,
    /// When it was really said
    #[arg(long, group = "change", value_name = "TIME")]
    at: Option<Moment>,
    /// When it stops being true
    #[arg(long, group = "change", value_name = "TIME")]
    expires: Option<Moment>,
    /// Remove the expiry
    #[arg(long, group = "change", conflicts_with = "expires")]
    no_expiry: bool,
    /// The file or URL that it was taken from
    #[arg(long, group = "change", value_name = "URI")]
    origin: Option<String>,
    /// The origin's revision
    #[arg(long, requires = "origin")]
    revision: Option<String>,
    /// Always brief it in full, and never archive it
    #[arg(long, group = "change")]
    pin: bool,
    /// Take the pin away
    #[arg(long, group = "change", conflicts_with = "pin")]
    unpin: bool,
    /// Move it to another project, or with "" to none
    #[arg(long, group = "change", value_name = "PROJECT")]
    move_to: Option<String>,
    /// Refuse unless it is still at this version
    #[arg(long, value_name = "N")]
    if_version: Option<u32>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let limit = context.config()?.settings.limits.text_bytes;
        let origin = |uri: String| (!uri.is_empty()).then(|| Origin::new(uri, self.revision));
        let mut edit = Edit::default();
        edit.text = self.new_text.or(self.text).map(|text| or_stdin(text, limit)).transpose()?;
        edit.kind = self.kind;
        edit.key = self.key;
        edit.source = self.source;
        edit.title = self.title;
        edit.why = self.why;
        edit.applies = self.applies;
        edit.tags = self.tags;
        edit.fields = self.fields.map(|fields| fields.into_iter().collect());
        edit.at = self.at;
        edit.expires = (self.no_expiry || self.expires.is_some()).then_some(self.expires);
        edit.origin = self.origin.map(origin);
        edit.pinned = (self.pin || self.unpin).then_some(self.pin);
        edit.project = self.move_to;
        edit.if_version = self.if_version;

        let memory = context.space()?.edit(&self.id, edit)?;
        let verb = if memory.status == Status::Pending { "held" } else { "updated" };
        context.output.show(&memory, |memory| view::done(verb, memory))
    }
}
