//! Writes that happen once, however often they are sent.
//!
//! The key is taken inside the write's own transaction, under the space's lock. So either both are
//! committed or neither is, and of two that race the second is rolled back. The reply is known only
//! afterwards and is kept in a second step.

use std::{sync::Arc, thread, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::Context;
use crate::{
    domain::{Error, Result, check_name, random},
    store::{Access, Attempt},
};

/// How long a key stays taken. It is far longer than any client goes on retrying.
pub(crate) const KEY_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// A repeat waits for the first try's reply this many times, for five seconds in all.
const LOOKS: u32 = 100;
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) fn once<Reply: Serialize + DeserializeOwned>(
    cx: &Context,
    key: &str,
    request: &[u8],
    work: impl FnOnce(Context) -> Result<Reply>,
) -> Result<Reply> {
    let attempt = Arc::new(attempt(cx, key, request)?);
    if let Some(reply) = earlier_reply(cx, &attempt)? {
        return Ok(reply);
    }
    let outcome = work(Context { attempt: Some(attempt.clone()), ..cx.clone() });
    // Even a success may be the loser of a race, since some work reports failures in its reply.
    if let Some(reply) = earlier_reply(cx, &attempt)? {
        return Ok(reply);
    }
    let reply = outcome?;
    if let Err(error) = keep_reply(cx, &attempt, &reply) {
        tracing::warn!(%error, "a write succeeded, but its reply was not kept for a repeat");
    }
    Ok(reply)
}

/// The reply that was kept for `key`; `None` if the key is free.
pub(super) fn reply_to<Reply: DeserializeOwned>(
    cx: &Context,
    key: &str,
    request: &[u8],
) -> Result<Option<Reply>> {
    earlier_reply(cx, &attempt(cx, key, request)?)
}

fn attempt(cx: &Context, key: &str, request: &[u8]) -> Result<Attempt> {
    check_name("idempotency key", key)?;
    let now = cx.caller.now().timestamp();
    Ok(Attempt {
        // A person's reply may show what an agent must not see, so roles do not share keys.
        name: labelled_digest(cx.caller.role.as_str(), key.as_bytes()),
        digest: labelled_digest(cx.caller.project.as_deref().unwrap_or_default(), request),
        number: random().cast_signed(),
        at: now,
        horizon: now.checked_sub(KEY_LIFE).unwrap_or(Timestamp::MIN),
    })
}

/// The reply of another try that has taken the key; `None` if none has.
fn earlier_reply<Reply: DeserializeOwned>(
    cx: &Context,
    attempt: &Attempt,
) -> Result<Option<Reply>> {
    for _ in 0..LOOKS {
        let holder = cx.read(|tx| tx.holder(attempt))?;
        let Some(holder) = holder.filter(|holder| holder.number != attempt.number) else {
            return Ok(None);
        };
        if !holder.same_request {
            return Err(Error::conflict(
                "this idempotency key was used for a different request; use a new key for each",
            ));
        }
        if holder.withdrawn {
            return Err(Error::conflict(
                "this write was already made, and its reply went with a later erasure",
            ));
        }
        if let Some(reply) = holder.reply {
            let damaged = |cause| Error::damaged("an unreadable reply").caused_by(cause);
            return serde_json::from_str(&reply).map(Some).map_err(damaged);
        }
        thread::sleep(PAUSE);
    }
    Err(Error::conflict(
        "this write was already made and is not repeated, but it has no reply: it is still \
         running or was cut off; read what is stored",
    ))
}

fn keep_reply(cx: &Context, attempt: &Attempt, reply: &impl Serialize) -> Result<()> {
    // Work that changed nothing, such as a reader's, has taken no key and must not begin a write.
    if cx.read(|tx| tx.holder(attempt))?.is_none() {
        return Ok(());
    }
    let reply = serde_json::to_string(reply)
        .map_err(|cause| Error::invalid("the reply is not JSON").caused_by(cause))?;
    let mut tx = cx.store().begin(Access::Write)?;
    tx.keep_reply(attempt, &reply)?;
    tx.commit()
}

/// No label holds a zero byte, so no two pairs run together in the same way.
fn labelled_digest(label: &str, bytes: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(label).chain_update([0]).chain_update(bytes).finalize().into()
}
