//! What must hold of our own parsers for any input. `scripts/fuzz` searches for an exception with
//! coverage to guide it, and the tests try a seeded sample.

use jiff::{ZonedDateTime, civil::date, tz::TimeZone};

use crate::{
    domain::{Conditions, Draft, Role, model::list_in_reply},
    features::{
        anchors,
        capture::CaptureRequest,
        files, project, sync, task,
        team::TeamFile,
        transfer::{
            self,
            formats::{Content, Item, Reader},
        },
    },
    language::{dates, guard, naming, text, tokeniser, wording},
    policy::{Caller, path::FilePath},
};

/// A path that is accepted stays beneath the root, and has one spelling. A git remote loses its
/// credentials.
pub fn paths(spelled: &str) {
    files::fuzzing::command(spelled);
    text::local_path(spelled);
    let remote = project::normalise_remote(&format!("https://user:HIDDEN@{spelled}"));
    assert!(
        spelled.to_lowercase().contains("hidden") || !remote.unwrap_or_default().contains("hidden")
    );
    project::normalise_remote(spelled);
    let Ok(path) = FilePath::parse(spelled) else { return };
    let path = path.as_str();
    let mut names = path.split('/');
    assert_eq!([names.next(), names.next()], [Some(""), Some("memories")]);
    assert!(names.all(|name| !matches!(name, "" | "." | "..") && !name.contains('\\')));
    // Composing can lengthen a path, and so take it past the limit.
    assert!(FilePath::parse(path).map_or(true, |again| again.as_str() == path));
}

/// Days come in order, also at the ends of the calendar.
pub fn dates(said: &str) {
    let at = |year| date(year, 12, 28).to_zoned_datetime(TimeZone::UTC);
    let moments: [Result<ZonedDateTime, _>; 3] = [at(1), at(2026), at(9999)];
    for now in moments.iter().flatten() {
        let single = [dates::end(said, now), dates::period_in(said, now)];
        for span in dates::resolve(said, now).iter().chain(single.iter().flatten()) {
            assert!(span.from <= span.to, "{span:?}");
        }
    }
}

/// Whatever is read as conditions can be put to a memory, and is the same once it has been sent.
pub fn conditions(typed: &str) {
    let Ok(conditions) = typed.parse::<Conditions>() else { return };
    let fields = serde_json::from_str(typed).unwrap_or_default();
    conditions.hold_for(&caller().compose(Draft { fields, ..Draft::new(typed) }));
    let sent = serde_json::Value::from(conditions.clone());
    assert_eq!(Conditions::try_from(sent).ok(), Some(conditions));
}

/// Masking leaves no secret, and touches no text without one.
pub fn guard(said: &str) {
    let masked = guard::mask(said);
    assert_eq!(masked.is_some(), guard::find_secret(said).is_some());
    assert_eq!(masked.as_deref().and_then(guard::find_secret), None);
    guard::steers(said);
}

/// Whatever is wrong with a file is an item, under any name that hints at a format.
pub fn importers(input: &[u8]) {
    let reader = Reader { text_bytes: 200, ..Reader::default() };
    let caller = caller();
    let mut take = |item: Item| {
        if let Content::Line(line) = item.content {
            transfer::fuzzing::line(&caller, &line);
        }
        Ok(())
    };
    for name in ["a", "a.json", "a.jsonl", "a.md", "a.csv", "a.txt", "a.mdc", "a.af"] {
        assert!(reader.read(name, input, &mut take).is_ok());
    }
    task::fuzzing::harness_file(&String::from_utf8_lossy(input));
}

/// Taking out what a host has injected never adds to a message.
pub fn transcripts(input: &[u8]) {
    let Ok((conversation, _)) = CaptureRequest::read(input) else { return };
    for message in conversation.messages {
        assert!(wording::without_injected(&message.content).len() <= message.content.len());
    }
}

