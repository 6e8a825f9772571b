//! Markdown notes: plain ones, and those of Claude Code, basic-memory, Obsidian, Hermes and Cursor.
//!
//! A section is a memory, which begins with its note's name and its headings so that it says what it is about. A topic
//! file of Claude Code holds one fact, and stays whole.

use std::{
    io::{BufRead, Read},
    path::Path,
};

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::{
    Format, PASSAGE_BYTES, PIECE_BYTES, Place, Sink, basic_memory, cursor,
    markup::{Fence, heading, is_embed, is_top_item, list_item},
    pasted, reasons, record, time,
};
use crate::{
    domain::{Draft, Error, Kind, Moment, Result},
    language::{front_matter, text, wording},
};

/// The index of a folder of Claude Code's memories.
const INDEX: &str = "MEMORY.md";

/// Joins a note's names and headings.
const TRAIL: &str = " › ";

const SHORT_BYTES: usize = 400;

/// Hermes puts this on a line between two entries.
const DIVIDER: &str = "§";

/// The kinds of memory that Claude Code keeps.
const CLAUDE_TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];

/// A section ends after this many lines that are memories by themselves, so that few are held.
const MOST_TAKEN: usize = 100_000;

/// The text under a heading.
#[derive(Default)]
struct Section<'a> {
    line: usize,
    /// The headings that it is under, the outermost first, with their levels.
    headings: Vec<(usize, &'a str)>,
    body: String,
    /// The numbered lines that were taken out of the body, to be read by themselves.
    taken: Vec<(usize, &'a str)>,
    /// Some of it was taken out, or there are sections below it.
    has_more: bool,
}

pub(super) fn read(
    place: Option<Place<'_>>,
    input: impl BufRead,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let source = match whole(input) {
        Ok(source) => source,
        Err(error) => return sink.fail(0, error),
    };
    sink.note = place.and_then(Place::id);
    let (mut matter, body) = front_matter::split(&source);
    let first_line = source[..source.len() - body.len()].lines().count() + 1;
    let format = sink.reader.format.unwrap_or_else(|| flavour(&matter, body));
    let user = matter.get("user_id").and_then(record::word);
    let is_topic = format == Format::ClaudeMemory && !matter.is_empty();
    let topic = is_topic.then(|| Topic::take(&mut matter));
    let is_rule = sink.name.to_lowercase().ends_with(".mdc") || matter.contains_key("alwaysApply");
    let rule = is_rule.then(|| cursor::Rule::take(&mut matter));
    let mut details = details(matter, place, sink)?;
    if let Some(topic) = topic {
        return topic
            .drafts(body, details)
            .try_for_each(|draft| sink.draft(0, user.as_deref(), Ok(draft)));
    }
    rule.into_iter().for_each(|rule| rule.describe(&mut details));
    // A rule's file is named for its author's sake, and its words stand by themselves.
    let place = place.filter(|_| !is_rule);
    Note { place, format, user, body, first_line }.read(details, sink)
}

/// Reads a note that stands inside another file, with the `details` that are given beside it.
pub(super) fn read_embedded(body: &str, details: Draft, sink: &mut Sink<'_>) -> Result<()> {
    Note { place: None, format: Format::Markdown, user: None, body, first_line: 1 }
        .read(details, sink)
}

/// A note, without its front matter.
struct Note<'a> {
    place: Option<Place<'a>>,
    format: Format,
    user: Option<String>,
    body: &'a str,
    first_line: usize,
}

