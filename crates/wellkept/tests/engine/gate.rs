//! No text of a memory or a task gets past the gate, whatever field it is in.

use serde_json::{Value, json};
use wellkept::{Role, SpaceId};

use crate::support::{Store, export, person, write};

/// The JSON pointer of every string in `json`.
fn strings(at: &str, json: &Value) -> Vec<String> {
    match json {
        Value::String(_) => vec![at.to_owned()],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(place, item)| strings(&format!("{at}/{place}"), item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| strings(&format!("{at}/{name}"), field))
            .collect(),
        _ => Vec::new(),
    }
}

/// The fields are found in the export itself, so one that is added later is tried too.
#[test]
fn a_secret_in_any_string_of_an_export_is_not_stored() {
    let store = Store::new();
    let engine = store.open();
    let space = person(&engine).in_project("shop").unwrap();
    let anchor = json!({"kind": "origin", "name": "n", "seen_in": "s", "revision": "r"});
    for text in ["The van comes tomorrow", "The van comes next week"] {
        write(
            &space,
            json!({
                "text": text, "key": "k", "title": "t", "why": "w", "applies": "a", "tags": ["t"], "speaker": "s",
                "thread": "t", "ref": "r", "fields": {"a": ["b"]}, "origin": {"uri": "u", "revision": "r"},
                "anchors": [anchor],
            }),
        );
    }
    space
        .forget(&space.list(&Default::default()).unwrap().memories[0].id.to_string(), Some("Sold"))
        .unwrap();
    for action in [
        json!({"action": "start", "goal": "g", "setup": "s", "items": ["i"]}),
        json!({"action": "set", "item": 1, "status": "verified", "evidence": "e", "why": "w"}),
        json!({"action": "note", "kind": "question", "text": "q", "why": "w", "source": {"uri": "u", "revision": "r"}}),
        json!({"action": "answer", "note": 1, "text": "a"}),
    ] {
        let mut request = json!({"name": "move", "commit": "abc1234"});
        request.as_object_mut().unwrap().extend(action.as_object().unwrap().clone());
        space.task(serde_json::from_value(request).unwrap()).unwrap();
    }

    let secret = ["4111", "1111", "1111", "1111"].concat();
    let mut tried = 0;
    for line in export(&space).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        for pointer in strings("", &line) {
            let mut planted = line.clone();
            *planted.pointer_mut(&pointer).unwrap() = format!("card {secret}").into();
            tried += 1;
            let other =
                engine.space(SpaceId::new("t", &tried.to_string()).unwrap(), Role::Person).unwrap();
            let mut import = other.import(false).unwrap();
            import.add_json_lines("line", planted.to_string().as_bytes()).unwrap();
            import.finish(&|_, _| {}).unwrap();
            assert!(!export(&other).contains(&secret), "{pointer}");
        }
    }
    assert!(tried > 80, "{tried}");
}
