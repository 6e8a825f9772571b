//! What a judge's verdict on two memories comes to. A judge is sometimes wrong, so it retires a
//! memory only when nothing but its own error could speak against that, and otherwise marks one.

use jiff::SignedDuration;

use super::{
    authority::{Authority, is_as_weighty},
    merge::{self, differ},
};
use crate::{
    domain::{DateSpan, Kind, Memory, model::Relation},
    language::wording,
};

/// A longer claim is a document, of which the judge would read too little.
const COMPARED_BYTES: usize = 2 << 10;

/// A longer claim says several things, and the judge speaks of only one.
const ONE_FACT_BYTES: usize = 400;

/// One memory of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Newer,
    Older,
}

/// What becomes of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    /// The newer takes the place of the older.
    Supersede,
    /// Both stay, and this one is marked as outdated.
    Mark(Side),
    /// Both stay unmarked, and the newer comes first.
    Order,
    /// This one is merged into the other.
    Fold(Side),
}

/// Whether the judge is asked about these two at all.
pub(crate) fn are_comparable(one: &Memory, other: &Memory) -> bool {
    let is_short_claim = |side: &Memory| side.kind.is_claim() && side.text.len() <= COMPARED_BYTES;
    // Two keys name two questions, and two speakers each speak of themselves.
    is_short_claim(one)
        && is_short_claim(other)
        && (one.key.is_none() || other.key.is_none())
        && !differ(&one.speaker, &other.speaker)
}

/// What follows from `relation`; `None` if both stand as they are.
pub(crate) fn rule(newer: &Memory, older: &Memory, relation: Relation) -> Option<Ruling> {
    match relation {
        Relation::Replaces if may_supersede(newer, older) => Some(Ruling::Supersede),
        Relation::Replaces | Relation::MayReplace => {
            Some(Ruling::Mark(if is_likelier(newer, older) { Side::Older } else { Side::Newer }))
        }
        Relation::Same if covers(older, newer) => Some(Ruling::Fold(Side::Newer)),
        Relation::Same if covers(newer, older) && !older.is_standing() => {
            Some(Ruling::Fold(Side::Older))
        }
        Relation::Follows if is_likelier(newer, older) => Some(Ruling::Order),
        Relation::Follows | Relation::Same | Relation::Beside => None,
    }
}

/// A value for one project, one occasion or a few days is an exception to the older, not its end. Nor
/// is one that is dated to a day still to come.
fn may_supersede(newer: &Memory, older: &Memory) -> bool {
    is_as_weighty(newer, older)
        && newer.at.duration_since(newer.updated) < SignedDuration::from_hours(24)
        && !older.is_standing()
        && older.text.len() <= ONE_FACT_BYTES
        && newer.project == older.project
        && !differ(&newer.applies, &older.applies)
        && (newer.expires.is_none() || older.expires.is_some())
}

/// Whether `newer` is the one to believe. A guess never is against the user, nor an agent's word
/// against a rule.
pub(crate) fn is_likelier(newer: &Memory, older: &Memory) -> bool {
    newer.source <= older.source && (!older.is_standing() || Authority::of(newer).is_protected())
}

/// Whether nothing is lost if `kept` stands for `folded`, given that they seem to say the same. The
/// judge takes two like tastes or diets for one, and a repetition costs less than a lost allergy, so
/// the words must bear it out.
fn covers(kept: &Memory, folded: &Memory) -> bool {
    let days = |span: &DateSpan| (span.from, span.to);
    is_as_weighty(kept, folded)
        && (folded.kind == kept.kind || folded.kind == Kind::Fact)
        && (!folded.pinned && folded.key.is_none())
        && (kept.project.is_none() || kept.project == folded.project)
        && kept.expires == folded.expires
        && kept.dates.iter().map(days).eq(folded.dates.iter().map(days))
        && kept.text.len().max(folded.text.len()) <= ONE_FACT_BYTES
        && !merge::details_clash(kept, folded)
        && wording::are_close(&kept.text, &folded.text)
        && !wording::differ_in_particulars(&kept.text, &folded.text)
}
