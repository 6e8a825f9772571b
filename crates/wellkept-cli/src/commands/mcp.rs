use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use wellkept::{Limits, Result};

use crate::{
    background,
    context::{Context, current_folder, variable},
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
        let shared = Arc::new(context.clone());
        let (context, for_kept) = (shared.clone(), shared.clone());
        let space = move |root: Option<&Path>| match workspace(root) {
            Some(folder) => context.space_at(&folder, true),
            None => context.space(),
        };
        let kept = move |root: Option<&Path>| {
            for_kept.kept_briefing(&workspace(root).unwrap_or_else(current_folder))
        };
        let (kept_up, synced) = (space.clone(), space.clone());
        wellkept_server::upkeep::sync_in_background(move || Ok([synced(None)]));
        wellkept_server::upkeep::in_background(move || Ok([kept_up(None)]));
        let served = wellkept_server::mcp::serve_stdio_keeping(limits.request_bytes, space, kept);
        background::sync_afterwards(&shared);
        Ok(match served {
            Ok(()) => ExitCode::SUCCESS,
            // Standard output carries the protocol alone, even under --json.
            Err(error) => {
                Output::new(false).error(&error);
                ExitCode::FAILURE
            }
        })
    }
}

/// The folder that the user opened. A host need not start its servers there.
fn workspace(root: Option<&Path>) -> Option<PathBuf> {
    let cursors = || Some(variable("WORKSPACE_FOLDER_PATHS")?.split(',').next()?.into());
    variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).or(root.map(Into::into)).or_else(cursors)
}
