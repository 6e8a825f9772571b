//! `claude-progress.txt`: the free-form log that a long-running agent keeps between sessions. Pure.
//!
//! A session's text becomes one progress note. What it labels as a next step, a decision or a
//! question becomes a note of that kind, so that a plan is never taken for something that happened.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use crate::domain::{Note, NoteKind};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The title of a session, once its decoration is gone.
static SESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:(?:session|iteration)(?:\s*:\s*|\s+#?|\s*[-–—(]\s*)\d|\[?\d{4}-\d\d-\d\d)")
});
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d{4}-\d\d-\d\d"));

/// A few words and a colon at the very start of a line, perhaps in bold.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\*\*)?(\p{L}[\p{L}' ]{0,40})(?:\*\*)?:(?:\*\*)?(?:\s+|$)"));

static KINDS: LazyLock<[(NoteKind, Regex); 3]> = LazyLock::new(|| {
    let next = r"(?i)^(?:(?:recommended|suggested) )?(?:next(?: steps?| up| session.*| tasks?)?|what's next|up next|to ?do|remaining(?: work)?)$";
    [
        (NoteKind::Next, pattern(next)),
        (NoteKind::Decision, pattern(r"(?i)^(?:\w+ )?decisions?(?: made)?$")),
        (NoteKind::Question, pattern(r"(?i)^(?:open )?questions?$")),
    ]
});

/// A note as the file has it.
#[derive(Debug, PartialEq)]
pub(super) struct Passage {
    pub(super) kind: NoteKind,
    pub(super) text: String,
    pub(super) date: Option<Date>,
}

#[derive(Default)]
struct Session {
    date: Option<Date>,
    progress: String,
    labelled: Vec<(NoteKind, String)>,
    /// Whether lines go to the last labelled part, and if so whether a heading opened it.
    within: Option<Opener>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opener {
    Heading,
    Label,
}

/// The notes in a log, the oldest first.
pub(super) fn parse(log: &str) -> Vec<Passage> {
    let log = log.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut sessions, mut session, mut fenced) = (Vec::new(), Session::default(), false);
    for line in log.lines().map(str::trim_end) {
        fenced ^= line.trim_start().starts_with("```");
        let title = line.trim_matches(['#', '-', '=', '*', '_', ' ']);
        if fenced || line.is_empty() {
            session.push(line);
        } else if title.is_empty() {
            session.within = session.within.filter(|_| session.has_empty_part());
        } else if !line.starts_with([' ', '\t']) && !is_bullet(line) && SESSION.is_match(title) {
            let date = date_in(title).or(session.date);
            sessions.push(std::mem::replace(&mut session, Session { date, ..Session::default() }));
            if title.parse::<Date>().is_err() || title.len() > "2000-01-01".len() {
                session.push(title);
            }
        } else {
            session.read(line, title);
        }
    }
    sessions.push(session);
    // Some people write the newest session at the top.
    let dates: Vec<_> = sessions.iter().filter_map(|session| session.date).collect();
    if dates.first() > dates.last() {
        sessions.reverse();
    }
    sessions.into_iter().flat_map(Session::into_passages).collect()
}

impl Session {
    fn read(&mut self, line: &str, title: &str) {
        let opening = match LABEL.captures(line).map(|found| found.extract()) {
            _ if line.starts_with('#') => Some((Opener::Heading, title.trim_end_matches(':'), "")),
            Some((whole, [label])) => Some((Opener::Label, label.trim(), &line[whole.len()..])),
            None => kind_of(title).filter(|_| !is_bullet(line)).map(|_| (Opener::Label, title, "")),
        };
        let Some((opener, label, rest)) = opening else { return self.push(line) };
        if let Some(kind) = kind_of(label) {
            self.labelled.push((kind, rest.to_owned()));
            self.within = Some(opener);
            return;
        }
        if label.eq_ignore_ascii_case("date") {
            self.date = date_in(rest).or(self.date);
        }
        let continues = ["why", "answer"].iter().any(|word| label.eq_ignore_ascii_case(word));
        if opener == Opener::Heading || (self.within == Some(Opener::Label) && !continues) {
            self.within = None;
        }
        self.push(line);
    }

