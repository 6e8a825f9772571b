//! Writing a space as JSON Lines.

use std::{collections::HashSet, io::Write};

use serde::Serialize;

use super::markdown;
use crate::{
    commit::{Exported, ExportedFlag, ExportedTask},
    domain::{Error, Result, Writer},
    features::{project, task},
    policy::Caller,
    store::{Record, Selection, Tx},
};

/// A line holds about this much of a memory's history, so that any import can read it.
const HISTORY_BYTES: usize = 4 << 20;

/// What [`Space::export_with`](crate::Space::export_with) writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportRequest {
    /// A document for a person to read, in place of JSON Lines.
    pub markdown: bool,
    /// Only this project's memories and tasks, and none of those that every project sees.
    pub project: Option<String>,
}

/// Writes one snapshot, and counts the pieces that it was written in.
pub(crate) fn export(
    tx: &mut Tx<'_>,
    caller: &Caller,
    request: &ExportRequest,
    out: &mut dyn Write,
) -> Result<usize> {
    let project = request.project.as_deref().map(|name| project::existing(tx, name)).transpose()?;
    let failed = |cause| Error::io("cannot write the export", cause);
    let mut count = 0;
    let mut write = |text: &str| {
        count += 1;
        writeln!(out, "{text}").map_err(failed)
    };
    let format = if request.markdown { markdown::write } else { write_lines };
    format(tx, caller, project.as_deref(), &mut write)?;
    out.flush().map_err(failed)?;
    Ok(count)
}

fn write_lines(
    tx: &mut Tx<'_>,
    caller: &Caller,
    project: Option<&str>,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    let mut projects = HashSet::new();
    tx.visit(Selection { project: project.map(Some), ..Selection::default() }, |tx, record| {
        if !caller.may_see(&record.memory) {
            return Ok(());
        }
        let (seq, mut line) = (record.seq, gather(tx, caller, record)?);
        if let Some(project) =
            line.memory.project.as_ref().filter(|name| projects.insert((*name).clone()))
        {
            line.project_aliases = tx.aliases_of(project)?;
        }
        let (mut to_come, mut bytes) = (tx.revision_ids(seq)?.into_iter(), 0);
        tx.each_version(seq, |version, size| {
            if bytes >= HISTORY_BYTES {
                line.more_history = to_come.as_slice().to_vec();
                write(&json(&line))?;
                (line.history, line.more_history, line.review, bytes) = Default::default();
            }
            to_come.next();
            bytes += size;
            line.history.extend(caller.may_see(&version).then_some(version));
            Ok(())
        })?;
        write(&json(&line))
    })?;
    for id in tx.task_ids(project)? {
        let mut task = tx.task(id)?;
        task.feature_list = task.feature_list.filter(|list| task::may_read_unflagged(caller, list));
        let aliases = task.project.as_ref().map(|project| tx.aliases_of(project)).transpose()?;
        write(&json(&ExportedTask { task, project_aliases: aliases.unwrap_or_default() }))?;
    }
    Ok(())
}

/// A memory's line, but for its history and its project's marks.
pub(super) fn gather(
    tx: &mut Tx<'_>,
    caller: &Caller,
    Record { seq, memory }: Record,
) -> Result<Exported> {
    let mut review = Vec::new();
    for flag in tx.flags_about(seq)? {
        if caller.writer() == Writer::Person && flag.seq.max(flag.other.unwrap_or_default()) == seq
        {
            review.push(ExportedFlag::of(tx, flag)?);
        }
    }
    let (history, more_history, project_aliases) = Default::default();
    Ok(Exported { memory, uses: tx.uses(seq)?, history, more_history, review, project_aliases })
}

fn json(line: &impl Serialize) -> String {
    serde_json::to_string(line).expect("records have only string keys")
}