/// The input is read as a whole file, and line by line as if its checksum were right.
pub fn sync_files(input: &[u8]) {
    sync::fuzzing::file(input);
    let caller = caller();
    for line in String::from_utf8_lossy(input).lines() {
        sync::fuzzing::update(&caller, line);
    }
}

fn caller() -> Caller {
    let (space, actor, settings, clock, project, parent, admission) = Default::default();
    Caller { space, role: Role::Person, actor, project, parent, admission, settings, clock }
}

/// A team's file is a memory or an error, and what is shared reads back as it was.
pub fn team_files(text: &str) {
    let caller = caller();
    let Ok((memory, _)) = TeamFile { path: "a.md".into(), text: text.into() }.read(&caller) else {
        return;
    };
    let again = TeamFile::of(&memory).read(&caller).map(|(again, _)| again);
    assert!(again.is_ok_and(|again| (again.kind, again.why) == (memory.kind, memory.why)));
}

/// What is taken from a prompt, a command, an error or a model's reply was in it.
pub fn prompts(prompt: &str) {
    let gist = wording::gist(prompt).into_iter().flat_map(|gist| gist.own);
    let mut parts = (gist.chain(wording::own_paragraphs(prompt)))
        .chain(wording::finding(prompt))
        .chain(wording::proposal(prompt))
        .chain(naming::error_lines(prompt))
        .chain(anchors::mentions(prompt).map(|(_, name)| name));
    assert!(parts.all(|part| prompt.contains(part)));
    let _ = list_in_reply::<serde_json::Value>(prompt);
    assert!(wording::standing_instructions(prompt).iter().all(|rule| prompt.contains(rule)));
    assert!(tokeniser::words(prompt).iter().all(|word| prompt.get(word.span.clone()).is_some()));
    assert!(text::sentences(prompt).all(|sentence| prompt.contains(sentence)));
    wording::trigger(prompt);
    wording::is_small_talk(prompt);
    wording::is_confidential(prompt);
    wording::asks_to_forget(prompt);
    let (memory, action) = prompt.split_once('\n').unwrap_or((prompt, prompt));
    wording::differ_in_particulars(memory, action);
    naming::names_path(memory, action);
    naming::names_error(memory, &naming::error_lines(action));
    for command in naming::Script::parse(action).commands {
        command.named_in(memory);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    /// The pieces from which the fuzzer also builds, one to a line and in quotes.
    fn pieces() -> Vec<String> {
        let lines = include_str!("fuzzing.dict").lines();
        lines.map(|line| serde_json::from_str(&line.replace("\\x", "\\u00")).unwrap()).collect()
    }

    /// A seed that is no longer accepted would leave the fuzzer outside the format.
    #[test]
    fn the_seeds_in_our_own_formats_pass_the_gate() {
        let seed = |name| {
            let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/seeds");
            std::fs::read_to_string(format!("{seeds}/{name}.jsonl")).unwrap()
        };
        let caller = super::caller();
        for name in ["sync_files/memory", "sync_files/task", "sync_files/small"] {
            assert!(seed(name).lines().all(|line| super::sync::fuzzing::update(&caller, line)));
        }
        for name in ["importers/memory", "importers/task"] {
            assert!(seed(name).lines().all(|line| super::transfer::fuzzing::line(&caller, line)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 300,
            rng_seed: RngSeed::Fixed(9),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_parsers_keep_their_promises(
            parts in prop::collection::vec(prop_oneof![4 => select(pieces()), 1 => ".{0,3}"], 0..24),
        ) {
            let input = parts.concat();
            super::paths(&format!("/memories/{input}"));
            super::conditions(&input);
            super::dates(&input);
            super::guard(&input);
            super::importers(input.as_bytes());
            super::prompts(&input);
            super::sync_files(input.as_bytes());
            super::transcripts(input.as_bytes());
            super::team_files(&format!("---\nwhy: {input}\n---\n{input}"));
        }
    }
}
