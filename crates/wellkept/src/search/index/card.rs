//! A card: all that search needs to know of one memory, in the form in which it is stored.
//!
//! A fresh process reads every card of a small space, so a card is small, holds no text, and keeps
//! its passages as bytes that are scanned where they lie.

use jiff::{Timestamp, civil::Date};

use super::{
    Row,
    bytes::{Reader, Writer},
    parts::{self, Part},
};
use crate::{
    domain::{Kind, Memory, Status},
    language::{
        text,
        tokeniser::{self, Form, Term, hash},
    },
    store::Seq,
};

/// Goes up with any change to the layout, the analyser or the splitting of passages. A card of
/// another version is made again from its memory.
pub(super) const VERSION: u8 = 1;

/// The hash of a project, key, thread, tag, model or passage.
pub(crate) type TextHash = u64;

/// A date, as a count of days.
pub(crate) type Day = i32;

pub(crate) fn day(date: Date) -> Day {
    (date.duration_since(Date::ZERO).as_hours() / 24) as Day
}

pub(crate) fn tag_hash(tag: &str) -> TextHash {
    hash(&tag.trim().to_lowercase())
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Card {
    pub(crate) seq: Seq,
    pub(crate) facts: Facts,
    /// Whose vectors the passages hold, if any do.
    pub(crate) model: Option<TextHash>,
    passages: Box<[u8]>,
}

/// What filters and the ranker ask about a memory as a whole.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Facts {
    pub(crate) kind: Kind,
    pub(crate) archived: bool,
    /// It is archived, and stands for its successor in a search.
    pub(crate) superseded: bool,
    pub(crate) at: Timestamp,
    pub(crate) expires: Option<Timestamp>,
    pub(crate) project: Option<TextHash>,
    pub(crate) slot: Option<TextHash>,
    pub(crate) thread: Option<TextHash>,
    /// Of a turn, the percentage that is questions. People later ask about what they told.
    pub(crate) questions: u8,
    /// The day on which it was said, in the speaker's zone.
    pub(crate) day: Day,
    /// The first and last day of each period that its text speaks of.
    pub(crate) dates: Box<[[Day; 2]]>,
    pub(crate) speaker: Box<[Term]>,
    pub(crate) tags: Box<[TextHash]>,
}

impl Facts {
    pub(crate) fn of(memory: &Memory) -> Self {
        let speaker = tokeniser::words(memory.speaker.as_deref().unwrap_or_default());
        Self {
            kind: memory.kind,
            archived: memory.status == Status::Archived,
            superseded: memory.superseded_by.is_some(),
            at: memory.at,
            expires: memory.expires,
            project: memory.project.as_deref().map(hash),
            slot: memory.slot().as_deref().map(hash),
            thread: memory.thread.as_deref().map(hash),
            questions: memory.thread.as_ref().map_or(0, |_| percentage_asking(&memory.text)),
            day: day(memory.said().date()),
            dates: memory.dates.iter().map(|span| [day(span.from), day(span.to)]).collect(),
            speaker: speaker.iter().map(|word| word.term).collect(),
            tags: memory.tags.iter().map(|tag| tag_hash(tag)).collect(),
        }
    }
}

fn percentage_asking(said: &str) -> u8 {
    let questions = text::sentences(said).filter(|sentence| sentence.ends_with(['?', '？', '؟']));
    (questions.map(str::len).sum::<usize>() * 100).div_ceil(said.len().max(1)) as u8
}

/// One [`Part`] of a memory, as its card has it.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    /// Names its text, so that a vector outlives an edit elsewhere in the memory.
    pub(crate) digest: TextHash,
    /// How many content words it has.
    pub(crate) length: u32,
    pub(crate) terms: &'a [Term],
    /// Empty until it is encoded.
    pub(crate) vector: &'a [u8],
}

