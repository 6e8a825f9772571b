//! The index of a large space. A low threshold gives small spaces many segments.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use wellkept::{
    BriefingRequest, Engine, EngineBuilder, EraseTarget, Query, Result, Settings, Space,
    model::{Encoder, Encoding, Purpose},
};

use crate::{
    file_commands::{create, run},
    support::{Store, import, key, new_text, person, recalled, remember, write},
};

const WORDS: [&str; 14] = [
    "kiln",
    "glaze",
    "ferry",
    "harbour",
    "invoice",
    "ledger",
    "violin",
    "rehearsal",
    "tulips",
    "orchard",
    "the",
    "with",
    "yesterday",
    "fired",
];

/// Gives each word a direction by its first four letters, so "kilnworks" means "kiln".
struct Directions;

impl Encoder for Directions {
    fn identity(&self) -> Result<String> {
        Ok("directions".into())
    }

    fn encode(&self, text: &str, _: Purpose) -> Result<Encoding> {
        let mut sum = vec![0.0; 64];
        for word in text.split_whitespace() {
            let bits = BuildHasherDefault::<DefaultHasher>::default().hash_one(word.get(..4));
            (0..64).for_each(|place| sum[place] += (bits >> place & 1) as f32 - 0.5);
        }
        Ok(Encoding::new(sum, Vec::new(), 1.0))
    }
}

fn builder(index_above: usize) -> EngineBuilder {
    let mut settings = Settings::default();
    settings.search.index_above = index_above;
    Engine::builder().settings(settings).encoder(Arc::new(Directions))
}

fn has_segments(store: &Store) -> bool {
    // The statement fails if it finds a row.
    let sql = "INSERT INTO segments SELECT * FROM segments";
    !store.run_sql(sql, sql)
}

fn notes(count: usize) -> String {
    (0..count)
        .map(|n| format!("{}\n", json!({"text": format!("Locker {n} holds {}", WORDS[n % 10])})))
        .collect()
}

#[derive(Clone, Debug)]
enum Step {
    Write(Value),
    Edit(usize, String),
    Forget(usize),
    Erase(usize),
    Ask(Value, bool),
}

fn sentence() -> impl Strategy<Value = String> {
    vec(prop::sample::select(&WORDS[..]), 1..6).prop_map(|words| words.join(" "))
}

/// An object with a `name`d sentence, and up to three of the `extras`.
fn object(name: &'static str, extras: Value) -> impl Strategy<Value = Value> {
    let extras = prop::sample::subsequence(extras.as_array().unwrap().clone(), 0..4);
    (sentence(), extras).prop_map(move |(text, extras)| {
        let fields = extras.iter().flat_map(|extra| extra.as_object().unwrap().clone());
        fields.chain([(name.to_owned(), text.into())]).collect()
    })
}

fn step() -> impl Strategy<Value = Step> {
    let details = json!([
        {"kind": "episode", "thread": "one", "speaker": "Ines"}, {"kind": "episode", "thread": "one", "speaker": "Omar"},
        {"kind": "episode", "thread": "two"}, {"tags": ["red"]}, {"project": "shop"}, {"fields": {"size": 2}},
        {"at": "2026-01-10T09:00:00Z"}, {"at": "2026-02-10T09:00:00Z"}, {"expires": "2026-03-05T00:00:00Z"},
        {"kind": "fact", "key": "plan"},
    ]);
    let filters = json!([
        {"kind": "episode"}, {"tags": ["red"]}, {"thread": "one"}, {"where": {"size": 2}}, {"archived": true},
        {"since": "2026-02-01"}, {"until": "2026-02-20"}, {"as_of": "2026-02-15"}, {"all_projects": true},
        {"nearest": true}, {"strict": true},
    ]);
    let question =
        (object("query", filters), prop::sample::select(&["", "", " Ines", " in February"][..]));
    let question = question.prop_map(|(mut query, ending)| {
        query["query"] = format!("{}{ending}", query["query"].as_str().unwrap()).into();
        query
    });
    prop_oneof![
        10 => object("text", details).prop_map(Step::Write),
        1 => (any::<usize>(), sentence()).prop_map(|(which, text)| Step::Edit(which, text)),
        1 => any::<usize>().prop_map(Step::Forget),
        1 => any::<usize>().prop_map(Step::Erase),
        5 => (question, any::<bool>()).prop_map(|(query, in_project)| Step::Ask(query, in_project)),
    ]
}

