//! Every text that a memory holds, for whatever must see all of them.

use serde_json::{Map, Value};

use super::{Anchor, DateSpan, Memory, Origin};

/// Lists a memory's text fields once for both kinds of borrow, the text itself first.
///
/// The patterns name every field and have no `..`, so a new field does not compile until it is
/// either listed here, where the gate sees it, or declared to hold no text.
macro_rules! text_fields {
    ($memory:expr, $iter:ident) => {{
        let Memory {
            text,
            key,
            title,
            why,
            applies,
            project,
            speaker,
            thread,
            reference,
            path,
            team,
            archived_because,
            tags,
            origin,
            anchors,
            dates,
            // Read as a whole, by `field_lines`.
            fields: _,
            // Made on reading, and never stored.
            warnings: _,
            id: _,
            kind: _,
            source: _,
            trigger: _,
            pinned: _,
            at: _,
            utc_offset: _,
            undated: _,
            said_again: _,
            expires: _,
            valid_from: _,
            valid_until: _,
            replaces: _,
            superseded_by: _,
            duplicate_of: _,
            condenses: _,
            status: _,
            hold: _,
            archived_by: _,
            writer: _,
            approved: _,
            shared: _,
            version: _,
            revision_id: _,
            parents: _,
            created: _,
            updated: _,
            last_used: _,
        } = $memory;
        let optional = [
            ("key", key),
            ("title", title),
            ("why", why),
            ("applies", applies),
            ("project", project),
            ("speaker", speaker),
            ("thread", thread),
            ("ref", reference),
            ("path", path),
            ("file name", team),
            ("reason", archived_because),
        ];
        std::iter::once(("text", text))
            .chain(
                optional
                    .into_iter()
                    .flat_map(|(name, field)| field.$iter().map(move |text| (name, text))),
            )
            .chain(tags.$iter().map(|tag| ("tag", tag)))
            .chain(dates.$iter().map(|DateSpan { phrase, from: _, to: _ }| ("date", phrase)))
            .chain(origin.$iter().flat_map(|Origin { uri, revision }| {
                std::iter::once(uri).chain(revision).map(|text| ("origin", text))
            }))
            .chain(anchors.$iter().flat_map(|anchor| {
                let Anchor {
                    name,
                    seen_in,
                    revision,
                    checkout,
                    changed_to,
                    renamed_to,
                    kind: _,
                    lost: _,
                } = anchor;
                let optional =
                    [seen_in, revision, checkout, changed_to, renamed_to].into_iter().flatten();
                std::iter::once(name).chain(optional).map(|text| ("anchor", text))
            }))
    }};
}

impl Memory {
    /// Each text with the name of its field, the text itself first. `fields` is not among them.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (&'static str, &String)> {
        text_fields!(self, iter)
    }

    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut String)> {
        text_fields!(self, iter_mut)
    }

    /// The size of all that its writer gave beside the text.
    pub(crate) fn detail_bytes(&self) -> usize {
        let details =
            self.texts().filter(|(field, _)| !["text", "project", "date"].contains(field));
        details.map(|(_, text)| text.len()).sum::<usize>() + field_lines(&self.fields).len()
    }
}

/// `fields` as `name: value` lines, so that the guards see each value beside its name, unescaped.
pub(crate) fn field_lines(fields: &Map<String, Value>) -> String {
    fields.iter().map(|(name, value)| field_line(name, value)).collect()
}

pub(crate) fn field_line(name: &str, value: &Value) -> String {
    match value {
        Value::String(text) => format!("{name}: {text}\n"),
        Value::Array(items) if !items.is_empty() => {
            // Only the first item is labelled, or a long name would be copied for each.
            let label = |place| if place == 0 { name } else { "" };
            items.iter().enumerate().map(|(place, item)| field_line(label(place), item)).collect()
        }
        Value::Object(entries) => format!("{name}\n{}", field_lines(entries)),
        other => format!("{name}: {other}\n"),
    }
}
