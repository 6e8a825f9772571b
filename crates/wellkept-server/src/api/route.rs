//! What is known about an operation: how it is reached, who may call it, and its shapes.

use axum::http::Method;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;
use wellkept::{Error, ErrorCode, Result, Role, Space, text};

/// The names of Wellkept's own headers.
pub(crate) mod header {
    pub(crate) const USER: &str = "Wellkept-User";
    pub(crate) const ROLE: &str = "Wellkept-Role";
    pub(crate) const SHARED: &str = "Wellkept-Shared";
    pub(crate) const PROJECT: &str = "Wellkept-Project";
    pub(crate) const CHECKOUT: &str = "Wellkept-Checkout";
    pub(crate) const PARENT: &str = "Wellkept-Parent-Project";
    pub(crate) const ZONE: &str = "Wellkept-Zone";
    pub(crate) const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
    /// Marks a value as percent-encoded, as in RFC 8187. Many clients can send only ASCII.
    pub(crate) const ENCODED: &str = "UTF-8''";
}

/// How an operation is reached, and by whom.
#[derive(Debug)]
pub(crate) struct Route {
    /// The operation's id.
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) method: Method,
    /// With `{id}` for the one parameter that a path may have.
    pub(crate) path: &'static str,
    /// The least role that may call it. The engine may ask for more, depending on the input.
    pub(crate) role: Role,
    pub(crate) load: Load,
}

/// What an operation costs, which decides how it is scheduled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Load {
    /// Changes nothing that a caller could see.
    Read,
    /// May change the space, and so honours an idempotency key.
    Write,
    /// Works through a whole space. It has no time limit, and few run at once.
    Bulk,
}

impl Route {
    /// Whether the input travels as a JSON body rather than in the query string.
    pub(crate) fn has_body(&self) -> bool {
        !matches!(self.method, Method::GET | Method::DELETE)
    }
}

/// One request, as an operation sees it.
pub(crate) struct Call {
    pub(crate) space: Space,
    /// The path's parameter; empty if it has none.
    pub(crate) id: String,
    pub(crate) input: Map<String, Value>,
}

impl Call {
    pub(super) fn input<T: DeserializeOwned>(input: Map<String, Value>) -> Result<T> {
        text::from_value(input.into())
    }

    pub(super) fn reply(reply: impl Serialize) -> Result<Value> {
        serde_json::to_value(reply).map_err(|cause| {
            Error::new(ErrorCode::Internal, "cannot write the reply").caused_by(cause)
        })
    }
}

/// An operation with its types erased, as the router and the OpenAPI document need it.
pub(crate) struct Endpoint {
    pub(crate) route: Route,
    pub(crate) input: Option<Shape>,
    pub(crate) reply: Shape,
    pub(crate) run: fn(Call) -> Result<Value>,
}

impl Endpoint {
    /// The schema of one field of the input.
    pub(crate) fn field(&self, name: &str) -> Option<&Value> {
        self.input.as_ref()?.schema().get("properties")?.get(name)
    }

    /// Whether the reply is a memory, whose version is then its `ETag`.
    pub(crate) fn returns_memory(&self) -> bool {
        self.reply.name == "Memory"
    }
}

/// The JSON schema of a type, and those that it refers to.
pub(crate) struct Shape {
    pub(super) name: String,
    pub(super) schemas: Map<String, Value>,
}

impl Shape {
    pub(super) fn of<T: ToSchema>() -> Self {
        let name = T::name().into_owned();
        let mut schemas = vec![(name.clone(), T::schema())];
        T::schemas(&mut schemas);
        let schemas = schemas.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
        Self { name, schemas }
    }

    pub(super) fn schema(&self) -> &Value {
        &self.schemas[&self.name]
    }

    pub(super) fn reference(&self) -> Value {
        json!({"$ref": format!("#/components/schemas/{}", self.name)})
    }
}
