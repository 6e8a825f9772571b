//! An import, here or on a server.

use std::{
    fs::File,
    io::{self, BufWriter, Seek},
};

use axum::http::header::CONTENT_TYPE;
use wellkept::{Error, Import, ImportReport, Limits, Progress, Result, formats::Item};

use super::{Backend, Handle};
use crate::{
    Client,
    api::{IMPORT, ImportOptions},
};

/// An import in progress. It is not complete until [`Self::finish`].
#[must_use]
pub struct Importing<'a>(Target<'a>);

enum Target<'a> {
    Local(Box<Import<'a>>),
    /// The items wait in a nameless file, so that slow reading holds up no worker of the server.
    Remote {
        client: &'a Client,
        spool: BufWriter<File>,
        dry_run: bool,
    },
}

impl Handle {
    /// Begins an import. With `dry_run` it only reports.
    pub fn import(&self, dry_run: bool) -> Result<Importing<'_>> {
        Ok(Importing(match &self.0 {
            Backend::Local(space) => Target::Local(Box::new(space.import(dry_run)?)),
            Backend::Remote(client) => {
                // A refusal in the middle of an upload would show only as a broken connection.
                upload(client, ImportOptions { dry_run: true, background: false }, "")?;
                let spool = BufWriter::new(tempfile::tempfile().map_err(cannot_spool)?);
                Target::Remote { client, spool, dry_run }
            }
        }))
    }
}

impl Importing<'_> {
    /// Takes what a [`Reader`](wellkept::formats::Reader) has found.
    pub fn take(&mut self, item: Item) -> Result<()> {
        match &mut self.0 {
            Target::Local(import) => import.take(item),
            Target::Remote { spool, .. } => {
                // The server's own limits apply too. This one only bounds what is read at once.
                let mut limits = Limits::default();
                limits.file_bytes = limits.request_bytes;
                item.relay(&limits, spool)
            }
        }
    }

    /// Returns once everything is stored, vectors included. A server reports no progress.
    pub fn finish(self, progress: Progress<'_>) -> Result<ImportReport> {
        self.finish_with(Some(progress))
    }

    /// Returns as soon as words find everything. A server then encodes it; here, the caller has to.
    pub fn finish_unencoded(self) -> Result<ImportReport> {
        self.finish_with(None)
    }

    fn finish_with(self, encoding: Option<Progress<'_>>) -> Result<ImportReport> {
        match self.0 {
            Target::Local(import) => match encoding {
                Some(progress) => import.finish(progress),
                None => import.finish_unencoded(),
            },
            Target::Remote { client, mut spool, dry_run } => {
                spool.rewind().map_err(cannot_spool)?;
                upload(
                    client,
                    ImportOptions { dry_run, background: encoding.is_none() },
                    spool.get_ref(),
                )
            }
        }
    }
}

fn upload(
    client: &Client,
    options: ImportOptions,
    lines: impl ureq::AsSendBody,
) -> Result<ImportReport> {
    let request = client.request(&IMPORT, "", options);
    client.read(client.send(
        &IMPORT,
        request.header(CONTENT_TYPE, "application/x-ndjson"),
        lines,
    )?)
}

fn cannot_spool(cause: io::Error) -> Error {
    Error::io("cannot keep the import in the temporary folder", cause)
}
