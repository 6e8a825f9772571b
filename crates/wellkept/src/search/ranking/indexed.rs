//! The first pass over a space's segments: postings and cells lead to a few hundred cards, and only
//! those become entries. The statistics are exact, so an entry scores as it would in a full scan.

use super::{
    analysis::{EncodedQuery, ParsedQuery},
    context,
    first_pass::{FirstPass, Searched},
    scan::{self, Scan},
    scope::Part,
    shortlist::{Rough, TopK},
};
use crate::{
    domain::Result,
    search::index::{self, Class, Label, Page, Posting, RowId, Selected, Table},
    store::Seq,
};

/// How many rows are read for their words, and how many for their meaning: of those that stand alone,
/// and of turns.
const BY_WORDS: [usize; 2] = [25, 50];
const BY_MEANING: [usize; 2] = [60, 80];

/// See [`index::probe`]. With 100,000 rows of one class, it visits one in ten.
const BREADTH: f32 = 32.0;

/// The best few turns bring all that stand near them. The rest bring those that have a word of the query.
const WITH_NEIGHBOURS: usize = 12;
const NEIGHBOURS: usize = 2;

pub(super) struct IndexSearch<'a> {
    space: &'a Searched<'a>,
    parsed: &'a ParsedQuery,
    part: Part,
    selected: Vec<Selected<'a>>,
    /// For each of the selected.
    matches: Vec<Matches>,
    /// The rows that are best without a model, as [`BY_WORDS`] divides them.
    by_words: [Vec<Place>; 2],
    wanted: usize,
}

/// A segment's place among the selected, and a row of it.
type Place = (usize, RowId);

/// What is known of one segment's rows without a model. A list that would be all zeros is empty.
#[derive(Default)]
struct Matches {
    /// For each of the query's words.
    postings: Vec<Vec<Posting>>,
    /// The rows that have any of them, or are of the query's period.
    rows: Vec<RowId>,
    /// For each row.
    words: Vec<f32>,
    periods: Vec<f32>,
    is_named: Vec<bool>,
    /// For each conversation.
    threads: Vec<f32>,
    /// The best period and the best conversation that any row has.
    best_context: Rough,
}

impl<'a> IndexSearch<'a> {
    pub(super) fn new(
        space: &'a Searched<'a>,
        parsed: &'a ParsedQuery,
        part: Part,
        wanted: usize,
    ) -> Result<Self> {
        let selected = space.scope.select_indexed(&space.view, &space.hidden, part, |_| true)?;
        Ok(Self {
            space,
            parsed,
            part,
            selected,
            matches: Vec::new(),
            by_words: Default::default(),
            wanted,
        })
    }

    /// A first guess at how well a row matches.
    fn rough(&self, scan: &Scan<'_>, place: usize, row: RowId) -> Rough {
        let (selected, matches) = (&self.selected[place], &self.matches[place]);
        let of_row = |values: &[f32]| values.get(row as usize).copied().unwrap_or_default();
        let is_named = matches.is_named.get(row as usize) == Some(&true);
        Rough {
            words: of_row(&matches.words),
            period: of_row(&matches.periods),
            speaker: context::speaker(scan, selected.class(row).has_speaker && !is_named),
            thread: selected.thread(row).map_or(0.0, |thread| matches.threads[thread]),
        }
    }

    /// The rows that are best by words and meaning together, as [`BY_MEANING`] divides them.
    fn by_meaning(
        &self,
        scan: &Scan<'_>,
        meaning: Option<&EncodedQuery>,
    ) -> Result<[Vec<Place>; 2]> {
        let mut best = BY_MEANING.map(|count| TopK::with_repeats(count.max(self.wanted)));
        let visit = |place: usize, class: &Class, row: RowId, cosine: f32| {
            let (best, matches) = (&mut best[usize::from(class.is_turn)], &self.matches[place]);
            if best.would_keep(matches.at_most(row, meaning, Some(cosine))) {
                best.offer((
                    self.rough(scan, place, row).score(meaning, Some(cosine)),
                    (place, row),
                ));
            }
        };
        if let Some(query) = meaning.and_then(|one| Some((one.query_vector.as_ref()?, one.model))) {
            index::probe(&self.space.view, &self.selected, query, BREADTH, visit)?;
        }
        Ok(best.map(TopK::into_sorted))
    }

