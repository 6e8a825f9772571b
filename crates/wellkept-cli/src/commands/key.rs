use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::json;
use wellkept::{Encryption, Error, MasterKey, Result};

use crate::{context::Context, keys, view};

/// Make a master key for encryption, or change the store's
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print a new key, for WELLKEPT_KEY; it is not kept anywhere
    Create,
    /// Put the store and its backups under the key in WELLKEPT_NEW_KEY, or else under a new one that is printed
    ///
    /// No memory is rewritten. A running server goes on working if it was given both keys.
    Rotate,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self.action {
            Action::Create => create(context).map(|_| ExitCode::SUCCESS),
            Action::Rotate => rotate(context),
        }
    }
}

fn create(context: &Context) -> Result<MasterKey> {
    let key = MasterKey::generate();
    context.output.show(&json!({"key": key}), |_| key.clone())?;
    context
        .output
        .hint("Keep it safe, and apart from the store. What it encrypts is lost without it.");
    key.parse()
}

fn rotate(context: &Context) -> Result<ExitCode> {
    let (engine, given) = (context.engine()?, keys::new_key()?);
    if engine.encryption()? == Encryption::Plain {
        return Err(Error::invalid(
            "the store is not encrypted; run `wellkept encrypt` with a key",
        ));
    }
    // A key that is made here is printed first, so that no failure can leave the store under an unknown one.
    let sealing = engine.rotate_key(&given.clone().map_or_else(|| create(context), Ok)?)?;
    let done = format!(
        "The new key now opens {}. Put it in the old one's place.",
        view::counted(sealing.spaces, "space", "spaces")
    );
    match given {
        Some(_) => context.output.show(&sealing, |_| done)?,
        None => context.output.remark(&done),
    }
    context.output.warn(&sealing.clean_up.notes);
    Ok(if sealing.clean_up.complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
