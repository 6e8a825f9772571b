//! The engine: one store, its models and its settings, shared by every space.

use std::{collections::BTreeMap, fmt, path::Path, sync::Arc};

use super::{Role, Space, SpaceId};
use crate::{
    domain::{
        Clock, Result, Settings,
        model::{Encoder, LanguageModel},
    },
    features::{backup::Backups, tenant::TemporaryTokens, upkeep::Summariser, usage::Backlog},
    search::index::Catalogues,
    store::{Database, Postgres, Sqlite},
};

/// The SQLite store's name in the home folder.
const STORE_FILE: &str = "wellkept.db";

/// An open store. Clones are cheap and share everything; all of it may be used from many threads.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) database: Box<dyn Database>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    pub(crate) language_model: Option<Arc<dyn LanguageModel>>,
    pub(crate) summariser: Option<Arc<dyn Summariser>>,
    pub(crate) backlog: Backlog,
    pub(crate) catalogues: Catalogues,
    pub(crate) temporary_tokens: TemporaryTokens,
}

impl Engine {
    /// Begins to describe an engine. With no encoder, recall matches words only.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// A handle on one space for a caller in `role`. Nothing done through it reaches another
    /// space, except that reads also see the tenant's shared one.
    ///
    /// It is under the tenant's policy as that stands now, so make one for each request.
    pub fn space(&self, id: SpaceId, role: Role) -> Result<Space> {
        let policy = self.0.database.policy(id.tenant())?;
        Ok(Space::new(self.clone(), id, role).under(&policy))
    }

    /// Every space of every tenant that was ever written to, for whoever runs the store.
    pub fn spaces(&self) -> Result<Vec<SpaceId>> {
        self.0.database.spaces(None)
    }

    /// Fails if the store cannot be read at the moment. It costs one small query.
    pub fn ready(&self) -> Result<()> {
        self.0.database.probe()
    }

    /// The clock that it goes by.
    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Adds one snapshot of this whole store to another, all or nothing, and counts the rows by table.
    ///
    /// # Errors
    ///
    /// `conflict` if `target` already has one of the spaces, or a policy for one of the tenants.
    pub fn copy_to(&self, target: &Self) -> Result<BTreeMap<String, u64>> {
        self.0.database.copy_to(target.0.database.as_ref())
    }

    /// Reads the whole database and describes any damage; empty if there is none.
    pub fn check(&self) -> Result<Vec<String>> {
        self.0.database.check()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

/// What an [`Engine`] is made from.
#[derive(Clone, Default)]
#[must_use]
pub struct EngineBuilder {
    settings: Settings,
    clock: Clock,
    encoder: Option<Arc<dyn Encoder>>,
    language_model: Option<Arc<dyn LanguageModel>>,
    summariser: Option<Arc<dyn Summariser>>,
}

impl EngineBuilder {
    /// Replaces the default settings.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// Replaces the system's clock.
    pub fn clock(mut self, clock: Clock) -> Self {
        self.clock = clock;
        self
    }

    /// The model that lets recall match by meaning.
    pub fn encoder(mut self, encoder: Arc<dyn Encoder>) -> Self {
        self.encoder = Some(encoder);
        self
    }

    /// A language model for the features that can use one. None of them needs it.
    pub fn language_model(mut self, model: Arc<dyn LanguageModel>) -> Self {
        self.language_model = Some(model);
        self
    }

    /// Who writes the summaries, whatever the settings say.
    pub fn summariser(mut self, summariser: Arc<dyn Summariser>) -> Self {
        self.summariser = Some(summariser);
        self
    }

    /// Opens the SQLite store in the folder `home`, creating both if need be.
    ///
    /// An older store is backed up and migrated. One from a newer version is refused untouched.
    pub fn open(self, home: impl AsRef<Path>) -> Result<Engine> {
        let database = Sqlite::open(&home.as_ref().join(STORE_FILE), self.clock.now().timestamp())?;
        Ok(self.build(Box::new(database)))
    }

    /// Opens the store in the PostgreSQL database at `url`, creating its tables if need be. The URL
    /// is libpq's, and also takes `pool_size` and `prepared_statements=false`.
    ///
    /// Calls block, as they do on SQLite, but any thread may make them or drop the engine.
    pub fn connect(self, url: &str) -> Result<Engine> {
        Ok(self.build(Box::new(Postgres::connect(url)?)))
    }

    /// The backups in the folder `home`, without opening its store: for listing and restoring
    /// them when the store is damaged.
    pub fn backups(self, home: impl AsRef<Path>) -> Result<Backups> {
        let database = Sqlite::unopened(&home.as_ref().join(STORE_FILE))?;
        Ok(self.build(Box::new(database)).backups())
    }

    fn build(self, database: Box<dyn Database>) -> Engine {
        Engine(Arc::new(Shared {
            database,
            settings: Arc::new(self.settings),
            clock: self.clock,
            encoder: self.encoder,
            language_model: self.language_model,
            summariser: self.summariser,
            backlog: Backlog::default(),
            catalogues: Catalogues::default(),
            temporary_tokens: TemporaryTokens::default(),
        }))
    }
}
