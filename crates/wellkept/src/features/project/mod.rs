//! Projects: optional labels inside a space, recognised by marks that survive moves and clones.

mod checkout;
mod marks;

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use self::checkout::Checkout;
pub use self::marks::Marks;
use super::erase::MERGED_INTO;
use crate::{
    api::Space,
    commit::Ledger,
    domain::{Error, Result, Status, check_name},
    store::{Action, Selection, Tx},
};

/// A project and how much is stored in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Project {
    /// The name that its memories carry.
    pub name: String,
    /// How many active memories it has.
    pub memories: usize,
    /// The remotes, first commits, folders and former names by which it is recognised.
    pub aliases: Vec<String>,
}

/// The result of [`Space::merge_projects`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ProjectMerge {
    /// How many memories and tasks moved.
    pub moved: usize,
    /// How many of them were archived, because the other project had their key or their text.
    pub archived: usize,
}

impl Space {
    /// The current project.
    pub fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    /// The same handle inside the project called `name`, or the one that it was merged into.
    pub fn in_project(&self, name: &str) -> Result<Self> {
        let name = name.trim();
        check_name("project", name)?;
        let project = self.read(|tx| canonical(tx, name))?;
        Ok(Self { project: Some(project), new_aliases: Vec::new(), ..self.clone() })
    }

    /// The same handle outside any project: it writes global memories, and sees only those.
    #[must_use]
    pub fn global(&self) -> Self {
        Self { project: None, new_aliases: Vec::new(), ..self.clone() }
    }

    /// The same handle for work in `directory`. If that is in a git repository, the repository is
    /// the project, and its files may be read to check what memories say about them.
    pub fn in_directory(&self, directory: &Path) -> Result<Self> {
        let Some(checkout) = Checkout::discover(directory) else { return Ok(self.global()) };
        let marks = Marks::of(&checkout);
        let (project, new_aliases) =
            self.read(|tx| marks::identify(tx, &marks, || checkout.first_commit()))?;
        let mut space = self.enter(project, new_aliases);
        (space.workspace, space.workspace_project) = (Some(checkout.root), space.project.clone());
        Ok(space)
    }

    fn enter(&self, project: String, new_aliases: Vec<String>) -> Self {
        let mut space = Self { project: Some(project), new_aliases, ..self.clone() };
        // A mark that appears between writes must be noted before the older ones are gone.
        if !space.new_aliases.is_empty()
            && space.require_writer().is_ok()
            && space.aside(|tx| space.save_aliases(tx))
        {
            space.new_aliases.clear();
        }
        space
    }

    /// Every project that has memories or tasks, by name.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.read(|tx| {
            let mut active: BTreeMap<_, _> =
                tx.task_projects()?.into_iter().map(|name| (name, 0)).collect();
            for (project, status, count) in tx.counts()? {
                if let Some(name) = project.filter(|_| status != Status::Pending) {
                    *active.entry(name).or_default() +=
                        if status == Status::Active { count } else { 0 };
                }
            }
            let describe = |(name, memories): (String, usize)| {
                Ok(Project { aliases: tx.aliases_of(&name)?, name, memories })
            };
            active.into_iter().map(describe).collect()
        })
    }

    /// Moves everything in `from` to `into`, which is from then on also found by `from`'s name and
    /// marks. Where both have a key or a text, the memory in `into` stays and the other is archived.
    pub fn merge_projects(&self, from: &str, into: &str) -> Result<ProjectMerge> {
        self.require_person("merge projects")?;
        check_name("project", from)?;
        check_name("project", into)?;
        self.write(|ledger| {
            let from = canonical(&mut ledger.tx, from.trim())?;
            let into = canonical(&mut ledger.tx, into.trim())?;
            if from == into {
                return Err(Error::invalid("those are already one project; name two"));
            }
            let mut report = ledger.move_memories(&from, &into)?;
            report.moved += ledger.move_tasks(&from, &into)?;
            if report.moved == 0 && ledger.tx.aliases_of(&from)?.is_empty() {
                return Err(Error::not_found(format!(
                    "there is no project {from}; `wellkept project list` shows them"
                )));
            }
            ledger.tx.move_aliases(&from, &into)?;
            ledger.tx.add_alias(&format!("name:{from}"), &into)?;
            Ok(report)
        })
    }

    pub(crate) fn save_aliases(&self, tx: &mut Tx<'_>) -> Result<()> {
        let Some(project) = &self.project else { return Ok(()) };
        self.new_aliases.iter().try_for_each(|alias| tx.add_alias(alias, project))
    }
}

impl Ledger<'_> {
    /// The present name of a project that a caller named.
    pub(crate) fn canonical_project(&mut self, name: Option<String>) -> Result<Option<String>> {
        name.map(|name| canonical(&mut self.tx, &name)).transpose()
    }

    fn move_memories(&mut self, from: &str, into: &str) -> Result<ProjectMerge> {
        let mut report = ProjectMerge::default();
        let mut selection = Selection { project: Some(Some(from)), ..Selection::default() };
        loop {
            let records = self.tx.scan(selection)?;
            let Some(last) = records.last() else { return Ok(report) };
            selection.beyond = Some(last.seq);
            for mut record in records {
                report.moved += 1;
                record.memory.project = Some(into.to_owned());
                let rival = match record.memory.status {
                    Status::Active => self.rival(&record.memory)?,
                    Status::Pending | Status::Archived => None,
                };
                if let Some(rival) = rival {
                    report.archived += 1;
                    let because = match rival.memory.id {
                        id if rival.memory.digest() == record.memory.digest() => {
                            format!("{MERGED_INTO} {id}")
                        }
                        id => format!("gave way to {id} in a merge"),
                    };
                    self.archive(record, because)?;
                } else {
                    self.put(&record, Action::Updated)?;
                }
            }
        }
    }
}

fn canonical(tx: &mut Tx<'_>, name: &str) -> Result<String> {
    Ok(tx.project_of(&format!("name:{name}"))?.unwrap_or_else(|| name.to_owned()))
}

/// Sixteen hexadecimal digits that stand for some content.
pub(crate) fn fingerprint(content: impl AsRef<[u8]>) -> String {
    Sha256::digest(content)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The same for a file. Line ends do not count, since git changes them between systems.
pub(crate) fn file_fingerprint(mut bytes: Vec<u8>) -> String {
    bytes.retain(|byte| *byte != b'\r');
    fingerprint(bytes)
}
