//! Finding the memories that a host had before Wellkept.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wellkept::Result;

use super::{Connection, Scope, catalogue::project_root};
use crate::context::expand_tilde;

/// How the MCP reference memory server is told where to keep its graph.
const GRAPH_VARIABLE: &str = "MEMORY_FILE_PATH";

/// A file or folder of memories.
pub struct Existing {
    pub path: PathBuf,
    pub about: About,
}

pub enum About {
    Everything,
    /// The project in this folder.
    Project(PathBuf),
    /// A project that is no longer where it was.
    Unknown,
}

impl Connection {
    /// At the level of a project, only what is about that project.
    pub fn existing_memories(&self, scope: Scope) -> Result<Vec<Existing>> {
        let here = project_root()?;
        let about = || match scope {
            Scope::User => About::Everything,
            Scope::Project => About::Project(here.clone()),
        };
        let servers = self.servers.get(&[self.host.servers_key]).and_then(Value::as_object);
        let graphs = (servers.into_iter().flat_map(|servers| servers.values()))
            .filter_map(|server| Some(expand_tilde(server["env"][GRAPH_VARIABLE].as_str()?)));
        let moved = self.agent().get(&["autoMemoryDirectory"]).and_then(Value::as_str);
        // A project's settings may be a stranger's, so they can only name what is in the project.
        let may_be_named = |path: &PathBuf| {
            dunce::canonicalize(path)
                .is_ok_and(|path| scope == Scope::User || path.starts_with(&here))
        };
        let named = graphs
            .chain(moved.map(expand_tilde))
            .filter(|path| path.is_absolute() && may_be_named(path));
        let mut found: Vec<_> = named.map(|path| Existing { path, about: about() }).collect();

        let Some(hooks) = self.host.hooks.as_ref().filter(|_| self.host.auto_memory.is_some())
        else {
            return Ok(found);
        };
        // A folder's name cannot be turned back into a path, but the host lists the paths it knows.
        let listed = self.servers.get(&["projects"]).and_then(Value::as_object);
        let listed = listed.into_iter().flat_map(|projects| projects.keys().map(PathBuf::from));
        let known: Vec<_> = listed.chain([here.clone()]).filter(|path| path.is_dir()).collect();
        let folders = std::fs::read_dir(hooks.file.path(Scope::User)?.with_file_name("projects"));
        let mut folders: Vec<_> = folders.into_iter().flatten().flatten().collect();
        folders.sort_by_key(std::fs::DirEntry::file_name);
        for folder in folders {
            let path = folder.path().join("memory");
            let is_named = |project: &&Path| folder.file_name() == *folder_name(project);
            // The host may have been started below the top of a repository, which has the memory.
            let project = known.iter().flat_map(|path| path.ancestors()).find(is_named);
            let has_notes = path.read_dir().is_ok_and(|mut notes| notes.next().is_some());
            if has_notes && (scope == Scope::User || project == Some(here.as_path())) {
                let about =
                    project.map_or(About::Unknown, |project| About::Project(project.into()));
                found.push(Existing { path, about });
            }
        }
        Ok(found)
    }
}

/// What Claude Code calls the folder in which it keeps a project's things.
fn folder_name(project: &Path) -> String {
    let plain = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    project.display().to_string().encode_utf16().map(plain).collect()
}
