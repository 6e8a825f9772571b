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

/// What the manual's commands take for granted.
const SCENE: &str = r#"
    wellkept() { "$0" "$@"; }
    first() { grep -oP "\"$1\":\"\K[^\"]+" | sed -n 1p; }
    mkdir -p ~/notes
    echo "Tea is at four" > ~/notes/tea.md
    echo '{"results": [{"memory": "Likes tea"}]}' > mem0.json
    echo '{"namespace": ["a"], "key": "k", "value": {}}' > store.jsonl
    echo '[{"role": "user", "content": "Remember that I row"}]' > conversation.json
    echo '[{"description": "Sign in", "passes": false}]' > feature_list.json
    printf '{"command": "create", "path": "/memories/%s.md", "file_text": "x"}\n' plan clients/a |
        wellkept tool
    wellkept task start migration --goal "Move the data"
    ID=$(wellkept remember "Lunch is at noon" --json | first id)
"#;

/// A block that needs a server, a database or another program is not run; its flags are checked.
#[test]
fn the_manuals_commands_work() {
    let block = Regex::new(r"(?s)```sh\n(.*?)```").unwrap();
    let command = Regex::new(r"(?m)^wellkept [^#\n]+").unwrap();
    let needs_more =
        Regex::new(r"(?m)…|^wellkept serve|^(?:cargo|pip|bench|scripts|claude|\()").unwrap();
    for page in pages() {
        let mut script = String::new();
        for found in block.captures_iter(&read(&page)) {
            if needs_more.is_match(&found[1]) {
                script.extend(
                    command.find_iter(&found[1]).map(|line| format!("{} --help\n", line.as_str())),
                );
                continue;
            }
            script += &found[1]
                .replace(
                    "revoke ID",
                    "revoke $(wellkept token list --tenant acme --json | first id)",
                )
                .replace(" NAME", " $(wellkept backup list --json | first name)")
                .replace(" ID", " $ID");
        }
        if !script.is_empty() {
            let sandbox = Sandbox::without_model();
            let mut shell = sandbox.program("bash");
            shell.env("WELLKEPT_NOW", "2026-03-04").args([
                "-ec",
                &format!("{SCENE}{script}"),
                BINARY,
            ]);
            let output = shell.output().unwrap();
            assert!(
                output.status.success(),
                "{page:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}

#[test]
fn the_readme_session_prints_what_it_shows() {
    let sandbox = Sandbox::new();
    let readme = read("README.md");
    let commands = readme.lines().filter_map(|line| line.strip_prefix("$ wellkept "));
    let script: String = commands.map(|command| format!("\"$0\" {command}\n")).collect();
    let output = sandbox.program("bash").args(["-ec", &script, BINARY]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let ids = Regex::new(r"\b[a-z][0-9][0-9a-z]{10}\b").unwrap();
    let session = readme.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let shown: String =
        session.split_inclusive('\n').filter(|line| !line.starts_with("$ ")).collect();
    assert_eq!(
        ids.replace_all(&String::from_utf8_lossy(&output.stdout), "ID"),
        ids.replace_all(&shown, "ID")
    );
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
