//! Whether a text names a command, a path or an error. Pure, and by spelling alone.

mod command;
mod error;
mod path;
mod script;

pub(crate) use self::{
    command::Command,
    error::{error_lines, names_error},
    path::names_path,
    script::Script,
};

/// How closely a text names something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Closeness {
    /// A program or a folder, of which much may be said.
    Broad,
    /// The subcommand or the file.
    Exact,
    /// That with its arguments, or the error.
    Detailed,
}
