//! An admin's pages. It is the engine that refuses whoever may not see or do what they offer.

pub(in crate::http::console) mod audit;
pub(in crate::http::console) mod policy;
pub(in crate::http::console) mod spaces;
pub(in crate::http::console) mod tokens;