    /// Whether a part has just been opened, so that a rule can only be its heading's underline.
    fn has_empty_part(&self) -> bool {
        self.labelled.last().is_some_and(|(_, text)| text.is_empty())
    }

    fn push(&mut self, line: &str) {
        let part = self.labelled.last_mut().filter(|_| self.within.is_some());
        part.map_or(&mut self.progress, |(_, text)| text).extend(["\n", line]);
    }

    fn into_passages(self) -> impl Iterator<Item = Passage> {
        let Self { date, progress, labelled, .. } = self;
        let parts = [(NoteKind::Progress, progress)].into_iter().chain(labelled);
        parts
            .map(move |(kind, text)| Passage { kind, text: text.trim().to_owned(), date })
            .filter(|passage| !passage.text.is_empty())
    }
}

fn is_bullet(line: &str) -> bool {
    line.starts_with("- ") || line.starts_with("* ")
}

fn kind_of(label: &str) -> Option<NoteKind> {
    KINDS.iter().find(|(_, pattern)| pattern.is_match(label)).map(|(kind, _)| *kind)
}

fn date_in(text: &str) -> Option<Date> {
    DATE.find(text)?.as_str().parse().ok()
}

/// A note with its reason and its answer, as the file has it.
pub(super) fn words(note: &Note) -> String {
    let mut words = note.text.clone();
    words.extend(note.why.iter().map(|why| format!("\nWhy: {why}")));
    words.extend(note.answer.iter().map(|answer| format!("\nAnswer: {answer}")));
    words
}

/// Notes as sessions that [`parse`] reads back.
pub(super) fn write<'a>(notes: impl Iterator<Item = &'a Note>) -> String {
    let (mut log, mut day) = (String::new(), String::new());
    for note in notes {
        let written = note.at.strftime("%F").to_string();
        if note.kind == NoteKind::Progress || written != day {
            log += &format!("\n--- {written} ---\n");
            day = written;
        }
        let label = match note.kind {
            NoteKind::Progress => "",
            NoteKind::Decision => "Decision: ",
            NoteKind::Question => "Question: ",
            NoteKind::Next => "Next session should: ",
        };
        log.extend([label, &words(note), "\n"]);
    }
    log
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str) -> Vec<String> {
        let date = |date: Option<Date>| date.map_or("-".into(), |date| date.to_string());
        parse(log).into_iter().map(|p| format!("{} {} {}", date(p.date), p.kind, p.text)).collect()
    }

    #[test]
    fn labelled_sessions_keep_their_plans_apart_from_their_results() {
        let log = "--- Session 1: login ---\r\nDate: 2026-03-01\r\nNext session should: add\r\n  \
            logout\r\nStatus: COMPLETE\r\n***\r\n=== SESSION 2 ===\r\nAdded logout\r\n";
        let expected = [
            "2026-03-01 progress Session 1: login\nDate: 2026-03-01\nStatus: COMPLETE",
            "2026-03-01 next add\n  logout",
            "2026-03-01 progress SESSION 2\nAdded logout",
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn markdown_with_the_newest_session_first_reads_in_order() {
        let log = "## 2026-03-02\n### Next Steps\n- Ship\nNote: soon\n### Done\n- Tests\n\
            ## 2026-03-01\n**Key decisions:** SQLite\n```\n# Next\n```";
        let expected = [
            "2026-03-01 decision SQLite\n```\n# Next\n```",
            "2026-03-02 progress ### Done\n- Tests",
            "2026-03-02 next - Ship\nNote: soon",
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn plain_prose_is_one_note() {
        assert_eq!(read("Session handling works.\n"), ["- progress Session handling works."]);
    }
}
