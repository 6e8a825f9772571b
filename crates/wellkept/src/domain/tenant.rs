//! What belongs to a tenant and not to one space: its policy, its quota and its tokens.

use std::{num::NonZero, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Id, IdleDays, Role, Settings, WritePolicy};

/// What a tenant's admins have decided for all its spaces. Whatever is left out is as the settings
/// of each process have it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TenantPolicy {
    /// What happens to an agent's writes.
    pub writes: Option<WritePolicy>,
    /// How long each kind may go unused. A kind that is left out of it has its default.
    pub idle_days: Option<IdleDays>,
    /// For how many days the audit trail and the statistics are kept.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u16>, minimum = 1))]
    pub log_days: Option<NonZero<u16>>,
    /// How much each space may hold. It can lower the quota in the settings, and not raise it.
    pub quota: Quota,
}

/// The most that a space may have in use, pending included. What is archived does not count, so
/// forgetting makes room. By default there is no quota.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Quota {
    /// Memories and files.
    pub memories: Option<usize>,
    /// Their texts and details, and the open tasks, together.
    pub bytes: Option<usize>,
}

impl TenantPolicy {
    /// `settings` as they apply to the tenant's spaces.
    pub(crate) fn over(&self, settings: &Arc<Settings>) -> Arc<Settings> {
        let mut shared = settings.clone();
        if *self != Self::default() {
            let Settings { writes, records, upkeep, quota, .. } = Arc::make_mut(&mut shared);
            let least = |one: Option<usize>, other| one.into_iter().chain(other).min();
            *writes = self.writes.unwrap_or(*writes);
            records.log_days = self.log_days.unwrap_or(records.log_days);
            upkeep.idle_days = self.idle_days.as_ref().unwrap_or(&upkeep.idle_days).clone();
            quota.memories = least(quota.memories, self.quota.memories);
            quota.bytes = least(quota.bytes, self.quota.bytes);
        }
        shared
    }
}

/// All that is known of a token, which does not include its secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Token {
    /// Names it, in the audit trail too.
    pub id: Id,
    /// The tenant that it is confined to.
    pub tenant: String,
    /// Whose space it opens; `None` for the shared one.
    pub user: Option<String>,
    /// What its holder may do.
    pub role: Role,
    /// Its holder names the user with each request.
    #[serde(default)]
    pub any_user: bool,
    /// Its holder may also write the tenant's shared space.
    #[serde(default)]
    pub curator: bool,
    /// A reminder of who has it.
    pub label: Option<String>,
    /// When it was made.
    pub created: Timestamp,
    /// When it stops working.
    pub expires: Option<Timestamp>,
    /// When it was revoked.
    pub revoked: Option<Timestamp>,
    /// When it was last used, to within a minute.
    pub last_used: Option<Timestamp>,
}
