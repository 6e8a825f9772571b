//! The shapes in which hosts, chat products and frameworks write a conversation's messages.

use serde_json::{Value, json};

use super::Message;
use crate::{
    domain::{Error, Moment, Result},
    language::text,
};

/// The flags with which Claude Code marks rows that neither the user nor their agent said.
const NOT_SAID: &[&str] = &["isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"];

pub(super) const NOT_CONTENT: &str = "expected a string or a list of blocks";

/// What one JSON value of a conversation's file is.
pub(super) enum Row {
    Said(Message),
    /// What Codex sent to its model. Other rows repeat it without the host's additions, if there are any.
    Sent(Message),
    /// One of the conversations in an export.
    Conversation {
        thread: Option<String>,
        messages: Vec<Message>,
    },
    /// It is of a known format, but nobody said it.
    Bookkeeping,
    /// No known format has such a message.
    Other,
}

/// The name of the conversation, if `row` gives it.
pub(super) fn thread(row: &Value) -> Option<&str> {
    let codex = row["payload"]["id"].as_str().filter(|_| row["type"] == "session_meta");
    let names = [&row["sessionId"], &row["thread"], &row["data"]["sessionId"]];
    names.into_iter().find_map(Value::as_str).or(codex)
}

pub(super) fn read(mut row: Value) -> Result<Row> {
    let kind = row["type"].as_str().unwrap_or_default().trim().to_lowercase();
    match kind.as_str() {
        _ if row["mapping"].is_object() => Ok(chatgpt(&row)),
        _ if row["chat_messages"].is_array() => Ok(claude_ai(&row)),
        _ if row["agents"].is_array() && row["blocks"].is_array() => Ok(letta(&row)),
        _ if row.get("role").is_some() => plain(row),
        _ if ["mapping", "chat_messages"].iter().any(|key| row.get(key) == Some(&Value::Null)) => {
            Ok(Row::Conversation { thread: None, messages: Vec::new() })
        }
        "user" | "assistant" if row.get("message").is_some() => claude_code(row),
        "attachment" => Ok(queued(&row)),
        "event_msg" | "response_item" => Ok(codex(&row)),
        "constructor" if row["kwargs"].is_object() => {
            let class =
                row["id"].as_array().and_then(|path| path.last()?.as_str()).unwrap_or_default();
            let role = class.trim_end_matches("Chunk").trim_end_matches("Message").to_owned();
            with_role(&role, row["kwargs"].take())
        }
        "human" | "ai" | "system" | "tool" if row["data"].is_object() => {
            with_role(&kind, row["data"].take())
        }
        "user" | "human" | "ai" | "assistant" => with_role(&kind, row),
        "gemini" => with_role("model", row),
        // Copilot's.
        "user.message" | "assistant.message" => {
            let role = kind.trim_end_matches(".message");
            Ok(Row::Said(message(role, &row["data"]["content"], &row["timestamp"])))
        }
        "session_meta" | "session.start" | "queue-operation" => Ok(Row::Bookkeeping),
        // Gemini CLI's.
        _ if ["$set", "projectHash"].iter().any(|key| row.get(key).is_some()) => {
            Ok(Row::Bookkeeping)
        }
        "" if thread(&row).is_none() => Err(Error::invalid("there is no `role`")),
        _ => Ok(Row::Other),
    }
}

/// Letta's agent file, with the messages of each agent in turn.
fn letta(file: &Value) -> Row {
    let agents = file["agents"].as_array().into_iter().flatten();
    let messages = agents.flat_map(|agent| agent["messages"].as_array().into_iter().flatten());
    let read =
        |one: &Value| Some(message(one["role"].as_str()?, &one["content"], &one["created_at"]));
    Row::Conversation { thread: None, messages: messages.filter_map(read).collect() }
}

fn with_role(role: &str, mut message: Value) -> Result<Row> {
    message["role"] = role.into();
    plain(message)
}

/// A message with `role` and `content`, as chat APIs have it.
fn plain(mut message: Value) -> Result<Row> {
    let content = message.get_mut("content").map(Value::take);
    let mut message: Message = text::from_value(with_time(message))?;
    match content.map(text_of) {
        Some(Some(content)) => message.content = content,
        Some(None) => return Err(Error::invalid(format!("`content`: {NOT_CONTENT}"))),
        // A call of a tool has no content, but words under another name must not be lost unseen.
        None if message.is_by_user() => return Err(Error::invalid("there is no `content`")),
        None => {}
    }
    Ok(Row::Said(message))
}

/// `message` with its time under `at`, and in words.
pub(super) fn with_time(mut message: Value) -> Value {
    let Some(fields) = message.as_object_mut() else { return message };
    let stated = ["at", "timestamp"].map(|name| fields.remove(name)).into_iter().flatten();
    let at = stated.into_iter().find(|at| !at.is_null());
    let read = at.as_ref().or(fields.get("created_at")).and_then(moment);
    // A time that was stated and cannot be read is left for the error to name.
    fields.extend(read.map(|at| json!(at)).or(at).map(|at| ("at".to_owned(), at)));
    message
}

/// A time in words, or in seconds or milliseconds since 1970.
fn moment(at: &Value) -> Option<Moment> {
    /// As seconds this is the year 5138, and as milliseconds 1973.
    const FEWEST_MILLISECONDS: f64 = 1e11;
    let Some(count) = at.as_f64() else { return at.as_str()?.parse().ok() };
    let seconds = if count < FEWEST_MILLISECONDS { count } else { count / 1000.0 };
    jiff::Timestamp::from_second(seconds as i64).ok().map(Moment::from)
}

fn message(role: &str, content: &Value, at: &Value) -> Message {
    Message { at: moment(at), ..Message::new(role, text_of(content.clone()).unwrap_or_default()) }
}

