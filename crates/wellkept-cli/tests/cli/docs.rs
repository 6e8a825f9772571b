//! The manual says only what is so.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{BINARY, Sandbox};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(page)).unwrap()
}

#[test]
fn every_link_and_path_exists() {
    let link = Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    let path = Regex::new(r"`((?:crates|bench|scripts|clients|examples)/[\w./-]+)").unwrap();
    let manual = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain(["README.md", "ARCHITECTURE.md"].map(|name| root().join(name)));
    let mut missing = Vec::new();
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = read(&page);
        let links = link.captures_iter(&text).map(|found| page.with_file_name(&found[1]));
        let paths = path.captures_iter(&text).map(|found| root().join(&found[1]));
        missing.extend(links.chain(paths).filter(|target| !target.exists()));
    }
    assert_eq!(missing, Vec::<PathBuf>::new());
}

#[test]
fn the_readme_session_finds_what_it_saved() {
    let sandbox = Sandbox::new();
    let readme = read("README.md");
    let commands = readme.lines().filter_map(|line| line.strip_prefix("$ wellkept "));
    let script: String = commands.map(|command| format!("\"$0\" {command}\n")).collect();
    let output = sandbox.program("bash").args(["-ec", &script, BINARY]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("peanuts").count(), 2);
}

#[test]
fn the_documented_settings_are_the_defaults() {
    let sandbox = Sandbox::without_model();
    let defaults = sandbox.json(&["policy"])["settings"].clone();
    let page = read("docs/settings.md");
    let blocks = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next());
    std::fs::write(sandbox.home().join("config.toml"), blocks.collect::<String>()).unwrap();
    assert!(defaults.is_object());
    assert_eq!(sandbox.json(&["policy"])["settings"], defaults);
}
