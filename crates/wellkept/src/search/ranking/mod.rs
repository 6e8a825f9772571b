//! Ranking the cards of some spaces against a query.
//!
//! A search makes two passes. `scan` measures every card in scope by its words and its vector, and
//! `rerank` reads token vectors for a `shortlist`. `score` then adds up weighted `signals`, and
//! `threshold` drops what is unrelated. `docs/recall.md` has the reasons and the figures.

mod analysis;
mod context;
mod query;
mod rerank;
mod scan;
mod scope;
mod score;
mod shortlist;
mod signals;
pub(crate) mod threshold;

pub use self::{query::Query, signals::Signal};
pub(crate) use self::{
    score::Ranked,
    shortlist::{TopK, best},
    signals::Signals,
};

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
    thread,
};

use jiff::{Timestamp, ZonedDateTime};

use self::{
    analysis::{EncodedQuery, ParsedQuery, Topic},
    scan::{Entry, Scan},
    scope::Scope,
};
use super::index::Index;
use crate::{
    domain::{Memory, Result},
    language::wording,
    policy::Caller,
    search::index::{self, Card, Cards, Facts, Signs, TextHash},
    store::{Record, Selection, Seq},
};

/// A search encodes this many passages that lack a vector, which takes a fraction of a second.
/// More are left to `reindex` and upkeep.
const ENCODED_IN_PASSING: usize = 8;

/// The spaces that a caller searches, and the filters.
pub(crate) struct Search<'a> {
    /// The caller's own, then the tenant's shared one.
    spaces: Vec<Index<'a>>,
    now: ZonedDateTime,
    pub(crate) scope: Scope,
    pub(crate) query: &'a Query,
    /// As much of the query's text as is read: of a long one, what the person most likely wrote.
    pub(crate) text: &'a str,
    /// What else they may have written.
    pub(crate) also: Vec<&'a str>,
    /// The error that they pasted.
    pub(crate) error: Option<&'a str>,
    /// The query from its start, if `text` is only a part of that.
    pub(crate) whole: Option<&'a str>,
    caller: &'a Caller,
    /// For each space, what fails the query's conditions.
    excluded: OnceLock<Vec<HashSet<Seq>>>,
}

/// What a search found, the best first, before any threshold.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) ranked: Vec<Ranked>,
    /// The same for the archive, where that was not asked for.
    pub(crate) archived: Vec<Ranked>,
    pub(crate) topic: Topic,
    pub(crate) warnings: Vec<String>,
}

/// A plain way to rank, for comparison in evaluations.
#[derive(Clone, Copy)]
pub(crate) enum Baseline {
    Words,
    Vectors,
}

impl<'a> Search<'a> {
    pub(crate) fn new(spaces: Vec<Index<'a>>, caller: &'a Caller, query: &'a Query) -> Self {
        let now = caller.now();
        let cut =
            |text: &'a str| &text[..text.floor_char_boundary(caller.settings.limits.query_bytes)];
        let (own, error) = wording::gist(&query.text)
            .map_or((vec![&*query.text], None), |gist| (gist.own, gist.error));
        let (text, also) = (cut(own[0]), own.into_iter().skip(1).map(cut).collect());
        let scope = Scope::new(query, text, caller, &now);
        let whole = Some(cut(&query.text)).filter(|whole| *whole != text);
        let (error, excluded) = (error.map(cut), OnceLock::new());
        Self { spaces, scope, now, query, text, also, error, whole, caller, excluded }
    }

    /// Whether `memory` may be a hit.
    pub(crate) fn admits(&self, memory: &Memory) -> bool {
        self.scope.admits(&Facts::of(memory))
            && memory.matches(&self.query.thread, &self.query.conditions)
            && self.caller.may_see(memory)
    }

    /// Drops what is not related enough for this query.
    pub(crate) fn keep_related(&self, ranked: &mut Vec<Ranked>, topic: Topic) {
        if !self.query.nearest {
            threshold::apply(ranked, topic, self.query.strict);
        }
    }

    /// Ranks at least `wanted` entries for `text`, if there are so many.
    pub(crate) fn find(&self, text: &str, wanted: usize) -> Result<Found> {
        let parsed = ParsedQuery::new(text, &self.now);
        if parsed.words.is_empty() {
            return Ok(Found::default());
        }
        thread::scope(|threads| {
            let encoder = self.spaces[0].encoder;
            let encoding =
                encoder.map(|encoder| threads.spawn(|| EncodedQuery::new(encoder, text, &parsed)));
            let cards = self.cards()?;
            let scans = self.scans(&parsed, &cards);
            let encoded = encoding.map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            let mut meaning = match encoded {
                Some(Ok(meaning)) => meaning,
                Some(Err(error)) => {
                    return self.rank(
                        &parsed,
                        None,
                        scans,
                        wanted,
                        Some(index::unavailable(&error)),
                    );
                }
                None => {
                    return self.rank(&parsed, None, scans, wanted, Some(index::NO_MODEL.into()));
                }
            };
            // A few words do not show their language, but they are likely in that of the memories.
            if !parsed.is_english && scans[0].is_much_unreadable() {
                meaning.distrust();
            }
            let gaps = Gaps::of(&scans[0], meaning.model);
            if gaps.fill(&self.spaces) {
                let cards = self.cards()?;
                let scans = self.scans(&parsed, &cards);
                let warning = Gaps::of(&scans[0], meaning.model).warning();
                return self.rank(&parsed, Some(&meaning), scans, wanted, warning);
            }
            self.rank(&parsed, Some(&meaning), scans, wanted, gaps.warning())
        })
    }

