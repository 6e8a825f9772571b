use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use wellkept::{Error, HookSettings, Injection, Result, Role, Stage, Workspace};

use crate::{
    background,
    context::Context,
    conversations,
    hook::{
        HostEvent, Place, Punctual, before,
        dialect::{DIALECTS, Dialect},
        failures, is_repeat,
    },
    hosts, output,
};

/// The share of the deadline that the model may take. The rest is for ranking by words.
const MODEL_SHARE: f64 = 0.6;

/// Answer a host's event, read from standard input
///
/// `wellkept connect` sets this up. It always exits 0, within its deadline; `wellkept doctor` shows
/// what went wrong.
#[derive(Args)]
pub struct Cmd {
    /// The program that sends the event
    #[arg(long, default_value = "claude-code", ignore_case = true, value_parser = dialects())]
    host: &'static Dialect,
    /// Capture this transcript: the work that a hook leaves to a process of its own
    #[arg(long, hide = true, requires = "capture_in")]
    capture: Option<PathBuf>,
    /// The folder in which that conversation took place
    #[arg(long, hide = true)]
    capture_in: Option<PathBuf>,
    /// Learn from it, and do not only propose
    #[arg(long, hide = true)]
    learn: bool,
    /// Sync, and compare the team's memory in this folder: the rest of what a hook leaves
    #[arg(long, hide = true, conflicts_with = "capture")]
    catch_up_in: Option<PathBuf>,
}

fn dialects() -> impl TypedValueParser<Value = &'static Dialect> {
    PossibleValuesParser::new(DIALECTS.map(|dialect| dialect.name)).try_map(|name| {
        DIALECTS
            .into_iter()
            .find(|dialect| dialect.name.eq_ignore_ascii_case(&name))
            .ok_or("no such host")
    })
}

impl Cmd {
    /// Never fails: a host takes a status other than 0 for a fault, and 2 for a veto of the prompt.
    pub fn run(self, context: &Context) -> Result<()> {
        failures::record_panics(context);
        let done = match (self.capture.zip(self.capture_in), self.catch_up_in) {
            (Some((transcript, folder)), _) => capture(context, &transcript, &folder, self.learn),
            (None, Some(folder)) => background::catch_up(context, &folder),
            (None, None) => respond(context, self.host),
        };
        if let Err(error) = done {
            failures::record(context, &error);
        }
        Ok(())
    }
}

fn respond(context: &Context, dialect: &'static Dialect) -> Result<()> {
    let start = Instant::now();
    // Broken settings are reported once the event has been read, so that the user can be told.
    let settings = context.config().map(|config| config.settings.hooks.clone());
    let allowed = settings.unwrap_or_else(|_| HookSettings::default()).deadline_ms;
    let allowed = Duration::from_millis(allowed.into());
    let late = |what: &str| {
        Error::unavailable(format!(
            "{what} within {} ms (`hooks.deadline_ms`)",
            allowed.as_millis()
        ))
    };

    let host = before(start + allowed, move || HostEvent::read(std::io::stdin(), dialect))
        .ok_or_else(|| late("no event arrived on standard input"))??;
    let Some(stage) = host.stage() else { return Ok(()) };
    if let Some(report) = hosts::probe(context) {
        let mut injection = Injection::default();
        injection.text = report;
        return reply(&host, stage, &injection);
    }
    let work = {
        let (context, host) = (context.clone(), host.clone());
        move || answer(&context, &host, stage, start + allowed.mul_f64(MODEL_SHARE))
    };
    let answered =
        before(start + allowed, work).unwrap_or_else(|| Err(late("there was no answer")));

    let injection = answered.unwrap_or_else(|error| {
        failures::record(context, &Error::new(error.code(), format!("{}: {error}", host.name())));
        stand_in(context, &host, stage, &error)
    });
    if injection.capture || injection.learn {
        start_capture(&host, injection.learn)?;
    }
    reply(&host, stage, &injection)
}

