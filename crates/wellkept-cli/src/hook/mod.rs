//! What `wellkept hook` needs in order never to block or break its host. What it says is decided
//! by the engine.

mod deadline;
pub mod failures;
mod repeats;
mod wire;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use wellkept::Error;

pub use self::{
    deadline::{Punctual, before},
    repeats::is_repeat,
    wire::{HostEvent, Place, dialect},
};
use crate::{Cli, context::Context};

/// If the arguments that could not be parsed were meant for `hook`, records that and says so. The
/// usual status for wrong usage, 2, would make the host reject every prompt.
pub fn excuse(error: &clap::Error) -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // A Claude Code too old to know a hook's `args` starts the program without them.
    let lost_them = arguments.is_empty() && std::env::var_os("CLAUDE_PROJECT_DIR").is_some();
    if !lost_them && !names_hook(&arguments) {
        return false;
    }
    let home = arguments.iter().enumerate().find_map(|(place, argument)| {
        let rest = argument.to_str()?.strip_prefix("--home")?;
        arguments.get(place..=place + usize::from(rest.is_empty()))
    });
    let sound = ["wellkept".into(), "hook".into()].into_iter().chain(home.unwrap_or(&[]).to_vec());
    if let Ok(cli) = Cli::try_parse_from(sound) {
        let text = error.render().to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        let message = match lost_them {
            true => "the host gave the hook no arguments; update Claude Code".into(),
            false => format!("{cause}; correct the hook's command in the host's settings"),
        };
        failures::record(&Context::new(cli.globals), &Error::invalid(message));
    }
    true
}

/// Whether the first command named is `hook`, the values of flags aside.
fn names_hook(arguments: &[OsString]) -> bool {
    let cli = Cli::command();
    let takes_value = |argument: &OsString| {
        let name = argument.to_str().and_then(|argument| argument.strip_prefix("--"));
        cli.get_arguments().any(|flag| flag.get_long() == name && flag.get_action().takes_values())
    };
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        if let Some(command) = cli.find_subcommand(argument) {
            return command.get_name() == "hook";
        }
        if takes_value(argument) {
            rest.next();
        }
    }
    // In `--home $UNSET hook`, the flag has swallowed the command.
    arguments.last().is_some_and(|last| last == "hook")
}
