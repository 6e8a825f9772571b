//! Reading conditions from JSON, and from a comparison as people type it.
//!
//! An error has no quotation marks, since a reader of JSON cuts its message at the first.

use std::cmp::Ordering::{Equal, Greater, Less};

use serde_json::{Value, json};

use super::{Clause, Subject, Test};
use crate::domain::{Error, Result};

/// Every memory may be put to each of them.
const MOST_VALUES: usize = 2000;

const OPERATORS: &str =
    "$eq, $ne, $gt, $gte, $lt, $lte, $in, $nin, $any, $contains, $icontains, $prefix or $exists";

pub(super) fn conditions(written: &Value) -> Result<Clause> {
    if count(written) > MOST_VALUES {
        let message = format!("conditions may hold {MOST_VALUES} values; ask in several parts");
        return Err(Error::too_large(message));
    }
    clause(written)
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(entries) => entries.values().map(count).sum(),
        _ => 0,
    }
}

fn clause(written: &Value) -> Result<Clause> {
    let entries = written.as_object().ok_or_else(|| {
        Error::invalid("a condition must be an object of fields and their values")
    })?;
    let one = |(name, value): (&String, &Value)| {
        let clauses = || list(name, value)?.iter().map(clause).collect::<Result<_>>();
        let subject = match name.as_str() {
            "$and" => return clauses().map(Clause::All),
            "$or" => return clauses().map(Clause::Any),
            "$not" => return Ok(Clause::Not(clause(value)?.into())),
            "$text" => Subject::Text,
            "$thread" => Subject::Thread,
            "$speaker" => Subject::Speaker,
            "$at" => Subject::At,
            "$updated" => Subject::Updated,
            _ if name.starts_with('$') => {
                let known = "a field, $and, $or, $not, $text, $thread, $speaker, $at or $updated";
                return Err(unknown(known));
            }
            _ => Subject::Field(name.clone()),
        };
        Ok(Clause::About(subject, test(value)?))
    };
    entries.iter().map(one).collect::<Result<_>>().map(Clause::All)
}

fn test(written: &Value) -> Result<Test> {
    match written {
        Value::Object(entries) if entries.keys().any(|name| name.starts_with('$')) => {
            let tests = entries.iter().map(|(name, operand)| operator(name, operand));
            tests.collect::<Result<_>>().map(Test::All)
        }
        Value::Object(entries) => {
            let tests = entries.iter().map(|(name, value)| Ok((name.clone(), test(value)?)));
            tests.collect::<Result<_>>().map(Test::Entries)
        }
        Value::Array(items) => items.iter().map(test).collect::<Result<_>>().map(Test::Items),
        value => Ok(Test::OneOf(vec![value.clone()])),
    }
}

fn operator(name: &str, operand: &Value) -> Result<Test> {
    let not = |test: Test| Test::Not(test.into());
    let text = || operand.as_str().ok_or_else(|| takes(name, "a text"));
    let range = |ways| match operand {
        Value::Number(_) | Value::String(_) => Ok(Test::Range(ways, operand.clone())),
        _ => Err(takes(name, "a number or a text")),
    };
    Ok(match name {
        "$eq" => Test::OneOf(vec![operand.clone()]),
        "$ne" => not(Test::OneOf(vec![operand.clone()])),
        "$gt" => range(&[Greater])?,
        "$gte" => range(&[Greater, Equal])?,
        "$lt" => range(&[Less])?,
        "$lte" => range(&[Less, Equal])?,
        "$in" => Test::OneOf(list(name, operand)?.to_vec()),
        "$nin" => not(Test::OneOf(list(name, operand)?.to_vec())),
        "$any" => Test::Any(list(name, operand)?.to_vec()),
        "$contains" => Test::Contains(text()?.into()),
        "$icontains" => Test::ContainsInAnyCase(text()?.to_lowercase()),
        "$prefix" => Test::Prefix(text()?.into()),
        "$exists" => match operand.as_bool().ok_or_else(|| takes(name, "true or false"))? {
            true => not(Test::OneOf(vec![Value::Null])),
            false => Test::OneOf(vec![Value::Null]),
        },
        _ => return Err(unknown(OPERATORS)),
    })
}

fn list<'a>(name: &str, operand: &'a Value) -> Result<&'a [Value]> {
    operand.as_array().map(Vec::as_slice).ok_or_else(|| takes(name, "a list"))
}

fn takes(name: &str, what: &str) -> Error {
    Error::invalid(format!("{name} takes {what}"))
}

fn unknown(known: &str) -> Error {
    Error::invalid(format!("unknown operator; write {known}"))
}

/// `FIELD=VALUE` or the like, as JSON. What is typed has no type, so `n=5` finds both 5 and "5".
pub(super) fn typed(text: &str) -> Result<Value> {
    const SIGNS: [(&str, &str); 7] = [
        ("!=", "$nin"),
        (">=", "$gte"),
        ("<=", "$lte"),
        ("=", "$in"),
        (">", "$gt"),
        ("<", "$lt"),
        (" in ", "$in"),
    ];
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text)
            .map_err(|cause| Error::invalid(format!("the condition is not JSON: {cause}")));
    }
    let found = SIGNS.into_iter().filter_map(|(sign, name)| Some((text.find(sign)?, sign, name)));
    let first = found.min_by_key(|(at, ..)| *at).filter(|(at, ..)| !text[..*at].trim().is_empty());
    let (at, sign, operator) = first.ok_or_else(|| {
        Error::invalid("write FIELD=VALUE, with =, !=, <, <=, > or >=; or FIELD in A,B; or JSON")
    })?;
    let (field, value) = (text[..at].trim(), text[at + sign.len()..].trim());
    let operand = match sign {
        "=" | "!=" => readings(value).collect(),
        " in " => value.split(',').map(str::trim).flat_map(readings).collect(),
        _ => Value::from(value),
    };
    Ok(json!({field: {operator: operand}}))
}

fn readings(typed: &str) -> impl Iterator<Item = Value> {
    std::iter::once(typed.into()).chain(serde_json::from_str(typed).ok())
}
