//! Tokens: secrets that decide a caller's tenant, user and role.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    domain::{Error, ErrorCode, Id, Moment, Result, Role, SpaceId, Token, check_name, random},
    features::Services,
    policy::Caller,
    store::{Erasure, Revoked},
};

/// Begins every secret, so that the secret guard and other scanners know one when they see it.
const PREFIX: &str = "wkt_";

/// A secret that its maker chooses must be too long to guess, as the hash is a fast one.
const SHORTEST_SECRET: usize = 32;

/// What a new token is for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewToken {
    /// The space that it opens.
    pub space: SpaceId,
    /// What its holder may do.
    pub role: Role,
    /// It belongs to an application, which names any user of the tenant with each request.
    pub any_user: bool,
    /// When it stops working. A bare date lasts to the end of that day.
    pub expires: Option<Moment>,
    /// A reminder of who has it.
    pub label: Option<String>,
}

impl NewToken {
    /// A token for one space that never expires.
    pub fn new(space: SpaceId, role: Role) -> Self {
        Self { space, role, any_user: false, expires: None, label: None }
    }
}

/// A new token, with the only copy of its secret.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IssuedToken {
    /// What its holder sends.
    #[serde(rename = "token")]
    pub secret: String,
    /// What it is for.
    #[serde(flatten)]
    pub details: Token,
}

impl fmt::Debug for IssuedToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IssuedToken").field("details", &self.details).finish_non_exhaustive()
    }
}

pub(crate) fn create_token(services: &Services, new: &NewToken) -> Result<IssuedToken> {
    let issued = issue(services, new, new_secret())?;
    services.database.insert_token(&digest(&issued.secret), &issued.details)?;
    Ok(issued)
}

pub(crate) fn create_temporary_token(
    services: &Services,
    new: &NewToken,
    secret: Option<&str>,
) -> Result<IssuedToken> {
    if secret.is_some_and(|secret| secret.trim().len() < SHORTEST_SECRET) {
        return Err(Error::invalid(format!(
            "a token needs at least {SHORTEST_SECRET} random characters"
        )));
    }
    let issued = issue(services, new, secret.map_or_else(new_secret, str::to_owned))?;
    services.temporary_tokens.lock().insert(digest(&issued.secret), issued.details.clone());
    Ok(issued)
}

pub(crate) fn tokens(services: &Services, tenant: &str) -> Result<Vec<Token>> {
    check_name("tenant", tenant)?;
    let mut tokens = services.database.tokens(tenant)?;
    tokens.sort_by_key(|token| (token.created, token.id));
    Ok(tokens)
}

pub(crate) fn revoke_token(services: &Services, tenant: &str, id: &str) -> Result<Token> {
    let range = Id::range(id);
    let mut named = tokens(services, tenant)?;
    named.retain(|token| range.is_some_and(|(low, high)| (low..=high).contains(&token.id)));
    let mut token = named.pop().ok_or_else(|| {
        Error::not_found("no token of this tenant has that id; `token list` shows them")
    })?;
    if !named.is_empty() {
        return Err(Error::invalid("several tokens match; give the whole id"));
    }
    let now = *token.revoked.get_or_insert(services.clock.now().timestamp());
    // It is recorded as an erasure, so that restoring a backup does not undo it.
    let erasure = Erasure::new(&SpaceId::shared(tenant)?, now);
    let copies = services.database.copies()?;
    services
        .database
        .revoke(&Erasure { revoked: Some(Revoked::Token(token.id)), ..erasure }, true)?;
    copies.map_or(Ok(()), |copies| copies.save_register())?;
    Ok(token)
}

pub(crate) fn authenticate(
    services: &Services,
    secret: &str,
    named_user: Option<&str>,
) -> Result<Caller> {
    let refuse = |why: &str| Err(Error::new(ErrorCode::Unauthenticated, why));
    let digest = digest(secret);
    let temporary = services.temporary_tokens.lock().get(&digest).cloned();
    let is_at_store = temporary.is_some();
    let found = match temporary {
        Some(token) => Some((token.clone(), services.database.policy(&token.tenant)?)),
        None => services.database.token_by_digest(&digest)?,
    };
    let Some((token, policy)) = found else {
        return refuse("the token is not known here; `wellkept token create` makes one");
    };
    if token.revoked.is_some() {
        return refuse("the token has been revoked; ask for a new one");
    }
    if token.expires.is_some_and(|expires| expires <= services.clock.now().timestamp()) {
        return refuse("the token has expired; ask for a new one");
    }
    let caller = services.caller(space_for(&token, named_user)?, token.role, &policy);
    Ok(Caller { actor: token.id.to_string(), is_at_store, any_user: token.any_user, ..caller })
}

fn issue(services: &Services, new: &NewToken, secret: String) -> Result<IssuedToken> {
    let now = services.clock.now();
    let expires = new.expires.map(|moment| moment.end(now.time_zone()).timestamp());
    if expires.is_some_and(|expires| expires <= now.timestamp()) {
        return Err(Error::invalid("that expiry has already passed; give a later one"));
    }
    new.label.as_deref().map_or(Ok(()), |label| check_name("label", label))?;
    let details = Token {
        id: Id::random(),
        tenant: new.space.tenant().to_owned(),
        user: new.space.user().map(str::to_owned),
        role: new.role,
        any_user: new.any_user,
        label: new.label.clone(),
        created: now.timestamp(),
        expires,
        revoked: None,
    };
    Ok(IssuedToken { secret, details })
}

fn space_for(token: &Token, named_user: Option<&str>) -> Result<SpaceId> {
    let (own, is_admin) = (token.user.as_deref(), token.role == Role::Admin);
    match named_user.or(own) {
        // Falling back on one user would mix the memories of all for whom the name was left out.
        _ if token.any_user && named_user.is_none() && !is_admin => Err(Error::invalid(
            "this token serves many users; name one in the Wellkept-User header",
        )),
        user if user != own && !token.any_user && !is_admin => Err(Error::forbidden(
            "this token is bound to another user; one made with --any-user may name the user",
        )),
        user => SpaceId::of(&token.tenant, user),
    }
}

/// 192 random bits, in letters and digits so that a double click selects all of it.
fn new_secret() -> String {
    format!("{PREFIX}{:016x}{:016x}{:016x}", random(), random(), random())
}

fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret.trim()).into()
}
