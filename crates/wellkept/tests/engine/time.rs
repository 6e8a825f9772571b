//! What was true at a time reads the same whether a key or the judge made the change.

use serde_json::{Value, json};
use wellkept::{BriefingRequest, ChangeFilter, Filter, Memory, Query, Space, UpkeepRequest};

use crate::{
    support::{Store, briefing, person, recalled, remember, write},
    umpire::Umpire,
};

const HOMES: [(&str, &str); 3] = [
    ("Home is Ghent!", "2025-01-10"),
    ("Home is Utrecht!", "2025-04-10"),
    ("Home is Porto!", "2025-09-10"),
];

/// Runs `check` on the three homes, under a key and without, and whichever of them arrived late.
fn with_homes(check: impl Fn(&Space)) {
    let store = Store::new();
    let engine = store.open_with(Umpire::by_punctuation().engine());
    for key in [Some("home"), None] {
        for order in [[0, 1, 2], [0, 2, 1], [1, 2, 0]] {
            let space = person(&engine).in_project(&format!("{key:?} {order:?}")).unwrap();
            for (text, at) in order.map(|place| HOMES[place]) {
                write(&space, json!({"text": text, "at": at, "key": key}));
            }
            check(&space);
        }
    }
}

fn ask(space: &Space, query: Value) -> Vec<String> {
    let hits = space.recall(&serde_json::from_value(query).unwrap()).unwrap().hits;
    hits.into_iter().map(|hit| hit.memory.text).collect()
}

#[test]
fn recall_list_and_the_briefing_give_what_was_true_then() {
    with_homes(|space| {
        for (time, home) in [
            ("2024-12-01", None),
            ("2025-03-01", Some(0)),
            ("2025-04-10", Some(1)),
            ("2026-01-01", Some(2)),
        ] {
            let expected = Vec::from_iter(home.map(|home| HOMES[home].0));
            let (mut filter, mut request) = (Filter::default(), BriefingRequest::default());
            (filter.as_of, request.as_of) = (time.parse().ok(), time.parse().ok());
            let listed: Vec<_> =
                space.list(&filter).unwrap().memories.into_iter().map(|one| one.text).collect();
            let briefing = space.briefing(&request).unwrap().text;
            let briefed =
                HOMES.iter().map(|(text, _)| *text).filter(|text| briefing.contains(text));
            assert_eq!(listed, expected, "{space:?} {time}");
            assert_eq!(briefed.collect::<Vec<_>>(), expected, "{space:?} {time}");
            assert_eq!(
                ask(space, json!({"query": "home", "as_of": time})),
                expected,
                "{space:?} {time}"
            );
            assert_eq!(
                ask(space, json!({"query": "home", "until": time})),
                expected,
                "{space:?} {time}"
            );
        }
        assert_eq!(ask(space, json!({"query": "Ghent", "as_of": "2025-03-01"})), [HOMES[0].0]);
    });
}

#[test]
fn a_hit_lists_its_earlier_values_and_a_past_period_brings_them() {
    with_homes(|space| {
        let hits = space.recall(&Query::new("home")).unwrap().hits;
        let day = |time: wellkept::jiff::Timestamp| time.to_string()[..10].to_owned();
        let earlier = hits[0]
            .earlier
            .iter()
            .map(|one| format!("{} {} {}", one.text, day(one.from), day(one.until)));
        assert_eq!(
            earlier.collect::<Vec<_>>(),
            ["Home is Utrecht! 2025-04-10 2025-09-10", "Home is Ghent! 2025-01-10 2025-04-10"],
            "{space:?}"
        );
        assert_eq!(recalled(space, "my home in June 2025"), [HOMES[1].0, HOMES[2].0], "{space:?}");
        assert_eq!(recalled(space, "my home this year"), [HOMES[2].0]);
    });
}

fn changes(space: &Space, filter: Value) -> Vec<String> {
    let filter: ChangeFilter = serde_json::from_value(filter).unwrap();
    let text = |side: Option<Memory>| side.map_or("-".into(), |memory| memory.text);
    let changes = space.changes(&filter).unwrap().changes.into_iter();
    changes.map(|change| format!("{} > {}", text(change.before), text(change.after))).collect()
}

#[test]
fn changes_are_listed_the_latest_first() {
    with_homes(|space| {
        let all = [
            "Home is Utrecht! > Home is Porto!",
            "Home is Ghent! > Home is Utrecht!",
            "- > Home is Ghent!",
        ];
        assert_eq!(changes(space, json!({})), all, "{space:?}");
        assert_eq!(
            changes(space, json!({"since": "2025-02-01", "until": "2025-04-10"})),
            all[1..2]
        );
        assert_eq!(changes(space, json!({"limit": 1})), all[..1]);
    });
}

#[test]
fn a_passing_state_ends_and_is_still_known_of_its_time_but_what_was_forgotten_is_not() {
    let store = Store::new();
    let space = person(&store.open());
    remember(&space, "I am on leave this week");
    let wrong = remember(&space, "Parental leave lasts a year");
    assert!(briefing(&space).contains("this week = 2026-03-02 to 2026-03-08"));
    store.set_time("2026-05-04");
    space.forget(&wrong, None).unwrap();
    for _before_and_after_upkeep in 0..2 {
        assert!(briefing(&space).is_empty() && recalled(&space, "leave").is_empty());
        assert_eq!(recalled(&space, "leave in March"), ["I am on leave this week"]);
        assert_eq!(
            ask(&space, json!({"query": "leave", "as_of": "2026-03-05"})),
            ["I am on leave this week"]
        );
        let ended = ["Parental leave lasts a year > -", "I am on leave this week > -"];
        assert_eq!(changes(&space, json!({"since": "2026-03-05"})), ended);
        space.upkeep(&UpkeepRequest::default()).unwrap();
    }
}

#[test]
fn a_full_briefing_keeps_corrections_and_what_is_used_and_not_the_newest() {
    let store = Store::new();
    let space = person(&store.open());
    write(&space, json!({"text": "Invoices go out as PDF", "trigger": "corrected"}));
    remember(&space, "The kiln fires on weekdays");
    remember(&space, "The attic is dusty");
    store.set_time("2026-04-01");
    let notes: String = (0..500)
        .map(|number| format!("{}\n", json!({"text": format!("Note {number}"), "source": "user"})))
        .collect();
    crate::support::import(&space, &notes);
    let before = briefing(&space);
    recalled(&space, "kiln");
    assert_eq!(briefing(&space), before, "one use may be chance");
    recalled(&space, "kiln");
    let after = briefing(&space);
    assert_eq!(["Invoices", "kiln", "attic"].map(|word| after.contains(word)), [true, true, false]);
}
