//! What is erased is gone from every byte under the home, and nothing else goes with it.

use std::fs;

use serde_json::json;
use wellkept::{EraseTarget, ErrorCode, Outcome, Receipt, Role, Space, SpaceId};

use crate::support::{NOWHERE, Store, draft, export, new_text, person, remember, texts};

const MARKER: &str = "plumvortex";

fn erase(space: &Space, id: &str) -> Receipt {
    space.erase(&EraseTarget::Id(id.into())).unwrap()
}

#[test]
fn a_memory_goes_with_its_versions_proposals_duplicates_and_backups() {
    let store = Store::new();
    let (engine, bystander) = (store.open(), person(&store.open()));
    let space = person(&engine);
    let agent = space.limited_to(Role::Agent);
    remember(&space, "Lunch is at noon");
    let id = remember(&space, "The codeword is plumvortex");
    let propose = |text| agent.edit(&id, new_text(text)).unwrap().id.to_string();

    let back_up = || store.has_backups().then(|| engine.backups().take().unwrap());

    let rejected = propose("The codeword is plumvortex two");
    space.reject(&rejected).unwrap();
    let pending = propose("The codeword is plumvortex three");
    back_up();
    let merged = remember(&space, "Say plumvortex at the door");
    space.edit(&id, new_text("Say plumvortex at the door")).unwrap();
    back_up();
    assert!(texts(&bystander).concat().contains(MARKER));
    let copies = if store.has_backups() { 3 } else { 1 };
    assert!(store.is_sealed || store.files_holding(MARKER).len() >= copies);

    let receipt = erase(&space, &id);
    let erased: Vec<_> = receipt.erased.iter().map(ToString::to_string).collect();
    assert_eq!(erased, [id, rejected, pending, merged]);
    assert!(receipt.clean_up.complete, "{receipt:?}");
    assert_eq!(store.files_holding(MARKER), NOWHERE);
    assert_eq!(texts(&bystander), ["Lunch is at noon"]);
    assert!(space.review().unwrap().is_empty());
    assert_eq!(engine.backups().list().ok().map(|all| all.len()), store.has_backups().then_some(2));
}

#[test]
fn a_backup_loses_the_proposal_that_later_became_a_version() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let space = person(&engine);
    let held = json!({"text": "The codeword is plumvortex", "key": "word", "source": "external"});
    let held = space.remember(draft(held)).unwrap();
    assert_eq!((held.outcome, held.memory.replaces), (Outcome::Held, None));
    engine.backups().take().unwrap();
    space.remember(draft(json!({"text": "There is no codeword", "key": "word"}))).unwrap();
    let heir = space.approve(held.memory.id.as_str(), None).unwrap();
    assert_ne!(heir.id, held.memory.id);

    erase(&space, heir.id.as_str());
    assert_eq!(store.files_holding(MARKER), NOWHERE);
}

#[test]
fn copies_left_in_the_slack_of_pages_go_too() {
    let store = Store::in_sqlite();
    let space = person(&store.open());
    // Keys arrive out of order, so the index is rebalanced again and again.
    let keyed = |number: usize, word: &str| {
        let key = format!("{:03} {word} {}", number * 37 % 101, "x".repeat(400));
        space.remember(draft(json!({"text": format!("Note {number}"), "key": key}))).unwrap()
    };
    let notes: Vec<_> =
        (0..100).map(|number| keyed(number, if number % 9 == 0 { MARKER } else { "-" })).collect();
    for note in notes.iter().step_by(9) {
        erase(&space, note.memory.id.as_str());
    }
    assert_eq!(store.files_holding(MARKER), NOWHERE);
    assert_eq!(texts(&space).len(), 88);
}