    /// The best memories by BM25 alone, or by cosine alone; `None` if that needs a model and none works.
    pub(crate) fn baseline(&self, baseline: Baseline, wanted: usize) -> Result<Option<Vec<Seq>>> {
        let parsed = ParsedQuery::new(&self.query.text, &self.now);
        let cards = self.cards()?;
        let [mut scan, _] = self.scans(&parsed, &cards);
        if let Baseline::Vectors = baseline {
            let encoder = self.spaces[0].encoder;
            let Some(Ok(meaning)) =
                encoder.map(|encoder| EncodedQuery::new(encoder, &self.query.text, &parsed))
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

    /// Visits the card of each claim that is in force and in scope.
    pub(crate) fn each_claim(&self, mut visit: impl FnMut(&Card)) -> Result<()> {
        for (cards, hidden) in self.cards()? {
            let is_wanted = |Card { seq, facts, .. }: &&Card| {
                facts.kind.is_claim()
                    && !facts.archived
                    && self.scope.admits(facts)
                    && !hidden.contains(seq)
            };
            cards.iter().filter(is_wanted).for_each(&mut visit);
        }
        Ok(())
    }

    /// Each space's cards, and those of them that fail the conditions or that the project hides with keys
    /// of its own.
    fn cards(&self) -> Result<Vec<(Cards, HashSet<Seq>)>> {
        let load = |(index, excluded): (&Index<'_>, &HashSet<Seq>)| {
            let until = Some(self.scope.until).filter(|until| *until != Timestamp::MAX);
            let cards = until.map_or_else(|| index.cards(), |until| index.cards_at(until))?;
            let mut hidden =
                match self.caller.project().filter(|_| self.scope.may_have_keys(&cards)) {
                    Some(project) => {
                        index.store.read(|tx| tx.hidden_in(project, self.now.timestamp()))?
                    }
                    None => HashSet::new(),
                };
            if until.is_some() && !hidden.is_empty() {
                let keys = self.scope.keys_in_project(&cards);
                let key = |seq: &Seq| cards.get(*seq)?.facts.slot;
                hidden.retain(|seq| key(seq).is_some_and(|key| keys.contains(&key)));
            }
            hidden.extend(excluded);
            Ok((cards, hidden))
        };
        let excluded = match self.excluded.get() {
            Some(excluded) => excluded,
            None => {
                let excluded =
                    self.spaces.iter().map(|index| self.exclude(index)).collect::<Result<_>>()?;
                self.excluded.get_or_init(|| excluded)
            }
        };
        self.spaces.iter().zip(excluded).map(load).collect()
    }

    /// Puts the conditions to every memory before any is ranked, so that no match is lost to a shortlist.
    fn exclude(&self, index: &Index<'_>) -> Result<HashSet<Seq>> {
        let mut excluded = HashSet::new();
        let Some(conditions) = &self.query.conditions else { return Ok(excluded) };
        let selection = Selection { kind: self.query.kind, ..Selection::default() };
        index.store.read(|tx| {
            tx.visit(selection, |tx, Record { seq, mut memory }| {
                if memory.at > self.scope.until {
                    memory = tx.versions_by(seq, self.scope.until, 1)?.pop().unwrap_or(memory);
                }
                excluded.extend((!conditions.hold_for(&memory)).then_some(seq));
                Ok(())
            })
        })?;
        Ok(excluded)
    }

    /// What is searched, and what is only counted. They are kept apart so that the archive has no
    /// say in which words are rare.
    fn scans<'c>(&self, parsed: &ParsedQuery, cards: &'c [(Cards, HashSet<Seq>)]) -> [Scan<'c>; 2] {
        [true, false].map(|is_searched| {
            let mut scan = Scan::new(if is_searched {
                cards.iter().map(|(cards, _)| cards.len()).sum()
            } else {
                0
            });
            for (space, (cards, hidden)) in cards.iter().enumerate() {
                scan.add(parsed, space, self.scope.select(cards, hidden, is_searched));
            }
            scan.weigh(parsed);
            scan
        })
    }

    fn rank(
        &self,
        parsed: &ParsedQuery,
        meaning: Option<&EncodedQuery>,
        scans: [Scan<'_>; 2],
        wanted: usize,
        warning: Option<String>,
    ) -> Result<Found> {
        let read = |space: usize, passages: &[(Seq, TextHash)]| {
            let mut tokens = HashMap::new();
            let keep = |digest, bytes: &[u8]| drop(tokens.insert(digest, Signs::from_bytes(bytes)));
            self.spaces[space].store.read(|tx| tx.each_vectors(passages, keep))?;
            Ok(tokens)
        };
        let [ranked, archived] = scans.map(|mut scan| -> Result<_> {
            if let Some(meaning) = meaning {
                scan.compare(meaning);
            }
            let shortlist = shortlist::shortlist(&scan, parsed, meaning, wanted);
            Ok(score::rank(
                &scan,
                parsed,
                meaning,
                &rerank::examine(&scan, parsed, meaning, shortlist, &read)?,
            ))
        });
        Ok(Found {
            ranked: ranked?,
            archived: archived?,
            topic: parsed.topic,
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
    fn of(scan: &Scan<'_>, model: TextHash) -> Self {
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
    fn fill(&self, spaces: &[Index<'_>]) -> bool {
        let stored = |&&(space, seq): &&(usize, Seq)| spaces[space].embed_if_free(&[seq]).is_ok();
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
