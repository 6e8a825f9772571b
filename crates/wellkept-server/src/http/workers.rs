//! Who is worked for next: bounded, and fair between tenants.
//!
//! A request first waits for a place in its tenant's share and only then in the common queue. So
//! however many one tenant sends, another's request waits behind no more than that share.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit as Permit, Semaphore};
use wellkept::{Error, ErrorCode, Result};

use super::ServerSettings;
use crate::api::Load;

pub(crate) struct Workers {
    common: Lanes,
    tenants: Mutex<HashMap<String, Weak<Lanes>>>,
    workers: usize,
    queue: usize,
    patience: Duration,
}

/// Room for requests: for all that are here, for those at work, and for the long ones among them.
struct Lanes {
    present: Arc<Semaphore>,
    working: Arc<Semaphore>,
    bulk: Arc<Semaphore>,
}

impl Lanes {
    fn new(queue: usize, workers: usize, bulk: usize) -> Self {
        let places = |count: usize| Arc::new(Semaphore::new(count.max(1)));
        Self { present: places(queue + workers), working: places(workers), bulk: places(bulk) }
    }
}

/// A request's place, given up when it is dropped. It goes with the work to its thread, so that a
/// client that hangs up does not make room for more than there is.
pub(crate) struct Place {
    tenant: Arc<Lanes>,
    permits: Vec<Permit>,
}

impl Workers {
    pub(super) fn new(settings: &ServerSettings) -> Self {
        let (workers, queue) = (settings.workers.get().into(), settings.queue.get().into());
        Self {
            common: Lanes::new(queue, workers, workers / 4),
            tenants: Mutex::default(),
            workers,
            queue,
            patience: settings.timeout(),
        }
    }

    /// Takes a place in the queue, or refuses at once. A body is read only after this, which bounds
    /// the memory that bodies take.
    pub(crate) fn enter(&self, tenant: &str) -> Result<Place> {
        let tenant = self.lanes_of(tenant);
        let own = tenant.present.clone().try_acquire_owned().map_err(|_| {
            let message = "this tenant has too many requests under way; send fewer at once";
            Error::new(ErrorCode::RateLimited, message)
        })?;
        let common = self.common.present.clone().try_acquire_owned().map_err(|_| overloaded())?;
        Ok(Place { tenant, permits: vec![own, common] })
    }

    /// Waits until it is the turn of `place`.
    pub(crate) async fn turn(&self, mut place: Place, load: Load) -> Result<Place> {
        let Place { tenant, permits } = &mut place;
        let lanes = [&tenant.bulk, &self.common.bulk, &tenant.working, &self.common.working];
        let wait = async {
            for lane in &lanes[if load == Load::Bulk { 0 } else { 2 }..] {
                permits.extend(Arc::clone(lane).acquire_owned().await);
            }
        };
        tokio::time::timeout(self.patience, wait).await.map_err(|_| overloaded())?;
        Ok(place)
    }

    /// Runs `work` on a thread that may block, when it is the turn of `place`.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        place: Place,
        load: Load,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let working = self.turn(place, load).await?.spawn(work);
        if load == Load::Bulk { working.await } else { self.in_time(working).await? }
    }

    /// Gives up waiting for `work` at the time limit.
    pub(crate) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::time::timeout(self.patience, work).await.map_err(|_| {
            Error::unavailable(format!(
                "the request took more than {} seconds and may yet take effect; to repeat a \
                 write safely, send it with an Idempotency-Key",
                self.patience.as_secs()
            ))
        })
    }

    /// How many requests are being worked on, and how many are waiting.
    pub(super) fn occupancy(&self) -> (usize, usize) {
        let working = self.workers - self.common.working.available_permits();
        let present = self.workers + self.queue - self.common.present.available_permits();
        (working, present.saturating_sub(working))
    }

    fn lanes_of(&self, tenant: &str) -> Arc<Lanes> {
        let mut tenants = self.tenants.lock();
        if let Some(lanes) = tenants.get(tenant).and_then(Weak::upgrade) {
            return lanes;
        }
        tenants.retain(|_, lanes| lanes.strong_count() > 0);
        let lanes = Arc::new(Lanes::new(self.queue / 2, self.workers / 2, self.workers / 8));
        tenants.insert(tenant.to_owned(), Arc::downgrade(&lanes));
        lanes
    }
}

impl Place {
    /// Starts `work` at once on a thread that may block. A panic fails only this request.
    pub(super) fn spawn<T: Send + 'static, W: FnOnce() -> Result<T> + Send + 'static>(
        self,
        work: W,
    ) -> impl Future<Output = Result<T>> + use<T, W> {
        let thread = tokio::task::spawn_blocking(move || {
            let _place = self;
            work()
        });
        async {
            thread.await.unwrap_or_else(|_| {
                let message = "the request failed; do not assume that it took effect";
                Err(Error::new(ErrorCode::Internal, message))
            })
        }
    }
}

fn overloaded() -> Error {
    Error::unavailable("the server is overloaded; try again shortly")
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn workers(workers: u16, queue: u16) -> Workers {
        let (workers, queue) = (workers.try_into().unwrap(), queue.try_into().unwrap());
        Workers::new(&ServerSettings { workers, queue, ..ServerSettings::default() })
    }

    fn start(workers: &Workers, tenant: &str, load: Load) -> Option<Place> {
        workers.turn(workers.enter(tenant).unwrap(), load).now_or_never().map(Result::unwrap)
    }

    #[tokio::test]
    async fn one_tenant_cannot_take_every_worker() {
        let workers = workers(8, 64);
        let busy: Vec<_> = (0..8).filter_map(|_| start(&workers, "a", Load::Read)).collect();
        assert_eq!(busy.len(), 4);
        assert!(start(&workers, "b", Load::Read).is_some());
    }

    #[tokio::test]
    async fn imports_leave_room_for_everything_else() {
        let workers = workers(8, 64);
        let imports = ["a", "a", "b", "c"].map(|tenant| start(&workers, tenant, Load::Bulk));
        assert_eq!(imports.each_ref().map(Option::is_some), [true, false, true, false]);
        assert!(start(&workers, "a", Load::Write).is_some());
    }

    #[test]
    fn a_full_queue_refuses_at_once() {
        let workers = workers(2, 2);
        let refusal = |tenant| workers.enter(tenant).err().map(|error| error.code());
        let mut places = Vec::from(["a", "a"].map(|tenant| workers.enter(tenant).unwrap()));
        assert_eq!(refusal("a"), Some(ErrorCode::RateLimited));
        places.extend(["b", "c"].map(|tenant| workers.enter(tenant).unwrap()));
        assert_eq!(refusal("d"), Some(ErrorCode::Unavailable));
        places.clear();
        assert_eq!(refusal("a"), None);
    }
}
