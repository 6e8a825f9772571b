//! Finding one memory or task by the name that a caller gave, as far as that caller may see.

use crate::{
    domain::{Error, Id, Result, Task, check_name, text},
    policy::{
        Caller,
        authority::Authority,
        path::{self, FilePath},
    },
    store::{Record, Tx},
};

/// A shorter beginning of a task's id is too easily a mistyped name.
const SHORTEST_TASK_ID: usize = 4;

/// The one visible memory whose id begins with `id`, or the file whose path it is.
pub(crate) fn memory(tx: &mut Tx<'_>, caller: &Caller, id: &str) -> Result<Record> {
    if path::is_path(id) {
        return files_at(tx, caller, id)?.into_iter().next().ok_or_else(|| {
            Error::not_found("no file has that path; `wellkept files` lists the files")
        });
    }
    // Anything but the beginning of an id might be a secret, and is not repeated.
    let Some(range) = Id::range(id) else {
        return Err(Error::not_found("no memory has that id; `list` and `recall` show ids"));
    };
    let mut found = tx.memories_by_id(range)?;
    found.retain(|record| caller.may_see(&record.memory));
    match (found.pop(), found.pop()) {
        (Some(record), None) => Ok(record),
        (Some(_), Some(_)) => {
            Err(Error::invalid(format!("several ids begin with {id}; give more of it")))
        }
        (None, _) => Err(Error::not_found(format!(
            "no memory has the id {id}; `list` and `recall` show ids"
        ))),
    }
}

/// The memory in force under `key`: the current project's, or else its parent's, or else that of none.
pub(crate) fn key_holder(tx: &mut Tx<'_>, caller: &Caller, key: &str) -> Result<Record> {
    check_name("key", key)?;
    let (slot, now) = (text::normalise_key(key.trim()), caller.now().timestamp());
    let mut holders = Vec::new();
    for project in
        [caller.project(), caller.parent.as_deref()].into_iter().flatten().map(Some).chain([None])
    {
        holders.extend(tx.memory_by_slot(project, &slot)?);
    }
    holders.retain(|holder| !holder.memory.is_expired(now) && caller.may_see(&holder.memory));
    let hides =
        |near: &Record, far: &Record| Authority::of(&near.memory).hides(Authority::of(&far.memory));
    let holder =
        holders.into_iter().reduce(|near, far| if hides(&near, &far) { near } else { far });
    holder
        .ok_or_else(|| Error::not_found("no memory here has that key; `list` shows what is stored"))
}

/// Every file that the caller may see at a path: the live one, then the archived from the latest back.
pub(crate) fn files_at(tx: &mut Tx<'_>, caller: &Caller, path: &str) -> Result<Vec<Record>> {
    let mut files = tx.files_at(FilePath::parse(path)?.as_str())?;
    files.retain(|file| caller.may_see(&file.memory));
    Ok(files)
}

/// The task that the current project knows by this name, or else the one with this id.
pub(crate) fn task(tx: &mut Tx<'_>, caller: &Caller, name: &str) -> Result<Option<Task>> {
    if let Some(task) = tx.task_by_name(caller.project(), name)? {
        return Ok(Some(task));
    }
    let Some(range) = Id::range(name).filter(|_| name.trim().len() >= SHORTEST_TASK_ID) else {
        return Ok(None);
    };
    let mut tasks = tx.tasks_by_id(range)?;
    if tasks.len() > 1 {
        return Err(Error::invalid("several tasks' ids begin like that; give more of it"));
    }
    Ok(tasks.pop())
}
