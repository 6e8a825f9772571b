//! Giving records that are in use longer to live.

use serde::{Deserialize, Serialize};

use super::Context;
use crate::{
    commit::Renew,
    domain::{Error, Id, Kind, Moment, Result, Status},
};

/// As many as a page holds.
const MOST_RENEWED: usize = 1000;

/// Records that are to expire later.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Renewal {
    /// At most 1,000.
    pub ids: Vec<Id>,
    /// Their new expiry.
    pub expires: Moment,
}

impl Renewal {
    /// Lets these live until `expires`.
    pub fn new(ids: Vec<Id>, expires: Moment) -> Self {
        Self { ids, expires }
    }
}

pub(crate) fn renew(cx: &Context, renewal: &Renewal) -> Result<Vec<Id>> {
    cx.caller.require_writer()?;
    if renewal.ids.len() > MOST_RENEWED {
        return Err(Error::too_large(format!("renew at most {MOST_RENEWED} records at a time")));
    }
    let expires = renewal.expires.end(cx.caller.now().time_zone()).timestamp();
    cx.write(|commit| {
        let mut renewed = Vec::new();
        for &id in &renewal.ids {
            let Some(stored) = commit.tx().memory_by_id(id)? else { continue };
            let memory = &stored.memory;
            if (memory.kind, memory.status) == (Kind::Record, Status::Active)
                && memory.expires.is_some_and(|end| (commit.now..expires).contains(&end))
                && cx.caller.may_see(memory)
            {
                commit.submit(Renew { stored, expires })?;
                renewed.push(id);
            }
        }
        Ok(renewed)
    })
}
