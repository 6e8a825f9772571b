//! `config.toml`: the engine's settings, and those that only this program has.

use std::path::Path;

use serde::{Deserialize, de::DeserializeOwned};
use toml_edit::DocumentMut;
use wellkept::{Error, ErrorCode, Result, Settings, text};
use wellkept_models::RemoteSettings;
use wellkept_server::http::ServerSettings;

use crate::replace::{create_private_folder, replace};

/// Far more than any real file of settings.
const LARGEST: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Config {
    /// A name on the hub, a folder, or `none`.
    pub model: Option<String>,
    /// Whether the judge runs; it does unless this says otherwise.
    pub judge: Option<bool>,
    /// A file that holds the master key.
    pub key_file: Option<String>,
    /// A program that prints it, and its arguments.
    pub key_command: Vec<String>,
    /// A folder, or the URL of a PostgreSQL database.
    pub vault: Option<String>,
    pub server: ServerSettings,
    pub language_model: Option<RemoteSettings>,
    pub settings: Settings,
}

impl Config {
    /// Reads the file, if there is one. An unknown key is an error: ignoring a mistyped limit or
    /// policy would leave the user believing that it is in force.
    pub fn read(path: &Path) -> Result<Self> {
        let source = match text::read_file(path, LARGEST) {
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(Self::default()),
            source => source?,
        };
        Self::parse(&source).map_err(|cause| {
            let line = cause.span().map(|span| source[..span.start].matches('\n').count() + 1);
            let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
            // With a line, the full message would quote it, and it might hold a key.
            let what = if line.is_some() { cause.message().into() } else { cause.to_string() };
            let what = what.trim().replace('\n', " ").replace("unknown field", "unknown key");
            let what =
                what.replace("usize", "whole number").replace("expected whole", "expected a whole");
            // The engine lists the keys that it knows, which leaves out this program's.
            let what = what.replace(
                "of `writes`",
                "of `model`, `judge`, `key_file`, `key_command`, `vault`, `language_model`, `server`, `writes`",
            );
            Error::invalid(format!("{}{place}: {what}; correct or remove it", path.display()))
        })
    }

    fn parse(source: &str) -> Result<Self, toml::de::Error> {
        let mut table: toml::Table = toml::from_str(source)?;
        Ok(Self {
            model: take(&mut table, "model")?,
            judge: take(&mut table, "judge")?,
            key_file: take(&mut table, "key_file")?,
            key_command: take(&mut table, "key_command")?,
            vault: take(&mut table, "vault")?,
            server: take(&mut table, "server")?,
            language_model: take(&mut table, "language_model")?,
            settings: Settings::deserialize(table)?,
        })
    }
}

/// Sets `hooks.learn` in the file at `path`, and keeps the rest of it as it is.
pub fn switch_on_learning(path: &Path) -> Result<()> {
    let source = if path.exists() { text::read_file(path, LARGEST)? } else { String::new() };
    let mut document: DocumentMut = source
        .parse()
        .map_err(|_| Error::invalid(format!("{} is not valid TOML; correct it", path.display())))?;
    document.entry("hooks").or_insert_with(toml_edit::table)["learn"] = toml_edit::value(true);
    (path.parent().map_or(Ok(()), create_private_folder))
        .and_then(|()| replace(path, &document.to_string(), true))
        .map_err(|cause| Error::io(format!("cannot write {}", path.display()), cause))
}

/// Takes one of this program's own keys out, so that the engine does not find it unknown.
fn take<T: DeserializeOwned + Default>(
    table: &mut toml::Table,
    key: &str,
) -> Result<T, toml::de::Error> {
    let Some(value) = table.remove(key) else { return Ok(T::default()) };
    // Reading it under its key makes an error name the key.
    let alone = toml::Table::from_iter([(key.to_owned(), value)]);
    let mut read = std::collections::HashMap::<String, T>::deserialize(alone)?;
    Ok(read.remove(key).unwrap_or_default())
}
