use std::{
    fs::File,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, ValueEnum};
use console::style;
use wellkept::{Error, Import, ImportReport, Result};

use crate::{context::Context, progress, view};

/// Bring memories in from files
///
/// A bad entry is reported and the rest is kept. Importing the same again adds nothing.
#[derive(Args)]
pub struct Cmd {
    /// The files or folders; `-` reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What they hold [default: detected]
    #[arg(long)]
    format: Option<Format>,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Wellkept's JSON Lines
    Jsonl,
    /// The `memories` folder of the Anthropic SDKs' memory tool
    MemoryTool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let space = context.space()?;
        let mut import = space.import(self.dry_run)?;
        for path in &self.paths {
            match self.format.unwrap_or_else(|| detect(path)) {
                Format::Jsonl => read(&mut import, path)?,
                Format::MemoryTool => import.add_memory_folder(path)?,
            }
        }
        let report = import.finish(&progress::counter("Encoding"))?;
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, self.dry_run))?;
        Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn detect(path: &Path) -> Format {
    if Import::is_memory_folder(path) { Format::MemoryTool } else { Format::Jsonl }
}

fn read(import: &mut Import<'_>, path: &Path) -> Result<()> {
    if path == Path::new("-") {
        return import.add_json_lines("stdin", std::io::stdin());
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => {
            let size = file.metadata().ok().map(|about| about.len()).filter(|size| *size > 0);
            import.add_json_lines(&name, progress::bytes(view::safe(&name), size).wrap_read(file))
        }
        Err(cause) => import.add(name, Err(Error::io("cannot be read", cause))),
    }
}

fn describe(report: &ImportReport, dry_run: bool) -> String {
    let mut lines: Vec<_> = (report.failed.iter())
        .map(|failure| {
            format!("{}: {}", style(view::safe(&failure.at)).red(), view::safe(&failure.message))
        })
        .collect();
    let counts = [
        (report.updated, "updated"),
        (report.unchanged, "unchanged"),
        (report.kept, "kept as the user said"),
        (report.held, "held for review"),
        (report.masked, "with a secret masked"),
        (report.failed.len() + report.more_failed, "failed"),
    ];
    let mut summary = format!("{}{} added", if dry_run { "dry run: " } else { "" }, report.added);
    summary.extend(
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}")),
    );
    lines.push(summary);
    lines.join("\n")
}
