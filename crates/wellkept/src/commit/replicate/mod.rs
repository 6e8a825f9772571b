//! Taking in what other machines have done, so that all of them end up alike.
//!
//! Each entry and each review item has a version vector. An [`Update`] that has seen all of ours is
//! taken as it is, and one that ours has seen is passed over; no clock has a say in that. Two that
//! were made apart are merged by a rule that gives both machines the same result.
//!
//! Updates come in any order, and some say only half of a change, such as one side of two files that
//! swap their names. So [`Receive`] takes what is plain and leaves the rest with the [`Arrivals`],
//! which settles it once everything has been read. What has to be mended then, such as two memories
//! under one key, is a write of this machine's own, and travels like any other.

mod annex;
mod memory;
mod settle;
mod update;

use std::cmp::Ordering;

pub(crate) use self::{
    settle::Arrivals,
    update::{State, Update, outgoing},
};
use super::{Change, Commit, exported, gate, task};
use crate::{
    domain::{Error, Id, Result, Task, VersionVector},
    policy::{
        Caller,
        authority::{Act, Verdict},
        tasks,
    },
    store::{Action, Replica, ReplicaKey, Topic, Unsent},
};

/// An update from another machine. It comes to itself again if it has to wait for others.
pub(crate) struct Receive {
    update: Update,
    /// This machine, as version vectors name it.
    machine: Id,
    /// The gate has masked or held it, which the other machines must hear.
    is_altered: bool,
}

/// What became of an update.
pub(crate) enum Received {
    Known,
    Taken,
    Waits(Box<Receive>),
}

/// Whether more updates may follow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    First,
    Last,
}

/// How an update stands to this store's copy.
struct Meeting {
    key: ReplicaKey,
    ours: Option<State>,
    /// Each has changes that the other lacks.
    is_concurrent: bool,
    /// The update is to be taken as it is.
    is_later: bool,
    /// All that the two have seen.
    seen: VersionVector,
}

impl Receive {
    pub(crate) fn new(update: Update, machine: Id) -> Self {
        Self { update, machine, is_altered: false }
    }

    /// `None` if the update brings nothing new.
    fn meet(&self, commit: &mut Commit<'_>) -> Result<Option<Meeting>> {
        let (key, theirs) = (self.update.key(), &self.update);
        let Some(replica) = commit.tx.replica(&key)? else {
            let seen = theirs.seen.clone();
            return Ok(Some(Meeting {
                key,
                ours: None,
                is_concurrent: false,
                is_later: true,
                seen,
            }));
        };
        let mut seen = update::seen_here(&mut commit.tx, self.machine, &key, replica)?;
        let order = theirs.seen.partial_cmp(&seen);
        if order == Some(Ordering::Less) {
            return Ok(None);
        }
        let ours = State::read(&mut commit.tx, &key)?;
        // Three changes can be merged in different orders, with different results.
        let is_tie_lost = |ours| order == Some(Ordering::Equal) && theirs.state.order(ours).is_le();
        if ours.as_ref().is_some_and(is_tie_lost) {
            return Ok(None);
        }
        seen.join(&theirs.seen);
        let (is_concurrent, is_later) = (order.is_none(), order == Some(Ordering::Greater));
        Ok(Some(Meeting { key, ours, is_concurrent, is_later, seen }))
    }

    fn take(self, commit: &mut Commit<'_>, pass: Pass) -> Result<Received> {
        let id = self.update.id;
        let is_done = match &self.update.state {
            State::Revision(version) => annex::take_revision(commit, version, pass)?,
            State::Used(last) => annex::take_use(commit, &self, *last, pass)?,
            State::Alias { alias, project } => annex::take_alias(commit, alias, project)?,
            _ => {
                let Some(meeting) = self.meet(commit)? else { return Ok(Received::Known) };
                let is_news = meeting.ours.as_ref().is_none_or(|ours| {
                    let order = self.update.state.order(ours);
                    order.is_gt() || (order.is_lt() && !matches!(ours, State::Erased))
                });
                if !self.take_state(commit, &meeting, pass)? {
                    return Ok(Received::Waits(self.into()));
                }
                let is_entry = meeting.key == ReplicaKey::of(Topic::Entry, id);
                return Ok(if is_entry && is_news { Received::Taken } else { Received::Known });
            }
        };
        Ok(if is_done { Received::Known } else { Received::Waits(self.into()) })
    }

