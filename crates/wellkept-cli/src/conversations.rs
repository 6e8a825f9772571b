//! Conversations in files: a transcript, a list of messages, or an export and its ZIP.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use wellkept::{CaptureRequest, Error, Result};
use zip::ZipArchive;

use crate::{progress, view};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

type Each<'a> = &'a mut dyn FnMut(CaptureRequest) -> Result<()>;

/// Hands `each` the conversations in a file, in parts, and says what had to be left out of them.
pub fn read(path: &Path, each: Each<'_>) -> Result<Vec<String>> {
    if path == Path::new("-") {
        return CaptureRequest::read_in_parts(
            progress::bytes("Reading".into(), None).wrap_read(io::stdin()),
            each,
        );
    }
    let name = path.display().to_string();
    let unreadable = |cause| Error::io(format!("cannot read {name}"), cause);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    if !file.fill_buf().map_err(unreadable)?.starts_with(ZIP_MAGIC) {
        let size = file.get_ref().metadata().ok().map(|about| about.len());
        return read_named(&name, size, file, each);
    }

    let damaged =
        |cause| Error::invalid(format!("{name} is a damaged ZIP ({cause}); download it again"));
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let is_wanted = |entry: &String| {
        let file = entry.rsplit('/').next().unwrap_or(entry);
        file.starts_with("conversations") && file.ends_with(".json")
    };
    let mut entries: Vec<_> =
        archive.file_names().flatten().map(String::from).filter(is_wanted).collect();
    if entries.is_empty() {
        return Err(Error::invalid(format!(
            "{name} has no conversations.json; give the ZIP of conversations from ChatGPT or claude.ai"
        )));
    }
    entries.sort();
    let mut warnings = Vec::new();
    for entry in entries {
        let file = archive.by_name(&entry).map_err(damaged)?;
        warnings.extend(read_named(&format!("{name}/{entry}"), Some(file.size()), file, each)?);
    }
    Ok(warnings)
}

fn read_named(
    name: &str,
    size: Option<u64>,
    file: impl Read,
    each: Each<'_>,
) -> Result<Vec<String>> {
    let (file, mut has_failed) = (progress::bytes(view::safe(name), size).wrap_read(file), false);
    let read = CaptureRequest::read_in_parts(file, &mut |part| {
        each(part).inspect_err(|_| has_failed = true)
    });
    read.map_err(|error| {
        if has_failed { error } else { Error::new(error.code(), format!("{name}: {error}")) }
    })
}
