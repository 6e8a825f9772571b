//! The rows of the review queue, and the judge's verdicts on pairs.

use jiff::Timestamp;

use super::{Record, ReplicaKey, Seq, Topic, Tx, Value, WriteTx, params};
use crate::domain::{Id, Reason, Resolution, Result};

const LATEST_HELD: &str = "m.status = 'pending' AND m.seq IN (
    SELECT seq FROM reviews WHERE space = ?1 AND open = 1 AND judge IS NULL
    ORDER BY seq DESC LIMIT 100)";

/// A question for a person about one memory or a pair, or else a judge's verdict on a pair.
///
/// An open verdict marks `other` as outdated. A closed one was carried out or overruled, and keeps
/// the pair from being judged again.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    pub(crate) id: Id,
    pub(crate) reason: Reason,
    pub(crate) seq: Seq,
    /// The memory that gives way if the item is approved.
    pub(crate) other: Option<Seq>,
    /// In a conflict, the revision that lost.
    pub(crate) revision: Option<Id>,
    pub(crate) note: Option<String>,
    /// Whose verdict it is. No person is asked about it.
    pub(crate) judge: Option<String>,
    pub(crate) open: bool,
    pub(crate) created: Timestamp,
}

impl Flag {
    /// A language model's advice. An item about a pair has no other use for its note, so the advice is
    /// kept there, and is exported and erased with it.
    pub(crate) fn advice(&self) -> Option<Resolution> {
        serde_json::from_str(self.note.as_deref().filter(|_| self.other.is_some())?).ok()
    }

    /// Whether it is about two memories that repeat or contradict each other.
    pub(crate) fn is_about_pair(&self) -> bool {
        matches!(self.reason, Reason::Duplicate | Reason::Contradiction)
    }

    /// Whether a judge has marked `seq` as outdated by it.
    pub(crate) fn marks(&self, seq: Seq) -> bool {
        self.open && self.judge.is_some() && self.other == Some(seq)
    }

    /// Whether it travels by itself. The other items follow from the state of their memory.
    pub(crate) fn is_synced(&self) -> bool {
        !self.reason.is_hold() && self.reason != Reason::Stale
    }

    pub(crate) fn names(&self, seq: Seq) -> bool {
        self.seq == seq || self.other == Some(seq)
    }

    /// An open item with a new id.
    pub(crate) fn new(reason: Reason, seq: Seq, other: Option<Seq>, created: Timestamp) -> Self {
        Self {
            id: Id::random(),
            reason,
            seq,
            other,
            revision: None,
            note: None,
            judge: None,
            open: true,
            created,
        }
    }
}

impl Tx<'_> {
    /// The oldest open items.
    pub(crate) fn open_flags(&mut self, limit: usize) -> Result<Vec<Flag>> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let condition = "open = 1 AND judge IS NULL ORDER BY created, seq, id LIMIT ?2";
        self.flags_where(condition, params![limit])
    }

    /// The latest memories that wait for a person.
    pub(crate) fn latest_held(&mut self) -> Result<Vec<Record>> {
        self.memories_where(LATEST_HELD, params![])
    }

    /// The claims among them.
    pub(crate) fn latest_held_claims(&mut self) -> Result<Vec<Record>> {
        let claims = "m.kind IN ('profile', 'rule', 'fact', 'procedure')";
        self.memories_where(&format!("{LATEST_HELD} AND {claims}"), params![])
    }

    /// The latest open verdicts that are not those of `judge`.
    pub(crate) fn marks_not_by(&mut self, judge: &str, limit: u16) -> Result<Vec<Flag>> {
        let condition = "open = 1 AND judge <> ?2 ORDER BY created DESC, seq, id LIMIT ?3";
        self.flags_where(condition, params![judge, i64::from(limit)])
    }

    pub(crate) fn count_open_flags(&mut self) -> Result<usize> {
        let sql = "SELECT COUNT(*) FROM reviews WHERE space = ?1 AND open = 1 AND judge IS NULL";
        Ok(self.first(sql, params![], |row| row.get(0))?.unwrap_or_default())
    }

    /// The first few open items whose ids lie in a range.
    pub(crate) fn open_flags_by_id(&mut self, (low, high): (Id, Id)) -> Result<Vec<Flag>> {
        let condition = "id BETWEEN ?2 AND ?3 AND open = 1 AND judge IS NULL LIMIT 2";
        self.flags_where(condition, params![&low, &high])
    }

    pub(crate) fn flag(&mut self, id: Id) -> Result<Option<Flag>> {
        Ok(self.flags_where("id = ?2", params![&id])?.pop())
    }

    /// Every item, open or closed, that names a memory on either side.
    pub(crate) fn flags_about(&mut self, seq: Seq) -> Result<Vec<Flag>> {
        let mut flags = self.flags_where("seq = ?2", params![seq])?;
        flags.extend(self.flags_where("other = ?2", params![seq])?);
        flags.sort_by_key(|flag| (flag.created, flag.seq, flag.id));
        Ok(flags)
    }

    fn flags_where(&mut self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Flag>> {
        let sql = format!(
            "SELECT id, reason, seq, other, note, open, created, revision, judge FROM reviews
             WHERE space = ?1 AND {condition}"
        );
        self.all(&sql, params, |row| {
            Ok(Flag {
                id: row.parse(0)?,
                reason: row.parse(1)?,
                seq: row.get(2)?,
                other: row.get(3)?,
                revision: row.get::<Option<&str>>(7)?.map(str::parse).transpose()?,
                note: row.text(4)?,
                judge: row.get(8)?,
                open: row.get(5)?,
                created: row.get(6)?,
            })
        })
    }
}

impl WriteTx<'_> {
    pub(crate) fn put_flag(&mut self, flag: &Flag) -> Result<()> {
        let sql = "
            INSERT INTO reviews (space, id, reason, seq, other, note, open, created, revision, judge)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
            ON CONFLICT (space, id) DO UPDATE SET
                reason = ?3, seq = ?4, other = ?5, note = ?6, open = ?7, created = ?8, judge = ?10";
        let Flag { id, reason, seq, other, revision, note, judge, open, created } = flag;
        let note = note.as_ref().map(|note| self.seal.text(note));
        let params = params![
            id,
            reason.as_str(),
            *seq,
            *other,
            note.as_ref(),
            *open,
            *created,
            revision.as_ref(),
            judge.as_deref()
        ];
        self.execute(sql, params)?;
        if flag.is_synced() { self.track(&ReplicaKey::of(Topic::Flag, *id)) } else { Ok(()) }
    }

    pub(crate) fn delete_flag(&mut self, id: Id) -> Result<()> {
        if self.is_synced && self.flag(id)?.is_some_and(|flag| flag.is_synced()) {
            self.track(&ReplicaKey::of(Topic::Flag, id))?;
        }
        self.execute("DELETE FROM reviews WHERE space = ?1 AND id = ?2", params![&id]).map(drop)
    }
}
