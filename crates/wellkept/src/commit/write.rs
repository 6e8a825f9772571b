//! Offering a value: what `remember`, capture and most of an import come to.

use super::{
    Change, Commit, Screened,
    gate::{self, Secrets},
};
use crate::{
    domain::{Anchor, Draft, Hold, Id, Kind, Memory, Outcome, Reason, Result, Status, Writer},
    policy::{
        Caller,
        authority::{Act, Intent, Verdict},
        edit, merge,
    },
    search::lookup,
    store::{Action, Record, Usage},
};

/// A value for the space, which adds a memory, replaces one or repeats one.
#[derive(Clone)]
pub(crate) struct Write {
    pub(crate) new: Memory,
    /// The writer chose the kind, so it is not taken over from a replaced memory.
    pub(crate) kind_stated: bool,
    /// It is an entry of an import, which may bring an id, and each of which becomes a memory.
    pub(crate) is_imported: bool,
    /// The phrase from which the expiry was read.
    pub(crate) expiry_phrase: Option<String>,
    /// The id, or its beginning, of the memory that this corrects.
    replaces: Option<String>,
    secrets: Secrets,
    intent: Intent,
    stored: Option<Record>,
    hidden: Option<Memory>,
    /// It says what `stored` says.
    repeats: bool,
}

/// What a write came to.
pub(crate) struct Written {
    pub(crate) outcome: Outcome,
    /// The memory that now stands; after `Held`, the one that waits.
    pub(crate) record: Record,
    /// After `Kept`, the value that went to review. Without one, the value went into history.
    pub(crate) proposal: Option<Record>,
    /// After `Updated`, the value that gave way.
    pub(crate) replaced: Option<Memory>,
}

impl Written {
    pub(crate) fn new(outcome: Outcome, record: Record) -> Self {
        Self { outcome, record, proposal: None, replaced: None }
    }
}

impl Write {
    pub(crate) fn new(caller: &Caller, mut draft: Draft, secrets: Secrets) -> Self {
        let replaces = draft.replaces.take().filter(|id| !id.trim().is_empty());
        let kind_stated = draft.kind.is_some();
        let mut new = caller.compose(draft);
        let expiry_phrase = edit::resolve_dates(&mut new);
        let (intent, stored, hidden, repeats) = (Intent::State, None, None, false);
        Self {
            new,
            kind_stated,
            is_imported: false,
            expiry_phrase,
            replaces,
            secrets,
            intent,
            stored,
            hidden,
            repeats,
        }
    }

    /// The same, as a rule that the user typed, in the place of `stored`.
    pub(crate) fn typed(self, stored: Option<Record>) -> Self {
        Self { intent: Intent::Typed, stored, ..self }
    }

    /// Whether it was made the correction of a memory after it had been screened.
    pub(crate) fn is_correction(&self) -> bool {
        self.intent == Intent::Correct
    }

    /// The active memory that this is a value for: the one it names, or the holder of its key.
    pub(crate) fn target(&self, commit: &mut Commit<'_>) -> Result<Option<Record>> {
        self.named(commit)?.map_or_else(|| commit.key_holder(&self.new), |named| Ok(Some(named)))
    }

    fn named(&self, commit: &mut Commit<'_>) -> Result<Option<Record>> {
        let Some(id) = &self.replaces else { return Ok(None) };
        let named = lookup::memory(&mut commit.tx, commit.caller, id)?;
        gate::refuse_file(&named.memory)?;
        commit.if_current(named)
    }
}

impl Screened<Write> {
    /// Notes what the memory names in the project's files, which is found from its screened text.
    pub(crate) fn set_anchors(&mut self, anchors: Vec<Anchor>) {
        self.change.new.anchors = anchors;
    }

    /// Makes it a correction of the memory `id`.
    pub(crate) fn replace(&mut self, id: Id) {
        (self.change.replaces, self.change.intent) = (Some(id.to_string()), Intent::Correct);
    }

    /// Brings the name of its project up to date, for a caller that looks at what is stored first.
    pub(crate) fn resolve_project(&mut self, commit: &mut Commit<'_>) -> Result<()> {
        commit.resolve_project(&mut self.change.new.project)
    }
}

