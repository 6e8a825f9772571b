//! The memory tool's six commands, as the model sees them.

use serde_json::{Value, json};
use wellkept::{Engine, Role, Settings, Space};

use crate::support::{Store, draft, export, person};

pub fn run(space: &Space, input: Value) -> String {
    let reply = space.tool(input);
    assert!(!reply.is_error, "{}", reply.content);
    reply.content
}

/// Runs a command that must fail, and checks that it changed nothing.
pub fn fail(space: &Space, input: Value) -> String {
    let before = export(space);
    let reply = space.tool(input.clone());
    assert!(reply.is_error, "{input} gave {}", reply.content);
    assert_eq!(export(space), before);
    reply.content
}

pub fn create(path: &str, text: &str) -> Value {
    json!({"command": "create", "path": path, "file_text": text})
}

pub fn view(path: &str) -> Value {
    json!({"command": "view", "path": path})
}

pub fn replace(path: &str, old: &str, new: &str) -> Value {
    json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new})
}

pub fn insert(path: &str, line: i64, text: &str) -> Value {
    json!({"command": "insert", "path": path, "insert_line": line, "insert_text": text})
}

pub fn delete(path: &str) -> Value {
    json!({"command": "delete", "path": path})
}

pub fn rename(from: &str, to: &str) -> Value {
    json!({"command": "rename", "old_path": from, "new_path": to})
}

pub fn with_settings(store: &Store, settings: Value) -> Space {
    let settings: Settings = serde_json::from_value(settings).unwrap();
    person(&store.open_with(Engine::builder().settings(settings)))
}

const A: &str = "/memories/a.md";

#[test]
fn replies_use_the_documented_words() {
    let store = Store::new();
    let space = person(&store.open());
    let header = "Here're the files and directories up to 2 levels deep in /memories, excluding \
        hidden items and node_modules:";
    let steps = [
        (view("/memories"), format!("{header}\n0B\t/memories")),
        (create(A, "one\ntwo\n"), format!("File created successfully at: {A}")),
        (insert(A, 1, "more"), format!("The file {A} has been edited.")),
        (
            view(A),
            format!(
                "Here's the content of {A} with line numbers:\n     1\tone\n     2\tmore\n     \
                 3\ttwo\n     4\t"
            ),
        ),
        (
            replace(A, "one", "1"),
            "The memory file has been edited. Here is the snippet showing the change (with line \
             numbers):\n     1\t1\n     2\tmore\n     3\ttwo"
                .into(),
        ),
        (rename(A, "/memories/b/c.md"), format!("Successfully renamed {A} to /memories/b/c.md")),
        (delete("/memories/b/"), "Successfully deleted /memories/b/".into()),
    ];
    for (input, expected) in steps {
        assert_eq!(run(&space, input), expected);
    }
}

#[test]
fn failures_use_the_documented_words() {
    let store = Store::new();
    let space = person(&store.open());
    run(&space, create(A, "x x\nx\n"));
    let missing = "The path /memories/no does not exist";
    let failures = [
        (view("/memories/no"), format!("{missing}. Please provide a valid path.")),
        (
            replace("/memories/no", "a", ""),
            format!("Error: {missing}. Please provide a valid path."),
        ),
        (insert("/memories/no", 0, "a"), format!("Error: {missing}")),
        (delete("/memories/no"), format!("Error: {missing}")),
        (rename("/memories/no", A), format!("Error: {missing}")),
        (rename(A, A), format!("Error: The destination {A} already exists")),
        (
            replace(A, "y", ""),
            format!("No replacement was performed, old_str `y` did not appear verbatim in {A}."),
        ),
        (
            replace(A, "x", ""),
            "No replacement was performed. Multiple occurrences of old_str `x` in lines: 1, 2. \
             Please ensure it is unique"
                .into(),
        ),
        (
            insert(A, 9, "a"),
            "Error: Invalid `insert_line` parameter: 9. It should be within the range of lines of \
             the file: [0, 2]"
                .into(),
        ),
        (
            json!({"command": "create", "path": A}),
            "Error: the `file_text` parameter is required".into(),
        ),
    ];
    for (input, expected) in failures {
        assert_eq!(fail(&space, input), expected);
    }
}

#[test]
fn a_listing_goes_two_levels_deep_and_leaves_out_what_is_hidden() {
    let store = Store::new();
    let space = person(&store.open());
    for name in ["a/b/c.md", "a.md", "B.md", ".secret/x", "node_modules/x", "a/z.md"] {
        run(&space, create(&format!("/memories/{name}"), &"x".repeat(768)));
    }
    let listing = run(&space, view("/memories"));
    let rows = [
        "4.5K\t/memories",
        "768B\t/memories/B.md",
        "1.5K\t/memories/a/",
        "768B\t/memories/a/b/",
        "768B\t/memories/a/z.md",
        "768B\t/memories/a.md",
    ];
    assert_eq!(listing.lines().skip(1).collect::<Vec<_>>(), rows);
}

