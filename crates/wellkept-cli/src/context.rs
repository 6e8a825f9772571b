//! The flags that every command takes, and the store, model and space that they lead to.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
};

use clap::Args;
use serde_json::json;
use wellkept::{
    Backups, Clock, Engine, EngineBuilder, Error, ErrorCode, Marks, Moment, Result, Role, Space,
    SpaceId, Workspace, model::Encoder,
};
use wellkept_models::{DEFAULT_MODEL, LocalClassifier, LocalEncoder, LocalJudge, RemoteModel};
use wellkept_server::{Client, Handle, KeptBriefing};

use crate::{config::Config, keys, output::Output, progress, remote};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
pub struct Globals {
    /// The folder that holds the store, config.toml and backups
    #[arg(long, global = true, env = "WELLKEPT_HOME", value_name = "DIR")]
    home: Option<String>,
    /// Use a Wellkept server, with the token in WELLKEPT_TOKEN, in place of a local store
    #[arg(long, global = true, env = "WELLKEPT_URL")]
    url: Option<String>,
    /// Keep the store in PostgreSQL, at postgres://…
    #[arg(
        long,
        global = true,
        env = "WELLKEPT_DATABASE",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub database: Option<String>,
    /// The tenant [default: default]
    #[arg(long, global = true, env = "WELLKEPT_TENANT")]
    tenant: Option<String>,
    /// Whose memory to use [default: default]
    #[arg(long, global = true, env = "WELLKEPT_USER")]
    pub user: Option<String>,
    /// Use the tenant's shared space, which all its users read
    #[arg(long, global = true)]
    shared: bool,
    /// The project [default: the enclosing git repository]
    #[arg(long, global = true, env = "WELLKEPT_PROJECT")]
    project: Option<String>,
    /// The project, if the flag named it and not the variable.
    #[arg(skip)]
    pub typed_project: Option<String>,
    /// Work outside any project
    #[arg(long, global = true)]
    pub global: bool,
    /// The model that finds memories by meaning
    #[arg(long, global = true, env = "WELLKEPT_MODEL", value_name = "NAME|DIR|none")]
    model: Option<String>,
    /// Whether a model notices when a fact has changed [default: on]
    #[arg(long, global = true, env = "WELLKEPT_JUDGE", value_name = "on|off")]
    judge: Option<String>,
    /// A fixed clock, for scenarios and replays
    #[arg(long, global = true, env = "WELLKEPT_NOW", value_name = "TIME")]
    now: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Log what is being done to standard error
    #[arg(long, global = true)]
    pub verbose: bool,
}

/// What a command works with. Each part is opened on first use, so that a command pays only for
/// what it needs and `doctor` works when something is broken.
#[derive(Clone)]
pub struct Context {
    pub globals: Globals,
    pub output: Output,
    config: OnceLock<Config>,
    engine: OnceLock<Engine>,
    /// Takes the place of [`Self::encoder`].
    stand_in: Option<Arc<dyn Encoder>>,
}

impl Context {
    pub fn new(mut globals: Globals) -> Self {
        // Hosts and scripts often pass a variable that is set to nothing.
        let Globals { home, url, database, tenant, user, project, model, judge, now, .. } =
            &mut globals;
        for value in [home, url, database, tenant, user, project, model, judge, now] {
            value.take_if(|value| value.is_empty());
        }
        let output = Output::new(globals.json);
        Self { globals, output, config: OnceLock::new(), engine: OnceLock::new(), stand_in: None }
    }

    /// The same, with an engine of its own that uses `encoder`.
    pub fn with_encoder(&self, encoder: Arc<dyn Encoder>) -> Self {
        Self { engine: OnceLock::new(), stand_in: Some(encoder), ..self.clone() }
    }

    /// The same, with an encoder that never downloads.
    pub fn offline(&self) -> Result<Self> {
        let offline = |encoder: LocalEncoder| self.with_encoder(Arc::new(encoder.offline()));
        Ok(self.encoder()?.map_or_else(|| self.clone(), offline))
    }

    pub fn home(&self) -> Result<PathBuf> {
        let Some(home) = &self.globals.home else {
            return dirs::data_local_dir().map(|data| data.join("wellkept")).ok_or_else(|| {
                Error::invalid("this account has no data folder; name one with --home")
            });
        };
        Ok(expand_tilde(home))
    }