    /// Stores what an entry or a review item comes to, unless that has to wait.
    fn take_state(&self, commit: &mut Commit<'_>, meeting: &Meeting, pass: Pass) -> Result<bool> {
        let (id, theirs) = (self.update.id, &self.update.state);
        let ours = meeting.ours.as_ref();
        let wins = meeting.is_later || ours.is_none_or(|ours| theirs.order(ours).is_gt());
        let acknowledge = |commit: &mut Commit<'_>| self.acknowledge(commit, meeting);
        match (theirs, ours) {
            (State::Memory(theirs), Some(State::Memory(ours))) => {
                memory::take(commit, theirs, Some(ours), meeting, pass, &acknowledge)
            }
            (State::Task(theirs), Some(State::Task(ours))) if meeting.is_concurrent => {
                let merged = tasks::converge(Task::clone(ours), Task::clone(theirs));
                take_task(commit, merged, pass, &acknowledge)
            }
            _ if !wins => acknowledge(commit).map(|()| true),
            (State::Memory(theirs), _) => {
                memory::take(commit, theirs, None, meeting, pass, &acknowledge)
            }
            (State::Task(task), _) => take_task(commit, Task::clone(task), pass, &acknowledge),
            (State::Flag(flag), _) => {
                annex::take_flag(commit, id, flag.as_deref(), pass, &acknowledge)
            }
            (State::Absorbed(heir), _) => memory::absorb(commit, id, *heir, pass, &acknowledge),
            _ if pass == Pass::First && settle::has_trace(commit, id)? => Ok(false),
            _ => acknowledge(commit).map(|()| true),
        }
    }

    /// Notes what this store has now seen. The result of a merge is sent on, since a third machine
    /// may have arrived at another.
    fn acknowledge(&self, commit: &mut Commit<'_>, meeting: &Meeting) -> Result<()> {
        let was_due = commit.tx.replica(&meeting.key)?.is_some_and(|old| old.unsent == Unsent::Due);
        let unsent = match meeting.is_later && !was_due {
            _ if self.is_altered => Unsent::Changed,
            true => Unsent::Nothing,
            false => Unsent::Due,
        };
        commit.tx.put_replica(&meeting.key, &Replica { seen: meeting.seen.clone(), unsent })
    }
}

/// Notes that an update has been taken. Whatever is written after that is this machine's own change.
type Acknowledge<'a> = &'a dyn Fn(&mut Commit<'_>) -> Result<()>;

impl Change for Receive {
    type Applied = Received;

    /// Whoever can write to the folder can write anything, so it is checked like an import.
    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        let (id, masked) = match &mut self.update.state {
            State::Memory(version) | State::Revision(version) => {
                let before = version.memory.hold;
                let masked = exported::screen_foreign(&mut version.memory, caller)?;
                self.is_altered = version.memory.hold != before;
                version.reason.take_if(|reason| !reason.is_hold());
                version.links.retain(|link| link.source == version.memory.id);
                (version.memory.id, masked)
            }
            State::Task(task) => (task.id, task::screen_foreign(task, caller)?),
            State::Flag(Some(flag)) => flag.screen().map(|()| (flag.id, false))?,
            State::Alias { alias, project } => {
                gate::label("project's mark", alias).and(gate::label("project", project))?;
                (self.update.id, false)
            }
            _ => (self.update.id, false),
        };
        if id != self.update.id {
            return Err(Error::invalid("the line has two different ids"));
        }
        self.is_altered |= masked;
        Ok(masked)
    }

    fn act(&self) -> Act<'_> {
        Act::Curate("sync")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<Received> {
        self.take(commit, Pass::First)
    }
}

/// Stores a task. Of two open ones with one name, the one that was started first keeps it.
fn take_task(
    commit: &mut Commit<'_>,
    mut task: Task,
    pass: Pass,
    acknowledge: Acknowledge<'_>,
) -> Result<bool> {
    commit.resolve_project(&mut task.project)?;
    let namesake = task::namesake(commit, &task)?.map(|id| commit.tx.task(id)).transpose()?;
    if namesake.is_some() && pass == Pass::First {
        return Ok(false);
    }
    let is_first = |other: &Task| (other.created, other.id) < (task.created, task.id);
    if namesake.as_ref().is_some_and(is_first) {
        acknowledge(commit)?;
        return task::arrive(commit, task, Action::Updated).map(|()| true);
    }
    let action =
        if commit.tx.task_by_id(task.id)?.is_some() { Action::Updated } else { Action::Added };
    namesake.iter().try_for_each(|other| commit.tx.delete_task(other.id))?;
    commit.untracked(|commit| task::arrive(commit, task, action))?;
    acknowledge(commit)?;
    namesake.into_iter().try_for_each(|other| task::arrive(commit, other, Action::Updated))?;
    Ok(true)
}

impl Commit<'_> {
    /// Does `work`, which only repeats what another machine has done and told of.
    fn untracked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let was_synced = std::mem::take(&mut self.tx.is_synced);
        let done = work(self);
        self.tx.is_synced = was_synced;
        done
    }

    /// Whether the entry `id` was known to this store, and has been erased.
    fn is_erased(&mut self, id: Id) -> Result<bool> {
        Ok(self.is_known(id)? && matches!(State::of_entry(&mut self.tx, id)?, State::Erased))
    }

    fn is_known(&mut self, id: Id) -> Result<bool> {
        Ok(self.tx.replica(&ReplicaKey::of(Topic::Entry, id))?.is_some())
    }
}
