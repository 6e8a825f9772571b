//! The OpenAPI document, assembled from the operations and the schemas of their types.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};
use wellkept::{ImportReport, Role};

use super::{
    EXPORT, Endpoint, ExportOptions, Failure, IMPORT, ImportOptions, Load, Route, header,
    route::Shape,
};

const DESCRIPTION: &str = "Long-term memory for AI agents that stays true. The token decides the \
    tenant, the user and the role. A header's value that is not ASCII may be sent as `UTF-8''` \
    followed by its percent-encoded form.";

/// The fields that a reply leaves out when they are empty. It always has the others, null or not,
/// which a schema derived for reading as well as writing cannot say.
const LEFT_OUT_WHEN_EMPTY: &[(&str, &[&str])] = &[
    ("Hit", &["passage", "lines", "explain"]),
    (
        "Memory",
        &["anchors", "condenses", "said_again", "duplicate_of", "archived_by", "team", "parents"],
    ),
    ("Recalled", &["warnings"]),
    ("ReviewItem", &["proposal"]),
    ("Task", &["feature_list"]),
    ("Warning", &["other"]),
    ("TaskReply", &["task", "number", "tasks", "record", "episode", "features", "progress"]),
];

/// Fields that are newer than their type. They are not required, so a client can still read an older
/// server's reply, and a program that builds such a value still compiles.
const ADDED_LATER: &[(&str, &[&str])] = &[
    ("Memory", &["valid_from", "valid_until", "superseded_by", "revision_id"]),
    ("Hit", &["earlier"]),
    ("Injection", &["learn"]),
    ("Recalled", &["waiting_matches", "more_matches"]),
    ("ReviewItem", &["choices"]),
    ("ImportReport", &["unjudged", "removed", "unencoded"]),
    ("Remembered", &["supersedes"]),
    ("VerifyReport", &["failures"]),
    ("Stats", &["unjudged", "changes_noticed", "changes_undone"]),
    ("UpkeepReport", &["judged", "superseded", "merged", "marked", "unjudged"]),
];

/// Describes the whole API.
pub(crate) fn document(endpoints: &[Endpoint]) -> Value {
    let mut document = Document::default();
    for endpoint in endpoints {
        document.add_endpoint(endpoint);
    }
    document.add_streams();
    document.finish()
}

#[derive(Default)]
struct Document {
    paths: Map<String, Value>,
    inputs: Map<String, Value>,
    replies: Map<String, Value>,
}

impl Document {
    fn add_endpoint(&mut self, endpoint: &Endpoint) {
        let Endpoint { route, input, reply, .. } = endpoint;
        let mut parameters = Vec::new();
        let mut body = None;
        match input {
            Some(input) if route.has_body() => body = Some(self.body(input)),
            Some(input) => parameters = self.query(input),
            None => {}
        }
        if !route.has_body() {
            parameters.push(parameter("query", "project", PROJECT, json!({"type": "string"})));
        }
        if endpoint.field("if_version").is_some() {
            let about = "The `ETag` of the version to change. If that is out of date, 412.";
            parameters.push(parameter("header", "If-Match", about, json!({"type": "string"})));
        }
        let mut response = self.reply(reply);
        if endpoint.returns_memory() {
            let tag = json!({"description": "The version.", "schema": {"type": "string"}});
            response["headers"] = json!({"ETag": tag});
        }
        self.add(route, parameters, body, response);
    }

    fn add_streams(&mut self) {
        let lines = json!({"application/x-ndjson": {"schema": {"type": "string"}}});
        let options = self.query(&Shape::of::<ImportOptions>());
        let report = self.reply(&Shape::of::<ImportReport>());
        self.add(&IMPORT, options, Some(json!({"required": true, "content": lines})), report);
        let mut export = json!({"description": "The whole space.", "content": lines});
        export["content"]["text/markdown"] = json!({"schema": {"type": "string"}});
        let options = self.query(&Shape::of::<ExportOptions>());
        self.add(&EXPORT, options, None, export);
    }

    fn add(&mut self, route: &Route, mut parameters: Vec<Value>, body: Option<Value>, ok: Value) {
        if route.path.contains("{id}") {
            let about = "An id, which may be shortened while it is unique, or a file's path.";
            let mut id = parameter("path", "id", about, json!({"type": "string", "minLength": 1}));
            id["required"] = true.into();
            parameters.insert(0, id);
        }
        let mut headers = vec![
            header::USER,
            header::PROJECT,
            header::PARENT,
            header::CHECKOUT,
            header::ROLE,
            header::SHARED,
            header::ZONE,
        ];
        headers.extend((route.load == Load::Write).then_some(header::IDEMPOTENCY_KEY));
        parameters.extend(headers.iter().map(|name| component("parameters", name)));

        let about = route.about.trim();
        let failure = component("responses", "Failure");
        let mut operation = json!({
            "operationId": route.name,
            "summary": about.split(". ").next().unwrap_or(about).trim_end_matches('.'),
            "description": about,
            "x-role": route.role,
            "parameters": parameters,
            "responses": {"200": ok, "4XX": failure, "5XX": failure},
        });
        if let Some(body) = body {
            operation["requestBody"] = body;
        }
        let path = self.paths.entry(route.path).or_insert(json!({}));
        path[route.method.as_str().to_lowercase()] = operation;
    }

    /// A body may name the project beside the input's own fields.
    fn body(&mut self, input: &Shape) -> Value {
        let mut schemas = input.schemas.clone();
        let project = json!({"type": ["string", "null"], "description": PROJECT});
        if let Some(own) = parts(&mut schemas[&input.name]).last() {
            own.entry("project").or_insert(project);
        }
        self.inputs.extend(schemas);
        json!({"required": true, "content": {"application/json": {"schema": input.reference()}}})
    }

