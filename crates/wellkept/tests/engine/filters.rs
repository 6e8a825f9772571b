//! Conditions on fields, threads and keys pick the same memories wherever they are taken.

use serde_json::{Value, json};
use wellkept::{Conditions, EraseTarget, ErrorCode, FieldValues, Filter, Query, Space, text};

use crate::support::{Store, agent, export, import, person, texts, write};

fn listed(space: &Space, filter: Value) -> Vec<String> {
    let filter: Filter = serde_json::from_value(filter).unwrap();
    space.list(&filter).unwrap().memories.into_iter().map(|memory| memory.text).collect()
}

fn found(space: &Space, query: Value) -> Vec<String> {
    let query: Query = serde_json::from_value(query).unwrap();
    space.recall(&query).unwrap().hits.into_iter().map(|hit| hit.memory.text).collect()
}

fn matching(thread: Option<&str>, conditions: Option<Value>) -> EraseTarget {
    let conditions = conditions.map(|written| written.try_into().unwrap());
    EraseTarget::Matching { thread: thread.map(Into::into), conditions }
}

#[test]
fn each_operator_picks_the_same_in_a_list_and_in_a_recall() {
    let store = Store::new();
    let space = person(&store.open());
    for fields in [
        json!({"text": "cafe A", "thread": "t1", "fields": {"stars": 5, "city": "Oslo", "open": true,
            "tags": ["tea", "cake"], "at": {"floor": 1, "wing": "east"}, "seen": "2026-03-01T01:00:00+02:00"}}),
        json!({"text": "cafe B", "speaker": "Mira", "fields": {"stars": "10", "city": "Bergen", "tags": "tea",
            "seen": "2026-02-28T23:30:00Z", "serial": 9_007_199_254_740_993_u64}}),
        json!({"text": "cafe C", "fields": {"stars": 3.0, "city": null, "serial": 9_007_199_254_740_992_u64}}),
    ] {
        write(&space, fields);
    }
    for (conditions, expected) in [
        (json!({}), "ABC"),
        (json!({"city": "Oslo"}), "A"),
        (json!({"city": "oslo"}), ""),
        (json!({"stars": 3}), "C"),
        (json!({"stars": 10}), ""),
        (json!({"serial": 9_007_199_254_740_993_u64}), "B"),
        (json!({"city": {"$ne": "Oslo"}}), "BC"),
        (json!({"stars": {"$gt": 3, "$lte": 5}}), "A"),
        (json!({"stars": {"$gte": 5}}), "AB"),
        (json!({"city": {"$lt": "C"}}), "B"),
        (json!({"city": {"$lt": 5}}), ""),
        (json!({"seen": {"$lt": "2026-02-28T23:15:00Z"}}), "A"),
        (json!({"city": {"$in": ["Oslo", null]}}), "AC"),
        (json!({"city": {"$nin": ["Oslo", null]}}), "B"),
        (json!({"tags": "tea"}), "B"),
        (json!({"tags": ["tea", "cake"]}), "A"),
        (json!({"tags": {"$any": ["tea"]}}), "AB"),
        (json!({"at": {"floor": {"$lt": 2}}}), "A"),
        (json!({"at": {"$eq": {"floor": 1}}}), ""),
        (json!({"city": {"$contains": "erg"}}), "B"),
        (json!({"city": {"$icontains": "OS"}}), "A"),
        (json!({"city": {"$prefix": "B"}}), "B"),
        (json!({"city": {"$exists": false}}), "C"),
        (json!({"$or": [{"$thread": "t1"}, {"$speaker": "Mira"}]}), "AB"),
        (json!({"$not": {"$text": {"$contains": "B"}}, "$at": {"$gt": "2026-01-01"}}), "AC"),
        (json!("stars=10"), "B"),
        (json!("stars = 5"), "A"),
        (json!("open=true"), "A"),
        (json!("stars!=5"), "BC"),
        (json!("stars>=5"), "AB"),
        (json!("city in Oslo, Bergen"), "AB"),
        (json!(r#"{"city":"Oslo"}"#), "A"),
    ] {
        let letters = |mut texts: Vec<String>| {
            texts.sort();
            texts.concat().replace("cafe ", "")
        };
        let hits = found(&space, json!({"query": "cafe", "where": conditions}));
        assert_eq!(letters(hits), expected, "{conditions}");
        assert_eq!(letters(listed(&space, json!({"where": conditions}))), expected, "{conditions}");
    }
    let stars = space.field_values(&FieldValues::new("tags")).unwrap();
    assert_eq!(stars, [json!(["tea", "cake"]), json!("tea")]);
    assert_eq!(listed(&space, json!({"oldest_first": true, "offset": 1, "limit": 1})), ["cafe B"]);
}

#[test]
fn a_bad_condition_is_refused_with_its_cause() {
    for (written, cause) in [
        (json!([1]), "must be an object"),
        (json!({"a": {"$regex": "x"}}), "unknown operator; write $eq"),
        (json!({"a": {"$gt": 1, "b": 2}}), "unknown operator; write $eq"),
        (json!({"$nor": []}), "unknown operator; write a field"),
        (json!({"a": {"$in": "x"}}), "$in takes a list"),
        (json!({"a": {"$gt": null}}), "$gt takes a number"),
        (json!({"a": {"$in": vec![0; 3000]}}), "may hold 2000 values"),
        (json!("stars"), "write FIELD=VALUE"),
        (json!("=5"), "write FIELD=VALUE"),
        (json!("{stars"), "not JSON"),
    ] {
        let error = text::from_value::<Conditions>(written).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_filter_loses_no_match_to_the_shortlist() {
    let store = Store::new();
    let space = person(&store.open());
    let line =
        |n| json!({"text": format!("Green tea {n}"), "fields": {"shelf": 1}}).to_string() + "\n";
    import(&space, &(0..900).map(line).collect::<String>());
    let text = "Somewhere behind the tins of coffee, cocoa and sugar there is a little tea as well";
    write(&space, json!({"text": text, "thread": "pantry", "fields": {"shelf": 2}}));

    let among = |mut query: Value| {
        query["query"] = "green tea".into();
        found(&space, query)
    };
    assert!(!among(json!({"limit": 700})).contains(&text.to_owned()));
    assert_eq!(among(json!({"where": {"shelf": 2}})), [text]);
    assert_eq!(among(json!({"thread": "pantry"})), [text]);
}

#[test]
fn a_question_about_the_past_is_filtered_by_the_fields_of_that_time() {
    let store = Store::new();
    let space = person(&store.open());
    for (text, at, zone) in
        [("Lives in Oslo", "2025-01-01", 1), ("Lives in Lisbon", "2026-01-01", 0)]
    {
        write(&space, json!({"text": text, "key": "city", "at": at, "fields": {"zone": zone}}));
    }
    let then = json!({"query": "lives", "as_of": "2025-06-01", "where": {"zone": 1}});
    assert_eq!(found(&space, then.clone()), ["Lives in Oslo"]);
    assert_eq!(listed(&space, then), ["Lives in Oslo"]);
    assert_eq!(found(&space, json!({"query": "lives", "where": {"zone": 1}})), [""; 0]);
}

#[test]
fn a_key_names_what_is_in_force_for_the_project() {
    let store = Store::new();
    let space = person(&store.open());
    let billing = space.in_project("billing").unwrap();
    write(&space, json!({"text": "zsh", "key": "Default Shell"}));
    write(&agent(&space), json!({"text": "Squash", "key": "merges", "kind": "rule"}));
    write(&space, json!({"text": "Away", "key": "status", "expires": "2026-03-05"}));
    assert_eq!(billing.show_key("default shell").unwrap().text, "zsh");
    write(&billing, json!({"text": "fish", "key": "default shell"}));
    assert_eq!(billing.show_key("Default Shell").unwrap().text, "fish");
    assert_eq!(space.show_key("Default Shell").unwrap().text, "zsh");

    store.set_time("2026-03-06");
    for key in ["merges", "status", "editor"] {
        assert_eq!(space.show_key(key).unwrap_err().code(), ErrorCode::NotFound, "{key}");
    }
}

#[test]
fn erasing_a_thread_reaches_every_project_and_status_and_says_what_it_left() {
    let store = Store::new();
    let space = person(&store.open());
    let said = |space: &Space, text, thread, more: Value| {
        let mut fields = more;
        (fields["text"], fields["thread"]) = (json!(text), json!(thread));
        write(space, fields).memory.id.to_string()
    };
    said(&space, "Feed the quokka", "t1", json!({"project": "zoo"}));
    said(&agent(&space), "Always greet the quokka", "t1", json!({"kind": "rule"}));
    space.forget(&said(&space, "The quokka bites", "t1", json!({})), None).unwrap();
    said(&space, "Lives in Oslo", "t1", json!({"key": "city"}));
    let changed = said(&space, "Lives in Lisbon", "t2", json!({"key": "city"}));

    let target = matching(Some("t1"), None);
    assert_eq!(agent(&space).erase(&target).unwrap_err().code(), ErrorCode::Forbidden);
    let receipt = space.erase(&target).unwrap();
    assert_eq!(receipt.erased.len(), 3);
    assert!(receipt.clean_up.notes.iter().any(|note| note.contains(&changed)));
    assert!(!export(&space).contains("quokka") && store.files_holding("quokka").is_empty());
    assert_eq!(space.erase(&target).unwrap_err().code(), ErrorCode::NotFound);

    for empty in
        [None, Some(json!({})), Some(json!({"$and": [{}]})), Some(json!({"$not": {"$or": []}}))]
    {
        assert_eq!(space.erase(&matching(None, empty)).unwrap_err().code(), ErrorCode::Invalid);
    }
    assert_eq!(texts(&space), ["Lives in Lisbon"]);
}
