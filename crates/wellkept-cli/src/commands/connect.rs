use std::process::ExitCode;

use clap::Args;
use console::style;
use serde::Serialize;
use wellkept::{ImportReport, Result};

use super::import;
use crate::{
    config,
    context::Context,
    hosts::{About, Changed, Choices, Connection, Existing, Host, Launch, Scope},
    output, remote, view,
};

/// The offer says what would be stored.
const LEARNING: &str = "learn from each conversation as it ends: the facts, preferences, decisions and \
    instructions that you state are stored in your words, with a few lines on what was asked and left \
    open; pasted text, tool output and secrets are not";

/// Give an agent this memory
///
/// Adds Wellkept to the host's settings, keeps the rest of them as it is, and can be run again. On a
/// terminal it offers what the flags below do.
#[derive(Args)]
pub struct Cmd {
    #[command(flatten)]
    target: Target,
    /// Let the agent use Wellkept's tools without asking each time
    #[arg(long)]
    allow_tools: bool,
    /// Switch off the host's own memory, which would compete
    #[arg(long)]
    disable_auto_memory: bool,
    /// Import the memories that the host already has
    #[arg(long)]
    import: bool,
    /// Learn from each conversation as it ends, and store what you stated in it
    #[arg(long)]
    learn: bool,
    /// Accept every offer
    #[arg(long, short)]
    yes: bool,
    /// Ask nothing, and do only what the flags say
    #[arg(long, conflicts_with = "yes")]
    no_input: bool,
}

/// Whose settings to change.
#[derive(Args)]
pub struct Target {
    /// The program that the agent runs in
    #[arg(value_parser = Host::parser(), ignore_case = true)]
    pub host: &'static Host,
    /// Whom it is for
    #[arg(long, alias = "level", value_enum, default_value = "user")]
    pub scope: Scope,
    /// Report what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Serialize)]
struct Report {
    host: &'static str,
    scope: Scope,
    dry_run: bool,
    command: String,
    files: Vec<Changed>,
    imported: Option<ImportReport>,
    /// The offers that nobody was there to answer.
    offers: Vec<Offer>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Offer {
    flag: &'static str,
    action: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let Target { host, scope, dry_run } = self.target;
        let launch = Launch::new(context, scope)?;
        let found = Connection::open(host, scope)?;
        let mut warnings = launch.doubts();
        warnings.extend(host.caveats(scope));
        warnings.extend(self.needless_flags(context));

        let mut offers = Vec::new();
        let mut offer =
            |given, flag, action| self.agrees(context, given, Offer { flag, action }, &mut offers);
        let existing = found.existing_memories(scope)?;
        if self.import && existing.is_empty() {
            warnings.push(format!("found no memories of {} to import", host.title));
        }
        let wants_import = !existing.is_empty()
            && offer(
                self.import,
                "--import",
                format!("import the memories in {}", places(&existing)),
            )?;
        // Memories that cannot be brought along would be lost to the agent.
        let leaves_some = existing.iter().any(|found| matches!(found.about, About::Unknown));
        let choices = Choices {
            allow_tools: host.permit.is_some()
                && !found.allows_tools()
                && offer(
                    self.allow_tools,
                    "--allow-tools",
                    format!("let {} use Wellkept's tools without asking", host.title),
                )?,
            disable_auto_memory: host.auto_memory.is_some()
                && found.auto_memory_off_in().is_none()
                && (self.disable_auto_memory || !leaves_some)
                && offer(
                    self.disable_auto_memory,
                    "--disable-auto-memory",
                    format!("switch off {}'s own memory, which would compete", host.title),
                )?,
        };

        let wants_learning = host.has_transcripts()
            && context.url().is_none()
            && !context.config()?.settings.hooks.learn
            && offer(self.learn, "--learn", LEARNING.into())?;

        // The host may have rewritten its settings while the user was thinking.
        let mut connection = Connection::open(host, scope)?;
        connection.connect(&launch, choices)?;
        if let Some(url) = context.url().filter(|_| !dry_run) {
            // A wrong address or token would otherwise show only inside the host.
            context.space()?.caller()?;
            warnings.extend(remote::keep_token(&context.home()?, url)?);
        }
        let mut files = connection.save(dry_run)?;
        if wants_learning {
            let path = context.home()?.join("config.toml");
            if !dry_run {
                config::switch_on_learning(&path)?;
            }
            files.push(Changed { path, changes: vec!["switched learning on".into()] });
        }
        if !dry_run {
            warnings.extend(fetch_model(context)?);
        }

        let imported = wants_import.then(|| bring_in(existing, dry_run, context)).transpose()?;
        warnings.extend(imported.iter().flat_map(|imported| imported.warnings.clone()));

        let command = launch.line();
        let report =
            Report { host: host.name, scope, dry_run, command, files, imported, offers, warnings };
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, host))?;
        let is_whole = report.imported.is_none_or(|imported| imported.failed.is_empty());
        Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Whether the user wants what is offered. With nobody to ask, it is left in `unanswered`.
    fn agrees(
        &self,
        context: &Context,
        given: bool,
        offer: Offer,
        unanswered: &mut Vec<Offer>,
    ) -> Result<bool> {
        if given || self.yes {
            return Ok(true);
        }
        if self.no_input || self.target.dry_run || !context.output.can_ask() {
            unanswered.push(offer);
            return Ok(false);
        }
        output::ask(&format!("Wellkept can {}\nGo ahead?", view::safe(&offer.action)))
    }

