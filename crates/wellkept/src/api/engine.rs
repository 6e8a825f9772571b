//! The engine: one store, its models and its settings, shared by every space.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;

use super::Space;
#[cfg(feature = "postgres")]
use crate::store::Postgres;
use crate::{
    domain::{
        Clock, Result, Role, Settings, SpaceId, Summariser, Token,
        model::{Classifier, Encoder, Judge, LanguageModel},
    },
    features::{
        Context, Services,
        activity::Activity,
        backup::Backups,
        clean_up::{self, CleanUp},
        encode,
        encryption::{self, Encryption, Sealing},
        tenant::{self, Credential, IssuedToken, NewToken},
    },
    policy::Request,
    search::index::CardCache,
    store::{Backlog, Database, Keyring, MasterKey, Sqlite},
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
        Ok(Space(Context::new(self.0.clone(), self.0.caller(id, role, &policy))))
    }

    /// Whoever runs the store, as an admin of `tenant`.
    fn operator(&self, tenant: &str) -> Result<Space> {
        self.space(SpaceId::shared(tenant)?, Role::Admin)
    }

    /// The space that a token opens, in its role and under its tenant's policy.
    ///
    /// # Errors
    ///
    /// `unauthenticated` for a token that is unknown, expired or revoked. `forbidden` if it is bound
    /// to one user and `named_user` is another; an admin may name any user of its tenant. `invalid`
    /// if it belongs to an application that names nobody.
    pub fn authenticate(&self, secret: &str, named_user: Option<&str>) -> Result<Space> {
        tenant::admit(&self.0, &Credential::Token(secret.into()), named_user, None).map(Space)
    }

    /// As [`Self::authenticate`], for a server, which may have checked a single sign-on itself.
    #[doc(hidden)]
    pub fn admit(
        &self,
        credential: &Credential,
        named_user: Option<&str>,
        request: Arc<Request>,
    ) -> Result<Space> {
        tenant::admit(&self.0, credential, named_user, Some(request)).map(Space)
    }

    /// Opens a console session for a credential that was admitted. Returns its secret, of which only a
    /// hash is kept, and when it runs out.
    #[doc(hidden)]
    pub fn open_session(&self, credential: &Credential) -> Result<(String, Timestamp)> {
        tenant::open_session(&self.0, credential)
    }

    /// Ends a console session, on every server at once.
    #[doc(hidden)]
    pub fn close_session(&self, secret: &str) -> Result<()> {
        tenant::close_session(&self.0, secret)
    }

    /// Makes a token that works on every server with this store. Only a hash of it is kept.
    pub fn create_token(&self, new: &NewToken) -> Result<IssuedToken> {
        self.operator(new.space.tenant())?.create_token(new)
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
        self.operator(tenant)?.tokens()
    }

    /// Stops a tenant's token from working, on every server at once. The id may be shortened.
    pub fn revoke_token(&self, tenant: &str, id: &str) -> Result<Token> {
        self.operator(tenant)?.revoke_token(id)
    }

    /// Finishes the clean-up of erasures that were blocked or interrupted, if there are any.
    /// Upkeep, backups and further erasures do this too. With a vault, it first repeats the erasures
    /// that a restored store has missed, as opening it does.
    pub fn finish_erasures(&self) -> Result<CleanUp> {
        clean_up::finish_erasures(&self.0)
    }

    /// The first part of that alone, which costs nothing without a vault.
    #[doc(hidden)]
    pub fn repeat_missed_erasures(&self) -> Result<()> {
        clean_up::catch_up(&self.0)
    }

    /// How far the store is encrypted.
    pub fn encryption(&self) -> Result<Encryption> {
        encryption::encryption(&self.0)
    }

    /// Seals a store that is in plain text with the [key](EngineBuilder::key) that was given, and its
    /// backups and its files in sync folders too. Others who have the key may go on working meanwhile.
    ///
    /// Each space is sealed in one transaction. If this is cut short, nothing is lost; run it again.
    pub fn encrypt(&self) -> Result<Sealing> {
        encryption::encrypt(&self.0)
    }

    /// Makes `new` the master key of the store and its backups. No memory is rewritten.
    pub fn rotate_key(&self, new: &MasterKey) -> Result<Sealing> {
        encryption::rotate_key(&self.0, new)
    }

    /// Spreads a store in PostgreSQL over the workers of a Citus cluster, and counts the tables that
    /// this moved. Writes wait until it is done.
    pub fn distribute(&self) -> Result<usize> {
        self.0.database.distribute()
    }

    /// What this process has done, and how many spaces and bytes its search index holds.
    #[doc(hidden)]
    pub fn activity(&self) -> (&Activity, (usize, usize)) {
        (&self.0.activity, self.0.cards.size())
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

    /// Those of them that have a sync folder.
    #[doc(hidden)]
    pub fn synced_spaces(&self) -> Result<Vec<SpaceId>> {
        self.0.database.synced_spaces()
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
    keys: Vec<MasterKey>,
    vault: Option<Vault>,
}

#[derive(Clone)]
enum Vault {
    Folder(PathBuf),
    #[cfg(feature = "postgres")]
    Database(String),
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

    /// The master key. A new store is sealed with it, and an older one by [`Engine::encrypt`].
    ///
    /// Call it again with a second key while that is [taking the place](Engine::rotate_key) of the first.
    pub fn key(mut self, key: MasterKey) -> Self {
        self.keys.push(key);
        self
    }

    /// Keeps the spaces' keys and the register of erasures in this folder, which no backup of the store
    /// must include. A store that has been opened with a vault opens only with that one.
    pub fn vault(mut self, folder: impl Into<PathBuf>) -> Self {
        self.vault = Some(Vault::Folder(folder.into()));
        self
    }

    /// As [`Self::vault`], in a PostgreSQL database of its own, which several machines can share.
    #[cfg(feature = "postgres")]
    pub fn vault_database(mut self, url: impl Into<String>) -> Self {
        self.vault = Some(Vault::Database(url.into()));
        self
    }

    /// Opens the SQLite store in the folder `home`, creating both if need be.
    ///
    /// An older store is backed up and migrated. One from a newer version is refused untouched.
    pub fn open(self, home: impl AsRef<Path>) -> Result<Engine> {
        let (path, now) = (home.as_ref().join(STORE_FILE), self.clock.now().timestamp());
        let database = Sqlite::open(&path, now, self.keyring()?)?;
        self.unlock(Box::new(database))
    }

    /// Opens the store in the PostgreSQL database at `url`, creating its tables if need be. The URL
    /// is libpq's, and also takes `pool_size` and `prepared_statements=false`.
    ///
    /// Calls block, as they do on SQLite, but any thread may make them or drop the engine.
    #[cfg(feature = "postgres")]
    pub fn connect(self, url: &str) -> Result<Engine> {
        let database = Postgres::connect(url, self.keyring()?)?;
        self.unlock(Box::new(database))
    }

    /// The backups in the folder `home`, without opening its store: for listing and restoring
    /// them when the store is damaged.
    pub fn backups(self, home: impl AsRef<Path>) -> Result<Backups> {
        let database = Sqlite::unopened(&home.as_ref().join(STORE_FILE), self.keyring()?)?;
        Ok(self.build(Box::new(database)).backups())
    }

    fn keyring(&self) -> Result<Arc<Keyring>> {
        let now = self.clock.now().timestamp();
        let vault: Option<Box<dyn Database>> = match &self.vault {
            Some(Vault::Folder(folder)) => {
                Some(Box::new(Sqlite::open(&folder.join(STORE_FILE), now, Arc::default())?))
            }
            #[cfg(feature = "postgres")]
            Some(Vault::Database(url)) => Some(Box::new(Postgres::connect(url, Arc::default())?)),
            None => None,
        };
        Ok(Arc::new(Keyring { masters: self.keys.clone().into(), vault }))
    }

    fn unlock(self, database: Box<dyn Database>) -> Result<Engine> {
        database.unlock()?;
        encryption::warn_unless_sealed(database.as_ref())?;
        let engine = self.build(database);
        clean_up::catch_up(&engine.0).map(|()| engine)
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
            activity: Activity::default(),
            refusals: Default::default(),
            temporary_tokens: Default::default(),
            encoding_queue: Default::default(),
        }))
    }
}
