//! The manual says only what is so.

mod examples;
mod shell;

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::Sandbox;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(page)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let manual = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain(["README.md", "ARCHITECTURE.md"].map(|name| root().join(name)));
    pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")).collect()
}

#[test]
fn every_link_and_path_exists() {
    let link = Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    let path = Regex::new(r"`((?:crates|bench|scripts|clients|examples)/[\w./-]+)").unwrap();
    let mut missing = Vec::new();
    for page in pages() {
        let text = read(&page);
        let links = link.captures_iter(&text).map(|found| page.with_file_name(&found[1]));
        let paths = path.captures_iter(&text).map(|found| root().join(&found[1]));
        missing.extend(links.chain(paths).filter(|target| !target.exists()));
    }
    assert_eq!(missing, Vec::<PathBuf>::new());
}

#[test]
fn every_link_to_a_heading_has_one() {
    let link = Regex::new(r"\]\(([^):#]*)#([^)]+)\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    let mut missing = Vec::new();
    for page in pages() {
        for found in link.captures_iter(&read(&page)) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            if !read(target).lines().any(|line| line.starts_with('#') && anchor(line) == found[2]) {
                missing.push(format!("{page:?}: {}", &found[0]));
            }
        }
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    let is_listed = |page: &PathBuf| {
        let page = page.strip_prefix(root()).unwrap().display().to_string();
        page == "README.md" || readme.contains(&format!("]({page})"))
    };
    assert_eq!(pages().iter().find(|page| !is_listed(page)), None);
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
