//! What recall may return, and how it fares without its model. Quality is tested with the real model
//! in `wellkept-models`.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Query, Recalled};
use crate::{
    api::{Engine, EngineBuilder, Space},
    domain::{
        Clock, Draft, Edit, Error, Memory, Result, Role, SpaceId,
        model::{Encoder, Encoding, Purpose},
    },
    language::tokeniser,
    store::Access,
};

/// The smallest thing that is an encoder: it adds up hashed words, and counts its passages.
struct BagOfWords {
    name: &'static str,
    dimensions: usize,
    passages: AtomicUsize,
}

impl BagOfWords {
    fn new(name: &'static str, dimensions: usize) -> Arc<Self> {
        Arc::new(Self { name, dimensions, passages: AtomicUsize::new(0) })
    }
}

impl Encoder for BagOfWords {
    fn identity(&self) -> Result<String> {
        Ok(self.name.into())
    }

    fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding> {
        if self.dimensions == 0 {
            return Err(Error::unavailable("its weights are missing"));
        }
        self.passages.fetch_add(usize::from(purpose == Purpose::Passage), Ordering::Relaxed);
        let mut pooled = vec![0.0; self.dimensions];
        tokeniser::words(text)
            .iter()
            .for_each(|word| pooled[usize::from(word.term[0]) % self.dimensions] += 1.0);
        Ok(Encoding::new(pooled, Vec::new(), 1.0))
    }
}

fn open(home: &TempDir, builder: EngineBuilder) -> Space {
    let clock = Clock::fixed("2031-06-15T12:00:00Z".parse().unwrap());
    builder.clock(clock).open(home).unwrap().space(SpaceId::default(), Role::Admin).unwrap()
}

fn scratch() -> (TempDir, Space) {
    let home = tempfile::tempdir().unwrap();
    let space = open(&home, Engine::builder());
    (home, space)
}

fn save(space: &Space, draft: Value) -> Memory {
    let draft =
        draft.as_str().map_or_else(|| serde_json::from_value(draft.clone()).unwrap(), Draft::new);
    space.remember(draft).unwrap().memory
}

fn ask(space: &Space, query: Value) -> Recalled {
    let query =
        query.as_str().map_or_else(|| serde_json::from_value(query.clone()).unwrap(), Query::new);
    space.recall(&query).unwrap()
}

fn texts(space: &Space, query: Value) -> Vec<String> {
    ask(space, query).hits.into_iter().map(|hit| hit.memory.text).collect()
}

#[test]
fn punctuation_and_operators_are_plain_text() {
    let (_home, space) = scratch();
    let cases = [
        ("blue-green", "Releases are blue-green"),
        ("db:5433", "Connect to db:5433"),
        ("can't", "Guests can't print"),
        ("src/app.rs", "Routing lives in src/app.rs"),
        ("\"open", "Tickets stay open a week"),
        ("NOT", "Tabs, not spaces"),
        ("C++", "The firmware is C++"),
        ("备份", "每周五备份redis数据库"),
        ("reunion", "Réunion QA à Orléans"),
    ];
    for (_, text) in cases {
        save(&space, json!(text));
    }
    for (query, text) in cases {
        assert_eq!(texts(&space, json!(query)), [text], "{query}");
    }
    for query in ["*", "???", "", "\0", &"zebra ".repeat(9000)] {
        assert!(texts(&space, json!(query)).is_empty());
    }
}

#[test]
fn a_project_sees_its_own_and_the_global_memories_and_its_keys_win() {
    let (_home, space) = scratch();
    let (shop, blog) = (space.in_project("shop").unwrap(), space.in_project("blog").unwrap());
    save(&space, json!({"text": "Indent with tabs", "key": "indent"}));
    let own = save(&shop, json!({"text": "Indent by two spaces", "key": "Indent"}));
    assert_eq!(texts(&shop, json!("indent")), ["Indent by two spaces"]);
    assert_eq!(texts(&blog, json!("indent")), ["Indent with tabs"]);
    assert_eq!(texts(&blog, json!({"query": "indent", "all_projects": true})).len(), 2);
    shop.forget(own.id.as_str(), None).unwrap();
    assert_eq!(texts(&shop, json!("indent")), ["Indent with tabs"]);
}

