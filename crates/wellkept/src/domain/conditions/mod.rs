//! Conditions on a memory's exact values: what `where` says, and whether a memory meets it.

mod compare;
mod parse;

use std::{borrow::Cow, cmp::Ordering};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Error, Memory};

/// What a memory's `fields` must hold, all of it.
///
/// In JSON it is an object with a value or operators for each field. From a string it may also be one
/// comparison, as people type it. `docs/recall.md` lists the operators.
///
/// ```
/// use wellkept::Conditions;
///
/// let typed: Conditions = "stars>=4".parse()?;
/// let built = Conditions::try_from(serde_json::json!({"city": {"$in": ["Oslo", "Bergen"]}}))?;
/// let both = Conditions::all([typed, built]);
/// # Ok::<(), wellkept::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Conditions {
    written: Value,
    clause: Clause,
}

/// A statement about a memory.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Clause {
    All(Vec<Clause>),
    Any(Vec<Clause>),
    Not(Box<Clause>),
    About(Subject, Test),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    Field(String),
    Text,
    Thread,
    Speaker,
    At,
    Updated,
}

/// A statement about one value. One that is missing counts as null.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    All(Vec<Test>),
    Not(Box<Test>),
    OneOf(Vec<Value>),
    /// It compares with the bound in one of these ways.
    Range(&'static [Ordering], Value),
    /// It is an object, whose entries by these names pass.
    Entries(Vec<(String, Test)>),
    /// It is a list, whose items pass one each.
    Items(Vec<Test>),
    /// It is one of these, or a list that has one.
    Any(Vec<Value>),
    Contains(String),
    /// The text is in lower case.
    ContainsInAnyCase(String),
    Prefix(String),
}

impl Conditions {
    /// What holds if each of these does; `None` if there are none.
    pub fn all(each: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (written, clauses): (Vec<_>, Vec<_>) =
            each.into_iter().map(|one| (one.written, one.clause)).unzip();
        (!clauses.is_empty()).then(|| Self {
            written: Map::from_iter([("$and".into(), written.into())]).into(),
            clause: Clause::All(clauses),
        })
    }

    pub(crate) fn hold_for(&self, memory: &Memory) -> bool {
        self.clause.holds_for(memory)
    }

    /// Whether they name nothing to look at, as when a program built them from an empty form.
    pub(crate) fn are_empty(&self) -> bool {
        self.clause.is_empty()
    }
}

impl From<Conditions> for Value {
    fn from(conditions: Conditions) -> Self {
        conditions.written
    }
}

impl TryFrom<Value> for Conditions {
    type Error = Error;

    fn try_from(written: Value) -> Result<Self, Error> {
        match written {
            Value::String(text) => text.parse(),
            written => Ok(Self { clause: parse::conditions(&written)?, written }),
        }
    }
}

impl std::str::FromStr for Conditions {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse::typed(text)?.try_into()
    }
}

impl Clause {
    fn holds_for(&self, memory: &Memory) -> bool {
        match self {
            Self::All(clauses) => clauses.iter().all(|clause| clause.holds_for(memory)),
            Self::Any(clauses) => clauses.iter().any(|clause| clause.holds_for(memory)),
            Self::Not(clause) => !clause.holds_for(memory),
            Self::About(subject, test) => test.passes(&subject.of(memory)),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::All(clauses) => clauses.iter().all(Self::is_empty),
            Self::Any(clauses) => clauses.is_empty() || clauses.iter().any(Self::is_empty),
            Self::Not(clause) => clause.is_empty(),
            Self::About(..) => false,
        }
    }
}

impl Subject {
    fn of<'a>(&self, memory: &'a Memory) -> Cow<'a, Value> {
        Cow::Owned(match self {
            Self::Field(name) => return Cow::Borrowed(entry(&memory.fields, name)),
            Self::Text => memory.text.as_str().into(),
            Self::Thread => memory.thread.as_deref().into(),
            Self::Speaker => memory.speaker.as_deref().into(),
            Self::At => memory.at.to_string().into(),
            Self::Updated => memory.updated.to_string().into(),
        })
    }
}

impl Test {
    fn passes(&self, value: &Value) -> bool {
        let is_among = |wanted: &[Value], value| wanted.iter().any(|one| compare::same(one, value));
        match (self, value) {
            (Self::All(tests), _) => tests.iter().all(|test| test.passes(value)),
            (Self::Not(test), _) => !test.passes(value),
            (Self::Any(wanted), Value::Array(items)) => {
                items.iter().any(|item| is_among(wanted, item))
            }
            (Self::OneOf(wanted) | Self::Any(wanted), _) => is_among(wanted, value),
            (Self::Range(ways, bound), _) => {
                compare::order(value, bound).is_some_and(|way| ways.contains(&way))
            }
            (Self::Entries(tests), Value::Object(entries)) => {
                tests.iter().all(|(name, test)| test.passes(entry(entries, name)))
            }
            (Self::Items(tests), Value::Array(items)) => {
                tests.len() == items.len()
                    && tests.iter().zip(items).all(|(test, item)| test.passes(item))
            }
            (Self::Contains(part), Value::String(text)) => text.contains(part),
            (Self::ContainsInAnyCase(part), Value::String(text)) => {
                text.to_lowercase().contains(part)
            }
            (Self::Prefix(start), Value::String(text)) => text.starts_with(start),
            _ => false,
        }
    }
}

fn entry<'a>(entries: &'a Map<String, Value>, name: &str) -> &'a Value {
    entries.get(name).unwrap_or(&Value::Null)
}
