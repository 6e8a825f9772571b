//! Keeping the same thing from being queued twice in other words.

use crate::{
    commit::{Commit, Write, Written},
    domain::{Kind, Memory, Outcome, Result, Source, WritePolicy, Writer},
    language::wording,
};

/// The waiting memory that `offered` rewords, if that would have to wait beside it.
pub(super) fn twin(commit: &mut Commit<'_>, offered: &Write) -> Result<Option<Written>> {
    let new = &offered.new;
    let overreaches = new.is_standing() || commit.caller.settings.writes == WritePolicy::Review;
    let would_wait = new.source == Source::External || (new.writer == Writer::Agent && overreaches);
    if !would_wait
        || matches!(new.kind, Kind::Episode | Kind::Record)
        || offered.target(commit)?.is_some()
    {
        return Ok(None);
    }
    let standing = |memory: &Memory| {
        let Memory { kind, pinned, writer, replaces, source, .. } = *memory;
        (
            kind,
            pinned,
            writer,
            replaces,
            source == Source::External,
            memory.slot(),
            memory.project.clone(),
        )
    };
    let mut waiting = commit.tx().latest_held()?.into_iter();
    let twin = waiting.find(|other| {
        standing(&other.memory) == standing(new)
            && wording::is_rewording(&other.memory.text, &new.text)
    });
    // An agent is shown what it offered, and not the words that someone else gave.
    Ok(twin.map(|mut twin| {
        let Memory { id, status, hold, .. } = twin.memory;
        twin.memory = Memory { id, status, hold, ..new.clone() };
        Written::new(Outcome::Held, twin)
    }))
}
