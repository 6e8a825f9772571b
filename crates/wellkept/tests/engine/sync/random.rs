//! Three machines with wrong clocks, each with its own copy of the folder, and a carrier that
//! delivers some of it some of the time. Every text has a word that no other has, so each can be followed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;
use wellkept::{EraseTarget, ErrorCode, Query, Result, Space, jiff::Timestamp};

use super::{Machine, assert_alike, files, join, text_of};
use crate::{
    support::{SERVER_VARIABLE, Store, agent, draft, export, new_text, person},
    tasks::attempt,
    umpire::Umpire,
};

const KEYS: [Option<&str>; 4] = [None, None, Some("city"), Some("shell")];
const PATHS: [&str; 3] = ["/memories/a", "/memories/b", "/memories/a/c"];

/// How each text begins and ends, which is what the judge goes by.
const SUBJECTS: [&str; 2] = ["Home", "Work"];
const ENDINGS: [&str; 5] = ["", "", "!", "?", "."];

/// How wrong a clock is, in seconds.
const ERRORS: [i64; 4] = [0, 0, -40_000_000, 40_000_000];

#[derive(Clone, Debug)]
enum Action {
    Remember {
        key: usize,
        subject: usize,
        ending: usize,
    },
    /// Says what another machine may have said too.
    Repeat(bool),
    Edit(Index),
    Forget(Index),
    Restore(Index),
    Erase(Index),
    Answer(Index, bool),
    Recall,
    Create(usize),
    Rename(usize, usize),
    Task(usize),
    SetClock(usize),
    Sync,
    /// Carries another machine's folder here. Each two bits decide the fate of one file.
    Deliver {
        from: usize,
        fates: u32,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let index = any::<Index>;
    prop_oneof![
        6 => (0..KEYS.len(), 0..SUBJECTS.len(), 0..ENDINGS.len())
            .prop_map(|(key, subject, ending)| Action::Remember { key, subject, ending }),
        1 => any::<bool>().prop_map(Action::Repeat),
        5 => index().prop_map(Action::Edit),
        2 => index().prop_map(Action::Forget),
        2 => index().prop_map(Action::Restore),
        2 => index().prop_map(Action::Erase),
        3 => (index(), any::<bool>()).prop_map(|(item, approve)| Action::Answer(item, approve)),
        1 => Just(Action::Recall),
        2 => (0..PATHS.len()).prop_map(Action::Create),
        1 => (0..PATHS.len(), 0..PATHS.len()).prop_map(|(from, to)| Action::Rename(from, to)),
        2 => (0..4_usize).prop_map(Action::Task),
        1 => (0..ERRORS.len()).prop_map(Action::SetClock),
        6 => Just(Action::Sync),
        10 => (0..3_usize, prop_oneof![Just(0), any::<u32>()])
            .prop_map(|(from, fates)| Action::Deliver { from, fates }),
    ]
}

struct World {
    machines: Vec<(Machine, TempDir)>,
    clock_errors: [i64; 3],
    /// For each word, the entries that have had it, and those that it was proposed for.
    holders: BTreeMap<String, (BTreeSet<String>, BTreeSet<String>)>,
    erased: BTreeSet<String>,
}

impl World {
    fn new(is_judged: bool) -> Self {
        let machine = |_| {
            let (store, folder) = (Store::new(), tempfile::tempdir().unwrap());
            let judged = || store.open_with(Umpire::by_punctuation().engine());
            let space = person(&if is_judged { judged() } else { store.open() });
            (Machine { name: join(&space, folder.path()).machine, store, space }, folder)
        };
        let (clock_errors, holders, erased) = Default::default();
        Self { machines: (0..3).map(machine).collect(), clock_errors, holders, erased }
    }

    fn take(&mut self, number: usize, at: usize, by_agent: bool, action: &Action) {
        let (machine, folder) = &self.machines[at];
        let now = Timestamp::from_second(1_800_000_000 + number as i64 + self.clock_errors[at]);
        machine.store.set_time(&now.unwrap().to_string());
        let is_foreign = |path: &std::path::PathBuf| !path.starts_with(&machine.name);
        let others = || files(folder.path()).into_iter().filter(|(path, _)| is_foreign(path));
        let before: Vec<_> = others().collect();
        let space = if by_agent { agent(&machine.space) } else { machine.space.clone() };
        match *action {
            Action::SetClock(error) => self.clock_errors[at] = ERRORS[error],
            Action::Deliver { from, fates } => {
                self.machines[from].0.sync();
                self.deliver(from, at, fates);
                machine.sync();
                return self.observe();
            }
            Action::Erase(entry) => {
                if let Some(id) = pick(&machine.space, entry) {
                    let receipt = machine.space.erase(&EraseTarget::Id(id)).unwrap();
                    self.erased.extend(receipt.erased.iter().map(ToString::to_string));
                }
            }
            Action::Sync => drop(machine.sync()),
            _ => {
                if let Err(error) = write(&space, action, &format!("word{number}x")) {
                    let is_fault =
                        matches!(error.code(), ErrorCode::Internal | ErrorCode::Unavailable);
                    assert!(!is_fault, "{error}");
                }
            }
        }
        assert!(others().eq(before), "it has touched another machine's files");
        self.observe();
    }

    fn deliver(&self, from: usize, to: usize, fates: u32) {
        let name = &self.machines[from].0.name;
        let [source, target] = [from, to].map(|one| self.machines[one].1.path().join(name));
        if from == to {
            return;
        }
        fs::create_dir_all(&target).unwrap();
        let wanted = files(&source);
        let paths: BTreeSet<_> = wanted.keys().cloned().chain(files(&target).into_keys()).collect();
        for (place, path) in (0..).step_by(2).zip(paths) {
            match (wanted.get(&path), fates.rotate_right(place) & 3) {
                (_, 3) => {}
                (Some(bytes), 2) => {
                    fs::write(target.join(path), &bytes[..bytes.len() / 2]).unwrap()
                }
                (Some(bytes), _) => fs::write(target.join(path), bytes).unwrap(),
                (None, _) => fs::remove_file(target.join(path)).unwrap(),
            }
        }
    }

