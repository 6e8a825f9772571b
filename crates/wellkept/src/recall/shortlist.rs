//! The second pass: picks the likely entries, and matches the query's words with theirs by meaning.
//!
//! This is late interaction. Each word of the query is matched with its nearest token in a passage,
//! so "puppy" finds "dog" in a turn whose gist is something else.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{
    ask::{Ask, Meaning},
    rank,
    scan::Scan,
};
use crate::{
    Result,
    index::{Name, Passage, Signs},
    store::Seq,
};

/// How many turns, and how many other entries, are taken on the first pass's word. Each group has
/// its own places so that chatter cannot crowd out facts.
const SEEDS: usize = 40;

/// The best few turns bring their neighbours, since an answer may share nothing with the query.
const SEEDS_WITH_NEIGHBOURS: usize = 16;

/// Token vectors are read for this many passages of a long memory.
const PASSAGES: usize = 3;

/// What the model gives two words that have nothing in common, and what it adds for the same word.
/// With these, word search stands in for the model on the same scale.
pub(super) const UNRELATED: f32 = 0.15;
const SAME_WORD: f32 = 0.4;

/// The similarity that the model would give, going by a BM25 strength.
pub(super) fn by_words(strength: f32) -> f32 {
    UNRELATED + SAME_WORD * strength.min(1.5)
}

/// Reads the token vectors of passages in one of the searched spaces.
pub(super) type ReadTokens<'a> = dyn Fn(usize, &[(Seq, Name)]) -> Result<HashMap<Name, Signs>> + 'a;

/// How closely one entry matches.
pub(super) struct Close<'a> {
    /// For each of the query's words, its best match in any passage.
    pub(super) words: Vec<f32>,
    /// The passage that matches best, and its place in the card.
    pub(super) best: (usize, Passage<'a>),
    /// The weighted match of the query's words within that passage.
    pub(super) together: f32,
    pub(super) cosine: f32,
    /// The best match of any one token with the query as a whole.
    pub(super) subject: f32,
    pub(super) focus: f32,
}

/// The likely entries, by their numbers in the scan.
pub(super) fn shortlist<'a>(
    scan: &Scan<'a>,
    ask: &Ask,
    meaning: Option<&Meaning>,
    wanted: usize,
    read: &ReadTokens<'_>,
) -> Result<BTreeMap<usize, Close<'a>>> {
    let chosen: Vec<_> = (candidates(scan, ask, meaning, wanted.max(SEEDS)).into_iter())
        .map(|entry| (entry, likely_passages(scan, ask, meaning, entry)))
        .collect();
    let mut needed: BTreeMap<usize, Vec<(Seq, Name)>> = BTreeMap::new();
    for (entry, passages) in &chosen {
        let entry = &scan.entries[*entry];
        let encoded = passages.iter().filter(|likely| likely.cosine.is_some());
        encoded.for_each(|likely| {
            needed.entry(entry.space).or_default().push((entry.card.seq, likely.passage.digest))
        });
    }
    let mut tokens = HashMap::new();
    for (space, passages) in needed {
        tokens.extend(read(space, &passages)?);
    }
    let close = |(entry, passages): (usize, Vec<_>)| {
        Some((entry, examine(scan, meaning, entry, &passages, &tokens)?))
    };
    Ok(chosen.into_iter().filter_map(close).collect())
}

fn candidates(
    scan: &Scan<'_>,
    ask: &Ask,
    meaning: Option<&Meaning>,
    seeds: usize,
) -> BTreeSet<usize> {
    let (mut turns, mut others) = (Vec::new(), Vec::new());
    for (number, entry) in scan.entries.iter().enumerate() {
        let period = rank::period(ask, &entry.card.facts);
        if entry.words > 0.0 || entry.cosine.is_some() || period > 0.0 {
            let cosine = Meaning::blend(meaning, entry.cosine, by_words(entry.words));
            let rough = cosine
                + 0.6 * entry.words
                + 0.3 * period
                + 0.15 * rank::speaker(scan, ask, &entry.card.facts);
            if entry.turn.is_some() { &mut turns } else { &mut others }.push((rough, number));
        }
    }
    let turns = best(turns, seeds);
    let around = |&entry: &usize| {
        [-1, 1, 2].into_iter().filter_map(move |steps| scan.neighbour(entry, steps))
    };
    let neighbours = turns.iter().take(SEEDS_WITH_NEIGHBOURS).flat_map(around);
    neighbours.chain(turns.iter().copied()).chain(best(others, seeds)).collect()
}

