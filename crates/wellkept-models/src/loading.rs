//! What the local models share in being loaded: once, on first use, with threads of their own.

use std::{
    env,
    fmt::Display,
    num::NonZero,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rten::ThreadPool;
use wellkept::{Error, Result};

/// How long a failure to load stands. A server recovers by itself, yet no import asks the hub once a line.
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// A short text cannot keep more than this busy.
const MOST_THREADS: NonZero<usize> = NonZero::new(8).unwrap();

/// A value that one thread loads while the others wait.
pub(crate) struct Lazy<T>(Mutex<State<T>>);

enum State<T> {
    Untried,
    Loaded(Arc<T>),
    Failed(Error, Instant),
}

impl<T> Lazy<T> {
    pub fn new() -> Self {
        Self(Mutex::new(State::Untried))
    }

    pub fn get(&self, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let copy = |error: &Error| Error::new(error.code(), error.to_string());
        let mut state = self.0.lock();
        match &*state {
            State::Loaded(value) => return Ok(value.clone()),
            State::Failed(error, when) if when.elapsed() < RETRY_AFTER => return Err(copy(error)),
            State::Untried | State::Failed(..) => {}
        }
        let loaded = load().map(Arc::new);
        *state = match &loaded {
            Ok(value) => State::Loaded(value.clone()),
            Err(error) => State::Failed(copy(error), Instant::now()),
        };
        loaded
    }
}

/// The runtime's own pool has a thread for each core of the machine, even in a container that may
/// use only one.
pub(crate) fn thread_pool() -> ThreadPool {
    let stated = env::var("RTEN_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let usable = || Some(thread::available_parallelism().ok()?.min(MOST_THREADS));
    ThreadPool::with_num_threads(stated.or_else(usable).map_or(1, NonZero::get))
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::unavailable(format!(
        "cannot load {} ({cause}); replace it, or delete it if it was downloaded so that it is fetched again",
        path.display()
    ))
}
