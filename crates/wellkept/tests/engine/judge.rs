//! What the engine makes of a judge's verdicts. The real judge is in the command line's scenarios.

use std::sync::{Arc, Mutex, atomic::Ordering};

use serde_json::{Value, json};
use wellkept::{
    BriefingRequest, ErrorCode, Event, Kind, Memory, Outcome, Query, Space, Stage, Status,
    UpkeepRequest, model::LanguageModel,
};

use crate::{
    support::{Store, agent, briefing, export, import, person, recalled, remember, texts, write},
    umpire::Umpire,
};

fn open() -> (Store, Space, Arc<Umpire>) {
    let (store, umpire) = (Store::new(), Umpire::by_punctuation());
    let space = person(&store.open_with(umpire.engine()));
    (store, space, umpire)
}

fn upkeep(space: &Space) -> wellkept::UpkeepReport {
    space.upkeep(&UpkeepRequest::default()).unwrap()
}

fn show(space: &Space, memory: &Memory) -> Memory {
    space.show(memory.id.as_str()).unwrap()
}

/// What became of a memory, in a word.
fn fate(space: &Space, memory: &Memory) -> &'static str {
    let memory = show(space, memory);
    match (memory.superseded_by, memory.duplicate_of) {
        (Some(_), _) => "superseded",
        (_, Some(_)) => "merged",
        _ if memory.warnings.iter().any(|warning| warning.other.is_some()) => "marked",
        _ => "stays",
    }
}

#[test]
fn a_verdict_does_only_what_the_two_memories_allow() {
    let user = || json!({"source": "user", "by": "agent"});
    let cases: [(Value, Value, char, [&str; 2]); 16] = [
        (json!({}), json!({}), '!', ["superseded", "stays"]),
        (user(), user(), '!', ["superseded", "stays"]),
        (json!({"by": "agent"}), user(), '!', ["superseded", "stays"]),
        (json!({"key": "city"}), json!({}), '!', ["superseded", "stays"]),
        (json!({}), json!({}), '?', ["marked", "stays"]),
        (json!({}), user(), '!', ["marked", "stays"]),
        (user(), json!({"by": "agent"}), '!', ["stays", "marked"]),
        (json!({}), json!({"source": "inferred"}), '!', ["stays", "marked"]),
        (json!({"kind": "rule"}), json!({}), '!', ["marked", "stays"]),
        (json!({"pinned": true}), user(), '!', ["stays", "marked"]),
        (json!({}), json!({"expires": "2026-04-01"}), '!', ["marked", "stays"]),
        (json!({"applies": "at work"}), json!({"applies": "at home"}), '!', ["marked", "stays"]),
        (json!({"key": "home"}), json!({"key": "office"}), '!', ["stays", "stays"]),
        (json!({"speaker": "Ana"}), json!({"speaker": "Bo"}), '!', ["stays", "stays"]),
        (json!({"kind": "episode"}), json!({"kind": "episode"}), '!', ["stays", "stays"]),
        (json!({"at": "2026-03-01"}), json!({"at": "2026-02-01"}), '!', ["stays", "superseded"]),
    ];
    let (store, umpire) = (Store::new(), Umpire::by_punctuation());
    let engine = store.open_with(umpire.engine());
    for (number, (first, second, verdict, expected)) in cases.into_iter().enumerate() {
        let space = person(&engine).in_project(&format!("case{number}")).unwrap();
        let save = |mut fields: Value, place| {
            let by_agent = fields.as_object_mut().unwrap().remove("by").is_some();
            fields["text"] = format!("City is {place}{verdict}").into();
            write(&if by_agent { agent(&space) } else { space.clone() }, fields).memory
        };
        let pair = [save(first, "Ghent"), save(second, "Utrecht")];
        assert_eq!(pair.map(|memory| fate(&space, &memory)), expected, "case {number}");
    }
    assert_eq!(person(&engine).awaiting_review().unwrap(), 0);
}

