use std::io::BufWriter;

use clap::{Args, ValueEnum};
use wellkept::Result;
use wellkept_server::api::ExportFormat;

use crate::{context::Context, output};

/// Write the whole space to standard output
#[derive(Args)]
pub struct Cmd {
    /// How to write it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// JSON Lines, which `import` reads back with nothing lost
    #[default]
    Jsonl,
    /// A document for a person to read
    Markdown,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (space, mut out) = (context.space()?, BufWriter::new(std::io::stdout().lock()));
        let written = match self.format {
            Format::Jsonl => space.export(ExportFormat::Jsonl, &mut output::JsonWriter::new(out)),
            Format::Markdown => space.export(ExportFormat::Markdown, &mut out),
        };
        match written {
            Err(error) if !output::is_closed_pipe(&error) => Err(error),
            _ => Ok(()),
        }
    }
}