/// What is said when there is no answer. Silence would look like an empty memory, and a notice at
/// every prompt would nag.
fn stand_in(context: &Context, host: &HostEvent, stage: Stage, error: &Error) -> Injection {
    let mut injection = Injection::default();
    if matches!(stage, Stage::Start | Stage::Resume | Stage::Subagent) {
        let kept =
            context.kept_briefing(&host.place().folder).and_then(|kept| kept.instead_of(error));
        let notice = match kept {
            Some(_) => "Wellkept cannot reach its server, so the agent has its last briefing.",
            None => "Wellkept could not load memory; run `wellkept doctor`.",
        };
        injection.notices.extend((stage != Stage::Subagent).then(|| notice.into()));
        injection.text = kept.unwrap_or_default();
    }
    injection
}

fn reply(host: &HostEvent, stage: Stage, injection: &Injection) -> Result<()> {
    let Some(reply) = host.reply(stage, injection) else { return Ok(()) };
    writeln!(io::stdout(), "{}", output::json(&reply))
        .map_err(|cause| Error::io("cannot reply to the host", cause))
}

fn answer(
    context: &Context,
    host: &HostEvent,
    stage: Stage,
    model_by: Instant,
) -> Result<Injection> {
    let encoder = context.encoder()?.map(|encoder| Arc::new(Punctual::new(encoder, model_by)));
    let hurried = encoder.clone().map(|encoder| context.with_encoder(encoder));
    let (Place { folder, is_workspace }, mut event) = (host.place(), host.to_event(stage));
    let mut space = hurried.as_ref().unwrap_or(context).space_at(&folder, is_workspace)?;
    if stage == Stage::Prompt && !host.look_back(&mut event) {
        // A prompt that an agent or a program wrote vouches for no rule.
        space = space.limited_to(Role::Agent);
    }
    let injection = space.on_event(event.clone())?;
    let opens = matches!(stage, Stage::Start | Stage::Resume);
    if let Some(kept) = opens.then(|| context.kept_briefing(&folder)).flatten() {
        kept.keep(&injection.text);
    }
    let has_team = || Workspace::discover(&folder).and_then(|files| files.team_folder()).is_some();
    if !matches!(stage, Stage::Action | Stage::Subagent)
        && (space.is_synced_here()? || (opens && has_team()))
        && let Err(cause) = background::start_catching_up(&folder)
    {
        failures::record(context, &Error::io("cannot start to sync", cause));
    }
    if encoder.is_some_and(|encoder| encoder.was_late()) {
        let message = "the model was late, so only words were matched; raise `hooks.deadline_ms`";
        failures::record(context, &Error::unavailable(message));
    }
    Ok(if is_repeat(context, &event, &injection) { Injection::default() } else { injection })
}

/// Capture may wait for a writer or a language model, so it runs on after the hook has returned.
fn start_capture(host: &HostEvent, learn: bool) -> Result<()> {
    // A conversation in which nothing was said has no transcript.
    let Some(transcript) = host.transcript().filter(|path| path.is_file()) else { return Ok(()) };
    let start = || {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1));
        command.arg("--capture").arg(transcript).arg("--capture-in").arg(host.place().folder);
        command.args(learn.then_some("--learn"));
        background::detach(&mut command)
    };
    start().map_err(|cause| Error::io("cannot start the capture", cause))
}

fn capture(context: &Context, transcript: &Path, folder: &Path, learn: bool) -> Result<()> {
    let space = context.offline()?.space_in(folder)?;
    let episodes = context.config()?.settings.hooks.episodes;
    let read = conversations::read(transcript, &mut |mut part| {
        (part.episodes, part.ended) = (episodes, learn);
        if learn { space.learn(part) } else { space.capture(part) }.map(drop)
    });
    read.and_then(|_| space.sync_if_set()).map(drop)
}
