//! The signals that make a score, and their weights.
//!
//! The weights come from `bench/recall/fit.py`; `docs/recall.md` says on which data.

use crate::memory::named_enum;

named_enum! {
    /// Something that is measured of a memory to rank it.
    pub enum Signal {
        /// The cosine between the query and the nearest passage.
        Meaning = "meaning",
        /// BM25: the query's words, rare ones counting most.
        Words = "words",
        /// The weighted share of the query's words that it has.
        Coverage = "coverage",
        /// Each word of the query against its nearest word in meaning.
        NearWords = "near-words",
        /// x
        NearSquared = "near-squared",
        /// The same, within one passage.
        Together = "together",
        /// Its nearest word to the query as a whole.
        Subject = "subject",
        /// x
        Focus = "focus",
        /// x
        Standout = "standout",
        /// It resembles the best matches.
        Agreement = "agreement",
        /// x
        Hub = "hub",
        /// It was said in, or speaks of, the period that the query names.
        Period = "period",
        /// The query names a speaker, and this is someone else.
        Speaker = "speaker",
        /// The query asks when, and it has a date.
        Dated = "dated",
        /// x
        HasDate = "has-date",
        /// The turn before it asks a question that matches.
        Answer = "answer",
        /// The turn before it has what it lacks of the query.
        Previous = "previous",
        /// x
        Window = "window",
        /// The query's words are in the turns around it.
        Nearby = "nearby",
        /// Another turn of its conversation matches better.
        Thread = "thread",
        /// x
        ThreadWords = "thread-words",
        /// x
        Fresh = "fresh",
        /// How much of it asks rather than tells.
        Question = "question",
        /// It names people, places or things.
        Names = "names",
        /// The speaker talks of themselves.
        FirstPerson = "first-person",
        /// How late it comes in its conversation.
        Position = "position",
        /// How many passages it has. A long text matches more by chance.
        Length = "length",
        /// x
        Brevity = "brevity",
        /// It is a turn of a conversation, not something that was saved on purpose.
        Chatter = "chatter",
        /// It is recent. This decides only between near equals.
        Recency = "recency",
    }
}

impl Signal {
    /// The weight for a memory that stands alone, and for a turn of a conversation.
    fn weights(self) -> [f32; 2] {
        match self {
            // WEIGHTS
            Self::Meaning => [10.0, 3.3],
            Self::Words => [2.0, 2.5],
            Self::NearWords => [4.0, 5.0],
            Self::Together => [0.0, 7.0],
            Self::Period => [4.5, 4.5],
            Self::Speaker => [2.3, 2.3],
            Self::Dated => [0.0, 1.6],
            Self::Answer => [0.0, 3.5],
            Self::Previous => [0.0, 8.0],
            Self::Thread => [0.0, 9.0],
            Self::Question => [0.0, -1.5],
            Self::Position => [0.0, -0.3],
            Self::Length => [0.0, -0.8],
            Self::Chatter => [0.0, -1.0],
            Self::Recency => [0.1, 0.1],
            _ => [0.0, 0.0],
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
