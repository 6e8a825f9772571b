use clap::Args;
use wellkept::{Limits, Result, ToolReply, text};
use wellkept_server::api::ToolInput;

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
        for (_, line) in text::lines(text::decode(std::io::stdin()), limit) {
            let reply = line.and_then(|line| answer(context, &line));
            let reply = reply.unwrap_or_else(ToolReply::from);
            Output::new(true).show(&reply, |_| String::new())?;
        }
        Ok(())
    }
}

/// Each line gets a handle of its own, which has the tenant's present policy.
fn answer(context: &Context, line: &str) -> Result<ToolReply> {
    context.space()?.tool(ToolInput(text::parse_json(line)?))
}
