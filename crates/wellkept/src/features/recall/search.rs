//! One search: loads the cards while the query is encoded, runs the passes, and says what was degraded.

use std::{collections::HashMap, thread};

use super::{
    Query,
    ask::{Ask, Meaning, Topic},
    close,
    rank::{self, Ranked},
    scan::{Entry, Scan},
    scope::Scope,
    shortlist,
};
use crate::{
    api::Space,
    domain::Result,
    search::index::{self, Cards, Name, Signs},
    store::Seq,
};

/// A search encodes this many passages that lack a vector, which takes a fraction of a second.
/// More are left to `reindex` and upkeep.
const ENCODED_IN_PASSING: usize = 8;

/// The spaces that a caller searches, and the filters.
pub(crate) struct Search<'a> {
    /// The caller's own, then the tenant's shared one.
    pub(super) spaces: Vec<Space>,
    pub(super) scope: Scope,
    pub(super) query: &'a Query,
}

/// What a search found, the best first, before any bar.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) ranked: Vec<Ranked>,
    /// The same for the archive, where that was not asked for.
    pub(super) archived: Vec<Ranked>,
    pub(super) topic: Topic,
    pub(super) warnings: Vec<String>,
}

/// A plain way to rank, for comparison in evaluations.
#[derive(Clone, Copy)]
pub(crate) enum Baseline {
    Words,
    Vectors,
}

impl<'a> Search<'a> {
    pub(crate) fn new(space: &Space, query: &'a Query) -> Self {
        let scope = Scope::new(query, space.project.as_deref(), &space.now());
        Self { spaces: [space.clone()].into_iter().chain(space.shared()).collect(), scope, query }
    }

    /// Ranks at least `wanted` entries for `text`, if there are so many.
    pub(crate) fn find(&self, text: &str, wanted: usize) -> Result<Found> {
        let ask = Ask::new(text, &self.spaces[0].now());
        if ask.words.is_empty() {
            return Ok(Found::default());
        }
        thread::scope(|threads| {
            let encoder = self.spaces[0].engine.0.encoder.as_deref();
            let encoding =
                encoder.map(|encoder| threads.spawn(|| Meaning::new(encoder, text, &ask)));
            let cards = self.cards()?;
            let scans = self.scans(&ask, &cards);
            let encoded = encoding.map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            let meaning = match encoded {
                Some(Ok(meaning)) => meaning,
                Some(Err(error)) => {
                    return self.rank(&ask, None, scans, wanted, Some(index::unavailable(&error)));
                }
                None => return self.rank(&ask, None, scans, wanted, Some(index::NO_MODEL.into())),
            };
            let gaps = Gaps::of(&scans[0], meaning.model);
            if gaps.fill(&self.spaces) {
                let cards = self.cards()?;
                let scans = self.scans(&ask, &cards);
                let warning = Gaps::of(&scans[0], meaning.model).warning();
                return self.rank(&ask, Some(&meaning), scans, wanted, warning);
            }
            self.rank(&ask, Some(&meaning), scans, wanted, gaps.warning())
        })
    }

    /// The best memories by BM25 alone, or by cosine alone; `None` if that needs a model and none works.
    pub(crate) fn baseline(&self, baseline: Baseline, wanted: usize) -> Result<Option<Vec<Seq>>> {
        let ask = Ask::new(&self.query.text, &self.spaces[0].now());
        let cards = self.cards()?;
        let [mut scan, _] = self.scans(&ask, &cards);
        if let Baseline::Vectors = baseline {
            let encoder = self.spaces[0].engine.0.encoder.as_deref();
            let Some(Ok(meaning)) =
                encoder.map(|encoder| Meaning::new(encoder, &self.query.text, &ask))
            else {
                return Ok(None);
            };
            scan.compare(&meaning);
        }
        let scored = scan.entries.iter().enumerate().filter_map(|(number, entry)| match baseline {
            Baseline::Words => (entry.words > 0.0).then_some((entry.words, number)),
            Baseline::Vectors => Some((scan.cosine(number)?, number)),
        });
        let best = shortlist::best(scored.collect(), wanted);
        Ok(Some(best.into_iter().map(|entry| scan.entries[entry].row.card.seq).collect()))
    }

