//! How a turn of a conversation is put. People later ask about what they told, not what they asked.

use crate::{Memory, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manner {
    /// The percentage of the text that is questions.
    pub(crate) questions: u8,
    /// How many capitalised words stand inside its sentences.
    pub(crate) names: u8,
    /// How often the speaker refers to themselves.
    pub(crate) first_person: u8,
}

impl Manner {
    pub(super) fn of(memory: &Memory) -> Self {
        if memory.thread.is_none() {
            return Self::default();
        }
        let (mut asking, mut names, mut first_person) = (0, 0, 0);
        for sentence in text::sentences(&memory.text) {
            if sentence.ends_with(['?', '？', '؟']) {
                asking += sentence.len();
            }
            let mut before = "";
            for word in sentence.split_whitespace() {
                let bare = word
                    .trim_start_matches(['"', '“', '('])
                    .split(|next: char| !next.is_alphabetic())
                    .next();
                let bare = bare.unwrap_or_default();
                if ["i", "me", "my", "we", "our"].iter().any(|own| own.eq_ignore_ascii_case(bare)) {
                    first_person += 1;
                } else if bare.starts_with(char::is_uppercase)
                    && before.ends_with(char::is_lowercase)
                {
                    // After a comma or a greeting, a name is more often the listener's.
                    names += 1;
                }
                before = if word.starts_with(char::is_lowercase) { word } else { "" };
            }
        }
        let small = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        let questions = small((asking * 100).div_ceil(memory.text.len().max(1)));
        Self { questions, names: small(names), first_person: small(first_person) }
    }

    pub(super) fn to_bytes(self) -> [u8; 3] {
        [self.questions, self.names, self.first_person]
    }

    pub(super) fn from_bytes([questions, names, first_person]: [u8; 3]) -> Self {
        Self { questions, names, first_person }
    }
}
