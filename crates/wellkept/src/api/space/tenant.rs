//! What reaches beyond one space: a tenant's users, tokens, policy and record of access.

use super::Space;
use crate::{
    domain::{Result, TenantPolicy, Token},
    features::{
        access::{self, AccessFilter, AccessPage},
        erase::Receipt,
        tenant::{self, IssuedToken, NewToken, SpaceReview, SpaceSummary, TenantReceipt},
    },
};

impl Space {
    /// Makes a token for the admin's own tenant. Only a hash of it is kept.
    pub fn create_token(&self, new: &NewToken) -> Result<IssuedToken> {
        tenant::create_token(&self.0, new)
    }

    /// The tenant's tokens, the oldest first, with those that no longer work.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        tenant::tokens(&self.0)
    }

    /// Stops one of them from working, on every server at once. The id may be shortened.
    pub fn revoke_token(&self, id: &str) -> Result<Token> {
        tenant::revoke_token(&self.0, id)
    }

    /// The tenant's record of access: reads of another user's space, exports, refusals, erasures, and
    /// changes of tokens and policy.
    pub fn tenant_audit(&self, filter: &AccessFilter) -> Result<AccessPage> {
        access::tenant_audit(&self.0, filter)
    }

    /// Enters in that record that a server has refused this caller's request.
    #[doc(hidden)]
    pub fn note_refusal(&self) {
        access::note_refusal(&self.0, self.id().user());
    }

    /// Erases a user's space, and deletes their tokens and their name. There is no way back.
    pub fn remove_user(&self, user: &str) -> Result<Receipt> {
        tenant::remove_user(&self.0, user)
    }

    /// The users whom the caller may act as: all who were ever written to, for an admin or a person's
    /// token that may name any user, and otherwise only the caller's own.
    pub fn users(&self) -> Result<Vec<String>> {
        tenant::users(&self.0)
    }

    /// Every space of the tenant that was ever written to: the shared one, then by user.
    pub fn tenant_spaces(&self) -> Result<Vec<SpaceSummary>> {
        tenant::tenant_spaces(&self.0)
    }

    /// Everything that awaits a person anywhere in the tenant, the oldest first. An item is
    /// answered through [`Self::in_space_of`] its user.
    pub fn tenant_review(&self) -> Result<Vec<SpaceReview>> {
        tenant::tenant_review(&self.0)
    }

    /// The tenant's policy. Any role may ask.
    pub fn tenant_policy(&self) -> Result<TenantPolicy> {
        self.0.services.database.policy(self.id().tenant())
    }

    /// Replaces the tenant's policy. It governs every handle that is made from now on, anywhere.
    pub fn set_tenant_policy(&self, policy: &TenantPolicy) -> Result<()> {
        tenant::set_tenant_policy(&self.0, policy)
    }

    /// Erases every space of the tenant, and deletes its policy and its tokens. There is no way back.
    ///
    /// The other tokens go first, so that nobody writes meanwhile. The caller's own goes last, so
    /// that an erasure that was cut off can be repeated.
    pub fn erase_tenant(&self) -> Result<TenantReceipt> {
        tenant::erase_tenant(&self.0)
    }
}
