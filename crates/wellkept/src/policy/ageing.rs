//! When a memory counts as idle, and what is worth keeping under the cap.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::authority::Authority;

pub(crate) const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Under the cap, each use counts as much as being this much more recent. Recency alone would drop
/// a favourite for a stray note; the count alone would drop whatever was stored today.
const USE_SECONDS: i64 = 7 * DAY_SECONDS;

/// Beyond this, more uses earn nothing, or an old favourite could never leave.
const USES_COUNTED: i64 = 12;

/// A project that is not used for longer than this is on a break. Its memories are idle because
/// their user is away, which says nothing of their worth.
const BREAK_SECONDS: i64 = 30 * DAY_SECONDS;

/// After a break, this much use gives what still matters the chance to be recalled.
const RETURN_SECONDS: i64 = 7 * DAY_SECONDS;

/// How much a memory is worth keeping when its space is over the cap; higher is better. What
/// agents wrote goes first, so that they cannot push out what a person wrote.
pub(crate) fn worth(authority: Authority, touched: Timestamp, uses: i64) -> (bool, i64) {
    (authority.is_protected(), touched.as_second() + uses.min(USES_COUNTED) * USE_SECONDS)
}

/// How a project has been used. A memory keeps only its latest use, so each run carries this on.
/// It is filed under a fingerprint of the project's name, so that nothing here needs erasing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Habit {
    /// The latest use, in seconds.
    pub(crate) last: i64,
    /// The first use after the latest break.
    returned: Option<i64>,
}

impl Habit {
    /// Takes in uses, the earliest first.
    pub(crate) fn after(
        earlier: Option<Self>,
        uses: impl IntoIterator<Item = i64>,
    ) -> Option<Self> {
        uses.into_iter().fold(earlier, |habit, at| match habit {
            None => Some(Self { last: at, returned: None }),
            Some(habit) if at - habit.last > BREAK_SECONDS => {
                Some(Self { last: at, returned: Some(at) })
            }
            Some(habit) => Some(Self { last: at.max(habit.last), ..habit }),
        })
    }

    pub(crate) fn is_spared(self, now: i64) -> bool {
        now - self.last > BREAK_SECONDS
            || self.returned.is_some_and(|returned| self.last - returned < RETURN_SECONDS)
    }
}
