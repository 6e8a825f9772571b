//! Giving up on work that is late. It runs on in its thread, until the process ends.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Instant,
};

use wellkept::{
    Error, Result,
    model::{Encoder, Encoding, Purpose},
};
use wellkept_models::LocalEncoder;

/// The result of `work`, if it is ready by `deadline`.
pub fn before<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}

/// An encoder that never downloads, and fails rather than be late, so that recall goes on by words.
pub struct Punctual {
    encoder: Arc<LocalEncoder>,
    deadline: Instant,
    late: AtomicBool,
}

impl Punctual {
    pub fn new(encoder: LocalEncoder, deadline: Instant) -> Self {
        Self { encoder: Arc::new(encoder.offline()), deadline, late: AtomicBool::new(false) }
    }

    pub fn was_late(&self) -> bool {
        self.late.load(Ordering::Relaxed)
    }

    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&LocalEncoder) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let encoder = self.encoder.clone();
        before(self.deadline, move || question(&encoder)).unwrap_or_else(|| {
            self.late.store(true, Ordering::Relaxed);
            Err(Error::unavailable("the model was late"))
        })
    }
}

impl Encoder for Punctual {
    fn identity(&self) -> Result<String> {
        self.ask(LocalEncoder::identity)
    }

    fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding> {
        let text = text.to_owned();
        self.ask(move |encoder| encoder.encode(&text, purpose))
    }
}
