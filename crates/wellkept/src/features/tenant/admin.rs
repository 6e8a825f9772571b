//! What an admin does across the spaces of one tenant.

use serde::{Deserialize, Serialize};

use crate::{
    api::{Role, Space, SpaceId},
    domain::{Error, Result},
    features::{
        erase::{EraseTarget, Receipt},
        review::ReviewItem,
    },
};

/// One of a tenant's spaces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SpaceSummary {
    /// Whose it is; `None` for the shared space.
    pub user: Option<String>,
    /// The memories and files that count towards its [`Quota`](crate::Quota).
    pub memories: usize,
    /// The bytes that do.
    pub bytes: usize,
    /// How many items await a person.
    pub awaiting_review: usize,
}

/// A question for a person, and the space in which to answer it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SpaceReview {
    /// Whose space it is in; `None` for the shared one.
    pub user: Option<String>,
    /// The question.
    #[serde(flatten)]
    pub item: ReviewItem,
}

/// Proof that a tenant was erased.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct TenantReceipt {
    /// One receipt for each of its spaces.
    pub spaces: Vec<Receipt>,
}

impl Space {
    /// An admin's handle on the space of any user of the tenant, or with `None` on the shared one.
    pub fn in_space_of(&self, user: Option<&str>) -> Result<Self> {
        self.require_admin("use another space")?;
        let tenant = self.id.tenant();
        let id = user.map_or_else(|| SpaceId::shared(tenant), |user| SpaceId::new(tenant, user))?;
        Ok(Self { id, new_aliases: Vec::new(), ..self.clone() })
    }

    /// Every space of the tenant that was ever written to: the shared one, then by user.
    pub fn tenant_spaces(&self) -> Result<Vec<SpaceSummary>> {
        let summarise = |space: Self| {
            space.read(|tx| {
                let holdings = tx.holdings()?;
                Ok(SpaceSummary {
                    user: space.id.user().map(str::to_owned),
                    memories: holdings.memories,
                    bytes: holdings.bytes,
                    awaiting_review: tx.count_open_flags()?,
                })
            })
        };
        self.across("list the tenant's spaces")?.into_iter().map(summarise).collect()
    }

    /// Everything that awaits a person anywhere in the tenant, the oldest first. An item is
    /// answered through [`Self::in_space_of`] its user.
    pub fn tenant_review(&self) -> Result<Vec<SpaceReview>> {
        let mut all = Vec::new();
        for space in self.across("review across the tenant")? {
            let user = space.id.user().map(str::to_owned);
            let items = space.review()?.into_iter();
            all.extend(items.map(|item| SpaceReview { user: user.clone(), item }));
        }
        all.sort_by_key(|review| review.item.created);
        Ok(all)
    }

    /// Erases every space of the tenant, and deletes its policy and its tokens. There is no way back.
    ///
    /// The other tokens go first, so that nobody writes meanwhile. The caller's own goes last, so
    /// that an erasure that was cut off can be repeated.
    pub fn erase_tenant(&self) -> Result<TenantReceipt> {
        const ACT: &str = "erase the tenant";
        self.require_admin(ACT)?;
        let (database, tenant) = (&self.engine.0.database, self.id.tenant());
        database.delete_tokens(tenant, &self.actor)?;
        let erase = |space: Self| Self { attempt: None, ..space }.erase(&EraseTarget::All);
        let spaces = self.across(ACT)?.into_iter().map(erase).collect::<Result<_>>()?;
        database.delete_policy(tenant)?;
        database.delete_tokens(tenant, "")?;
        Ok(TenantReceipt { spaces })
    }

    fn across(&self, act: &str) -> Result<Vec<Self>> {
        self.require_admin(act)?;
        let ids = self.engine.0.database.spaces(Some(self.id.tenant()))?;
        ids.iter().map(|id| self.in_space_of(id.user())).collect()
    }

    /// `act` completes "only an admin can …".
    pub(super) fn require_admin(&self, act: &str) -> Result<()> {
        if self.role == Role::Admin {
            return Ok(());
        }
        Err(Error::forbidden(format!("only an admin can {act}; use a token with the admin role")))
    }
}
