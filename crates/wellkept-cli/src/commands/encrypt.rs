use std::process::ExitCode;

use clap::Args;
use wellkept::{Result, Sealing};

use crate::{context::Context, view};

/// Encrypt the store, its backups and its sync files with the key in WELLKEPT_KEY
///
/// Without that key, nothing can be read afterwards, by anyone. Give it to every process that uses the
/// store first. If this is interrupted, nothing is lost; run it again.
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let sealing = context.engine()?.encrypt()?;
        context.output.show(&sealing, |Sealing { spaces, clean_up, .. }| {
            let done = format!("encrypted {}", view::counted(*spaces, "space", "spaces"));
            [done, view::safe(&clean_up.notes.join("\n"))].join("\n")
        })?;
        Ok(if sealing.clean_up.complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
