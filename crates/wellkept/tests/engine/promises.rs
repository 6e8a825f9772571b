//! Three promises, against random sequences of calls by a person and an agent in two spaces that
//! exchange exports. Every text is a word that no other text has, so each can be followed.

use crate::umpire::Umpire;
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use regex::Regex;
use serde_json::{Value, json};
use wellkept::{
    EraseTarget, ErrorCode, Filter, Memory, Outcome, Role, Space, SpaceId, Status, Writer,
    model::Relation,
};

use crate::support::{
    SERVER_VARIABLE, Store, agent, briefing, draft, export, import, new_text, recalled,
};

const PROJECTS: [Option<&str>; 3] = [None, Some("shop"), Some("blog")];
const KEYS: [Option<&str>; 3] = [None, Some("city"), Some("shell")];
const DATES: [Option<&str>; 4] = [None, Some("2020-01-01"), Some("2025-01-01"), Some("2099-01-01")];
const KINDS: [&str; 3] = ["fact", "profile", "rule"];

#[derive(Clone, Debug)]
struct Step {
    space: usize,
    by_agent: bool,
    project: usize,
    action: Action,
}

#[derive(Clone, Debug)]
enum Action {
    Remember {
        key: usize,
        date: usize,
        kind: usize,
        claims_user: bool,
        replaces: Option<Index>,
        imported: bool,
    },
    /// Says the text of one memory again, as the correction of another.
    Repeat(Index, Index),
    Edit(Index),
    Rekey(Index, usize),
    Forget(Index),
    Restore(Index, Option<u32>),
    /// Twenty long entries for the profile, in the user's name.
    Flood,
    Review(Index, bool),
    Export,
    Import(Index),
    Erase(Index),
}

fn step() -> impl Strategy<Value = Step> {
    let (one, flag) = (any::<Index>, any::<bool>);
    let value = (
        0..KEYS.len(),
        0..DATES.len(),
        0..KINDS.len(),
        flag(),
        prop::option::weighted(0.2, one()),
        flag(),
    );
    let action = prop_oneof![
        10 => value.prop_map(|(key, date, kind, claims_user, replaces, imported)| {
            Action::Remember { key, date, kind, claims_user, replaces, imported }
        }),
        2 => (one(), one()).prop_map(|(text, target)| Action::Repeat(text, target)),
        5 => one().prop_map(Action::Edit),
        2 => (one(), 1..KEYS.len()).prop_map(|(memory, key)| Action::Rekey(memory, key)),
        3 => one().prop_map(Action::Forget),
        3 => (one(), prop::option::of(1..3_u32)).prop_map(|(memory, version)| Action::Restore(memory, version)),
        1 => Just(Action::Flood),
        3 => (one(), flag()).prop_map(|(item, approve)| Action::Review(item, approve)),
        4 => Just(Action::Export),
        5 => one().prop_map(Action::Import),
        1 => one().prop_map(Action::Erase),
    ];
    (0..2_usize, flag(), 0..PROJECTS.len(), action)
        .prop_map(|(space, by_agent, project, action)| Step { space, by_agent, project, action })
}

struct World {
    store: Store,
    spaces: [Space; 2],
    exports: Vec<String>,
    words: usize,
    /// For each space, the words that it must hold: all that were written there or imported.
    held: [BTreeSet<String>; 2],
}

fn words_in(text: &str) -> BTreeSet<String> {
    thread_local!(static WORD: Regex = Regex::new(r"quince[0-9]+x").unwrap());
    WORD.with(|word| word.find_iter(text).map(|found| found.as_str().to_owned()).collect())
}

fn within(space: &Space, project: Option<&str>) -> Space {
    project.map_or_else(|| space.global(), |name| space.in_project(name).unwrap())
}