    fn query(&mut self, input: &Shape) -> Vec<Value> {
        let mut schemas = input.schemas.clone();
        let mut own = schemas.remove(&input.name).unwrap_or_default();
        self.inputs.extend(schemas);
        let fields = parts(&mut own).flat_map(|fields| fields.iter_mut());
        let describe = |(name, schema): (&String, &mut Value)| {
            tidy(schema);
            forbid_null(schema);
            let about = schema["description"].as_str().unwrap_or_default();
            parameter("query", name, about, schema.clone())
        };
        fields.map(describe).collect()
    }

    fn reply(&mut self, reply: &Shape) -> Value {
        self.replies.extend(reply.schemas.clone());
        json!({
            "description": reply.schema()["description"].as_str().unwrap_or("Done."),
            "content": {"application/json": {"schema": reply.reference()}},
        })
    }

    fn finish(mut self) -> Value {
        let failure = self.reply(&Shape::of::<Failure>());
        for (name, schema) in &mut self.replies {
            require_fields(name, schema);
        }
        // A type that travels both ways keeps the looser schema.
        let mut schemas = self.replies;
        schemas.extend(self.inputs);
        schemas.values_mut().for_each(tidy);
        schemas.sort_keys();
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Wellkept",
                "version": env!("CARGO_PKG_VERSION"),
                "description": DESCRIPTION,
            },
            "security": [{"token": []}],
            "paths": self.paths,
            "components": {
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
                "parameters": headers(),
                "responses": {"Failure": failure},
                "schemas": schemas,
            },
        })
    }
}

const PROJECT: &str = "The current project. Without one, only global memories are seen.";

fn headers() -> Map<String, Value> {
    let text = json!({"type": "string"});
    let headers = [
        (header::USER, "The user, for a token made with `--any-user`.", &text),
        (header::PROJECT, PROJECT, &text),
        (header::PARENT, "The project that it is a part of, whose memories are read too.", &text),
        (header::CHECKOUT, "The checkout whose team memory is read too, once it is loaded.", &text),
        (header::ROLE, "Act with no more than this role.", &json!({"enum": Role::ALL})),
        (header::SHARED, "Use the tenant's shared space.", &json!({"type": "boolean"})),
        (header::ZONE, "The user's time zone or offset, in which dates are read.", &text),
        (header::IDEMPOTENCY_KEY, "A write repeated with the same key happens once.", &text),
    ];
    let describe = |(name, about, schema): (&str, _, &Value)| {
        (name.to_owned(), parameter("header", name, about, schema.clone()))
    };
    headers.into_iter().map(describe).collect()
}

fn parameter(place: &str, name: &str, about: &str, schema: Value) -> Value {
    json!({"in": place, "name": name, "description": about, "schema": schema})
}

fn component(section: &str, name: &str) -> Value {
    json!({"$ref": format!("#/components/{section}/{name}")})
}

/// The objects that make up a schema: itself, or its members if a field was flattened into it.
fn objects(schema: &mut Value) -> &mut [Value] {
    if schema.get("allOf").is_none() {
        return std::slice::from_mut(schema);
    }
    schema["allOf"].as_array_mut().map(Vec::as_mut_slice).unwrap_or_default()
}

/// The fields of each of a schema's objects.
fn parts(schema: &mut Value) -> impl Iterator<Item = &mut Map<String, Value>> {
    objects(schema).iter_mut().filter_map(|object| object.get_mut("properties")?.as_object_mut())
}

fn require_fields(type_name: &str, schema: &mut Value) {
    let is_in = |table: &[(&str, &[&str])], field: &str| {
        table.iter().any(|(of, fields)| *of == type_name && fields.contains(&field))
    };
    for object in objects(schema) {
        let Some(Value::Object(fields)) = object.get_mut("properties") else { continue };
        let mut required = Vec::new();
        for (name, field) in fields {
            if is_in(LEFT_OUT_WHEN_EMPTY, name) {
                forbid_null(field);
            } else if !is_in(ADDED_LATER, name) {
                required.push(name.clone());
            }
        }
        object["required"] = required.into();
    }
}

fn forbid_null(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(kind) = types.iter().find(|kind| *kind != "null")
    {
        schema.insert("type".into(), kind.clone());
    }
    if let Some(Value::Array(choices)) = schema.remove("oneOf") {
        let choice = choices.iter().find(|choice| choice["type"] != "null");
        schema.extend(choice.and_then(Value::as_object).cloned().unwrap_or_default());
    }
}

static RUSTDOC_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[(`[^`]+`)\](\([\w:]+\))?").expect("a valid pattern"));

/// Drops defaults, which make generators take a field to be always there, and turns rustdoc's links
/// into plain code.
fn tidy(schema: &mut Value) {
    match schema {
        Value::Array(members) => members.iter_mut().for_each(tidy),
        Value::Object(keywords) => {
            keywords.shift_remove("default");
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("description", Value::String(text)) => {
                        *text = RUSTDOC_LINK.replace_all(text, "$1").replace('\n', " ");
                    }
                    ("properties", Value::Object(fields)) => fields.values_mut().for_each(tidy),
                    (_, value) => tidy(value),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_types_share_a_name() {
        let mut seen = Map::new();
        for Endpoint { input, reply, .. } in crate::api::endpoints() {
            for (name, schema) in input.into_iter().chain([reply]).flat_map(|shape| shape.schemas) {
                assert_eq!(*seen.entry(&name).or_insert(schema.clone()), schema, "{name}");
            }
        }
    }
}
