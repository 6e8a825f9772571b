use clap::Args;
use wellkept::{Limits, Result, ToolReply, text};
use wellkept_server::{Handle, api::ToolInput};

use crate::{context::Context, output::Output};

/// Be the backend of Anthropic's memory tool
///
/// Reads one input a line, such as {"command":"view","path":"/memories"}, and answers each at once
/// with {"content":"…","is_error":false}. A failure is an answer too, and never ends the command.
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let limits = context.config().map(|config| config.settings.limits.request_bytes);
        let limit = limits.unwrap_or(Limits::default().request_bytes);
        let mut space = None;
        for (_, line) in text::lines(text::decode(std::io::stdin()), limit) {
            let reply = line.and_then(|line| answer(context, &mut space, &line));
            let reply = reply.unwrap_or_else(ToolReply::from);
            Output::new(true).show(&reply, |_| String::new())?;
        }
        Ok(())
    }
}

/// The space is opened for the first line, and again for the next if that failed.
fn answer(context: &Context, space: &mut Option<Handle>, line: &str) -> Result<ToolReply> {
    let space = match space {
        Some(space) => space,
        None => space.insert(context.space()?),
    };
    space.tool(ToolInput(text::parse_json(line)?))
}
