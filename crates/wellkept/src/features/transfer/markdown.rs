//! Writing a whole space as Markdown, for a person to read.
//!
//! Stored text only ever appears in code blocks and code spans that it cannot close, so it never
//! becomes a heading, a link, an image or HTML. Records are laid out from their JSON form, so a
//! field that is added later is exported without a change here.

use serde::Serialize;
use serde_json::{Map, Value};

use super::export;
use crate::{
    commit::Exported,
    domain::{Kind, Result, Status},
    language::text,
    policy::Caller,
    store::{Record, Selection, Tx},
};

/// What the headings already say.
const IN_HEADINGS: &[&str] = &["id", "name", "kind", "status"];

/// What only the engine needs.
const INTERNAL: &[&str] = &["utc_offset", "undated", "valid_from", "revision_id", "parents"];

pub(super) fn write(
    tx: &mut Tx<'_>,
    caller: &Caller,
    project: Option<&str>,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    caller.require_person("read the whole of the memory")?;
    let owner = caller.space.user().map_or("everyone".into(), code_span);
    write(&format!("# The memory of {owner} in {}\n", code_span(caller.space.tenant())))?;
    write(&format!("Exported from Wellkept on {}.\n", caller.now().date()))?;
    for &status in Status::ALL {
        for &kind in Kind::ALL {
            let mut heading = Some(section_heading(status, kind));
            let (status, kind, project) = (Some(status), Some(kind), project.map(Some));
            tx.visit(Selection { status, kind, project, ..Selection::default() }, |tx, record| {
                heading.take().map_or(Ok(()), |heading| write(&heading))?;
                write(&memory_section(tx, caller, record)?)
            })?;
        }
    }
    for (number, id) in tx.task_ids(project)?.into_iter().enumerate() {
        if number == 0 {
            write("## Tasks\n")?;
        }
        let task = tx.task(id)?;
        write(&section(&format!("{} {id}", code_span(&task.name)), "goal", fields_of(&task)))?;
    }
    Ok(())
}

fn memory_section(tx: &mut Tx<'_>, caller: &Caller, record: Record) -> Result<String> {
    let heading = format!("{} {}", record.memory.said().date(), record.memory.id);
    let history = tx.versions(record.seq)?;
    let mut fields = fields_of(&Exported { history, ..export::gather(tx, caller, record)? });
    // An earlier version is shown by how it differs from the present one.
    if let Some(Value::Array(mut versions)) = fields.shift_remove("history") {
        for version in versions.iter_mut().filter_map(Value::as_object_mut) {
            version.retain(|name, value| {
                fields.get(name) != Some(value) && !INTERNAL.contains(&&**name)
            });
        }
        fields.insert("earlier_versions".into(), versions.into());
    }
    Ok(section(&heading, "text", fields))
}

fn section_heading(status: Status, kind: Kind) -> String {
    let kinds = match kind {
        Kind::Profile => "Profile",
        Kind::Rule => "Rules",
        Kind::Fact => "Facts",
        Kind::Procedure => "Procedures",
        Kind::Episode => "Episodes",
        Kind::Summary => "Summaries",
        Kind::File => "Files",
        Kind::Record => "Records",
    };
    match status {
        Status::Active => format!("## {kinds}\n"),
        Status::Pending => format!("## {kinds} awaiting review\n"),
        Status::Archived => format!("## {kinds} in the archive\n"),
    }
}

fn fields_of(record: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("records are structs with only string keys"),
    }
}

/// A record: its `main` field in a block of its own, and then the others as a list.
fn section(heading: &str, main: &str, mut fields: Map<String, Value>) -> String {
    let main = fields.shift_remove(main).unwrap_or_default();
    let mut out =
        format!("### {heading}\n\n{}\n", code_block(main.as_str().unwrap_or_default(), ""));
    fields.retain(|name, _| ![IN_HEADINGS, INTERNAL].concat().contains(&name.as_str()));
    list_fields(&mut out, "", &fields, false);
    out
}

/// With `users_own`, the names and values are a user's: all are shown, and none is taken as ours.
fn list_fields(out: &mut String, indent: &str, fields: &Map<String, Value>, users_own: bool) {
    for (name, value) in fields.iter().filter(|(_, value)| users_own || !is_blank(value)) {
        let label = if users_own { code_span(name) } else { name.replace('_', " ") };
        list_item(out, indent, &label, value, users_own || name == "fields");
    }
}

fn list_item(out: &mut String, indent: &str, label: &str, value: &Value, users_own: bool) {
    let deeper = format!("{indent}  ");
    *out += &format!("{indent}- {label}:");
    match value {
        Value::String(text) if text.contains('\n') => {
            *out += &format!("\n{}", code_block(text, &deeper));
        }
        Value::String(text) => *out += &format!(" {}\n", code_span(text)),
        Value::Object(fields) => {
            out.push('\n');
            list_fields(out, &deeper, fields, users_own);
        }
        Value::Array(items) => {
            out.push('\n');
            for (number, item) in (1..).zip(items) {
                list_item(out, &deeper, &number.to_string(), item, users_own);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => *out += &format!(" {value}\n"),
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::Number(_) | Value::String(_) => false,
    }
}

fn code_block(text: &str, indent: &str) -> String {
    let text = text::printable(text);
    let fence = fence_for(&text, 3);
    let lines = [fence.as_str()].into_iter().chain(text.lines()).chain([fence.as_str()]);
    lines.map(|line| format!("{indent}{line}\n")).collect()
}

fn code_span(text: &str) -> String {
    let text = text::printable(text).replace('\n', "\\n");
    let fence = fence_for(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks in a row than `text` has anywhere.
fn fence_for(text: &str, shortest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(shortest.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn stored_text_cannot_leave_its_block_or_span() {
        let record = json!({
            "text": "```\n# Heading\r<script>",
            "why": "`![x](y)",
            "pinned": false,
            "fields": {"a`\n# b": false, "note": "one\n```"},
        });
        let expected = [
            "### x\n\n````\n```\n# Heading\\u{d}<script>\n````\n",
            "- why: `` `![x](y) ``",
            "- fields:",
            "  - `` a`\\n# b ``: false",
            "  - `note`:\n    ````\n    one\n    ```\n    ````\n",
        ];
        assert_eq!(section("x", "text", fields_of(&record)), expected.join("\n"));
    }
}
