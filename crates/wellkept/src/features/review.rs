//! The one queue of what awaits a person: held memories, disputes, suspect pairs and stale memories.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{erase::MERGED_INTO, staleness, upkeep::Resolution};
use crate::{
    api::Space,
    commit::{Ledger, Outcome, merge},
    domain::{Error, Hold, Id, Kind, Memory, Result, Status, named_enum},
    language::wording::{self, Likeness},
    store::{Action, Flag, Record, Tx},
};

named_enum! {
    /// Why an item awaits a person.
    pub enum Reason {
        /// The gate held the memory. Approving puts it into use.
        Held = "held",
        /// A tool or an agent disagrees with what the user said. Approving takes the new value.
        Disagreement = "disagreement",
        /// An agent wants to change what a person wrote or approved. Approving takes the new value.
        Disputed = "disputed",
        /// An agent wants to forget a rule or a pinned memory. Approving archives it.
        Forget = "forget",
        /// Two memories seem to say the same. Approving archives the other one.
        Duplicate = "duplicate",
        /// Two memories seem to disagree. Approving archives the other one.
        Contradiction = "contradiction",
        /// Something that it names has changed or gone. Approving archives it; rejecting says that
        /// it still holds.
        Stale = "stale",
    }
}

impl Reason {
    /// Whether the item's memory is pending.
    pub(crate) fn is_hold(self) -> bool {
        matches!(self, Self::Held | Self::Disagreement | Self::Disputed)
    }
}

/// A question for a person. Whichever way it is answered, nothing is destroyed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ReviewItem {
    /// For a held memory, the memory's own id.
    pub id: Id,
    /// Why it is here.
    pub reason: Reason,
    /// The reason in a sentence, with what approving will do.
    pub message: String,
    /// The memory in question.
    pub memory: Memory,
    /// The memory that gives way if the item is approved.
    pub other: Option<Memory>,
    /// What the language model would answer, if one is configured and upkeep has asked it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Resolution>,
    /// When it was queued.
    pub created: Timestamp,
}

impl Space {
    /// Everything that awaits a person, the oldest first.
    pub fn review(&self) -> Result<Vec<ReviewItem>> {
        self.require_person("see what awaits review")?;
        self.read(|tx| {
            tx.open_flags(usize::MAX)?.into_iter().map(|flag| self.item(tx, flag)).collect()
        })
    }

    /// How many items await a person. Any role may ask.
    pub fn awaiting_review(&self) -> Result<usize> {
        self.read(|tx| tx.count_open_flags())
    }

    /// Accepts an item, named by its id or its memory's, and returns the memory that results.
    ///
    /// # Errors
    ///
    /// `conflict` if the item's memory is no longer at `if_version`. An agent can go on editing a
    /// pending file, so pass the version that the person saw.
    pub fn approve(&self, id: &str, if_version: Option<u32>) -> Result<Memory> {
        self.require_person("approve")?;
        let record = self.write(|ledger| {
            let flag = self.find_item(&mut ledger.tx, id)?;
            let version = ledger.tx.linked_memory(flag.seq)?.memory.version;
            if if_version.is_some_and(|seen| seen != version) {
                return Err(Error::conflict("it has changed since you saw it; review it again"));
            }
            ledger.approve(flag)
        })?;
        Ok(self.finish(record))
    }

    /// Turns an item down. A held memory is archived, and a file that was in use before goes back
    /// to that version. Anything else stays as it is, and the same pair is not queued again.
    pub fn reject(&self, id: &str) -> Result<Memory> {
        self.require_person("reject")?;
        let record = self.write(|ledger| {
            let flag = self.find_item(&mut ledger.tx, id)?;
            let record = ledger.tx.linked_memory(flag.seq)?;
            if flag.reason.is_hold() {
                let because = "rejected in review".into();
                return match record.memory.kind {
                    Kind::File => ledger.reject_file(record, because),
                    _ => ledger.archive(record, because),
                };
            }
            if flag.reason == Reason::Stale {
                return ledger.confirm(record);
            }
            ledger.tx.put_flag(&Flag { open: false, ..flag })?;
            ledger.log(&record, Action::Rejected)?;
            Ok(record)
        })?;
        // A file may have gone back to an earlier text.
        self.embed_written(&[record.seq]);
        Ok(self.present_written(record))
    }

