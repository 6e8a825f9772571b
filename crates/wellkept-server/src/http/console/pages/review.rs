//! The review queue.

use maud::{Markup, html};
use wellkept::{
    Error, ErrorCode, Memory, Reason, Result, ReviewItem, Space, Status, ThirdAnswer, text,
};

use crate::http::console::{Notice, Reply, Visit, layout, notice, rows, widgets};

/// As much of a value as fits on a button.
const NAME_BYTES: usize = 36;

pub fn show(visit: &Visit) -> Result<Reply> {
    let items = visit.space.review()?;
    let shown = &items[widgets::page_of(visit, items.len())];
    let focused = visit.row_to_focus(shown.len()).unwrap_or_default();
    let content = html! {
        (widgets::heading("Review", "What waits for your word. No answer destroys anything."))
        @if items.is_empty() {
            (widgets::empty("Nothing to review", html! {
                "Rules that an agent proposes, untrusted content, an agent's change to what you said, and memories that have gone stale will wait here."
            }))
        } @else {
            p.keys.quiet {
                kbd { "j" } kbd { "k" } " move " kbd { "a" } kbd { "r" } kbd { "b" } " press the first, second or third button "
                kbd { "u" } " undo"
            }
            @for (place, item) in shown.iter().enumerate() { (card(visit, item, place, place == focused)) }
            (widgets::pager(visit, items.len(), ["Older", "Newer"]))
        }
    };
    layout::page(visit, "Review", content)
}

fn card(visit: &Visit, item: &ReviewItem, place: usize, is_focused: bool) -> Markup {
    let (answers, [caption, other_caption]) = (answers(item), captions(item));
    // The rest of the message says what approving does, and here the buttons say that.
    let cause = item.message.rsplit_once(" Approving ").map_or(&*item.message, |(cause, _)| cause);
    let buttons = html! {
        @for memory in [&item.memory].into_iter().chain(&item.other) { (widgets::hidden("id", memory.id)) }
        (widgets::hidden("seen", versions(item)))
        (widgets::hidden("at", place))
        .row {
            @for ((answer, words), key) in answers.iter().zip(["a", "r", "b"]) {
                // Sharing writes into a repository, and a server has none.
                @if item.reason == Reason::Share && *answer == "approve" {
                    p.quiet { "To share it, run " code { "wellkept review approve " (item.id) } " in the repository." }
                } @else {
                    button name="do" value=(answer) data-key=(key) { (widgets::stored(words)) }
                }
            }
        }
    };
    html! {
        article.card.stack.item tabindex="-1" autofocus[is_focused] {
            h2 { (widgets::stored(cause)) }
            .pair {
                (side(visit, caption, &item.memory))
                @if let Some(other) = &item.other { (side(visit, other_caption, other)) }
            }
            @if let Some(proposal) = &item.proposal {
                @let advised = if proposal.approve { "approve" } else { "reject" };
                @for (_, words) in answers.iter().filter(|(answer, _)| *answer == advised) {
                    p.quiet {
                        "The language model suggests " strong { (widgets::stored(words)) } ": "
                        (widgets::stored(&proposal.because))
                    }
                }
            }
            (widgets::form(visit, &format!("/review/{}", item.id), buttons))
        }
    }
}

fn captions(item: &ReviewItem) -> [&'static str; 2] {
    match item.reason {
        Reason::Duplicate | Reason::Contradiction => ["One says", "The other says"],
        Reason::Conflict => ["The version that lost", "The current version"],
        _ if item.memory.status == Status::Pending => ["Proposed", "Stored now"],
        _ => ["Stored now", "The other"],
    }
}

/// All that an agent would be shown of a memory, since approving vouches for all of it.
fn side(visit: &Visit, caption: &str, memory: &Memory) -> Markup {
    let details = [
        ("Title", memory.title.as_ref()),
        ("Key", memory.key.as_ref()),
        ("Why", memory.why.as_ref()),
        ("Applies", memory.applies.as_ref()),
        ("Speaker", memory.speaker.as_ref()),
    ];
    html! {
        div {
            h3.caption { (caption) }
            a.text href=(rows::address(visit, memory.id)) {
                @if memory.text.trim().is_empty() { "No text" } @else { (widgets::stored(&memory.text)) }
            }
            @for (name, value) in details {
                @if let Some(value) = value { p.quiet { (name) ": " (widgets::stored(value)) } }
            }
            @for (name, value) in &memory.fields { p.quiet { (widgets::stored(&format!("{name}: {value}"))) } }
            (rows::labels(visit, memory))
        }
    }
}

