//! Several machines with one memory.

mod folder;
mod merging;
mod random;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tempfile::TempDir;
use wellkept::{EraseTarget, Receipt, Space, SyncReport, SyncRequest};

use crate::support::{Store, export, person};

/// A store that syncs through a folder.
struct Machine {
    store: Store,
    space: Space,
    /// The name of its own folder in there.
    name: String,
}

impl Machine {
    fn join(folder: &Path) -> Self {
        Self::with(Store::new(), folder)
    }

    fn with(store: Store, folder: &Path) -> Self {
        let space = person(&store.open());
        Self { name: join(&space, folder).machine, store, space }
    }

    fn sync(&self) -> SyncReport {
        self.space.sync(&SyncRequest::default()).unwrap()
    }

    /// What a run sent, received and found in conflict. It must have no warning.
    fn counts(&self) -> [usize; 3] {
        let report = self.sync();
        assert_eq!(report.warnings, [""; 0]);
        [report.sent, report.received, report.conflicts]
    }

    fn erase(&self, id: impl ToString) -> Receipt {
        self.space.erase(&EraseTarget::Id(id.to_string())).unwrap()
    }
}

fn join(space: &Space, folder: &Path) -> SyncReport {
    let mut request = SyncRequest::default();
    request.folder = Some(folder.to_owned());
    space.sync(&request).unwrap()
}

/// Two machines that see one folder.
fn pair() -> (TempDir, Machine, Machine) {
    let folder = tempfile::tempdir().unwrap();
    let (one, other) = (Machine::join(folder.path()), Machine::join(folder.path()));
    (folder, one, other)
}

/// Syncs in turn until nobody has anything to say, and checks that all then agree.
fn settle(machines: &[&Machine]) {
    let round =
        || machines.iter().map(|one| one.counts()).filter(|counts| *counts != [0; 3]).count();
    assert!((0..5).any(|_| round() == 0), "they go on answering one another");
    // Uses and review items are not counted.
    round();
    machines.iter().for_each(|one| assert_alike(one, machines[0]));
}

fn assert_alike(one: &Machine, other: &Machine) {
    let [ours, theirs] = [one, other].map(|machine| content(&machine.space));
    for key in ours.keys().chain(theirs.keys()) {
        let [ours, theirs] = [&ours, &theirs].map(|content| content.get(key).map(Value::to_string));
        assert_eq!(ours, theirs, "{key}");
    }
}

/// All that a space holds, without what is each store's own: the order of arrival, and numbers.
fn content(space: &Space) -> BTreeMap<String, Value> {
    let mut content = BTreeMap::new();
    for mut line in export(space).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let line = line.as_object_mut().unwrap();
        let mut take = |field| line.remove(field).and_then(|list| list.as_array().cloned());
        for revision in take("history").unwrap_or_default() {
            content
                .insert(format!("revision {}", revision["revision_id"]), revision["text"].clone());
        }
        for mut item in take("review").unwrap_or_default() {
            item["created"].take();
            content.insert(format!("item {}", item["id"]), item);
        }
        line.retain(|field, _| !["version", "project_aliases"].contains(&field.as_str()));
        let id = line.get("id").unwrap_or_else(|| &line["task"]["id"]).to_string();
        content.insert(id, line.clone().into());
    }
    content
}

/// The files of every machine, by their paths from `folder`.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths =
        ignore::WalkBuilder::new(folder).hidden(false).build().map(|one| one.unwrap().into_path());
    let read = |path: PathBuf| (path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap());
    paths.filter(|path| path.is_file()).map(read).collect()
}

fn text_of(folder: &Path) -> String {
    files(folder).into_values().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}
