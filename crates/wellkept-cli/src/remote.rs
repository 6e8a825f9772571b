//! `--url`: reaching a server, and keeping its token for the programs that a host starts.

use std::{collections::BTreeMap, io::Write, path::Path};

use wellkept::{Error, ErrorCode, Result, text};

use crate::{context::variable, replace::create_private_folder};

/// In the home folder: tokens by the URL of their server.
const FILE: &str = "tokens.json";

/// Far more than any real file of tokens.
const LARGEST: usize = 1 << 20;

/// The token for `url`: `WELLKEPT_TOKEN`, or else the one that `connect` has kept.
pub fn token(home: &Path, url: &str) -> Result<String> {
    if let Some(token) = variable("WELLKEPT_TOKEN") {
        return Ok(token);
    }
    read(home)?.remove(key(url)).ok_or_else(|| {
        let message =
            "set WELLKEPT_TOKEN to a token that `wellkept token create` made on the server";
        Error::new(ErrorCode::Unauthenticated, message)
    })
}

/// Keeps the token in use for `url`. A host's settings would be no place for it: they are often
/// shared, and a command line is visible to every account. Returns a warning if another is replaced.
pub fn keep_token(home: &Path, url: &str) -> Result<Option<String>> {
    let mut tokens = read(home)?;
    let token = token(home, url)?;
    let replaced = tokens.insert(key(url).to_owned(), token.clone()).filter(|old| *old != token);
    let write = || {
        create_private_folder(home)?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(home)?;
        writeln!(file, "{:#}", serde_json::json!(tokens))?;
        file.persist(home.join(FILE))?.sync_all()
    };
    write()
        .map_err(|cause| Error::io(format!("cannot write {FILE} in {}", home.display()), cause))?;
    Ok(replaced.map(|_| {
        "hosts that were connected to this server now use this token too; to keep two apart, give \
         each its own --home"
            .into()
    }))
}

fn read(home: &Path) -> Result<BTreeMap<String, String>> {
    match text::read_file(&home.join(FILE), LARGEST) {
        Err(error) if error.code() == ErrorCode::NotFound => Ok(BTreeMap::new()),
        source => text::parse_json(&source?)
            .map_err(|error| Error::invalid(format!("{FILE} in {}: {error}", home.display()))),
    }
}

fn key(url: &str) -> &str {
    url.trim().trim_end_matches('/')
}