impl Card {
    /// The card of `memory`, whose pieces are `parts`, with the vectors that `vector` can supply.
    pub(super) fn new<'v>(
        seq: Seq,
        memory: &Memory,
        parts: &[Part],
        model: Option<TextHash>,
        vector: impl Fn(TextHash) -> Option<&'v [u8]>,
    ) -> Self {
        let mut passages = Writer::default();
        let mut encoded = false;
        for (place, part) in parts.iter().enumerate() {
            let mut words = tokeniser::words(&part.text);
            let length = words.iter().filter(|word| word.form == Form::Content).count();
            let stems = tokeniser::stored_stems(&part.text, &words);
            if place == 0 {
                words.extend(tokeniser::words(&parts::labels(memory)));
            }
            let digest = hash(&part.text);
            let vector = vector(digest).unwrap_or_default();
            encoded |= !vector.is_empty();
            passages.put(digest.to_le_bytes());
            passages.number(length);
            let terms: Vec<_> = words.iter().map(|word| word.term).chain(stems).collect();
            passages.list(terms.into_iter());
            passages.list(vector.iter().map(|&byte| [byte]));
        }
        let model = model.filter(|_| encoded);
        Self { seq, facts: Facts::of(memory), model, passages: passages.0.into() }
    }

    pub(crate) fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        self.passages_from(0)
    }

    /// Where each passage begins, for [`Self::passages_from`].
    pub(super) fn passage_starts(&self) -> impl Iterator<Item = u32> {
        let mut reader = Reader(&self.passages);
        std::iter::from_fn(move || {
            let start = self.passages.len() - reader.0.len();
            reader.passage().map(|_| start as u32)
        })
    }

    pub(super) fn passages_from(&self, start: u32) -> impl Iterator<Item = Passage<'_>> {
        let mut reader = Reader(&self.passages[start as usize..]);
        std::iter::from_fn(move || reader.passage())
    }

    /// How many passages have no vector from `model`.
    pub(crate) fn unencoded(&self, model: TextHash) -> usize {
        self.passages()
            .filter(|passage| self.model != Some(model) || passage.vector.is_empty())
            .count()
    }

    /// What it weighs in deciding when to build an index: its passages, and at least one.
    pub(super) fn size(&self) -> usize {
        self.passages().count().max(1)
    }

    /// Roughly what it occupies in memory, with what its block copies of it.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of::<Row>() + self.passages.len() * 4 / 3
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let facts = &self.facts;
        let instant = |at: Timestamp| at.as_nanosecond().to_le_bytes();
        let mut card = Writer::default();
        let standing = u8::from(facts.archived) + u8::from(facts.superseded);
        // A kind is stored as its place in `Kind`, so new kinds go last.
        card.put([VERSION, facts.kind as u8, standing, facts.questions]);
        card.put(instant(facts.at));
        card.put(facts.day.to_le_bytes());
        card.list(facts.expires.into_iter().map(instant));
        for name in [self.model, facts.project, facts.slot, facts.thread] {
            card.hash(name);
        }
        card.list(facts.dates.as_flattened().iter().map(|day| day.to_le_bytes()));
        card.list(facts.speaker.iter().copied());
        card.list(facts.tags.iter().map(|tag| tag.to_le_bytes()));
        [&card.0, &*self.passages].concat()
    }

    /// `None` if the bytes are of another version, or damaged.
    pub(super) fn from_bytes(seq: Seq, bytes: &[u8]) -> Option<Self> {
        let instant = |bytes| Timestamp::from_nanosecond(i128::from_le_bytes(bytes)).ok();
        let mut card = Reader(bytes);
        let [VERSION, kind, standing, questions] = card.take()? else { return None };
        let at = instant(card.take()?)?;
        let day = Day::from_le_bytes(card.take()?);
        let expires = card.list()?.first().copied().and_then(instant);
        let (model, project, slot, thread) =
            (card.hash()?, card.hash()?, card.hash()?, card.hash()?);
        let dates =
            card.list()?.as_chunks().0.iter().map(|days| days.map(Day::from_le_bytes)).collect();
        let speaker = card.list()?.into();
        let tags = card.list()?.iter().copied().map(TextHash::from_le_bytes).collect();
        let facts = Facts {
            kind: *Kind::ALL.get(usize::from(kind))?,
            archived: standing > 0,
            superseded: standing > 1,
            at,
            expires,
            project,
            slot,
            thread,
            questions,
            day,
            dates,
            speaker,
            tags,
        };
        let passages = card.0.into();
        while !card.0.is_empty() {
            card.passage()?;
        }
        Some(Self { seq, facts, model, passages })
    }
}

impl<'a> Reader<'a> {
    fn passage(&mut self) -> Option<Passage<'a>> {
        Some(Passage {
            digest: TextHash::from_le_bytes(self.take()?),
            length: self.number()?,
            terms: self.list()?,
            vector: self.list::<1>()?.as_flattened(),
        })
    }
}
