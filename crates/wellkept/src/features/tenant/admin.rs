//! What an admin does across the spaces of one tenant.

use serde::{Deserialize, Serialize};

use crate::{
    domain::{AccessAction, Error, Result, Role, SpaceId, TenantPolicy},
    features::{
        Context, access, clean_up,
        erase::{self, EraseTarget, Receipt},
        review::{self, ReviewItem},
        sync,
    },
    store::{Erasure, Revoked, SpaceStore},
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

pub(crate) fn in_space_of(cx: &Context, user: Option<&str>) -> Result<Context> {
    if user.is_some() || !cx.caller.may_curate() {
        cx.caller.require_admin("use another space")?;
    }
    let space = SpaceId::of(cx.caller.space.tenant(), user)?;
    access::record_entry(cx, user)?;
    Ok(cx.with(|caller| caller.space = space))
}

pub(crate) fn set_tenant_policy(cx: &Context, policy: &TenantPolicy) -> Result<()> {
    cx.caller.require_admin("set the tenant's policy")?;
    access::record(
        cx,
        AccessAction::PolicyChanged,
        None,
        serde_json::to_string(policy).ok().as_deref(),
    )?;
    cx.services.database.put_policy(cx.caller.space.tenant(), policy)
}

pub(crate) fn users(cx: &Context) -> Result<Vec<String>> {
    let caller = &cx.caller;
    caller.require_person("list users")?;
    let spaces = match caller.admission.any_user || caller.role == Role::Admin {
        true => cx.services.database.spaces(Some(caller.space.tenant()))?,
        false => vec![caller.space.clone()],
    };
    Ok(spaces.iter().filter_map(SpaceId::user).map(Into::into).collect())
}

pub(crate) fn tenant_spaces(cx: &Context) -> Result<Vec<SpaceSummary>> {
    let summarise = |space: Context| {
        space.read(|tx| {
            let holdings = tx.holdings;
            Ok(SpaceSummary {
                user: space.caller.space.user().map(str::to_owned),
                memories: holdings.memories,
                bytes: holdings.bytes,
                awaiting_review: tx.count_open_flags()?,
            })
        })
    };
    across(cx, "list the tenant's spaces")?.into_iter().map(summarise).collect()
}

pub(crate) fn tenant_review(cx: &Context) -> Result<Vec<SpaceReview>> {
    let mut all = Vec::new();
    for space in across(cx, "review across the tenant")? {
        let user = space.caller.space.user().map(str::to_owned);
        let items = space.read(|tx| review::review(tx, &space.caller))?;
        if !items.is_empty() {
            access::record_entry(cx, user.as_deref())?;
        }
        all.extend(items.into_iter().map(|item| SpaceReview { user: user.clone(), item }));
    }
    all.sort_by_key(|review| review.item.created);
    Ok(all)
}

pub(crate) fn erase_tenant(cx: &Context) -> Result<TenantReceipt> {
    const ACT: &str = "erase the tenant";
    cx.caller.require_admin(ACT)?;
    let (database, caller) = (&cx.services.database, &cx.caller);
    access::record(cx, AccessAction::Erased, None, Some("the tenant"))?;
    database.delete_tokens(caller.space.tenant(), &caller.actor)?;
    let (mut spaces, clean_up) = clean_up::with_clean_up(&cx.services, || {
        let erase =
            |space| erase::erase_rows(&Context { attempt: None, ..space }, &EraseTarget::All);
        let receipts: Vec<_> = across(cx, ACT)?.into_iter().map(erase).collect::<Result<_>>()?;
        let erasure =
            Erasure::new(&SpaceId::shared(caller.space.tenant())?, caller.now().timestamp());
        database.revoke(&Erasure { revoked: Some(Revoked::Tenant), ..erasure })?;
        Ok(receipts)
    })?;
    spaces.iter_mut().for_each(|receipt| receipt.clean_up = clean_up.clone());
    Ok(TenantReceipt { spaces })
}

pub(crate) fn remove_user(cx: &Context, user: &str) -> Result<Receipt> {
    cx.caller.require_admin("remove a user")?;
    let (services, database) = (&cx.services, cx.services.database.as_ref());
    let id = &SpaceId::new(cx.caller.space.tenant(), user)?;
    let has_token =
        database.tokens(id.tenant())?.iter().any(|token| token.user.as_deref() == Some(user));
    if !has_token && !(SpaceStore { database, id }).exists()? {
        return Err(Error::not_found("the tenant has no such user; `GET /v1/users` lists them"));
    }
    access::record(cx, AccessAction::UserRemoved, Some(user), None)?;
    // An ordinary erasure goes first, since that is what reaches the user's other machines.
    let theirs = Context { attempt: None, ..cx.with(|caller| caller.space = id.clone()) };
    let mut receipt = sync::erase(&theirs, &EraseTarget::All)?;
    let (id, mut clean_up) = clean_up::with_clean_up(services, || {
        let removal = Erasure::removal(id, &database.erasures()?, cx.caller.now().timestamp());
        clean_up::remove_user(services, database, &removal).map(|()| removal.id)
    })?;
    receipt.clean_up.notes.retain(|note| !clean_up.notes.contains(note));
    clean_up.notes.append(&mut receipt.clean_up.notes);
    clean_up.complete &= receipt.clean_up.complete;
    Ok(Receipt { id, clean_up, ..receipt })
}

fn across(cx: &Context, act: &str) -> Result<Vec<Context>> {
    cx.caller.require_admin(act)?;
    let ids = cx.services.database.spaces(Some(cx.caller.space.tenant()))?;
    Ok(ids.into_iter().map(|id| cx.with(|caller| caller.space = id)).collect())
}
