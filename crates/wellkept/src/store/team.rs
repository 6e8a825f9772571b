//! What a person has accepted of a team's memory, and the spaces that mirror it.

use std::collections::BTreeSet;

use super::{Database, Tx, WriteTx, params};
use crate::domain::{Result, SpaceId, TEAM_MARK};

/// Stands for every repository in a row for words that the person has shared themselves, and for the
/// repository itself in the place of a digest.
const ANY: &str = "";

/// What a person has accepted in one repository.
#[derive(Debug, Default)]
pub(crate) struct Trust {
    pub(crate) is_trusted: bool,
    /// The files, as they stood whenever they were accepted.
    pub(crate) digests: BTreeSet<String>,
}

impl Tx<'_> {
    pub(crate) fn trust(&mut self, repository: &str) -> Result<Trust> {
        let sql = "SELECT digest FROM trusted WHERE space = ?1 AND repository IN (?2, ?3)";
        let digests =
            self.all(sql, params![&self.seal.name(repository), ANY], |row| row.name(0))?;
        let mut digests: BTreeSet<String> = digests.into_iter().collect();
        Ok(Trust { is_trusted: digests.remove(ANY), digests })
    }
}

impl WriteTx<'_> {
    /// Trusts a repository, and accepts these files in it.
    pub(crate) fn put_trust(&mut self, repository: &str, digests: &[String]) -> Result<()> {
        let mut digests = digests.iter().map(String::as_str).chain([ANY]);
        digests.try_for_each(|digest| self.accept(repository, digest))
    }

    /// Accepts a file in any repository, since the person has written it.
    pub(crate) fn put_own_digest(&mut self, digest: &str) -> Result<()> {
        self.accept(ANY, digest)
    }

    fn accept(&mut self, repository: &str, digest: &str) -> Result<()> {
        let sql = "INSERT INTO trusted VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        let (repository, digest) = (self.seal.name(repository), self.seal.name(digest));
        self.execute(sql, params![&repository, &digest]).map(drop)
    }

    pub(crate) fn delete_trust(&mut self, repository: &str) -> Result<()> {
        let sql = "DELETE FROM trusted WHERE space = ?1 AND repository = ?2";
        let repository = self.seal.name(repository);
        self.execute(sql, params![&repository]).map(drop)
    }
}

impl dyn Database + '_ {
    /// The spaces that mirror team memory for one user, the oldest first.
    pub(crate) fn team_spaces(&self, of: &SpaceId) -> Result<Vec<SpaceId>> {
        let Some(user) = of.user() else { return Ok(Vec::new()) };
        let first = format!("{user}{TEAM_MARK}");
        let sql =
            "SELECT owner FROM spaces WHERE tenant = ?1 AND owner BETWEEN ?2 AND ?3 ORDER BY space";
        let last = format!("{first}~");
        let owners: Vec<String> =
            self.rows(sql, params![of.tenant(), &*first, &*last], |row| row.get(0))?;
        Ok(owners.iter().filter_map(|owner| of.to_team(owner.strip_prefix(&first)?)).collect())
    }
}
