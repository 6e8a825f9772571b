use clap::Args;
use wellkept::{Result, Status};
use wellkept_server::api::Restore;

use crate::{context::Context, view};

/// Bring back an archived memory or an earlier version, or say that a marked one still holds
#[derive(Args)]
pub struct Cmd {
    /// The memory's id, or a file's path
    id: String,
    /// Make this version the newest
    #[arg(long, value_name = "N")]
    version: Option<u32>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut request = Restore::default();
        request.version = self.version;
        let memory = context.space()?.restore(&self.id, request)?;
        let verb = if memory.status == Status::Pending { "held" } else { "restored" };
        context.output.show(&memory, |memory| view::done(verb, memory))
    }
}
