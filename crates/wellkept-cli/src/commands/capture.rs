use std::{
    fs::File,
    path::{Path, PathBuf},
};

use clap::Args;
use wellkept::{CaptureRequest, Captured, Error, Result, Status};

use crate::{context::Context, view};

/// Propose what a later conversation will need from this one
///
/// Without a language model, the user's own sentences go to review. With one, it extracts facts.
/// Capturing the same conversation again adds nothing.
#[derive(Args)]
pub struct Cmd {
    /// A JSON list of messages, or a Claude Code transcript; `-` reads standard input
    file: PathBuf,
    /// Also store every turn, as an episode
    #[arg(long)]
    episodes: bool,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (mut request, warnings) = read(&self.file)?;
        context.output.warn(&warnings);
        request.episodes = self.episodes;
        request.dry_run = self.dry_run;
        let captured = context.space()?.capture(request)?;
        context.output.warn(&captured.warnings);
        context.output.show(&captured, |captured| describe(captured, self.dry_run))?;
        let waiting = captured.proposals.iter().any(|one| one.memory.status == Status::Pending);
        if waiting && !self.dry_run {
            context.output.hint("Approve or reject them with `wellkept review`.");
        }
        Ok(())
    }
}

/// The conversation in a file, and what had to be left out of it.
pub fn read(path: &Path) -> Result<(CaptureRequest, Vec<String>)> {
    if path == Path::new("-") {
        return CaptureRequest::read(std::io::stdin());
    }
    let name = path.display();
    let file = File::open(path).map_err(|cause| Error::io(format!("cannot read {name}"), cause))?;
    CaptureRequest::read(file).map_err(|error| Error::new(error.code(), format!("{name}: {error}")))
}

fn describe(captured: &Captured, dry_run: bool) -> String {
    let mut lines: Vec<_> =
        captured.proposals.iter().map(|one| view::done(one.outcome, &one.memory)).collect();
    let mut summary = format!(
        "{}{} read, {} proposed",
        if dry_run { "dry run: " } else { "" },
        view::counted(captured.turns, "turn", "turns"),
        captured.proposals.len()
    );
    let counts = [
        (captured.unchanged, "already known"),
        (captured.episodes, "stored whole"),
        (captured.masked, "with a secret masked"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    summary.extend(counts.map(|(count, what)| format!(", {count} {what}")));
    lines.push(summary);
    lines.join("\n")
}
