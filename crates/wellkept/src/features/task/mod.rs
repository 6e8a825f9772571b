//! Tasks: structured notes from which a replacement worker can carry on.
//!
//! A task is one document. Every change reads it, applies the rules in [`plan`] and writes it back
//! under the space's lock, so workers that race lose nothing.

mod brief;
mod close;
mod features;
mod find;
mod harness;
mod plan;
mod progress;
mod request;
mod resume;
mod screen;
mod show;
mod sources;
mod transfer;
mod update;

pub(crate) use self::transfer::ExportedTask;
pub use self::{
    request::{TaskAction, TaskReply, TaskRequest},
    sources::Drift,
};
use crate::{
    api::Space,
    domain::{Result, Task, Writer},
    language::text,
};

impl Space {
    /// Does anything that can be done to a task. A change is atomic, and on disk when this returns.
    ///
    /// ```
    /// # use wellkept::{Engine, Role, SpaceId};
    /// use wellkept::{TaskAction, TaskRequest};
    ///
    /// # let home = tempfile::tempdir()?;
    /// # let space = Engine::builder().open(&home)?.space(SpaceId::default(), Role::Agent)?;
    /// let start = TaskAction::Start {
    ///     goal: "Move billing to the new queue".into(),
    ///     setup: None,
    ///     items: vec!["Port the consumer".into()],
    ///     person_verifies: false,
    /// };
    /// space.task(TaskRequest::new("billing", start))?;
    ///
    /// let resumed = space.task(TaskRequest::new("billing", TaskAction::Resume { page: None }))?;
    /// assert!(resumed.text.contains("[item 1 todo] Port the consumer"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown task, item or note; `conflict` for a name in use, a closed task or
    /// a step back that needs `reopen`; `forbidden` if only a person may verify; and `invalid` or
    /// `too_large` for a text that is blank or past a limit.
    pub fn task(&self, request: TaskRequest) -> Result<TaskReply> {
        let load = || self.read(|tx| self.find_task(tx, &request.name));
        let mut reply = match &request.action {
            TaskAction::List { closed } => show::list(self.tasks(*closed)?),
            TaskAction::Resume { page } => {
                let task = load()?;
                resume::page(&task, &self.look_around(&task, &request), page.unwrap_or(1))?
            }
            TaskAction::Show { item: None, note: None } => {
                let task = load()?;
                // The whole of a long task would flood an agent's context.
                let reply = match self.writer() {
                    Writer::Person => resume::whole(&task, &self.look_around(&task, &request)),
                    Writer::Agent => resume::outline(&task),
                };
                TaskReply { record: Some(Task { feature_list: None, ..task }), ..reply }
            }
            TaskAction::Show { item, note } => show::entries(&load()?, *item, *note)?,
            TaskAction::Export { features, progress } => {
                self.export_harness(&load()?, features.as_deref(), progress.as_deref())?
            }
            TaskAction::Close => self.close_task(&request.name)?,
            _ => self.update_task(request)?,
        };
        reply.tokens = text::tokens(&reply.text);
        Ok(reply)
    }
}
