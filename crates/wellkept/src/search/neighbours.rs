//! The one pair finder: the stored memories that a given one may repeat or correct.

use jiff::Timestamp;

use super::{
    index::{Card, Cards, Line, QueryVector, TextHash},
    ranking::TopK,
};
use crate::{domain::Kind, language::tokeniser::Term, store::Seq};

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

/// The few memories nearest to `seq` that `admits` accepts and its project sees, the nearest first.
/// The profile holds in every project. Claims are compared with claims, and events with events.
pub(crate) fn neighbours(
    cards: &Cards,
    seq: Seq,
    now: Timestamp,
    admits: impl Fn(&Card) -> bool,
) -> Vec<Neighbour> {
    cards
        .line(seq)
        .map_or_else(Vec::new, |line| neighbours_among(cards, line, line.row.project, now, admits))
}

/// As [`neighbours`], for a memory that may be of another space, as seen from `project`.
pub(crate) fn neighbours_among(
    cards: &Cards,
    line: Line<'_>,
    project: Option<TextHash>,
    now: Timestamp,
    admits: impl Fn(&Card) -> bool,
) -> Vec<Neighbour> {
    let Some(subject) = Subject::new(line) else { return Vec::new() };
    let own = subject.line.row;
    let is_candidate = |Line { row, .. }: &Line<'_>| {
        let holds = || row.card.facts.expires.is_none_or(|expires| expires >= now);
        !row.archived
            && !matches!(row.kind, Kind::File | Kind::Record)
            && row.kind.is_claim() == own.kind.is_claim()
            && (row.project.is_none() || row.project == project || own.kind == Kind::Profile)
            && (row.is_plain || holds())
            && !std::ptr::eq(*row, own)
            && admits(&row.card)
    };
    let lines: Vec<_> = cards.lines().filter(is_candidate).collect();
    let mut likeliest = TopK::new(MEASURED_EXACTLY);
    for (place, line) in lines.iter().enumerate() {
        likeliest.offer((subject.estimate(line), place));
    }
    let measure =
        |card: &Card| Some(Neighbour { seq: card.seq, nearness: subject.nearness(card)? });
    let mut near: Vec<_> =
        likeliest.finish().filter_map(|place| measure(&lines[place].row.card)).collect();
    near.sort_by(|a, b| b.nearness.total_cmp(&a.nearness).then(b.seq.cmp(&a.seq)));
    near.truncate(MOST);
    near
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
        self.vector.as_ref().filter(|_| model == self.line.row.model)
    }

    /// A guess at [`Self::nearness`] that need not read the card.
    fn estimate(&self, other: &Line<'_>) -> f32 {
        let by_meaning =
            self.vector_for(other.row.model).and_then(|own| own.estimate(other.sketches));
        by_meaning.unwrap_or_else(|| {
            let (own, other) = (self.line.row.term_sketch, other.row.term_sketch);
            (own & other).count_ones() as f32 / (own | other).count_ones().max(1) as f32
        })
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
