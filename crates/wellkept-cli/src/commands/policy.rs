use clap::Args;
use wellkept::Result;

use crate::{context::Context, view};

/// Print the memory policy: what is stored, for how long, who can see it and how to delete it
///
/// It is written from the settings in force, as Markdown.
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        context.output.show(&context.space()?.policy()?, |policy| view::safe(&policy.text))
    }
}
