//! The limit on how often one caller may ask. Pure: it is handed the time.

use std::{
    collections::HashMap,
    hash::Hash,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// Callers who are back to a full allowance are forgotten when there are more than this many.
const FEWEST_TO_SWEEP: usize = 1024;

/// Allows each key a steady rate, and a burst on top of it.
pub(super) struct RateLimit<K> {
    /// What one request costs; zero if there is no limit.
    interval: Duration,
    /// How far a key may run ahead of the steady rate.
    allowance: Duration,
    debts: Mutex<Debts<K>>,
}

struct Debts<K> {
    /// When each key will have paid for the requests that it has made.
    paid_at: HashMap<K, Instant>,
    sweep_at: usize,
}

impl<K: Eq + Hash> RateLimit<K> {
    pub(super) fn new(per_second: u32, burst: u32) -> Self {
        let interval = Duration::from_secs(1).checked_div(per_second).unwrap_or_default();
        let debts = Debts { paid_at: HashMap::new(), sweep_at: FEWEST_TO_SWEEP };
        Self { interval, allowance: interval * burst, debts: Mutex::new(debts) }
    }

    /// Counts a request, if it is within the limit.
    pub(super) fn allows(&self, key: K, now: Instant) -> bool {
        let mut debts = self.debts.lock();
        if debts.paid_at.len() > debts.sweep_at {
            debts.paid_at.retain(|_, paid_at| *paid_at > now);
            debts.sweep_at = FEWEST_TO_SWEEP.max(2 * debts.paid_at.len());
        }
        let paid_at = debts.paid_at.entry(key).or_insert(now);
        let next = now.max(*paid_at) + self.interval;
        let allowed = self.interval.is_zero() || next <= now + self.allowance;
        if allowed {
            *paid_at = next;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_steady_rate() {
        let (limit, start) = (RateLimit::new(10, 3), Instant::now());
        let allowed = |key, ms| {
            (0..9).filter(|_| limit.allows(key, start + Duration::from_millis(ms))).count()
        };
        assert_eq!(allowed("a", 0), 3);
        assert_eq!(allowed("b", 0), 3);
        assert_eq!(allowed("a", 100), 1);
        assert_eq!(allowed("a", 60_000), 3);
    }

    #[test]
    fn idle_callers_are_forgotten() {
        let (limit, start) = (RateLimit::new(10, 3), Instant::now());
        for key in 0..10_000 {
            assert!(limit.allows(key, start + Duration::from_secs(key)));
        }
        assert!(limit.debts.lock().paid_at.len() <= FEWEST_TO_SWEEP + 1);
    }
}
