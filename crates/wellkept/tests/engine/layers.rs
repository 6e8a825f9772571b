//! The engine's folders are layers, and their rules are read from the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// From the bottom up.
const LAYERS: [&str; 8] =
    ["domain", "language", "policy", "store", "search", "commit", "features", "api"];

/// A module of some layer, without its comments and its tests.
struct Module {
    path: Vec<String>,
    code: String,
}

fn modules() -> Vec<Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let comment = Regex::new(r"(?m)^ *//.*").unwrap();
    let mut modules = Vec::new();
    for entry in ignore::Walk::new(&root).map(Result::unwrap) {
        let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".rs").filter(|name| !name.ends_with("tests")) else {
            continue;
        };
        let path: Vec<_> =
            name.split('/').filter(|part| *part != "mod").map(String::from).collect();
        let source = fs::read_to_string(entry.path()).unwrap();
        let code =
            comment.replace_all(source.split("mod tests {").next().unwrap(), "").into_owned();
        if !["lib", "fuzzing"].contains(&name) {
            modules.push(Module { path, code });
        }
    }
    assert!(modules.len() > 100);
    modules
}

impl Module {
    fn layer(&self) -> usize {
        level(&self.path[0]).unwrap_or_else(|| panic!("{:?} is in no layer", self.path))
    }

    /// Every path into the crate that it names, from the root.
    fn imports(&self) -> Vec<Vec<String>> {
        let tree =
            Regex::new(r"\buse ((?:crate|super)::[^;]+);|\b((?:crate|super)(?:::\w+)+)").unwrap();
        let token = Regex::new(r"\w+|[{},]").unwrap();
        let mut imports = Vec::new();
        for found in tree.captures_iter(&self.code) {
            let (mut path, mut starts) = (self.path.clone(), Vec::new());
            for token in
                token.find_iter(found.extract::<1>().1[0]).map(|token| token.as_str()).chain([","])
            {
                match token {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "{" => starts.push(path.len()),
                    "," | "}" => {
                        let start = starts.last().copied().unwrap_or_default();
                        imports.extend((path.len() > start).then(|| path.clone()));
                        path.truncate(start);
                        if token == "}" {
                            starts.pop();
                            path.truncate(starts.last().copied().unwrap_or_default());
                        }
                    }
                    name => path.push(name.into()),
                }
            }
        }
        imports
    }
}

fn level(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == name)
}

#[test]
fn imports_point_downwards_and_never_through_the_root() {
    let mut count = 0;
    for module in modules() {
        for import in module.imports() {
            let is_below = level(&import[0]).is_some_and(|layer| layer <= module.layer());
            assert!(is_below, "{} imports {}", module.path.join("::"), import.join("::"));
            count += 1;
        }
    }
    assert!(count > 1000);
}

/// A method is called without an import, so this would be a way round the test above. The public
/// methods in `api` are the exception.
#[test]
fn no_layer_adds_methods_to_a_type_of_another() {
    let definition = Regex::new(r"(?:struct|enum) (\w+)").unwrap();
    let methods = Regex::new(r"(?m)^impl(?:<[^>]*>)? (\w+)(?:<[^{>]*>)? \{").unwrap();
    let modules = modules();
    let names = |pattern: &Regex| -> BTreeSet<_> {
        let found = modules.iter().flat_map(|module| {
            pattern
                .captures_iter(&module.code)
                .map(|found| (LAYERS[module.layer()], found[1].to_owned()))
        });
        found.filter(|(layer, _)| *layer != "api").collect()
    };
    let (defined, extended) = (names(&definition), names(&methods));
    assert!(extended.len() > 50);
    assert_eq!(extended.difference(&defined).collect::<Vec<_>>(), Vec::<&(&str, String)>::new());
}

#[test]
fn only_the_commit_layer_can_write_memories() {
    let writers = modules().into_iter().filter(|module| module.code.contains("WriteTx"));
    let layers: BTreeSet<_> = writers.map(|module| LAYERS[module.layer()]).collect();
    assert_eq!(layers, ["commit", "store"].into());
}

#[test]
fn features_do_not_import_one_another_in_a_circle() {
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for module in
        modules().iter().filter(|module| module.path[0] == "features" && module.path.len() > 1)
    {
        let others = module.imports().into_iter().filter(|import| import[0] == "features");
        let others =
            others.map(|import| import[1].clone()).filter(|other| *other != module.path[1]);
        uses.entry(module.path[1].clone()).or_default().extend(others);
    }
    assert!(uses["remember"].contains("judge"));
    // Whatever cannot be peeled off from the bottom is in a circle, or above one.
    while let Some(bottom) =
        uses.iter().find(|(_, used)| !used.iter().any(|other| uses.contains_key(other)))
    {
        uses.remove(&bottom.0.clone());
    }
    assert_eq!(uses, BTreeMap::new());
}
