//! What a line for a shell runs and changes, as far as can be seen without running it.

use super::command::{Command, RUNNERS, base_name, is_in};

/// No more of a line is read.
const LONGEST_BYTES: usize = 2000;

/// These only look, and agents run them all day.
const LOOKING: &str = "ls cd pwd cat head tail less wc grep rg ag find fd tree echo printf which file stat du df \
    sort uniq cut tr awk sed jq diff date sleep true test [ mkdir export source set for done fi";
const LOOKING_WITH_GIT: &str = "status diff log show blame grep ls-files rev-parse";

/// These change the files that they are given.
const CHANGING: &str = "rm mv tee touch truncate";

/// These run the command that follows them.
pub(super) const WRAPPERS: &str = "sudo time timeout nice env nohup xargs exec npx bunx uvx bash sh zsh python \
    python3 node php ruby if then else while do ! {";

/// These name a container between `exec` or `run` and the command.
const CONTAINING: &str = "docker docker-compose podman kubectl";

#[derive(Default)]
pub(crate) struct Script {
    /// Those that do more than look. `npx tsc` gives the same as `tsc`.
    pub(crate) commands: Vec<Command>,
    /// The files that it writes or removes.
    pub(crate) changed: Vec<String>,
    has_looked: bool,
}

impl Script {
    pub(crate) fn parse(line: &str) -> Self {
        let (mut script, line) = (Self::default(), without_documents(line));
        script.add_line(&line[..line.floor_char_boundary(LONGEST_BYTES)]);
        script
    }

    pub(crate) fn only_looks(&self) -> bool {
        self.has_looked && self.commands.is_empty() && self.changed.is_empty()
    }

    fn add_line(&mut self, line: &str) {
        // A comment runs to the end of its line, so that stays.
        let spaced = line.replace("\\\n", " ").replace('\n', "\n;");
        let spaced = spaced.replace([';', '&', '|', '(', ')'], " ; ").replace(" 2>", " >");
        let spaced = spaced.replace('>', " > ").replace('<', " < ");
        let words = shlex::split(&spaced)
            .unwrap_or_else(|| spaced.split_whitespace().map(Into::into).collect());
        for words in words.split(|word| word == ";") {
            let written = words.windows(2).filter(|pair| pair[0] == ">").map(|pair| &pair[1]);
            let is_file = |word: &&String| *word != ">" && !word.starts_with("/dev/");
            self.changed.extend(written.filter(is_file).cloned());
            let end = words.iter().position(|word| word == ">" || word == "<");
            self.add_command(&words[..end.unwrap_or(words.len())]);
        }
    }

    fn add_command(&mut self, words: &[String]) {
        let (program, arguments) = match words {
            [] => return,
            // What `bash -c` is given.
            [line, ..] if line.contains(' ') && !is_assignment(line) => return self.add_line(line),
            [flag, _, rest @ ..] if flag == "-u" && !rest.is_empty() => {
                return self.add_command(rest);
            }
            [word, rest @ ..] if is_preamble(word) => return self.add_command(rest),
            [program, arguments @ ..] => (base_name(program), arguments),
        };
        let is_in_place = program == "sed" && arguments.iter().any(|word| word.starts_with("-i"));
        if is_in_place || is_in(CHANGING, program) {
            self.changed.extend(arguments.iter().filter(|word| !word.starts_with('-')).cloned());
        }
        let looks = is_in(LOOKING, program)
            || (program == "git"
                && arguments.first().is_none_or(|first| is_in(LOOKING_WITH_GIT, first)));
        self.has_looked |= looks;
        if looks || !program.contains(char::is_alphabetic) {
            return;
        }
        self.commands.push(Command { program: program.into(), arguments: arguments.into() });
        if let Some(runner) = arguments.iter().take(2).position(|word| is_in(RUNNERS, word)) {
            let rest = &arguments[runner + 1..];
            let container = rest.iter().position(|word| !word.starts_with('-'));
            match container.filter(|_| is_in(CONTAINING, program)) {
                Some(container) => self.add_command(&rest[container + 1..]),
                None if runner == 0 => self.add_command(rest),
                None => {}
            }
        }
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        !name.contains(' ')
            && !value.split(' ').skip(1).any(|next| next.starts_with(char::is_alphabetic))
    })
}

/// Whether `word` is a wrapper, or its flag, variable or duration.
fn is_preamble(word: &str) -> bool {
    let is_duration = word.trim_end_matches(['s', 'm', 'h']).parse::<f32>().is_ok();
    is_in(WRAPPERS, base_name(word)) || word.contains('=') || word.starts_with('-') || is_duration
}

/// `line` without the here-documents that its commands are handed.
fn without_documents(line: &str) -> String {
    let (mut lines, mut kept) = (line.lines(), Vec::new());
    while let Some(line) = lines.next() {
        kept.push(line);
        let opening = line.split_once("<<").filter(|(_, rest)| !rest.starts_with('<'));
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut names = opening.into_iter().flat_map(|(_, rest)| rest.split(|one| !is_name(one)));
        if let Some(end) = names.find(|name| !name.is_empty()) {
            lines.find(|line| line.trim() == end);
        }
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_however_the_shell_is_told_to_run_it() {
        for line in [
            "# fill the tables\nmake seed",
            "cat > notes.txt <<'EOF'\nmake clean\nEOF\nmake seed",
            "timeout 60s make seed",
            "bash -c 'cd api && make seed'",
            "sudo -u app /usr/bin/env FAST=1 make seed",
            "docker compose exec -T web make seed",
            "for db in a b; do make seed; done",
            "if true; then make seed>seed.log 2>&1; fi",
        ] {
            let mut commands = Script::parse(line).commands;
            commands.retain(|command| command.program == "make");
            let arguments: Vec<_> = commands.iter().map(|command| &command.arguments).collect();
            assert_eq!(arguments, [&["seed"]], "{line}");
        }
    }

    #[test]
    fn a_line_that_writes_a_file_does_more_than_look() {
        for line in ["sed -i s/a/b/ db/1.sql", "echo x >> db/1.sql", "rm -f db/1.sql"] {
            let script = Script::parse(line);
            assert_eq!(script.changed.last().unwrap(), "db/1.sql", "{line}");
            assert!(!script.only_looks());
        }
        assert!(Script::parse("sed -n 1p db/1.sql 2>/dev/null | grep x").only_looks());
    }
}
