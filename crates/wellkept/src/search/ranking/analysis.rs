//! A query, understood: its words, its meaning, and the time that it asks about.

use std::collections::HashMap;

use jiff::{Timestamp, ZonedDateTime};

use crate::{
    domain::{
        DateSpan, Result,
        model::{Encoder, Encoding, Purpose},
    },
    language::{
        dates,
        tokeniser::{self, Form, Term, Word},
        wording,
    },
    search::index::{self, Day, LookupTable, QueryVector, READABLE, Signs, TextHash},
};

/// A variant repeats letters that are already counted, so it only tips the balance.
const VARIANT_WEIGHT: f32 = 0.4;

/// Too little for a common word to clear the strict threshold beside one that is not matched.
const COMMON_WEIGHT: f32 = 0.25;

const PREFILTER_BUCKETS: usize = 1 << 12;

/// Verbs that ask about a period without narrowing it, as in "what happened last week?".
const EVENT_WORDS: &str = "happen say tell talk discuss decide work done go change learn";

/// What a query is about.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Topic {
    /// Nothing, like "yes, do that".
    #[default]
    None,
    /// Whatever happened in a period.
    Period,
    Subject,
}

/// What can be known of a query without a model.
pub(super) struct ParsedQuery {
    /// Each distinct term, where it first stands.
    pub(super) words: Vec<Word>,
    pub(super) topic: Topic,
    pub(super) is_english: bool,
    pub(super) period: Option<[Day; 2]>,
    pub(super) now: Timestamp,
    /// Sorted, for the place among the words of each term and each of its stems.
    places: Vec<(u32, usize)>,
    /// Whether any term has these low bits. Nearly every stored term is turned away by this alone.
    prefilter: Box<[bool; PREFILTER_BUCKETS]>,
}

impl ParsedQuery {
    pub(super) fn new(text: &str, now: &ZonedDateTime) -> Self {
        let mut words = tokeniser::words(text);
        let period = dates::period_in(text, now);
        let topic = topic(text, &words, period.as_ref());
        // The memories of a period seldom name it, so they lose nothing for lacking its words.
        let dating = period.as_ref().map_or_else(Vec::new, |period| terms(&period.phrase));
        for word in words
            .iter_mut()
            .filter(|word| word.form == Form::Content && dating.contains(&word.term))
        {
            word.form = Form::Variant;
        }

        let only_grammar = words.iter().all(|word| word.form == Form::Function);
        let (mut places, mut prefilter) = (HashMap::new(), Box::new([false; PREFILTER_BUCKETS]));
        words.retain(|word| {
            let counts = word.form != Form::Function || only_grammar || is_acronym(text, word);
            let place = places.len();
            counts && *places.entry(word.term).or_insert(place) == place
        });
        for (place, stems) in tokeniser::sought_stems(text, &words).into_iter().enumerate() {
            stems.into_iter().for_each(|stem| _ = places.entry(stem).or_insert(place));
        }
        places.keys().for_each(|term| prefilter[bucket(*term)] = true);
        let mut places: Vec<_> =
            places.into_iter().map(|(term, place)| (u32::from_le_bytes(term), place)).collect();
        places.sort_unstable();
        let period = period.map(|span| [index::day(span.from), index::day(span.to)]);
        Self {
            words,
            topic,
            is_english: tokeniser::is_english(text),
            period,
            now: now.timestamp(),
            places,
            prefilter,
        }
    }

    /// Which of the query's words `term` is.
    #[inline]
    pub(super) fn place(&self, term: Term) -> Option<usize> {
        if !self.prefilter[bucket(term)] {
            return None;
        }
        let found = self.places.binary_search_by_key(&u32::from_le_bytes(term), |&(term, _)| term);
        Some(self.places[found.ok()?].1)
    }

    /// Each term that counts as one of the query's words, and which.
    pub(super) fn terms(&self) -> impl Iterator<Item = (Term, usize)> {
        self.places.iter().map(|&(term, place)| (term.to_le_bytes(), place))
    }

    /// Whether the query has any word of this speaker's name.
    pub(super) fn names(&self, speaker: &[Term]) -> bool {
        speaker.iter().any(|&term| self.place(term).is_some())
    }

