//! What callers ask for, a module for each feature.

pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod briefing;
pub(crate) mod capture;
pub(crate) mod erase;
pub(crate) mod files;
pub(crate) mod hook;
pub(crate) mod policy;
pub(crate) mod project;
pub(crate) mod read;
pub(crate) mod recall;
pub(crate) mod render;
pub(crate) mod review;
pub(crate) mod staleness;
pub(crate) mod stats;
pub(crate) mod task;
pub(crate) mod tenant;
pub(crate) mod transfer;
pub(crate) mod upkeep;
pub(crate) mod usage;
