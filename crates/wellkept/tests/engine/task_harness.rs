//! `feature_list.json` and `claude-progress.txt`, in and out.

use serde_json::json;

use crate::{
    support::{Store, person},
    tasks::act,
};

const FEATURES: &str = r#"[
    {"id": "login", "description": "Caf\u00e9 login", "steps": ["Open", "Type"], "passes": true, "tier": 2.50},
    {"name": "Search", "passes": false, "owner": null}
]"#;

const PROGRESS: &str = "--- Session 1: login ---\nDate: 2026-02-01\nSummary: Login works\n\
    Next session should: Add search\n---\n";

#[test]
fn an_export_changes_only_passes() {
    let store = Store::new();
    let space = person(&store.open());
    let items = act(&space, "import", json!({"features": FEATURES})).task.unwrap().items;
    assert_eq!((items.done, items.verified, items.todo), (1, 0, 1));
    assert_eq!(act(&space, "export", json!({})).features.unwrap(), FEATURES);

    act(&space, "set", json!({"item": 2, "status": "done"}));
    act(&space, "add", json!({"items": ["Logout"]}));
    let edited = FEATURES.replace("null", "\"me\"");
    let exported = act(&space, "export", json!({"features": edited}));
    assert_eq!(exported.features.unwrap(), edited.replace("false", "true"));
    assert!(exported.warnings[0].starts_with("items [3] are not in the feature list"));
}

#[test]
fn importing_again_neither_drops_nor_rewords_nor_undoes_a_reopening() {
    let store = Store::new();
    let space = person(&store.open());
    act(&space, "import", json!({"features": FEATURES}));
    act(&space, "reopen", json!({"item": 1, "why": "It broke"}));
    let replanned = r#"[{"id": "login", "description": "Something easier", "passes": true}]"#;
    assert!(act(&space, "import", json!({"features": replanned})).warnings[0].contains("[1, 2]"));
    let text = act(&space, "resume", json!({})).text;
    assert!(
        text.contains("[item 1 todo] login: Café login") && text.contains("[item 2 todo] Search")
    );
}

#[test]
fn the_log_is_appended_to_and_never_repeats_itself() {
    let store = Store::new();
    let space = person(&store.open());
    act(&space, "import", json!({"progress": PROGRESS}));
    assert!(act(&space, "resume", json!({})).text.contains("[note 2 next, 2026-02-01] Add search"));
    let export = |log: &str| act(&space, "export", json!({"progress": log})).progress.unwrap();
    assert_eq!(export(PROGRESS), PROGRESS);

    act(&space, "note", json!({"kind": "decision", "text": "No index", "why": "Few rows"}));
    act(&space, "note", json!({"text": "Search works\nNext: tidy up"}));
    let log = export(PROGRESS);
    let added = "\n--- 2026-03-04 ---\nDecision: No index\nWhy: Few rows\n\
        \n--- 2026-03-04 ---\nSearch works\nNext: tidy up\n";
    assert_eq!(log, format!("{PROGRESS}{added}"));
    assert_eq!(export(&log), log);
    for log in [log, export("")] {
        assert!(act(&space, "import", json!({"progress": log})).text.contains("new notes 0"));
    }
}
