//! Exports and imports between stores lose nothing, and erasure follows what they joined.

use serde_json::{Value, json};
use wellkept::{EraseTarget, ErrorCode, ExportRequest, Reason, Role, Space, SpaceId, Status};

use crate::support::{
    Store, agent, export, history, import, new_text, person, questions, remember, texts, write,
};

/// Two spaces that only an export joins.
fn two(store: &Store) -> [Space; 2] {
    let engine = store.open();
    ["a", "b"].map(|user| engine.space(SpaceId::new("t", user).unwrap(), Role::Person).unwrap())
}

fn carry(from: &Space, to: &Space) {
    import(to, &export(from));
}

fn task(space: &Space, request: Value) -> String {
    space.task(serde_json::from_value(request).unwrap()).unwrap().text
}

/// An export as release 0.1.0 wrote it.
fn without_revisions(export: &str) -> String {
    let added = regex::Regex::new(
        r#","(revision_id|valid_from)":"[^"]*"|,"parents":\[[^]]*]|,"superseded_by":"\w+""#,
    );
    added.unwrap().replace_all(export, "").into_owned()
}

#[test]
fn edits_on_both_sides_survive_and_are_put_to_the_person() {
    for convert in [str::to_owned, without_revisions] {
        let store = Store::new();
        let [a, b] = two(&store);
        let id = remember(&a, "Meet on Monday");
        import(&b, &convert(&export(&a)));
        b.edit(&id, new_text("Meet on Tuesday")).unwrap();
        store.set_time("2026-03-05");
        a.edit(&id, new_text("Meet on Friday")).unwrap();
        for is_news in [true, false] {
            let warnings = import(&b, &convert(&export(&a))).warnings;
            assert_eq!(warnings.concat().contains("changed in both stores"), is_news);
            assert_eq!(history(&b, &id), ["Meet on Monday", "Meet on Tuesday", "Meet on Friday"]);
            assert_eq!(questions(&b), [Reason::Conflict]);
        }
        let item = b.review().unwrap().remove(0);
        assert_eq!(
            (&*item.memory.text, &*item.other.unwrap().text),
            ("Meet on Tuesday", "Meet on Friday")
        );
        b.approve(item.id.as_str(), Some(item.memory.version)).unwrap();
        import(&b, &convert(&export(&a)));
        assert_eq!((texts(&b), questions(&b)), (vec!["Meet on Tuesday".into()], vec![]));
    }
}

#[test]
fn both_stores_choose_the_same_revision_and_share_the_answer() {
    let store = Store::new();
    let [a, b] = two(&store);
    let id = remember(&agent(&a), "Meet on Monday");
    carry(&a, &b);
    b.edit(&id, new_text("Meet on Tuesday")).unwrap();
    store.set_time("2026-03-05");
    agent(&a).edit(&id, new_text("Meet on Friday")).unwrap();
    let (from_a, from_b) = (export(&a), export(&b));
    import(&a, &from_b);
    import(&b, &from_a);
    assert_eq!([texts(&a), texts(&b)], [["Meet on Tuesday"]; 2], "authority counts before time");

    a.reject(a.review().unwrap()[0].id.as_str()).unwrap();
    carry(&b, &a);
    carry(&a, &b);
    assert_eq!([questions(&a), questions(&b)], [[]; 2]);
}

#[test]
fn a_later_edit_arrives_without_a_question_and_an_old_export_undoes_nothing() {
    let store = Store::new();
    let [a, b] = two(&store);
    let id = remember(&a, "Meet on Monday");
    let old = export(&a);
    import(&b, &old);
    a.edit(&id, new_text("Meet on Friday")).unwrap();
    assert_eq!(import(&b, &export(&a)).updated, 1);
    assert_eq!(import(&b, &old).unchanged, 1);
    assert_eq!((history(&b, &id), questions(&b)), (history(&a, &id), vec![]));
}

#[test]
fn one_key_that_two_stores_began_apart_keeps_both_histories() {
    let store = Store::new();
    let [a, b] = two(&store);
    let say =
        |space, text, at| write(space, json!({"text": text, "key": "city", "at": at})).memory.id;
    say(&a, "Rome", "2023-01-01");
    say(&a, "Lisbon", "2026-01-01");
    let id = say(&b, "Munich", "2025-01-01");
    for _ in 0..2 {
        carry(&a, &b);
        assert_eq!(history(&b, id), ["Munich", "Rome", "Lisbon"]);
    }
    carry(&b, &a);
    assert_eq!(texts(&a), ["Lisbon"]);
    assert!(export(&a).contains("Munich"));
}

