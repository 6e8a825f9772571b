//! Finds secrets, and text that tries to steer an agent.
//!
//! Both are found by pattern, which makes this a first gate and not a guarantee. A false alarm refuses
//! or holds an honest memory, so the patterns look for a value or a command, never for a mere topic.

mod accounts;
mod identity;
mod passwords;
mod pattern;
mod plain;
mod steering;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use plain::Plain;
pub(crate) use steering::steers;

/// What stands in for a secret starts with this, and is never taken for one.
const MASK_OPENING: &str = "[masked ";

/// A secret in the plain form of a text.
struct Finding {
    /// What it is, with its article.
    kind: &'static str,
    range: Range<usize>,
}

/// The kind of the first secret in `text`, with its article: "a card number".
pub(crate) fn find_secret(text: &str) -> Option<&'static str> {
    secrets(&Plain::new(text)).first().map(|finding| finding.kind)
}

/// `text` with each secret replaced by a note such as `[masked card number]`, if it holds any.
pub(crate) fn mask(text: &str) -> Option<String> {
    // Taking one secret out can uncover another that was run together with it.
    std::iter::successors(mask_once(text), |masked| mask_once(masked)).last()
}

fn mask_once(text: &str) -> Option<String> {
    let plain = Plain::new(text);
    let findings = secrets(&plain);
    if findings.is_empty() {
        return None;
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for Finding { kind, range } in findings {
        let range = plain.original_range(range);
        if range.start >= copied {
            let name = kind.split_once(' ').map_or(kind, |(_article, name)| name);
            masked.extend([&text[copied..range.start], MASK_OPENING, name, "]"]);
        }
        copied = copied.max(range.end);
    }
    Some(masked + &text[copied..])
}

/// Every secret, in order of position. Where two start together, the more exact kind comes first.
fn secrets(plain: &Plain) -> Vec<Finding> {
    let mut findings = tokens::find(plain);
    findings.extend(accounts::find(plain));
    findings.extend(identity::find(plain));
    findings.extend(passwords::find(plain));
    findings.retain(|finding| !plain.text[finding.range.clone()].contains(MASK_OPENING.trim_end()));
    findings.sort_by_key(|finding| finding.range.start);
    findings
}
