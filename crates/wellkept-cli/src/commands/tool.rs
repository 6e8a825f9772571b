use clap::Args;
use wellkept::{Limits, Result, ToolReply, text};
use wellkept_server::api::ToolInput;

use crate::{background, context::Context, output::Output};

/// Be the backend of Anthropic's memory tool
///
/// Reads one input a line, such as {"command":"view","path":"/memories"}, and answers each at once
/// with {"content":"…","is_error":false}. A failure is an answer too, and never ends the command.
#[derive(Args)]
pub struct Cmd {
    /// Answer as soon as words find a large file, and go on encoding it in the background
    #[arg(long)]
    background: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let limits = context.config().map(|config| config.settings.limits.request_bytes);
        let limit = limits.unwrap_or(Limits::default().request_bytes);
        let is_deferred = self.background && context.url().is_none();
        if is_deferred {
            context.engine()?.encode_in_background();
        }
        for (_, line) in text::lines(text::decode(std::io::stdin()), limit) {
            let reply = line.and_then(|line| answer(context, &line));
            let reply = reply.unwrap_or_else(ToolReply::from);
            Output::new(true).show(&reply, |_| String::new())?;
        }
        if is_deferred && context.local_space()?.unencoded().is_ok_and(|count| count > 0) {
            background::encode_afterwards(context);
        }
        Ok(())
    }
}

/// Each line gets a handle of its own, which has the tenant's present policy.
fn answer(context: &Context, line: &str) -> Result<ToolReply> {
    context.space()?.tool(ToolInput(text::parse_json(line)?))
}