    /// The memories whose cards are worth reading.
    fn candidates(&self, scan: &Scan<'_>, meaning: Option<&EncodedQuery>) -> Result<Vec<Seq>> {
        let mut seqs = Vec::new();
        for list in self.by_words.iter().chain(&self.by_meaning(scan, meaning)?) {
            for (rank, &(place, row)) in list.iter().enumerate() {
                let (selected, words) = (&self.selected[place], &self.matches[place].words);
                let helps = |row: &RowId| rank < WITH_NEIGHBOURS || words[*row as usize] > 0.0;
                let (before, after) = selected.around(row);
                let near = before.take(NEIGHBOURS).chain(after.take(NEIGHBOURS)).filter(helps);
                seqs.extend(near.chain([row]).map(|row| selected.seq(row)));
            }
        }
        Ok(seqs)
    }

    /// Tells the scan of the turns in segments, so that each entry has its true place in its conversation.
    fn complete_threads(&self, scan: &mut Scan<'_>) {
        let threads = scan.threads_of(self.space.number);
        let mut turns = vec![Vec::new(); threads.len()];
        let mut totals = vec![vec![0.0; scan.weights.len()]; threads.len()];
        for (selected, matches) in self.selected.iter().zip(&self.matches) {
            for (place, (name, _)) in threads.iter().enumerate() {
                for row in
                    selected.thread_named(*name).into_iter().flat_map(|own| selected.turns(own))
                {
                    turns[place].push(selected.seq(row));
                    for (word, posting) in matches.postings_of(row) {
                        totals[place][word] += strength(scan, selected, posting);
                    }
                }
            }
        }
        for (((_, thread), turns), totals) in threads.into_iter().zip(turns).zip(totals) {
            scan.complete_thread(thread, &turns, totals);
        }
    }
}

impl<'a> FirstPass<'a> for IndexSearch<'a> {
    fn match_words(&mut self, scan: &mut Scan<'a>) -> Result<()> {
        let (view, parsed) = (&self.space.view, self.parsed);
        let terms = || parsed.terms().map(|(term, _)| term);
        let names = || terms().map(|term| Label::Speaker(term).term());
        let has_speakers = |one: &Selected<'_>| one.classes().any(|(class, _)| class.has_speaker);
        let dated = parsed.period.iter().flat_map(|_| [Page::DAYS, Page::DATES]);
        view.load(self.selected.iter().flat_map(|one| {
            let fixed =
                dated.clone().chain([Page::THREADS, Page::TURNS]).map(|page| (one.segment, page));
            let names = has_speakers(one).then(names).into_iter().flatten();
            fixed.chain(one.segment.pages_of(terms().chain(names)))
        }))?;

        let mut of_words = vec![Vec::new(); parsed.words.len()];
        parsed.terms().for_each(|(term, word)| of_words[word].push(term));
        for selected in &self.selected {
            let postings = of_words.iter().map(|terms| selected.having(terms.iter().copied()));
            let mut matches = Matches { postings: postings.collect(), ..Matches::default() };
            for posting in
                has_speakers(selected).then(|| selected.having(names())).into_iter().flatten()
            {
                matches.is_named.resize(selected.capacity(), false);
                matches.is_named[posting.row() as usize] = true;
            }
            let census = &mut scan.census;
            selected.classes().for_each(|(class, tally)| census.add(class, tally));
            census.names_speaker |= !matches.is_named.is_empty();
            for (having, postings) in census.having.iter_mut().zip(&matches.postings) {
                *having += postings.len() as u32;
            }
            self.matches.push(matches);
        }
        Ok(())
    }

    fn weigh(&mut self, scan: &Scan<'a>) {
        for (selected, matches) in self.selected.iter().zip(&mut self.matches) {
            matches.weigh(scan, selected);
            if self.parsed.period.is_some() {
                matches.date(self.parsed, selected);
            }
            let most = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
            let (period, thread) = (most(&matches.periods), most(&matches.threads));
            matches.best_context = Rough { period, thread, ..Rough::default() };
        }
        let mut best = BY_WORDS.map(|count| TopK::new(count.max(self.wanted)));
        for (place, matches) in self.matches.iter().enumerate() {
            let selected = &self.selected[place];
            for &row in &matches.rows {
                let best = &mut best[usize::from(selected.class(row).is_turn)];
                if best.would_keep(matches.at_most(row, None, None)) {
                    best.offer((self.rough(scan, place, row).score(None, None), (place, row)));
                }
            }
        }
        self.by_words = best.map(TopK::into_sorted);
    }

    fn each_row(&self, wanted: &dyn Fn(&Class) -> bool, visit: &mut dyn FnMut(Seq, &Class)) {
        for selected in
            self.selected.iter().filter(|one| one.classes().any(|(class, _)| wanted(class)))
        {
            let rows = selected.rows().filter(|row| wanted(selected.class(*row)));
            rows.for_each(|row| visit(selected.seq(row), selected.class(row)));
        }
    }

    fn complete(&self, scan: &mut Scan<'a>, meaning: Option<&EncodedQuery>) -> Result<()> {
        if self.selected.is_empty() {
            return Ok(());
        }
        let Searched { number, view, scope, hidden, candidates } = self.space;
        let cards = view.cards(self.candidates(scan, meaning)?)?;
        let table = candidates[self.part as usize].get_or_init(|| Table::of(&cards));
        scan.add_candidates(self.parsed, *number, scope.select(table.lines(), hidden, self.part));
        self.complete_threads(scan);
        Ok(())
    }
}

