use std::io::IsTerminal;

use clap::{ArgGroup, Args};
use console::{Term, style};
use wellkept::{CleanUp, Error, Receipt, Result};
use wellkept_server::{
    Handle,
    api::{Caller, Erase},
};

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
        let is_path = self.target.as_ref().is_some_and(|target| target.starts_with('/'));
        let (id, path) = if is_path { (None, self.target) } else { (self.target, None) };
        let target = Erase { id, path, task: self.task, all: self.all };
        let space = context.space()?;
        if !self.yes {
            confirm(context, &space, &target)?;
        }
        context.output.show(&space.erase(target)?, describe)
    }
}

fn confirm(context: &Context, space: &Handle, target: &Erase) -> Result<()> {
    if !(context.output.is_terminal() && std::io::stdin().is_terminal()) {
        return Err(Error::invalid("erasing cannot be undone; add --yes to go ahead"));
    }
    let what = match (&target.id, target.path.as_ref().or(target.task.as_ref())) {
        (Some(id), _) => space.show(id).map_or(view::safe(id), |memory| view::row(&memory)),
        (None, Some(name)) => view::safe(name),
        (None, None) => {
            let Caller { tenant, user, .. } = space.caller()?;
            let user = user.as_deref().unwrap_or("the shared space");
            view::safe(&format!("Everything of {user} in the tenant {tenant}, in every project"))
        }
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
