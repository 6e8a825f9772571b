//! What callers ask for, a module for each feature. They do not import one another in a circle.

pub(crate) mod access;
pub mod activity;
pub(crate) mod anchors;
pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod briefing;
pub(crate) mod browse;
pub(crate) mod capture;
pub(crate) mod changes;
pub(crate) mod clean_up;
pub(crate) mod context;
pub(crate) mod disclosure;
pub(crate) mod encode;
pub(crate) mod encryption;
pub(crate) mod erase;
pub(crate) mod files;
mod finder;
pub(crate) mod hook;
pub(crate) mod idempotency;
pub(crate) mod judge;
mod last_time;
mod own_rules;

mod present;
pub(crate) mod project;
pub(crate) mod read;
pub(crate) mod recall;
pub(crate) mod remember;
pub(crate) mod renew;
pub(crate) mod review;
pub(crate) mod revise;
pub(crate) mod stats;
pub(crate) mod sync;
pub(crate) mod task;
pub(crate) mod team;
pub(crate) mod tenant;
mod throttle;
mod timeline;
pub(crate) mod transfer;
pub(crate) mod undo;
pub(crate) mod upkeep;
mod usage;
pub(crate) mod verify;

pub(crate) use self::context::{Context, Services};