#[test]
fn what_is_superseded_is_given_only_under_its_successor() {
    let (store, space, _) = open();
    let old = write(&space, json!({"text": "Car is a blue hatchback", "kind": "profile"})).memory;
    store.set_time("2026-05-01");
    let sold = write(&space, json!({"text": "Car was sold!"}));
    assert_eq!((sold.supersedes[0].id, sold.memory.kind), (old.id, Kind::Profile));
    assert_eq!(show(&space, &old).valid_until, Some(sold.memory.at));

    let recalled = space.recall(&Query::new("blue hatchback")).unwrap();
    let [hit] = &recalled.hits[..] else { panic!("{recalled:?}") };
    assert_eq!((hit.memory.id, &hit.earlier[0].text), (sold.memory.id, &old.text));
    assert!(hit.to_entry().contains("hatchback") && recalled.archived_matches == 0);
    let mut event = Event::new(Stage::Prompt);
    event.prompt = Some("car blue hatchback".into());
    for given in [briefing(&space), space.on_event(&event).unwrap().text] {
        assert!(given.contains("was sold") && !given.contains("hatchback"), "{given}");
    }
}

#[test]
fn restoring_overrules_the_judge_for_good_in_every_store() {
    let (_store, space, _) = open();
    let ids = ["Pet is a cat", "Pet is a dog!", "Tea is green", "Tea is black?"]
        .map(|text| remember(&space, text));
    for id in [&ids[0], &ids[2]] {
        assert_eq!(agent(&space).restore(id, None).unwrap_err().code(), ErrorCode::Forbidden);
        assert_eq!(space.restore(id, None).unwrap().warnings, []);
    }
    let stats = space.stats().unwrap();
    assert_eq!((stats.changes_noticed, stats.changes_undone), (2, 2));

    let (_other_store, other, _) = open();
    import(&other, &export(&space));
    for space in [space, other] {
        let report = upkeep(&space);
        assert_eq!((report.superseded, report.marked, texts(&space).len()), (0, 0, 4));
    }
}

#[test]
fn a_marked_memory_never_comes_without_the_likelier_one() {
    let (_store, space, _) = open();
    remember(&space, "Editor is a modal one called vim");
    let newer = remember(&space, &format!("Editor changed to {}?", "something else ".repeat(5)));
    let mut query = Query::new("modal vim");
    query.limit = Some(1);
    assert_eq!(space.recall(&query).unwrap().hits[0].memory.id.as_str(), newer);
    assert_eq!(recalled(&space, "modal vim").len(), 2);

    let mut seen = [false; 2];
    for budget in (40..400).step_by(6) {
        let mut request = BriefingRequest::default();
        (request.budget, request.prompt) =
            (Some(budget), Some("editor modal vim".into()).filter(|_| budget % 4 == 0));
        let mut event = Event::new(Stage::Prompt);
        (event.budget, event.prompt) = (Some(budget), Some("editor modal vim".into()));
        for given in [space.briefing(&request).unwrap().text, space.on_event(&event).unwrap().text]
        {
            assert!(!given.contains("vim") || given.contains("changed to"), "{given}");
            seen[usize::from(given.contains("vim"))] = true;
        }
    }
    assert_eq!(seen, [true; 2]);
}

#[test]
fn a_mark_passes_to_a_successor_and_turns_when_the_old_value_is_said_again() {
    let (_store, space, _) = open();
    let first = write(&space, json!({"text": "Desk is upstairs"})).memory;
    let second = write(&space, json!({"text": "Desk is downstairs?"})).memory;
    assert_eq!(write(&space, json!({"text": "Desk is upstairs"})).outcome, Outcome::Unchanged);
    assert_eq!([fate(&space, &first), fate(&space, &second)], ["stays", "marked"]);

    let umpire = Umpire::new(|newer, older| match (newer, older) {
        ("two", "one") => wellkept::model::Relation::MayReplace,
        ("three", "two") => wellkept::model::Relation::Replaces,
        _ => wellkept::model::Relation::Beside,
    });
    let store = Store::new();
    let space = person(&store.open_with(umpire.engine()));
    let [one, _, three] = ["one", "two", "three"].map(|text| remember(&space, text));
    assert_eq!(space.show(&one).unwrap().warnings[0].other.unwrap().as_str(), three);
}

#[test]
fn a_projects_value_marks_a_global_one_only_there() {
    let (_store, space, _) = open();
    let shop = space.in_project("shop").unwrap();
    let global = write(&space, json!({"text": "Indent with tabs"})).memory;
    remember(&shop, "Indent with spaces!");
    assert_eq!([fate(&shop, &global), fate(&space, &global)], ["marked", "stays"]);
}

#[test]
fn the_later_word_comes_first_and_marks_nothing() {
    let (_store, space, _) = open();
    let older = write(&space, json!({"text": "Lunch happens daily"})).memory;
    remember(&space, "Lunch happens twice, in two sittings for the whole of the floor;");
    assert!(recalled(&space, "lunch happens")[0].contains("twice"));
    assert_eq!(fate(&space, &older), "stays");
}

