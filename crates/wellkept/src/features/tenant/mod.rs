//! What a server with many callers needs: tokens, admins and policies.
//!
//! All of it is read from the database when it is needed, so replicas agree without talking.

mod admin;
mod token;

pub use self::{
    admin::{SpaceReview, SpaceSummary, TenantReceipt},
    token::{IssuedToken, NewToken},
};
pub(crate) use self::{
    admin::{erase_tenant, in_space_of, set_tenant_policy, tenant_review, tenant_spaces, users},
    token::{authenticate, create_temporary_token, create_token, revoke_token, tokens},
};
