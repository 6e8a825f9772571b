//! The one pair finder: the stored memories that a given one may repeat or correct.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    index::{self, Card, Class, Line, Page, QueryVector, Row, Table, TextHash, View},
    ranking::TopK,
};
use crate::{
    domain::{Kind, Result},
    language::tokeniser::Term,
    store::Seq,
};

/// Each costs the judge about three encodings. A replaced memory is seldom further off than this.
const MOST: usize = 4;

/// "Lives in Berlin" and "Moved to Lisbon" are at least this near, and so is much that is unrelated.
const NEAR_IN_MEANING: f32 = 0.3;

/// Two facts about one project are seldom this near.
const ONE_SUBJECT: f32 = 0.45;

/// The share of their terms, grammar included, that two statements on one subject have in common.
const NEAR_IN_WORDS: f32 = 0.5;

/// This many of the nearest by their sketches are measured exactly.
const MEASURED_EXACTLY: usize = 48;

/// See [`index::probe`]. It is wider than a search's, which also has words to go by.
const BREADTH: f32 = 60.0;

/// A memory in use that is near another.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub(crate) seq: Seq,
    nearness: f32,
}

impl Neighbour {
    /// Whether it is near enough to be worth a writer's reading.
    pub(crate) fn is_related(self) -> bool {
        self.nearness >= ONE_SUBJECT
    }
}

/// The few memories of a space that are nearest to `card`, that `admits` accepts and that `project` sees;
/// the nearest first. The profile holds in every project. Claims are compared with claims, and events
/// with events. The card may be of another space.
pub(crate) fn neighbours(
    view: &View<'_>,
    card: &Arc<Card>,
    project: Option<TextHash>,
    now: Timestamp,
    admits: impl Fn(Seq) -> bool,
) -> Result<Vec<Neighbour>> {
    let table = Table::of(std::slice::from_ref(card));
    let Some(subject) = table.lines().next().and_then(Subject::new) else { return Ok(Vec::new()) };
    let kind = card.facts.kind;
    let is_wanted = |class: &Class| {
        !class.archived
            && !matches!(class.kind, Kind::File | Kind::Record)
            && class.kind.is_claim() == kind.is_claim()
            && (class.project.is_none() || class.project == project || kind == Kind::Profile)
    };
    let mut likeliest = TopK::with_repeats(MEASURED_EXACTLY);
    let mut offer = |estimate, seq| {
        if admits(seq) {
            likeliest.offer((estimate, seq));
        }
    };
    for line in view.loose.lines().filter(|line| is_wanted(&line.row.class)) {
        let Row { class, card, .. } = line.row;
        if !class.expires || card.facts.expires >= Some(now) {
            offer(subject.estimate(&line), card.seq);
        }
    }
    subject.search_index(view, is_wanted, now, offer)?;

    let measure =
        |card: Arc<Card>| Some(Neighbour { seq: card.seq, nearness: subject.nearness(&card)? });
    let mut near: Vec<_> =
        view.cards_in_passing(likeliest.finish())?.into_iter().filter_map(measure).collect();
    near.sort_by(|a, b| b.nearness.total_cmp(&a.nearness).then(b.seq.cmp(&a.seq)));
    near.truncate(MOST);
    Ok(near)
}

/// What a memory is about, judged by its opening passage.
struct Subject<'a> {
    line: Line<'a>,
    vector: Option<QueryVector>,
    terms: &'a [Term],
}

impl<'a> Subject<'a> {
    fn new(line: Line<'a>) -> Option<Self> {
        let passage = line.row.passages().next()?;
        Some(Self { line, vector: QueryVector::new(passage.vector), terms: passage.terms })
    }

    fn vector_for(&self, model: Option<TextHash>) -> Option<&QueryVector> {
        self.vector.as_ref().filter(|_| model == self.line.row.class.model)
    }

    /// A guess at [`Self::nearness`] that need not read the card.
    fn estimate(&self, other: &Line<'_>) -> f32 {
        let by_meaning =
            self.vector_for(other.row.class.model).and_then(|own| own.estimate(other.sketches));
        by_meaning.unwrap_or_else(|| {
            let (own, other) = (self.line.row.term_sketch, other.row.term_sketch);
            (own & other).count_ones() as f32 / (own | other).count_ones().max(1) as f32
        })
    }

    /// Gives `offer` such a guess for the likeliest rows of segments, with their memories.
    fn search_index(
        &self,
        view: &View<'_>,
        is_wanted: impl Fn(&Class) -> bool,
        now: Timestamp,
        mut offer: impl FnMut(f32, Seq),
    ) -> Result<()> {
        let select = |by_meaning: bool| -> Result<_> {
            let has_vector =
                |class: &Class| !class.is_unreadable && self.vector_for(class.model).is_some();
            let mut selected =
                view.select(|class| is_wanted(class) && has_vector(class) == by_meaning)?;
            view.load_each(&selected, &[Page::EXPIRIES])?;
            selected.iter_mut().for_each(|one| one.retain_expiring(|_, _, end| end >= now));
            Ok(selected)
        };
        if let Some(query) = self.vector.as_ref().zip(self.line.row.class.model) {
            let selected = select(true)?;
            let visit =
                |place: usize, _: &Class, row, cosine| offer(cosine, selected[place].seq(row));
            index::probe(view, &selected, query, BREADTH, visit)?;
        }

        let (selected, mut terms) = (select(false)?, self.terms.to_vec());
        terms.sort_unstable();
        terms.dedup();
        view.load(selected.iter().flat_map(|one| one.segment.pages_of(terms.iter().copied())))?;
        for one in &selected {
            let mut common = vec![0_u16; one.capacity()];
            let postings = terms.iter().flat_map(|term| one.having([*term]));
            postings.for_each(|posting| common[posting.row() as usize] += 1);
            for (row, common) in (0..).zip(common).filter(|(_, common)| *common > 0) {
                let extra = one.length(row).saturating_sub(self.line.row.length) as usize;
                offer(f32::from(common) / (terms.len() + extra) as f32, one.seq(row));
            }
        }
        Ok(())
    }

    /// `None` if `other` is about something else.
    fn nearness(&self, other: &Card) -> Option<f32> {
        let passage = other.passages().next()?;
        if let Some(cosine) =
            self.vector_for(other.model).and_then(|own| own.cosine(passage.vector))
        {
            return (cosine >= NEAR_IN_MEANING).then_some(cosine);
        }
        let common = passage.terms.iter().filter(|term| self.terms.contains(term)).count();
        let total = self.terms.len() + passage.terms.len();
        let overlap = common.min(self.terms.len()) as f32 * 2.0 / total as f32;
        (overlap >= NEAR_IN_WORDS).then_some(overlap)
    }
}
