//! The engine: one store, its models and its settings, shared by every space.

use std::{collections::BTreeMap, fmt, path::Path, sync::Arc};

use super::Space;
use crate::{
    domain::{
        Clock, Result, Role, Settings, SpaceId, Summariser, Token,
        model::{Classifier, Encoder, Judge, LanguageModel},
    },
    features::{
        Context, Services,
        backup::Backups,
        encode,
        erase::{self, CleanUp},
        tenant::{self, IssuedToken, NewToken},
    },
    policy::Caller,
    search::index::CardCache,
    store::{Backlog, Database, Postgres, Sqlite},
};

/// The SQLite store's name in the home folder.
const STORE_FILE: &str = "wellkept.db";

/// An open store. Clones are cheap and share everything; all of it may be used from many threads.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Services>);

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
        Ok(self.space_for(self.0.caller(id, role, &policy)))
    }

    fn space_for(&self, caller: Caller) -> Space {
        Space(Context::new(self.0.clone(), caller))
    }

    /// The space that a token opens, in its role and under its tenant's policy.
    ///
    /// # Errors
    ///
    /// `unauthenticated` for a token that is unknown, expired or revoked. `forbidden` if it is bound
    /// to one user and `named_user` is another; an admin may name any user of its tenant. `invalid`
    /// if it belongs to an application that names nobody.
    pub fn authenticate(&self, secret: &str, named_user: Option<&str>) -> Result<Space> {
        tenant::authenticate(&self.0, secret, named_user).map(|caller| self.space_for(caller))
    }

    /// Makes a token that works on every server with this store. Only a hash of it is kept.
    pub fn create_token(&self, new: &NewToken) -> Result<IssuedToken> {
        tenant::create_token(&self.0, new)
    }

    /// Makes a token that is never stored, and so works only with this engine while it lives.
    /// A parent process that must know the `secret` beforehand chooses it at random.
    pub fn create_temporary_token(
        &self,
        new: &NewToken,
        secret: Option<&str>,
    ) -> Result<IssuedToken> {
        tenant::create_temporary_token(&self.0, new, secret)
    }

    /// A tenant's stored tokens, the oldest first, with those that no longer work.
    pub fn tokens(&self, tenant: &str) -> Result<Vec<Token>> {
        tenant::tokens(&self.0, tenant)
    }

    /// Stops a tenant's token from working, on every server at once. The id may be shortened.
    pub fn revoke_token(&self, tenant: &str, id: &str) -> Result<Token> {
        tenant::revoke_token(&self.0, tenant, id)
    }

    /// Finishes the clean-up of erasures that were blocked or interrupted, if there are any.
    /// Upkeep, backups and further erasures do this too.
    pub fn finish_erasures(&self) -> Result<CleanUp> {
        erase::finish_erasures(&self.0)
    }

    /// The backups of this store. For one that will not open, see [`EngineBuilder::backups`].
    pub fn backups(&self) -> Backups {
        Backups(self.0.clone())
    }

    /// From now on, a write that is slow to encode returns once it is stored, and a thread encodes it.
    /// Words find it meanwhile. This is for a process that lives on, such as a server.
    #[doc(hidden)]
    pub fn encode_in_background(&self) {
        encode::start_queue(&self.0);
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
    classifier: Option<Arc<dyn Classifier>>,
    judge: Option<Arc<dyn Judge>>,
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

    /// The model that finds what is worth keeping in a message, and backs up the patterns for text that
    /// steers an agent. Without one, or with an encoder that it does not fit, cue words stand in.
    pub fn classifier(mut self, classifier: Arc<dyn Classifier>) -> Self {
        self.classifier = Some(classifier);
        self
    }

    /// The model that notices when a fact has changed. Without one, only a key or `replaces` ends a value.
    pub fn judge(mut self, judge: Arc<dyn Judge>) -> Self {
        self.judge = Some(judge);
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
        Engine(Arc::new(Services {
            database,
            cards: CardCache::new(self.settings.limits.index_bytes),
            settings: Arc::new(self.settings),
            clock: self.clock,
            encoder: self.encoder,
            classifier: self.classifier,
            judge: self.judge,
            language_model: self.language_model,
            summariser: self.summariser,
            backlog: Backlog::default(),
            temporary_tokens: Default::default(),
            encoding_queue: Default::default(),
        }))
    }
}
