//! Admission and scheduling: which request is worked on next.
//!
//! Two rules keep one or two tenants from shutting out the others. Together they can fill neither
//! the queue nor the workers, and no request keeps a worker while it waits for its client.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit as Permit, Semaphore},
    time::timeout,
};
use wellkept::{Error, ErrorCode, Result};

use super::{ServerSettings, connection::Busy};
use crate::api::Load;

pub(super) struct Workers {
    /// A permit for each request under way, whether it waits or is worked on.
    places: Arc<Semaphore>,
    common: Arc<Slots>,
    /// Each of a tenant's places has one strong reference, so the references count the places.
    tenants: Mutex<HashMap<String, Weak<Slots>>>,
    /// For callers who are not yet known, so that they cannot hold up those who are.
    anonymous: Arc<Semaphore>,
    capacity: usize,
    workers: usize,
    time_limit: Duration,
}

/// Permits to be worked on. Work on a whole space needs one of each.
struct Slots {
    working: Arc<Semaphore>,
    bulk: Arc<Semaphore>,
}

impl Slots {
    fn new(working: usize, bulk: usize) -> Arc<Self> {
        Arc::new(Self { working: semaphore(working), bulk: semaphore(bulk) })
    }
}

/// A request's place, given up when it is dropped. It goes with the work to its thread, so that a
/// client that hangs up does not make room for more than there is.
pub(super) struct Place {
    tenant: Arc<Slots>,
    common: Arc<Slots>,
    /// The tenant's permit for bulk work. It is kept while the client is awaited, which bounds the
    /// threads and temporary files that a tenant's imports and exports hold.
    bulk: Option<Permit>,
    worker: Vec<Permit>,
    _queued: Permit,
    _busy: Busy,
}

impl Workers {
    pub(super) fn new(settings: &ServerSettings) -> Self {
        let workers = usize::from(settings.workers.get());
        // A request keeps its connection open, so a share of the places is one of the connections.
        let capacity =
            (workers + usize::from(settings.queue.get())).min(settings.connections.get().into());
        let bulk = (2 * bulk_share(workers) + 1).min(workers - 1);
        Self {
            places: semaphore(capacity),
            common: Slots::new(workers, bulk),
            tenants: Mutex::default(),
            anonymous: semaphore(workers / 2),
            capacity,
            workers,
            time_limit: settings.timeout(),
        }
    }

    /// Takes a place in the queue, or refuses at once. A body is read only after this, which bounds
    /// the memory that bodies take.
    ///
    /// A tenant gets a place while it has fewer than are free. So one tenant can take half of them,
    /// a second half of the rest, and the last place goes only to a tenant that has none.
    pub(super) fn enter(&self, tenant: &str, busy: Busy) -> Result<Place> {
        let mut tenants = self.tenants.lock();
        let (held, free) =
            (tenants.get(tenant).map_or(0, Weak::strong_count), self.places.available_permits());
        if free > 0 && held >= free {
            let message = "this tenant has too many requests under way; send fewer at once";
            return Err(Error::new(ErrorCode::RateLimited, message));
        }
        let queued = self.places.clone().try_acquire_owned().map_err(|_| overloaded())?;
        let slots = tenants.get(tenant).and_then(Weak::upgrade).unwrap_or_else(|| {
            tenants.retain(|_, slots| slots.strong_count() > 0);
            // Less than half, so that two tenants leave a worker free.
            let slots = Slots::new((self.workers - 1) / 2, bulk_share(self.workers));
            tenants.insert(tenant.to_owned(), Arc::downgrade(&slots));
            slots
        });
        Ok(Place {
            tenant: slots,
            common: self.common.clone(),
            bulk: None,
            worker: Vec::new(),
            _queued: queued,
            _busy: busy,
        })
    }

    /// Waits until `place` has a worker.
    pub(super) async fn turn(&self, mut place: Place, load: Load) -> Result<Place> {
        let wait = async {
            if load == Load::Bulk {
                place.bulk = place.tenant.bulk.clone().acquire_owned().await.ok();
            }
            place.take_worker().await;
        };
        timeout(self.time_limit, wait).await.map_err(|_| overloaded())?;
        Ok(place)
    }

