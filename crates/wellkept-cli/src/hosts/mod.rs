//! The programs that an agent runs in, and how Wellkept is written into their settings.
//!
//! [`catalogue`] describes each host as data, [`connection`] decides what its settings should say,
//! and [`settings`] makes them say it while disturbing nothing else.

mod catalogue;
mod check;
mod connection;
mod handlers;
mod launch;
mod memories;
mod probe;
mod script;
mod settings;

pub use self::{
    catalogue::{Host, Scope},
    check::{Working, inspect},
    connection::{Changed, Choices, Connection},
    launch::Launch,
    memories::{About, Existing},
    probe::probe,
};

/// What Wellkept is called in a host's list of servers, and what its program is called.
const NAME: &str = "wellkept";
