use clap::Args;
use wellkept::Result;

use super::capture::Input;
use crate::context::Context;

/// Keep what a later conversation will need from this one, with no review
///
/// The facts, preferences, decisions and instructions that the user stated are stored in their own
/// words, and are in use at once. Learning from the same conversation again adds nothing.
#[derive(Args)]
pub struct Cmd {
    #[command(flatten)]
    input: Input,
    /// The conversation is over: leave its episode even if it had only one exchange
    #[arg(long)]
    ended: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        self.input.run(context, "learnt", |space, mut part| {
            part.ended |= self.ended;
            space.learn(part)
        })
    }
}