#[test]
fn only_the_tenants_shared_space_joins_a_search() {
    let (_home, space) = scratch();
    let at = |id: Result<SpaceId>| Space(space.0.with(|caller| caller.space = id.unwrap()));
    save(&at(SpaceId::shared("north")), json!("Gate 3 opens at six"));
    save(&at(SpaceId::new("north", "other")), json!("Gate 3 opens at seven"));
    save(&at(SpaceId::shared("south")), json!("Gate 3 opens at nine"));
    let hits = ask(&at(SpaceId::new("north", "me")), json!("gate 3")).hits;
    let found: Vec<_> =
        hits.iter().map(|hit| (hit.memory.text.as_str(), hit.memory.shared)).collect();
    assert_eq!(found, [("Gate 3 opens at six", true)]);
}

#[test]
fn the_held_and_the_expired_are_never_found_and_the_archived_only_on_request() {
    let (_home, space) = scratch();
    save(&space, json!({"text": "Parking is free on the roof", "source": "external"}));
    save(&space, json!({"text": "Parking permits cost ten euros", "expires": "2031-06-01"}));
    let old = save(&space, json!("Parking is behind the bakery"));
    space.forget(old.id.as_str(), None).unwrap();
    let recalled = ask(&space, json!("parking"));
    assert_eq!((recalled.hits.len(), recalled.archived_matches), (0, 1));
    assert_eq!(texts(&space, json!({"query": "parking", "archived": true})), [old.text]);
}

#[test]
fn filters_narrow_and_a_named_period_is_preferred() {
    let (_home, space) = scratch();
    let march = save(
        &space,
        json!({"text": "Dentist: a filling", "at": "2031-03-01T01:30Z", "tags": ["Health"]}),
    )
    .text;
    let may = save(
        &space,
        json!({"text": "Dentist: a crown", "at": "2031-05-20T10:00Z", "kind": "episode"}),
    )
    .text;
    assert_eq!(texts(&space, json!({"query": "dentist", "tags": ["health"]})), [&*march]);
    assert_eq!(texts(&space, json!({"query": "dentist", "kind": "episode"})), [&*may]);
    assert_eq!(
        texts(&space, json!({"query": "dentist", "until": "2031-03-01T10:30+09:00"})),
        [&*march]
    );
    assert_eq!(texts(&space, json!({"query": "dentist", "since": "2031-03-01T01:31Z"})), [&*may]);
    assert_eq!(texts(&space, json!("the dentist in March"))[0], march);
    assert_eq!(texts(&space, json!("the dentist last month"))[0], may);
}

#[test]
fn recency_decides_only_between_near_equals() {
    let (_home, space) = scratch();
    save(&space, json!({"text": "Boiler serviced: valve", "kind": "episode", "at": "2031-06-14"}));
    save(&space, json!({"text": "Boiler serviced: pump", "kind": "episode", "at": "2029-01-01"}));
    assert_eq!(texts(&space, json!("boiler"))[0], "Boiler serviced: valve");
    assert_eq!(texts(&space, json!("boiler pump"))[0], "Boiler serviced: pump");
}

#[test]
fn a_long_text_is_found_by_its_end_and_an_edit_encodes_only_what_changed() {
    let (home, encoder) = (tempfile::tempdir().unwrap(), BagOfWords::new("bag", 256));
    let space = open(&home, Engine::builder().encoder(encoder.clone()));
    let paragraph = |n| {
        format!(
            "Shelf {n} of the cellar holds jars of plums, bottles of cider and sacks of flour for winter.\n\n"
        )
    };
    let text: String = (0..100).map(paragraph).collect();
    let id = save(&space, json!(text)).id;
    let before = encoder.passages.load(Ordering::Relaxed);
    let edit =
        Edit { text: Some(text + "The fuse box is behind the wardrobe."), ..Edit::default() };
    space.edit(id.as_str(), edit).unwrap();
    assert_eq!(encoder.passages.load(Ordering::Relaxed), before + 1);
    let passage = ask(&space, json!("fuse box")).hits.remove(0).passage.unwrap();
    assert!(passage.ends_with("behind the wardrobe.") && passage.len() <= 600, "{passage}");
}

