//! Adding a memory.

use maud::{Markup, html};
use wellkept::{Draft, Error, Kind, Outcome, Remembered, Result};

use super::memories;
use crate::http::console::{Notice, Reply, Visit, notice, rows, widgets};

/// Its fields are named apart from the filters, since it is sent to the filtered page.
pub(super) fn form(visit: &Visit, refusal: Option<&Error>) -> Result<Markup> {
    let fields = &visit.fields;
    let project = if refusal.is_some() { fields.text("in") } else { fields.text("project").trim() };
    let content = html! {
        (widgets::text_area("What to remember", "text", 2, fields.text("text")))
        label { "Why" input name="why" value=(fields.text("why")); }
        .row {
            (widgets::select(("Kind", "as"), &[], widgets::KINDS, fields.text("as")))
            (widgets::project_input(visit, "in", project)?)
            label { "Holds until" input type="date" name="expires" value=(fields.text("expires")); }
        }
    };
    let refusal = refusal.map(|error| widgets::stored(&notice::sentence(error)));
    Ok(widgets::draft_form(visit, ("Add a memory", "new"), refusal, content))
}

pub fn save(visit: &Visit) -> Result<Reply> {
    let fields = &visit.fields;
    let saved = visit.once(&[], |space| {
        let mut draft = Draft::new(fields.text("text"));
        (draft.kind, draft.expires) = (fields.parsed("as")?, fields.parsed("expires")?);
        draft.why = fields.given("why").map(Into::into);
        let kind = draft.kind.unwrap_or_default();
        let known = space.projects()?;
        let saved = visit.in_project(space, "in")?.remember(draft)?;
        let mut said = outcome(&saved, kind);
        if let Some(project) = &saved.memory.project
            && known.iter().all(|other| other.name != *project)
        {
            said += &format!(" It is the first in the project {project}.");
        }
        Ok((Notice::new(said), saved.memory.id))
    });
    Ok(match saved {
        Ok((notice, id)) => Reply::Done(notice, rows::address(visit, id)),
        Err(error) => Reply::Refused(memories::page(visit, Some(&error))?),
    })
}

fn outcome(Remembered { outcome, memory, supersedes, .. }: &Remembered, asked: Kind) -> String {
    let what = match outcome {
        Outcome::Unchanged if memory.kind != asked => format!(
            "No {asked} was added: these words are already stored with the kind {}, which Edit can change.",
            memory.kind
        ),
        Outcome::Unchanged => "That was already known, so nothing was added.".into(),
        Outcome::Updated if asked == Kind::Rule => {
            "These words were stored already, and are now a rule.".into()
        }
        Outcome::Updated => format!("Saved as a new version of this {}.", memory.kind),
        Outcome::Kept => "This stored value was kept, and the new one is not in use.".into(),
        _ if supersedes.is_empty() => "Saved.".into(),
        _ if supersedes.len() == 1 => {
            format!("Saved, in the place of “{}”.", supersedes[0].heading())
        }
        _ => format!("Saved, in the place of {}.", notice::memories(supersedes.len())),
    };
    format!("{what} {}", notice::standing(memory))
}
