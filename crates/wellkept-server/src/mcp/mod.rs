//! The Model Context Protocol server, for every revision that `rmcp` knows.
//!
//! Results are plain text and never `structuredContent`, which some hosts show the model in place
//! of the text. A failure is a result with `isError`, so that the model can read it and react.

mod arguments;
mod definitions;
mod stdio;
mod task;
mod tools;

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use wellkept::{Error, Result, Role, text};

use crate::Handle;

/// The tools change only with the binary.
const TOOLS_TTL_MS: u64 = 60 * 60 * 1000;

/// A quarter of what the engine parses, because `rmcp` holds several trees of a message at once.
const MOST_VALUES: usize = 100_000;

/// Serves MCP on standard input and output until the host closes them.
///
/// `space` is asked on every call, so that the server outlives a store that was briefly out of
/// reach and follows a project that was merged. Whatever role it has, the tools act as an agent.
pub fn serve_stdio(
    request_bytes: usize,
    space: impl Fn() -> Result<Handle> + Send + Sync + 'static,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| Error::io("cannot start the MCP server", cause))?;
    let served = runtime.block_on(async {
        match Server::new(space).serve(stdio::Stdio::open(request_bytes.max(1))).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|cause| {
                Error::unavailable("the MCP server stopped unexpectedly").caused_by(cause)
            }),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(Error::invalid(
                "the client did not open an MCP session; start this command from an MCP host",
            )
            .caused_by(cause)),
        }
    });
    if served.is_err() {
        // Dropping the runtime would wait for standard input, which is still open.
        runtime.shutdown_background();
    }
    served
}

/// Refuses a message with too many values before `rmcp`, which has no such bound, parses it.
pub(crate) fn check_size(message: &[u8]) -> Result<()> {
    text::check_json_values(&String::from_utf8_lossy(message), MOST_VALUES)
}

#[derive(Clone)]
pub(crate) struct Server {
    space: Arc<dyn Fn() -> Result<Handle> + Send + Sync>,
}

impl Server {
    pub(crate) fn new(space: impl Fn() -> Result<Handle> + Send + Sync + 'static) -> Self {
        Self { space: Arc::new(space) }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wellkept", env!("CARGO_PKG_VERSION")))
            .with_instructions(definitions::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(definitions::all().to_vec())
            .with_ttl_ms(TOOLS_TTL_MS)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = definitions::all().iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("no such tool; see tools/list", None));
        };
        let space = self.space.clone();
        let call = move || {
            let arguments = arguments::conform(request.arguments.unwrap_or_default(), tool)?;
            tools::call(&space()?.limited_to(Role::Agent), &tool.name, arguments)
        };
        let result = match tokio::task::spawn_blocking(call).await {
            Ok(Ok(text)) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Ok(Err(error)) => failure(format!("{}: {error}", error.code())),
            Err(_) => {
                failure("internal: the call failed; do not assume that it took effect".into())
            }
        };
        Ok(result.into())
    }
}

fn failure(text: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}
