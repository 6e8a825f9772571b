//! Sessions: secrets that stand for a credential in one browser, and for nothing else.

use jiff::{SignedDuration, Timestamp};

use super::{
    admit::{Credential, unauthenticated},
    token::{digest, new_secret},
};
use crate::{
    domain::{Error, Result, SpaceId},
    features::Services,
    store::{Proof, Session},
};

const LONGEST_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Returns the secret of a new session, and when it runs out. That is never after its credential does.
pub(crate) fn open_session(
    services: &Services,
    credential: &Credential,
) -> Result<(String, Timestamp)> {
    let (space, proof, ends) = match credential {
        Credential::Token(secret) => {
            let found = services.database.token_by_digest(&digest(secret))?;
            let (token, _) = found.ok_or_else(|| unauthenticated("the token is not known here"))?;
            let space = SpaceId::of(&token.tenant, token.user.as_deref())?;
            (space, Proof::Token { id: token.id }, token.expires)
        }
        Credential::SignOn { space, role, is_curator, expires } => {
            (space.clone(), Proof::SignOn { role: *role, is_curator: *is_curator }, Some(*expires))
        }
        Credential::Invitation(space) => (space.clone(), Proof::Invitation, None),
        Credential::Session(_) => return Err(Error::invalid("a session cannot open another")),
    };
    let (secret, now) = (new_secret(), services.clock.now().timestamp());
    let expires = ends.unwrap_or(Timestamp::MAX).min(now + LONGEST_LIFE);
    services.database.insert_session(&digest(&secret), &Session { space, expires, proof }, now)?;
    Ok((secret, expires))
}

pub(crate) fn close_session(services: &Services, secret: &str) -> Result<()> {
    services.database.delete_session(&digest(secret))
}
