//! The rules, as pure functions: who may do what, how values merge, who sees what, and budgets.

pub(crate) mod ageing;
pub(crate) mod authority;
pub(crate) mod budget;
mod caller;
pub(crate) mod edit;
pub(crate) mod merge;
pub(crate) mod pairs;
pub(crate) mod path;
pub(crate) mod recap;
pub(crate) mod revisions;
pub(crate) mod summary;
pub(crate) mod tasks;

pub use self::caller::Request;
pub(crate) use self::caller::{Admission, Caller, steers};