impl Note<'_> {
    fn read(self, mut details: Draft, sink: &mut Sink<'_>) -> Result<()> {
        let Self { place, format, user, body, first_line } = self;
        let send = |sink: &mut Sink<'_>, line, draft| sink.draft(line, user.as_deref(), draft);
        let title = details.title.take();
        let subject = title.clone().or(place.map(Place::stem)).unwrap_or_else(|| "Note".to_owned());
        let is_pointer = |line: &str| {
            place.is_some_and(|Place { path, .. }| {
                path.ends_with(INDEX) && points_at_a_topic(line, path)
            })
        };
        let statement = |line: &str| {
            (format == Format::BasicMemory)
                .then(|| basic_memory::statement(line, &subject, &details))?
        };
        // A note that is nothing but a list is a list of memories.
        let is_list = title.is_none()
            && body.lines().all(|line| {
                line.trim().is_empty()
                    || is_pointer(line)
                    || (is_top_item(line) && statement(line).is_none())
            });
        let names = match (title, place) {
            (Some(title), _) => vec![title],
            (None, _) if format == Format::BasicMemory => vec![subject.clone()],
            (None, Some(place)) => place
                .names(body.trim_start().lines().next().and_then(heading).map(|(_, title)| title)),
            (None, None) => Vec::new(),
        };
        let (mut sent, mut pointers) = (0, 0);
        let takes = |line: &str| {
            is_pointer(line) || if is_list { is_top_item(line) } else { statement(line).is_some() }
        };
        sections(body, first_line, takes, |section| {
            let drafts = section.drafts(&names, &details);
            if drafts.is_empty() && !section.has_more && !section.headings.is_empty() {
                sink.warn(section.line, "passed over a heading that has nothing under it")?;
            }
            sent += drafts.len();
            drafts.into_iter().try_for_each(|draft| send(sink, section.line, Ok(draft)))?;
            for (number, line) in section.taken {
                if is_pointer(line) {
                    pointers += 1;
                    continue;
                }
                let item = || {
                    let Draft { mut text, at, .. } = pasted::draft(line, sink.reader)?;
                    if !names.is_empty() && !is_named_in(&text, &names) {
                        text = format!("{}: {text}", names.join(TRAIL));
                    }
                    Ok(Draft { text, at: at.or(details.at), ..details.clone() })
                };
                let draft = statement(line).map_or_else(item, Ok);
                send(sink, number, draft)?;
                sent += 1;
            }
            Ok(())
        })?;
        if pointers > 0 {
            sink.warn(
                0,
                format!("passed over the lines that only point at another note ({pointers})"),
            )
        } else if sent > 0 {
            Ok(())
        } else if let Some(draft) = properties(&names, details) {
            send(sink, 0, Ok(draft))
        } else {
            sink.warn(0, "it has no text")
        }
    }
}

/// The memory of a note that is only front matter, as a row of an Obsidian base is.
fn properties(names: &[String], mut details: Draft) -> Option<Draft> {
    let mut properties = std::mem::take(&mut details.fields);
    if properties.is_empty() && details.tags.is_empty() {
        return None;
    }
    properties.extend(
        (!details.tags.is_empty()).then(|| ("tags".to_owned(), details.tags.clone().into())),
    );
    let line = |(name, value): (String, Value)| match value {
        Value::Array(items) => format!(
            "{name}: {}",
            items.iter().filter_map(record::word).collect::<Vec<_>>().join(", ")
        ),
        value => format!("{name}: {}", record::word(&value).unwrap_or_else(|| value.to_string())),
    };
    let lines: Vec<_> =
        [names.join(TRAIL)].into_iter().chain(properties.into_iter().map(line)).collect();
    Some(Draft { text: lines.join("\n").trim().to_owned(), ..details })
}

fn whole(input: impl BufRead) -> Result<String> {
    let mut bytes = Vec::new();
    let read = input.take(PIECE_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("cannot be read", cause))? > PIECE_BYTES {
        return Err(Error::too_large(format!(
            "the note is over the limit of {PIECE_BYTES} bytes; split it"
        )));
    }
    Ok(text::from_bytes(bytes))
}

fn flavour(matter: &Map<String, Value>, body: &str) -> Format {
    let has = |key| matter.contains_key(key);
    let is_typed =
        CLAUDE_TYPES.iter().any(|kind| matter.get("type").is_some_and(|value| value == kind));
    if (has("name") || has("description")) && (is_typed || has("node_type")) {
        Format::ClaudeMemory
    } else if has("permalink") || body.lines().any(basic_memory::is_observation) {
        Format::BasicMemory
    } else {
        Format::Markdown
    }
}

/// What all the memories of a note share. Its date is the one it states, else the one that its name
/// begins with, else the day that it was last written.
fn details(
    matter: Map<String, Value>,
    place: Option<Place<'_>>,
    sink: &mut Sink<'_>,
) -> Result<Draft> {
    let mut details = match record::details(matter.clone(), sink.reader) {
        Ok(details) => details,
        Err(error) => {
            sink.warn(0, format!("its front matter was kept as it is, since {error}"))?;
            Draft { fields: matter, ..Draft::default() }
        }
    };
    // One key for all the sections would make each replace the one before.
    details.fields.extend(details.key.take().map(|key| ("key".to_owned(), key.into())));
    let written = || Timestamp::try_from(place?.path.metadata().ok()?.modified().ok()?).ok();
    details.at = details.at.or_else(|| place?.date()).or_else(|| written().map(Moment::from));
    details.kind = details.kind.or_else(|| place?.kind());
    details.reference = details.reference.or(place.map(Place::file_name));
    Ok(details)
}

/// What a topic file of Claude Code says about itself.
struct Topic {
    kind: Option<String>,
    description: Option<String>,
}

impl Topic {
    fn take(matter: &mut Map<String, Value>) -> Self {
        matter.shift_remove("node_type");
        let mut take = |key| matter.shift_remove(key).as_ref().and_then(record::word);
        Self { kind: take("type"), description: take("description").or_else(|| take("name")) }
    }

