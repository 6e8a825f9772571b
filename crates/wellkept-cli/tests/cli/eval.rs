//! `wellkept eval`, and through it a floor on the quality of recall with the real model.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::Sandbox;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A set, the flags for a bar, and the least recall and silence: a little under what is measured.
const FLOORS: [(&str, &[&str], f64, f64); 5] = [
    ("everyday", &[], 0.89, 0.58),
    ("everyday", &["--strict"], 0.65, 0.85),
    ("two-memories", &[], 0.86, 0.83),
    ("two-memories", &["--strict"], 0.7, 0.9),
    ("chinese", &[], 0.9, 0.8),
];

const KILN: &str = r#"{"case":"pottery","memories":[{"ref":"a","text":"The kiln fires on Tuesdays"},{"ref":"b","text":"Glaze is in the shed"}],
"questions":[{"query":"kiln","relevant":["a","b"],"category":"half"},{"query":"oven","relevant":["a"]},
{"query":"shed","relevant":[]},{"query":"zebra","relevant":[]}]}"#;

fn evaluate(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.json(&[&["eval"], arguments].concat())["files"][0].take()
}

#[test]
fn recall_and_silence_stay_above_their_floors() {
    let sandbox = Sandbox::new();
    for (set, bar, recall, silence) in FLOORS {
        let file = format!("{REPOSITORY}/bench/recall/sets/{set}.jsonl");
        let scores = evaluate(&sandbox, &[&[&file, "--cache", "cache"], bar].concat());
        let share = |name: &str| scores[name].as_f64().unwrap();
        assert!(share("recall") >= recall && share("silence") >= silence, "{bar:?} {scores}");
        assert!(!bar.is_empty() || share("recall") >= share("words_only"), "{scores}");
    }
}

#[test]
fn the_example_conversation_holds() {
    let replay = evaluate(&Sandbox::new(), &[&format!("{REPOSITORY}/examples/regression.txt")]);
    assert_eq!((&replay["passed"], &replay["failed"]), (&json!(15), &json!([])));
}

#[test]
fn a_set_is_scored_the_same_plain_gzipped_or_saved_on_windows() {
    let sandbox = Sandbox::without_model();
    let line = KILN.replace('\n', "");
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::fast());
    gzipped.write_all(line.as_bytes()).unwrap();
    let utf16 =
        format!("\u{feff}\r\n{line}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [line.clone().into_bytes(), gzipped.finish().unwrap(), utf16] {
        fs::write(sandbox.path().join("set"), bytes).unwrap();
        let scores = evaluate(&sandbox, &["set", "--misses"]);
        let figures = ["recall", "precision", "omissions", "silence", "vectors_only"]
            .map(|name| &scores[name]);
        assert_eq!(json!(figures), json!([0.25, 0.5, 1, 0.5, null]));
        assert_eq!(scores["categories"]["half"]["recall"], 0.5);
        assert_eq!(scores["misses"][0]["missing"], json!(["b: Glaze is in the shed"]));
    }
    assert!(!sandbox.home().exists());
}

#[test]
fn a_failed_expectation_gives_its_line_and_exit_status_1() {
    let sandbox = Sandbox::without_model();
    fs::write(
        sandbox.path().join("talk"),
        "user: The kiln is hot\n\nrecall: kiln\n  finds: cold\n",
    )
    .unwrap();
    let (output, reply) = sandbox.try_json(&["eval", "talk"]);
    assert_eq!(output.status.code(), Some(1));
    let failure = json!({"line": 4, "expected": "finds: cold", "got": "\"The kiln is hot\""});
    assert_eq!(reply["files"][0]["failed"], json!([failure]));
}

#[test]
fn a_file_that_could_not_measure_anything_is_refused() {
    let sandbox = Sandbox::without_model();
    for (text, expected) in [
        ("", "it is empty"),
        ("user: The kiln is hot", "it expects nothing"),
        ("recall: kiln\n  fnds: hot", "line 1: an indented line is not understood"),
        ("recall: kiln\n  finds:", "take some words"),
        ("# A comment\nsing: la", "line 2: not a step"),
        (r#"{"memories":[],"questions":[{"query":"kiln","relevant":["a"]}]}"#, "no memory's `ref`"),
        (r#"{"memories":[]}"#, "questions"),
    ] {
        fs::write(sandbox.path().join("bad"), text).unwrap();
        let message = sandbox.try_json(&["eval", "bad"]).1["error"]["message"].to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// The floors are a little under what is measured. The judge was not trained on these stories.
#[test]
fn the_judge_stays_above_its_floors() {
    let (sandbox, stories) =
        (Sandbox::new(), format!("{REPOSITORY}/training/judge/data/dev-stories.jsonl"));
    let some: String = fs::read_to_string(stories).unwrap().split_inclusive('\n').take(5).collect();
    fs::write(sandbox.path().join("stories.jsonl"), some).unwrap();
    let truth = evaluate(&sandbox, &["stories.jsonl"]);
    let share =
        |name: &str| truth[name]["count"].as_f64().unwrap() / truth[name]["of"].as_f64().unwrap();
    assert!(share("noticed") >= 0.65 && share("wrongly") <= 0.04, "{truth}");
}

#[test]
fn a_story_is_scored_by_labels_that_the_engine_never_sees() {
    let sandbox = Sandbox::without_model();
    let story = json!({
        "memories": [
            {"ref": "a", "text": "The kiln fires on Tuesdays"},
            {"ref": "b", "text": "Firing moved to Fridays", "replaces": ["a"], "way": "reworded"},
        ],
        "questions": [
            {"query": "kiln", "current": ["b"], "outdated": ["a"]},
            {"query": "Fridays", "current": ["b"], "outdated": ["a"]},
        ],
    });
    fs::write(sandbox.path().join("story"), story.to_string()).unwrap();
    let truth = evaluate(&sandbox, &["story"]);
    assert_eq!(truth["categories"]["reworded"]["noticed"], json!({"count": 0, "of": 1}));
    assert_eq!(truth["current_first"], json!({"count": 1, "of": 2}));

    fs::write(sandbox.path().join("story"), story.to_string().replace(r#"["a"]"#, r#"["z"]"#))
        .unwrap();
    let (_, error) = sandbox.try_json(&["eval", "story"]);
    assert!(error.to_string().contains("line 1: \\\"z\\\" is no memory's `ref`"), "{error}");
}
