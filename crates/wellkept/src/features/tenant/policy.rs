//! A tenant's policy: settings that are kept in the database, and win over those of any process.

use std::{num::NonZero, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Quota;
use crate::{
    api::Space,
    domain::{IdleDays, Result, WritePolicy},
};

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

impl Space {
    /// The tenant's policy. Any role may ask.
    pub fn tenant_policy(&self) -> Result<TenantPolicy> {
        self.engine.0.database.policy(self.id.tenant())
    }

    /// Replaces the tenant's policy. It governs every handle that is made from now on, anywhere.
    pub fn set_tenant_policy(&self, policy: &TenantPolicy) -> Result<()> {
        self.require_admin("set the tenant's policy")?;
        self.engine.0.database.put_policy(self.id.tenant(), policy)
    }

    /// This handle with no quota, for work that frees a full space but may first lengthen a summary.
    pub(crate) fn unmetered(&self) -> Self {
        let mut space = self.clone();
        Arc::make_mut(&mut space.settings).quota = Quota::default();
        space
    }

    /// This handle, with `policy` laid over its settings.
    pub(crate) fn under(mut self, policy: &TenantPolicy) -> Self {
        if *policy != TenantPolicy::default() {
            let settings = Arc::make_mut(&mut self.settings);
            settings.writes = policy.writes.unwrap_or(settings.writes);
            settings.records.log_days = policy.log_days.unwrap_or(settings.records.log_days);
            if let Some(days) = &policy.idle_days {
                settings.upkeep.idle_days = days.clone();
            }
            settings.quota = settings.quota.tightened(policy.quota);
        }
        self
    }
}
