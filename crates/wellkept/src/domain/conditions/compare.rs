//! Equality and order of JSON values, as someone who writes a filter means them.

use std::cmp::Ordering;

use jiff::Timestamp;
use serde_json::Value;

/// Equality, with 1 the same as 1.0.
pub(super) fn same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(_), Value::Number(_)) => order(one, other) == Some(Ordering::Equal),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| same(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let is_shared = |(name, value)| other.get(name).is_some_and(|its| same(value, its));
            one.len() == other.len() && one.iter().all(is_shared)
        }
        _ => one == other,
    }
}

/// Numbers are in their order even if they are written as text, which is all that a command line and a
/// table can store. Times with an offset are in theirs, and other texts in that of their letters.
pub(super) fn order(one: &Value, other: &Value) -> Option<Ordering> {
    if let Some((one, other)) = whole(one).zip(whole(other)) {
        return Some(one.cmp(&other));
    }
    if let Some((one, other)) = number(one).zip(number(other)) {
        return one.partial_cmp(&other);
    }
    let (one, other) = one.as_str().zip(other.as_str())?;
    Some(match (one.parse::<Timestamp>(), other.parse()) {
        (Ok(one), Ok(other)) => one.cmp(&other),
        _ => one.cmp(other),
    })
}

/// A long id differs from the next in figures that a float does not have.
fn whole(value: &Value) -> Option<i128> {
    value.as_number().map_or_else(|| value.as_str()?.parse().ok(), |number| number.as_i128())
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}
