//! Remembering one thing.

mod advice;
mod echo;
mod verdicts;
mod waiting;

use serde::{Deserialize, Serialize};

use super::{Context, anchors, encode, judge, own_rules, present::present_written, project, usage};
use crate::{
    commit::{Commit, Screened, Write, Written, gate::Secrets},
    domain::{Draft, Kind, Memory, Outcome, Result, Trigger},
    store::Counter,
};

/// The result of [`Space::remember`](crate::Space::remember).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Remembered {
    /// What became of the write.
    pub outcome: Outcome,
    /// The memory that now stands; if the write was held, the one that waits.
    pub memory: Memory,
    /// The memories that this write retired. Restoring one says for good that it still holds.
    #[serde(default)]
    pub supersedes: Vec<Memory>,
    /// Stored memories on the same subject. If the write corrects one, repeat it with `replaces`.
    pub related: Vec<Memory>,
    /// What the writer should know, and how to make the entry stronger.
    pub advice: Vec<String>,
    /// What is degraded, such as search by meaning. The write itself is safe.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Remembered {
    fn new(outcome: Outcome, memory: Memory) -> Self {
        let (supersedes, related, advice, warnings) = Default::default();
        Self { outcome, memory, supersedes, related, advice, warnings }
    }
}

pub(crate) fn remember(cx: &Context, draft: Draft) -> Result<Remembered> {
    cx.caller.require_writer()?;
    // The whole write happens in the project that the draft names.
    let cx = &match draft.project.as_deref().filter(|name| !name.trim().is_empty()) {
        Some(name) => project::in_project(cx, name)?,
        None => cx.clone(),
    };
    let mut write = Screened::new(&cx.caller, Write::new(&cx.caller, draft, Secrets::Refuse))?;
    anchors::note(cx, [&mut write]);
    let is_record = write.get().new.kind == Kind::Record;
    if !is_record && let Some(memory) = echo::original(cx, &write.get().new.text)? {
        let advice = vec!["This is Wellkept's own output; there is no need to save it.".into()];
        return Ok(Remembered { advice, ..Remembered::new(Outcome::Unchanged, memory) });
    }
    let offered = write.get().clone();
    let heard = own_rules::source_of(cx, &offered.new)?;
    let mut written = cx.write(|commit| {
        commit.tally(Counter::Offered)?;
        write.resolve_project(commit)?;
        match own_rules::adopt(commit, write.get(), &heard)? {
            Some(adopted) => Ok(adopted),
            None => waiting::twin(commit, write.get())?
                .map_or_else(|| apply_and_count(commit, write), Ok),
        }
    })?;

    // The write is safe by now, so nothing below may be reported as its failure.
    let warnings = encode::written(cx, &[written.record.seq]);
    let held = cx.read(|tx| tx.memory(written.record.seq)).ok().flatten();
    if let Some(held) =
        held.filter(|now| now.memory.hold.is_some() && written.record.memory.hold.is_none())
    {
        written = Written::new(Outcome::Held, held);
    }
    let advice = advice::advise(cx, &offered, &written);
    let Written { outcome, record, .. } = written;
    let mut reply =
        Remembered { advice, warnings, ..Remembered::new(outcome, record.memory.clone()) };
    let mut standing = record.clone();
    if !is_record && matches!(outcome, Outcome::Added | Outcome::Updated) {
        match judge::written(cx, record.seq) {
            Ok(compared) => standing = verdicts::report(cx, record, compared, &mut reply),
            Err(error) => {
                reply.warnings.push(format!("related memories were not looked for: {error}"))
            }
        }
    }
    reply.memory = present_written(cx, standing);
    Ok(reply)
}

/// Applies a write, and counts it if it was a repeat.
fn apply_and_count(commit: &mut Commit<'_>, write: Screened<Write>) -> Result<Written> {
    // A repeat counts as use, so the last use has to be read before it.
    let new = &write.get().new;
    let known = if new.trigger == Some(Trigger::Corrected) { commit.rival(new)? } else { None };
    let was_omitted = known.is_some_and(|known| usage::was_omitted(new, &known.memory, commit.now));
    let written = commit.apply(write)?;
    if written.outcome == Outcome::Unchanged {
        let today = commit.caller.now().date();
        commit.tx().add_tally(today, Counter::Repeated, 1)?;
        commit.tx().add_tally(today, Counter::Omitted, was_omitted.into())?;
    }
    Ok(written)
}
