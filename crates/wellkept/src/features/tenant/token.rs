//! Tokens: secrets that decide a caller's tenant, user and role.

use std::{collections::HashMap, fmt};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    api::{Engine, Role, Space, SpaceId},
    domain::{Error, ErrorCode, Id, Moment, Result, check_name, random},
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

/// All that is known of a token, which does not include its secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// A reminder of who has it.
    pub label: Option<String>,
    /// When it was made.
    pub created: Timestamp,
    /// When it stops working.
    pub expires: Option<Timestamp>,
    /// When it was revoked.
    pub revoked: Option<Timestamp>,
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

/// The tokens that only this process knows, by the digests of their secrets.
#[derive(Default)]
pub(crate) struct TemporaryTokens(Mutex<HashMap<[u8; 32], Token>>);

impl Engine {
    /// Makes a token that works on every server with this store. Only a hash of it is kept.
    pub fn create_token(&self, new: &NewToken) -> Result<IssuedToken> {
        let issued = self.issue(new, new_secret())?;
        self.0.database.insert_token(&digest(&issued.secret), &issued.details)?;
        Ok(issued)
    }

    /// Makes a token that is never stored, and so works only with this engine while it lives.
    /// A parent process that must know the `secret` beforehand chooses it at random.
    pub fn create_temporary_token(
        &self,
        new: &NewToken,
        secret: Option<&str>,
    ) -> Result<IssuedToken> {
        if secret.is_some_and(|secret| secret.trim().len() < SHORTEST_SECRET) {
            return Err(Error::invalid(format!(
                "a token needs at least {SHORTEST_SECRET} random characters"
            )));
        }
        let issued = self.issue(new, secret.map_or_else(new_secret, str::to_owned))?;
        self.0.temporary_tokens.0.lock().insert(digest(&issued.secret), issued.details.clone());
        Ok(issued)
    }

    /// A tenant's stored tokens, the oldest first, with those that no longer work.
    pub fn tokens(&self, tenant: &str) -> Result<Vec<Token>> {
        check_name("tenant", tenant)?;
        let mut tokens = self.0.database.tokens(tenant)?;
        tokens.sort_by_key(|token| (token.created, token.id));
        Ok(tokens)
    }

    /// Stops a tenant's token from working, on every server at once. The id may be shortened.
    pub fn revoke_token(&self, tenant: &str, id: &str) -> Result<Token> {
        let range = Id::range(id);
        let mut named = self.tokens(tenant)?;
        named.retain(|token| range.is_some_and(|(low, high)| (low..=high).contains(&token.id)));
        let mut token = named.pop().ok_or_else(|| {
            Error::not_found("no token of this tenant has that id; `token list` shows them")
        })?;
        if !named.is_empty() {
            return Err(Error::invalid("several tokens match; give the whole id"));
        }
        token.revoked.get_or_insert(self.0.clock.now().timestamp());
        self.0.database.update_token(&token)?;
        Ok(token)
    }

    /// The space that a token opens, in its role and under its tenant's policy.
    ///
    /// # Errors
    ///
    /// `unauthenticated` for a token that is unknown, expired or revoked. `forbidden` if it is bound
    /// to one user and `named_user` is another; an admin may name any user of its tenant. `invalid`
    /// if it belongs to an application that names nobody.
    pub fn authenticate(&self, secret: &str, named_user: Option<&str>) -> Result<Space> {
        let refuse = |why: &str| Err(Error::new(ErrorCode::Unauthenticated, why));
        let digest = digest(secret);
        let temporary = self.0.temporary_tokens.0.lock().get(&digest).cloned();
        let found = match temporary {
            Some(token) => Some((token.clone(), self.0.database.policy(&token.tenant)?)),
            None => self.0.database.token_by_digest(&digest)?,
        };
        let Some((token, policy)) = found else {
            return refuse("the token is not known here; `wellkept token create` makes one");
        };
        if token.revoked.is_some() {
            return refuse("the token has been revoked; ask for a new one");
        }
        if token.expires.is_some_and(|expires| expires <= self.0.clock.now().timestamp()) {
            return refuse("the token has expired; ask for a new one");
        }
        let space = Space::new(self.clone(), token.space_for(named_user)?, token.role);
        Ok(Space { actor: token.id.to_string(), ..space.under(&policy) })
    }

    fn issue(&self, new: &NewToken, secret: String) -> Result<IssuedToken> {
        let now = self.0.clock.now();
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
}

impl Token {
    fn space_for(&self, named_user: Option<&str>) -> Result<SpaceId> {
        let (own, is_admin) = (self.user.as_deref(), self.role == Role::Admin);
        match named_user.or(own) {
            // Falling back on one user would mix the memories of all for whom the name was left out.
            _ if self.any_user && named_user.is_none() && !is_admin => Err(Error::invalid(
                "this token serves many users; name one in the Wellkept-User header",
            )),
            user if user != own && !self.any_user && !is_admin => Err(Error::forbidden(
                "this token is bound to another user; one made with --any-user may name the user",
            )),
            Some(user) => SpaceId::new(&self.tenant, user),
            None => SpaceId::shared(&self.tenant),
        }
    }
}

/// 192 random bits, in letters and digits so that a double click selects all of it.
fn new_secret() -> String {
    format!("{PREFIX}{:016x}{:016x}{:016x}", random(), random(), random())
}

fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret.trim()).into()
}
