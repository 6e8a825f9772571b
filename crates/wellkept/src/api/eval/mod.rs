//! Measures recall on labelled sets and truth on stories, and replays regression conversations.
//!
//! Each case gets a scratch store, is filled through the write gate, and is searched with
//! [`Space::recall`], so what is measured is what users get.

mod cache;
mod conversation;
mod labelled;
mod scores;
mod stories;

use std::io::{Read, Write};

use serde::Serialize;
use tempfile::TempDir;

pub use self::{
    cache::CachedEncoder,
    conversation::{Failure, Replay},
    labelled::{Measurement, Miss},
    scores::Scores,
    stories::{Share, Truth, TruthScores},
};
use super::{EngineBuilder, Space};
use crate::{
    domain::{Error, Result, Role, SpaceId},
    language::text,
};

/// A line of a labelled set is a whole case, with all its memories.
const LINE_BYTES: usize = 256 << 20;

/// How a labelled set is measured. A regression conversation sets its own options.
#[derive(Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// How many hits count; by default, as many as recall returns.
    pub limit: Option<usize>,
    /// Ask with the higher bar.
    pub strict: bool,
    /// Ask with the language model's help.
    pub deep: bool,
    /// Receives, as a line of JSON for each question, the signals of every candidate. The ranker's
    /// weights are fitted on these.
    pub signals: Option<&'a mut dyn Write>,
    /// Told the name of the current step, how much of it is done, and how much there is.
    pub progress: Option<StepProgress<'a>>,
}

type StepProgress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// What came of one file.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Report {
    /// It was a labelled set.
    Labelled(Box<Measurement>),
    /// It was a regression conversation.
    Conversation(Replay),
    /// It was a set of stories or pairs.
    Stories(Box<Truth>),
}

impl Report {
    /// Whether every expectation was met. A labelled set has none.
    pub fn passed(&self) -> bool {
        !matches!(self, Self::Conversation(replay) if !replay.failed.is_empty())
    }

    /// What may have lowered the result, such as a missing model.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let warnings = match self {
            Self::Labelled(measurement) => &measurement.warnings,
            Self::Conversation(replay) => &replay.warnings,
            Self::Stories(truth) => &truth.warnings,
        };
        warnings.iter().map(String::as_str)
    }
}

/// Evaluates `file`, which holds labelled cases or stories if it begins with `{` and else a regression
/// conversation, with the models and settings of `engine`. `docs/recall.md` and `docs/truth.md`
/// describe them.
///
/// # Errors
///
/// `invalid`, with the line's number, if the file cannot be understood. An expectation that fails
/// is not an error; it is in the report.
pub fn evaluate(
    engine: &EngineBuilder,
    file: impl Read,
    options: &mut Options<'_>,
) -> Result<Report> {
    let mut lines = text::lines(text::decode(file), LINE_BYTES)
        .map(|(number, line)| {
            line.map(|line| (number, line)).map_err(|error| at_line(number, error))
        })
        .filter(|line| !line.as_ref().is_ok_and(|(_, line)| line.trim().is_empty()))
        .peekable();
    match lines.peek() {
        None => {
            Err(Error::invalid("it is empty; give a labelled set or a regression conversation"))
        }
        Some(Ok((_, line))) if stories::is_story(line) => {
            Ok(Report::Stories(Box::new(stories::measure(engine, lines, options)?)))
        }
        Some(Ok((_, line))) if line.trim_start().starts_with('{') => {
            Ok(Report::Labelled(Box::new(labelled::measure(engine, lines, options)?)))
        }
        Some(_) => conversation::replay(engine, lines).map(Report::Conversation),
    }
}

fn at_line(number: usize, error: Error) -> Error {
    Error::new(error.code(), format!("line {number}: {error}"))
}

/// An empty space, in a store that is deleted with it.
struct Scratch {
    space: Space,
    _home: TempDir,
}

impl Scratch {
    fn new(engine: EngineBuilder) -> Result<Self> {
        let home =
            tempfile::tempdir().map_err(|cause| Error::io("cannot make a scratch store", cause))?;
        Ok(Self {
            space: engine.open(&home)?.space(SpaceId::default(), Role::Person)?,
            _home: home,
        })
    }
}