    pub fn config(&self) -> Result<&Config> {
        get_or_try(&self.config, || Config::read(&self.home()?.join("config.toml")))
    }

    pub fn clock(&self) -> Result<Clock> {
        let Some(now) = &self.globals.now else { return Ok(Clock::default()) };
        let now =
            now.parse::<Moment>().map_err(|error| Error::invalid(format!("--now: {error}")))?;
        Ok(Clock::fixed(now))
    }

    /// The server that takes the place of the store and the model.
    pub fn url(&self) -> Option<&str> {
        self.globals.url.as_deref()
    }

    /// The name or folder of the model, unless the user has switched it off or a server has it.
    pub fn model(&self) -> Result<Option<&str>> {
        if self.url().is_some() {
            return Ok(None);
        }
        let model = self.globals.model.as_deref().or(self.config()?.model.as_deref());
        Ok(Some(model.unwrap_or(DEFAULT_MODEL)).filter(|model| !model.eq_ignore_ascii_case("none")))
    }

    /// An encoder that loads, and if need be downloads, when it is first used.
    pub fn encoder(&self) -> Result<Option<LocalEncoder>> {
        Ok(self.model()?.map(|model| LocalEncoder::new(model).on_download(progress::downloads())))
    }

    /// The judge, unless the user has switched it off. Without an encoder it would find few pairs.
    pub fn judge(&self) -> Result<Option<LocalJudge>> {
        let is_on = match self.globals.judge.as_deref().map(str::to_lowercase).as_deref() {
            None => self.config()?.judge.unwrap_or(true),
            Some("on" | "true") => true,
            Some("off" | "false" | "none") => false,
            Some(_) => return Err(Error::invalid("--judge (WELLKEPT_JUDGE) is either on or off")),
        };
        let judge = || LocalJudge::new().on_download(progress::downloads());
        Ok((is_on && self.model()?.is_some()).then(judge))
    }

    /// Everything about the engine but its store and its encoder.
    pub fn builder(&self) -> Result<EngineBuilder> {
        if self.url().is_some() {
            return Err(Error::invalid(
                "this works on the store itself; run it there, without --url or WELLKEPT_URL",
            ));
        }
        let config = self.config()?;
        let mut builder = Engine::builder().settings(config.settings.clone()).clock(self.clock()?);
        if self.model()?.is_some() {
            builder = builder.classifier(Arc::new(LocalClassifier::new()));
        }
        if let Some(judge) = self.judge()? {
            builder = builder.judge(Arc::new(judge));
        }
        Ok(match config.language_model.clone() {
            Some(settings) => builder.language_model(Arc::new(RemoteModel::new(settings))),
            None => builder,
        })
    }

    /// The same, with the store's key and vault.
    pub fn store_builder(&self) -> Result<EngineBuilder> {
        keys::give(self.builder()?, self.config()?)
    }

    pub fn engine(&self) -> Result<&Engine> {
        get_or_try(&self.engine, || {
            let mut builder = self.store_builder()?;
            if let Some(encoder) = &self.stand_in {
                builder = builder.encoder(encoder.clone());
            } else if let Some(encoder) = self.encoder()? {
                builder = builder.encoder(Arc::new(encoder));
            }
            match &self.globals.database {
                Some(url) => builder.connect(url),
                None => builder.open(self.home()?),
            }
        })
    }

