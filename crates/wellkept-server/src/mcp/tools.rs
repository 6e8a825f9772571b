//! Each tool: read the arguments, call the engine, and say what happened in few words.

use rmcp::model::JsonObject;
use serde::Deserialize;
use wellkept::{
    BriefingRequest, Conditions, Draft, Error, Id, Kind, Memory, Moment, Outcome, Query,
    Remembered, Result, Status, text, wrap,
};

use crate::{Handle, api};

/// Hosts cut a result off at about 25,000 tokens.
const MOST_HITS: usize = 50;

/// How much of a memory `read` gives at a time.
const PAGE_BYTES: usize = 40_000;

/// What a tool says.
pub(super) struct Reply {
    pub(super) text: String,
    /// The memory about which the call has left a question for the user.
    pub(super) in_question: Option<Id>,
}

pub(super) fn call(space: &Handle, tool: &str, arguments: JsonObject) -> Result<Reply> {
    let text = match tool {
        "recall" => recall(space, text::from_value(arguments.into())?),
        "remember" => return remember(space, arguments),
        "read" => read(space, text::from_value(arguments.into())?),
        "forget" => return forget(space, text::from_value(arguments.into())?),
        "restore" => restore(space, text::from_value(arguments.into())?),
        "briefing" => briefing(space, text::from_value(arguments.into())?),
        "task" => super::task::call(space, arguments)
            .map(|reply| with_warnings(vec![reply.text], &reply.warnings)),
        _ => Err(Error::invalid("no such tool")),
    }?;
    Ok(Reply { text, in_question: None })
}

#[derive(Deserialize)]
struct Recall {
    query: String,
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
    kind: Option<Kind>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    archived: bool,
    as_of: Option<Moment>,
    #[serde(rename = "where")]
    conditions: Option<Conditions>,
}

fn recall(space: &Handle, arguments: Recall) -> Result<String> {
    let mut query = Query::new(arguments.query);
    query.limit = arguments.limit.map(|limit| limit.min(MOST_HITS));
    query.offset = arguments.offset;
    query.kind = arguments.kind;
    query.tags = arguments.tags;
    query.archived = arguments.archived;
    query.as_of = arguments.as_of;
    query.conditions = arguments.conditions;
    let is_later_page = query.offset > 0;
    let recalled = space.recall(query)?;

    let mut lines = vec![match recalled.hits.as_slice() {
        [] if is_later_page => "Nothing more matches.".to_owned(),
        [] => "Nothing related is stored.".to_owned(),
        hits => wrap(hits.iter().map(wellkept::Hit::to_entry)),
    }];
    if recalled.more_matches > 0 {
        let (count, next) = (recalled.more_matches, arguments.offset + recalled.hits.len());
        lines.push(format!("At least {count} more matched; call again with `offset` {next}."));
    }
    if recalled.archived_matches > 0 {
        let count = recalled.archived_matches;
        lines.push(format!("Archived matches: {count}; set `archived` to see them."));
    }
    if recalled.waiting_matches > 0 {
        lines.push("Something on this already waits for the user in `wellkept review`; do not save it again.".into());
    }
    Ok(with_warnings(lines, &recalled.warnings))
}