#[test]
fn a_changed_model_is_noticed_and_words_go_on_working_until_reindex() {
    let home = tempfile::tempdir().unwrap();
    let with = |name, dimensions| {
        open(&home, Engine::builder().encoder(BagOfWords::new(name, dimensions)))
    };
    save(&with("first", 8), json!("The kiln fires on Tuesdays"));
    for space in [with("second", 12), with("third", 8)] {
        let recalled = ask(&space, json!("kiln"));
        assert_eq!(recalled.hits.len(), 1);
        assert!(
            recalled.warnings[0].contains("changed; your data is safe: run `wellkept reindex`")
        );
        assert_eq!(space.reindex(&|_, _| {}).unwrap().encoded, 1);
        assert_eq!(ask(&space, json!("kiln")).warnings, [""; 0]);
    }
}

#[test]
fn a_failing_model_is_a_warning_and_its_vectors_are_filled_in_later() {
    let home = tempfile::tempdir().unwrap();
    let broken = open(&home, Engine::builder().encoder(BagOfWords::new("bag", 0)));
    let written = broken.remember(Draft::new("The kiln fires on Tuesdays")).unwrap();
    let recalled = ask(&broken, json!("kiln"));
    assert_eq!((recalled.hits.len(), &recalled.warnings), (1, &written.warnings));
    assert!(recalled.warnings[0].ends_with("because its weights are missing"));

    let mended = open(&home, Engine::builder().encoder(BagOfWords::new("bag", 64)));
    assert_eq!(ask(&mended, json!("kiln")).warnings, [""; 0]);
    assert_eq!(mended.reindex(&|_, _| {}).unwrap().encoded, 0);
}

#[test]
fn a_loaded_index_follows_the_changes_of_another_process() {
    let (home, reader) = scratch();
    let writer = open(&home, Engine::builder());
    assert!(texts(&reader, json!("kiln")).is_empty());
    let id = save(&writer, json!({"text": "The kiln fires on Tuesdays", "key": "firing"})).id;
    assert_eq!(texts(&reader, json!("tuesday")).len(), 1);
    save(&writer, json!({"text": "The kiln fires on Fridays", "key": "firing"}));
    assert!(texts(&reader, json!("tuesday")).is_empty());
    writer.forget(id.as_str(), None).unwrap();
    assert!(texts(&reader, json!("kiln")).is_empty());
}

#[test]
fn a_damaged_card_is_made_again_from_its_memory() {
    let (home, space) = scratch();
    save(
        &space,
        json!({"text": "The kiln fires on Tuesdays", "tags": ["pottery"], "speaker": "Ines"}),
    );
    let card = space.0.read(|tx| tx.card(1)).unwrap().unwrap();
    for damaged in
        [&card[..0], &card[..20], &card[..card.len() - 3], &[&[0xff], &card[1..]].concat()]
    {
        let mut tx = space.0.store().begin(Access::Derive).unwrap();
        tx.put_card(1, Some(damaged)).unwrap();
        tx.commit().unwrap();
        assert_eq!(texts(&open(&home, Engine::builder()), json!("pottery")).len(), 1);
    }
}

#[test]
fn hits_count_as_used_unless_peeked_at_and_survive_json() {
    let (_home, space) = scratch();
    let id = save(&space, json!("The kiln fires on Tuesdays")).id;
    let peeked = ask(&space, json!({"query": "kiln", "peek": true, "explain": true}));
    assert_eq!(space.show(id.as_str()).unwrap().last_used, None);
    ask(&space, json!("kiln"));
    assert!(space.show(id.as_str()).unwrap().last_used.is_some());

    let sent: Recalled = serde_json::from_str(&json!(peeked).to_string()).unwrap();
    assert!(!sent.hits[0].explain.is_empty());
    assert_eq!(json!(sent), json!(peeked));
}
