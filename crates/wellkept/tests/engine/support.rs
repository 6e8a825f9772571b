//! The one place where the suite makes stores and engines, and so chooses the database.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use wellkept::{Clock, Draft, Edit, Engine, EngineBuilder, Filter, Role, Space, SpaceId};

use crate::database_server::Server;

/// Names the folder of a running PostgreSQL server, on which stores are then made.
pub const SERVER_VARIABLE: &str = "WELLKEPT_TEST_POSTGRES";

/// An empty store, deleted when this is dropped, and the clock of every engine on it.
pub struct Store {
    home: TempDir,
    clock: Clock,
    /// The server and the URL, for a store in PostgreSQL.
    database: Option<(Server, String)>,
}

impl Store {
    /// Its clock stands on Wednesday 4 March 2026.
    pub fn new() -> Self {
        let server = std::env::var_os(SERVER_VARIABLE).map(Server::running_in);
        let database = server.map(|server| {
            let url = server.database();
            (server, url)
        });
        Self { database, ..Self::in_sqlite() }
    }

    /// For a test of what only SQLite has: its files and its backups.
    pub fn in_sqlite() -> Self {
        let clock = Clock::fixed("2026-03-04T10:00:00Z".parse().unwrap());
        Self { home: tempfile::tempdir().unwrap(), clock, database: None }
    }

    /// A new engine. Like another process, it shares nothing with the others but the store.
    pub fn open(&self) -> Engine {
        self.open_with(Engine::builder())
    }

    pub fn open_with(&self, builder: EngineBuilder) -> Engine {
        let builder = builder.clock(self.clock.clone());
        match &self.database {
            Some((_, url)) => builder.connect(url).unwrap(),
            None => builder.open(&self.home).unwrap(),
        }
    }

    pub fn has_backups(&self) -> bool {
        self.database.is_none()
    }

    pub fn set_time(&self, moment: &str) {
        self.clock.set(moment.parse().unwrap());
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The files under the home in whose bytes `word` occurs. A dump stands in for a server's files.
    pub fn files_holding(&self, word: &str) -> Vec<PathBuf> {
        if let Some((server, url)) = &self.database {
            fs::write(self.home().join("dump.sql"), server.run("dump", &[url])).unwrap();
        }
        let pattern = regex::bytes::Regex::new(&format!("(?i-u){word}")).unwrap();
        let (mut found, mut folders) = (Vec::new(), vec![self.home().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if pattern.is_match(&fs::read(&path).unwrap()) {
                    found.push(path);
                }
            }
        }
        found
    }
}

/// The default space, as a person.
pub fn person(engine: &Engine) -> Space {
    engine.space(SpaceId::default(), Role::Person).unwrap()
}

/// A draft with the fields of a JSON object.
pub fn draft(fields: serde_json::Value) -> Draft {
    serde_json::from_value(fields).unwrap()
}

/// Remembers `text`, and returns the id.
pub fn remember(space: &Space, text: &str) -> String {
    space.remember(Draft::new(text)).unwrap().memory.id.to_string()
}

pub fn new_text(text: &str) -> Edit {
    let mut edit = Edit::default();
    edit.text = Some(text.into());
    edit
}

/// The texts of the active memories, the oldest first.
pub fn texts(space: &Space) -> Vec<String> {
    let memories = space.list(&Filter::default()).unwrap().memories;
    memories.into_iter().rev().map(|memory| memory.text).collect()
}

pub fn export(space: &Space) -> String {
    let mut lines = Vec::new();
    space.export(&mut lines).unwrap();
    String::from_utf8(lines).unwrap()
}
