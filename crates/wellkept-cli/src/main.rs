//! The `wellkept` command: parses, calls the engine and prints.

mod arguments;
mod background;
mod commands;
mod config;
mod context;
mod conversations;
mod help;
mod hook;
mod hosts;
mod inputs;
mod keys;
mod output;
mod progress;
mod remote;
mod replace;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, error::ErrorKind, parser::ValueSource};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};
use wellkept::Error;

use crate::{
    commands::Command,
    context::{Context, Globals},
    output::Output,
};

/// A fresh process spends half its time on page faults and small allocations under the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Long-term memory for AI agents that stays true.
#[derive(Parser)]
#[command(name = "wellkept", version, max_term_width = help::WIDTH, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

const EXAMPLES: &str = "Examples:
  wellkept connect claude-code
  wellkept remember \"Deploys go to staging first\" --why \"A direct deploy broke checkout\"
  wellkept recall \"how do we release?\"

`wellkept help COMMAND` explains one command.";

fn main() -> ExitCode {
    // Giving freed memory back within a millisecond takes a sixth off the peak. Doing so at once would
    // have each search fault its scratch memory in again.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 1);
    let cli = match parse() {
        Ok(cli) => cli,
        Err(error) => return wrong_usage(&error),
    };
    start_logging(&cli);
    let context = Context::new(cli.globals);
    if !matches!(cli.command, Command::Reindex(_)) {
        background::resume_encoding(&context);
    }
    cli.command.run(&context).unwrap_or_else(|error| {
        context.output.error(&error);
        ExitCode::FAILURE
    })
}

fn parse() -> Result<Cli, clap::Error> {
    // Laying out the groups takes time, so it is done only when help is shown.
    let matches = Cli::command().try_get_matches().or_else(|error| match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            help::grouped(Cli::command()).try_get_matches()
        }
        _ => Err(error),
    })?;
    let typed = |name: &str| {
        let is_typed = matches.value_source(name) == Some(ValueSource::CommandLine);
        matches.get_one::<String>(name).filter(|_| is_typed)
    };
    // A script's `--user "$UNSET"` must not reach the default user's memory.
    let is_empty = |name: &&str| typed(name).is_some_and(String::is_empty);
    if let Some(name) = ["home", "tenant", "user"].into_iter().find(is_empty) {
        let message = format!("--{name} is empty; give it a value, or leave it out");
        return Err(Cli::command().error(ErrorKind::InvalidValue, message));
    }
    let mut cli = Cli::from_arg_matches(&matches)?;
    cli.globals.typed_project = typed("project").cloned();
    Ok(cli)
}

/// Prints help, or says what is wrong with the arguments: as JSON too, if they asked for JSON.
fn wrong_usage(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() || hook::excuse(error) {
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = error.render().to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Output::new(true).error(&Error::invalid(cause));
    }
    ExitCode::from(2)
}

/// Only Wellkept's own events are logged: those of libraries can quote a request, secrets and all.
fn start_logging(cli: &Cli) {
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let (layer, level) = match &cli.command {
        Command::Serve(serve) => {
            (layer.json().flatten_event(true).with_span_list(false).boxed(), serve.log_level())
        }
        // Opening the store would advise running this very command.
        Command::Encrypt(_) => (layer.boxed(), Level::ERROR),
        _ => (layer.boxed(), Level::WARN),
    };
    let level = if cli.globals.verbose { Level::DEBUG } else { level };
    tracing_subscriber::registry()
        .with(layer)
        .with(Targets::new().with_target("wellkept", level))
        .init();
}
