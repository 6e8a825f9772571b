use clap::Args;
use console::style;
use serde_json::json;
use wellkept::{Memory, Result};

use crate::{context::Context, view};

/// Print every version of a memory, the oldest first
#[derive(Args)]
pub struct Cmd {
    /// The memory's id, or a file's path
    id: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let versions = context.space()?.history(&self.id)?.versions;
        context
            .output
            .show(&json!({"versions": versions}), |_| versions.iter().map(describe).collect())
    }
}

fn describe(memory: &Memory) -> String {
    let Memory { version, kind, source, writer, .. } = memory;
    let about = format!("{} · {kind} · {source}, written by {writer}", view::time(memory.updated));
    let why = memory.why.as_ref().map(|why| format!("\nwhy: {why}")).unwrap_or_default();
    let text = view::indent(&view::safe(&format!("{}{why}", memory.text.trim_end())));
    format!("{}  {}\n{text}\n", style(format!("version {version}")).cyan(), style(about).dim())
}
