use clap::{Args, Subcommand};
use console::style;
use indicatif::HumanBytes;
use serde_json::json;
use wellkept::{Backup, Restored, Result};

use crate::{context::Context, view};

/// Back up the whole store, list the backups, or restore one
///
/// A backup holds every tenant and user. Others may go on reading and writing meanwhile.
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the backups, the newest first
    List,
    /// Return the whole store to a backup, after backing up what it holds now
    ///
    /// What was erased stays erased. This works on a damaged store.
    Restore {
        /// The backup's name, as `backup list` shows it
        name: String,
    },
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let output = context.output;
        match self.action {
            None => output.show(&context.engine()?.backups().take()?, |backup| {
                format!("{} {}", style("backed up").green().bold(), name(backup))
            }),
            Some(Action::List) => {
                let backups = context.backups()?.list()?;
                if backups.is_empty() {
                    output.hint("There are no backups yet. `wellkept backup` takes one.");
                }
                output.show(&json!({"backups": backups}), |_| rows(&backups))
            }
            Some(Action::Restore { name }) => {
                output.show(&context.backups()?.restore(&name)?, describe)
            }
        }
    }
}

fn name(backup: &Backup) -> String {
    style(view::safe(&backup.name)).cyan().to_string()
}

fn rows(backups: &[Backup]) -> String {
    let row = |backup: &Backup| {
        let size = HumanBytes(backup.bytes).to_string();
        let about = format!("{}  {size:>10}", view::time(backup.created));
        format!("{}  {}\n", style(about).dim(), name(backup))
    };
    backups.iter().map(row).collect()
}

fn describe(restored: &Restored) -> String {
    let mut text = format!("{} {}", style("restored").green().bold(), name(&restored.backup));
    if let Some(previous) = &restored.previous {
        text += &format!("\nWhat the store held until now is in {}.", name(previous));
    }
    text
}
