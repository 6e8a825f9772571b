//! Kinds of argument that several commands take.

use std::{fmt::Display, io::Read, str::FromStr};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;
use wellkept::{Conditions, Error, ErrorCode, Result, text};

/// Parses one of the engine's named values, and offers them in help and completions.
pub fn one_of<T>(values: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = Error> + Display + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(values.iter().map(T::to_string)).try_map(|name| name.parse())
}

/// Free text, which may begin with a hyphen. What looks just like a flag is more likely a mistyped
/// one, unless `--` came first.
pub fn free_text(text: &str) -> Result<String> {
    let name = text.strip_prefix("--").unwrap_or_default();
    let is_flag = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && !name.contains(char::is_whitespace);
    if is_flag && !std::env::args_os().any(|argument| argument == "--") {
        return Err(Error::invalid(
            "there is no such flag; to pass it as text, put `--` before it",
        ));
    }
    Ok(text.to_owned())
}

/// `NAME=VALUE`. The value stays text, so that nothing about it is lost.
pub fn field(pair: &str) -> Result<(String, Value)> {
    let (name, value) = pair.split_once('=').ok_or_else(|| Error::invalid("write NAME=VALUE"))?;
    Ok((name.trim().to_owned(), value.into()))
}

/// `URI=REVISION`. A URL may hold `=`, and a revision may end in the padding of base 64.
pub fn revision(argument: &str) -> Result<(String, String), &'static str> {
    let at = argument.trim_end_matches('=').rfind('=').filter(|at| *at > 0);
    let at = at.ok_or("write it as URI=REVISION")?;
    Ok((argument[..at].to_owned(), argument[at + 1..].to_owned()))
}

/// The argument itself, or for `-` up to `limit` bytes of standard input.
pub fn or_stdin(argument: String, limit: usize) -> Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    text::decode(std::io::stdin())
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io("cannot read standard input", cause))?;
    if bytes.len() > limit {
        let message =
            format!("standard input is longer than the limit of {limit} bytes; shorten it");
        return Err(Error::new(ErrorCode::TooLarge, message));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| Error::invalid("standard input is not text; save it as UTF-8"))?;
    Ok(text.trim_end_matches('\n').to_owned())
}

/// The flags that narrow a command to some memories.
#[derive(Args)]
pub struct Matching {
    /// Only what was said in this conversation
    #[arg(long)]
    pub thread: Option<String>,
    /// Only those whose fields match: =, !=, <, <=, >, >=, 'FIELD in A,B' or JSON; may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    conditions: Vec<Conditions>,
}

impl Matching {
    pub fn conditions(&self) -> Option<Conditions> {
        Conditions::all(self.conditions.iter().cloned())
    }
}
