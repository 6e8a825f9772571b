use crate::background;
use std::process::ExitCode;

use clap::Args;
use wellkept::{Limits, Result};

use crate::{context::Context, output::Output};

/// Serve an agent over MCP, on standard input and output
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        // A broken store or setting is reported in each tool's result, where the user will hear of
        // it; a server that fails to start is just absent.
        let limits =
            context.config().map_or(Limits::default(), |config| config.settings.limits.clone());
        background::fetch_judge_here(context);
        let context = context.clone();
        // Claude Code names the project's folder, which need not be the one it starts servers in.
        let folder = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty());
        let space = move || match &folder {
            Some(folder) => context.space_in(folder.as_ref()),
            None => context.space(),
        };
        let kept_up = space.clone();
        wellkept_server::upkeep::in_background(move || Ok([kept_up()]));
        Ok(match wellkept_server::mcp::serve_stdio(limits.request_bytes, space) {
            Ok(()) => ExitCode::SUCCESS,
            // Standard output carries the protocol alone, even under --json.
            Err(error) => {
                Output::new(false).error(&error);
                ExitCode::FAILURE
            }
        })
    }
}
