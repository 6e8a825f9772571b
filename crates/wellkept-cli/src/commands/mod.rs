//! The commands, a file each.

mod audit;
mod backup;
mod briefing;
mod capture;
mod changes;
mod completions;
mod connect;
mod copy;
mod disconnect;
mod distribute;
mod doctor;
mod edit;
mod encrypt;
mod erase;
mod eval;
mod export;
mod files;
mod forget;
mod history;
mod hook;
mod import;
mod key;
mod learn;
mod list;
mod mcp;
mod policy;
mod project;
mod recall;
mod reindex;
mod remember;
mod restore;
mod review;
mod serve;
mod share;
mod show;
mod stats;
mod sync;
mod task;
mod token;
mod tool;
mod trust;
mod unshare;
mod upkeep;
mod user;
mod verify;

use std::process::{ExitCode, Termination};

use clap::Subcommand;
use wellkept::Result;

use crate::context::Context;

/// Declares the commands in the order of `--help`. Each takes its description from its `Cmd`, and
/// its `run` returns `()` or an exit code of its own.
macro_rules! commands {
    ($($name:ident($module:ident),)+) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($name(Box<$module::Cmd>),)+
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result<ExitCode> {
                match self {
                    $(Self::$name(command) => command.run(context).map(Termination::report),)+
                }
            }
        }
    };
}

commands! {
    Connect(connect),
    Disconnect(disconnect),
    Remember(remember),
    Recall(recall),
    Briefing(briefing),
    List(list),
    Show(show),
    Edit(edit),
    History(history),
    Changes(changes),
    Forget(forget),
    Restore(restore),
    Erase(erase),
    Review(review),
    Task(task),
    Files(files),
    Tool(tool),
    Learn(learn),
    Capture(capture),
    Upkeep(upkeep),
    Verify(verify),
    Sync(sync),
    Share(share),
    Unshare(unshare),
    Trust(trust),
    Import(import),
    Export(export),
    Backup(backup),
    Stats(stats),
    Audit(audit),
    Policy(policy),
    Project(project),
    Mcp(mcp),
    Hook(hook),
    Token(token),
    User(user),
    Serve(serve),
    Key(key),
    Encrypt(encrypt),
    Copy(copy),
    Distribute(distribute),
    Eval(eval),
    Reindex(reindex),
    Doctor(doctor),
    Completions(completions),
}
