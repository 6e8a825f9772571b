//! When each value of a memory was true.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Memory, Status};

impl Memory {
    /// Works out its validity as of `now`, from when it was said, superseded and due to expire.
    pub(crate) fn update_validity(&mut self, now: Timestamp) {
        let expired = self.expires.filter(|_| self.is_expired(now));
        self.valid_from = self.at;
        self.valid_until =
            self.valid_until.into_iter().chain(expired).min().map(|end| end.max(self.at));
    }

    /// Whether it is or once was taken for true: it is in use, or only time or a successor has put
    /// it into the archive. What was forgotten may have been wrong all along.
    pub(crate) fn is_on_record(&self) -> bool {
        match self.status {
            _ if self.hold.is_some() => false,
            Status::Active => true,
            Status::Pending => false,
            Status::Archived => {
                self.kind.is_claim() && (self.superseded_by.is_some() || self.archived_by.is_none())
            }
        }
    }

    /// Whether it was true at some time from `first` to `last`.
    pub(crate) fn held_between(&self, first: Timestamp, last: Timestamp) -> bool {
        let ends_later = self.valid_until.is_none_or(|end| end > first.max(self.valid_from));
        self.valid_from <= last && ends_later && !self.is_expired(first)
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
