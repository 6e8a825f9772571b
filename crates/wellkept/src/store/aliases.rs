//! The marks by which projects are recognised.

use super::{ReplicaKey, Tx, params};
use crate::domain::Result;

impl Tx<'_> {
    pub(crate) fn project_of(&mut self, alias: &str) -> Result<Option<String>> {
        let sql = "SELECT project FROM aliases WHERE space = ?1 AND alias = ?2";
        self.first(sql, params![&self.seal.name(alias)], |row| row.name(0))
    }

    /// The present name of the project that was called `name`.
    pub(crate) fn canonical_project(&mut self, name: &str) -> Result<String> {
        Ok(self.project_of(&format!("name:{name}"))?.unwrap_or_else(|| name.to_owned()))
    }

    pub(crate) fn aliases_of(&mut self, project: &str) -> Result<Vec<String>> {
        let sql = "SELECT alias FROM aliases WHERE space = ?1 AND project = ?2";
        let mut aliases = self.all(sql, params![&self.seal.name(project)], |row| row.name(0))?;
        aliases.sort();
        Ok(aliases)
    }

    /// Points `alias` at a project, unless it already points at one.
    pub(crate) fn add_alias(&mut self, alias: &str, project: &str) -> Result<()> {
        let sql = "
            INSERT INTO aliases (space, alias, project) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        let is_new =
            self.execute(sql, params![&self.seal.name(alias), &self.seal.name(project)])? > 0;
        if is_new { self.track(&ReplicaKey::of_alias(alias)) } else { Ok(()) }
    }

    pub(crate) fn move_aliases(&mut self, from: &str, to: &str) -> Result<()> {
        let sql = "UPDATE aliases SET project = ?3 WHERE space = ?1 AND project = ?2";
        self.execute(sql, params![&self.seal.name(from), &self.seal.name(to)]).map(drop)
    }
}
