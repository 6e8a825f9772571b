//! What a server with many callers needs: tokens, sessions, admins and policies.
//!
//! All of it is read from the database when it is needed, so replicas agree without talking.

mod admin;
mod admit;
mod session;
mod token;

pub use self::{
    admin::{SpaceReview, SpaceSummary, TenantReceipt},
    admit::Credential,
    token::{IssuedToken, NewToken},
};
pub(crate) use self::{
    admin::{
        erase_tenant, in_space_of, remove_user, set_tenant_policy, tenant_review, tenant_spaces,
        users,
    },
    admit::admit,
    session::{close_session, open_session},
    token::{create_temporary_token, create_token, revoke_token, tokens},
};
