//! What one machine tells the others: the present state of one thing.

use std::cmp::Ordering;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer, ser::Error as _};
use serde_json::value::RawValue;

use crate::{
    commit::ExportedFlag,
    domain::{Id, Link, LinkKind, Memory, Reason, Result, Task, VersionVector},
    policy::{revisions, tasks},
    store::{self, Record, Replica, ReplicaKey, Topic, Tx, Unsent},
};

/// One line of a machine's files. Updates may be applied in any order and any number of times.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Update {
    pub(crate) id: Id,
    /// The changes that have led to `state`; of a record of use, how often each machine used it.
    #[serde(default, skip_serializing_if = "VersionVector::is_empty")]
    pub(crate) seen: VersionVector,
    pub(crate) state: State,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Memory(Box<Version>),
    Task(Box<Task>),
    /// It was a proposal, and has become a revision of this memory.
    Absorbed(Id),
    Erased,
    Revision(Box<Version>),
    /// `None` once the item has been withdrawn.
    Flag(Option<Box<ExportedFlag>>),
    Used(Timestamp),
    Alias {
        alias: String,
        project: String,
    },
}

/// A revision of a memory, with what its fields do not say.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Version {
    #[serde(serialize_with = "as_stored")]
    pub(super) memory: Memory,
    /// Why it awaits a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) links: Vec<Link>,
}

fn as_stored<S: Serializer>(memory: &Memory, to: S) -> Result<S::Ok, S::Error> {
    RawValue::from_string(store::encode(memory)).map_err(S::Error::custom)?.serialize(to)
}

impl Update {
    pub(crate) fn key(&self) -> ReplicaKey {
        match &self.state {
            State::Memory(_) | State::Task(_) | State::Absorbed(_) | State::Erased => {
                ReplicaKey::of(Topic::Entry, self.id)
            }
            State::Revision(version) => {
                ReplicaKey::of_revision(self.id, version.memory.revision_id)
            }
            State::Flag(_) => ReplicaKey::of(Topic::Flag, self.id),
            State::Used(_) => ReplicaKey::of(Topic::Use, self.id),
            State::Alias { alias, .. } => ReplicaKey::of_alias(alias),
        }
    }

    /// The memories or the task that it has words of, or about.
    pub(crate) fn subjects(&self) -> Vec<Id> {
        match &self.state {
            State::Memory(_) | State::Revision(_) | State::Task(_) => vec![self.id],
            State::Flag(Some(flag)) => [flag.memory].into_iter().chain(flag.other).collect(),
            _ => Vec::new(),
        }
    }
}

impl State {
    /// How a thing stands in this store; `None` if there is nothing to tell of it.
    pub(super) fn read(tx: &mut Tx<'_>, key: &ReplicaKey) -> Result<Option<Self>> {
        let ReplicaKey { topic, id, part } = key;
        Ok(match topic {
            Topic::Entry => Some(Self::of_entry(tx, *id)?),
            Topic::Flag => match tx.flag(*id)? {
                Some(flag) if !flag.is_synced() => None,
                Some(flag) => Some(Self::Flag(Some(ExportedFlag::of(tx, flag)?.into()))),
                None => Some(Self::Flag(None)),
            },
            Topic::Revision => {
                let Some(current) = tx.memory_by_id(*id)? else { return Ok(None) };
                let Some(memory) = tx.revision(current.seq, part.parse()?)? else {
                    return Ok(None);
                };
                // A summary's revision may have the words of any episode that went into it.
                let links = unstated_links(tx, *id, &[LinkKind::Summarises])?;
                Some(Self::Revision(Version { memory, reason: None, links }.into()))
            }
            Topic::Use => {
                tx.memory_by_id(*id)?.and_then(|one| one.memory.last_used).map(Self::Used)
            }
            // A folder's mark means nothing on another disk.
            Topic::Alias if !part.starts_with("folder:") => {
                tx.project_of(part)?.map(|project| Self::Alias { alias: part.clone(), project })
            }
            Topic::Alias | Topic::Trace => None,
        })
    }

    /// An entry that was known and is not there has been erased.
    pub(super) fn of_entry(tx: &mut Tx<'_>, id: Id) -> Result<Self> {
        if let Some(Record { memory, .. }) = tx.memory_by_id(id)? {
            let item = memory.hold.map(|_| tx.flag(id)).transpose()?.flatten();
            let kinds = [LinkKind::Summarises, LinkKind::Quotes, LinkKind::Follows];
            let (reason, links) = (item.map(|item| item.reason), unstated_links(tx, id, &kinds)?);
            return Ok(Self::Memory(Version { memory, reason, links }.into()));
        }
        if let Some(task) = tx.task_by_id(id)? {
            return Ok(Self::Task(task.into()));
        }
        let heir = unstated_links(tx, id, &[LinkKind::Duplicates])?.pop();
        Ok(heir.map_or(Self::Erased, |link| Self::Absorbed(link.target)))
    }

    /// Which of two states of one thing wins when nothing else decides. An erasure always does, and
    /// an answer wins over the question.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let rank = |state: &Self| match state {
            Self::Erased => 4,
            Self::Flag(Some(flag)) if !flag.open => 3,
            Self::Absorbed(_) | Self::Flag(None) => 2,
            _ => 1,
        };
        match (self, other) {
            (Self::Memory(one), Self::Memory(other)) => {
                revisions::order(&one.memory, &other.memory).then(one.reason.cmp(&other.reason))
            }
            (Self::Task(one), Self::Task(other)) => tasks::order(one, other),
            _ => {
                let content = |state| serde_json::to_string(state).unwrap_or_default();
                rank(self).cmp(&rank(other)).then_with(|| content(self).cmp(&content(other)))
            }
        }
    }
}

fn unstated_links(tx: &mut Tx<'_>, source: Id, kinds: &[LinkKind]) -> Result<Vec<Link>> {
    Ok(tx.links_from(source)?.into_iter().filter(|link| kinds.contains(&link.kind)).collect())
}

/// The version vector of a thing, with what `machine` has done to it since it was last sent.
pub(super) fn seen_here(
    tx: &mut Tx<'_>,
    machine: Id,
    key: &ReplicaKey,
    Replica { mut seen, unsent }: Replica,
) -> Result<VersionVector> {
    let more = match key.topic {
        Topic::Entry | Topic::Flag => u32::from(unsent == Unsent::Changed),
        Topic::Use => {
            let uses = tx.memory_by_id(key.id)?.map(|record| tx.uses(record.seq)).transpose()?;
            u32::try_from(uses.unwrap_or_default() - seen.total()).unwrap_or_default()
        }
        _ => 0,
    };
    seen.add(machine, more);
    Ok(seen)
}

/// What `machine` has to tell of a thing, which from then on counts as being sent.
pub(crate) fn outgoing(
    tx: &mut Tx<'_>,
    machine: Id,
    key: &ReplicaKey,
    replica: Replica,
) -> Result<Option<Update>> {
    let Some(state) = State::read(tx, key)? else { return tx.delete_replica(key).map(|()| None) };
    let seen = seen_here(tx, machine, key, replica)?;
    tx.put_replica(key, &Replica { seen: seen.clone(), unsent: Unsent::Sending })?;
    Ok(Some(Update { id: key.id, seen, state }))
}
