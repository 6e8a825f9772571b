//! Letting a caller in: which space a token, a single sign-on or a session opens, and in which role.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::token::digest;
use crate::{
    domain::{Error, ErrorCode, Id, Result, Role, SpaceId, TenantPolicy, Token},
    features::{Context, Services, access},
    policy::{Admission, Caller, Request},
    store::{Proof, Session},
};

/// How far behind a token's last use may be. Noting each one would make every read a write.
const USE_NOTED_EVERY: SignedDuration = SignedDuration::from_secs(60);

/// What a caller shows.
#[derive(Clone)]
pub enum Credential {
    /// The secret of a token.
    Token(String),
    /// What an issuer that the server trusts has said of them.
    SignOn {
        /// Their own space.
        space: SpaceId,
        /// What they may do.
        role: Role,
        /// Whether they may also write the shared space.
        is_curator: bool,
        /// Until when the issuer vouches for that.
        expires: Timestamp,
    },
    /// The link that a server printed for the owner of this space.
    Invitation(SpaceId),
    /// The secret of a session, which stands for one of the others.
    Session(String),
}

pub(crate) fn admit(
    services: &Arc<Services>,
    credential: &Credential,
    named_user: Option<&str>,
    request: Option<Arc<Request>>,
) -> Result<Context> {
    let (mut caller, lapse) = identify(services, credential)?;
    caller.admission.request = request;
    let mut cx = Context::new(services.clone(), caller);
    match lapse.map_or_else(|| space_for(&cx.caller, named_user), |why| Err(unauthenticated(why))) {
        Ok(space) => cx.caller.space = space,
        Err(error) if error.code() == ErrorCode::Invalid => return Err(error),
        Err(error) => {
            let is_name = |user: &&str| SpaceId::new(cx.caller.space.tenant(), user).is_ok();
            access::note_refusal(&cx, named_user.filter(is_name));
            return Err(error);
        }
    }
    if cx.caller.role == Role::Admin {
        access::record_entry(&cx, cx.caller.space.user())?;
    }
    Ok(cx)
}

/// A caller in their own space, and why their token no longer works, if it does not.
type Identified = (Caller, Option<&'static str>);

fn identify(services: &Services, credential: &Credential) -> Result<Identified> {
    match credential {
        Credential::Token(secret) => holder_of_secret(services, secret),
        Credential::Session(secret) => holder_of_session(services, secret),
        Credential::SignOn { space, role, is_curator, .. } => {
            let mut caller = visitor(services, space, *role)?;
            caller.actor = format!("sso:{}", Id::derived(space.owner()));
            caller.admission.is_curator = *is_curator;
            Ok((caller, None))
        }
        Credential::Invitation(space) => {
            let role = if space.user().is_some() { Role::Person } else { Role::Admin };
            Ok((Caller { actor: "console".into(), ..visitor(services, space, role)? }, None))
        }
    }
}

/// A caller who comes through a server with no token.
fn visitor(services: &Services, space: &SpaceId, role: Role) -> Result<Caller> {
    let mut caller =
        services.caller(space.clone(), role, &services.database.policy(space.tenant())?);
    caller.admission.is_at_store = false;
    Ok(caller)
}

fn holder_of_session(services: &Services, secret: &str) -> Result<Identified> {
    let ended = || unauthenticated("your session has ended; sign in again");
    let session = services.database.session(&digest(secret), services.clock.now().timestamp())?;
    let Session { space, expires, proof } = session.ok_or_else(ended)?;
    match proof {
        Proof::Token { id } => {
            holder_of(services, services.database.token_by_id(id)?.ok_or_else(ended)?, false)
        }
        Proof::SignOn { role, is_curator } => {
            identify(services, &Credential::SignOn { space, role, is_curator, expires })
        }
        Proof::Invitation => identify(services, &Credential::Invitation(space)),
    }
}

fn holder_of_secret(services: &Services, secret: &str) -> Result<Identified> {
    let digest = digest(secret);
    let temporary = services.temporary_tokens.lock().get(&digest).cloned();
    let is_at_store = temporary.is_some();
    let found = match temporary {
        Some(token) => Some((token.clone(), services.database.policy(&token.tenant)?)),
        None => services.database.token_by_digest(&digest)?,
    };
    let found = found.ok_or_else(|| {
        unauthenticated("the token is not known here; `wellkept token create` makes one")
    })?;
    holder_of(services, found, is_at_store)
}

fn holder_of(
    services: &Services,
    (token, policy): (Token, TenantPolicy),
    is_at_store: bool,
) -> Result<Identified> {
    let now = services.clock.now().timestamp();
    let lapse = match (token.revoked, token.expires) {
        (Some(_), _) => Some("the token has been revoked; ask for a new one"),
        (_, Some(expires)) if expires <= now => Some("the token has expired; ask for a new one"),
        _ => None,
    };
    if lapse.is_none()
        && !is_at_store
        && token.last_used.is_none_or(|last| now.duration_since(last) >= USE_NOTED_EVERY)
        && let Err(error) = services.database.touch_token(token.id, now)
    {
        tracing::debug!(%error, "noting a token's use put off");
    }
    let caller =
        services.caller(SpaceId::of(&token.tenant, token.user.as_deref())?, token.role, &policy);
    // An application's token is nobody's own, whatever user it was made under.
    let (holder, any_user) = (token.user.filter(|_| !token.any_user), token.any_user);
    let admission =
        Admission { is_at_store, holder, any_user, is_curator: token.curator, request: None };
    Ok((Caller { actor: token.id.to_string(), admission, ..caller }, lapse))
}

fn space_for(caller: &Caller, named_user: Option<&str>) -> Result<SpaceId> {
    let (own, any_user, is_admin) =
        (caller.space.user(), caller.admission.any_user, caller.role == Role::Admin);
    match named_user.or(own) {
        // Falling back on one user would mix the memories of all for whom the name was left out.
        _ if any_user && named_user.is_none() && !is_admin => Err(Error::invalid(
            "this token serves many users; name one in the Wellkept-User header",
        )),
        user if user != own && !any_user && !is_admin => Err(Error::forbidden(
            "this token is bound to another user; one made with --any-user may name the user",
        )),
        user => SpaceId::of(caller.space.tenant(), user),
    }
}

pub(super) fn unauthenticated(why: &str) -> Error {
    Error::new(ErrorCode::Unauthenticated, why)
}