fn remember(space: &Handle, mut arguments: JsonObject) -> Result<Reply> {
    // The project comes from the process or the request, never from what a model says.
    arguments.remove("project");
    let scope =
        arguments.remove("scope").map(|scope| scope.as_str().unwrap_or_default().to_lowercase());
    let is_homeless = space.project().is_none() && scope.as_deref() != Some("global");
    let space = match scope.as_deref() {
        None | Some("project" | "team") => space.clone(),
        Some("global") => space.global(),
        Some(_) => return Err(Error::invalid("`scope` is one of project, global and team")),
    };
    let Remembered { outcome, memory, supersedes, related, advice, warnings, .. } =
        space.remember(text::from_value::<Draft>(arguments.into())?)?;

    let id = memory.id;
    let mut lines = vec![match outcome {
        Outcome::Updated => format!("updated {id}: the old value is in history only."),
        Outcome::Unchanged => format!("unchanged {id}: this is already known."),
        Outcome::Kept => {
            format!("kept {id}: this value stands.\n{}", wrap([memory.to_brief_entry()]))
        }
        Outcome::Held => format!(
            "held {id}: it is not in use until the user approves it with `wellkept review`. Tell them."
        ),
        _ => format!("{outcome} {id}"),
    }];
    if matches!(outcome, Outcome::Added | Outcome::Updated) {
        lines.push(match &memory.project {
            Some(project) => format!("Saved for the project {}.", text::printable(project)),
            None if is_homeless && memory.kind != Kind::Profile => {
                "Saved for every project, since none is open here.".into()
            }
            None => "Saved for every project.".into(),
        });
    }
    if scope.as_deref() == Some("team") {
        lines.push(match space.share(id.as_str()) {
            Ok(_) => {
                "Proposed for the team; it is shared once the user agrees, in `wellkept review`."
                    .into()
            }
            Err(error) => format!("Not proposed for the team: {error}."),
        });
    }
    lines.extend(memory.dates.iter().map(|date| format!("Date: {date}")));
    if !supersedes.is_empty() {
        lines.push(
            "Retired as no longer true; if one still holds, call `restore` with its id:".into(),
        );
        lines.push(wrap(supersedes.iter().map(Memory::to_brief_entry)));
    }
    let marks = memory.warnings.iter().filter(|warning| warning.other.is_some());
    lines.extend(marks.map(|mark| format!("It is marked {mark}.")));
    if !related.is_empty() {
        lines.push("Related; if yours corrects one, call again with its id in `replaces`:".into());
        lines.push(wrap(related.iter().map(Memory::to_brief_entry)));
    }
    if related.iter().flat_map(|other| &other.warnings).any(|warning| warning.other == Some(id)) {
        lines
            .push("If one that is marked outdated still holds, call `restore` with its id.".into());
    }
    lines.extend(advice.iter().map(|advice| format!("Advice: {advice}")));
    let in_question = matches!(outcome, Outcome::Held | Outcome::Kept).then_some(id);
    Ok(Reply { text: with_warnings(lines, &warnings), in_question })
}

#[derive(Deserialize)]
struct Read {
    id: String,
    #[serde(default)]
    offset: usize,
}

fn read(space: &Handle, Read { id, offset }: Read) -> Result<String> {
    let mut memory = space.show(&id)?;
    let length = memory.text.len();
    let start = memory.text.floor_char_boundary(offset);
    let end = memory.text.floor_char_boundary(start + PAGE_BYTES);
    memory.text = memory.text[start..end].to_owned();
    let page = wrap([memory.to_entry()]);
    Ok(if end < length {
        format!("{page}\nThere is more: read with `offset` {end}.")
    } else {
        page
    })
}

#[derive(Deserialize)]
struct Forget {
    id: String,
    reason: String,
}

fn forget(space: &Handle, Forget { id, reason }: Forget) -> Result<Reply> {
    let Memory { id, status, .. } = space.forget(&id, api::Forget { reason: Some(reason) })?;
    let text = match status {
        Status::Archived => format!("archived {id}"),
        _ => format!("held {id}: it stays until the user agrees, in `wellkept review`. Tell them."),
    };
    Ok(Reply { text, in_question: (status != Status::Archived).then_some(id) })
}

#[derive(Deserialize)]
struct Restore {
    id: String,
}

fn restore(space: &Handle, Restore { id }: Restore) -> Result<String> {
    let Memory { id, status, .. } = space.restore(&id, api::Restore::default())?;
    Ok(match status {
        Status::Active => format!("restored {id}: it is in use."),
        _ => format!("held {id}: it waits for the user, in `wellkept review`. Tell them."),
    })
}

fn briefing(space: &Handle, request: BriefingRequest) -> Result<String> {
    let briefing = space.briefing(request)?;
    let text = match briefing.text.as_str() {
        "" if briefing.omitted == 0 => "Nothing is stored yet.".to_owned(),
        "" => format!("No room for any of {} memories; use recall.", briefing.omitted),
        _ => briefing.text,
    };
    Ok(with_warnings(vec![text], &briefing.warnings))
}

fn with_warnings(mut lines: Vec<String>, warnings: &[String]) -> String {
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.join("\n")
}
