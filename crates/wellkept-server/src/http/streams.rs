//! Import and export, which carry any amount. Neither keeps a worker while it waits for the client.

use std::{
    io::{self, BufWriter, Read, Seek},
    sync::Arc,
    time::Duration,
};

use axum::{
    body::{Body, BodyDataStream, Bytes},
    extract::{Request, State},
    http::{
        header::{CONTENT_LENGTH, CONTENT_TYPE},
        request::Parts,
    },
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tempfile::SpooledTempFile;
use tokio::{runtime, time::timeout};
use wellkept::{Error, Result, text};

use super::{
    App, Refusal, input, json,
    visitor::Visitor,
    workers::{Place, blocking},
};
use crate::{
    Handle,
    api::{EXPORT, ExportFormat, ExportOptions, IMPORT, ImportOptions},
};

const CHUNK_BYTES: usize = 64 << 10;

/// A larger export waits for its client in a temporary file that has no name.
const EXPORT_BYTES_IN_MEMORY: usize = 8 << 20;

pub(super) async fn import(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let mut visitor = Visitor::admit(&app, &parts).await?;
    visitor.require(&IMPORT)?;
    let flag = json!({"type": "boolean"});
    let mut options = input::query(parts.uri.query(), |name| {
        ["dry_run", "background"].contains(&name).then_some(&flag)
    })?;
    visitor.take_project(&mut options)?;
    let ImportOptions { dry_run, background } = text::from_value(options.into())?;

    let mut upload = Upload {
        place: app.workers.turn(app.enter(&visitor, &parts)?, IMPORT.load).await?,
        chunks: body.into_data_stream(),
        rest: Bytes::new(),
        time_limit: app.settings.timeout(),
    };
    let work = move || {
        let space = visitor.space()?;
        let mut import = space.import(dry_run)?;
        import.add_json_lines("body", &mut upload)?;
        if background { import.finish_unencoded() } else { import.finish(&|_, _| {}) }
    };
    Ok(json(&blocking(work).await?))
}

pub(super) async fn export(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, _) = request.into_parts();
    let visitor = Visitor::admit(&app, &parts).await?;
    visitor.require(&EXPORT)?;
    let word = json!({"type": "string"});
    let options = input::query(parts.uri.query(), |name| {
        ["format", "only_project"].contains(&name).then_some(&word)
    })?;
    download(&app, visitor, &parts, text::from_value(options.into())?).await
}

/// Writes the whole export before it sends any. A slow reader would otherwise keep a transaction
/// open, and with it a database connection and the old pages that another tenant wants erased.
pub(super) async fn download(
    app: &App,
    visitor: Visitor,
    request: &Parts,
    options: ExportOptions,
) -> Result<Response, Refusal> {
    let format = options.format;
    let mut place = app.workers.turn(app.enter(&visitor, request)?, EXPORT.load).await?;
    let (length, download) = blocking(move || {
        let mut file = SpooledTempFile::new(EXPORT_BYTES_IN_MEMORY);
        Handle::from(visitor.space()?)
            .export_with(options, &mut BufWriter::with_capacity(CHUNK_BYTES, &mut file))?;
        let length = file.stream_position().map_err(unreadable)?;
        file.rewind().map_err(unreadable)?;
        place.release_worker();
        Ok((length, Download { file, _place: place }))
    })
    .await?;

    let kind = match format {
        ExportFormat::Jsonl => "application/x-ndjson",
        ExportFormat::Markdown => "text/markdown; charset=utf-8",
    };
    let chunks = stream::try_unfold(download, |download| blocking(|| download.next_chunk()));
    let headers = [(CONTENT_TYPE, kind.to_owned()), (CONTENT_LENGTH, length.to_string())];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// A request's body, for a thread that blocks.
struct Upload {
    place: Place,
    chunks: BodyDataStream,
    rest: Bytes,
    time_limit: Duration,
}

impl Upload {
    async fn next_chunk(&mut self) -> io::Result<Option<Bytes>> {
        self.place.release_worker();
        let chunk = timeout(self.time_limit, self.chunks.next()).await;
        self.place.take_worker().await;
        chunk?.transpose().map_err(io::Error::other)
    }
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.rest.is_empty() {
            let chunk = runtime::Handle::current().block_on(self.next_chunk())?;
            let Some(chunk) = chunk else { return Ok(0) };
            self.rest = chunk;
        }
        let part = self.rest.split_to(buffer.len().min(self.rest.len()));
        buffer[..part.len()].copy_from_slice(&part);
        Ok(part.len())
    }
}

/// A finished export, on its way to the client.
struct Download {
    file: SpooledTempFile,
    _place: Place,
}

impl Download {
    fn next_chunk(mut self) -> Result<Option<(Vec<u8>, Self)>> {
        let mut chunk = vec![0; CHUNK_BYTES];
        let count = self.file.read(&mut chunk).map_err(unreadable)?;
        chunk.truncate(count);
        Ok((count > 0).then_some((chunk, self)))
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::io("cannot read the export back from its temporary file", cause)
}
