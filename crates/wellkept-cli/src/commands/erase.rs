use std::io::IsTerminal;

use clap::{ArgGroup, Args};
use console::{Term, style};
use wellkept::{CleanUp, EraseTarget, Error, Receipt, Result, Space};

use crate::{context::Context, view};

/// Destroy a memory, a file, a task or the whole space, in the backups too
///
/// Its versions, the proposals to change it, the duplicates merged into it and its part in
/// summaries go with it. This cannot be undone; `forget` can.
#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true))]
pub struct Cmd {
    /// The id of a memory or a task, or the path of a file or folder under /memories
    #[arg(group = "what", value_name = "ID|PATH")]
    target: Option<String>,
    /// Erase the task with this name
    #[arg(long, group = "what", value_name = "NAME")]
    task: Option<String>,
    /// Erase everything in the space, in every project
    #[arg(long, group = "what")]
    all: bool,
    /// Erase nothing new, but finish a clean-up that was blocked or interrupted
    #[arg(long, group = "what")]
    finish: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.finish {
            let clean_up = context.engine()?.finish_erasures()?;
            if !clean_up.complete {
                return Err(Error::unavailable(clean_up.notes.join(" ")));
            }
            return context.output.show(&clean_up, describe_clean_up);
        }
        let target = match (self.target, self.task) {
            (Some(path), _) if path.starts_with('/') => EraseTarget::Path(path),
            (Some(id), _) => EraseTarget::Id(id),
            (None, Some(name)) => EraseTarget::Task(name),
            (None, None) => EraseTarget::All,
        };
        let space = context.space()?;
        if !self.yes {
            confirm(context, &space, &target)?;
        }
        context.output.show(&space.erase(&target)?, describe)
    }
}

fn confirm(context: &Context, space: &Space, target: &EraseTarget) -> Result<()> {
    if !(context.output.is_terminal() && std::io::stdin().is_terminal()) {
        return Err(Error::invalid("erasing cannot be undone; add --yes to go ahead"));
    }
    let what = match target {
        EraseTarget::Id(id) => space.show(id).map_or(view::safe(id), |memory| view::row(&memory)),
        EraseTarget::Path(name) | EraseTarget::Task(name) => view::safe(name),
        _ => view::safe(&format!(
            "Everything of {} in the tenant {}, in every project",
            space.id().user().unwrap_or("the shared space"),
            space.id().tenant()
        )),
    };
    let terminal = Term::stdout();
    let answer = terminal
        .write_str(&format!("{what}\nErase this for ever, from the backups too? [y/N] "))
        .and_then(|()| terminal.read_line())
        .map_err(|cause| Error::io("cannot ask at the terminal", cause))?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::invalid("nothing was erased")),
    }
}

fn describe(receipt: &Receipt) -> String {
    let list = |ids: &[_]| ids.iter().map(wellkept::Id::as_str).collect::<Vec<_>>().join(" ");
    let what = match receipt.whole_space {
        true => {
            format!("the whole space: {}", view::counted(receipt.erased.len(), "entry", "entries"))
        }
        false => list(&receipt.erased),
    };
    let mut lines = vec![format!("{} {what}", style("erased").green().bold())];
    if !receipt.rebuilt.is_empty() {
        lines.push(format!("Summaries written again without it: {}", list(&receipt.rebuilt)));
    }
    lines.push(describe_clean_up(&receipt.clean_up));
    lines.push(
        style(format!("receipt {}, {}", receipt.id, view::time(receipt.at))).dim().to_string(),
    );
    lines.join("\n")
}

fn describe_clean_up(clean_up: &CleanUp) -> String {
    let notes = clean_up.notes.iter().map(|note| style(view::safe(note)).yellow().to_string());
    let done = clean_up.complete.then(|| "No trace is left in the store or its backups.".into());
    notes.chain(done).collect::<Vec<_>>().join("\n")
}
