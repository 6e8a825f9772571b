use std::path::PathBuf;

use clap::Args;
use wellkept::{CaptureRequest, Captured, Result, Status};
use wellkept_server::Handle;

use crate::{background, context::Context, conversations, view};

/// Propose what a later conversation will need from this one
///
/// It finds what `learn` finds, and sends it to review. Capturing the same conversation again adds
/// nothing.
#[derive(Args)]
pub struct Cmd {
    #[command(flatten)]
    input: Input,
}

/// What `capture` and `learn` take.
#[derive(Args)]
pub struct Input {
    /// A JSON list of messages, a host's transcript, or an export of ChatGPT or claude.ai; `-` reads
    /// standard input
    file: PathBuf,
    /// Names the conversation, if the file does not
    #[arg(long)]
    thread: Option<String>,
    /// Also store every turn, as an episode
    #[arg(long)]
    episodes: bool,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        self.input.run(context, "proposed", Handle::capture)
    }
}

impl Input {
    /// Hands the conversation to `operation`, and reports what was `done`.
    pub fn run(
        self,
        context: &Context,
        done: &str,
        operation: impl Fn(&Handle, CaptureRequest) -> Result<Captured>,
    ) -> Result<()> {
        let (space, mut captured) = (context.space()?, Captured::default());
        let warnings = conversations::read(&self.file, &mut |mut part| {
            (part.episodes, part.dry_run) = (self.episodes, self.dry_run);
            part.thread = part.thread.or_else(|| self.thread.clone());
            operation(&space, part).map(|part| captured.absorb(part))
        })?;
        captured.warnings.splice(..0, warnings);
        context.output.warn(&captured.warnings);
        context.output.show(&captured, |captured| self.describe(captured, done))?;
        let has = |status| {
            !self.dry_run && captured.proposals.iter().any(|one| one.memory.status == status)
        };
        if has(Status::Active) {
            background::fetch_judge(context);
            context.output.hint("`wellkept forget ID` takes one back.");
        }
        if has(Status::Pending) {
            context.output.hint("Approve or reject what is held with `wellkept review`.");
        }
        Ok(())
    }

    fn describe(&self, captured: &Captured, done: &str) -> String {
        let mut lines = Vec::new();
        for one in &captured.proposals {
            lines.push(view::done(one.outcome, &one.memory));
            lines.extend(one.supersedes.iter().map(|old| {
                view::detail("supersedes", &format!("{}  {}", old.id, view::heading(old)))
            }));
        }
        let read = format!(
            "{}{} read, {} {done}",
            if self.dry_run { "dry run: " } else { "" },
            view::counted(captured.turns, "turn", "turns"),
            captured.proposals.len()
        );
        let counts = view::tally(&[
            (captured.unchanged, "already known"),
            (captured.episodes, "stored whole"),
            (captured.masked, "with a secret masked"),
        ]);
        lines.push([vec![read], counts].concat().join(", "));
        lines.join("\n")
    }
}
