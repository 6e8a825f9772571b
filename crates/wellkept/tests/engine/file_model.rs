//! Random file commands against a map from paths to texts.

use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::Value;

use crate::{
    file_commands::{create, delete, insert, rename, replace, view},
    support::{Store, person},
};

#[derive(Clone, Debug)]
enum Command {
    View(String),
    Create(String, String),
    Replace(String, String, String),
    Insert(String, usize, String),
    Delete(String),
    Rename(String, String),
}

#[derive(Default)]
struct Model(BTreeMap<String, String>);

impl Model {
    fn tree(&self, path: &str) -> Vec<String> {
        self.0.keys().filter(|file| within(file, path)).cloned().collect()
    }

    fn is_free(&self, path: &str) -> bool {
        !self.0.keys().any(|file| within(file, path) || within(path, file))
    }

    /// `None` if the command must fail.
    fn apply(&mut self, command: &Command) -> Option<()> {
        match command {
            Command::View(path) => self.tree(path).first().map(drop),
            Command::Create(path, text) => (self.0.contains_key(path) || self.is_free(path))
                .then(|| drop(self.0.insert(path.clone(), text.clone()))),
            Command::Replace(path, old, new) => {
                let text = self.0.get_mut(path).filter(|text| text.matches(old).count() == 1)?;
                *text = text.replace(old, new);
                Some(())
            }
            Command::Insert(path, after, line) => {
                let text = self.0.get_mut(path)?;
                let mut lines: Vec<_> = text.split('\n').collect();
                if *after > lines.len() {
                    return None;
                }
                if *after == lines.len() && lines.last() != Some(&"") {
                    lines.push("");
                }
                lines.insert((*after).min(lines.len() - 1), line);
                *text = lines.join("\n");
                Some(())
            }
            Command::Delete(path) => {
                self.tree(path).first()?;
                self.0.retain(|file, _| !within(file, path));
                Some(())
            }
            Command::Rename(from, to) => {
                self.tree(from).first().filter(|_| self.is_free(to) && !within(to, from))?;
                for file in self.tree(from) {
                    let text = self.0.remove(&file)?;
                    self.0.insert(format!("{to}{}", &file[from.len()..]), text);
                }
                Some(())
            }
        }
    }
}

fn within(path: &str, folder: &str) -> bool {
    format!("{path}/").starts_with(&format!("{folder}/"))
}

fn input(command: &Command) -> Value {
    match command {
        Command::View(path) => view(path),
        Command::Create(path, text) => create(path, text),
        Command::Replace(path, old, new) => replace(path, old, new),
        Command::Insert(path, after, line) => insert(path, *after as i64, line),
        Command::Delete(path) => delete(path),
        Command::Rename(from, to) => rename(from, to),
    }
}

fn command() -> impl Strategy<Value = Command> {
    // The names are prefixes and neighbours of each other, and wildcards in SQL.
    let names = ["a", "a.md", "a0", "A", "_", "%", "a/a", "a/é", "a/a/a"];
    let path = || select(names.to_vec()).prop_map(|name| format!("/memories/{name}"));
    let words = |words: &'static [&str], most| {
        prop::collection::vec(select(words), 0..=most).prop_map(|words| words.concat())
    };
    let text = |most| words(&["red", "é", "$1", "\n", "\r\n", " ", "\0"], most);
    prop_oneof![
        1 => path().prop_map(Command::View),
        3 => (path(), text(6)).prop_map(|(path, text)| Command::Create(path, text)),
        3 => (path(), text(2), text(2)).prop_map(|(path, old, new)| Command::Replace(path, old, new)),
        3 => (path(), 0..4_usize, words(&["blue", " "], 2))
            .prop_map(|(path, after, line)| Command::Insert(path, after, line)),
        1 => path().prop_map(Command::Delete),
        2 => (path(), path()).prop_map(|(from, to)| Command::Rename(from, to)),
    ]
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_commands_agree_with_a_simple_model(commands in prop::collection::vec(command(), 1..60)) {
        let store = Store::new();
        let space = person(&store.open());
        let mut model = Model::default();
        for command in &commands {
            let reply = space.tool(input(command));
            prop_assert_eq!(reply.is_error, model.apply(command).is_none(), "{:?}", reply);
            let paths = space.files(false)?.into_iter().map(|file| file.path);
            let stored: Vec<_> = paths.map(|path| (path.clone(), space.show(&path).unwrap().text)).collect();
            prop_assert_eq!(stored, Vec::from_iter(model.0.clone()));
        }
    }
}
