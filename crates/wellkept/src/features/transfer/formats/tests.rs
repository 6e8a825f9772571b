use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{Format, *};
use crate::{domain::Error, language::front_matter};

fn items(reader: &Reader, name: &str, input: &[u8]) -> Vec<Item> {
    let mut items = Vec::new();
    let mut keep = |item| {
        items.push(item);
        Ok(())
    };
    reader.read(name, input, &mut keep).unwrap();
    items
}

/// Each item on a line: where it is, and its text or its message.
fn read(name: &str, input: impl AsRef<[u8]>) -> Vec<String> {
    let describe = |item: Item| match item.content {
        Content::Draft(draft) => format!("{} {}", item.at, draft.text),
        Content::Line(line) => format!("{} {line}", item.at),
        Content::Failure(error) => format!("{} failed: {error}", item.at),
        other => format!("{} {other:?}", item.at),
    };
    items(&Reader::default(), name, input.as_ref()).into_iter().map(describe).collect()
}

#[test]
fn dates_are_read_as_they_are_written() {
    for (written, expected) in [
        ("2026-03-04", "2026-03-04"),
        ("2026/3/4", "2026-03-04"),
        ("04.03.2026", "2026-03-04"),
        ("13/03/26", "2026-03-13"),
        ("3/13/2026 1:05 PM", "2026-03-13T13:05:00"),
        ("4-Mar-26", "2026-03-04"),
        ("Wednesday, March 4th, 2026 at 12:30 am", "2026-03-04T00:30:00"),
        ("4 August 2026", "2026-08-04"),
        ("Wed, 04 Mar 2026 10:00:00 +0100", "2026-03-04T10:00:00+01:00"),
        ("2026-03-04 10:00:00 UTC", "2026-03-04T10:00:00+00:00"),
        ("March 2026", "2026-03-01"),
        ("2026年3月4日", "2026-03-04"),
        ("1772618400", "2026-03-04T10:00:00+00:00"),
        ("1772618400000", "2026-03-04T10:00:00+00:00"),
    ] {
        assert_eq!(time::read(written, None).unwrap().to_string(), expected, "{written}");
    }
    for written in ["03/04/2026", "31/02/2026", "46085", "soon", "1.2.300", "4 March"] {
        assert!(time::read(written, None).is_err(), "{written}");
    }
    let ordered = |order| time::read("03/04/2026", Some(order)).unwrap().to_string();
    assert_eq!(ordered(DateOrder::DayFirst), "2026-04-03");
    assert_eq!(ordered(DateOrder::MonthFirst), "2026-03-04");
}

#[test]
fn a_bad_record_in_a_document_spoils_only_itself() {
    let document = "{\"results\": [\n{\"memory\": \"a ] \\\" },\"},\n{\"memory\": nope},\n{\"memory\": \"b \\ud83d\"},\n";
    assert_eq!(
        read("m.json", document),
        [
            "m.json:2 a ] \" },",
            "m.json:3 failed: not valid JSON: expected ident at column 13",
            "m.json:4 b \u{FFFD}",
            "m.json failed: the JSON ends early, so memories may be missing",
        ]
    );
}

#[test]
fn fences_and_comments_around_data_are_not_data() {
    assert_eq!(read("stdin", "```json\n[\n{\"memory\": \"Tea\"}\n]\n```\n"), ["stdin:3 Tea"]);
    assert_eq!(read("a.csv", "```csv\ntext,tags\n\n\nTea,food\n```\n"), ["a.csv:5 Tea"]);
    assert_eq!(
        read("a.json", "// exported\n{\n\"results\": [{\"memory\": \"Tea\"}]\n}"),
        ["a.json:1 Warning(\"passed over, since it is a comment\")", "a.json:3 Tea"]
    );
}

#[test]
fn a_user_is_the_same_however_an_accent_is_encoded() {
    let table = "user,text\nZo\u{EB},Tea\nZoe\u{308},Coffee\n";
    let users =
        items(&Reader::default(), "a.csv", table.as_bytes()).into_iter().map(|item| item.user);
    assert_eq!(users.flatten().collect::<Vec<_>>(), ["Zo\u{EB}"; 2]);
}

