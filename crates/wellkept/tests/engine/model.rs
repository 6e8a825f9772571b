//! Random operations against a simple model: nothing is lost, nothing crosses spaces, and what is
//! erased stays erased.

use std::{collections::BTreeMap, fs};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::json;
use wellkept::{Engine, EraseTarget, ErrorCode, Filter, Role, Space, SpaceId, Status};

use crate::support::{Store, draft, export, new_text, remember};

/// Names that a pattern or a prefix would confuse.
const SPACES: [(&str, &str); 3] = [("north", "lab_1"), ("north", "lab_10"), ("south", "lab_1")];

#[derive(Clone, Debug)]
enum Operation {
    Remember(usize),
    Edit(Index),
    /// An agent offers another value, which has to wait for a person.
    Propose(Index),
    Forget(Index),
    Restore(Index),
    Erase(Index),
    EraseFromAnotherSpace(Index),
    EraseSpace(usize),
    BackUp,
    /// Puts a backup back as it was when it was taken, and restores it.
    RestoreBackup(Index),
    Reopen,
}

fn operation() -> impl Strategy<Value = Operation> {
    let (space, any_one) = (|| 0..SPACES.len(), any::<Index>);
    prop_oneof![
        8 => space().prop_map(Operation::Remember),
        3 => any_one().prop_map(Operation::Edit),
        2 => any_one().prop_map(Operation::Propose),
        2 => any_one().prop_map(Operation::Forget),
        2 => any_one().prop_map(Operation::Restore),
        2 => any_one().prop_map(Operation::Erase),
        1 => any_one().prop_map(Operation::EraseFromAnotherSpace),
        1 => space().prop_map(Operation::EraseSpace),
        2 => Just(Operation::BackUp),
        2 => any_one().prop_map(Operation::RestoreBackup),
        1 => Just(Operation::Reopen),
    ]
}

/// What the model knows of a memory. Each of its texts is a word that no other text has.
#[derive(Clone)]
struct Entry {
    id: String,
    space: usize,
    status: Status,
    versions: Vec<String>,
    proposals: Vec<String>,
}

struct Snapshot {
    name: String,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

struct World {
    engine: Engine,
    /// It stays open throughout, and makes every observation.
    observer: Engine,
    store: Store,
    entries: Vec<Entry>,
    snapshots: Vec<Snapshot>,
    /// Every word that was ever written, with its space and the id of its memory.
    words: Vec<(String, usize, String)>,
    erased_words: Vec<String>,
}

fn space_of(engine: &Engine, space: usize) -> Space {
    let (tenant, user) = SPACES[space % SPACES.len()];
    engine.space(SpaceId::new(tenant, user).unwrap(), Role::Person).unwrap()
}

impl World {
    fn new() -> Self {
        let store = Store::new();
        let (entries, snapshots, words, erased_words) = Default::default();
        let (engine, observer) = (store.open(), store.open());
        Self { engine, observer, store, entries, snapshots, words, erased_words }
    }

    fn apply(&mut self, operation: &Operation) {
        let word = format!("quince{}x", self.words.len());
        match *operation {
            Operation::Remember(space) => {
                let id = remember(&space_of(&self.engine, space), &word);
                self.words.push((word.clone(), space, id.clone()));
                let (versions, proposals) = (vec![word], Vec::new());
                self.entries.push(Entry { id, space, status: Status::Active, versions, proposals });
            }
            Operation::EraseSpace(space) => {
                space_of(&self.engine, space).erase(&EraseTarget::All).unwrap();
                self.erase_where(|of_space, _| of_space == space);
            }
            Operation::BackUp if !self.store.has_backups() => {}
            Operation::BackUp => {
                let name = self.engine.backups().take().unwrap().name;
                let bytes = fs::read(self.store.home().join(format!("backups/{name}.db"))).unwrap();
                self.snapshots.push(Snapshot { name, bytes, entries: self.entries.clone() });
            }
            Operation::RestoreBackup(_) if self.snapshots.is_empty() => {}
            Operation::RestoreBackup(choice) => {
                let Snapshot { name, bytes, entries } = choice.get(&self.snapshots);
                fs::write(self.store.home().join(format!("backups/{name}.db")), bytes).unwrap();
                self.engine.backups().restore(name).unwrap();
                self.entries = entries.clone();
            }
            Operation::Reopen => self.engine = self.store.open(),
            _ if self.entries.is_empty() => {}
            Operation::Edit(choice)
            | Operation::Propose(choice)
            | Operation::Forget(choice)
            | Operation::Restore(choice)
            | Operation::Erase(choice)
            | Operation::EraseFromAnotherSpace(choice) => self.change(operation, choice, word),
        }
    }

