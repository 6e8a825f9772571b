//! The second pass: matches the query's words with those of each shortlisted entry, by meaning.
//!
//! This is late interaction. Each word of the query is matched with its nearest token in a passage,
//! so "puppy" finds "dog" in a turn whose gist is something else. Where the model has nothing to
//! say, spelling stands in for it on the same scale, so that one ranker serves with and without it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{
    analysis::{EncodedQuery, ParsedQuery},
    scan::Scan,
};
use crate::{
    domain::Result,
    search::index::{Passage, Signs, TextHash},
    store::Seq,
};

/// Token vectors are read for this many passages of a long memory.
const PASSAGES: usize = 3;

/// What the model gives two words that have nothing in common, and what it adds for the same word.
const UNRELATED: f32 = 0.15;
const SAME_WORD: f32 = 0.4;

/// What `subject` usually is beside the cosine, and what `focus` usually is.
const USUAL_SUBJECT: f32 = 0.8;
const USUAL_FOCUS: f32 = 0.55;

/// The similarity that the model would give, going by a BM25 strength.
pub(super) fn by_words(strength: f32) -> f32 {
    UNRELATED + SAME_WORD * strength
}

/// Reads the token vectors of passages in one of the searched spaces.
pub(super) type ReadTokens<'a> =
    dyn Fn(usize, &[(Seq, TextHash)]) -> Result<HashMap<TextHash, Signs>> + 'a;

/// How closely one entry matches.
#[derive(Clone)]
pub(super) struct Match<'a> {
    /// For each of the query's words, its best match in any passage.
    pub(super) words: Vec<f32>,
    /// The passage in which they are matched best, and their weighted match there.
    pub(super) passage: Option<Passage<'a>>,
    pub(super) together: f32,
    pub(super) cosine: f32,
    /// The best match of any one token with the query as a whole.
    pub(super) subject: f32,
    /// How much the best passage keeps to one subject.
    pub(super) focus: f32,
}

impl Match<'_> {
    /// What can be said of an entry without its token vectors.
    pub(super) fn by_spelling(
        scan: &Scan<'_>,
        meaning: Option<&EncodedQuery>,
        entry: usize,
    ) -> Self {
        let mut words = vec![UNRELATED; scan.weights.len()];
        scan.strengths(entry).for_each(|(word, strength)| words[word] = by_words(strength));
        let together = by_words(scan.entries[entry].words);
        let cosine = EncodedQuery::blend(meaning, scan.cosine(entry), together);
        Self {
            words,
            passage: None,
            together,
            cosine,
            subject: USUAL_SUBJECT * cosine,
            focus: USUAL_FOCUS,
        }
    }

    /// One figure for how well the entry matches by itself.
    pub(super) fn overall(&self) -> f32 {
        0.7 * self.together + 0.3 * self.cosine
    }
}

/// Examines each of the `shortlist`.
pub(super) fn examine<'a>(
    scan: &Scan<'a>,
    parsed: &ParsedQuery,
    meaning: Option<&EncodedQuery>,
    shortlist: BTreeSet<usize>,
    read: &ReadTokens<'_>,
) -> Result<BTreeMap<usize, Match<'a>>> {
    let chosen: Vec<_> =
        shortlist.into_iter().map(|entry| (entry, likely_passages(scan, parsed, entry))).collect();
    let mut needed: BTreeMap<usize, Vec<(Seq, TextHash)>> = BTreeMap::new();
    for (entry, passages) in &chosen {
        let entry = &scan.entries[*entry];
        for likely in passages.iter().filter(|likely| likely.cosine.is_some()) {
            needed
                .entry(entry.space)
                .or_default()
                .push((entry.row.card.seq, likely.passage.digest));
        }
    }
    let mut tokens = HashMap::new();
    for (space, passages) in needed {
        tokens.extend(read(space, &passages)?);
    }
    Ok(chosen
        .iter()
        .map(|(entry, passages)| (*entry, compare(scan, meaning, *entry, passages, &tokens)))
        .collect())
}

struct Likely<'a> {
    passage: Passage<'a>,
    cosine: Option<f32>,
    /// The query's words that it has.
    has: Vec<usize>,
}

fn likely_passages<'a>(scan: &Scan<'a>, parsed: &ParsedQuery, entry: usize) -> Vec<Likely<'a>> {
    let query_vector = scan.vector_for(scan.entries[entry].row);
    let likely = |passage: Passage<'a>| {
        let mut has: Vec<_> = passage.terms.iter().filter_map(|&term| parsed.place(term)).collect();
        has.sort_unstable();
        has.dedup();
        Likely { passage, cosine: query_vector.and_then(|own| own.cosine(passage.vector)), has }
    };
    let rough = |likely: &Likely<'_>| {
        likely.cosine.unwrap_or(UNRELATED)
            + likely.has.iter().map(|&word| scan.weights[word]).sum::<f32>()
    };
    let mut passages: Vec<_> = scan.entries[entry].row.passages().map(likely).collect();
    passages.sort_by(|left, right| rough(right).total_cmp(&rough(left)));
    passages.truncate(PASSAGES);
    passages
}

fn compare<'a>(
    scan: &Scan<'a>,
    meaning: Option<&EncodedQuery>,
    entry: usize,
    passages: &[Likely<'a>],
    tokens: &HashMap<TextHash, Signs>,
) -> Match<'a> {
    let spelt = Match::by_spelling(scan, meaning, entry);
    let mut close = Match { words: vec![0.0; spelt.words.len()], subject: 0.0, ..spelt };
    for likely in passages {
        let signs =
            meaning.zip(tokens.get(&likely.passage.digest)).filter(|_| likely.cosine.is_some());
        let mut together = 0.0;
        for (word, best) in close.words.iter_mut().enumerate() {
            let by_model = signs.and_then(|(meaning, signs)| {
                meaning.words[word].matched_in(signs, meaning.dimensions)
            });
            let by_spelling =
                if likely.has.contains(&word) { spelt.words[word] } else { UNRELATED };
            let matched = EncodedQuery::blend(meaning, by_model, by_spelling);
            together += scan.weights[word] * matched;
            *best = best.max(matched);
        }
        // These two say nothing about turns, so they are not worked out for them.
        let signs = signs.filter(|_| scan.entries[entry].turn.is_none());
        let subject = signs.and_then(|(meaning, signs)| meaning.whole.nearest_in(signs));
        close.subject = close.subject.max(EncodedQuery::blend(meaning, subject, spelt.subject));
        if close.passage.is_none() || together > close.together {
            let focus = signs.and_then(|(meaning, signs)| signs.focus(meaning.dimensions));
            close.focus = EncodedQuery::blend(meaning, focus, spelt.focus);
            (close.together, close.passage) = (together, Some(likely.passage));
        }
    }
    close
}