#[test]
fn a_list_is_read_as_it_arrives() {
    struct Endless(usize);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let record = br#"{"memory":"Drinks tea"},"#;
            for byte in &mut *buffer {
                *byte = record[self.0 % record.len()];
                self.0 += 1;
            }
            Ok(buffer.len())
        }
    }
    let input = br#"{"results":["#.chain(Endless(0));
    let stopped = Reader::default().read("stdin", input, &mut |item| match item.content {
        Content::Draft(draft) => Err(Error::invalid(draft.text)),
        other => panic!("{other:?}"),
    });
    assert_eq!(stopped.unwrap_err().to_string(), "Drinks tea");
}

#[test]
fn every_format_reads_alike_from_windows_and_from_gzip() {
    for (name, input) in [
        ("a.md", "---\nname: tea\ntype: user\n---\nCafé\n\n**Why:** habit\n"),
        ("a.md", "# Tea\n- [habit] Café\n"),
        ("a.csv", "text,date\n\"Café\nat ten\",2026-03-04\n"),
        ("a.txt", "[2026-03-04] - Café\n"),
        ("a.json", "[\n{\"memory\": \"Café\"}\n]\n"),
    ] {
        let drafts = |input: &[u8]| format!("{:?}", items(&Reader::default(), name, input));
        let expected = drafts(input.as_bytes());
        assert!(expected.contains("Café"), "{expected}");
        let windows = format!("\u{FEFF}{}", input.replace('\n', "\r\n"));
        let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut packed = Vec::new();
        let level = flate2::Compression::fast();
        flate2::read::GzEncoder::new(&wide[..], level).read_to_end(&mut packed).unwrap();
        for variant in [windows.as_bytes(), &wide, &packed] {
            assert_eq!(drafts(variant), expected);
        }
    }
    assert_eq!(read("a.csv", b"text\nCaf\xE9, at ten\n"), ["a.csv:2 Café, at ten"]);
}

#[test]
fn front_matter_is_taken_as_the_text_that_it_is() {
    let note = "---\ndescription: Fix: see #12\ntags:\n- a\n- 'b''s'\nmetadata:\n  type: user\nlong: >\n  one\n  two\n---\nBody";
    let (matter, body) = front_matter::split(note);
    let expected = json!({"description": "Fix: see #12", "tags": ["a", "b's"], "type": "user", "long": "one two"});
    assert_eq!((Value::Object(matter), body), (expected, "Body"));
    let rules = "---\nJust prose\n---\nMore";
    assert_eq!(front_matter::split(rules).1, rules);
}

#[test]
fn a_secret_is_masked_before_a_cut_can_part_it() {
    let fence = |word| format!("-----{word} PRIVATE {}-----", "KEY");
    let key = format!(
        "{}\n{}{}",
        fence("BEGIN"),
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(9),
        fence("END")
    );
    let note = format!("{}\n{key}\n{}", "word ".repeat(20), "word ".repeat(20));
    let found = items(&Reader { text_bytes: 200, ..Reader::default() }, "a.md", note.as_bytes());
    let found = format!("{found:?}");
    assert!(found.contains("secrets masked") && !found.contains("MIIE"), "{found}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn splitting_loses_nothing(whole in "[ab今👩 .\n]{0,200}", limit in 4..40usize) {
        let parts = split::split(&whole, limit);
        let dense = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(dense(&parts.concat()), dense(&whole));
        prop_assert!(parts.iter().all(|part| part.len() <= limit));
    }

    #[test]
    fn no_input_upsets_a_reader(
        input in r#"(\[|\]|\{|\}|"|,|:|\n|\\| |é|- |# |---\n|```|@|text|data|Why:|2026-03-04){0,40}"#,
    ) {
        for &format in Format::ALL {
            let reader = Reader { format: Some(format), text_bytes: 16, ..Reader::default() };
            let found = items(&reader, "input", input.as_bytes());
            prop_assert!(found.iter().all(|item| item.at.starts_with("input")));
        }
    }
}
