//! Reading, comparing and showing text.
//!
//! Every file and pipe is read through [`decode`], so that what Windows tools write gives the same
//! result as plain UTF-8 on every surface.

mod display;
mod encoding;
mod json;
mod prose;
mod read;
mod uri;

pub use display::printable;
pub(crate) use display::{is_regional_flag, is_tag};
pub use encoding::decode;
pub(crate) use encoding::from_bytes;
pub(crate) use json::{
    MOST_VALUES, count_values, for_each_item, mend_surrogates, parse_json_within,
};
pub use json::{check_json_values, from_value, parse_json};
pub(crate) use prose::{sentences, tokens};
pub(crate) use read::{byte_lines, utf8};
pub use read::{lines, read_file};
pub use uri::local_path;

pub use super::tokeniser::may_be_english;
pub use crate::domain::text::shorten;
pub(crate) use crate::domain::text::{normalise, normalise_key};
