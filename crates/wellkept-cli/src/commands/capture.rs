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
        let (space, mut captured) = (context.space()?, Captured::default());
        let warnings = read(&self.file, &mut |mut part| {
            (part.episodes, part.dry_run) = (self.episodes, self.dry_run);
            let part = space.capture(part)?;
            captured.turns += part.turns;
            captured.unchanged += part.unchanged;
            captured.episodes += part.episodes;
            captured.masked += part.masked;
            captured.proposals.extend(part.proposals);
            captured.warnings.extend(part.warnings);
            captured.warnings.dedup();
            Ok(())
        })?;
        context.output.warn(&warnings);
        context.output.warn(&captured.warnings);
        context.output.show(&captured, |captured| describe(captured, self.dry_run))?;
        let waiting = captured.proposals.iter().any(|one| one.memory.status == Status::Pending);
        if waiting && !self.dry_run {
            context.output.hint("Approve or reject them with `wellkept review`.");
        }
        Ok(())
    }
}

/// Hands `each` the conversation in a file, in parts, and says what had to be left out of it.
pub fn read(
    path: &Path,
    each: &mut dyn FnMut(CaptureRequest) -> Result<()>,
) -> Result<Vec<String>> {
    if path == Path::new("-") {
        return CaptureRequest::read_in_parts(std::io::stdin(), each);
    }
    let name = path.display();
    let file = File::open(path).map_err(|cause| Error::io(format!("cannot read {name}"), cause))?;
    let mut capture_failed = false;
    let read = CaptureRequest::read_in_parts(file, &mut |part| {
        each(part).inspect_err(|_| capture_failed = true)
    });
    read.map_err(|error| {
        if capture_failed { error } else { Error::new(error.code(), format!("{name}: {error}")) }
    })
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
