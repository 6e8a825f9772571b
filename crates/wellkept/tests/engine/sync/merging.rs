//! What becomes of changes that were made apart.

use serde_json::json;
use wellkept::{Kind, Query, Reason, Status, UpkeepRequest};

use super::{Machine, assert_alike, join, pair, settle, text_of};
use crate::{
    support::{
        Store, agent, export, history, import, new_text, person, questions, remember, texts, write,
    },
    tasks::act,
    umpire::Umpire,
};

#[test]
fn memories_history_files_tasks_and_decisions_travel() {
    let (_folder, desk, laptop) = pair();
    let id = remember(&desk.space, "The ferry leaves at six");
    desk.space.edit(&id, new_text("The ferry leaves at seven")).unwrap();
    desk.space.tool(json!({"command": "create", "path": "/memories/a.md", "file_text": "Notes"}));
    act(&desk.space, "start", json!({"goal": "Ship it", "items": ["Frame"]}));
    let rule = write(&agent(&desk.space), json!({"text": "Never push on Fridays", "kind": "rule"}));
    assert_eq!((desk.counts(), laptop.counts()), ([4, 0, 0], [0, 4, 0]));
    assert_eq!(export(&laptop.space).lines().count(), 4);
    assert_alike(&laptop, &desk);

    laptop.space.approve(rule.memory.id.as_str(), None).unwrap();
    assert_eq!((laptop.counts(), desk.counts()), ([1, 0, 0], [0, 1, 0]));
    assert_eq!((questions(&desk.space), texts(&desk.space).len()), (vec![], 2));
    assert_eq!((desk.counts(), laptop.counts()), ([0; 3], [0; 3]));
}