/// The memories that have one of our words, active or archived.
fn memories(space: &Space) -> Vec<Memory> {
    let list = |status| {
        let mut filter = Filter::default();
        (filter.status, filter.all_projects) = (Some(status), true);
        space.list(&filter).unwrap().memories
    };
    let all = [list(Status::Active), list(Status::Archived)].concat();
    all.into_iter().filter(|memory| memory.text.starts_with("quince")).collect()
}

/// For each project, which of a person's words an agent is briefed on and can recall there.
fn within_reach(space: &Space, words: &BTreeSet<String>) -> Vec<[BTreeSet<String>; 2]> {
    let reach = |project| {
        let agent = agent(&within(space, project));
        let found = words.iter().filter(|word| recalled(&agent, word).contains(word));
        [&words_in(&briefing(&agent)) & words, found.cloned().collect()]
    };
    PROJECTS.map(reach).into()
}

impl World {
    fn new(is_judged: bool) -> Self {
        let store = Store::new();
        // A judge that is always wrong, and usually sure of it.
        let judge = Umpire::new(|newer, older| {
            let sum: usize = newer.bytes().chain(older.bytes()).map(usize::from).sum();
            [Relation::Replaces, Relation::MayReplace, Relation::Replaces, Relation::Same][sum % 4]
        });
        let engine = if is_judged { store.open_with(judge.engine()) } else { store.open() };
        let spaces = ["a", "b"]
            .map(|user| engine.space(SpaceId::new("t", user).unwrap(), Role::Person).unwrap());
        Self { store, spaces, exports: Vec::new(), words: 0, held: Default::default() }
    }

    fn take(&mut self, number: usize, step: &Step) {
        self.store.set_time(&format!("2026-03-04T{:02}:{:02}Z", 10 + number / 60, number % 60));
        let space = self.spaces[step.space].clone();
        let active = memories(&space).into_iter().filter(|memory| memory.status == Status::Active);
        let (persons, agents): (Vec<_>, Vec<_>) =
            active.partition(|memory| memory.writer == Writer::Person || memory.approved);
        // An agent's own copy of a person's words may reach further, and is the agent's to forget.
        let persons = persons.into_iter().map(|memory| memory.text);
        let persons: BTreeSet<_> =
            persons.filter(|text| agents.iter().all(|copy| copy.text != *text)).collect();
        let before = step.by_agent.then(|| within_reach(&space, &persons));

        let caller = within(
            &if step.by_agent { agent(&space) } else { space.clone() },
            PROJECTS[step.project],
        );
        if let Err(error) = self.act(&caller, step) {
            assert!(
                matches!(
                    error.code(),
                    ErrorCode::Forbidden | ErrorCode::Conflict | ErrorCode::NotFound
                ),
                "{error}"
            );
        }

        space.judge_backlog(Duration::MAX).unwrap();

        // An agent takes nothing of a person's out of reach. It may only ask.
        for (before, after) in before.into_iter().flatten().zip(within_reach(&space, &persons)) {
            assert!(
                before[0].is_subset(&after[0]) && before[1].is_subset(&after[1]),
                "{before:?} became {after:?}"
            );
        }
        // No revision is lost.
        let stored = words_in(&export(&space));
        assert!(
            self.held[step.space].is_subset(&stored),
            "lost {:?}",
            &self.held[step.space] - &stored
        );
    }

