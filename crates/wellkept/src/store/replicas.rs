//! How each thing in a synced space stands to its copies on other machines.

use super::{
    Row, Seq, Tx, Value, params,
    seal::Seal,
    sql::{document, from_document},
};
use crate::domain::{Id, Result, VersionVector, named_enum};

named_enum! {
    /// What travels by itself. They are sent in the order of their names, so that each follows
    /// what it depends on.
    pub(crate) enum Topic {
        /// A mark by which a project is recognised.
        Alias = "alias",
        /// A memory at its current revision, or a task.
        Entry = "entry",
        /// A review item or a verdict.
        Flag = "flag",
        /// An earlier revision of a memory.
        Revision = "revision",
        /// An erased id that this machine's files may still have text for. It is never sent.
        Trace = "trace",
        /// A memory's record of use.
        Use = "use",
    }
}

/// Names one thing that travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ReplicaKey {
    pub(crate) topic: Topic,
    pub(crate) id: Id,
    /// For a revision its id, and for an alias its text.
    pub(crate) part: String,
}

impl ReplicaKey {
    pub(crate) fn of(topic: Topic, id: Id) -> Self {
        Self { topic, id, part: String::new() }
    }

    pub(crate) fn of_revision(memory: Id, revision: Id) -> Self {
        Self { topic: Topic::Revision, id: memory, part: revision.to_string() }
    }

    pub(crate) fn of_alias(alias: &str) -> Self {
        Self { topic: Topic::Alias, id: Id::absent(), part: alias.to_owned() }
    }

    /// The same as it is stored. Only an alias has words.
    fn sealed(&self, seal: &Seal) -> Self {
        match self.topic {
            Topic::Alias => Self::of_alias(&seal.name(&self.part)),
            _ => self.clone(),
        }
    }

    fn params(&self) -> [Value<'_>; 3] {
        [self.topic.as_str().into(), (&self.id).into(), self.part.as_str().into()]
    }
}

/// What the other machines have yet to hear of a thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unsent {
    #[default]
    Nothing = 0,
    /// It is in a file that is being written.
    Sending = 1,
    /// It is to be sent as it is.
    Due = 2,
    /// It was changed here, and its version vector does not count that yet.
    Changed = 3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Replica {
    pub(crate) seen: VersionVector,
    pub(crate) unsent: Unsent,
}

impl Replica {
    fn read(row: &dyn Row) -> Result<Self> {
        let unsent = match row.get::<i64>(1)? {
            0 => Unsent::Nothing,
            1 => Unsent::Sending,
            2 => Unsent::Due,
            _ => Unsent::Changed,
        };
        Ok(Self { seen: from_document(row.get(0)?)?, unsent })
    }
}

const RAISE: &str = "
    ON CONFLICT (space, topic, id, part) DO UPDATE SET state = excluded.state
    WHERE replicas.state < excluded.state";