/// The entries with the highest scores, in order. Of equals, the later arrival comes first.
pub(super) fn best(mut scored: Vec<(f32, usize)>, count: usize) -> Vec<usize> {
    let order = |left: &(f32, usize), right: &(f32, usize)| {
        right.0.total_cmp(&left.0).then(right.1.cmp(&left.1))
    };
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, entry)| entry).collect()
}

#[derive(Clone)]
struct Likely<'a> {
    place: usize,
    passage: Passage<'a>,
    cosine: Option<f32>,
    /// The query's words that it has.
    has: BTreeSet<usize>,
}

fn likely_passages<'a>(
    scan: &Scan<'a>,
    ask: &Ask,
    meaning: Option<&Meaning>,
    entry: usize,
) -> Vec<Likely<'a>> {
    let entry = &scan.entries[entry];
    let probe =
        meaning.and_then(|meaning| meaning.probe.as_ref()).filter(|_| entry.cosine.is_some());
    let likely = |(place, passage): (usize, Passage<'a>)| Likely {
        place,
        passage,
        cosine: probe.and_then(|probe| probe.cosine(passage.vector)),
        has: passage.terms.iter().filter_map(|&term| ask.place(term)).collect(),
    };
    let mut passages: Vec<_> = entry.passages().map(likely).collect();
    let rough = |likely: &Likely<'_>| {
        likely.cosine.unwrap_or(UNRELATED)
            + likely.has.iter().map(|&word| scan.weights[word]).sum::<f32>()
    };
    passages.sort_by(|left, right| rough(right).total_cmp(&rough(left)));
    passages.truncate(PASSAGES);
    passages
}

fn examine<'a>(
    scan: &Scan<'a>,
    meaning: Option<&Meaning>,
    entry: usize,
    passages: &[Likely<'a>],
    tokens: &HashMap<Name, Signs>,
) -> Option<Close<'a>> {
    let literal = literal(scan, entry);
    let plain = by_words(scan.entries[entry].words);
    let first = passages.first()?;
    let mut close = Close {
        words: vec![f32::MIN; literal.len()],
        best: (first.place, first.passage),
        together: f32::MIN,
        cosine: Meaning::blend(meaning, scan.entries[entry].cosine, plain),
        subject: f32::MIN,
        focus: 0.0,
    };
    for likely in passages {
        let signs =
            meaning.zip(tokens.get(&likely.passage.digest)).filter(|_| likely.cosine.is_some());
        let mut together = 0.0;
        for (word, best) in close.words.iter_mut().enumerate() {
            let by_model = signs.and_then(|(meaning, signs)| {
                meaning.words[word].matched_in(signs, meaning.dimensions)
            });
            let by_words = if likely.has.contains(&word) { literal[word] } else { UNRELATED };
            let matched = Meaning::blend(meaning, by_model, by_words);
            together += scan.weights[word] * matched;
            *best = best.max(matched);
        }
        let subject =
            signs.and_then(|(meaning, signs)| meaning.whole.matched_in(signs, meaning.dimensions));
        close.subject = close.subject.max(Meaning::blend(meaning, subject, 0.6 * plain));
        if together > close.together {
            (close.together, close.best) = (together, (likely.place, likely.passage));
            close.focus = Meaning::blend(
                meaning,
                signs.and_then(|(meaning, signs)| signs.focus(meaning.dimensions)),
                0.55,
            );
        }
    }
    Some(close)
}

/// How well an entry matches each of the query's words, going by spelling alone.
pub(super) fn literal(scan: &Scan<'_>, entry: usize) -> Vec<f32> {
    let mut words = vec![UNRELATED; scan.weights.len()];
    scan.strengths(entry).for_each(|(word, strength)| words[word] = by_words(strength));
    words
}
