//! The signals that make a score, and their weights.
//!
//! The weights come from `bench/recall/fit.py`; `docs/recall.md` says on which data.

use crate::domain::named_enum;

named_enum! {
    /// Something that is measured of a memory to rank it.
    pub enum Signal {
        /// The cosine between the query and the nearest passage.
        Meaning = "meaning",
        /// BM25: it has the query's words, and rare ones count most.
        Words = "words",
        /// Each word of the query has a word near in meaning.
        NearWords = "near-words",
        /// Those near words stand in one passage.
        Together = "together",
        /// One of its words names what the whole query is about.
        Subject = "subject",
        /// It keeps to one subject.
        Focus = "focus",
        /// It resembles the other memories that are nearest to the query.
        Agreement = "agreement",
        /// It was said in, or speaks of, the period that the query names.
        Period = "period",
        /// The query names a speaker, and this is someone else.
        Speaker = "speaker",
        /// It is recent. This decides only between near equals.
        Recency = "recency",
        /// It is a turn of a conversation, not something saved on purpose. The signals below are
        /// for turns only.
        Chatter = "chatter",
        /// The turn before it asks a question that matches.
        Answer = "answer",
        /// The two turns on either side have what it lacks of the query.
        Nearby = "nearby",
        /// Another turn of its conversation matches better.
        Thread = "thread",
        /// Its conversation as a whole has the query's words.
        ThreadWords = "thread-words",
        /// It tells of something with a date, such as "last week".
        News = "news",
        /// How much of it asks rather than tells.
        Question = "question",
        /// How late it comes in its conversation. People begin with what matters.
        Position = "position",
        /// How many passages it has. A long text matches more by chance.
        Length = "length",
    }
}

impl Signal {
    /// The weight for a memory that stands alone, and for a turn of a conversation.
    fn weights(self) -> [f32; 2] {
        match self {
            Self::Meaning => [11.07, 2.72],
            Self::Words => [2.02, 1.14],
            Self::NearWords => [6.00, 17.03],
            Self::Together => [0.00, 6.47],
            Self::Subject => [4.42, 0.00],
            Self::Focus => [3.02, 0.00],
            Self::Agreement => [1.59, 0.00],
            Self::Period => [3.16, 3.16],
            Self::Speaker => [2.13, 2.13],
            Self::Chatter => [0.00, -0.36],
            Self::Answer => [0.00, 5.06],
            Self::Nearby => [0.00, 7.20],
            Self::Thread => [0.00, 6.05],
            Self::ThreadWords => [0.00, 1.59],
            Self::News => [0.00, 0.70],
            Self::Question => [0.00, -1.46],
            Self::Position => [0.00, -0.32],
            Self::Length => [0.00, -1.16],
            // This one is set by hand, to less than any real difference in relevance.
            Self::Recency => [0.1, 0.1],
        }
    }
}

/// The value of every signal for one entry.
#[derive(Clone, Debug)]
pub(crate) struct Signals([f32; Signal::ALL.len()]);

impl Signals {
    pub(crate) fn new(value: impl Fn(Signal) -> f32) -> Self {
        Self(std::array::from_fn(|place| value(Signal::ALL[place])))
    }

    pub(crate) fn value(&self, signal: Signal) -> f32 {
        self.0[signal as usize]
    }

    pub(crate) fn points(&self, signal: Signal) -> f32 {
        self.value(signal) * signal.weights()[usize::from(self.value(Signal::Chatter) > 0.0)]
    }

    pub(crate) fn total(&self) -> f32 {
        Signal::ALL.iter().map(|&signal| self.points(signal)).sum()
    }
}
