//! The one place where the suite makes stores and engines, and so chooses the database.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use wellkept::{
    BriefingRequest, Clock, Draft, Edit, Engine, EngineBuilder, Filter, ImportReport, MasterKey,
    Query, Reason, Remembered, Role, Space, SpaceId,
};

use crate::database_server::Server;

/// Names the folder of a running PostgreSQL server, on which stores are then made.
pub const SERVER_VARIABLE: &str = "WELLKEPT_TEST_POSTGRES";

/// If this is set, every store that [`Store::new`] makes is sealed.
pub const SEALED_VARIABLE: &str = "WELLKEPT_TEST_SEALED";

/// What [`Store::files_holding`] gives for a word that is in no file.
pub const NOWHERE: [PathBuf; 0] = [];

/// A master key that is `letter` throughout.
pub fn key(letter: &str) -> MasterKey {
    letter.repeat(40).parse().unwrap()
}

/// An empty store, deleted when this is dropped, and the clock of every engine on it.
pub struct Store {
    home: TempDir,
    clock: Clock,
    /// The server and the URL, for a store in PostgreSQL.
    database: Option<(Server, String)>,
    pub is_sealed: bool,
}

impl Store {
    /// Its clock stands on Wednesday 4 March 2026.
    pub fn new() -> Self {
        let server = std::env::var_os(SERVER_VARIABLE).map(Server::running_in);
        let database = server.map(|server| {
            let url = server.database();
            (server, url)
        });
        Self {
            database,
            is_sealed: std::env::var_os(SEALED_VARIABLE).is_some(),
            ..Self::in_sqlite()
        }
    }

    /// For a test of what only SQLite has: its files and its backups.
    pub fn in_sqlite() -> Self {
        let clock = Clock::fixed("2026-03-04T10:00:00Z".parse().unwrap());
        Self { home: tempfile::tempdir().unwrap(), clock, database: None, is_sealed: false }
    }

    /// A new engine. Like another process, it shares nothing with the others but the store.
    pub fn open(&self) -> Engine {
        self.open_with(Engine::builder())
    }

    pub fn open_with(&self, builder: EngineBuilder) -> Engine {
        self.try_open(if self.is_sealed { builder.key(key("s")) } else { builder }).unwrap()
    }

    pub fn try_open(&self, builder: EngineBuilder) -> wellkept::Result<Engine> {
        let builder = builder.clock(self.clock.clone());
        match &self.database {
            Some((_, url)) => builder.connect(url),
            None => builder.open(&self.home),
        }
    }

    /// Runs SQL behind the engine's back, in the words of whichever database this is.
    pub fn run_sql(&self, sqlite: &str, postgres: &str) -> bool {
        match &self.database {
            Some((server, url)) => server
                .script("psql")
                .args([url, "-vON_ERROR_STOP=1", "--command", postgres])
                .output()
                .unwrap()
                .status
                .success(),
            None => rusqlite::Connection::open(self.home().join("wellkept.db"))
                .unwrap()
                .execute_batch(sqlite)
                .is_ok(),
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

pub fn agent(space: &Space) -> Space {
    space.limited_to(Role::Agent)
}

/// Remembers a draft with the fields of a JSON object.
pub fn write(space: &Space, fields: serde_json::Value) -> Remembered {
    space.remember(draft(fields)).unwrap()
}

/// Imports JSON Lines. Those that fail are in the report.
pub fn try_import(space: &Space, lines: &str) -> ImportReport {
    let mut import = space.import(false).unwrap();
    import.add_json_lines("export", lines.as_bytes()).unwrap();
    import.finish(&|_, _| {}).unwrap()
}

/// Imports JSON Lines, none of which may fail.
pub fn import(space: &Space, lines: &str) -> ImportReport {
    let report = try_import(space, lines);
    assert!(report.failed.is_empty(), "{:?}", report.failed);
    report
}

pub fn briefing(space: &Space) -> String {
    space.briefing(&BriefingRequest::default()).unwrap().text
}

pub fn recalled(space: &Space, query: &str) -> Vec<String> {
    let hits = space.recall(&Query::new(query)).unwrap().hits;
    hits.into_iter().map(|hit| hit.memory.text).collect()
}

/// The texts of every version of a memory, the current one last.
pub fn history(space: &Space, id: impl ToString) -> Vec<String> {
    space.history(&id.to_string()).unwrap().into_iter().map(|version| version.text).collect()
}

/// The reasons of the review items, the oldest first.
pub fn questions(space: &Space) -> Vec<Reason> {
    space.review().unwrap().into_iter().map(|item| item.reason).collect()
}
