//! Letting a caller in: which space a token or a single sign-on opens, and in which role.

use std::sync::Arc;

use jiff::SignedDuration;

use super::token::digest;
use crate::{
    domain::{Error, ErrorCode, Id, Result, Role, SpaceId},
    features::{Context, Services, access},
    policy::{Admission, Caller, Request},
};

/// How far behind a token's last use may be. Noting each one would make every read a write.
const USE_NOTED_EVERY: SignedDuration = SignedDuration::from_secs(60);

/// What a caller shows.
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
    },
}

pub(crate) fn admit(
    services: &Arc<Services>,
    credential: &Credential,
    named_user: Option<&str>,
    request: Option<Arc<Request>>,
) -> Result<Context> {
    let (mut caller, lapse) = match credential {
        Credential::Token(secret) => holder_of(services, secret)?,
        Credential::SignOn { space, role, is_curator } => {
            let caller =
                services.caller(space.clone(), *role, &services.database.policy(space.tenant())?);
            let admission =
                Admission { is_at_store: false, is_curator: *is_curator, ..caller.admission };
            (
                Caller {
                    actor: format!("sso:{}", Id::derived(space.owner())),
                    admission,
                    ..caller
                },
                None,
            )
        }
    };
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

/// The holder of a token in their own space, and why the token no longer works, if it does not.
fn holder_of(services: &Services, secret: &str) -> Result<(Caller, Option<&'static str>)> {
    let (digest, now) = (digest(secret), services.clock.now().timestamp());
    let temporary = services.temporary_tokens.lock().get(&digest).cloned();
    let is_at_store = temporary.is_some();
    let found = match temporary {
        Some(token) => Some((token.clone(), services.database.policy(&token.tenant)?)),
        None => services.database.token_by_digest(&digest)?,
    };
    let (token, policy) = found.ok_or_else(|| {
        unauthenticated("the token is not known here; `wellkept token create` makes one")
    })?;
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

fn unauthenticated(why: &str) -> Error {
    Error::new(ErrorCode::Unauthenticated, why)
}
