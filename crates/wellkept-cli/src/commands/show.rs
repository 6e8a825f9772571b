use clap::Args;
use wellkept::Result;

use crate::{context::Context, view};

/// Print one memory in full
#[derive(Args)]
pub struct Cmd {
    /// Its id, enough of the beginning to tell it apart, or a file's path
    id: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        context.output.show(&context.space()?.show(&self.id)?, view::whole)
    }
}
