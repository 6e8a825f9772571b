//! Cutting a long text into parts, at the widest gaps there are.

use crate::language::{guard, text};

/// From the best place to cut to the worst.
const GAPS: [&str; 5] = ["\n\n", "\n", ". ", "。", " "];

const OPENING_BYTES: usize = 60;

/// Parts of about `limit` bytes at most, which together hold every word of `whole`.
pub(super) fn split(whole: &str, limit: usize) -> Vec<&str> {
    // The longest character must fit.
    let limit = limit.max(4);
    let mut parts = Vec::new();
    let mut rest = whole.trim();
    while rest.len() > limit {
        let window = &rest[..rest.floor_char_boundary(limit)];
        let after =
            |gap: &&str| Some(window.rfind(gap)? + gap.len()).filter(|end| *end > limit / 2);
        let (part, later) = rest.split_at(GAPS.iter().find_map(after).unwrap_or(window.len()));
        parts.push(part.trim_end());
        rest = later.trim_start();
    }
    parts.push(rest);
    parts
}

/// How a text begins, as a title for its parts.
pub(super) fn opening(whole: &str) -> String {
    let line = whole.trim_start().lines().next().unwrap_or_default();
    text::shorten(guard::mask(line).as_deref().unwrap_or(line), OPENING_BYTES).into_owned()
}
