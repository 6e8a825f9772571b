//! Notes about conversations and checkouts. They are bookkeeping: few, and never exported.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::{Tx, params, seal::Seal};
use crate::domain::Result;

/// A space keeps this many marks of each kind, which is weeks of heavy use; the oldest go first.
const MOST: i64 = 5000;

/// What a mark records.
#[derive(Clone, Copy)]
pub(crate) enum Mark<'a> {
    /// The id of a memory that is in the context of this conversation.
    Delivered(&'a str),
    /// A standing instruction that the user typed, word for word.
    Heard,
    /// The id of a rule that came into force without review, until the user has been told.
    Unannounced,
    /// The fingerprint of a conversation, as far as a language model has read it.
    Captured,
    /// The same, for learning from it.
    Learnt,
    /// The fingerprint of a statement that has been learnt, with where and when it was made.
    Said,
    /// The fingerprint of the undated turns that were last stored in this conversation.
    Stored(&'a str),
    /// What the agent proposed last in this conversation, until the user answers.
    Proposed(&'a str),
    /// The id of a memory that the classifier takes for steering, until it is held.
    Suspect,
    /// In a team's space: the fingerprint of the files and the trust that it mirrors.
    Mirrored,
    /// There, why a file could not be read.
    Unread,
    /// There, the change up to which the person's own memories have been compared with the team's.
    Compared,
    /// There, two revisions that disagree: the one that gives way, and the likelier.
    Differs,
}

impl Mark<'_> {
    const KINDS: [Self; 13] = [
        Self::Delivered(""),
        Self::Heard,
        Self::Unannounced,
        Self::Captured,
        Self::Learnt,
        Self::Said,
        Self::Stored(""),
        Self::Proposed(""),
        Self::Suspect,
        Self::Mirrored,
        Self::Unread,
        Self::Compared,
        Self::Differs,
    ];

    fn kind(self) -> &'static str {
        match self {
            Self::Delivered(_) => "delivered",
            Self::Heard => "heard",
            Self::Unannounced => "unannounced",
            Self::Captured => "captured",
            Self::Learnt => "learnt",
            Self::Said => "said",
            Self::Stored(_) => "stored",
            Self::Proposed(_) => "proposed",
            Self::Suspect => "suspect",
            Self::Mirrored => "mirrored",
            Self::Unread => "unread",
            Self::Compared => "compared",
            Self::Differs => "differs",
        }
    }

    fn conversation(self, seal: &Seal) -> String {
        match self {
            Self::Delivered(conversation)
            | Self::Stored(conversation)
            | Self::Proposed(conversation) => seal.name(&fingerprint(conversation)).into(),
            _ => String::new(),
        }
    }

    /// Marks from before this instant are void.
    fn horizon(self, now: Timestamp) -> Timestamp {
        let days = match self {
            Self::Heard | Self::Proposed(_) => 1,
            Self::Delivered(_) => 7,
            // As long as Claude Code keeps a transcript.
            Self::Captured | Self::Learnt | Self::Stored(_) => 30,
            Self::Said | Self::Unannounced | Self::Suspect => 365,
            Self::Mirrored | Self::Unread | Self::Compared | Self::Differs => {
                return Timestamp::MIN;
            }
        };
        now.checked_sub(SignedDuration::from_hours(24 * days)).unwrap_or(Timestamp::MIN)
    }
}

/// Stands for `text` in a mark.
pub(crate) fn fingerprint(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Tx<'_> {
    /// The marks of one kind that still hold, and when each was made.
    pub(crate) fn marks(
        &mut self,
        kind: Mark<'_>,
        now: Timestamp,
    ) -> Result<BTreeMap<String, Timestamp>> {
        let sql = "
            SELECT mark, at FROM marks
            WHERE space = ?1 AND kind = ?2 AND conversation = ?3 AND at >= ?4";
        let conversation = kind.conversation(&self.seal);
        let params = params![kind.kind(), conversation.as_str(), kind.horizon(now)];
        // Marks are made without the space's lock, so one may be under a key that it has just given up.
        let marks = self.all(sql, params, |row| Ok(row.name(0).ok().zip(row.get(1)?)))?;
        Ok(marks.into_iter().flatten().collect())
    }

    pub(crate) fn has_mark(&mut self, kind: Mark<'_>, mark: &str, now: Timestamp) -> Result<bool> {
        let sql = "
            SELECT at FROM marks
            WHERE space = ?1 AND kind = ?2 AND conversation = ?3 AND mark = ?4 AND at >= ?5";
        let conversation = kind.conversation(&self.seal);
        let mark = self.seal.name(mark);
        let params = params![kind.kind(), conversation.as_str(), &mark, kind.horizon(now)];
        Ok(self.first(sql, params, |_| Ok(()))?.is_some())
    }

    /// Makes marks, or renews them, and drops the oldest of their kind beyond the limit.
    pub(crate) fn put_marks(
        &mut self,
        kind: Mark<'_>,
        marks: impl IntoIterator<Item = String>,
        now: Timestamp,
    ) -> Result<()> {
        let put = "
            INSERT INTO marks (space, kind, conversation, mark, at) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (space, kind, conversation, mark) DO UPDATE SET at = ?5";
        let limit = "
            DELETE FROM marks WHERE space = ?1 AND kind = ?2 AND (conversation, mark) IN (
                SELECT conversation, mark FROM marks WHERE space = ?1 AND kind = ?2
                ORDER BY at DESC LIMIT ?3 OFFSET ?3)";
        let conversation = kind.conversation(&self.seal);
        for mark in marks {
            self.execute(
                put,
                params![kind.kind(), conversation.as_str(), &self.seal.name(&mark), now],
            )?;
        }
        self.execute(limit, params![kind.kind(), MOST]).map(drop)
    }

    pub(crate) fn delete_mark(&mut self, kind: Mark<'_>, mark: &str) -> Result<()> {
        let sql = "
            DELETE FROM marks WHERE space = ?1 AND kind = ?2 AND conversation = ?3 AND mark = ?4";
        self.execute(
            sql,
            params![kind.kind(), kind.conversation(&self.seal).as_str(), &self.seal.name(mark)],
        )
        .map(drop)
    }

    pub(crate) fn clear_marks(&mut self, kind: Mark<'_>) -> Result<()> {
        let sql = "DELETE FROM marks WHERE space = ?1 AND kind = ?2 AND conversation = ?3";
        self.execute(sql, params![kind.kind(), kind.conversation(&self.seal).as_str()]).map(drop)
    }

    /// Deletes the marks that hold words, since those may be the words of an erased memory.
    pub(crate) fn clear_quoting_marks(&mut self) -> Result<()> {
        let sql = "DELETE FROM marks WHERE space = ?1 AND kind IN (?2, ?3)";
        self.execute(sql, params![Mark::Heard.kind(), Mark::Proposed("").kind()]).map(drop)
    }

    /// Deletes the marks of every kind and conversation that no longer hold.
    pub(crate) fn trim_marks(&mut self, now: Timestamp) -> Result<()> {
        let sql = "DELETE FROM marks WHERE space = ?1 AND kind = ?2 AND at < ?3";
        for kind in Mark::KINDS {
            self.execute(sql, params![kind.kind(), kind.horizon(now)])?;
        }
        Ok(())
    }
}