#[test]
fn task_notes_and_items_of_both_sides_survive() {
    let store = Store::new();
    let [a, b] = two(&store);
    task(&a, json!({"action": "start", "name": "move", "goal": "g", "items": ["Pack"]}));
    carry(&a, &b);
    for (space, word) in [(&b, "quince"), (&a, "medlar")] {
        task(space, json!({"action": "note", "name": "move", "text": format!("Noted {word}")}));
        task(space, json!({"action": "add", "name": "move", "items": [format!("Carry {word}")]}));
    }
    task(&b, json!({"action": "set", "name": "move", "item": 1, "status": "done"}));
    assert_eq!([import(&b, &export(&a)).updated, import(&b, &export(&a)).unchanged], [1, 1]);
    carry(&b, &a);
    for space in [a, b] {
        let whole = task(&space, json!({"action": "show", "name": "move"}));
        for part in ["Noted quince", "Noted medlar", "Carry quince", "Carry medlar", "done] Pack"] {
            assert_eq!(whole.matches(part).count(), 1, "{part} in {whole}");
        }
    }
}

#[test]
fn a_long_history_is_spread_over_lines_and_imports_whole() {
    let store = Store::new();
    let [a, b] = two(&store);
    let create = |number: usize| {
        let text = format!("{number} {}", "\u{1}".repeat(400_000));
        assert!(
            !a.tool(json!({"command": "create", "path": "/memories/long.md", "file_text": text}))
                .is_error
        );
    };
    create(0);
    (1..3).for_each(create);
    carry(&a, &b);
    (3..6).for_each(create);
    let lines = export(&a);
    assert!(lines.lines().count() > 2 && lines.lines().all(|line| line.len() < 8 << 20));
    import(&b, &lines);
    assert!(history(&b, "/memories/long.md") == history(&a, "/memories/long.md"));
    assert_eq!((history(&b, "/memories/long.md").len(), questions(&b)), (6, vec![]));
}

#[test]
fn an_export_is_narrowed_only_when_that_is_asked_for() {
    let store = Store::new();
    let space = person(&store.open());
    let shop = space.in_project("shop").unwrap();
    remember(&shop, "quince");
    remember(&space.in_project("blog").unwrap(), "medlar");
    remember(&space, "damson");
    task(&space, json!({"action": "start", "name": "damson", "goal": "g"}));
    assert_eq!(export(&shop).lines().count(), 4);
    for markdown in [false, true] {
        let (mut request, mut out) = (ExportRequest::default(), Vec::new());
        (request.markdown, request.project) = (markdown, Some("shop".into()));
        space.export_with(&request, &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert_eq!(
            ["quince", "medlar", "damson"].map(|word| out.contains(word)),
            [true, false, false]
        );
        request.project = Some("shpo".into());
        assert_eq!(
            space.export_with(&request, &mut Vec::new()).unwrap_err().code(),
            ErrorCode::NotFound
        );
    }
}

#[test]
fn erasing_a_value_takes_the_earlier_ones_however_they_came() {
    let store = Store::new();
    let space = person(&store.open());
    let lines = [("Lisbon", "2026-01-01"), ("quince", "2025-01-01")]
        .map(|(text, at)| json!({"text": text, "key": "city", "at": at}).to_string());
    assert_eq!(import(&space, &lines.join("\n")).added, 2);
    assert_eq!(import(&space, &lines.join("\n")).unchanged, 2);
    let unkeyed = remember(&space, "medlar");
    let id = write(&space, json!({"text": "Lisbon", "replaces": unkeyed})).memory.id;
    assert_eq!(space.show(&unkeyed).unwrap().status, Status::Archived);

    // The same once it has been through an export of the first release, which said so only in prose.
    let [copy, _] = two(&store);
    import(&copy, &without_revisions(&export(&space)));
    for space in [space, copy] {
        assert!(space.erase(&EraseTarget::Id(id.into())).unwrap().clean_up.complete);
    }
    assert_eq!(store.files_holding("quince|medlar|Lisbon"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_restored_memory_is_no_longer_erased_with_its_successor() {
    let store = Store::new();
    let space = person(&store.open());
    let keyed = write(&space, json!({"text": "Lisbon", "key": "city"})).memory.id;
    let old = remember(&space, "Porto");
    write(&space, json!({"text": "Lisbon", "replaces": old}));
    assert_eq!(space.restore(&old, None).unwrap().superseded_by, None);
    assert_eq!(space.erase(&EraseTarget::Id(keyed.into())).unwrap().erased, [keyed]);
    assert_eq!(texts(&space), ["Porto"]);
}
