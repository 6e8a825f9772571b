use clap::{ArgGroup, Args};
use console::style;
use wellkept::{CleanUp, Error, Filter, Id, Receipt, Result};
use wellkept_server::{
    Handle, KeptBriefing,
    api::{Caller, Erase},
};

use crate::{arguments::Matching, context::Context, output, view};

/// Destroy a memory, a file, a task, a conversation or the whole space, in the backups too
///
/// Its versions, the memories that it superseded, the proposals to change it, the duplicates merged
/// into it and its part in summaries go with it. This cannot be undone; `forget` can.
#[derive(Args)]
#[command(group = ArgGroup::new("what").conflicts_with_all(["thread", "conditions"]))]
pub struct Cmd {
    /// The id of a memory or a task, or the path of a file or folder under /memories
    #[arg(group = "what", value_name = "ID|PATH")]
    #[arg(required_unless_present_any = ["task", "thread", "conditions", "all", "finish"])]
    target: Option<String>,
    /// Erase the task with this name
    #[arg(long, group = "what", value_name = "NAME")]
    task: Option<String>,
    #[command(flatten)]
    matching: Matching,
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
        let mut target = Erase::default();
        (target.id, target.task, target.all) = (self.target, self.task, self.all);
        (target.conditions, target.thread) = (self.matching.conditions(), self.matching.thread);
        let spans_projects = self.all || is_filtered(&target);
        let space = context.space()?;
        if let Some(named) = context.globals.typed_project.as_ref().filter(|_| spans_projects)
            && space.projects()?.projects.iter().any(|project| project.name != *named)
        {
            let what = if self.all { "--all erases" } else { "a filter erases in" };
            return Err(Error::invalid(format!(
                "{what} every project, not only the one named; leave out --project if you mean \
                 that, or else erase by id"
            )));
        }
        if !self.yes {
            confirm(context, || name(context, &space, &target))?;
        }
        let receipt = space.erase(target)?;
        KeptBriefing::drop_all(&context.home()?)
            .map_err(|cause| Error::io("it is erased, but a kept briefing may have it", cause))?;
        context.output.show(&receipt, describe)
    }
}

fn is_filtered(target: &Erase) -> bool {
    target.thread.is_some() || target.conditions.is_some()
}

/// Asks whether to erase `what`.
pub fn confirm(context: &Context, what: impl FnOnce() -> Result<String>) -> Result<()> {
    if !context.output.can_ask() {
        return Err(Error::invalid("erasing cannot be undone; add --yes to go ahead"));
    }
    let agrees = output::ask(&format!("{}\nErase this for ever, from the backups too?", what()?))?;
    if agrees { Ok(()) } else { Err(Error::invalid("nothing was erased")) }
}

fn name(context: &Context, space: &Handle, target: &Erase) -> Result<String> {
    Ok(match (&target.id, &target.task) {
        (Some(id), _) => match space.show(id) {
            Ok(memory) => format!("{}\n{}", view::row(&memory), companions(context, memory.id)?),
            Err(_) => view::safe(id),
        },
        (None, Some(name)) => view::safe(name),
        (None, None) if is_filtered(target) => {
            let mut filter = Filter::default();
            (filter.thread, filter.conditions) = (target.thread.clone(), target.conditions.clone());
            filter.all_projects = true;
            let count = space.list_all(filter)?.memories.len();
            let memories = view::counted(count, "memory", "memories");
            format!(
                "{memories} in use, of any project, and whatever matches in the archive or in review"
            )
        }
        (None, None) => {
            let Caller { tenant, user, .. } = space.caller()?;
            let user = user.as_deref().unwrap_or("the shared space");
            view::safe(&format!("Everything of {user} in the tenant {tenant}, in every project"))
        }
    })
}

/// What else an erasure of `id` destroys.
fn companions(context: &Context, id: Id) -> Result<String> {
    if context.url().is_some() {
        return Ok("with any memories that it superseded\n".into());
    }
    let others = context.local_space()?.erased_with(&[id])?;
    Ok(others.iter().map(|other| format!("  and with it: {}\n", view::row(other))).collect())
}

pub fn describe(receipt: &Receipt) -> String {
    let list = |ids: &[_]| ids.iter().map(Id::as_str).collect::<Vec<_>>().join(" ");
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
    match &clean_up.notes[..] {
        [] if clean_up.complete => "No trace is left in the store or its backups.".into(),
        notes => style(view::safe(&notes.join("\n"))).yellow().to_string(),
    }
}
