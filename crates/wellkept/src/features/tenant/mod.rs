//! What a server with many callers needs: tokens, admins, policies, quotas and idempotent writes.
//!
//! All of it is read from the database when it is needed, so replicas agree without talking.

mod admin;
mod once;
mod policy;
mod quota;
mod token;

pub use self::{
    admin::{SpaceReview, SpaceSummary, TenantReceipt},
    policy::TenantPolicy,
    quota::Quota,
    token::{IssuedToken, NewToken, Token},
};
pub(crate) use self::{once::KEY_LIFE, token::TemporaryTokens};
