//! The rows of tasks.

use super::{Holdings, ReplicaKey, Topic, Tx, Value, WriteTx, params, sql::document};
use crate::{
    domain::{Error, Id, Result, Task, TaskSummary},
    language::text,
};

impl Tx<'_> {
    pub(crate) fn task_by_id(&mut self, id: Id) -> Result<Option<Task>> {
        Ok(self.tasks_by_id((id, id))?.pop())
    }

    /// The task with an id that was just listed.
    pub(crate) fn task(&mut self, id: Id) -> Result<Task> {
        self.task_by_id(id)?.ok_or_else(|| Error::damaged("a listed task is missing"))
    }

    /// The first two tasks whose ids lie in a range.
    pub(crate) fn tasks_by_id(&mut self, (low, high): (Id, Id)) -> Result<Vec<Task>> {
        self.tasks_where("id BETWEEN ?2 AND ?3 LIMIT 2", params![&low, &high])
    }

    /// The task that a project knows by a name: an open one before a closed one, its own before one
    /// of no project, and then the latest.
    pub(crate) fn task_by_name(
        &mut self,
        project: Option<&str>,
        name: &str,
    ) -> Result<Option<Task>> {
        let condition = "
            project IN ('', ?2) AND slot = ?3
            ORDER BY open DESC, project DESC, updated DESC, change DESC LIMIT 1";
        let slot = text::normalise_key(name);
        Ok(self
            .tasks_where(condition, params![&self.seal.project(project), &self.seal.name(&slot)])?
            .pop())
    }

    fn tasks_where(&mut self, condition: &str, params: &[Value<'_>]) -> Result<Vec<Task>> {
        let sql = format!("SELECT document FROM tasks WHERE space = ?1 AND {condition}");
        self.all(&sql, params, |row| row.document(0))
    }

    /// The open task that has this name in exactly this project.
    pub(crate) fn open_task(&mut self, project: Option<&str>, name: &str) -> Result<Option<Id>> {
        let sql =
            "SELECT id FROM tasks WHERE space = ?1 AND project = ?2 AND slot = ?3 AND open = 1";
        let slot = text::normalise_key(name);
        self.first(sql, params![&self.seal.project(project), &self.seal.name(&slot)], |row| {
            row.parse(0)
        })
    }

    /// The open or the closed tasks of a project and of none, or with `all` of every one; the latest changed first.
    pub(crate) fn task_summaries(
        &mut self,
        project: Option<&str>,
        all: bool,
        open: bool,
    ) -> Result<Vec<TaskSummary>> {
        let sql = "
            SELECT summary FROM tasks WHERE space = ?1 AND (project IN ('', ?2) OR ?4 = 1) AND open = ?3
            ORDER BY updated DESC, change DESC, id";
        self.all(sql, params![&self.seal.project(project), open, all], |row| row.document(0))
    }

    /// The ids of one project's tasks, or of all.
    pub(crate) fn task_ids(&mut self, project: Option<&str>) -> Result<Vec<Id>> {
        let sql = "
            SELECT id FROM tasks WHERE space = ?1 AND project = COALESCE(?2, project) ORDER BY id";
        let project = project.map(|project| self.seal.name(project));
        self.all(sql, params![project.as_ref()], |row| row.parse(0))
    }

    /// The projects that have tasks.
    pub(crate) fn task_projects(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT project FROM tasks WHERE space = ?1 AND project <> ''";
        self.all(sql, params![], |row| row.name(0))
    }

    /// How many open or closed tasks the space has, in all its projects.
    pub(crate) fn count_tasks(&mut self, open: bool) -> Result<usize> {
        let sql = "SELECT COUNT(*) FROM tasks WHERE space = ?1 AND open = ?2";
        Ok(self.first(sql, params![open], |row| row.get(0))?.unwrap_or_default())
    }
}

impl WriteTx<'_> {
    /// Writes a task's row, and returns the size of its document.
    pub(crate) fn put_task(&mut self, task: &Task) -> Result<usize> {
        let sql = "
            INSERT INTO tasks (space, id, project, slot, open, updated, change, summary, document)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
            ON CONFLICT (space, id) DO UPDATE SET
                project = ?3, slot = ?4, open = ?5, updated = ?6, change = ?7, summary = ?8,
                document = ?9";
        let slot = text::normalise_key(&task.name);
        let (summary, document) = (document(&task.summary()), document(task));
        self.uncount_task(task.id)?;
        self.track(&ReplicaKey::of(Topic::Entry, task.id))?;
        let bytes = if task.closed.is_none() { document.len() } else { 0 };
        self.recount(Holdings::default(), Holdings { memories: 0, bytes });
        let (project, slot) = (self.seal.project(task.project.as_deref()), self.seal.name(&slot));
        let (summary, sealed) = (self.seal.text(&summary), self.seal.text(&document));
        let params = params![
            &task.id,
            &project,
            &slot,
            task.closed.is_none(),
            task.updated,
            self.change,
            &summary,
            &sealed,
        ];
        self.execute(sql, params).map(|_| document.len())
    }

    pub(crate) fn delete_task(&mut self, id: Id) -> Result<()> {
        self.uncount_task(id)?;
        self.execute("DELETE FROM tasks WHERE space = ?1 AND id = ?2", params![&id]).map(drop)
    }

    /// Takes a task as it is stored out of what counts towards the quota.
    fn uncount_task(&mut self, id: Id) -> Result<()> {
        let sql = "
            SELECT CAST(OCTET_LENGTH(document) AS BIGINT) FROM tasks
            WHERE space = ?1 AND id = ?2 AND open = 1";
        let bytes = self.first(sql, params![&id], |row| row.get(0))?.unwrap_or_default();
        let bytes = self.seal.text_length(bytes);
        self.recount(Holdings { memories: 0, bytes }, Holdings::default());
        Ok(())
    }
}