    /// Queues those pairs that repeat or contradict each other, and counts the new items.
    pub(crate) fn queue_pairs<'a>(
        &self,
        pairs: impl IntoIterator<Item = (&'a Record, &'a Record)>,
    ) -> Result<usize> {
        let suspects: Vec<_> = pairs.into_iter().filter_map(|(a, b)| suspect(a, b)).collect();
        if suspects.is_empty() {
            return Ok(0);
        }
        self.write(|ledger| {
            let mut queued = 0;
            for (reason, winner, loser) in suspects {
                queued += usize::from(ledger.queue_pair(reason, winner, loser)?);
            }
            Ok(queued)
        })
    }

    fn item(&self, tx: &mut Tx<'_>, flag: Flag) -> Result<ReviewItem> {
        let mut load = |seq| {
            let record = tx.linked_memory(seq)?;
            self.present(tx, record)
        };
        let (memory, other) = (load(flag.seq)?, flag.other.map(load).transpose()?);
        let (message, proposal) = (describe(&flag, &memory), Resolution::of(&flag));
        let Flag { id, reason, created, .. } = flag;
        Ok(ReviewItem { id, reason, message, memory, other, proposal, created })
    }

    fn find_item(&self, tx: &mut Tx<'_>, id: &str) -> Result<Flag> {
        let mut flags = match Id::range(id) {
            Some(range) => tx.open_flags_by_id(range)?,
            None => Vec::new(),
        };
        if flags.is_empty()
            && let Ok(record) = self.find(tx, id)
        {
            flags = tx.flags_about(record.seq)?;
            flags.retain(|flag| flag.open && flag.seq == record.seq);
        }
        match (flags.pop(), flags.pop()) {
            (Some(flag), None) => Ok(flag),
            (Some(_), Some(_)) => {
                Err(Error::invalid("several items match; give an item's whole id"))
            }
            (None, _) => Err(Error::not_found(
                "nothing with that id awaits review; `review` lists what does",
            )),
        }
    }
}

impl Ledger<'_> {
    fn approve(&mut self, flag: Flag) -> Result<Record> {
        let record = self.tx.linked_memory(flag.seq)?;
        if flag.reason.is_hold() {
            self.tx.delete_flag(flag.id)?;
            return self.release(record);
        }
        self.tx.put_flag(&Flag { open: false, ..flag.clone() })?;
        self.log(&record, Action::Approved)?;
        if flag.reason == Reason::Stale {
            return self.archive(record, "stale".into());
        }
        let Some(other) = flag.other else {
            let because = flag.note.map_or("forgotten".into(), |note| format!("forgotten: {note}"));
            return self.archive(record, because);
        };
        let verb = if flag.reason == Reason::Duplicate { MERGED_INTO } else { "superseded by" };
        let other = self.tx.linked_memory(other)?;
        self.archive(other, format!("{verb} {}", record.memory.id))?;
        Ok(record)
    }

    /// Puts a pending memory into use: as the next version of what it replaces, or as itself.
    fn release(&mut self, Record { seq, memory }: Record) -> Result<Record> {
        let named = memory.replaces.map(|id| self.tx.memory_by_id(id)).transpose()?.flatten();
        let memory =
            Memory { status: Status::Active, hold: None, replaces: None, approved: true, ..memory };
        let target = match named.filter(|named| named.memory.status == Status::Active) {
            Some(named) => Some(named),
            None => self.rival(&memory)?,
        };
        let Some(target) = target else {
            return self.amend(Record { seq, memory }, Action::Approved);
        };
        self.require_free_key(&memory, &target)?;
        self.remove(seq)?;
        let proposal = memory.id;
        let record = self.replace(target, memory)?;
        self.tx.absorb(record.memory.id, proposal)?;
        self.log(&record, Action::Approved)?;
        Ok(record)
    }

    /// Queues a pair, unless it was queued before or either side has changed since it was judged.
    fn queue_pair(&mut self, reason: Reason, winner: &Record, loser: &Record) -> Result<bool> {
        for judged in [winner, loser] {
            let stands = |now: Record| {
                now.memory.status == Status::Active && now.memory.version == judged.memory.version
            };
            if !self.tx.memory(judged.seq)?.is_some_and(stands) {
                return Ok(false);
            }
        }
        let flags = self.tx.flags_about(winner.seq)?;
        if flags.iter().any(|flag| flag.seq == loser.seq || flag.other == Some(loser.seq)) {
            return Ok(false);
        }
        self.tx.put_flag(&Flag::new(reason, winner.seq, Some(loser.seq), self.now))?;
        Ok(true)
    }
}

