use std::io::{BufWriter, Write};

use clap::{Args, ValueEnum};
use wellkept::Result;
use wellkept_server::api::ExportFormat;

use crate::{context::Context, output};

/// Write the whole space to standard output, or with --project only that project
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
        if context.globals.typed_project.is_some() {
            context.output.remark("this is one project; leave out --project for the whole space");
        }
        let export = |format, out: &mut dyn Write| match &context.globals.typed_project {
            Some(project) => space.export_project(project, format, out),
            None => space.export(format, out),
        };
        let written = match self.format {
            Format::Jsonl => export(ExportFormat::Jsonl, &mut output::JsonWriter::new(out)),
            Format::Markdown => export(ExportFormat::Markdown, &mut out),
        };
        match written {
            Err(error) if !output::is_closed_pipe(&error) => Err(error),
            _ => Ok(()),
        }
    }
}
