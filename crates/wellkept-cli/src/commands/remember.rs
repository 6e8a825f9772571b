use clap::Args;
use console::style;
use serde_json::Value;
use wellkept::{Draft, Kind, Moment, Origin, Outcome, Remembered, Result, Source, Trigger};

use crate::{
    arguments::{field, free_text, one_of, or_stdin},
    background,
    context::Context,
    view,
};

/// Save something
#[derive(Args)]
pub struct Cmd {
    /// What to remember; `-` reads standard input
    #[arg(allow_hyphen_values = true, value_parser = free_text)]
    text: String,
    /// What it holds [default: fact]
    #[arg(long, ignore_case = true, value_parser = one_of(Kind::ALL))]
    kind: Option<Kind>,
    /// Names a fact that has one answer; a new value under it replaces the old
    #[arg(long)]
    key: Option<String>,
    /// Where the knowledge came from [default: user]
    #[arg(long, ignore_case = true, value_parser = one_of(Source::ALL))]
    source: Option<Source>,
    /// A short name for the briefing's index
    #[arg(long)]
    title: Option<String>,
    /// The reason behind it
    #[arg(long)]
    why: Option<String>,
    /// When it applies
    #[arg(long)]
    applies: Option<String>,
    /// What made it worth saving
    #[arg(long, ignore_case = true, value_parser = one_of(Trigger::ALL))]
    trigger: Option<Trigger>,
    /// A label to filter by; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// A value that must stay exact; may be repeated
    #[arg(long = "field", value_name = "NAME=VALUE", value_parser = field)]
    fields: Vec<(String, Value)>,
    /// When it was said or happened [default: now]
    #[arg(long, value_name = "TIME")]
    at: Option<Moment>,
    /// When it stops being true
    #[arg(long, value_name = "TIME")]
    expires: Option<Moment>,
    /// Always brief it in full, and never archive it
    #[arg(long)]
    pin: bool,
    /// The memory that this corrects
    #[arg(long, value_name = "ID")]
    replaces: Option<String>,
    /// The file or URL that it was taken from
    #[arg(long, value_name = "URI")]
    origin: Option<String>,
    /// The origin's revision
    #[arg(long, requires = "origin")]
    revision: Option<String>,
    /// Who said it
    #[arg(long)]
    speaker: Option<String>,
    /// The conversation that it is a turn of
    #[arg(long)]
    thread: Option<String>,
    /// Your own label, returned and never interpreted
    #[arg(long = "ref", value_name = "LABEL")]
    reference: Option<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut draft =
            Draft::new(or_stdin(self.text, context.config()?.settings.limits.text_bytes)?);
        draft.kind = self.kind;
        draft.key = self.key;
        draft.source = self.source;
        draft.title = self.title;
        draft.why = self.why;
        draft.applies = self.applies;
        draft.trigger = self.trigger;
        draft.tags = self.tags;
        draft.fields = self.fields.into_iter().collect();
        draft.at = self.at;
        draft.expires = self.expires;
        draft.pinned = self.pin;
        draft.replaces = self.replaces;
        draft.origin = self.origin.map(|uri| Origin::new(uri, self.revision));
        draft.speaker = self.speaker;
        draft.thread = self.thread;
        draft.reference = self.reference;

        let remembered = context.space()?.remember(draft)?;
        background::fetch_judge(context);
        context.output.warn(&remembered.warnings);
        context.output.warn(context.namesake().as_slice());
        context.output.show(&remembered, describe)?;
        if matches!(remembered.outcome, Outcome::Added | Outcome::Updated) {
            let project = remembered
                .memory
                .project
                .as_deref()
                .map(|name| format!("the project {}", view::safe(name)));
            context
                .output
                .hint(&format!("Saved for {}.", project.as_deref().unwrap_or("every project")));
        }
        if !remembered.supersedes.is_empty() {
            context.output.hint("If what it supersedes still holds: wellkept restore ID.");
        } else if !remembered.related.is_empty() {
            context.output.hint("If this corrects one of them, repeat it with --replaces ID.");
        }
        Ok(())
    }
}

fn describe(remembered: &Remembered) -> String {
    let memory = &remembered.memory;
    let mut notes = Vec::new();
    let mut note = |label: &str, text: String| {
        notes.push(format!("\n  {} {text}", style(format!("{label}:")).dim()));
    };
    if remembered.outcome == Outcome::Held {
        note("review", "it is not in use until approved in `wellkept review`".into());
    }
    memory.dates.iter().for_each(|date| note("date", view::safe(&date.to_string())));
    remembered.supersedes.iter().for_each(|old| note("supersedes", view::row(old)));
    let marks = memory.warnings.iter().filter(|warning| warning.other.is_some());
    marks.for_each(|mark| note(mark.code.as_str(), view::safe(&mark.message)));
    remembered.related.iter().for_each(|other| note("related", view::row(other)));
    remembered.advice.iter().for_each(|advice| note("advice", view::safe(advice)));
    view::done(remembered.outcome, memory) + &notes.concat()
}
