//! Editing a memory.
//!
//! Beside each field the form carries what it `was`, and only a field that differs from that is saved. So
//! what a browser cannot show exactly stays as it is, and so does what another tab has changed meanwhile.

use maud::{Markup, html};
use wellkept::{Edit, Error, ErrorCode, Kind, Memory, Result, Space, Status};

use super::memory;
use crate::http::console::{Notice, Reply, Visit, dates, notice, rows, widgets};

/// The name of each field, and its label.
const FIELDS: [(&str, &str); 9] = [
    ("text", "Text"),
    ("why", "Why"),
    ("applies", "Applies"),
    ("title", "Title"),
    ("key", "Key"),
    ("tags", "Tags"),
    ("kind", "Kind"),
    ("project", "Project"),
    ("expires", "Holds until"),
];

/// A memory as it is stored now, and the form that was sent about it, if any.
struct Editing<'a> {
    visit: &'a Visit,
    memory: &'a Memory,
}

impl Editing<'_> {
    /// The stored value of a field, as a browser would send it back untouched.
    fn stored(&self, name: &str) -> String {
        let Self { visit, memory } = self;
        let value = match name {
            "text" => Some(memory.text.clone()),
            "why" => memory.why.clone(),
            "applies" => memory.applies.clone(),
            "title" => memory.title.as_ref().map(|title| title.replace(['\r', '\n'], " ")),
            "key" => memory.key.clone(),
            "tags" => Some(memory.tags.join(", ")),
            "kind" => Some(memory.kind.to_string()),
            "project" => memory.project.clone(),
            _ => memory.expires.map(|end| dates::day_in(visit, memory, end).to_string()),
        };
        value
            .unwrap_or_default()
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\0', "\u{fffd}")
    }

    fn was(&self, name: &str) -> &str {
        self.visit.fields.text(&format!("was-{name}"))
    }

    /// What was typed into a field, if that changed it.
    fn typed(&self, name: &str) -> Option<&str> {
        Some(self.visit.fields.text(name)).filter(|typed| *typed != self.was(name))
    }

    /// Whether the field was changed here and, differently, somewhere else. Tags are merged instead.
    fn clashes(&self, name: &str) -> bool {
        let stored = self.stored(name);
        name != "tags"
            && stored != self.was(name)
            && self.typed(name).is_some_and(|typed| typed != stored)
    }

    fn edit(&self) -> Result<Edit> {
        let (fields, typed) = (&self.visit.fields, |name| self.typed(name).map(str::to_owned));
        let mut edit = Edit::default();
        (edit.text, edit.why, edit.applies) = (typed("text"), typed("why"), typed("applies"));
        (edit.title, edit.key, edit.project) = (typed("title"), typed("key"), typed("project"));
        edit.kind = self.typed("kind").map(str::parse).transpose()?;
        edit.expires = self.typed("expires").map(|_| fields.parsed("expires")).transpose()?;
        edit.tags =
            self.typed("tags").map(|typed| merge_tags(&self.memory.tags, self.was("tags"), typed));
        edit.if_version = Some(self.memory.version);
        Ok(edit)
    }
}

/// `stored` without the tags that were taken out of the field, and with those that were put in. An
/// imported tag may have a comma in it.
fn merge_tags(stored: &[String], was: &str, typed: &str) -> Vec<String> {
    let split = |list| str::split(list, ',').map(str::trim).collect::<Vec<_>>();
    let (was, typed) = (split(was), split(typed));
    let is_removed = |part: &str| was.contains(&part.trim()) && !typed.contains(&part.trim());
    let kept = stored.iter().filter(|tag| !tag.split(',').any(is_removed)).cloned();
    let parts_left = stored.iter().filter(|tag| tag.split(',').any(is_removed));
    let parts_left = parts_left.flat_map(|tag| tag.split(',')).filter(|part| !is_removed(part));
    let added = typed.iter().copied().filter(|tag| !was.contains(tag));
    kept.chain(parts_left.chain(added).map(|tag| tag.trim().to_owned())).collect()
}

