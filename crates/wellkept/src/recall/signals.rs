//! The signals that make a score, and their weights.
//!
//! The weights come from `bench/recall/fit.py`; `docs/recall.md` says on which data.

use crate::memory::named_enum;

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
        /// The query asks when, and it has a date.
        Dated = "dated",
        /// It is recent. This decides only between near equals.
        Recency = "recency",
        /// It is a turn of a conversation, not something saved on purpose. The signals below are
        /// for turns only.
        Chatter = "chatter",
        /// The turn before it asks a question that matches.
        Answer = "answer",
        /// The turn before it has what it lacks of the query.
        Previous = "previous",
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
        /// It names people, places or things.
        Names = "names",
        /// The speaker talks of themselves.
        FirstPerson = "first-person",
        /// How late it comes in its conversation. People begin with what matters.
        Position = "position",
        /// How many passages it has. A long text matches more by chance.
        Length = "length",
        /// It is too short to say much.
        Brevity = "brevity",
    }
}

impl Signal {
    /// The weight for a memory that stands alone, and for a turn of a conversation.
    fn weights(self) -> [f32; 2] {
        match self {
            Self::Meaning => [11.38, 3.38],
            Self::Words => [1.67, 1.22],
            Self::NearWords => [4.44, 16.73],
            Self::Together => [0.00, 6.01],
            Self::Subject => [4.85, 0.00],
            Self::Focus => [3.08, 0.00],
            Self::Agreement => [1.69, 0.00],
            Self::Period => [3.26, 3.26],
            Self::Speaker => [2.07, 2.07],
            Self::Dated => [0.91, 0.91],
            Self::Chatter => [0.00, -0.72],
            Self::Answer => [0.00, 3.83],
            Self::Previous => [0.00, 2.79],
            Self::Nearby => [0.00, 6.83],
            Self::Thread => [0.00, 5.91],
            Self::ThreadWords => [0.00, 1.60],
            Self::News => [0.00, 0.39],
            Self::Question => [0.00, -1.18],
            Self::Names => [0.00, 0.85],
            Self::FirstPerson => [0.00, 0.41],
            Self::Position => [0.00, -0.29],
            Self::Length => [0.00, -1.30],
            Self::Brevity => [0.00, -0.44],
            // This one is set by hand, to less than any real difference in relevance.
            Self::Recency => [0.1, 0.1],
        }
    }
}

/// The value of every signal for one entry.
#[derive(Clone, Debug)]
pub(crate) struct Signals([f32; Signal::ALL.len()]);

impl Signals {
    pub(super) fn new(value: impl Fn(Signal) -> f32) -> Self {
        Self(std::array::from_fn(|place| value(Signal::ALL[place])))
    }

    pub(crate) fn value(&self, signal: Signal) -> f32 {
        self.0[signal as usize]
    }

    pub(super) fn points(&self, signal: Signal) -> f32 {
        self.value(signal) * signal.weights()[usize::from(self.value(Signal::Chatter) > 0.0)]
    }

    pub(super) fn total(&self) -> f32 {
        Signal::ALL.iter().map(|&signal| self.points(signal)).sum()
    }
}