    fn cards(&self) -> Result<Vec<Cards>> {
        self.spaces.iter().map(Space::cards).collect()
    }

    /// What is searched, and what is only counted. They are kept apart so that the archive has no
    /// say in which words are rare.
    fn scans<'c>(&self, ask: &Ask, cards: &'c [Cards]) -> [Scan<'c>; 2] {
        [true, false].map(|is_searched| {
            let wanted = |archived: bool| is_searched == (self.query.archived || !archived);
            let mut scan =
                Scan::new(if is_searched { cards.iter().map(Cards::len).sum() } else { 0 });
            for (space, cards) in cards.iter().enumerate() {
                scan.add(ask, space, self.scope.select(cards, wanted));
            }
            scan.weigh(ask);
            scan
        })
    }

    fn rank(
        &self,
        ask: &Ask,
        meaning: Option<&Meaning>,
        scans: [Scan<'_>; 2],
        wanted: usize,
        warning: Option<String>,
    ) -> Result<Found> {
        let read = |space: usize, passages: &[(Seq, Name)]| {
            let mut tokens = HashMap::new();
            let keep = |digest, bytes: &[u8]| drop(tokens.insert(digest, Signs::from_bytes(bytes)));
            self.spaces[space].read(|tx| tx.each_vectors(passages, keep))?;
            Ok(tokens)
        };
        let [ranked, archived] = scans.map(|mut scan| -> Result<_> {
            if let Some(meaning) = meaning {
                scan.compare(meaning);
            }
            let shortlist = shortlist::shortlist(&scan, ask, meaning, wanted);
            Ok(rank::rank(
                &scan,
                ask,
                meaning,
                &close::examine(&scan, ask, meaning, shortlist, &read)?,
            ))
        });
        Ok(Found {
            ranked: ranked?,
            archived: archived?,
            topic: ask.topic,
            warnings: warning.into_iter().collect(),
        })
    }
}

/// The memories that the model in use cannot match by meaning.
#[derive(Default)]
struct Gaps {
    /// Each with its space. They were written without a model, or by a process that died first.
    unencoded: Vec<(usize, Seq)>,
    passages: usize,
    of_another_model: usize,
}

impl Gaps {
    fn of(scan: &Scan<'_>, model: Name) -> Self {
        let mut gaps = Self::default();
        if scan.is_encoded_by(model) {
            return gaps;
        }
        let mut last = None;
        for Entry { space, row, .. } in &scan.entries {
            if row.model == Some(model) && row.unencoded == 0 {
                continue;
            }
            // A file has a row for each passage.
            let memory = (*space, row.card.seq);
            let is_another = last.replace(memory) != Some(memory);
            if row.model.is_some_and(|other| other != model) {
                gaps.of_another_model += usize::from(is_another);
            } else if row.unencoded > 0 {
                gaps.unencoded.extend(is_another.then_some(memory));
                gaps.passages += row.unencoded as usize;
            }
        }
        gaps
    }

    /// Encodes what is missing if that is little, and says whether anything was stored.
    fn fill(&self, spaces: &[Space]) -> bool {
        let stored = |&&(space, seq): &&(usize, Seq)| spaces[space].embed_aside(&[seq]).is_ok();
        self.passages <= ENCODED_IN_PASSING && self.unencoded.iter().take_while(stored).count() > 0
    }

    fn warning(&self) -> Option<String> {
        let (count, cause) = match (self.of_another_model, self.unencoded.len()) {
            (0, 0) => return None,
            (0, count) => (count, "for want of vectors"),
            (changed, count) => (changed + count, "because the model has changed"),
        };
        let memories =
            if count == 1 { "1 memory is".into() } else { format!("{count} memories are") };
        Some(format!(
            "{memories} matched by words only, {cause}; your data is safe: run `wellkept reindex`"
        ))
    }
}