    /// Feedback is a fact and not a rule, since a model wrote it and no person has approved it.
    fn drafts(self, body: &str, mut details: Draft) -> impl Iterator<Item = Draft> {
        match self.kind {
            Some(kind) if kind == "user" => details.kind = Some(Kind::Profile),
            kind => details.tags.extend(kind),
        }
        let description = self.description.unwrap_or_default();
        let mut drafts = advice(if body.trim().is_empty() { &description } else { body }, &details);
        match &mut drafts[..] {
            [only] => only.title = only.title.take().or(Some(description)),
            several => several.iter_mut().for_each(|draft| {
                draft.fields.insert("description".into(), description.clone().into());
            }),
        }
        drafts.into_iter()
    }
}

fn advice(body: &str, details: &Draft) -> Vec<Draft> {
    let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let draft = |advice: reasons::Advice| Draft {
        text: advice.text.trim().to_owned(),
        why: filled(advice.why).or_else(|| details.why.clone()),
        applies: filled(advice.applies).or_else(|| details.applies.clone()),
        ..details.clone()
    };
    reasons::read(body).into_iter().map(draft).collect()
}

/// Cuts `body` at its headings, and hands `each` the sections as they end.
fn sections<'a>(
    body: &'a str,
    first_line: usize,
    takes: impl Fn(&str) -> bool,
    mut each: impl FnMut(Section<'a>) -> Result<()>,
) -> Result<()> {
    let mut section = Section { line: first_line, ..Section::default() };
    let mut fence = Fence::default();
    for (number, line) in (first_line..).zip(body.lines()) {
        let is_code = fence.covers(line);
        let heading = heading(line).filter(|_| !is_code);
        let is_divider = !is_code && line.trim() == DIVIDER;
        let is_full = is_divider
            || section.taken.len() >= MOST_TAKEN
            || (section.body.len() > PASSAGE_BYTES && line.is_empty());
        if heading.is_some() || is_full {
            let mut headings = section.headings.clone();
            headings.retain(|(outer, _)| heading.is_none_or(|(level, _)| *outer < level));
            section.has_more |= headings.len() == section.headings.len();
            headings.extend(heading);
            let next = Section {
                line: number,
                headings,
                has_more: heading.is_none(),
                ..Section::default()
            };
            each(std::mem::replace(&mut section, next))?;
        }
        match heading {
            Some(_) => {}
            None if is_divider || (!is_code && is_embed(line)) => {}
            None if !is_code && takes(line) => {
                section.taken.push((number, line));
                section.has_more = true;
            }
            None => section.body.extend([line, "\n"]),
        }
    }
    each(section)
}

impl Section<'_> {
    fn drafts(&self, names: &[String], details: &Draft) -> Vec<Draft> {
        let names =
            if self.headings.is_empty() && is_named_in(&self.body, names) { &[] } else { names };
        let mut trail: Vec<_> = names
            .iter()
            .map(String::as_str)
            .chain(self.headings.iter().map(|(_, title)| *title))
            .collect();
        trail.dedup();
        let trail = trail.join(TRAIL);
        if !self.body.contains(char::is_alphanumeric) {
            // A heading with nothing under it is kept if it is a sentence, and not just a label.
            let says =
                self.headings.last().is_some_and(|(_, title)| title.split_whitespace().count() > 2);
            let draft = Draft { text: trail, ..details.clone() };
            return Vec::from_iter((says && !self.has_more).then_some(draft));
        }
        let dated = self.headings.iter().rev().find_map(|(_, title)| date_in(title));
        let mut drafts = advice(&self.body, &Draft { at: dated.or(details.at), ..details.clone() });
        for draft in drafts.iter_mut().filter(|_| !trail.is_empty()) {
            draft.text.insert_str(0, &format!("{trail}\n"));
        }
        drafts
    }
}

/// Whether a short text says by itself what its note is about.
fn is_named_in(text: &str, names: &[String]) -> bool {
    text.len() < SHORT_BYTES && names.iter().all(|name| wording::coverage(name, text) >= 1.0)
}

/// The date that a heading is, or has as one of its words.
fn date_in(heading: &str) -> Option<Moment> {
    let bare = |text| str::trim_matches(text, |letter: char| !letter.is_alphanumeric());
    let as_a_whole = time::read(bare(heading), None).ok();
    as_a_whole.or_else(|| heading.split(' ').find_map(|word| bare(word).parse().ok()))
}

/// Whether a line of the index is `- [Title](file.md) — hint`, and that file is there.
fn points_at_a_topic(line: &str, index: &Path) -> bool {
    let link = list_item(line).and_then(|item| item.strip_prefix('[')?.split_once("]("));
    let target = link.and_then(|(_, rest)| rest.split_once(')')).map(|(target, _)| target);
    let is_below = |target: &&str| !target.contains("..") && Path::new(target).is_relative();
    target.filter(is_below).is_some_and(|target| index.with_file_name(target).is_file())
}
