//! The transport on standard input and output: that of `rmcp`, behind a check of each line's size.

use std::io;

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout},
    sync::mpsc,
    task::JoinSet,
};

const PIPE_BYTES: usize = 64 << 10;

pub(super) struct Stdio {
    inner: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    /// The answers to the lines that were kept from `inner`.
    refusals: mpsc::Receiver<ServerJsonRpcMessage>,
    /// Refusals are sent by tasks, since `receive` may be cancelled in the middle of a write.
    sending: JoinSet<io::Result<()>>,
}

impl Stdio {
    pub(super) fn open(line_bytes: usize) -> Self {
        let (accepted, input) = tokio::io::duplex(PIPE_BYTES);
        let (refused, refusals) = mpsc::channel(1);
        tokio::spawn(filter_input(line_bytes, accepted, refused));
        let inner = AsyncRwTransport::new_server(input, tokio::io::stdout());
        Self { inner: inner.with_max_line_length(line_bytes), refusals, sending: JoinSet::new() }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            self.sending.join_next().await;
            tokio::select! {
                biased;
                Some(refusal) = self.refusals.recv() => self.sending.spawn(self.inner.send(refusal)),
                message = self.inner.receive() => return message,
            };
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

/// Copies standard input to `accepted`, but for the lines that have too many values. A line of more
/// than `line_bytes` is passed on in pieces, since `rmcp` refuses it without parsing it.
async fn filter_input(
    line_bytes: usize,
    mut accepted: DuplexStream,
    refused: mpsc::Sender<ServerJsonRpcMessage>,
) -> io::Result<()> {
    let mut input = BufReader::with_capacity(PIPE_BYTES, tokio::io::stdin());
    let mut at_line_start = true;
    loop {
        let mut piece = Vec::new();
        if (&mut input).take(line_bytes as u64).read_until(b'\n', &mut piece).await? == 0 {
            return Ok(());
        }
        let at_line_end = piece.ends_with(b"\n");
        if at_line_start
            && at_line_end
            && let Err(error) = super::check_size(&piece)
        {
            let error = ErrorData::invalid_request(error.to_string(), None);
            let _ = refused.send(ServerJsonRpcMessage::error(error, request_id(&piece))).await;
        } else {
            accepted.write_all(&piece).await?;
        }
        at_line_start = at_line_end;
    }
}

/// Finds the id without building a tree, which `RequestId` would do of whatever stands in its place.
fn request_id(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Message<T> {
        id: T,
    }
    fn id<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
        serde_json::from_slice(line).ok().map(|Message { id }| id)
    }
    id(line).map(RequestId::Number).or_else(|| Some(RequestId::String(id::<String>(line)?.into())))
}