    fn change(&mut self, operation: &Operation, choice: Index, word: String) {
        let entry = choice.get_mut(&mut self.entries);
        let (space, id) = (space_of(&self.engine, entry.space), entry.id.clone());
        match operation {
            Operation::Edit(_) => {
                space.edit(&id, new_text(&word)).unwrap();
                self.words.push((word.clone(), entry.space, id));
                entry.versions.push(word);
            }
            Operation::Propose(_) if entry.status == Status::Active => {
                let proposal = draft(json!({"text": word, "replaces": id}));
                space.limited_to(Role::Agent).remember(proposal).unwrap();
                self.words.push((word.clone(), entry.space, id));
                entry.proposals.push(word);
            }
            Operation::Forget(_) => {
                space.forget(&id, None).unwrap();
                entry.status = Status::Archived;
            }
            Operation::Restore(_) => {
                space.restore(&id, None).unwrap();
                entry.status = Status::Active;
            }
            Operation::Erase(_) => {
                assert!(space.erase(&EraseTarget::Id(id.clone())).unwrap().clean_up.complete);
                self.erase_where(|_, of_memory| of_memory == id);
            }
            Operation::EraseFromAnotherSpace(_) => {
                let refusal = space_of(&self.engine, entry.space + 1).erase(&EraseTarget::Id(id));
                assert_eq!(refusal.unwrap_err().code(), ErrorCode::NotFound);
            }
            _ => {}
        }
    }

    fn erase_where(&mut self, doomed: impl Fn(usize, &str) -> bool) {
        let past = self.snapshots.iter_mut().map(|snapshot| &mut snapshot.entries);
        for entries in past.chain([&mut self.entries]) {
            entries.retain(|entry| !doomed(entry.space, &entry.id));
        }
        let words = self.words.iter().filter(|(_, space, id)| doomed(*space, id));
        self.erased_words.extend(words.map(|(word, ..)| word.clone()));
    }

    fn check_space(&self, number: usize) {
        let space = space_of(&self.observer, number);
        let entries: Vec<_> = self.entries.iter().filter(|entry| entry.space == number).collect();
        let mut stored = BTreeMap::new();
        for status in [Status::Active, Status::Archived] {
            let mut filter = Filter::default();
            filter.status = Some(status);
            for memory in space.list(&filter).unwrap().memories {
                let history = space.history(memory.id.as_str()).unwrap();
                let versions: Vec<_> = history.into_iter().map(|version| version.text).collect();
                stored.insert(memory.id.to_string(), (status, versions));
            }
        }
        let expected = |entry: &&Entry| (entry.id.clone(), (entry.status, entry.versions.clone()));
        assert_eq!(stored, entries.iter().map(expected).collect());

        let export = export(&space);
        for (word, ..) in &self.words {
            let has =
                |entry: &&Entry| entry.versions.contains(word) || entry.proposals.contains(word);
            assert_eq!(export.contains(word), entries.iter().any(has), "{word}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_store_agrees_with_the_model(operations in prop::collection::vec(operation(), 20..40)) {
        let mut world = World::new();
        for operation in &operations {
            world.apply(operation);
            (0..SPACES.len()).for_each(|space| world.check_space(space));
        }
        if !world.erased_words.is_empty() {
            let holders = world.store.files_holding(&world.erased_words.join("|"));
            prop_assert!(holders.is_empty(), "{holders:?}");
        }
    }
}
