//! The search index: what is stored for each memory so that it can be found, and how that is kept true.
//!
//! A memory's [`Card`] is written in the same transaction as the memory, so word search is never
//! behind. Vectors follow in a second transaction, because encoding is slow and may fail. There is
//! no inverted index: scanning a space's cards is quicker than building one in each fresh process.

mod block;
mod card;
mod catalogue;
mod embed;
mod parts;
mod passages;
mod related;
mod vectors;
mod writing;

pub use self::embed::{Progress, Reindexed};
pub(crate) use self::{
    block::{Cards, Line, Row},
    card::{Card, Day, Facts, Name, Passage, day, tag_name},
    catalogue::Catalogues,
    embed::{NO_MODEL, READABLE, unavailable},
    parts::parts,
    vectors::{Needle, Probe, Signs, quantise},
    writing::{is_searchable, put, remove},
};