    fn observe(&mut self) {
        for line in self.machines.iter().flat_map(|(machine, _)| lines(&machine.space)) {
            for word in words_in(&line.to_string()) {
                let (holders, targets) = self.holders.entry(word).or_default();
                holders.insert(id_of(&line));
                targets.extend(line["replaces"].as_str().map(String::from));
            }
        }
    }

    /// Delivers everything until the folders stay as they are.
    fn settle(&self) {
        let is_quiet = |_| {
            let before = files(self.machines[0].1.path());
            for (from, (machine, _)) in self.machines.iter().enumerate() {
                machine.sync();
                (0..3).for_each(|to| self.deliver(from, to, 0));
            }
            before == files(self.machines[0].1.path())
        };
        // The first round only makes the copies alike.
        is_quiet(0);
        assert!((0..8).any(is_quiet), "they go on answering one another");
    }

    fn check(&self) {
        let (first, folder) = &self.machines[0];
        let newcomer = Machine::join(folder.path());
        for machine in self.machines.iter().map(|(machine, _)| machine).chain([&newcomer]) {
            assert_eq!(machine.sync().warnings, [""; 0]);
            assert_alike(machine, first);
        }
        let entries = lines(&first.space);
        assert!(entries.iter().all(|line| !self.erased.contains(&id_of(line))));
        let (kept, carried) = (words_in(&export(&first.space)), words_in(&text_of(folder.path())));
        for (word, (holders, targets)) in &self.holders {
            if holders.is_subset(&self.erased) {
                assert!(!kept.contains(word) && !carried.contains(word), "{word} has returned");
            } else if holders.union(targets).all(|id| !self.erased.contains(id)) {
                assert!(kept.contains(word), "{word} is lost");
            }
        }
        // Whatever has given way leads to something that has not.
        for mut line in &entries {
            let is_end = |_| {
                let next = line["superseded_by"].as_str().or(line["duplicate_of"].as_str());
                next.inspect(|id| line = entries.iter().find(|one| one["id"] == *id).unwrap())
                    .is_none()
            };
            assert!((0..=entries.len()).any(is_end), "memories give way in a circle");
        }
    }
}

fn write(space: &Space, action: &Action, word: &str) -> Result<()> {
    let to = |entry: &Index, act: &dyn Fn(&str) -> Result<_>| {
        pick(space, *entry).map(|id| act(&id)).transpose().map(drop)
    };
    match action {
        Action::Remember { key, subject, ending } => {
            let text = format!("{} {word}{}", SUBJECTS[*subject], ENDINGS[*ending]);
            space.remember(draft(json!({"text": text, "key": KEYS[*key]}))).map(drop)
        }
        Action::Repeat(has_key) => space
            .remember(draft(json!({"text": "Tea is green", "key": has_key.then_some("tea")})))
            .map(drop),
        Action::Edit(entry) => to(entry, &|id| space.edit(id, new_text(&format!("Now {word}")))),
        Action::Forget(entry) => to(entry, &|id| space.forget(id, None)),
        Action::Restore(entry) => to(entry, &|id| space.restore(id, None)),
        Action::Answer(item, approve) => match &space.review()?[..] {
            [] => Ok(()),
            items if *approve => space.approve(item.get(items).id.as_str(), None).map(drop),
            items => space.reject(item.get(items).id.as_str()).map(drop),
        },
        Action::Create(path) => {
            space.tool(json!({"command": "create", "path": PATHS[*path], "file_text": word}));
            Ok(())
        }
        Action::Rename(from, to) => {
            space.tool(
                json!({"command": "rename", "old_path": PATHS[*from], "new_path": PATHS[*to]}),
            );
            Ok(())
        }
        Action::Task(0) => {
            attempt(space, "start", json!({"goal": "Ship", "items": [word]})).map(drop)
        }
        Action::Task(1) => attempt(space, "add", json!({"items": [word]})).map(drop),
        Action::Task(2) => attempt(space, "set", json!({"item": 1, "status": "doing"})).map(drop),
        Action::Task(_) => attempt(space, "note", json!({"text": word})).map(drop),
        _ => space.recall(&Query::new("Home Work Now")).map(drop),
    }
}

fn lines(space: &Space) -> Vec<Value> {
    export(space).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn id_of(line: &Value) -> String {
    line["id"].as_str().or(line["task"]["id"].as_str()).unwrap().to_owned()
}

fn pick(space: &Space, index: Index) -> Option<String> {
    let lines = lines(space);
    (!lines.is_empty()).then(|| id_of(index.get(&lines)))
}

fn words_in(text: &str) -> BTreeSet<String> {
    static WORD: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"word\d+x").unwrap());
    WORD.find_iter(text).map(|word| word.as_str().to_owned()).collect()
}

fn config() -> ProptestConfig {
    let usual = if std::env::var_os(SERVER_VARIABLE).is_some() { 1 } else { 8 };
    let cases = std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn all_converge_nothing_is_lost_and_nothing_erased_returns(
        steps in prop::collection::vec((0..3_usize, any::<bool>(), action()), 60..90),
        is_judged: bool,
    ) {
        let mut world = World::new(is_judged);
        for (number, (at, by_agent, action)) in steps.iter().enumerate() {
            world.take(number, *at, *by_agent, action);
        }
        world.settle();
        world.check();
    }
}