/// The values of `do` that an item takes, each with words that name its outcome.
fn answers(item: &ReviewItem) -> Vec<(&'static str, String)> {
    let (approve, reject) = (item.choices.approve.clone(), item.choices.reject.clone());
    let names = item.other.as_ref().and_then(|other| names(&item.memory.text, &other.text));
    let keep = names.map(|names| names.map(|name| format!("Keep “{name}”")));
    let both = "Keep both".to_owned();
    match (item.third_answer(), keep) {
        (Some(ThirdAnswer::KeepOther), keep) => {
            let [this, other] = keep.unwrap_or(["Keep the first".into(), "Keep the second".into()]);
            vec![("approve", this), ("otherwise", other), ("reject", both)]
        }
        (third, keep) => {
            let [this, other] = keep.unwrap_or([approve, reject]);
            let third = third.map(|_| ("otherwise", both));
            [("approve", this), ("reject", other)].into_iter().chain(third).collect()
        }
    }
}

/// The few words that tell two texts apart, if there are any.
fn names(one: &str, other: &str) -> Option<[String; 2]> {
    let words = [one, other].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let [one, other] = &words;
    let start = one.iter().zip(other).take_while(|(one, other)| one == other).count();
    let ends = one[start..].iter().rev().zip(other[start..].iter().rev());
    let end = ends.take_while(|(one, other)| one == other).count();
    // Where one text only adds words to the other, the shorter has no name of its own.
    let (start, end) = if start + end < one.len().min(other.len()) { (start, end) } else { (0, 0) };
    let [one, other] = words.map(|words| {
        let name = words[start..words.len() - end].join(" ");
        text::shorten(name.trim_end_matches(['.', ',']), NAME_BYTES).into_owned()
    });
    (one != other).then_some([one, other])
}

/// What the person saw of both sides. An agent can go on editing either.
fn versions(item: &ReviewItem) -> String {
    format!("{} {}", item.memory.version, item.other.as_ref().map_or(0, |other| other.version))
}

pub fn decide(visit: &Visit) -> Result<Reply> {
    let notice = visit.once(&visit.ids()?, |space| {
        let Some(item) = space.review()?.into_iter().find(|item| item.id.as_str() == visit.id)
        else {
            return Ok(Notice::warning(
                "That item was settled meanwhile, so this answer changed nothing.",
            ));
        };
        if versions(&item) != visit.fields.text("seen") {
            return Err(Error::new(
                ErrorCode::Conflict,
                "it has changed since you saw it; look again",
            ));
        }
        Ok(visit.undoable(answer(space, &item, visit.fields.text("do"))?))
    })?;
    Ok(visit.done(notice))
}

/// Gives the answer, and says what came of it.
fn answer(space: &Space, item: &ReviewItem, answer: &str) -> Result<String> {
    let result = match answer {
        "approve" => space.approve(item.id.as_str(), Some(item.memory.version))?,
        "reject" => space.reject(item.id.as_str())?,
        "otherwise" => space.answer_otherwise(item)?,
        _ => return Err(Error::invalid("the form does not say what to do")),
    };
    let (standing, is_archived) = (notice::standing(&result), result.status == Status::Archived);
    let was_held = item.memory.status == Status::Pending;
    Ok(match (item.reason, answer) {
        (Reason::Duplicate | Reason::Contradiction, "reject") => "Kept both.".into(),
        (Reason::Duplicate | Reason::Contradiction, _) => {
            "Kept one, and archived the other.".into()
        }
        (_, "otherwise") => format!("Kept the stored one, and approved the other. {standing}"),
        (_, "reject") if is_archived => "Discarded the proposal, which no agent will see.".into(),
        (_, "reject") if was_held => "The file is back at the version that was in use.".into(),
        (_, "reject") => "Kept it as it is.".into(),
        (Reason::Forget | Reason::Stale, _) if is_archived => "Moved it to the archive.".into(),
        (Reason::Stale, _) => "It now names the new path.".into(),
        _ if item.other.is_some() => format!("Took it in the place of the other. {standing}"),
        _ => format!("Approved. {standing}"),
    })
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn two_values_are_named_by_the_words_in_which_they_differ() {
        for (one, other, expected) in [
            ("The editor is Helix.", "The editor is Vim.", Some(["Helix", "Vim"])),
            ("Uses tabs in Go", "Uses four spaces in Go", Some(["tabs", "four spaces"])),
            ("Never squash", "Never squash merges", Some(["Never squash", "Never squash merges"])),
            ("Sign tags", "Sign  tags", None),
        ] {
            assert_eq!(names(one, other), expected.map(|names| names.map(String::from)));
        }
    }
}
