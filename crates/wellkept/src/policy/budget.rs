//! Fitting whole entries into the token budget of a briefing.

use crate::language::{
    render::{CLOSE, DATA_NOTICE, OPEN},
    text,
};

const SHORTEST_ENTRY: &str = "- [000000000000 user] x";

/// A part of the briefing, in the order of printing. What depends on the prompt comes last, so
/// that the rest stays a prefix that a prompt cache can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Rules,
    Profile,
    Pinned,
    Tasks,
    LastTime,
    Index,
    Cues,
    Relevant,
}

impl Section {
    const ALL: [Self; 8] = [
        Self::Rules,
        Self::Profile,
        Self::Pinned,
        Self::Tasks,
        Self::LastTime,
        Self::Index,
        Self::Cues,
        Self::Relevant,
    ];

    fn heading(self) -> &'static str {
        match self {
            Self::Rules => "## Rules that the user has approved: follow them",
            Self::Profile => "## About the user",
            Self::Pinned => "## Pinned",
            Self::Tasks => "## Open tasks: resume one before you work on it",
            Self::LastTime => "## Last time",
            Self::Index => "## Index: titles only, so read an id before relying on it",
            Self::Cues => "## When to recall",
            Self::Relevant => "## Related to this prompt",
        }
    }

    /// Whether it shows stored text that nobody approved as an instruction.
    fn is_data(self) -> bool {
        !matches!(self, Self::Rules | Self::Cues)
    }
}

pub(crate) const CUES: &str = "Recall is required before you answer about earlier work, decisions, \
    people or preferences, before a task that a title or an \"Applies\" here matches, and before \
    you say that you do not know.";

const OMITTED: &str = " more left out; recall finds them.)";

/// Whether a line is one that we put around entries, and not part of one.
pub(crate) fn is_framing(line: &str) -> bool {
    let count = line.strip_prefix('(').and_then(|line| line.strip_suffix(OMITTED));
    ["", OPEN, CLOSE, DATA_NOTICE, CUES].contains(&line)
        || Section::ALL.iter().any(|section| section.heading() == line)
        || count.is_some_and(|count| count.parse::<usize>().is_ok())
}

/// A briefing being filled, the most important entry first. It is printed by section, and then by `Order`.
pub(crate) struct Layout<Order> {
    left: usize,
    entries: Vec<(Section, Order, String)>,
}

impl<Order: Ord + Copy> Layout<Order> {
    /// Sets aside room for the wrapper, and for saying that up to `candidates` were left out.
    pub(crate) fn new(budget: usize, candidates: usize) -> Self {
        let frame = cost(OPEN) + cost(CLOSE) + cost(&omission(candidates));
        Self { left: budget.saturating_sub(frame), entries: Vec::new() }
    }

    /// Whether even the shortest entry would leave less than `reserve` tokens.
    pub(crate) fn is_full(&self, reserve: usize) -> bool {
        self.left < reserve + cost(SHORTEST_ENTRY)
    }

    /// Takes `entry` if the whole of it fits, with whatever heading it brings along.
    pub(crate) fn offer(&mut self, section: Section, order: Order, entry: String) -> bool {
        let mut needed = cost(&entry);
        if !self.entries.iter().any(|(other, ..)| *other == section) {
            needed += cost(section.heading());
        }
        if section.is_data() && !self.entries.iter().any(|(other, ..)| other.is_data()) {
            needed += cost(DATA_NOTICE);
        }
        let Some(left) = self.left.checked_sub(needed) else { return false };
        self.left = left;
        self.entries.push((section, order, entry));
        true
    }

    /// The text; empty if nothing fitted.
    pub(crate) fn finish(mut self, omitted: usize) -> String {
        if self.entries.is_empty() {
            return String::new();
        }
        self.entries.sort_by_key(|(section, order, _)| (*section, *order));
        let mut lines = vec![OPEN];
        for section in self.entries.chunk_by(|a, b| a.0 == b.0) {
            let kind = section[0].0;
            if kind.is_data() && !lines.contains(&DATA_NOTICE) {
                lines.push(DATA_NOTICE);
            }
            lines.push(kind.heading());
            lines.extend(section.iter().map(|(.., entry)| entry.as_str()));
        }
        let omission = omission(omitted);
        if omitted > 0 {
            lines.push(&omission);
        }
        lines.push(CLOSE);
        lines.join("\n")
    }
}

fn omission(count: usize) -> String {
    format!("({count}{OMITTED}")
}

/// No more entries than this fit in `budget`.
pub(crate) fn most_entries(budget: usize) -> usize {
    budget / cost(SHORTEST_ENTRY)
}

/// The estimate for a whole text is never more than the sum for its lines.
pub(crate) fn cost(line: &str) -> usize {
    text::tokens(&format!("{line}\n"))
}
