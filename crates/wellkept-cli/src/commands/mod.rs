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

/// Declares the commands as `--help` lists them. Each is named like its module and takes its
/// description from its `Cmd`, whose `run` returns `()` or an exit code of its own.
macro_rules! commands {
    ($($heading:literal { $($name:ident($module:ident),)+ })+) => {
        /// The headings of `--help`, and the commands under each.
        pub const GROUPS: &[(&str, &[&str])] = &[$(($heading, &[$(stringify!($module)),+])),+];

        #[derive(Subcommand)]
        pub enum Command {
            $($($name(Box<$module::Cmd>),)+)+
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result<ExitCode> {
                match self {
                    $($(Self::$name(command) => command.run(context).map(Termination::report),)+)+
                }
            }
        }
    };
}

commands! {
    "Everyday commands" {
        Connect(connect),
        Remember(remember),
        Recall(recall),
        List(list),
        Forget(forget),
        Review(review),
    }
    "Look and correct" {
        Briefing(briefing),
        Show(show),
        History(history),
        Changes(changes),
        Edit(edit),
        Restore(restore),
        Erase(erase),
    }
    "Conversations, tasks and files" {
        Learn(learn),
        Capture(capture),
        Task(task),
        Files(files),
    }
    "Other machines, teams and tools" {
        Sync(sync),
        Share(share),
        Unshare(unshare),
        Trust(trust),
        Import(import),
        Export(export),
    }
    "Keep it in order" {
        Doctor(doctor),
        Stats(stats),
        Upkeep(upkeep),
        Verify(verify),
        Backup(backup),
        Project(project),
        Reindex(reindex),
        Eval(eval),
        Audit(audit),
        Policy(policy),
    }
    "Run a server" {
        Serve(serve),
        Token(token),
        User(user),
        Key(key),
        Encrypt(encrypt),
        Copy(copy),
        Distribute(distribute),
    }
    "Hosts and shells" {
        Disconnect(disconnect),
        Mcp(mcp),
        Hook(hook),
        Tool(tool),
        Completions(completions),
    }
}