#[test]
fn no_command_takes_a_path_that_could_lead_out() {
    let store = Store::new();
    let space = person(&store.open());
    run(&space, create(A, "x"));
    let inside =
        ["../x", "b/../a.md", "..", ".. /x", "．．/x", "..\\x", "%2e%2e/x", "%252e%252e%252fx"];
    let inside = inside.into_iter().chain(["%c0%ae", "%u002e", "a\0", "a\n", "a\u{202e}"]);
    let outside = ["", "/", "/etc/passwd", "memories/a.md", "/memories2/a.md", "/Memories/a.md"];
    for path in inside.map(|name| format!("/memories/{name}")).chain(outside.map(Into::into)) {
        let path = path.as_str();
        let edits =
            [create(path, "y"), replace(path, "x", "y"), insert(path, 0, "y"), delete(path)];
        for input in
            edits.into_iter().chain([view(path), rename(path, "/memories/b"), rename(A, path)])
        {
            assert!(fail(&space, input).starts_with("Error: the path "), "{path:?}");
        }
    }
    for root in ["/memories", "/memories/", "/memories/."] {
        for input in [delete(root), create(root, ""), rename(root, "/memories/b"), rename(A, root)]
        {
            assert!(fail(&space, input).contains("directory itself"));
        }
    }
}

#[test]
fn loosely_typed_input_means_the_same() {
    let store = Store::new();
    let space = person(&store.open());
    run(
        &space,
        json!({"type": "tool_use", "input": {"command": "Create", "path": A, "file_text": [1]}}),
    );
    run(&space, json!({"command": "insert", "path": A, "insert_line": "1", "insert_text": 2}));
    run(&space, json!({"command": "insert", "path": A, "insert_line": 0.0, "insert_text": "0"}));
    for range in [json!([2, 3]), json!(["2", 3.0]), json!("[2, 3]")] {
        let input = json!({"command": "view", "path": A, "view_range": range});
        assert!(run(&space, input.to_string().into()).ends_with(":\n     2\t[1]\n     3\t2"));
    }
    for nonsense in [json!(null), json!([]), json!({}), json!({"command": "grep"})] {
        assert!(fail(&space, nonsense).starts_with("Error: "));
    }
}

/// The rows of every page, following each page's advice on what to view next.
fn page_through(space: &Space, path: &str) -> Vec<String> {
    let (mut rows, mut range) = (Vec::new(), Value::Null);
    loop {
        let page = run(space, json!({"command": "view", "path": path, "view_range": range}));
        assert!(page.chars().count() <= space.settings().limits.view_characters);
        rows.extend(page.lines().filter_map(|row| Some(row.split_once('\t')?.1.to_owned())));
        let Some((_, advice)) = page.split_once("view_range ") else { return rows };
        range = serde_json::from_str(advice.split_inclusive(']').next().unwrap()).unwrap();
    }
}

#[test]
fn a_long_view_says_which_range_comes_next() {
    let store = Store::new();
    let space = with_settings(&store, json!({"limits": {"view_characters": 600}}));
    let lines: Vec<_> = (0..200).map(|number| format!("línea {number}")).collect();
    run(&space, create(A, &lines.join("\n")));
    assert_eq!(page_through(&space, A), lines);

    run(&space, create(A, &lines.concat()));
    assert_eq!(page_through(&space, A).concat(), lines.concat());

    let paths: Vec<_> = (10..50).map(|number| format!("/memories/many/{number}.md")).collect();
    paths.iter().for_each(|path| drop(run(&space, create(path, ""))));
    assert_eq!(page_through(&space, "/memories/many")[1..], paths);
}

#[test]
fn limits_are_named_and_change_nothing() {
    let store = Store::new();
    let space = with_settings(&store, json!({"limits": {"files": 1, "file_bytes": 8}}));
    run(&space, create(A, "12345678"));
    assert!(fail(&space, insert(A, 0, "9")).contains("`limits.file_bytes`"));
    assert!(fail(&space, create("/memories/b.md", "")).contains("`limits.files`"));
    run(&space, create(A, "1"));
    run(&space, rename(A, "/memories/b.md"));
}

#[test]
fn a_rename_that_fails_halfway_moves_nothing() {
    let store = Store::new();
    let space = person(&store.open());
    run(&space, create("/memories/d/a", ""));
    run(&space, create(&format!("/memories/d/{}", "long ".repeat(90)), ""));
    let far = format!("/memories/{}", "far ".repeat(30));
    assert!(fail(&space, rename("/memories/d", &far)).contains("the limit is 512"));
}

#[test]
fn readers_and_read_only_agents_can_only_view() {
    let store = Store::new();
    let space = person(&store.open());
    run(&space, create(A, "x"));
    let read_only = with_settings(&store, json!({"writes": "read-only"}));
    for space in [space.limited_to(Role::Reader), read_only] {
        run(&space, view(A));
        for input in [create(A, "y"), insert(A, 0, "y"), delete(A), rename(A, "/memories/b")] {
            fail(&space, input);
        }
    }
}

#[test]
fn the_briefing_is_a_read_only_file_once_it_has_something_to_say() {
    let store = Store::new();
    let space = person(&store.open());
    let path = "/memories/_briefing.md";
    run(&space, create(A, "x"));
    assert!(!run(&space, view("/memories")).contains(path));

    space.remember(draft(json!({"text": "Never push to main", "kind": "rule"}))).unwrap();
    assert!(run(&space, view("/memories")).contains(path));
    assert!(run(&space, view(path)).contains("Never push to main"));
    let beneath = create("/memories/_briefing.md/x", "");
    for input in [create(path, ""), insert(path, 0, "x"), delete(path), rename(A, path), beneath] {
        assert!(fail(&space, input).contains("read-only"));
    }
}