    fn act(&mut self, caller: &Space, step: &Step) -> wellkept::Result<()> {
        let (person, held) = (&self.spaces[step.space], &mut self.held[step.space]);
        let known = memories(person);
        let pick = |choice: &Index| (!known.is_empty()).then(|| choice.get(&known));
        let id = |choice| pick(choice).map_or_else(|| "00".into(), |memory| memory.id.to_string());
        self.words += 1;
        let word = format!("quince{}x", self.words);
        match &step.action {
            Action::Remember { key, date, kind, claims_user, replaces, imported } => {
                let source = if *claims_user { "user" } else { "inferred" };
                let fields = json!({
                    "text": word, "key": KEYS[*key], "at": DATES[*date], "kind": KINDS[*kind], "source": source,
                    "replaces": replaces.as_ref().map(id),
                });
                if *imported && replaces.is_none() {
                    import(caller, &fields.to_string());
                } else {
                    assert_ne!(caller.remember(draft(fields))?.outcome, Outcome::Unchanged);
                }
                held.insert(word);
            }
            Action::Repeat(text, target) => {
                let text = pick(text).map_or("none", |memory| &memory.text);
                caller.remember(draft(
                    json!({"text": text, "source": "user", "replaces": id(target)}),
                ))?;
            }
            Action::Edit(memory) => {
                caller.edit(&id(memory), new_text(&word))?;
                held.insert(word);
            }
            Action::Rekey(memory, key) => {
                let edit = json!({"key": KEYS[*key], "project": PROJECTS[step.project]});
                caller.edit(&id(memory), serde_json::from_value(edit).unwrap())?;
            }
            Action::Forget(memory) => drop(caller.forget(&id(memory), None)?),
            Action::Restore(memory, version) => drop(caller.restore(&id(memory), *version)?),
            Action::Flood => {
                let line = |number| json!({"text": format!("{} {number} {}", self.words, "filler ".repeat(50)), "kind": "profile", "source": "user"});
                import(
                    &agent(caller),
                    &(0..20).map(|number| format!("{}\n", line(number))).collect::<String>(),
                );
            }
            Action::Review(item, approve) => {
                let items = caller.review()?;
                if let Some(item) = (!items.is_empty()).then(|| item.get(&items).id.to_string()) {
                    if *approve { caller.approve(&item, None) } else { caller.reject(&item) }?;
                }
            }
            Action::Export => self.exports.push(export(person)),
            Action::Import(_) if self.exports.is_empty() => {}
            Action::Import(choice) => {
                let lines = choice.get(&self.exports);
                import(caller, lines);
                // An agent's import takes what each memory says now, and no history.
                held.extend(words_in(lines).into_iter().filter(|_| !step.by_agent));
            }
            Action::Erase(memory) => {
                let before = export(person);
                let erased = caller.erase(&EraseTarget::Id(id(memory)))?.erased;
                let after = export(person);
                assert_erased(&before, &after, &id(memory), erased.len());
                held.retain(|word| after.contains(word));
            }
        }
        Ok(())
    }
}

/// Checks that the memory `id` went with all its earlier values, and that nothing else did.
fn assert_erased(before: &str, after: &str, id: &str, count: usize) {
    let by_id = |export: &str| -> BTreeMap<String, Value> {
        let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.map(|line| (line["id"].as_str().unwrap().to_owned(), line)).collect()
    };
    let (mut left, mut doomed) = (by_id(before), vec![id.to_owned()]);
    let mut gone = 0;
    while let Some(id) = doomed.pop() {
        gone += usize::from(left.remove(&id).is_some());
        let gave_way = |line: &Value| {
            ["superseded_by", "duplicate_of", "replaces"].iter().any(|link| line[link] == *id)
        };
        doomed.extend(left.iter().filter(|(_, line)| gave_way(line)).map(|(id, _)| id.clone()));
    }
    let expected: String = left.values().map(Value::to_string).collect();
    assert_eq!((words_in(after), count), (words_in(&expected), gone));
}

proptest! {
    #![proptest_config(ProptestConfig {
        // The decisions are the same on both databases, and each statement is slower on a server.
        cases: if std::env::var_os(SERVER_VARIABLE).is_some() { 3 } else { 24 },
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_agent_hides_nothing_no_import_loses_a_revision_and_erasure_leaves_none(
        steps in prop::collection::vec(step(), 30..50),
        is_judged: bool,
    ) {
        let mut world = World::new(is_judged);
        steps.iter().enumerate().for_each(|(number, step)| world.take(number, step));
    }
}
