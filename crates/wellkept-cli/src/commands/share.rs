use clap::Args;
use wellkept::Result;

use crate::{context::Context, view};

/// Put a memory into the repository's .wellkept folder, for the team
///
/// Commit the file like any other. The memory stays your own too.
#[derive(Args)]
pub struct Cmd {
    /// The memory's id
    id: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let shared = context.repository()?.share(&self.id)?;
        context.output.show(&shared, |shared| match shared.proposed {
            true => view::done("proposed", &shared.memory),
            false => format!(
                "{}\n{}",
                view::done("shared", &shared.memory),
                view::detail("file", &shared.path)
            ),
        })?;
        context.output.hint(match shared.proposed {
            true => "It is shared once a person agrees, in `wellkept review`.",
            false => "Commit the file. Each teammate runs `wellkept trust` once.",
        });
        Ok(())
    }
}
