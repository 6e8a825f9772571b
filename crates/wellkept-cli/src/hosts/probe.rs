//! Running a connection as its host would, to see which memory it reaches.

use std::{
    env,
    io::{self, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use wellkept::model::Encoder;

use super::{catalogue::Environment, launch::model_variables};
use crate::context::{Context, variable};

/// With this set, `hook` and `mcp` say which memory they would work on, and touch none.
const PROBE: &str = "WELLKEPT_PROBE";

const BASIC_VARIABLES: [&str; 7] =
    ["HOME", "PATH", "TMPDIR", "LANG", "USER", "USERPROFILE", "SYSTEMROOT"];
const SECRET_WORDS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "AUTH"];

/// What to answer, if this process was started by `doctor`.
pub fn probe(context: &Context) -> Option<String> {
    variable(PROBE)?;
    let describe = || -> wellkept::Result<_> {
        let store = context.url().map_or_else(
            || context.home().map(|home| home.display().to_string()),
            |url| Ok(url.into()),
        )?;
        let space = context.space_id()?;
        let has_model =
            context.encoder()?.is_some_and(|encoder| encoder.offline().identity().is_ok());
        let has_key = model_variables(context)
            .iter()
            .any(|name| !name.ends_with("_URL") && variable(name).is_some());
        let (model, key) =
            (if has_model { "with" } else { "without" }, if has_key { ", with a key" } else { "" });
        Ok(format!(
            "{store} ({}/{}), {model} the model{key}",
            space.tenant(),
            space.user().unwrap_or_default()
        ))
    };
    Some(describe().unwrap_or_else(|error| error.to_string()))
}

/// What the server answers, with the variables that the host would leave it.
pub(super) fn run_server(
    words: &[String],
    entry: &Value,
    environment: Environment,
) -> io::Result<String> {
    let listed = entry["env_vars"].as_array().map_or(&[][..], Vec::as_slice);
    let is_passed = |name: &str| match environment {
        Environment::All => true,
        Environment::WithoutSecrets => !SECRET_WORDS.iter().any(|word| name.contains(word)),
        Environment::Listed => BASIC_VARIABLES.contains(&name) || listed.contains(&json!(name)),
    };
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env_clear();
    command.envs(env::vars_os().filter(|(name, _)| is_passed(&name.to_string_lossy())));
    for (name, value) in entry["env"].as_object().into_iter().flatten() {
        let value = value.as_str().unwrap_or_default();
        let passed_on =
            value.strip_prefix('$').filter(|_| environment == Environment::WithoutSecrets);
        command.env(
            name,
            passed_on.map_or_else(|| value.to_owned(), |name| variable(name).unwrap_or_default()),
        );
    }
    run(command, "").map(|answer| answer.trim().to_owned())
}

/// The context that the hook gives for the start of a conversation, in whichever form.
pub(super) fn run_hook(words: &[String], line: Option<&str>, event: &str) -> io::Result<String> {
    let mut command = Command::new(line.map_or(words[0].as_str(), |_| "sh"));
    match line {
        Some(line) => command.args(["-c", line]),
        None => command.args(&words[1..]),
    };
    let reply: Value =
        serde_json::from_str(&run(command, &json!({"hook_event_name": event}).to_string())?)?;
    let context = [&reply["hookSpecificOutput"]["additionalContext"], &reply["additional_context"]];
    Ok(context.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned())
}

fn run(mut command: Command, input: &str) -> io::Result<String> {
    command.env(PROBE, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    // One that has already failed says why below.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output()?;
    if output.stdout.is_empty() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(
            complaint.lines().next().unwrap_or("it printed nothing").to_owned(),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
