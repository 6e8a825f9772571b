//! What the features are handed: the caller, and the store, index and models that serve it.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::{access::Refusals, activity::Activity, encode::Queue};
use crate::{
    commit::Commit,
    domain::{
        Clock, Error, Quota, Result, Role, Settings, SpaceId, Summariser, TenantPolicy, Token,
        model::{Classifier, Encoder, Judge, LanguageModel},
    },
    policy::{Admission, Caller},
    search::index::{CardCache, Index},
    store::{Attempt, Backlog, Database, SpaceStore, Tx},
};

/// What all the spaces of an engine share.
pub(crate) struct Services {
    pub(crate) database: Box<dyn Database>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    pub(crate) classifier: Option<Arc<dyn Classifier>>,
    pub(crate) judge: Option<Arc<dyn Judge>>,
    pub(crate) language_model: Option<Arc<dyn LanguageModel>>,
    pub(crate) summariser: Option<Arc<dyn Summariser>>,
    pub(crate) backlog: Backlog,
    pub(crate) cards: CardCache,
    pub(crate) activity: Activity,
    pub(crate) refusals: Refusals,
    /// The tokens that only this process knows, by the digests of their secrets.
    pub(crate) temporary_tokens: Mutex<HashMap<[u8; 32], Token>>,
    /// In a server, where a write hands over what is slow to encode.
    pub(crate) encoding_queue: OnceLock<Queue>,
}

impl Services {
    pub(crate) fn index<'a>(&'a self, id: &'a SpaceId) -> Index<'a> {
        let store = SpaceStore { database: self.database.as_ref(), id };
        let (encoder, classifier) = (self.encoder.as_deref(), self.classifier.as_deref());
        let index_above = self.settings.search.index_above;
        Index { store, encoder, classifier, cache: &self.cards, clock: &self.clock, index_above }
    }

    /// A caller outside any project, under its tenant's `policy`.
    pub(crate) fn caller(&self, space: SpaceId, role: Role, policy: &TenantPolicy) -> Caller {
        let (settings, clock) = (policy.over(&self.settings), self.clock.clone());
        let holder = space.user().map(Into::into);
        Caller {
            space,
            role,
            actor: role.to_string(),
            project: None,
            parent: None,
            admission: Admission { is_at_store: true, holder, ..Admission::default() },
            settings,
            clock,
        }
    }
}

/// One caller at work in one space. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) services: Arc<Services>,
    pub(crate) caller: Caller,
    /// The marks of the current project that the store does not know yet.
    pub(crate) new_aliases: Vec<String>,
    /// The project's files, where this process may read them.
    pub(crate) workspace: Option<PathBuf>,
    /// The project that those files belong to, which stays when the caller changes project.
    pub(crate) workspace_project: Option<String>,
    /// The checkout on a client's disk whose team memory is read.
    pub(crate) team_checkout: Option<String>,
    /// The idempotency key that its writes take.
    pub(crate) attempt: Option<Arc<Attempt>>,
    /// Its writes are dropped if the space is gone, since its user may have been removed meanwhile.
    pub(crate) is_background: bool,
}

impl Context {
    pub(crate) fn new(services: Arc<Services>, caller: Caller) -> Self {
        let (new_aliases, workspace, workspace_project, team_checkout, attempt, is_background) =
            Default::default();
        Self {
            services,
            caller,
            new_aliases,
            workspace,
            workspace_project,
            team_checkout,
            attempt,
            is_background,
        }
    }

    pub(crate) fn index(&self) -> Index<'_> {
        self.services.index(&self.caller.space)
    }

    pub(crate) fn store(&self) -> SpaceStore<'_> {
        self.index().store
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<T>) -> Result<T> {
        self.store().read(work)
    }

    /// Runs `work` in one transaction, which is on disk when this returns and leaves no trace if
    /// it fails.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Commit<'_>) -> Result<T>) -> Result<T> {
        self.write_unless(false, work)
    }

    /// As [`Self::write`], but in a `dry_run` it is rolled back at the end.
    pub(crate) fn write_unless<T>(
        &self,
        dry_run: bool,
        work: impl FnOnce(&mut Commit<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut commit = Commit::begin(self.store(), &self.caller)?;
        self.save_aliases(commit.tx())?;
        let done = work(&mut commit)?;
        match &self.attempt {
            _ if dry_run || (self.is_background && commit.tx().is_new) => commit.check_quota()?,
            Some(attempt) if !commit.tx().take_key(attempt)? => {
                return Err(Error::conflict("another request has taken this idempotency key"));
            }
            _ => commit.finish()?,
        }
        Ok(done)
    }

    pub(crate) fn save_aliases(&self, tx: &mut Tx<'_>) -> Result<()> {
        let Some(project) = self.caller.project() else { return Ok(()) };
        self.new_aliases.iter().try_for_each(|alias| tx.add_alias(alias, project))
    }

    /// The same, for a caller that differs by `change`.
    pub(crate) fn with(&self, change: impl FnOnce(&mut Caller)) -> Self {
        let mut cx = self.clone();
        change(&mut cx.caller);
        if (&cx.caller.space, &cx.caller.project) != (&self.caller.space, &self.caller.project) {
            cx.new_aliases.clear();
        }
        if cx.caller.project != self.caller.project {
            (cx.caller.parent, cx.team_checkout) = (None, None);
        }
        cx
    }

    /// The same, with at most the powers of `role`.
    pub(crate) fn limited_to(&self, role: Role) -> Self {
        self.with(|caller| {
            if caller.actor == caller.role.as_str() {
                caller.actor = caller.role.min(role).to_string();
            }
            caller.role = caller.role.min(role);
        })
    }

    /// The tenant's shared space as this caller reads it; `None` if this is that space.
    pub(crate) fn shared(&self) -> Option<Self> {
        let space = self.caller.space.to_shared()?;
        Some(self.limited_to(Role::Reader).with(|caller| caller.space = space))
    }

    /// This space, and then the shared one.
    pub(crate) fn with_shared(&self) -> Vec<Self> {
        [self.clone()].into_iter().chain(self.shared()).collect()
    }

    /// The same, for work that nobody waits for, in the name of `actor`.
    pub(crate) fn in_background(&self, actor: &str) -> Self {
        Self { is_background: true, ..self.unmetered().with(|caller| caller.actor = actor.into()) }
    }

    /// The same with no quota, for work that frees a full space but may first lengthen a summary.
    pub(crate) fn unmetered(&self) -> Self {
        self.with(|caller| Arc::make_mut(&mut caller.settings).quota = Quota::default())
    }
}
