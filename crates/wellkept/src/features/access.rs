//! The record of access: who reached whose memory, who was refused, and who changed who may.

use std::collections::{HashMap, hash_map::Entry};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Context, audit};
use crate::{
    domain::{AccessAction, AccessEntry, Moment, Result},
    store::{Access, AccessPosition},
};

/// A process records one caller's refusals on one route at most this often, so nobody can fill the disk.
const REFUSALS_EVERY: SignedDuration = SignedDuration::from_secs(60);

/// When each caller's last refusal on each route was recorded.
#[derive(Default)]
pub(crate) struct Refusals(Mutex<HashMap<[String; 4], Timestamp>>);

/// Which entries [`Space::tenant_audit`](crate::Space::tenant_audit) returns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AccessFilter {
    /// Only those that concern this user.
    pub user: Option<String>,
    /// Only those from this time on.
    pub since: Option<Moment>,
    /// At most this many: 50 by default, and never more than 1,000.
    pub limit: Option<usize>,
    /// Go on from the `next` of an earlier page.
    pub after: Option<String>,
}

/// A page of a tenant's record of access, the newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AccessPage {
    /// The entries.
    pub entries: Vec<AccessEntry>,
    /// If there are more, the value for [`AccessFilter::after`].
    pub next: Option<String>,
}

/// Records what is about to be done. If that fails, it must not be done.
pub(crate) fn record(
    cx: &Context,
    action: AccessAction,
    user: Option<&str>,
    detail: Option<&str>,
) -> Result<()> {
    insert(cx, entry(cx, action, user, detail), Access::Write)
}

/// Records what has been done, and cannot be taken back.
pub(crate) fn note(cx: &Context, action: AccessAction, user: Option<&str>, detail: Option<&str>) {
    if let Err(error) = record(cx, action, user, detail) {
        tracing::warn!(%error, %action, "the record of access lacks an entry");
    }
}

/// Records a read of `user`'s space, unless it is the caller's own or the shared one.
pub(crate) fn record_entry(cx: &Context, user: Option<&str>) -> Result<()> {
    let is_anothers = user.is_some() && user != cx.caller.admission.holder.as_deref();
    if is_anothers { record(cx, AccessAction::Entered, user, None) } else { Ok(()) }
}

/// Whoever runs the store can export even from a full disk, and could read its file anyway.
pub(crate) fn record_export(cx: &Context) -> Result<()> {
    let entry = entry(cx, AccessAction::Exported, cx.caller.space.user(), None);
    match cx.caller.admission.is_at_store {
        true => insert(cx, entry, Access::BestEffort).or(Ok(())),
        false => insert(cx, entry, Access::Write),
    }
}

pub(crate) fn note_refusal(cx: &Context, user: Option<&str>) {
    if cx.caller.admission.is_at_store {
        return;
    }
    let AccessEntry { at, actor, by, detail, .. } = entry(cx, AccessAction::Refused, user, None);
    let refusal = [
        cx.caller.space.tenant().into(),
        actor,
        by.unwrap_or_default(),
        detail.unwrap_or_default(),
    ];
    let mut recent = cx.services.refusals.0.lock();
    recent.retain(|_, last| at.duration_since(*last) < REFUSALS_EVERY);
    if let Entry::Vacant(first) = recent.entry(refusal) {
        first.insert(at);
        drop(recent);
        note(cx, AccessAction::Refused, user, None);
    }
}

fn entry(
    cx: &Context,
    action: AccessAction,
    user: Option<&str>,
    detail: Option<&str>,
) -> AccessEntry {
    let (caller, admission) = (&cx.caller, &cx.caller.admission);
    let request = admission.request.as_deref();
    AccessEntry {
        at: caller.now().timestamp(),
        action,
        actor: if admission.is_at_store { "operator".into() } else { caller.actor.clone() },
        by: admission.holder.clone(),
        user: user.map(Into::into),
        detail: detail.or(request.map(|request| &*request.route)).map(Into::into),
        request: request.map(|request| request.id.clone()),
    }
}

fn insert(cx: &Context, entry: AccessEntry, access: Access) -> Result<()> {
    cx.services.database.insert_access(cx.caller.space.tenant(), &entry, access)
}

pub(crate) fn tenant_audit(cx: &Context, filter: &AccessFilter) -> Result<AccessPage> {
    cx.caller.require_admin("read the tenant's record of access")?;
    let after = filter
        .after
        .as_deref()
        .map(|after| AccessPosition::parse(after).ok_or_else(audit::bad_cursor));
    let since = filter
        .since
        .map_or(Timestamp::MIN, |since| since.start(cx.caller.now().time_zone()).timestamp());
    let (tenant, user, range) =
        (cx.caller.space.tenant(), filter.user.as_deref(), (since, after.transpose()?));
    let (entries, next) = audit::page(filter.limit, |limit| {
        cx.services.database.accesses(tenant, user, range, limit)
    })?;
    Ok(AccessPage { entries, next })
}

/// Drops the tenant's entries that are older than both its policy and the operator keep.
pub(super) fn trim(cx: &Context) -> Result<()> {
    let records = &cx.caller.settings.records;
    let kept =
        SignedDuration::from_hours(i64::from(records.log_days.max(records.access_days).get()) * 24);
    let cutoff = cx.caller.now().timestamp().checked_sub(kept).unwrap_or(Timestamp::MIN);
    cx.services.database.trim_accesses(cx.caller.space.tenant(), cutoff)
}