pub(super) fn form(visit: &Visit, memory: &Memory, refusal: Option<&Error>) -> Result<Markup> {
    let editing = Editing { visit, memory };
    let typed = |name| editing.typed(name).filter(|_| refusal.is_some());
    let value = |name| typed(name).map_or_else(|| editing.stored(name), str::to_owned);
    // Whoever has been shown a clash may save over it.
    let was = |name| match typed(name) {
        Some(_) if !editing.clashes(name) => editing.was(name).to_owned(),
        _ => editing.stored(name),
    };
    let kinds =
        Kind::ALL.iter().filter(|kind| widgets::KINDS.contains(kind) || **kind == memory.kind);
    let content = html! {
        @for (name, _) in FIELDS { (widgets::hidden(&format!("was-{name}"), was(name))) }
        (widgets::text_area("Text", "text", 4, &value("text")))
        (widgets::text_area("Why", "why", 1, &value("why")))
        (widgets::text_area("Applies", "applies", 1, &value("applies")))
        .row {
            label { "Title" input name="title" value=(value("title")); }
            label { "Key" input name="key" value=(value("key")); }
            label { "Tags" input name="tags" value=(value("tags")); }
        }
        .row {
            (widgets::select(("Kind", "kind"), &[], kinds, &value("kind")))
            (widgets::project_input(visit, "project", &value("project"))?)
            label { "Holds until" input type="date" name="expires" value=(value("expires")); }
        }
    };
    let refusal = refusal.map(|error| {
        html! {
            p { (widgets::stored(&notice::sentence(error))) }
            @for (name, label) in FIELDS.iter().filter(|(name, _)| editing.clashes(name)) {
                p { strong { (label) " is now: " } (widgets::stored(&editing.stored(name))) }
            }
        }
    });
    Ok(widgets::draft_form(visit, ("Edit", memory.id.as_str()), refusal, content))
}

pub fn save(visit: &Visit) -> Result<Reply> {
    let id = visit.space.show(&visit.id)?.id;
    let saved = visit.once(&[id], |space| {
        let memory = &space.show(id.as_str())?;
        store(space, &Editing { visit, memory })
    });
    Ok(match saved {
        Ok((notice, None)) => visit.done(notice),
        Ok((notice, Some(other))) => Reply::Done(notice, rows::address(visit, other)),
        Err(error) => Reply::Refused(memory::page(visit, Some(&error))?),
    })
}

/// Also returns the memory that now has the edit, if that is another.
fn store(space: &Space, editing: &Editing<'_>) -> Result<(Notice, Option<wellkept::Id>)> {
    let Editing { visit, memory: before } = editing;
    if FIELDS.iter().any(|(name, _)| editing.clashes(name)) {
        let message = "nothing was saved, since someone changed the same field meanwhile; \
            save again to put yours in its place";
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    let after = space.edit(before.id.as_str(), editing.edit()?)?;
    let standing = notice::standing(&after);
    let stays_global = after.kind == Kind::Profile && visit.fields.given("project").is_some();
    let remark = if stays_global { " The profile belongs to no project." } else { "" };
    let notice = match after.status {
        Status::Pending if after.id != before.id => {
            Notice::new(format!("The memory is unchanged, and this is your edit. {standing}"))
        }
        _ if after.id != before.id => {
            visit.undoable("This memory already said that, and has taken the other's place.")
        }
        _ if after.version == before.version => {
            Notice::new(format!("Nothing was changed.{remark}"))
        }
        _ => visit.undoable(format!("Saved as version {}. {standing}{remark}", after.version)),
    };
    Ok((notice, Some(after.id).filter(|id| *id != before.id)))
}

#[cfg(test)]
mod tests {
    use super::merge_tags;

    #[test]
    fn tags_that_the_form_did_not_touch_stay_as_they_are() {
        let stored = ["Smith, Jo", "old", "from the other tab"].map(String::from);
        let merged = |typed| merge_tags(&stored, "Smith, Jo, old", typed);
        assert_eq!(merged("Smith, Jo, new"), ["Smith, Jo", "from the other tab", "new"]);
        assert_eq!(merged("Smith, old"), ["old", "from the other tab", "Smith"]);
    }
}