/// What each step showed. One process writes, and another reads.
fn play(store: &Store, index_above: usize, steps: &[Step]) -> Vec<Value> {
    let [writer, reader] = [(); 2].map(|()| person(&store.open_with(builder(index_above))));
    let (mut ids, mut shown) = (vec![remember(&writer, "The first note")], Vec::new());
    for (number, step) in steps.iter().enumerate() {
        store.set_time(&format!("2026-03-{:02}T10:{:02}:00Z", 4 + number / 60, number % 60));
        let id = |which: &usize| ids[which % ids.len()].clone();
        match step {
            Step::Write(fields) => {
                let Ok(written) = writer.remember(serde_json::from_value(fields.clone()).unwrap())
                else {
                    continue;
                };
                ids.push(written.memory.id.to_string());
                shown.push(written.related.into_iter().map(|related| related.text).collect());
            }
            Step::Edit(which, text) => _ = writer.edit(&id(which), new_text(text)),
            Step::Forget(which) => _ = writer.forget(&id(which), None),
            Step::Erase(which) => _ = writer.erase(&EraseTarget::Id(id(which))),
            Step::Ask(query, in_project) => {
                let space =
                    if *in_project { reader.in_project("shop").unwrap() } else { reader.clone() };
                let found = space.recall(&serde_json::from_value(query.clone()).unwrap()).unwrap();
                let hits: Vec<_> =
                    found.hits.iter().map(|hit| (&hit.memory.text, hit.score)).collect();
                shown.push(json!([
                    query,
                    hits,
                    found.more_matches,
                    found.archived_matches,
                    found.warnings
                ]));
            }
        }
    }
    shown
}

proptest! {
    #![proptest_config(Config {
        cases: 4, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default()
    })]

    /// With so few memories every cell is searched, so nothing may differ.
    #[test]
    fn the_index_finds_and_scores_as_the_scan_does(steps in vec(step(), 150)) {
        let (scanned, indexed) = (Store::new(), Store::new());
        for (by_scan, by_index) in play(&scanned, usize::MAX, &steps).into_iter().zip(play(&indexed, 16, &steps)) {
            prop_assert_eq!(by_scan, by_index);
        }
        prop_assert!(has_segments(&indexed) && !has_segments(&scanned));
    }
}

#[test]
fn cells_find_one_passage_among_thousands_by_its_meaning() {
    let store = Store::new();
    let space = person(&store.open_with(builder(1000)));
    let line = |n: usize| {
        format!("{:04} {:04} {:04} {}\n\n", n % 50, 50 + n % 61, 200 + n, "-".repeat(70))
    };
    run(&space, create("/memories/log.md", &(0..4000).map(line).collect::<String>()));
    assert!(has_segments(&store));
    for n in (0..4000).step_by(400) {
        let query = format!("{:04}th {:04}th {:04}th", n % 50, 50 + n % 61, 200 + n);
        assert_eq!(recalled(&space, &query)[0], line(n).trim());
    }
}

#[test]
fn a_damaged_index_changes_no_answer_and_is_built_again() {
    for damage in [
        "DELETE FROM pages WHERE page % 1048576 = 0",
        "DELETE FROM pages WHERE page % 1048576 > 8",
        "UPDATE pages SET data = substr(data, 2) WHERE page % 1048576 = 1",
        "UPDATE pages SET data = (SELECT data FROM pages WHERE page % 1048576 = 6 LIMIT 1) WHERE page % 1048576 = 1",
    ] {
        let store = Store::new();
        let open = || person(&store.open_with(builder(16)));
        import(&open(), &notes(40));
        let expected = recalled(&open(), "violin");
        assert!(has_segments(&store) && store.run_sql(damage, damage) && !expected.is_empty());
        assert_eq!(recalled(&open(), "violin"), expected, "{damage}");
        assert!(!has_segments(&store), "{damage}");
        remember(&open(), "The bell needs a new rope");
        assert!(has_segments(&store));
        assert_eq!(recalled(&open(), "violin"), expected);
    }
}

#[test]
fn sealing_a_store_keeps_its_index() {
    let store = Store::in_sqlite();
    import(&person(&store.open_with(builder(16))), &notes(40));
    let engine = store.open_with(builder(16).key(key("k")));
    let expected = recalled(&person(&engine), "violin");
    engine.encrypt().unwrap();
    assert_eq!(recalled(&person(&engine), "violin"), expected);
    assert!(has_segments(&store) && !expected.is_empty());
}

#[test]
fn an_import_can_return_once_words_find_it_and_be_encoded_later() {
    let store = Store::new();
    let space = person(&store.open_with(builder(16)));
    let mut import = space.import(false).unwrap();
    import.add_json_lines("notes", notes(40).as_bytes()).unwrap();
    assert_eq!(import.finish_unencoded().unwrap().unencoded, 40);
    let ask = |text| space.recall(&Query::new(text)).unwrap();
    assert!(
        has_segments(&store) && !ask("violin").hits.is_empty() && ask("violas").hits.is_empty()
    );
    assert!(ask("violin").warnings[0].starts_with("40 memories are matched by words only"));

    assert_eq!(
        space.encode(&|done, total| assert!(done <= total && total == 40)).unwrap(),
        [""; 0]
    );
    assert!(ask("violas").hits[0].memory.text.ends_with("violin"));
    assert_eq!((space.unencoded().unwrap(), ask("violin").warnings.len()), (0, 0));
}