    /// The flags that lead another process to the same memory, from any folder and without this
    /// one's variables. Unless they are `for_others`, they say where a variable has moved the home.
    pub fn lasting_flags(&self, for_others: bool) -> Result<Vec<String>> {
        let Globals { home, url, tenant, user, shared, project, global, model, .. } = &self.globals;
        if *shared {
            return Err(Error::invalid("every agent reads the shared space; leave out --shared"));
        }
        if self.globals.database.is_some() {
            return Err(Error::invalid(
                "a database's password does not belong in a host's settings; run `wellkept serve` \
                 on it, and connect the host to that server",
            ));
        }
        // A fault here would otherwise show only inside the host.
        self.space_id()?;
        let config = self.config()?;
        let is_in_config = config.key_file.is_some() || !config.key_command.is_empty();
        if url.is_none()
            && !is_in_config
            && variable("WELLKEPT_KEY").or(variable("WELLKEPT_KEY_FILE")).is_some()
        {
            let advice = "a host may not have your variables; set `key_file` or `key_command` in config.toml";
            self.output.warn(&[advice.into()]);
        }
        let in_full = |path: &Path| match std::path::absolute(path) {
            Ok(path) => Ok(path.display().to_string()),
            Err(cause) => Err(Error::io("cannot find the current folder", cause)),
        };
        let is_moved = !for_others && variable("XDG_DATA_HOME").is_some();
        let home = (home.is_some() || is_moved).then(|| in_full(&self.home()?)).transpose()?;
        let model = match model.as_deref().map(Path::new) {
            Some(folder) if folder.is_dir() => Some(in_full(folder)?),
            _ => model.clone(),
        };
        let values = [
            ("--home", &home),
            ("--url", url),
            ("--tenant", tenant),
            ("--user", user),
            ("--project", project),
            ("--model", &model),
            ("--judge", &self.globals.judge),
        ];
        let mut flags = Vec::from_iter(global.then(|| "--global".to_owned()));
        for (flag, value) in values {
            match value {
                Some(value) if value.starts_with('-') => flags.push(format!("{flag}={value}")),
                Some(value) => flags.extend([flag.to_owned(), value.clone()]),
                None => {}
            }
        }
        Ok(flags)
    }

    /// This program, set to work on the same space. No secret is on its command line.
    pub fn child(&self) -> std::io::Result<Command> {
        let Globals { home, database, tenant, user, shared, model, judge, now, .. } = &self.globals;
        let mut command = Command::new(std::env::current_exe()?);
        let names = ["HOME", "DATABASE", "TENANT", "USER", "MODEL", "JUDGE", "NOW"];
        for (name, value) in
            names.into_iter().zip([home, database, tenant, user, model, judge, now])
        {
            command.envs(value.iter().map(|value| (format!("WELLKEPT_{name}"), value)));
        }
        command.args(shared.then_some("--shared"));
        Ok(command)
    }

    /// The same, for the server and the user that a host's settings name.
    pub fn for_server(&self, url: &str, user: Option<&str>) -> Self {
        let mut context = self.clone();
        let Globals { url: own_url, user: own_user, database, .. } = &mut context.globals;
        (*own_url, *own_user, *database) = (Some(url.into()), user.map(Into::into), None);
        context
    }

    /// The same, for another user of the tenant.
    pub fn for_user(&self, user: &str) -> Self {
        let mut context = self.clone();
        (context.globals.user, context.globals.shared) = (Some(user.to_owned()), false);
        context
    }

    /// The store's backups, which can be listed and restored even if the store will not open.
    pub fn backups(&self) -> Result<Backups> {
        match self.globals.database {
            Some(_) => Ok(self.engine()?.backups()),
            None => self.store_builder()?.backups(self.home()?),
        }
    }

    pub fn space_id(&self) -> Result<SpaceId> {
        let tenant = self.globals.tenant.as_deref().unwrap_or("default");
        if self.globals.shared {
            return SpaceId::shared(tenant);
        }
        SpaceId::new(tenant, self.globals.user.as_deref().unwrap_or("default"))
    }

    /// The space and project that the flags name, here or on a server.
    pub fn space(&self) -> Result<Handle> {
        self.space_in(&current_folder())
    }

    /// The tenant as its admin sees it. On a server, the token must be an admin's.
    pub fn admin(&self) -> Result<Handle> {
        let Some(url) = self.url() else {
            let shared = SpaceId::shared(self.space_id()?.tenant())?;
            return self.engine()?.space(shared, Role::Admin).map(Into::into);
        };
        let mut unnamed = self.clone();
        unnamed.globals.user = None;
        unnamed.client(url).map(Into::into)
    }

    /// As [`Self::space`], for what has to be done in a repository and as its project.
    pub fn repository(&self) -> Result<Handle> {
        if Workspace::discover(&current_folder()).is_none() {
            return Err(Error::invalid(
                "a team's memory is kept in its git repository; run this there",
            ));
        }
        let mut own = self.clone();
        (own.globals.project, own.globals.global) = (None, false);
        let (space, own) = (self.space()?, own.space()?);
        if space.project() != own.project() || self.globals.shared {
            return Err(Error::invalid(
                "a team's memory belongs to the repository's own project; leave out --project, \
                 --global and --shared",
            ));
        }
        Ok(space)
    }

