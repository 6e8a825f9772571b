//! When each value of a memory was true.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::Memory;

impl Memory {
    /// Works out its validity as of `now`, from when it was said, superseded and due to expire.
    pub(crate) fn update_validity(&mut self, now: Timestamp) {
        let expired = self.expires.filter(|_| self.is_expired(now));
        self.valid_from = self.at;
        self.valid_until =
            self.valid_until.into_iter().chain(expired).min().map(|end| end.max(self.at));
    }
}

/// Ends each earlier revision when the next value was said, whatever the order of their arrival.
/// One that was said after `current`, and still lost to it, was never valid.
pub(crate) fn close_intervals(earlier: &mut [Memory], current: &Memory, now: Timestamp) {
    let mut latest_first: Vec<_> = earlier.iter_mut().collect();
    latest_first.sort_by_key(|revision| Reverse((revision.at, revision.version)));
    let mut end = current.at;
    for revision in latest_first {
        revision.valid_until = Some(end);
        revision.update_validity(now);
        end = end.min(revision.at);
    }
}