/// If two memories repeat or contradict each other: why, the one that leads, and the other.
pub(crate) fn suspect<'a>(
    a: &'a Record,
    b: &'a Record,
) -> Option<(Reason, &'a Record, &'a Record)> {
    let comparable = [a, b].iter().all(|side| side.memory.kind.is_claim() && !side.memory.shared)
        && a.seq != b.seq
        && a.memory.project == b.memory.project
        // Two keys name two questions.
        && (a.memory.key.is_none() || b.memory.key.is_none());
    if !comparable {
        return None;
    }
    let order = |record: &Record| (record.memory.at, record.memory.updated, record.seq);
    let (older, newer) = if order(a) < order(b) { (a, b) } else { (b, a) };
    let reason = match wording::compare(&older.memory.text, &newer.memory.text)? {
        Likeness::Duplicate => Reason::Duplicate,
        Likeness::Contradiction => Reason::Contradiction,
    };
    // The newer leads if it is as well sourced, and could have replaced the older under a key.
    let newer_leads = newer.memory.source <= older.memory.source
        && merge::contest(&older.memory, &newer.memory) == Outcome::Updated
        && !(reason == Reason::Duplicate && older.memory.is_standing());
    Some(if newer_leads { (reason, newer, older) } else { (reason, older, newer) })
}

fn describe(flag: &Flag, memory: &Memory) -> String {
    let cause = match (flag.reason, memory.hold) {
        (Reason::Forget, _) => "An agent asks to forget this",
        (Reason::Stale, _) => "This may be out of date",
        (Reason::Duplicate, _) => "These two seem to say the same",
        (Reason::Contradiction, _) => "These two seem to disagree",
        (Reason::Disagreement, _) => "This disagrees with what the user said",
        (Reason::Disputed, _) => "An agent wants to change a protected memory",
        (Reason::Held, Some(Hold::External)) => "This comes from untrusted content",
        (Reason::Held, Some(Hold::Steering)) => "This text tries to steer an agent",
        (Reason::Held, Some(Hold::Rule)) => "An agent proposes this rule",
        (Reason::Held, Some(Hold::Pin)) => "An agent wants to pin this",
        (Reason::Held, Some(Hold::Dispute)) => "This would override a protected memory",
        (Reason::Held, Some(Hold::Policy) | None) => "This was proposed for review",
    };
    let effect = match (flag.reason.is_hold(), flag.other) {
        (true, None) => "puts it into use",
        (true, Some(_)) => "makes it the new value of the other",
        (false, None) if flag.reason == Reason::Stale => {
            "archives it; rejecting says that it still holds"
        }
        (false, None) => "archives it",
        (false, Some(_)) => "archives the other",
    };
    let note = match flag.reason {
        Reason::Forget => flag.note.clone(),
        Reason::Stale => staleness::warning(memory).map(|warning| warning.message),
        _ => None,
    };
    let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{cause}{note}. Approving {effect}.")
}