impl Tx<'_> {
    /// Notes that this transaction has changed something, if the space is synced.
    pub(crate) fn track(&mut self, key: &ReplicaKey) -> Result<()> {
        if self.is_synced { self.enqueue(key, Unsent::Changed) } else { Ok(()) }
    }

    pub(super) fn track_use(&mut self, seq: Seq) -> Result<()> {
        let source = "memories WHERE space = ?1 AND seq = ?3";
        self.enqueue_from(Topic::Use, "id, ''", source, params![Unsent::Changed as i64, seq])
    }

    /// Raises what is to be sent of a thing to at least `unsent`.
    pub(crate) fn enqueue(&mut self, key: &ReplicaKey, unsent: Unsent) -> Result<()> {
        let sql = format!("INSERT INTO replicas VALUES (?1, ?2, ?3, ?4, ?5, '{{}}') {RAISE}");
        self.execute(&sql, &[&key.sealed(&self.seal).params()[..], params![unsent as i64]].concat())
            .map(drop)
    }

    /// The same for everything that the space holds, or has held while it was synced.
    pub(crate) fn enqueue_all(&mut self, unsent: Unsent) -> Result<()> {
        let no_id = format!("'{}', alias", Id::absent());
        let history = "
            (SELECT v.space, m.id, v.revision FROM versions v
             JOIN memories m ON m.space = v.space AND m.seq = v.seq) AS history WHERE space = ?1";
        let used = "memories WHERE space = ?1 AND seq IN (SELECT seq FROM usage WHERE space = ?1)";
        for (topic, columns, source) in [
            (Topic::Alias, no_id.as_str(), "aliases WHERE space = ?1"),
            (Topic::Entry, "id, ''", "memories WHERE space = ?1"),
            (Topic::Entry, "id, ''", "tasks WHERE space = ?1"),
            (Topic::Flag, "id, ''", "reviews WHERE space = ?1"),
            (Topic::Revision, "id, revision", history),
            (Topic::Use, "id, ''", used),
        ] {
            self.enqueue_from(topic, columns, source, params![unsent as i64])?;
        }
        let sql = "UPDATE replicas SET state = ?2 WHERE space = ?1 AND state < ?2 AND topic <> ?3";
        self.execute(sql, params![unsent as i64, Topic::Trace.as_str()]).map(drop)
    }

    fn enqueue_from(
        &mut self,
        topic: Topic,
        columns: &str,
        source: &str,
        params: &[Value<'_>],
    ) -> Result<()> {
        let sql = format!(
            "INSERT INTO replicas SELECT space, '{topic}', {columns}, CAST(?2 AS BIGINT), '{{}}'
             FROM {source} {RAISE}"
        );
        self.execute(&sql, params).map(drop)
    }

    pub(crate) fn replica(&mut self, key: &ReplicaKey) -> Result<Option<Replica>> {
        let sql = "
            SELECT seen, state FROM replicas
            WHERE space = ?1 AND topic = ?2 AND id = ?3 AND part = ?4";
        self.first(sql, &key.sealed(&self.seal).params(), Replica::read)
    }

    pub(crate) fn put_replica(&mut self, key: &ReplicaKey, replica: &Replica) -> Result<()> {
        let sql = "
            INSERT INTO replicas VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT (space, topic, id, part) DO UPDATE SET state = ?5, seen = ?6";
        let (key, seen) = (key.sealed(&self.seal), document(&replica.seen));
        let values = [&key.params()[..], params![replica.unsent as i64, seen.as_str()]].concat();
        self.execute(sql, &values).map(drop)
    }

    pub(crate) fn delete_replica(&mut self, key: &ReplicaKey) -> Result<()> {
        let sql = "DELETE FROM replicas WHERE space = ?1 AND topic = ?2 AND id = ?3 AND part = ?4";
        self.execute(sql, &key.sealed(&self.seal).params()).map(drop)
    }

    /// The first of the things that are to be sent, what was changed here before the rest.
    pub(crate) fn unsent(&mut self, most: u16) -> Result<Vec<(ReplicaKey, Replica)>> {
        let sql = "
            SELECT seen, state, topic, id, part FROM replicas
            WHERE space = ?1 AND state > 0 AND state = ?2 ORDER BY topic, id, part LIMIT ?3";
        let mut found = Vec::new();
        for unsent in [Unsent::Changed, Unsent::Due] {
            let room = i64::from(most) - found.len() as i64;
            found.extend(self.all(sql, params![unsent as i64, room], |row| {
                let topic = row.parse(2)?;
                let part = if topic == Topic::Alias { row.name(4)? } else { row.get(4)? };
                let key = ReplicaKey { topic, id: row.parse(3)?, part };
                Ok((key, Replica::read(row)?))
            })?);
        }
        Ok(found)
    }

    pub(crate) fn has_unsent(&mut self) -> Result<bool> {
        let sql = "SELECT state FROM replicas WHERE space = ?1 AND state > 0 LIMIT 1";
        Ok(self.first(sql, params![], |_| Ok(()))?.is_some())
    }

    /// Ends the sending of a file, which `has_arrived` in the folder or else is due again. Only what
    /// has a version vector needs its row afterwards.
    pub(crate) fn end_sending(&mut self, has_arrived: bool) -> Result<()> {
        const SENDING: &str = "WHERE space = ?1 AND state > 0 AND state = ?2";
        let sending = Unsent::Sending as i64;
        if has_arrived {
            let sql = format!("DELETE FROM replicas {SENDING} AND seen = '{{}}'");
            self.execute(&sql, params![sending])?;
        }
        let next = if has_arrived { Unsent::Nothing } else { Unsent::Due };
        let sql = format!("UPDATE replicas SET state = ?3 {SENDING}");
        self.execute(&sql, params![sending, next as i64]).map(drop)
    }

    /// Notes that this machine's files may hold text which an erasure has taken from the entry `id`.
    pub(crate) fn track_erasure(&mut self, id: Id) -> Result<()> {
        if self.is_synced {
            self.enqueue(&ReplicaKey::of(Topic::Entry, id), Unsent::Changed)?;
            self.enqueue(&ReplicaKey::of(Topic::Trace, id), Unsent::Nothing)?;
        }
        Ok(())
    }

    pub(crate) fn traces(&mut self) -> Result<Vec<Id>> {
        let sql = "SELECT id FROM replicas WHERE space = ?1 AND topic = ?2";
        self.all(sql, params![Topic::Trace.as_str()], |row| row.parse(0))
    }

    /// After the erasure of the whole space, only the ids of its entries are kept.
    pub(super) fn track_wipe(&mut self) -> Result<()> {
        let sql = "DELETE FROM replicas WHERE space = ?1 AND topic NOT IN (?2, ?3)";
        self.execute(sql, params![Topic::Entry.as_str(), Topic::Trace.as_str()]).map(drop)
    }
}