    /// Runs `work` on a thread that may block, when it is the turn of `place`.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        place: Place,
        load: Load,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let working = holding(self.turn(place, load).await?, work);
        if load == Load::Bulk { working.await } else { self.in_time(working).await? }
    }

    /// Runs short `work`, such as checking a token, for a caller who is not yet known. There is no
    /// queue to overflow: a connection has one request at a time.
    pub(super) async fn run_anonymous<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = timeout(self.time_limit, self.anonymous.clone().acquire_owned()).await;
        self.in_time(holding(permit.map_err(|_| overloaded())?, work)).await?
    }

    /// Gives up waiting for `work` at the time limit.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        timeout(self.time_limit, work).await.map_err(|_| {
            Error::unavailable(format!(
                "the request took more than {} seconds and may yet take effect; to repeat a \
                 write safely, send it with an Idempotency-Key",
                self.time_limit.as_secs()
            ))
        })
    }

    /// How many requests are being worked on, and how many are waiting.
    pub(super) fn occupancy(&self) -> (usize, usize) {
        let working = self.workers - self.common.working.available_permits();
        let present = self.capacity - self.places.available_permits();
        (working, present.saturating_sub(working))
    }
}

impl Place {
    /// Waits for the tenant's permit before the common one. However many requests one tenant
    /// sends, another's then waits behind no more than that tenant's share.
    pub(super) async fn take_worker(&mut self) {
        let bulk = self.bulk.is_some().then_some(&self.common.bulk);
        for slots in bulk.into_iter().chain([&self.tenant.working, &self.common.working]) {
            self.worker.extend(slots.clone().acquire_owned().await);
        }
    }

    /// Lets others use the worker while this request waits for its client.
    pub(super) fn release_worker(&mut self) {
        self.worker.clear();
    }
}

/// Runs `work` on a thread that may block. A panic fails only this request.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let request = tracing::Span::current();
    tokio::task::spawn_blocking(move || request.in_scope(work)).await.unwrap_or_else(|_| {
        let message = "the request failed; do not assume that it took effect";
        Err(Error::new(ErrorCode::Internal, message))
    })
}

/// As [`blocking`], and keeps `permit` until the work ends, even if nobody waits for it any more.
async fn holding<T: Send + 'static>(
    permit: impl Send + 'static,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    blocking(move || {
        let _permit = permit;
        work()
    })
    .await
}

/// How many workers one tenant may keep at work on whole spaces.
fn bulk_share(workers: usize) -> usize {
    (workers / 8).max(1)
}

fn semaphore(permits: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(permits.max(1)))
}

fn overloaded() -> Error {
    Error::unavailable("the server is overloaded; try again shortly")
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::http::connection::Activity;

    fn workers(workers: u16, queue: u16) -> Workers {
        let (workers, queue) = (workers.try_into().unwrap(), queue.try_into().unwrap());
        Workers::new(&ServerSettings { workers, queue, ..ServerSettings::default() })
    }

    fn enter(workers: &Workers, tenant: &str) -> Result<Place> {
        workers.enter(tenant, Activity::default().busy())
    }

    fn start(workers: &Workers, tenant: &str, load: Load) -> Option<Place> {
        workers.turn(enter(workers, tenant).unwrap(), load).now_or_never().map(Result::unwrap)
    }

    #[tokio::test]
    async fn one_tenant_cannot_take_every_worker() {
        let workers = workers(8, 64);
        let busy: Vec<_> = (0..8).filter_map(|_| start(&workers, "a", Load::Read)).collect();
        assert_eq!(busy.len(), 3);
        assert!(start(&workers, "b", Load::Read).is_some());
    }

    #[tokio::test]
    async fn two_tenants_leave_room_for_a_third() {
        for (count, load) in (4..=33).flat_map(|count| [(count, Load::Read), (count, Load::Bulk)]) {
            let workers = workers(count, 512);
            let greedy = ["a", "b"].repeat(count.into()).into_iter();
            let _busy: Vec<_> = greedy.filter_map(|tenant| start(&workers, tenant, load)).collect();
            // A task may take only so many permits before tokio makes it yield.
            tokio::task::yield_now().await;
            assert!(start(&workers, "c", load).is_some(), "{count} workers, {load:?}");
        }
    }

    #[tokio::test]
    async fn imports_leave_room_for_everything_else() {
        let workers = workers(8, 64);
        let imports = ["a", "a", "b", "c", "d"].map(|tenant| start(&workers, tenant, Load::Bulk));
        assert_eq!(imports.each_ref().map(Option::is_some), [true, false, true, true, false]);
        assert!(start(&workers, "a", Load::Write).is_some());
    }

    #[test]
    fn a_full_queue_refuses_at_once() {
        let workers = workers(2, 2);
        let refusal = |tenant| enter(&workers, tenant).err().map(|error| error.code());
        let mut places = Vec::from(["a", "a"].map(|tenant| enter(&workers, tenant).unwrap()));
        assert_eq!(refusal("a"), Some(ErrorCode::RateLimited));
        places.extend(["b", "c"].map(|tenant| enter(&workers, tenant).unwrap()));
        assert_eq!(refusal("d"), Some(ErrorCode::Unavailable));
        places.clear();
        assert_eq!(refusal("a"), None);
    }
}
