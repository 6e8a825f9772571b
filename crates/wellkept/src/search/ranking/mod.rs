//! Ranking the cards of some spaces against a query.
//!
//! A search makes two passes. The `first_pass` fills a `scan` by words and vectors: with every card in
//! scope, or with those that an index leads to. `rerank` reads token vectors for a `shortlist`. `score` then adds up weighted `signals`, and
//! `threshold` drops what is unrelated. `docs/recall.md` has the reasons and the figures.

mod analysis;
mod context;
mod first_pass;
mod gaps;
mod indexed;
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
    scope::Part,
    score::Ranked,
    shortlist::{TopK, best},
    signals::Signals,
};

use std::{
    collections::{BTreeMap, HashSet},
    panic::resume_unwind,
    sync::{Arc, OnceLock},
    thread::{self, ScopedJoinHandle},
};

use jiff::{Timestamp, ZonedDateTime};

use self::{
    analysis::{EncodedQuery, ParsedQuery, Topic},
    first_pass::{Passes, Searched},
    gaps::Gaps,
    scope::Scope,
};
use crate::{
    domain::{Memory, Result},
    language::{tokeniser::Term, wording},
    policy::Caller,
    search::index::{self, Card, Class, Facts, Index, OpenItems, TextHash},
    store::{Record, Selection, Seq},
};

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
    /// Some of the caller's own memories have yet to be encoded.
    pub(crate) has_unencoded: bool,
    /// Those of their own space. A strict search does without.
    pub(crate) open_items: Arc<OpenItems>,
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
        let parsed = &ParsedQuery::new(text, &self.now);
        if parsed.words.is_empty() {
            return Ok(Found::default());
        }
        let encode = |encoder| EncodedQuery::new(encoder, text, parsed);
        let own = self.spaces[0];
        index::retrying(|| {
            thread::scope(|threads| {
                // A first search may have to load both the model and the index. Later, a thread costs
                // more than it saves.
                let first = own.encoder.filter(|_| !own.is_cached());
                let encoding = first.map(|encoder| threads.spawn(move || encode(encoder)));
                let spaces = self.searched()?;
                let passes = begin(&spaces, parsed, wanted)?;
                let open_items = match self.query.strict {
                    true => Arc::default(),
                    false => spaces[0].view.open_items()?,
                };
                let by_words = |passes, warning| {
                    let found = rank(&spaces, parsed, None, passes, wanted);
                    found.map(|found| Found { warnings: vec![warning], ..found })
                };
                let encoded = match encoding.map(ScopedJoinHandle::join) {
                    Some(joined) => Some(joined.unwrap_or_else(|panic| resume_unwind(panic))),
                    None => own.encoder.map(encode),
                };
                let found = match encoded {
                    Some(Ok(meaning)) => self.rank_by(meaning, &spaces, parsed, passes, wanted)?,
                    Some(Err(error)) => by_words(passes, index::unavailable(&error))?,
                    None => by_words(passes, index::NO_MODEL.into())?,
                };
                Ok(Found { open_items, ..found })
            })
        })
    }

    /// Ranks with the model's help, after encoding what lacks a vector if that is little.
    fn rank_by(
        &self,
        mut meaning: EncodedQuery,
        spaces: &[Searched<'_>],
        parsed: &ParsedQuery,
        passes: [Passes<'_>; 2],
        wanted: usize,
    ) -> Result<Found> {
        // A few words do not show their language, but they are likely in that of the memories.
        if !parsed.is_english && passes[0].scan.census.is_much_unreadable() {
            meaning.distrust();
        }
        let mut gaps = Gaps::of(&passes[0], meaning.model);
        let found = if gaps.fill(&self.spaces) {
            let spaces = &self.searched()?;
            let passes = begin(spaces, parsed, wanted)?;
            gaps = Gaps::of(&passes[0], meaning.model);
            rank(spaces, parsed, Some(&meaning), passes, wanted)?
        } else {
            rank(spaces, parsed, Some(&meaning), passes, wanted)?
        };
        let warnings = Vec::from_iter(gaps.warning());
        Ok(Found { warnings, has_unencoded: gaps.has_unencoded(), ..found })
    }

    /// The best memories by BM25 alone, or by cosine alone; `None` if that needs a model and none works.
    pub(crate) fn baseline(&self, baseline: Baseline, wanted: usize) -> Result<Option<Vec<Seq>>> {
        let parsed = ParsedQuery::new(&self.query.text, &self.now);
        let encode = |encoder| EncodedQuery::new(encoder, &self.query.text, &parsed);
        let meaning = match baseline {
            Baseline::Words => None,
            Baseline::Vectors => match self.spaces[0].encoder.map(encode) {
                Some(Ok(meaning)) => Some(meaning),
                _ => return Ok(None),
            },
        };
        index::retrying(|| {
            let spaces = self.searched()?;
            let scan =
                Passes::begin(&spaces, &parsed, Part::InUse, wanted)?.finish(meaning.as_ref())?;
            let scored =
                scan.entries.iter().enumerate().filter_map(|(number, entry)| match baseline {
                    Baseline::Words => (entry.words > 0.0).then_some((entry.words, number)),
                    Baseline::Vectors => Some((scan.cosine(number)?, number)),
                });
            let best = shortlist::best(scored.collect(), wanted);
            Ok(Some(best.into_iter().map(|entry| scan.entries[entry].row.card.seq).collect()))
        })
    }

    /// The claims in force and in scope that have any of `terms`, each with those that it has. There must
    /// be one space, and no term twice.
    pub(crate) fn claims_with(&self, terms: &[Term]) -> Result<BTreeMap<Seq, Vec<Term>>> {
        let is_wanted = |class: &Class| class.kind.is_claim() && !class.archived;
        index::retrying(|| {
            let mut claims = BTreeMap::<_, Vec<_>>::new();
            for Searched { view, hidden, .. } in &self.searched()? {
                let lines = view.loose.lines().filter(|line| is_wanted(&line.row.class));
                for line in self.scope.select(lines, hidden, Part::InUse) {
                    let own = terms.iter().filter(|term| line.terms.contains(term));
                    own.for_each(|term| claims.entry(line.row.card.seq).or_default().push(*term));
                }
                let selected = self.scope.select_indexed(view, hidden, Part::InUse, is_wanted)?;
                view.load(
                    selected.iter().flat_map(|one| one.segment.pages_of(terms.iter().copied())),
                )?;
                for (one, &term) in
                    selected.iter().flat_map(|one| terms.iter().map(move |term| (one, term)))
                {
                    let seqs = one.having([term]).into_iter().map(|posting| one.seq(posting.row()));
                    seqs.for_each(|seq| claims.entry(seq).or_default().push(term));
                }
            }
            Ok(claims)
        })
    }

    fn searched(&self) -> Result<Vec<Searched<'_>>> {
        let load = |(number, (index, excluded)): (usize, (&Index<'a>, &HashSet<Seq>))| {
            let until = Some(self.scope.until).filter(|until| *until != Timestamp::MAX);
            let view = until.map_or_else(|| index.view(), |until| index.view_at(until))?;
            let mut hidden = match self.caller.project().filter(|_| self.scope.may_have_keys(&view))
            {
                Some(project) => {
                    index.store.read(|tx| tx.hidden_in(project, self.now.timestamp()))?
                }
                None => HashSet::new(),
            };
            if until.is_some() && !hidden.is_empty() {
                let keys = self.scope.keys_in_project(&view)?;
                let was_hidden =
                    |card: &&Card| card.facts.slot.is_some_and(|key| keys.contains(&key));
                let cards = view.cards(hidden)?;
                hidden = cards
                    .iter()
                    .map(|card| &**card)
                    .filter(was_hidden)
                    .map(|card| card.seq)
                    .collect();
            }
            hidden.extend(excluded);
            Ok(Searched {
                number,
                view,
                scope: &self.scope,
                hidden,
                candidates: Default::default(),
            })
        };
        let excluded = match self.excluded.get() {
            Some(excluded) => excluded,
            None => {
                let excluded =
                    self.spaces.iter().map(|index| self.exclude(index)).collect::<Result<_>>()?;
                self.excluded.get_or_init(|| excluded)
            }
        };
        self.spaces.iter().zip(excluded).enumerate().map(load).collect()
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
}

/// Begins the first pass over each [`Part`].
fn begin<'a>(
    spaces: &'a [Searched<'a>],
    parsed: &'a ParsedQuery,
    wanted: usize,
) -> Result<[Passes<'a>; 2]> {
    Ok([
        Passes::begin(spaces, parsed, Part::InUse, wanted)?,
        Passes::begin(spaces, parsed, Part::Archive, wanted)?,
    ])
}

fn rank(
    spaces: &[Searched<'_>],
    parsed: &ParsedQuery,
    meaning: Option<&EncodedQuery>,
    passes: [Passes<'_>; 2],
    wanted: usize,
) -> Result<Found> {
    let read = |space: usize, passages: &[(Seq, TextHash)]| spaces[space].view.tokens(passages);
    let [ranked, archived] = passes.map(|passes| -> Result<_> {
        let scan = passes.finish(meaning)?;
        let shortlist = shortlist::shortlist(&scan, parsed, meaning, wanted);
        let examined = rerank::examine(&scan, parsed, meaning, shortlist, &read)?;
        Ok(score::rank(&scan, parsed, meaning, &examined))
    });
    Ok(Found { ranked: ranked?, archived: archived?, topic: parsed.topic, ..Found::default() })
}