#[test]
fn uses_add_up_however_often_they_are_told() {
    let (_folder, desk, laptop) = pair();
    remember(&desk.space, "The ferry leaves at six");
    settle(&[&desk, &laptop]);
    for machine in [&desk, &laptop, &laptop] {
        machine.space.recall(&Query::new("ferry")).unwrap();
    }
    (0..2).for_each(|_| settle(&[&desk, &laptop]));
    assert!(export(&desk.space).contains(r#""uses":3"#));
}

#[test]
fn a_later_edit_wins_whatever_the_clocks_say() {
    let (_folder, desk, laptop) = pair();
    desk.store.set_time("2031-01-01T00:00:00Z");
    let id = remember(&desk.space, "The ferry leaves at six");
    settle(&[&desk, &laptop]);
    laptop.space.edit(&id, new_text("The ferry leaves at seven")).unwrap();
    settle(&[&desk, &laptop]);
    assert_eq!(
        (texts(&desk.space), questions(&desk.space)),
        (vec!["The ferry leaves at seven".into()], vec![])
    );
    laptop.space.forget(&id, None).unwrap();
    settle(&[&desk, &laptop]);
    assert_eq!(texts(&desk.space), [""; 0]);
}

#[test]
fn diverged_edits_go_by_authority_and_then_by_time_and_both_machines_are_told() {
    for (by_agent, expected) in [(true, "Leaves at seven"), (false, "Leaves at eight")] {
        let (_folder, desk, laptop) = pair();
        let id = remember(&agent(&desk.space), "Leaves at six");
        settle(&[&desk, &laptop]);
        desk.space.edit(&id, new_text("Leaves at seven")).unwrap();
        laptop.store.set_time("2026-03-05T10:00:00Z");
        let later = if by_agent { agent(&laptop.space) } else { laptop.space.clone() };
        later.edit(&id, new_text("Leaves at eight")).unwrap();

        assert_eq!([&desk, &laptop, &desk].map(|one| one.counts()[2]), [0, 1, 1]);
        settle(&[&desk, &laptop]);
        assert_eq!(
            (texts(&desk.space), history(&desk.space, &id).len()),
            (vec![expected.into()], 3)
        );
        desk.space.approve(&id, None).unwrap();
        settle(&[&desk, &laptop]);
        assert_ne!(texts(&laptop.space), [expected]);
        assert_eq!(questions(&laptop.space), []);
    }
}

#[test]
fn an_agents_edit_does_not_bring_back_what_a_person_forgot() {
    let (_folder, desk, laptop) = pair();
    let id = remember(&agent(&desk.space), "Leaves at six");
    settle(&[&desk, &laptop]);
    desk.space.forget(&id, None).unwrap();
    laptop.store.set_time("2026-03-05T10:00:00Z");
    agent(&laptop.space).edit(&id, new_text("Leaves at seven")).unwrap();
    settle(&[&desk, &laptop]);
    assert_eq!(laptop.space.show(&id).unwrap().status, Status::Archived);
    assert_eq!(history(&desk.space, &id), ["Leaves at six", "Leaves at seven"]);
}

#[test]
fn one_key_or_one_text_from_two_machines_is_in_use_once() {
    let (_folder, desk, laptop) = pair();
    laptop.store.set_time("2026-03-05T10:00:00Z");
    write(&desk.space, json!({"text": "Lives in Berlin", "key": "city"}));
    write(&laptop.space, json!({"text": "Lives in Lisbon", "key": "city"}));
    write(&desk.space, json!({"text": "Use tabs", "kind": "rule"}));
    write(&laptop.space, json!({"text": "Use tabs", "why": "Screen readers"}));
    settle(&[&desk, &laptop]);
    let memories = desk.space.list(&Default::default()).unwrap().memories;
    let rule = memories.iter().find(|memory| memory.kind == Kind::Rule).unwrap();
    assert_eq!((memories.len(), rule.why.as_deref()), (2, Some("Screen readers")));
    assert_eq!(questions(&desk.space), [Reason::Conflict]);

    let item = desk.space.review().unwrap().remove(0);
    assert_eq!(
        (&*item.memory.text, &*item.other.unwrap().text),
        ("Lives in Berlin", "Lives in Lisbon")
    );
    desk.space.approve(item.id.as_str(), None).unwrap();
    settle(&[&desk, &laptop]);
    assert!(texts(&laptop.space).contains(&"Lives in Berlin".into()));
    assert_eq!((texts(&laptop.space).len(), questions(&laptop.space)), (2, vec![]));
}

#[test]
fn two_files_can_change_names() {
    let (_folder, desk, laptop) = pair();
    for name in ["a", "b"] {
        desk.space.tool(
            json!({"command": "create", "path": format!("/memories/{name}"), "file_text": name}),
        );
    }
    settle(&[&desk, &laptop]);
    for names in [["a", "c"], ["b", "a"], ["c", "b"]] {
        let [old, new] = names.map(|name| format!("/memories/{name}"));
        desk.space.tool(json!({"command": "rename", "old_path": old, "new_path": new}));
    }
    assert_eq!((desk.counts(), laptop.counts()), ([2, 0, 0], [0, 2, 0]));
    assert_eq!(laptop.space.show("/memories/a").unwrap().text, "b");
}

#[test]
fn a_fact_from_one_machine_is_judged_against_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let [desk, laptop] = [Store::new(), Store::new()].map(|store| {
        let space = person(&store.open_with(Umpire::by_punctuation().engine()));
        Machine { name: join(&space, folder.path()).machine, store, space }
    });
    laptop.store.set_time("2026-03-05T10:00:00Z");
    let old = remember(&desk.space, "Home is Berlin");
    remember(&laptop.space, "Home is Lisbon!");
    settle(&[&desk, &laptop]);
    assert_eq!(texts(&desk.space), ["Home is Lisbon!"]);
    desk.space.restore(&old, None).unwrap();
    settle(&[&desk, &laptop]);
    assert_eq!(texts(&laptop.space).len(), 2);
}

#[test]
fn a_merge_of_projects_reaches_what_the_other_machine_wrote_meanwhile() {
    let (_folder, desk, laptop) = pair();
    remember(&desk.space.in_project("old").unwrap(), "Deploys go to staging");
    settle(&[&desk, &laptop]);
    desk.space.merge_projects("old", "new").unwrap();
    remember(&laptop.space.in_project("old").unwrap(), "Tests run nightly");
    settle(&[&desk, &laptop]);
    assert_eq!(texts(&laptop.space.in_project("new").unwrap()).len(), 2);
}

#[test]
fn stores_that_have_exchanged_an_export_join_without_conflict_and_bring_back_nothing_erased() {
    let (folder, stores) = (tempfile::tempdir().unwrap(), [Store::new(), Store::new()]);
    let [laptop, desk] = stores.each_ref().map(|store| person(&store.open()));
    let [kept, erased] = ["Leaves at six", "Has a zeppelin"].map(|text| remember(&desk, text));
    import(&laptop, &export(&desk));
    for text in ["Leaves at seven", "Leaves at eight"] {
        desk.edit(&kept, new_text(text)).unwrap();
    }
    desk.erase(&wellkept::EraseTarget::Id(erased)).unwrap();
    let [laptop, desk] = stores.map(|store| Machine::with(store, folder.path()));
    settle(&[&desk, &laptop]);
    assert_eq!(
        (texts(&laptop.space), questions(&laptop.space)),
        (vec!["Leaves at eight".into()], vec![])
    );
    assert!(!text_of(folder.path()).contains("zeppelin"));
}

#[test]
fn an_erased_episode_leaves_a_summary_that_was_made_meanwhile() {
    let (folder, desk, laptop) = pair();
    let episode = |(day, text)| {
        let fields = json!({"text": text, "kind": "episode", "at": format!("2025-01-{day:02}")});
        write(&desk.space, fields).memory.id
    };
    let texts = [
        "Flew the zeppelin ZX-41",
        "Fixed the gate",
        "Sold the boat",
        "Met the vet",
        "Paid the rent",
        "Swam",
    ];
    let ids: Vec<_> = (1..).zip(texts).map(episode).collect();
    settle(&[&desk, &laptop]);
    laptop.store.set_time("2026-09-01T10:00:00Z");
    assert!(laptop.space.upkeep(&UpkeepRequest::default()).unwrap().condensed > 0);
    laptop.sync();
    desk.erase(ids[0]);
    settle(&[&desk, &laptop]);
    let left = export(&laptop.space) + &text_of(folder.path());
    assert!(
        left.contains(r#""kind":"summary""#)
            && !left.contains("zeppelin")
            && !left.contains("ZX-41")
    );
}
