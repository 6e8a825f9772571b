//! Every change to a memory.
//!
//! [`gate`] decides what may be stored and [`merge`] what becomes of it beside what is already
//! there; both are pure. [`Ledger`] carries their decisions out in one transaction.

mod edit;
pub(crate) mod gate;
mod ledger;
mod lifecycle;
pub(crate) mod merge;
mod remember;
mod settle;

pub use self::{
    edit::Edit,
    remember::{Outcome, Remembered},
};
pub(crate) use self::{ledger::Ledger, settle::Settled};