impl Matches {
    /// The query's words that a row has.
    fn postings_of(&self, row: RowId) -> impl Iterator<Item = (usize, Posting)> {
        let lists = if self.words[row as usize] > 0.0 { &self.postings[..] } else { &[] };
        lists.iter().enumerate().filter_map(move |(word, list)| {
            Some((word, list[list.binary_search_by_key(&row, |posting| posting.row()).ok()?]))
        })
    }

    /// A score that a row cannot pass. It turns most away without a look at anything but their words.
    fn at_most(&self, row: RowId, meaning: Option<&EncodedQuery>, cosine: Option<f32>) -> f32 {
        Rough { words: self.words[row as usize], ..self.best_context }.score(meaning, cosine)
    }

    fn weigh(&mut self, scan: &Scan<'_>, selected: &Selected<'_>) {
        self.words = vec![0.0; selected.capacity()];
        self.threads = vec![0.0; selected.threads()];
        let (mut totals, mut threads) = (self.threads.clone(), Vec::new());
        for (postings, &weight) in self.postings.iter().zip(&scan.weights) {
            for &posting in postings {
                let (row, strength) = (posting.row(), strength(scan, selected, posting));
                let words = &mut self.words[row as usize];
                self.rows.extend((*words == 0.0).then_some(row));
                *words += weight * strength;
                if let Some(thread) = selected.thread(row) {
                    threads.extend((totals[thread] == 0.0).then_some(thread));
                    totals[thread] += strength;
                }
            }
            for thread in threads.drain(..) {
                self.threads[thread] +=
                    weight * scan::saturated(std::mem::take(&mut totals[thread]));
            }
        }
    }

    fn date(&mut self, parsed: &ParsedQuery, selected: &Selected<'_>) {
        self.periods = selected.days().map(|day| context::period(parsed, day, &[])).collect();
        for (row, _) in selected.dates().filter(|(_, span)| context::speaks_of_period(parsed, span))
        {
            self.periods[row as usize] = 1.0;
        }
        let is_new =
            |row: &RowId| self.periods[*row as usize] > 0.0 && self.words[*row as usize] == 0.0;
        self.rows.extend(selected.rows().filter(is_new));
    }
}

fn strength(scan: &Scan<'_>, selected: &Selected<'_>, posting: Posting) -> f32 {
    scan.strength(posting.count(), selected.length(posting.row()))
}
