//! The front matter of Cursor's rules, which says when each applies.

use serde_json::{Map, Value};

use super::record;
use crate::domain::{Draft, Kind};

pub(super) struct Rule {
    is_always: bool,
    globs: Option<String>,
    description: Option<String>,
}

impl Rule {
    pub(super) fn take(matter: &mut Map<String, Value>) -> Self {
        let mut take = |key| match matter.shift_remove(key)? {
            Value::Array(items) => {
                Some(items.iter().filter_map(record::word).collect::<Vec<_>>().join(", "))
            }
            value => record::word(&value),
        };
        // A list on one line has come as text, and a pattern may have commas and brackets of its own.
        let unlist =
            |globs: String| match globs.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(items) => items.replace(['"', '\''], ""),
                None => globs,
            };
        Self {
            is_always: take("alwaysApply").is_some_and(|value| value.eq_ignore_ascii_case("true")),
            globs: take("globs").map(unlist).filter(|globs| !globs.trim().is_empty()),
            description: take("description"),
        }
    }

    /// One that always applies is a rule. The others are given when their files or their subject come up.
    pub(super) fn describe(self, details: &mut Draft) {
        if self.is_always {
            details.kind = Some(Kind::Rule);
        } else {
            details.applies = self.globs.or(self.description.clone());
        }
        details.title = details.title.take().or(self.description);
    }
}