#[test]
fn a_restatement_is_folded_reversibly_but_never_with_another_number_or_name() {
    let (_store, space, _) = open();
    let kept = remember(&space, "Backups run nightly");
    let again =
        write(&space, json!({"text": "Backups are taken every night.", "why": "Audits ask"}));
    assert_eq!((again.outcome, again.memory.id.as_str()), (Outcome::Unchanged, &*kept));
    assert_eq!(again.memory.why.as_deref(), Some("Audits ask"));
    let folded = again.advice[0].trim_end_matches('.').rsplit(' ').next().unwrap();
    assert_eq!(space.restore(folded, None).unwrap().status, Status::Active);

    for text in [
        "Retry 3 times",
        "Retry up to 4 times in a row.",
        "Ask Ana first",
        "Ask for the view of Ava.",
    ] {
        assert_eq!(write(&space, json!({"text": text})).outcome, Outcome::Added);
    }
    assert_eq!(texts(&space).len(), 6);
}

#[test]
fn what_was_written_before_the_judge_was_ready_is_judged_later_and_each_pair_once() {
    let (_store, space, umpire) = open();
    umpire.is_ready.store(false, Ordering::Relaxed);
    remember(&space, "Bank is the old one");
    let waiting = write(&space, json!({"text": "Bank is the new one!"}));
    assert!(waiting.supersedes.is_empty() && waiting.warnings[0].contains("judged later"));
    // An export may list the latest first.
    let lines = [("Gym is third!", "03"), ("Gym is second!", "02"), ("Gym is first!", "01")].map(
        |(text, month)| format!("{}\n", json!({"text": text, "at": format!("2026-{month}-01")})),
    );
    assert_eq!(import(&space, &lines.concat()).unjudged, 4);
    recalled(&space, "gym");
    briefing(&space);
    assert!(umpire.asked.lock().unwrap().is_empty());

    let report = upkeep(&space);
    assert_eq!((report.judged, report.superseded, report.unjudged), (4, 3, 0));
    assert_eq!(texts(&space), ["Bank is the new one!", "Gym is third!"]);
    assert_eq!(upkeep(&space).judged, 0);
    let asked = umpire.asked.lock().unwrap();
    let distinct: std::collections::HashSet<_> =
        asked.iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
    assert_eq!(distinct.len(), asked.len(), "{asked:?}");
}

#[test]
fn a_value_that_an_import_says_again_stays_current() {
    let (_store, space, _) = open();
    let lines = [("Town is Ghent!", "01"), ("Town is Utrecht!", "02"), ("Town is Ghent!", "03")]
        .map(|(text, month)| {
            format!("{}\n", json!({"text": text, "at": format!("2026-{month}-01")}))
        });
    import(&space, &lines.concat());
    upkeep(&space);
    assert_eq!(texts(&space), ["Town is Ghent!"]);
}

struct Replies(Mutex<Vec<&'static str>>);

impl LanguageModel for Replies {
    fn complete(&self, _: &str, _: &str) -> wellkept::Result<String> {
        Ok(self.0.lock().unwrap().remove(0).into())
    }
}

#[test]
fn a_language_model_settles_each_mark_once_with_only_a_judges_powers() {
    let replies =
        Replies(Mutex::new(vec!["maybe", r#"["replaces"]"#, r#"["beside"]"#, r#"["replaces"]"#]));
    let store = Store::new();
    let engine =
        store.open_with(Umpire::by_punctuation().engine().language_model(Arc::new(replies)));
    let space = person(&engine);
    let olders = [("Lamp", "rule"), ("Rug", "fact"), ("Sofa", "fact")].map(|(thing, kind)| {
        store.set_time(&format!("2026-03-05T10:00:{:02}Z", &thing.as_bytes()[0] - b'A'));
        let older = write(&space, json!({"text": format!("{thing} is red"), "kind": kind})).memory;
        remember(&space, &format!("{thing} is blue?"));
        older
    });
    assert!(upkeep(&space).warnings[0].contains("settled nothing"));
    assert_eq!([upkeep(&space).superseded, upkeep(&space).superseded], [1, 0]);
    assert_eq!(olders.map(|older| fate(&space, &older)), ["marked", "stays", "superseded"]);
}