impl Change for Write {
    type Applied = Written;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        gate::refuse_file(&self.new)?;
        let masked = gate::screen(&mut self.new, &caller.settings.limits, self.secrets)?;
        self.new.hold = gate::distrust(&self.new).or(self.new.hold);
        Ok(masked)
    }

    fn load(&mut self, commit: &mut Commit<'_>) -> Result<()> {
        commit.resolve_project(&mut self.new.project)?;

        if self.is_imported
            && let Some(known) = commit.tx.memory_by_id(self.new.id)?
        {
            if merge::same_record(&known.memory, &self.new) {
                (self.stored, self.repeats, self.intent) = (Some(known), true, Intent::Correct);
                return Ok(());
            }
            self.new.id = Id::random();
        }
        if self.intent == Intent::Typed {
            let twin = commit.twin(&self.new)?.filter(|twin| twin.memory.kind == Kind::Rule);
            self.repeats = twin.is_some();
            self.stored = twin.or(self.stored.take());
            return Ok(());
        }
        if self.new.status == Status::Archived {
            return Ok(());
        }
        self.stored = self.named(commit)?;
        if self.stored.is_some() {
            self.intent = Intent::Correct;
        } else {
            self.stored = commit.key_holder(&self.new)?;
        }
        let new = &mut self.new;
        if self.stored.is_none() {
            let twin = commit.twin(new)?;
            self.repeats = twin.as_ref().is_some_and(|twin| !merge::postpones(&twin.memory, new));
            self.stored = twin;
        }
        if let Some(Record { memory: old, .. }) = self.stored.as_ref().filter(|_| !self.repeats) {
            new.kind = if self.kind_stated { new.kind } else { old.kind };
            if !matches!(new.kind, Kind::Fact | Kind::Profile) && self.expiry_phrase.is_some() {
                new.expires = None;
            }
            merge::inherit(new, old);
            // What was put together from two memories can be past a limit, or a secret by its key.
            gate::screen(new, &commit.caller.settings.limits, Secrets::Refuse)?;
            self.repeats = match new.kind {
                // A program that puts a value again means to renew it.
                Kind::Record => self.is_imported && merge::same_record(old, new),
                _ => merge::same_value(old, new) && !merge::postpones(old, new),
            };
        }
        if self.repeats {
            self.intent = Intent::Correct;
        }
        self.hidden = commit.hidden_by(new)?;
        Ok(())
    }

    fn act(&self) -> Act<'_> {
        let stored = self.stored.as_ref().map(|stored| &stored.memory);
        Act::Write { new: &self.new, intent: self.intent, stored, hidden: self.hidden.as_ref() }
    }

    fn apply(self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<Written> {
        let Self { new, stored, repeats, is_imported, .. } = self;
        let is_persons_rule = (new.kind, new.writer) == (Kind::Rule, Writer::Person)
            && verdict == Verdict::Allow
            && !is_imported;
        if let Some(stored) = &stored {
            commit.require_free_key(&new, stored, !repeats)?;
        }
        let written = match stored {
            // A rule does more than a fact in the same words, so it is not known yet.
            Some(stored) if repeats && is_persons_rule && stored.memory.kind == Kind::Fact => {
                make_rule(commit, stored, &new)
            }
            Some(stored) if repeats => {
                // An entry with no date may have been said at any time.
                let is_said_again = !(is_imported && new.undated);
                if is_said_again
                    && matches!(verdict, Verdict::Allow | Verdict::Hold(Hold::Dispute, _))
                {
                    commit.reconsider_marks(stored.seq, &new)?;
                }
                repeat(commit, verdict, stored, &new)
            }
            Some(later)
                if is_imported
                    && verdict == Verdict::Backdate
                    && !has_revision(commit, &later, &new)? =>
            {
                let earlier = commit.add(Memory { status: Status::Archived, ..new })?;
                Ok(Written::new(Outcome::Added, commit.supersede(earlier, &later.memory)?))
            }
            stored => settle(commit, verdict, stored, new),
        }?;
        if verdict == Verdict::Allow && !is_imported {
            commit.drop_moot(&written.record, written.outcome == Outcome::Updated)?;
        }
        Ok(written)
    }
}

/// Stores a value that is not known yet, as the verdict says.
pub(super) fn settle(
    commit: &mut Commit<'_>,
    verdict: Verdict,
    stored: Option<Record>,
    mut new: Memory,
) -> Result<Written> {
    Ok(match (verdict, stored) {
        (Verdict::Hold(hold, reason), stored) if new.status != Status::Archived => {
            new.hold = Some(hold);
            let waiting = commit.hold(new, reason, stored.as_ref())?;
            match stored.filter(|_| reason == Reason::Disagreement) {
                Some(stored) => {
                    Written { proposal: Some(waiting), ..Written::new(Outcome::Kept, stored) }
                }
                None => Written::new(Outcome::Held, waiting),
            }
        }
        (Verdict::Backdate, Some(mut stored)) => {
            if has_revision(commit, &stored, &new)? {
                return Ok(Written::new(Outcome::Unchanged, stored));
            }
            new.version = stored.memory.version;
            commit.insert_revision(&mut stored, new)?;
            commit.put(&stored, Action::Updated)?;
            Written::new(Outcome::Kept, stored)
        }
        (_, Some(stored)) => {
            let replaced = Some(stored.memory.clone());
            Written { replaced, ..Written::new(Outcome::Updated, commit.replace(stored, new)?) }
        }
        (_, None) => Written::new(Outcome::Added, commit.add(new)?),
    })
}

/// Whether the history of `stored` has this value, said at this time.
fn has_revision(commit: &mut Commit<'_>, stored: &Record, value: &Memory) -> Result<bool> {
    let alike = commit.tx.versions_like(stored.seq, value, true)?;
    Ok(alike.iter().any(|old| merge::same_value(old, value)))
}

fn make_rule(commit: &mut Commit<'_>, fact: Record, rule: &Memory) -> Result<Written> {
    let mut memory =
        Memory { kind: Kind::Rule, writer: rule.writer, ..merge::reinforce(&fact.memory, rule) };
    gate::screen(&mut memory, &commit.caller.settings.limits, Secrets::Refuse)?;
    Ok(Written::new(Outcome::Updated, commit.revise(&fact, memory)?))
}

fn repeat(
    commit: &mut Commit<'_>,
    verdict: Verdict,
    mut stored: Record,
    new: &Memory,
) -> Result<Written> {
    let mut memory = match verdict {
        Verdict::Allow => merge::reinforce(&stored.memory, new),
        // The writer may not change this memory, and so may not add details to it either.
        Verdict::Hold(Hold::Dispute, _) => merge::confirm(&stored.memory, new),
        // A write that would have been held does not even count as a use.
        _ => return Ok(Written::new(Outcome::Unchanged, stored)),
    };
    if memory != stored.memory {
        gate::screen(&mut memory, &commit.caller.settings.limits, Secrets::Refuse)?;
        stored = commit.amend(Record { memory, ..stored }, Action::Updated)?;
    }
    commit.tx.add_usage(stored.seq, Usage::once(commit.now))?;
    stored.memory.last_used = stored.memory.last_used.max(Some(commit.now));
    Ok(Written::new(Outcome::Unchanged, stored))
}