#[test]
fn erasing_a_space_spares_its_neighbours_and_what_is_written_afterwards() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let of = |user| engine.space(SpaceId::new("acme", user).unwrap(), Role::Person).unwrap();
    remember(&of("lab-1"), "The centrifuge is booked");
    remember(&of("lab_10"), "The freezer is full");
    let id = remember(&of("lab_1"), "The codeword is plumvortex");
    of("lab_1").edit(&id, new_text("There is no codeword")).unwrap();
    let before = engine.backups().take().unwrap();

    let receipt = of("lab_1").erase(&EraseTarget::All).unwrap();
    assert!(receipt.whole_space && receipt.clean_up.complete);
    assert_eq!(receipt.erased, [id.parse().unwrap()]);
    assert_eq!(store.files_holding(MARKER), NOWHERE);

    remember(&of("lab_1"), "A fresh start");
    let after = engine.backups().take().unwrap();
    for (backup, expected) in [(before, &[][..]), (after, &["A fresh start"])] {
        engine.backups().restore(&backup.name).unwrap();
        assert_eq!(texts(&of("lab_1")), expected);
        assert_eq!(texts(&of("lab-1")), ["The centrifuge is booked"]);
        assert_eq!(texts(&of("lab_10")), ["The freezer is full"]);
    }
}

#[test]
fn a_blocked_clean_up_is_reported_and_finished_by_the_next_open_or_write() {
    let next_chances: [fn(&Store, &Space); 2] =
        [|store, _| drop(store.open()), |_, space| drop(remember(space, "Lunch is at noon"))];
    for next_chance in next_chances {
        let store = Store::in_sqlite();
        let space = person(&store.open());
        let id = remember(&space, "The codeword is plumvortex");
        let reader = rusqlite::Connection::open(store.home().join("wellkept.db")).unwrap();
        reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT seq FROM memories").unwrap();

        let clean_up = erase(&space, &id).clean_up;
        assert!(!clean_up.complete && clean_up.notes[0].contains("reading"), "{clean_up:?}");
        assert_ne!(store.files_holding(MARKER), NOWHERE);
        assert_eq!(export(&person(&store.open())), "");

        reader.execute_batch("COMMIT").unwrap();
        next_chance(&store, &space);
        assert_eq!(store.files_holding(MARKER), NOWHERE);
    }
}

#[test]
fn a_backup_that_cannot_be_cleaned_is_deleted_if_ours_and_reported_if_not() {
    let store = Store::in_sqlite();
    let engine = store.open();
    let id = remember(&person(&engine), "The codeword is plumvortex");
    let ours = store.home().join(format!("backups/{}.db", engine.backups().take().unwrap().name));
    let theirs = store.home().join("backups/theirs.db");
    for path in [&ours, &theirs, &store.home().join("backups/backup.partial")] {
        fs::write(path, MARKER.repeat(1000)).unwrap();
    }

    let clean_up = erase(&person(&engine), &id).clean_up;
    assert!(!clean_up.complete);
    assert!(clean_up.notes[0].contains("was deleted") && clean_up.notes[1].contains("theirs"));
    assert_eq!(store.files_holding(MARKER), std::slice::from_ref(&theirs));
    assert!(!engine.finish_erasures().unwrap().complete);
    fs::remove_file(theirs).unwrap();
    assert!(engine.finish_erasures().unwrap().complete);
}

#[test]
fn only_a_person_erases_and_only_in_their_own_space() {
    let store = Store::new();
    let engine = store.open();
    let space = person(&engine);
    let target = EraseTarget::Id(remember(&space, "Lunch is at noon"));
    let refusal = |space: Space, target| space.erase(target).unwrap_err().code();
    let neighbour = engine.space(SpaceId::new("default", "other").unwrap(), Role::Person).unwrap();
    let shared = engine.space(SpaceId::shared("default").unwrap(), Role::Person).unwrap();
    assert_eq!(refusal(space.limited_to(Role::Agent), &target), ErrorCode::Forbidden);
    assert_eq!(refusal(shared, &EraseTarget::All), ErrorCode::Forbidden);
    assert_eq!(refusal(neighbour, &target), ErrorCode::NotFound);
    assert_eq!(texts(&space), ["Lunch is at noon"]);
}

#[test]
fn a_twin_that_gave_way_when_projects_were_merged_is_erased_too() {
    let store = Store::new();
    let space = person(&store.open());
    let [_, kept] = ["old", "new"]
        .map(|name| remember(&space.in_project(name).unwrap(), "The plumvortex door"));
    space.merge_projects("old", "new").unwrap();
    assert_eq!(space.erase(&EraseTarget::Id(kept)).unwrap().erased.len(), 2);
    assert!(!export(&space).contains("plumvortex"));
}
