use clap::Args;
use serde_json::json;
use wellkept::Result;

use crate::{background, context::Context, progress, view};

/// Rebuild the search index, and encode what the model has not yet seen
#[derive(Args)]
pub struct Cmd {
    /// Only encode what has no vectors yet, or show the progress of the process that is doing so
    #[arg(long)]
    missing: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.missing {
            return encode_missing(context);
        }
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

fn encode_missing(context: &Context) -> Result<()> {
    let space = context.local_space()?;
    let warnings = background::encode(context, &space, &progress::counter("Encoding"))?;
    context.output.warn(&warnings);
    let unencoded = space.unencoded()?;
    context.output.show(&json!({"unencoded": unencoded, "warnings": warnings}), |_| {
        format!("{} left to encode", view::counted(unencoded, "passage", "passages"))
    })
}
