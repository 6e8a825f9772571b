//! Finding memories: by name, by nearness to another, and by a query.

pub(crate) mod index;
pub(crate) mod lookup;
mod neighbours;
pub(crate) mod ranking;

pub(crate) use self::neighbours::{Neighbour, neighbours};
