use clap::Args;
use wellkept::{Result, Status};
use wellkept_server::api::Forget;

use crate::{context::Context, view};

/// Archive a memory; `restore` undoes it
#[derive(Args)]
pub struct Cmd {
    /// The memory's id, or a file's path
    id: String,
    /// Why it is no longer wanted
    #[arg(long)]
    reason: Option<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut request = Forget::default();
        request.reason = self.reason;
        let memory = context.space()?.forget(&self.id, request)?;
        let verb = if memory.status == Status::Archived { "archived" } else { "held" };
        context.output.show(&memory, |memory| view::done(verb, memory))
    }
}