fn is_not_said(row: &Value) -> bool {
    NOT_SAID.iter().any(|flag| row[flag] == true) || row["promptSource"] == "system"
}

fn claude_code(mut row: Value) -> Result<Row> {
    if is_not_said(&row) {
        return Ok(Row::Bookkeeping);
    }
    if let Some(words) =
        row["message"]["content"].as_array().and_then(|blocks| blocks.iter().find_map(refusal))
    {
        return Ok(Row::Said(message("user", &words.into(), &row["timestamp"])));
    }
    if !row["toolUseResult"].is_null() {
        return Ok(Row::Bookkeeping);
    }
    let Value::Object(mut message) = row["message"].take() else {
        return Err(Error::invalid("there is no `message`"));
    };
    message.insert("at".into(), row["timestamp"].take());
    plain(message.into())
}

/// What the user typed in refusing a tool's call. The host reports it as the call's error, and no
/// error of a tool's own begins like that.
fn refusal(block: &Value) -> Option<String> {
    let report = text_of(block.get("content").filter(|_| block["is_error"] == true)?.clone())?;
    let (notice, words) = report.split_once("the user said:")?;
    notice.starts_with("The user doesn").then(|| words.trim().to_owned())
}

/// What the user typed while Claude Code was at work.
fn queued(row: &Value) -> Row {
    let attachment = &row["attachment"];
    let is_typed = attachment["type"] == "queued_command"
        && attachment["commandMode"].as_str().is_none_or(|mode| mode == "prompt")
        && !is_not_said(row)
        && !is_not_said(attachment);
    if is_typed {
        Row::Said(message("user", &attachment["prompt"], &row["timestamp"]))
    } else {
        Row::Bookkeeping
    }
}

fn codex(row: &Value) -> Row {
    let (payload, at) = (&row["payload"], &row["timestamp"]);
    let item = &payload["item"];
    let words = if item["content"].is_null() { &item["text"] } else { &item["content"] };
    match (payload["type"].as_str().unwrap_or_default(), item["type"].as_str()) {
        ("item_started", _) => Row::Bookkeeping,
        (_, Some("UserMessage")) => Row::Said(message("user", words, at)),
        (_, Some("AgentMessage")) => Row::Said(message("assistant", words, at)),
        ("user_message", _) => Row::Said(message("user", &payload["message"], at)),
        ("agent_message", _) => Row::Said(message("assistant", &payload["message"], at)),
        ("message", _) => {
            let is_hosts = |block: &&Value| {
                block["text"]
                    .as_str()
                    .is_some_and(|text| text.starts_with('<') || text.starts_with("# AGENTS.md"))
            };
            let blocks = payload["content"].as_array().into_iter().flatten();
            let own = blocks.filter(|block| !is_hosts(block)).cloned().collect();
            Row::Sent(message(payload["role"].as_str().unwrap_or("system"), &own, at))
        }
        _ => Row::Bookkeeping,
    }
}

/// The messages are a tree. The way up from the current one leaves out the abandoned branches.
fn chatgpt(conversation: &Value) -> Row {
    let (nodes, mut messages) = (&conversation["mapping"], Vec::new());
    let all = || nodes.as_object().into_iter().flatten().map(|(_, node)| node);
    let time = |node: &&Value| node["message"]["create_time"].as_f64().unwrap_or_default() as i64;
    let last = conversation["current_node"]
        .as_str()
        .and_then(|id| nodes.get(id))
        .or_else(|| all().max_by_key(time));
    let way_up = std::iter::successors(last, |node| nodes.get(node["parent"].as_str()?));
    // A damaged file could make a circle of it.
    for said in way_up.take(all().count()).map(|node| &node["message"]) {
        if matches!(said["content"]["content_type"].as_str(), Some("text" | "multimodal_text"))
            && said["metadata"]["is_visually_hidden_from_conversation"] != true
        {
            let at = if said["create_time"].is_null() {
                &conversation["create_time"]
            } else {
                &said["create_time"]
            };
            messages.push(message(
                said["author"]["role"].as_str().unwrap_or("system"),
                &said["content"]["parts"],
                at,
            ));
        }
    }
    messages.reverse();
    let id = conversation["conversation_id"].as_str().or(conversation["id"].as_str());
    Row::Conversation { thread: id.map(Into::into), messages }
}

fn claude_ai(conversation: &Value) -> Row {
    let read = |said: &Value| {
        let has_blocks = said["content"].as_array().is_some_and(|blocks| !blocks.is_empty());
        let role = said["sender"].as_str().unwrap_or("system");
        message(role, &said[if has_blocks { "content" } else { "text" }], &said["created_at"])
    };
    let messages =
        conversation["chat_messages"].as_array().into_iter().flatten().map(read).collect();
    Row::Conversation { thread: conversation["uuid"].as_str().map(Into::into), messages }
}

/// The text of a message's content. Blocks of any other type, such as a tool's result, are dropped.
pub(super) fn text_of(content: Value) -> Option<String> {
    let of_block = |mut block: Value| {
        let is_text = match block["type"].as_str() {
            Some(kind) => matches!(kind, "text" | "Text" | "input_text" | "output_text"),
            None => {
                block["text"].is_string()
                    && block["thought"] != true
                    && block["content_type"].is_null()
            }
        };
        let text = if is_text { block["text"].take() } else { block };
        text.is_string().then(|| text_of(text))?
    };
    match content {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text),
        Value::Array(blocks) => {
            let texts = blocks.into_iter().filter_map(of_block);
            Some(texts.reduce(|all, text| all + "\n" + &text).unwrap_or_default())
        }
        _ => None,
    }
}
