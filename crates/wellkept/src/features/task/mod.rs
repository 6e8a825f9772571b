//! Tasks: structured notes from which a replacement worker can carry on.
//!
//! A task is one document. Every change reads it, changes it and writes it back
//! under the space's lock, so workers that race lose nothing.

mod brief;
mod close;
mod features;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod harness;
mod progress;
mod request;
mod resume;
mod show;
mod sources;
mod update;

pub(crate) use self::{
    brief::{as_memory, briefing_entries, decisions},
    harness::{mask_feature_list, may_read_unflagged},
};
pub use self::{
    request::{TaskAction, TaskReply, TaskRequest},
    sources::Drift,
};
use super::Context;
use crate::{
    domain::{Error, Result, Task, Writer},
    language::text,
    policy::Caller,
    search::lookup,
    store::Tx,
};

pub(crate) fn task(cx: &Context, request: TaskRequest) -> Result<TaskReply> {
    let load = || cx.read(|tx| find(tx, &cx.caller, &request.name));
    let mut reply = match &request.action {
        TaskAction::List { closed } => show::list(
            cx.read(|tx| tx.task_summaries(cx.caller.project(), request.all_projects, !closed))?,
        ),
        TaskAction::Resume { page } => {
            let task = load()?;
            resume::page(&task, &sources::look_around(cx, &task, &request), page.unwrap_or(1))?
        }
        TaskAction::Show { item: None, note: None } => {
            let task = load()?;
            // The whole of a long task would flood an agent's context.
            let reply = match cx.caller.writer() {
                Writer::Person => resume::whole(&task, &sources::look_around(cx, &task, &request)),
                Writer::Agent => resume::outline(&task),
            };
            TaskReply { record: Some(Task { feature_list: None, ..task }), ..reply }
        }
        TaskAction::Show { item, note } => show::entries(&load()?, *item, *note)?,
        TaskAction::Export { features, progress } => {
            harness::export(&cx.caller, &load()?, features.as_deref(), progress.as_deref())?
        }
        TaskAction::Close => close::close(cx, &request.name)?,
        _ => update::update(cx, request)?,
    };
    reply.tokens = text::tokens(&reply.text);
    Ok(reply)
}

fn find(tx: &mut Tx<'_>, caller: &Caller, name: &str) -> Result<Task> {
    if name.trim().is_empty() {
        return Err(Error::invalid("the task's `name` is missing; `list` shows the names"));
    }
    lookup::task(tx, caller, name)?.ok_or_else(|| {
        Error::not_found("no task here has that name; `list` shows them, and `start` opens one")
    })
}