fn omitted(space: &Space) -> usize {
    space.briefing(&BriefingRequest::default()).unwrap().omitted
}

#[test]
fn a_briefing_that_reads_only_the_latest_still_counts_all_and_favours_what_is_used() {
    let store = Store::new();
    let space = person(&store.open());
    let first = [
        json!({"text": "The anchor chain is rusty"}),
        json!({"text": "The gate code is seven", "expires": "2026-03-05T00:00:00Z"}),
        json!({"text": "Tea is at four", "key": "tea"}),
    ];
    import(&space, &first.map(|line| line.to_string()).join("\n"));
    store.set_time("2026-03-06T10:00:00Z");
    import(&space, &notes(600));
    for _ in 0..4 {
        recalled(&space, "anchor chain");
    }
    let text = crate::support::briefing(&space);
    let has = ["anchor chain", "Locker 599", "at four"].map(|words| text.contains(words));
    assert_eq!(has, [true, true, false], "{text}");
    let shown = text.matches("\n- [").count();
    assert_eq!(shown + omitted(&space), 602);

    let shop = space.in_project("shop").unwrap();
    write(&shop, json!({"text": "Tea is at five", "key": "tea", "project": "shop"}));
    assert_eq!(crate::support::briefing(&shop).matches("\n- [").count() + omitted(&shop), 602);
}

#[test]
fn a_memory_with_many_passages_takes_one_place_among_the_nearest() {
    let found = [usize::MAX, 16].map(|index_above| {
        let store = Store::new();
        let space = person(&store.open_with(builder(index_above)));
        let paragraph = |n| format!("kiln kiln kiln kiln {n:04} {}\n\n", "kiln ".repeat(20));
        let texts = ["kiln glaze".into(), "kiln door".into(), (0..150).map(paragraph).collect()];
        import(&space, &texts.map(|text: String| json!({"text": text}).to_string()).join("\n"));
        assert_eq!(has_segments(&store), index_above == 16);
        recalled(&space, "kilnworks").len()
    });
    assert_eq!(found, [3, 3]);
}

#[test]
fn a_search_gets_past_several_damaged_segments_while_a_writer_is_at_work() {
    let store = Store::in_sqlite();
    let open = || person(&store.open_with(builder(16)));
    import(&open(), &notes(40));
    import(&open(), &notes(50));
    let expected = recalled(&open(), "violin");
    let writer = rusqlite::Connection::open(store.home().join("wellkept.db")).unwrap();
    let damage = "DELETE FROM pages WHERE page IN (SELECT id + 1 + (first_seq > 1) FROM segments)";
    assert_eq!(writer.execute(damage, []).unwrap(), 2);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(recalled(&open(), "violin"), expected);
}

#[test]
fn a_large_file_that_changes_is_indexed_again() {
    let store = Store::new();
    let space = person(&store.open_with(builder(400)));
    let log =
        |word| (0..400).map(|n| format!("{word} {n} {}\n\n", "-".repeat(90))).collect::<String>();
    import(&space, &notes(100));
    run(&space, create("/memories/log.md", &log("ferry")));
    let keep = "CREATE TABLE before AS SELECT id FROM segments";
    assert!(has_segments(&store) && store.run_sql(keep, keep));
    run(&space, create("/memories/log.md", &log("orchard")));
    let drop_old = "DELETE FROM segments WHERE id IN (SELECT id FROM before)";
    assert!(store.run_sql(drop_old, drop_old) && has_segments(&store));
    let drop_new = "DELETE FROM segments WHERE first_seq = 1 AND last_seq = 101";
    assert!(store.run_sql(drop_new, drop_new) && !has_segments(&store));
}

#[test]
fn reindex_mends_the_totals_and_drops_pages_that_have_no_segment() {
    let store = Store::new();
    let space = person(&store.open_with(builder(16)));
    import(&space, &notes(40));
    let damage = "DELETE FROM totals; DELETE FROM segments";
    assert!(store.run_sql(damage, damage));
    let space = person(&store.open_with(builder(usize::MAX)));
    space.reindex(&|_, _| {}).unwrap();
    let no_pages = "INSERT INTO pages SELECT * FROM pages";
    assert!(store.run_sql(no_pages, no_pages));
    assert_eq!(space.stats().unwrap().by_kind.values().sum::<usize>(), 40);
}
