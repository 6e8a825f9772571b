//! What must hold of our own parsers for any input. `scripts/fuzz` searches for an exception with
//! coverage to guide it, and the tests try a seeded sample.

use jiff::{ZonedDateTime, civil::date, tz::TimeZone};

use crate::{
    domain::{Conditions, Draft, Role},
    features::{capture::CaptureRequest, team::TeamFile, transfer::formats::Reader},
    language::{dates, guard, text, tokeniser, wording},
    policy::{Caller, path::FilePath},
};

/// A path that is accepted stays beneath the root, and has one spelling.
pub fn paths(spelled: &str) {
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
    for name in ["a", "a.json", "a.jsonl", "a.md", "a.csv", "a.txt", "a.mdc", "a.af"] {
        assert!(reader.read(name, input, &mut |_| Ok(())).is_ok());
    }
    let _ = CaptureRequest::read(input);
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

/// What is taken from a prompt was in it.
pub fn prompts(prompt: &str) {
    assert!(wording::standing_instructions(prompt).iter().all(|rule| prompt.contains(rule)));
    assert!(tokeniser::words(prompt).iter().all(|word| prompt.get(word.span.clone()).is_some()));
    assert!(text::sentences(prompt).all(|sentence| prompt.contains(sentence)));
    wording::trigger(prompt);
    wording::is_small_talk(prompt);
    if let Some((older, newer)) = prompt.split_once('\n') {
        wording::differ_in_particulars(older, newer);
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
            super::team_files(&format!("---\nwhy: {input}\n---\n{input}"));
        }
    }
}
