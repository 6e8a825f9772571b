//! A shell in a sandbox, into which a reader types a page's commands one by one.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Stdio},
};

use super::root;
use crate::support::{BINARY, Sandbox, python};

/// The day on which the manual's examples take place.
const TODAY: &str = "2026-03-04";

/// Ends what a command has printed, before its exit status.
const END: &str = "<end of command>";

/// The reader is in a git repository, and has the files that the manual speaks of. A busy machine
/// must not make a hook late.
const SCENE: &str = r#"
    set -o pipefail
    mkdir -p ~/shop/src ~/notes && cd ~/shop && git init --quiet
    mkdir -p ~/.local/share/wellkept
    echo 'hooks.deadline_ms = 30000' > ~/.local/share/wellkept/config.toml
    echo 'fn check_token() {}' > src/auth.rs
    echo 'Tea is at four' > ~/notes/tea.md
    echo '{"results": [{"memory": "Likes green tea"}]}' > mem0.json
    echo '{"namespace": ["a"], "key": "k", "value": {}}' > store.jsonl
    echo '[{"description": "Sign in", "passes": false}]' > feature_list.json
"#;

/// The reader leaves a server running in another terminal. Only its first line is shown.
const IN_THE_BACKGROUND: &str = r#"
    exec 3< <(exec COMMAND 2> /dev/null)
    trap "kill $!; wait $!" EXIT
    head -n 1 <&3
"#;

pub struct Shell {
    bash: Child,
    output: BufReader<ChildStdout>,
    sandbox: Sandbox,
}

impl Shell {
    pub fn open() -> Self {
        let sandbox = Sandbox::new();
        let programs = [Path::new(BINARY), &python()].map(|path| path.with_file_name(""));
        let inherited = std::env::var_os("PATH").unwrap();
        let path = programs.into_iter().chain(std::env::split_paths(&inherited));
        let mut bash = (sandbox.program("bash"))
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("PYTHONPATH", root().join("clients/python/src"))
            .env_remove("WELLKEPT_HOME")
            .envs([("WELLKEPT_NOW", TODAY), ("WELLKEPT_LISTEN", "127.0.0.1:0")])
            .env("no_proxy", "127.0.0.1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(bash.stdout.take().unwrap());
        let mut shell = Self { bash, output, sandbox };
        assert_eq!(shell.run(SCENE), (String::new(), true));
        shell
    }

    /// What `command` prints, with `~` for the home folder, and whether it succeeds.
    pub fn run(&mut self, command: &str) -> (String, bool) {
        let command = match command {
            _ if command.starts_with("wellkept serve") => {
                IN_THE_BACKGROUND.replace("COMMAND", command)
            }
            // A server keeps its own time, and its clients say so if they are given another.
            _ if command.starts_with("export WELLKEPT_URL") => {
                format!("unset WELLKEPT_NOW; {command}")
            }
            _ => command.to_owned(),
        };
        let input = self.bash.stdin.as_mut().unwrap();
        writeln!(input, "{{ {command}\n}} 2>&1 < /dev/null; echo \"{END}$?\"").unwrap();
        let mut printed = String::new();
        while !printed.contains(END) {
            assert_ne!(self.output.read_line(&mut printed).unwrap(), 0, "{command}\n{printed}");
        }
        let (printed, status) = printed.split_once(END).unwrap();
        let home = self.sandbox.path().join("account");
        (printed.replace(home.to_str().unwrap(), "~"), status == "0\n")
    }
}

impl Drop for Shell {
    /// Waiting closes its input, so it exits and stops its server.
    fn drop(&mut self) {
        let _ = self.bash.wait();
    }
}
