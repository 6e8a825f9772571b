//! Tokens: secrets that decide a caller's tenant, user and role.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    domain::{AccessAction, Error, Id, Moment, Result, Role, SpaceId, Token, check_name, random},
    features::{Context, Services, access, clean_up},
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
    /// Its holder, who must be a person, may also write the tenant's shared space.
    pub curator: bool,
    /// When it stops working. A bare date lasts to the end of that day.
    pub expires: Option<Moment>,
    /// A reminder of who has it.
    pub label: Option<String>,
}

impl NewToken {
    /// A token for one space that never expires.
    pub fn new(space: SpaceId, role: Role) -> Self {
        Self { space, role, any_user: false, curator: false, expires: None, label: None }
    }
}

/// A new token, with the only copy of its secret.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

pub(crate) fn create_token(cx: &Context, new: &NewToken) -> Result<IssuedToken> {
    cx.caller.require_admin("make a token")?;
    if new.space.tenant() != cx.caller.space.tenant() {
        return Err(Error::forbidden("an admin makes tokens only for their own tenant"));
    }
    let issued = issue(&cx.services, new, new_secret())?;
    let detail = format!("{} {}", issued.details.id, new.role);
    access::record(cx, AccessAction::TokenCreated, new.space.user(), Some(&detail))?;
    cx.services.database.insert_token(&digest(&issued.secret), &issued.details)?;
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

pub(crate) fn tokens(cx: &Context) -> Result<Vec<Token>> {
    cx.caller.require_admin("list tokens")?;
    let mut tokens = cx.services.database.tokens(cx.caller.space.tenant())?;
    tokens.sort_by_key(|token| (token.created, token.id));
    Ok(tokens)
}

pub(crate) fn revoke_token(cx: &Context, id: &str) -> Result<Token> {
    let (services, range, mut named) = (&cx.services, Id::range(id), tokens(cx)?);
    named.retain(|token| range.is_some_and(|(low, high)| (low..=high).contains(&token.id)));
    let mut token = named.pop().ok_or_else(|| {
        Error::not_found("no token of this tenant has that id; `token list` shows them")
    })?;
    if !named.is_empty() {
        return Err(Error::invalid("several tokens match; give the whole id"));
    }
    let now = *token.revoked.get_or_insert(services.clock.now().timestamp());
    // It is recorded as an erasure, so that restoring a backup does not undo it.
    let erasure = Erasure::new(&SpaceId::shared(&token.tenant)?, now);
    let copies = services.database.copies()?;
    services.database.revoke(&Erasure { revoked: Some(Revoked::Token(token.id)), ..erasure })?;
    access::note(cx, AccessAction::TokenRevoked, token.user.as_deref(), Some(token.id.as_str()));
    copies.map_or(Ok(()), |copies| copies.save_register())?;
    if services.database.keyring().vault.is_some() {
        clean_up::finish_erasures(services)?;
    }
    Ok(token)
}

fn issue(services: &Services, new: &NewToken, secret: String) -> Result<IssuedToken> {
    let now = services.clock.now();
    let expires = new.expires.map(|moment| moment.end(now.time_zone()).timestamp());
    if expires.is_some_and(|expires| expires <= now.timestamp()) {
        return Err(Error::invalid("that expiry has already passed; give a later one"));
    }
    if new.curator && (new.role < Role::Person || new.any_user) {
        return Err(Error::invalid(
            "a curator is one person; give the role person, and not any user",
        ));
    }
    new.label.as_deref().map_or(Ok(()), |label| check_name("label", label))?;
    let details = Token {
        id: Id::random(),
        tenant: new.space.tenant().to_owned(),
        user: new.space.user().map(str::to_owned),
        role: new.role,
        any_user: new.any_user,
        curator: new.curator,
        label: new.label.clone(),
        created: now.timestamp(),
        expires,
        revoked: None,
        last_used: None,
    };
    Ok(IssuedToken { secret, details })
}

/// 192 random bits, in letters and digits so that a double click selects all of it.
pub(super) fn new_secret() -> String {
    format!("{PREFIX}{:016x}{:016x}{:016x}", random(), random(), random())
}

pub(super) fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret.trim()).into()
}