    fn needless_flags(&self, context: &Context) -> Vec<String> {
        let Host { title, permit, auto_memory, .. } = self.target.host;
        let mut warnings = Vec::new();
        if self.allow_tools && permit.is_none() {
            warnings.push(format!("--allow-tools does nothing here; allow them in {title} itself"));
        }
        if self.learn && !self.target.host.has_transcripts() {
            warnings.push(format!(
                "--learn does nothing for {title}, whose conversations Wellkept cannot read"
            ));
        } else if self.learn && context.url().is_some() {
            let advice = "set `learn = true` under [hooks] in the server's config.toml";
            warnings.push(format!("--learn does nothing with a server; {advice}"));
        }
        if self.disable_auto_memory && auto_memory.is_none() {
            warnings.push(format!("--disable-auto-memory does nothing for {title}"));
        }
        warnings
    }
}

/// Hooks never download, so the model is fetched now. Without it, the connection still works.
fn fetch_model(context: &Context) -> Result<Option<String>> {
    let failure = context.encoder()?.and_then(|encoder| encoder.load().err());
    Ok(failure.map(|error| format!("recall matches words only until the model is here: {error}")))
}

fn places(existing: &[Existing]) -> String {
    let paths: Vec<_> = existing.iter().map(|found| found.path.display().to_string()).collect();
    match &paths[..] {
        [only] => only.clone(),
        _ => format!("these places:\n{}", view::indent(&paths.join("\n"))),
    }
}

/// Each project's memories go to that project. The host's own files are only read.
fn bring_in(existing: Vec<Existing>, dry_run: bool, context: &Context) -> Result<ImportReport> {
    let mut report = ImportReport::default();
    for Existing { path, about } in existing {
        let space = match about {
            About::Everything => context.space()?.global(),
            About::Project(folder) => context.space_in(&folder)?,
            About::Unknown => {
                let path = path.display();
                report.warnings.push(format!(
                    "{path}: passed over, since its project was not found; run `wellkept import` \
                     on it from that project"
                ));
                continue;
            }
        };
        report.absorb(import::Cmd::of(path, dry_run).import_into(&space, context)?);
    }
    Ok(report)
}

fn describe(report: &Report, host: &Host) -> String {
    let mut lines = describe_files(&report.files);
    lines.extend(report.imported.iter().map(|imported| import::describe(imported, report.dry_run)));
    let (title, command) = (host.title, view::safe(&report.command));
    lines.push(match (report.files.is_empty(), report.dry_run) {
        (true, _) => format!("{title} is already connected to `{command}`"),
        (false, true) => format!("dry run: {title} would be connected to `{command}`"),
        (false, false) => {
            format!("{} {title} to `{command}`; restart it", style("connected").green().bold())
        }
    });
    let offers = report.offers.iter();
    lines
        .extend(offers.map(|offer| format!("add {} to {}", offer.flag, view::safe(&offer.action))));
    lines.join("\n")
}

pub fn describe_files(files: &[Changed]) -> Vec<String> {
    let describe = |file: &Changed| {
        let path = view::safe(&file.path.display().to_string());
        format!("{}: {}", style(path).cyan(), file.changes.join(", "))
    };
    files.iter().map(describe).collect()
}