    /// How much each word counts, given how many of `total` memories have it. They add up to 1.
    pub(super) fn weights(&self, counts: &[u32], total: usize) -> Vec<f32> {
        /// Two memories say nothing of which words are rare, so every space is taken to have these
        /// too. Without them, the words that match would be the ones that count least.
        const UNSEEN_MEMORIES: usize = 30;
        let rarity =
            |count: u32| ((total + UNSEEN_MEMORIES) as f32 / (count.max(1) as f32 + 0.5)).ln();
        let weight = |(word, &count): (&Word, &u32)| match word.form {
            // A variant that nothing has is no failure to match: "blue-green" finds "blue green".
            Form::Variant | Form::Common if count == 0 => 0.0,
            Form::Variant => VARIANT_WEIGHT * rarity(count),
            Form::Common => COMMON_WEIGHT * rarity(count),
            Form::Content | Form::Function => rarity(count),
        };
        let weights: Vec<f32> = self.words.iter().zip(counts).map(weight).collect();
        let sum = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        weights.into_iter().map(|weight| weight / sum).collect()
    }
}

fn bucket(term: Term) -> usize {
    u32::from_le_bytes(term) as usize % PREFILTER_BUCKETS
}

fn terms(text: &str) -> Vec<Term> {
    tokeniser::words(text).iter().map(|word| word.term).collect()
}

/// "IT" and "WHO" are names, unless the whole query is in capitals.
fn is_acronym(text: &str, word: &Word) -> bool {
    let written = &text[word.span.clone()];
    written.len() > 1 && !written.contains(char::is_lowercase) && text.contains(char::is_lowercase)
}

fn topic(text: &str, words: &[Word], period: Option<&DateSpan>) -> Topic {
    let mut content = words.iter().filter(|word| word.form == Form::Content).peekable();
    if content.peek().is_none() || wording::is_small_talk(text) {
        return Topic::None;
    }
    let general = period.map(|period| terms(&format!("{} {EVENT_WORDS}", period.phrase)));
    if general.is_some_and(|general| content.all(|word| general.contains(&word.term))) {
        Topic::Period
    } else {
        Topic::Subject
    }
}

/// What a model made of a query.
pub(super) struct EncodedQuery {
    pub(super) model: TextHash,
    /// How far the model's view counts against that of the words alone, from 0 to 1.
    pub(super) trust: f32,
    pub(super) dimensions: usize,
    pub(super) query_vector: Option<QueryVector>,
    /// The whole query, to compare with single tokens.
    pub(super) whole: LookupTable,
    /// The tokens of each of the query's words.
    pub(super) words: Vec<Signs>,
}

impl EncodedQuery {
    pub(super) fn new(encoder: &dyn Encoder, text: &str, parsed: &ParsedQuery) -> Result<Self> {
        let model = tokeniser::hash(&encoder.identity()?);
        let Encoding { pooled, tokens, known } = encoder.encode(text, Purpose::Query)?;
        // "How does it go?" is near to anything and about nothing.
        let trust = if parsed.topic == Topic::None {
            0.0
        } else {
            ((known - READABLE) / (1.0 - READABLE)).clamp(0.0, 1.0)
        };
        let signs = |word: &Word| match word.form {
            Form::Content => Signs::of(
                tokens.iter().filter(|token| word.covers(token)).map(|token| &token.vector),
            ),
            Form::Variant | Form::Common | Form::Function => Signs::default(),
        };
        Ok(Self {
            model,
            trust,
            dimensions: pooled.len(),
            query_vector: QueryVector::new(&index::quantise(&pooled)).filter(|_| trust > 0.0),
            whole: LookupTable::new(&pooled),
            words: parsed.words.iter().map(signs).collect(),
        })
    }

    /// Leaves the query to be matched by its words.
    pub(super) fn distrust(&mut self) {
        (self.trust, self.query_vector) = (0.0, None);
    }

    /// A similarity by the model if there is one, drawn towards `by_words` as far as it is distrusted.
    pub(super) fn blend(this: Option<&Self>, by_model: Option<f32>, by_words: f32) -> f32 {
        this.zip(by_model)
            .map_or(by_words, |(this, by_model)| by_words + this.trust * (by_model - by_words))
    }
}
