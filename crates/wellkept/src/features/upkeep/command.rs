//! A summariser that is another program: JSON in on its standard input, JSON out.

use std::{
    io::{self, Read, Write},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use super::summariser::{Reply, parse_reply};
use crate::{
    domain::{Error, Material, Result, Summariser},
    language::text,
};

/// Long enough for a local model on a laptop.
const PATIENCE: Duration = Duration::from_secs(300);

/// How often a program that has closed its output is asked whether it has ended.
const POLL: Duration = Duration::from_millis(5);

/// Far more than any summary that the gate accepts.
const REPLY_BYTES: u64 = 4 << 20;

pub(super) struct Program {
    name: String,
    arguments: Vec<String>,
    patience: Duration,
}

impl Program {
    pub(super) fn new(words: &[String]) -> Result<Self> {
        let (name, arguments) = words.split_first().ok_or_else(|| {
            Error::invalid("`upkeep.summariser.command` is empty; name a program and its arguments")
        })?;
        Ok(Self { name: name.clone(), arguments: arguments.to_vec(), patience: PATIENCE })
    }

    /// Feeds the program and returns its output, or kills it when its time is up.
    fn run(&self, input: Vec<u8>) -> io::Result<String> {
        let mut command = Command::new(&self.name);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let outcome = exchange(&mut child, input, Instant::now() + self.patience);
        if outcome.is_err() {
            // It may have ended by itself, which is all that is wanted here.
            let _ = child.kill().and_then(|()| child.wait());
        }
        match outcome? {
            (status, output) if status.success() => Ok(output),
            (status, _) => Err(io::Error::other(format!("it ended with {status}"))),
        }
    }
}

/// The threads are not joined: a grandchild could keep either pipe open for ever.
fn exchange(child: &mut Child, input: Vec<u8>, until: Instant) -> io::Result<(ExitStatus, String)> {
    let late = || io::Error::new(io::ErrorKind::TimedOut, "it did not finish in time");
    let (mut stdin, stdout) =
        child.stdin.take().zip(child.stdout.take()).expect("both were asked to be piped");
    // A program may well answer without reading everything.
    thread::spawn(move || stdin.write_all(&input));
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(text::decode(stdout.take(REPLY_BYTES)))));

    let left = until.saturating_duration_since(Instant::now());
    let output = receiver.recv_timeout(left).map_err(|_| late())??;
    while Instant::now() < until {
        match child.try_wait()? {
            Some(status) => return Ok((status, output)),
            None => thread::sleep(POLL),
        }
    }
    Err(late())
}

impl Summariser for Program {
    fn summarise(&self, material: &Material<'_>) -> Result<String> {
        let input = serde_json::to_vec(material).expect("memories have only string keys");
        let output = self.run(input).map_err(|cause| {
            let name = &self.name;
            Error::unavailable(format!("`{name}` failed: {cause}; check `upkeep.summariser`"))
        })?;
        Ok(parse_reply::<Reply>(&output, r#"{"summary": "…"}"#)?.summary)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn summarise(words: &[&str], patience: Duration) -> Result<String> {
        let words: Vec<_> = words.iter().map(|word| word.to_string()).collect();
        let material = Material { earlier: Some("before"), episodes: &[], max_bytes: 9 };
        Program { patience, ..Program::new(&words)? }.summarise(&material)
    }

    #[test]
    fn a_program_reads_the_material_and_answers_in_json() {
        assert_eq!(summarise(&["sed", "s/earlier/summary/"], PATIENCE).unwrap(), "before");
    }

    #[test]
    fn a_program_that_is_missing_fails_or_hangs_is_an_error() {
        let error = |words, patience| summarise(words, patience).unwrap_err().to_string();
        assert!(error(&["no-such-summariser"], PATIENCE).contains("`no-such-summariser` failed"));
        assert!(error(&["false"], PATIENCE).contains("exit status: 1"));
        assert!(error(&["sleep", "60"], POLL).contains("did not finish in time"));
    }
}
