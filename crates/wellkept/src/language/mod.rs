//! Everything that reads words: decoding, splitting, dates, and the guards. It knows no store.

pub(crate) mod dates;
pub(crate) mod front_matter;
pub(crate) mod guard;
pub(crate) mod naming;
pub(crate) mod render;
pub mod text;
pub(crate) mod tokeniser;
pub(crate) mod wording;
