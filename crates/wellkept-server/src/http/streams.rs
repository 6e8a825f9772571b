//! Import and export, which stream between a socket and a thread that blocks.

use std::{
    io::{self, BufWriter, Read, Write},
    sync::Arc,
    time::Duration,
};

use axum::{
    body::{Body, BodyDataStream, Bytes},
    extract::{Request, State},
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::{runtime, sync::mpsc, time::timeout};
use wellkept::{Error, text};

use super::{App, Refusal, input, json, visitor::Visitor};
use crate::{
    Handle,
    api::{EXPORT, ExportFormat, ExportOptions, IMPORT, ImportOptions},
};

const CHUNK_BYTES: usize = 64 << 10;

pub(super) async fn import(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let mut visitor = Visitor::admit(&app, &parts).await?;
    visitor.require(&IMPORT)?;
    let flag = json!({"type": "boolean"});
    let mut options = input::query(parts.uri.query(), |name| (name == "dry_run").then_some(&flag))?;
    visitor.take_project(&mut options)?;
    let ImportOptions { dry_run } = text::from_value(options.into())?;

    let place = app.workers.enter(visitor.tenant())?;
    let upload =
        Upload { chunks: body.into_data_stream(), rest: Bytes::new(), wait: Wait::new(&app) };
    let work = move || {
        let space = visitor.space()?;
        let mut import = space.import(dry_run)?;
        import.add_json_lines("body", upload)?;
        import.finish(&|_, _| {})
    };
    Ok(json(&app.workers.run(place, IMPORT.load, work).await?))
}

pub(super) async fn export(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, _) = request.into_parts();
    let visitor = Visitor::admit(&app, &parts).await?;
    visitor.require(&EXPORT)?;
    let word = json!({"type": "string"});
    let options = input::query(parts.uri.query(), |name| (name == "format").then_some(&word))?;
    let ExportOptions { format } = text::from_value(options.into())?;
    download(&app, visitor, format).await
}

pub(super) async fn download(
    app: &App,
    visitor: Visitor,
    format: ExportFormat,
) -> Result<Response, Refusal> {
    let place = app.workers.turn(app.workers.enter(visitor.tenant())?, EXPORT.load).await?;

    let (sender, mut chunks) = mpsc::channel(1);
    let download = Download { chunks: sender, wait: Wait::new(app) };
    let outcome = place.spawn(move || {
        Handle::from(visitor.space()?)
            .export(format, &mut BufWriter::with_capacity(CHUNK_BYTES, download))
    });
    // Until the first chunk, a failure can still be an error response. After it, all that can be
    // done is to break the connection off, so that half an export is not taken for a whole one.
    let body = match chunks.recv().await {
        None => outcome.await.map(|_| Body::empty())?,
        Some(first) => {
            let rest = stream::poll_fn(move |context| chunks.poll_recv(context));
            let end = stream::once(async { outcome.await.map(|_| Bytes::new()) });
            Body::from_stream(stream::iter([first]).chain(rest).map(Ok::<_, Error>).chain(end))
        }
    };
    let kind = match format {
        ExportFormat::Jsonl => "application/x-ndjson",
        ExportFormat::Markdown => "text/markdown; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], body).into_response())
}

/// Lets a blocking thread wait for the socket, but not for ever.
struct Wait {
    runtime: runtime::Handle,
    patience: Duration,
}

impl Wait {
    fn new(app: &App) -> Self {
        Self { runtime: runtime::Handle::current(), patience: app.settings.timeout() }
    }

    fn on<T>(&self, step: impl Future<Output = T>) -> io::Result<T> {
        Ok(self.runtime.block_on(async { timeout(self.patience, step).await })?)
    }
}

struct Upload {
    chunks: BodyDataStream,
    rest: Bytes,
    wait: Wait,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.rest.is_empty() {
            let Some(chunk) = self.wait.on(self.chunks.next())? else { return Ok(0) };
            self.rest = chunk.map_err(io::Error::other)?;
        }
        let part = self.rest.split_to(buffer.len().min(self.rest.len()));
        buffer[..part.len()].copy_from_slice(&part);
        Ok(part.len())
    }
}

struct Download {
    chunks: mpsc::Sender<Bytes>,
    wait: Wait,
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.wait.on(self.chunks.send(Bytes::copy_from_slice(bytes)))?;
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
