//! Capture: what a later conversation will need from this one.
//!
//! [`turns`] reduces the messages to what the user and the agent themselves said. From those,
//! [`verbatim`] picks the user's sentences, or [`extract`] asks a language model for facts. All of
//! it is written as an agent would write it, whoever asks.

mod extract;
mod read;
mod turns;
mod verbatim;

use serde::{Deserialize, Serialize};

use self::turns::Turn;
use super::{Context, anchors, encode, judge};
use crate::{
    commit::{Commit, Screened, Write, gate::Secrets},
    domain::{Draft, Hold, Kind, Memory, Moment, Outcome, Result, Role, Status},
    store::Record,
};

/// Memories in one transaction, so that other writers never wait long.
const BATCH: usize = 200;

/// A conversation to capture from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CaptureRequest {
    /// What was said, in order.
    pub messages: Vec<Message>,
    /// Names the conversation in its episodes.
    pub thread: Option<String>,
    /// Also store every turn, as an episode.
    #[serde(default)]
    pub episodes: bool,
    /// Report what would happen, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// One message, in the shape that chat APIs use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Message {
    /// Only what `user` and `assistant` say is read.
    pub role: String,
    /// The text. In JSON it may be a list of blocks, of which only those of text are kept.
    #[serde(default, deserialize_with = "read::text_of_content")]
    pub content: String,
    /// When it was said; relative dates are resolved against this.
    #[serde(alias = "timestamp")]
    pub at: Option<Moment>,
}

impl Message {
    /// A message with no time.
    pub fn new(role: impl Into<String>, content: impl Into<String>) -> Self {
        Self { role: role.into(), content: content.into(), at: None }
    }
}

/// What [`Space::capture`](crate::Space::capture) did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Captured {
    /// How many turns of the user and the agent there were.
    pub turns: usize,
    /// What was found worth keeping, and not known before.
    pub proposals: Vec<Proposal>,
    /// How much of what was found was already known, waiting or turned down.
    pub unchanged: usize,
    /// How many turns were newly stored as episodes.
    pub episodes: usize,
    /// How many turns had a secret masked.
    pub masked: usize,
    /// What was left out or is degraded.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// Something that capture found, and what became of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Proposal {
    /// What the gate did with it.
    pub outcome: Outcome,
    /// The memory; after `held` and `kept`, the one that waits for review.
    pub memory: Memory,
}

pub(crate) fn capture(cx: &Context, request: &CaptureRequest) -> Result<Captured> {
    let space = &cx.limited_to(Role::Agent);
    space.caller.require_writer()?;
    let turns = turns::of(&request.messages);
    let masked = turns.iter().filter(|turn| turn.masked).count();
    let report = Captured { turns: turns.len(), masked, ..Captured::default() };
    let mut capture = Capture { space, dry_run: request.dry_run, report };
    capture.warn(turns::warning(&request.messages));
    if request.episodes {
        let limit = cx.caller.settings.limits.text_bytes;
        let episode = |turn: &Turn| turn.to_episode(request.thread.clone(), limit);
        capture.store(turns.iter().map(episode).collect(), None)?;
    }
    match cx.services.language_model.as_deref() {
        Some(model) => capture.extract(model, &turns)?,
        None => capture.store(verbatim::propose(&turns), Some(Hold::Policy))?,
    }
    Ok(capture.report)
}

/// A capture under way.
struct Capture<'a> {
    space: &'a Context,
    dry_run: bool,
    report: Captured,
}

impl Capture<'_> {
    /// Puts drafts through the gate, with `hold` on those that it would let pass.
    fn store(&mut self, drafts: Vec<Draft>, hold: Option<Hold>) -> Result<()> {
        let mut writes = Vec::new();
        for draft in drafts {
            let mut write = Write::new(&self.space.caller, draft, Secrets::Mask);
            write.new.hold = hold;
            match Screened::new(&self.space.caller, write) {
                Ok(write) => writes.push(write),
                Err(error) => self.warn([format!("something was left out: {error}")]),
            }
        }
        anchors::note(self.space, &mut writes);
        while !writes.is_empty() {
            let batch: Vec<_> = writes.drain(..BATCH.min(writes.len())).collect();
            let claims = batch.iter().filter(|write| write.get().new.kind.is_claim()).count();
            let stored: Vec<_> = self.space.write_unless(self.dry_run, |commit| {
                batch
                    .into_iter()
                    .filter_map(|write| apply_unless_known(commit, write).transpose())
                    .collect()
            })?;
            let new = stored.iter().filter(|(_, record)| record.memory.kind.is_claim()).count();
            self.report.unchanged += claims.saturating_sub(new);
            self.finish(stored);
        }
        Ok(())
    }

    /// Indexes and reports what was stored. It is safe by now, so a failure is only a warning.
    fn finish(&mut self, stored: Vec<(Outcome, Record)>) {
        let is_live =
            |record: &Record, dry_run: bool| record.memory.status == Status::Active && !dry_run;
        let live = stored.iter().filter(|(_, record)| is_live(record, self.dry_run));
        let seqs: Vec<_> = live.map(|(_, record)| record.seq).collect();
        if !seqs.is_empty() {
            self.warn(encode::written(self.space, &seqs));
        }
        for (outcome, record) in stored {
            if record.memory.kind == Kind::Episode {
                self.report.episodes += 1;
                continue;
            }
            if is_live(&record, self.dry_run)
                && let Err(error) = judge::written(self.space, record.seq)
            {
                self.warn([format!("related memories were not looked for: {error}")]);
            }
            self.report.proposals.push(Proposal { outcome, memory: record.memory });
        }
    }

    fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.report.warnings.contains(&warning) {
                self.report.warnings.push(warning);
            }
        }
    }
}

/// Applies a write, unless its words are known. Being captured again does not count as use or as
/// confirmation, and what was forgotten or turned down returns only if it was said again since.
fn apply_unless_known(
    commit: &mut Commit<'_>,
    write: Screened<Write>,
) -> Result<Option<(Outcome, Record)>> {
    let memory = &write.get().new;
    let is_known = |Record { memory: old, .. }: &Record| {
        old.status != Status::Archived || memory.undated || memory.at <= old.updated
    };
    for project in [memory.project.as_deref(), None] {
        if commit.tx().memories_by_digest(project, &memory.digest())?.iter().any(is_known) {
            return Ok(None);
        }
    }
    let written = commit.apply(write)?;
    let record = written.proposal.unwrap_or(written.record);
    Ok((written.outcome != Outcome::Unchanged).then_some((written.outcome, record)))
}
