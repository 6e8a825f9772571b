//! Reading memories by id or in order, as the caller is allowed to see them.

use serde::{Deserialize, Serialize};

use super::{files, review::Reason, staleness};
use crate::{
    api::Space,
    domain::{
        Error, ErrorCode, Hold, Id, Kind, Memory, Result, Source, Status, Warning, WarningCode,
        Writer,
    },
    store::{Flag, Record, Selection, Tx},
};

/// Which memories [`Space::list`] returns. The default is every active one that the current
/// project sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Filter {
    /// Only this kind. Files are listed only when asked for.
    pub kind: Option<Kind>,
    /// Defaults to active.
    pub status: Option<Status>,
    /// Only memories with all of these tags.
    pub tags: Vec<String>,
    /// Look in every project, not only the current one.
    pub all_projects: bool,
    /// At most this many.
    pub limit: Option<usize>,
    /// Go on from the `next` of an earlier page.
    pub after: Option<String>,
}

/// A page of memories, the newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Page {
    /// The memories.
    pub memories: Vec<Memory>,
    /// If there are more, the value for [`Filter::after`].
    pub next: Option<String>,
}

impl Space {
    /// One memory, by its id or a unique beginning of it; here and wherever an id is taken, a
    /// file's path will do. An agent's reading counts as use.
    pub fn show(&self, id: &str) -> Result<Memory> {
        self.here_or_shared(|space| {
            let (seq, mut memory) = space.read(|tx| {
                let record = space.find(tx, id)?;
                Ok((record.seq, space.present(tx, record)?))
            })?;
            if self.writer() == Writer::Agent && memory.status == Status::Active {
                space.record_use([seq]);
            }
            self.check_anchors([&mut memory]);
            Ok(memory)
        })
    }

    /// Every version of a memory, the oldest first and the current one last.
    pub fn history(&self, id: &str) -> Result<Vec<Memory>> {
        self.read(|tx| {
            let record = self.find(tx, id)?;
            let mut versions = tx.versions(record.seq)?;
            versions.retain(|version| self.may_see(version));
            versions.push(self.present(tx, record)?);
            Ok(versions)
        })
    }

    /// The memories of this space that pass a filter.
    pub fn list(&self, filter: &Filter) -> Result<Page> {
        let beyond = filter.after.as_deref().map(str::parse).transpose().map_err(|_| {
            Error::invalid("`after` is not the `next` of an earlier page; start again without it")
        })?;
        let status = Some(filter.status.unwrap_or(Status::Active));
        let mut selection =
            Selection { status, kind: filter.kind, beyond, newest_first: true, project: None };
        let limit = filter.limit.unwrap_or(usize::MAX);
        self.read(|tx| {
            let mut memories = Vec::new();
            loop {
                let records = tx.scan(selection)?;
                if records.is_empty() {
                    return Ok(Page { memories, next: None });
                }
                for record in records {
                    let before = selection.beyond.replace(record.seq);
                    if !self.passes(filter, &record.memory) {
                        continue;
                    }
                    if memories.len() == limit {
                        return Ok(Page { memories, next: before.map(|seq| seq.to_string()) });
                    }
                    memories.push(self.present(tx, record)?);
                }
            }
        })
    }

    fn passes(&self, filter: &Filter, memory: &Memory) -> bool {
        let tagged = |wanted: &String| {
            memory.tags.iter().any(|tag| tag.to_lowercase() == wanted.trim().to_lowercase())
        };
        self.may_see(memory)
            && (memory.kind != Kind::File || filter.kind.is_some())
            && (filter.all_projects || memory.project.is_none() || memory.project == self.project)
            && filter.tags.iter().all(tagged)
    }

    /// Whether the caller may know that this memory exists.
    pub(crate) fn may_see(&self, memory: &Memory) -> bool {
        memory.hold.is_none() || self.writer() == Writer::Person
    }

    /// Runs a look-up here, and if it finds nothing, in the tenant's shared space.
    pub(crate) fn here_or_shared<T>(&self, look: impl Fn(&Self) -> Result<T>) -> Result<T> {
        match (look(self), self.shared()) {
            (Err(error), Some(shared)) if error.code() == ErrorCode::NotFound => look(&shared),
            (found, _) => found,
        }
    }

    /// The one visible memory whose id begins with `id`, or the file whose path it is.
    pub(crate) fn find(&self, tx: &mut Tx<'_>, id: &str) -> Result<Record> {
        if files::is_path(id) {
            return self.find_file(tx, id);
        }
        // Anything but the beginning of an id might be a secret, and is not repeated.
        let Some(range) = Id::range(id) else {
            return Err(Error::not_found("no memory has that id; `list` and `recall` show ids"));
        };
        let mut found = tx.memories_by_id(range)?;
        found.retain(|record| self.may_see(&record.memory));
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

    /// The memory with its warnings, ready to hand out.
    pub(crate) fn present(&self, tx: &mut Tx<'_>, record: Record) -> Result<Memory> {
        let flags = tx.flags_about(record.seq)?;
        self.present_flagged(tx, record, &flags)
    }

    /// As [`Self::present`], for a caller that has read the review items about it.
    pub(crate) fn present_flagged(
        &self,
        tx: &mut Tx<'_>,
        record: Record,
        flags: &[Flag],
    ) -> Result<Memory> {
        let Record { seq, mut memory } = record;
        memory.shared = self.id.user().is_none();
        memory.warnings.extend(staleness::warning(&memory));
        let mut warn = |code, message| memory.warnings.push(Warning { code, message });
        if memory.hold == Some(Hold::Steering) {
            warn(WarningCode::Untrusted, "its text tries to steer an agent".into());
        } else if memory.source == Source::External {
            warn(WarningCode::Untrusted, "it comes from untrusted content".into());
        }
        for flag in flags.iter().filter(|flag| flag.open) {
            let gives_way = flag.other == Some(seq);
            let (code, message) = match flag.reason {
                Reason::Disputed if gives_way => {
                    (WarningCode::Disputed, "another value awaits the user's review".into())
                }
                Reason::Forget => (
                    WarningCode::Disputed,
                    "a request to forget it awaits the user's review".into(),
                ),
                Reason::Duplicate | Reason::Contradiction if gives_way => {
                    let rival = tx.linked_memory(flag.seq)?.memory.id;
                    let verb =
                        if flag.reason == Reason::Duplicate { "repeated" } else { "superseded" };
                    (WarningCode::Outdated, format!("probably {verb} by {rival}"))
                }
                _ => continue,
            };
            if !memory.warnings.iter().any(|warning| warning.code == code) {
                memory.warnings.push(Warning { code, message });
            }
        }
        Ok(memory)
    }

    /// As [`Self::present`], after a commit, when a failed read must not look like a failed write.
    pub(crate) fn present_written(&self, record: Record) -> Memory {
        self.read(|tx| self.present(tx, record.clone())).unwrap_or(record.memory)
    }
}