    /// A warning if `--project` gives the short name of this folder's project, and so names another.
    pub fn namesake(&self) -> Option<String> {
        let (typed, mut own) = (self.globals.typed_project.as_deref()?, self.clone());
        own.globals.project = None;
        let own = own.space().ok()?.project()?.to_owned();
        let short = own.rsplit('/').next()?.split('@').next()?;
        (short == typed && own != typed).then(|| {
            format!(
                "this folder's project is {own}, and its agents do not see the project {typed}; leave out \
                 --project, or join the two with `wellkept project merge {typed} {own}`"
            )
        })
    }

    /// Where a server's last briefing for work in `folder` is kept. A local store needs none.
    pub fn kept_briefing(&self, folder: &Path) -> Option<KeptBriefing> {
        let (url, home) = (self.url()?, self.home().ok()?);
        let Globals { user, shared, project, global, .. } = &self.globals;
        let place =
            Marks::find(folder, false).or_else(|| Marks::of_plain(folder)).map(|marks| marks.place);
        let whose =
            json!([url, remote::token(&home, url).ok()?, user, shared, project, global, place]);
        Some(KeptBriefing::new(&home, &whose.to_string()))
    }

    /// As [`Self::space`], for work in `directory`.
    pub fn space_in(&self, directory: &Path) -> Result<Handle> {
        self.space_at(directory, false)
    }

    /// As [`Self::space_in`]. A folder that `is_workspace`, since the user opened it, is a project.
    pub fn space_at(&self, folder: &Path, is_workspace: bool) -> Result<Handle> {
        let Some(url) = self.url() else {
            return self.local_space_at(folder, is_workspace).map(Into::into);
        };
        let client = self.client(url)?;
        let client =
            if is_workspace { client.in_workspace(folder) } else { client.in_directory(folder) }?;
        Ok(Handle::from(match &self.globals.project {
            _ if self.globals.global => client.global(),
            Some(project) => client.in_project(project),
            None => client,
        }))
    }

    fn client(&self, url: &str) -> Result<Client> {
        if self.globals.database.is_some() {
            return Err(Error::invalid(
                "both a server and a database are named; leave out --url or --database",
            ));
        }
        let mut client = Client::new(url, &remote::token(&self.home()?, url)?)?;
        if let Some(user) = &self.globals.user {
            client = client.for_user(user);
        }
        if self.globals.shared {
            client = client.shared();
        }
        if let Some(tenant) = &self.globals.tenant
            && Handle::from(client.clone()).caller()?.tenant != *tenant
        {
            let message = "the token belongs to another tenant than --tenant names";
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        if self.globals.now.is_some() {
            self.output.warn(&["a server keeps its own time, so --now does nothing".into()]);
        }
        Ok(client)
    }

    /// Whether a listing shows every project's memories, as it does outside any project.
    pub fn spans_projects(&self, space: &Handle) -> bool {
        space.project().is_none() && !self.globals.global
    }

    /// As [`Self::space`], for what the API does not offer.
    pub fn local_space(&self) -> Result<Space> {
        self.local_space_at(&current_folder(), false)
    }

    /// Whoever can open the store has full control of it.
    fn local_space_at(&self, folder: &Path, is_workspace: bool) -> Result<Space> {
        let role = if self.globals.shared { Role::Admin } else { Role::Person };
        let space = self.engine()?.space(self.space_id()?, role)?;
        let space =
            if is_workspace { space.in_workspace(folder) } else { space.in_directory(folder) }?;
        match &self.globals.project {
            _ if self.globals.global => Ok(space.global()),
            Some(project) => space.in_project(project),
            None => Ok(space),
        }
    }
}

/// A host's JSON settings pass `~` on as it is, since no shell has read them.
pub fn expand_tilde(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(account)) => account.join(rest),
        _ => path.into(),
    }
}

/// A folder that has been deleted is in no repository.
pub fn current_folder() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// Hosts pass on a variable that is not set as one that is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
