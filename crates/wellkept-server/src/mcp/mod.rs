//! The Model Context Protocol server, for every revision that `rmcp` knows.
//!
//! Results are plain text and never `structuredContent`, which some hosts show the model in place
//! of the text. A failure is a result with `isError`, so that the model can read it and react.

mod arguments;
mod definitions;
mod elicitation;
mod roots;
mod stdio;
mod task;
mod threads;
mod tools;

use std::{path::Path, sync::Arc, time::Duration};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, InputRequiredResult, ListToolsResult, PaginatedRequestParams,
        ProtocolVersion, ServerCapabilities, ServerConfig, ServerRequest, Tool,
    },
    service::{NotificationContext, RequestContext, ServerInitializeError},
};
use wellkept::{Error, ErrorCode, Result, Role, text};

use self::{
    elicitation::Question,
    roots::{ROOTS, Root},
    tools::Reply,
};
use crate::{Handle, KeptBriefing};

/// Names our one question among a result's requests.
const QUESTION: &str = "review";
const UNANSWERED: &str = "held: the user did not decide, so it waits in `wellkept review`.";

/// How long a tool waits for the user's answer. After that the item waits in the queue.
const PATIENCE: Duration = Duration::from_secs(120);

/// How long the first call waits for the host to name its roots.
const ROOTS_PATIENCE: Duration = Duration::from_secs(5);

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
    serve(request_bytes, Server::new(space))
}

/// As [`serve_stdio`], but `space` is told the host's first root, if it names any, and `kept` says where
/// the last briefing for that root is kept.
#[doc(hidden)]
pub fn serve_stdio_keeping(
    request_bytes: usize,
    space: impl Fn(Option<&Path>) -> Result<Handle> + Send + Sync + 'static,
    kept: impl Fn(Option<&Path>) -> Option<KeptBriefing> + Send + Sync + 'static,
) -> Result<()> {
    let (space, kept) = (Arc::new(space), Arc::new(kept));
    serve(request_bytes, Server { space, kept, root: Some(Root::default()) })
}

fn serve(request_bytes: usize, server: Server) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| Error::io("cannot start the MCP server", cause))?;
    let served = runtime.block_on(async {
        match server.serve(stdio::Stdio::open(request_bytes.max(1))).await {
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

type OpenSpace = dyn Fn(Option<&Path>) -> Result<Handle> + Send + Sync;
type FindKept = dyn Fn(Option<&Path>) -> Option<KeptBriefing> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Server {
    space: Arc<OpenSpace>,
    kept: Arc<FindKept>,
    /// `None` where the host's folders do not matter.
    root: Option<Root>,
}

impl Server {
    pub(crate) fn new(space: impl Fn() -> Result<Handle> + Send + Sync + 'static) -> Self {
        Self { space: Arc::new(move |_| space()), kept: Arc::new(|_| None), root: None }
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

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.root.iter().for_each(Root::forget);
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = definitions::all().iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("no such tool; see tools/list", None));
        };
        let response = self.call(tool, request, context).await;
        Ok(response.unwrap_or_else(|error| {
            CallToolResult::error(vec![ContentBlock::text(format!("{}: {error}", error.code()))])
                .into()
        }))
    }
}

impl Server {
    /// Runs a tool. If it leaves a question and the host can show a form, the user is asked at once.
    async fn call(
        &self,
        tool: &'static Tool,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse> {
        if let Some(asking) = self.find_root(&mut request, &context).await {
            return Ok(asking.into());
        }
        let said =
            |text: String| Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into());
        if let Some(state) = request.request_state {
            let result = request
                .input_responses
                .and_then(|mut all| all.remove(QUESTION))
                .unwrap_or_default();
            let settled = self
                .blocking(move |space| Question::resume(&space, &state)?.settle(&space, &result));
            return said(settled.await?.unwrap_or_else(|| UNANSWERED.into()));
        }
        let forms = context.client_capabilities().and_then(|host| host.elicitation);
        let can_ask = forms.is_some_and(|forms| forms.form.is_some() || forms.url.is_none());
        let run = self.blocking(move |space| {
            let arguments = arguments::conform(request.arguments.unwrap_or_default(), tool)?;
            let Reply { text, in_question } =
                tools::call(&space.limited_to(Role::Agent), &tool.name, arguments)
                    .inspect_err(|error| space.note_if_refusal(error))?;
            Ok((text, in_question.filter(|_| can_ask).and_then(|id| Question::about(&space, id))))
        });
        let mut reply = run.await;
        if tool.name == "briefing"
            && let Some(kept) = (self.kept)(self.root.as_ref().and_then(Root::get).as_deref())
        {
            reply = reply
                .inspect(|(text, _)| kept.keep(text))
                .or_else(|error| kept.instead_of(&error).map(|text| (text, None)).ok_or(error));
        }
        let (text, question) = match reply? {
            (text, Some(question)) => (text, question),
            (text, None) => return said(text),
        };
        if repeats_requests(&context) {
            let requests = [(QUESTION.to_owned(), question.request())].into();
            return Ok(InputRequiredResult::new(Some(requests), Some(question.state())).into());
        }
        let asked = context.peer.send_request(ServerRequest::ElicitRequest(question.request()));
        let Ok(Ok(result)) = tokio::time::timeout(PATIENCE, asked).await else { return said(text) };
        let result = serde_json::to_value(result).unwrap_or_default();
        said(self.blocking(move |space| question.settle(&space, &result)).await?.unwrap_or(text))
    }

    /// Learns the host's root if that is still to do, or returns the result that asks for it.
    async fn find_root(
        &self,
        request: &mut CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        let root = self.root.as_ref()?;
        if request.request_state.take_if(|state| state == ROOTS).is_some() {
            root.set(
                &request
                    .input_responses
                    .take()
                    .and_then(|mut all| all.remove(ROOTS))
                    .unwrap_or_default(),
            );
        }
        context.client_capabilities()?.roots.filter(|_| !root.is_known())?;
        if repeats_requests(context) {
            let requests = [(ROOTS.to_owned(), roots::request())].into();
            return Some(InputRequiredResult::new(Some(requests), Some(ROOTS.into())));
        }
        let asked = context.peer.send_request(ServerRequest::ListRootsRequest(roots::request()));
        let result = tokio::time::timeout(ROOTS_PATIENCE, asked).await.ok().and_then(Result::ok);
        root.set(&serde_json::to_value(result).unwrap_or_default());
        None
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Handle) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (space, root) = (self.space.clone(), self.root.as_ref().and_then(Root::get));
        threads::run(move || work(space(root.as_deref())?)).await.unwrap_or_else(|_| {
            Err(Error::new(
                ErrorCode::Internal,
                "the call failed; do not assume that it took effect",
            ))
        })
    }
}

/// From revision 2026-07-28 a server sends no requests. It has the host repeat its own, with answers.
fn repeats_requests(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}
