//! The search index: what is stored for each memory so that it can be found, and how that is kept true.
//!
//! A memory's [`Card`] is written in the same transaction as the memory, so word search is never
//! behind. Vectors follow in a second transaction, because encoding is slow and may fail. There is
//! no inverted index: scanning a space's cards is quicker than building one in each fresh process.

mod block;
mod card;
mod catalogue;
mod embed;
mod english;
mod parts;
mod passages;
mod related;
mod terms;
mod vectors;
mod writing;

pub use self::embed::{Progress, Reindexed};
pub(crate) use self::{
    block::{Cards, Line, Row},
    card::{Card, Day, Facts, Name, Passage, day, tag_name},
    catalogue::Catalogues,
    embed::{NO_MODEL, READABLE, unavailable},
    parts::parts,
    terms::{Form, Term, Word, words},
    vectors::{Needle, Probe, Signs, quantise},
    writing::{is_searchable, put, remove},
};

/// FNV-1a with a final mix. Hashes are stored, so this must be the same in every release.
pub(crate) fn hash(text: &str) -> Name {
    const OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = text.bytes().fold(OFFSET, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME));
    (hash ^ hash >> 32).wrapping_mul(GOLDEN_RATIO)
}
