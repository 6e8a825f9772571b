use clap::Args;
use wellkept::Result;

use crate::{context::Context, view};

/// Remove a memory's file from the repository's .wellkept folder
#[derive(Args)]
pub struct Cmd {
    /// The id of the team's memory, or of your own that you shared
    id: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        context.output.show(&context.repository()?.unshare(&self.id)?, |shared| {
            format!(
                "{}\n{}",
                view::done("unshared", &shared.memory),
                view::detail("removed", &shared.path)
            )
        })
    }
}
