use std::process::ExitCode;

use clap::Args;
use console::style;
use serde::Deserialize;
use serde_json::Value;
use wellkept::{Clock, Hit, Kind, Moment, Query, Recalled, Result, text};
use wellkept_server::Handle;

use crate::{
    arguments::{Matching, free_text, one_of},
    context::Context,
    output::Output,
    view,
};

/// Find memories by meaning and by words
///
/// In a pipe, each hit is printed as an agent would be given it.
#[derive(Args)]
pub struct Cmd {
    /// A question, a request or some words
    #[arg(required_unless_present = "batch", allow_hyphen_values = true, value_parser = free_text)]
    query: Option<String>,
    /// At most this many hits [default: 5, or 20 for "everything about …"]
    #[arg(long)]
    limit: Option<usize>,
    /// Pass over this many hits, to get the next page
    #[arg(long, default_value_t = 0, hide_default_value = true, value_name = "N")]
    offset: usize,
    /// Only this kind
    #[arg(long, ignore_case = true, value_parser = one_of(Kind::ALL))]
    kind: Option<Kind>,
    /// Only those with this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    #[command(flatten)]
    matching: Matching,
    /// Only what was said at or after this time
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// Only what was said at or before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// What was true at this time
    #[arg(long, value_name = "TIME")]
    as_of: Option<Moment>,
    /// Search the archive too
    #[arg(long)]
    archived: bool,
    /// Show what made each score
    #[arg(long)]
    explain: bool,
    /// Let the configured language model reword the query and choose among more candidates
    #[arg(long)]
    deep: bool,
    /// Do not count the hits as used
    #[arg(long)]
    peek: bool,
    /// Apply the higher bar, for memories that nobody asked for
    #[arg(long)]
    strict: bool,
    /// Apply no bar: give the nearest, however unrelated
    #[arg(long, conflicts_with = "strict")]
    nearest: bool,
    /// Read {"query":"…","at":"…"} a line, and answer each at once with a line of JSON
    #[arg(long, conflicts_with = "query")]
    batch: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let mut query = Query::new(self.query.unwrap_or_default());
        query.limit = self.limit;
        query.offset = self.offset;
        query.kind = self.kind;
        query.tags = self.tags;
        query.conditions = self.matching.conditions();
        query.thread = self.matching.thread;
        query.since = self.since;
        query.until = self.until;
        query.as_of = self.as_of;
        query.archived = self.archived;
        query.explain = self.explain;
        query.deep = self.deep;
        query.peek = self.peek;
        query.strict = self.strict;
        query.nearest = self.nearest;
        let (space, output) = (context.space()?, context.output);
        if self.batch {
            return batch(&space, &query, context.config()?.settings.limits.request_bytes);
        }

        let recalled = space.recall(query)?;
        output.warn(&recalled.warnings);
        output.show(&recalled, |recalled| {
            recalled.hits.iter().map(|hit| describe(hit, output.is_terminal())).collect()
        })?;
        if recalled.hits.is_empty() {
            output.hint(if self.offset > 0 {
                "Nothing more matches."
            } else {
                "Nothing related is stored."
            });
        }
        if recalled.more_matches > 0 {
            let (count, next) = (recalled.more_matches, self.offset + recalled.hits.len());
            output.remark(&format!("At least {count} more matched; add --offset {next} for them."));
        }
        if recalled.archived_matches > 0 {
            let matches = view::counted(recalled.archived_matches, "match", "matches");
            output.remark(&format!("The archive has {matches}; add --archived to search it."));
        }
        if recalled.waiting_matches > 0 {
            output.hint("Something on this waits in `wellkept review`.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Answers every line, a bad one with an error, so that answers stay in step with questions.
fn batch(space: &Handle, options: &Query, limit: usize) -> Result<ExitCode> {
    let output = Output::new(true);
    let mut status = ExitCode::SUCCESS;
    let mut warned = Vec::new();
    for (_, line) in text::lines(text::decode(std::io::stdin()), limit) {
        match line.and_then(|line| answer(space, options, &line)) {
            Ok(recalled) => {
                if recalled.warnings != warned {
                    output.warn(&recalled.warnings);
                    warned.clone_from(&recalled.warnings);
                }
                output.show(&recalled, |_| String::new())?;
            }
            Err(error) => {
                output.error(&error);
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// A line of a batch. Any other key of a query overrides the flag of the same name.
#[derive(Deserialize)]
struct Line {
    query: String,
    at: Option<Moment>,
    #[serde(flatten)]
    options: serde_json::Map<String, Value>,
}

fn answer(space: &Handle, options: &Query, line: &str) -> Result<Recalled> {
    let line: Line = text::parse_json(line)?;
    let mut query = serde_json::json!(options);
    line.options.into_iter().for_each(|(name, value)| query[name] = value);
    query["query"] = line.query.into();
    let query = text::from_value(query)?;
    match line.at {
        Some(at) => space.with_clock(Clock::fixed(at))?.recall(query),
        None => space.recall(query),
    }
}

fn describe(hit: &Hit, for_terminal: bool) -> String {
    let passage = hit.passage.as_ref().unwrap_or(&hit.memory.text);
    let mut text = if for_terminal { view::card(&hit.memory, passage) } else { hit.to_entry() };
    for earlier in hit.earlier.iter().filter(|_| for_terminal) {
        let until = view::day(earlier.until);
        text += &format!("\n{}", view::detail(&format!("until {until}"), &earlier.text));
    }
    if !hit.explain.is_empty() {
        text += &format!("\n  score {:.3}", hit.score);
    }
    for part in &hit.explain {
        let line = format!("{:+7.2}  {} ({:.2})", part.points, part.signal, part.value);
        text += &format!("\n  {}", style(line).dim());
    }
    text + if for_terminal { "\n\n" } else { "\n" }
}
