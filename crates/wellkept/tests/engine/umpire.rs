//! Models of a caller's own, with which a test chooses the neighbours and the verdicts.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering},
};

use wellkept::{
    Engine, EngineBuilder,
    model::{Encoder, Encoding, Judge, Purpose, Relation},
};

/// Makes every memory a neighbour of every other.
struct AllAlike;

impl Encoder for AllAlike {
    fn identity(&self) -> wellkept::Result<String> {
        Ok("alike".into())
    }

    fn encode(&self, _: &str, purpose: Purpose) -> wellkept::Result<Encoding> {
        // A query is like none of them, and so finds by its words.
        Ok(Encoding::new(vec![1.0; 64], Vec::new(), f32::from(purpose == Purpose::Passage)))
    }
}

/// A judge of the caller's own, whose verdicts a test can choose. It notes each pair that it is given.
pub struct Umpire {
    decide: fn(&str, &str) -> Relation,
    pub asked: Mutex<Vec<(String, String)>>,
    pub is_ready: AtomicBool,
}

impl Umpire {
    pub fn new(decide: fn(&str, &str) -> Relation) -> Arc<Self> {
        Arc::new(Self { decide, asked: Mutex::default(), is_ready: AtomicBool::new(true) })
    }

    /// Two texts are on one subject if they have the same first word. The newer's last character
    /// then gives the verdict.
    pub fn by_punctuation() -> Arc<Self> {
        Self::new(|newer, older| match newer.chars().last() {
            _ if newer.split(' ').next() != older.split(' ').next() => Relation::Beside,
            Some('!') => Relation::Replaces,
            Some('?') => Relation::MayReplace,
            Some(';') => Relation::Follows,
            Some('.') => Relation::Same,
            _ => Relation::Beside,
        })
    }

    pub fn engine(self: &Arc<Self>) -> EngineBuilder {
        Engine::builder().encoder(Arc::new(AllAlike)).judge(self.clone())
    }
}

impl Judge for Umpire {
    fn identity(&self) -> String {
        "umpire".into()
    }

    fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Relaxed)
    }

    fn prepare(&self) -> wellkept::Result<()> {
        self.is_ready.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn compare(&self, newer: &str, olders: &[&str]) -> wellkept::Result<Vec<Relation>> {
        self.asked
            .lock()
            .unwrap()
            .extend(olders.iter().map(|older| (newer.into(), (*older).into())));
        Ok(olders.iter().map(|older| (self.decide)(newer, older)).collect())
    }
}
