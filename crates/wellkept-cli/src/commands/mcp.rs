use std::{path::Path, process::ExitCode};

use clap::Args;
use wellkept::{Limits, Result};

use crate::{
    background,
    context::{Context, variable},
    hosts,
    output::Output,
};

/// Serve an agent over MCP, on standard input and output
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        if let Some(report) = hosts::probe(context) {
            return context.output.show(&report, Clone::clone).map(|()| ExitCode::SUCCESS);
        }
        // A broken store or setting is reported in each tool's result, where the user will hear of
        // it; a server that fails to start is just absent.
        let limits =
            context.config().map_or(Limits::default(), |config| config.settings.limits.clone());
        background::fetch_judge_here(context);
        let context = context.clone();
        // A host need not start its servers in the folder that the user opened.
        let claudes = variable("CLAUDE_PROJECT_DIR");
        let cursors = variable("WORKSPACE_FOLDER_PATHS");
        let space = move |root: Option<&Path>| {
            let cursors = cursors.as_deref().and_then(|folders| folders.split(',').next());
            match claudes.as_deref().map(Path::new).or(root).or(cursors.map(Path::new)) {
                Some(folder) => context.space_at(folder, true),
                None => context.space(),
            }
        };
        let kept_up = space.clone();
        wellkept_server::upkeep::in_background(move || Ok([kept_up(None)]));
        Ok(match wellkept_server::mcp::serve_stdio_in_root(limits.request_bytes, space) {
            Ok(()) => ExitCode::SUCCESS,
            // Standard output carries the protocol alone, even under --json.
            Err(error) => {
                Output::new(false).error(&error);
                ExitCode::FAILURE
            }
        })
    }
}
