//! What the buttons of a row, a selection or a memory's page do, and undoing it.

use std::collections::BTreeSet;

use maud::{Markup, html};
use wellkept::{BriefingRequest, Edit, Error, ErrorCode, Id, Memory, Result, Role, Space, Status};

use super::erase;
use crate::http::console::{
    Notice, Reply, Visit,
    notice::{self, counted, memories},
    widgets,
};

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Forget,
    Restore,
    /// Says that a memory which is marked as outdated still holds.
    Uphold,
    Pin,
    Unpin,
}

/// Does to each named memory what the pressed button says.
pub fn apply(visit: &Visit) -> Result<Reply> {
    let ids = visit.ids()?;
    let action = match visit.fields.text("do") {
        _ if ids.is_empty() => {
            return Err(Error::invalid("nothing is ticked, so nothing was done"));
        }
        "forget" => Action::Forget,
        "restore" => Action::Restore,
        "uphold" => Action::Uphold,
        "pin" => Action::Pin,
        "unpin" => Action::Unpin,
        "erase" => return Ok(Reply::Go(erase::address(visit))),
        _ => return Err(Error::invalid("the form does not say what to do")),
    };
    let notice = visit.once(&ids, |space| {
        let (mut changed, mut failures) = (Vec::new(), Vec::new());
        for id in &ids {
            match change(space, *id, action) {
                Ok(memory) => changed.extend(memory),
                Err(error) => failures.push(error),
            }
        }
        let mut text = Vec::new();
        if !changed.is_empty() {
            text.push(outcome(space, action, &changed)?);
        }
        let as_asked = ids.len() - changed.len() - failures.len();
        if as_asked > 0 {
            text.push(format!(
                "{} no change.",
                counted(as_asked, "memory needed", "memories needed")
            ));
        }
        if let Some(first) = failures.first() {
            text.push(format!("{} could not be changed: {first}.", memories(failures.len())));
        }
        let notice = visit.undoable(text.join(" "));
        let undo = notice.undo.filter(|_| !changed.is_empty());
        Ok(Notice { undo, is_warning: !failures.is_empty(), ..notice })
    })?;
    Ok(visit.done(notice))
}

/// The memory as the action leaves it; `None` if it was like that already.
fn change(space: &Space, id: Id, action: Action) -> Result<Option<Memory>> {
    let (id, mut edit) = (id.as_str(), Edit::default());
    let before = space.show(id)?;
    edit.pinned = Some(action == Action::Pin);
    let after = match action {
        Action::Forget => space.forget(id, None)?,
        Action::Restore | Action::Uphold => space.restore(id, None)?,
        Action::Pin | Action::Unpin => space.edit(id, edit)?,
    };
    let state = |memory: &Memory| {
        (memory.status, memory.pinned, memory.superseded_by, memory.warnings.clone())
    };
    Ok((state(&before) != state(&after)).then_some(after))
}

fn outcome(space: &Space, action: Action, changed: &[Memory]) -> Result<String> {
    let count = memories(changed.len());
    let unused = changed.iter().filter(|memory| !is_in_use(memory)).count();
    Ok(match (action, changed) {
        (Action::Forget, _) => format!("Moved {count} to the archive."),
        (Action::Uphold, _) => "It is no longer marked as outdated.".into(),
        (Action::Unpin, _) => format!("Unpinned {count}."),
        (Action::Pin, _) => pin_outcome(space, changed)?,
        (Action::Restore, [only]) => format!("Restored. {}", notice::standing(only)),
        (Action::Restore, _) if unused == 0 => format!("Restored {count}."),
        (Action::Restore, _) => {
            format!("Restored {count}, of which {unused} did not come into use.")
        }
    })
}

/// A pin does not always bring a memory into the briefing, so the briefing itself is asked.
fn pin_outcome(space: &Space, pinned: &[Memory]) -> Result<String> {
    let mut briefed = BTreeSet::new();
    for project in pinned.iter().map(|memory| memory.project.as_deref()).collect::<BTreeSet<_>>() {
        let space = project.map_or(Ok(space.clone()), |project| space.in_project(project))?;
        let delivered =
            space.limited_to(Role::Reader).briefing(&BriefingRequest::default())?.delivered;
        let is_given =
            |one: &&Memory| one.project.as_deref() == project && delivered.contains(&one.id);
        briefed.extend(pinned.iter().filter(is_given).map(|memory| memory.id));
    }
    let count = memories(pinned.len());
    Ok(match pinned {
        [only] if !is_in_use(only) => format!("Pinned. {}", notice::standing(only)),
        [_] if briefed.is_empty() => "Pinned, but the briefing has no room for it.".into(),
        [Memory { project: Some(_), .. }] => {
            "Pinned. It is in the briefing of its project only.".into()
        }
        [_] => "Pinned. The briefing now gives it in full.".into(),
        _ if briefed.len() == pinned.len() => format!("Pinned {count}."),
        _ => format!(
            "Pinned {count}. The briefing leaves out {}, which expired or found no room.",
            pinned.len() - briefed.len()
        ),
    })
}

fn is_in_use(memory: &Memory) -> bool {
    memory.status == Status::Active && memory.valid_until.is_none()
}

/// The fields of a form that puts an `earlier` value in the place of the `current` one.
pub(super) fn go_back_fields(current: &Memory, earlier: &Memory) -> Markup {
    html! {
        (widgets::hidden("id", current.id))
        (widgets::hidden("seen", current.version))
        (widgets::hidden("id", earlier.id))
        (widgets::hidden("version", earlier.version))
    }
}

/// The earlier value is a version of the same memory, or a memory that this one superseded.
pub fn go_back(visit: &Visit) -> Result<Reply> {
    let (ids, fields) = (visit.ids()?, &visit.fields);
    let (Some(current), Some(earlier)) = (ids.first(), ids.last()) else {
        return Err(Error::invalid("the form does not say what to go back to"));
    };
    let notice = visit.once(&ids, |space| {
        if Some(space.show(current.as_str())?.version) != fields.parsed("seen")? {
            let message = "it has changed since that page was shown, so nothing was done";
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let restore = || space.restore(earlier.as_str(), fields.parsed("version")?);
        if current == earlier {
            let standing = notice::standing(&restore()?);
            return Ok(visit.undoable(format!("Went back to the earlier version. {standing}")));
        }
        // The later value goes first, since it may hold the key.
        space.forget(current.as_str(), Some("undone"))?;
        let (then, is_warning) = match restore() {
            Ok(memory) => {
                (format!("and restored the earlier. {}", notice::standing(&memory)), false)
            }
            Err(error) => (format!("but could not restore the earlier: {error}."), true),
        };
        Ok(Notice { is_warning, ..visit.undoable(format!("Archived the later value, {then}")) })
    })?;
    Ok(visit.done(notice))
}

pub fn undo(visit: &Visit) -> Result<Reply> {
    visit.once(&[], |space| space.undo(visit.fields.text("change")))?;
    Ok(visit.done(Notice::new("Undone.")))
}
