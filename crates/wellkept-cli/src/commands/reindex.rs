use clap::Args;
use wellkept::Result;

use crate::{context::Context, progress, view};

/// Rebuild the search index, and encode what the model has not yet seen
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let report = match context.url() {
            Some(_) => context.space()?.reindex()?,
            None => context.local_space()?.reindex(&progress::counter("Encoding"))?,
        };
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| {
            let memories = view::counted(report.memories, "memory", "memories");
            format!(
                "indexed {memories}, encoded {}",
                view::counted(report.encoded, "passage", "passages")
            )
        })
    }
}
