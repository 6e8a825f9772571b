//! Which thread encodes a write. A server's reply must not wait for a long text.

use std::{
    sync::{Arc, mpsc},
    thread::{self, ThreadId},
};

use wellkept::{
    Engine, Query, Result,
    model::{Encoder, Encoding, Purpose},
};

use crate::{
    file_commands::{create, run},
    support::{Store, person, remember},
};

/// Reports the thread on which each passage is encoded.
struct Reporter(mpsc::Sender<ThreadId>);

impl Encoder for Reporter {
    fn identity(&self) -> Result<String> {
        Ok("reporter".into())
    }

    fn encode(&self, _: &str, purpose: Purpose) -> Result<Encoding> {
        if purpose == Purpose::Passage {
            self.0.send(thread::current().id()).ok();
        }
        Ok(Encoding::new(vec![1.0, 0.0], Vec::new(), 1.0))
    }
}

#[test]
fn a_server_encodes_a_short_write_at_once_and_hands_over_a_long_one() {
    let (store, (sender, threads)) = (Store::new(), mpsc::channel());
    let engine = store.open_with(Engine::builder().encoder(Arc::new(Reporter(sender))));
    engine.encode_in_background();
    let (space, caller) = (person(&engine), thread::current().id());

    remember(&space, "The kiln fires on Tuesdays");
    let short: Vec<_> = threads.try_iter().collect();
    assert!(!short.is_empty() && short.iter().all(|thread| *thread == caller));

    let lines: Vec<_> = (0..4000).map(|number| format!("Crate {number} left the depot.")).collect();
    run(&space, create("/memories/log.md", &lines.join("\n")));
    assert_ne!(threads.recv().unwrap(), caller);
    assert!(threads.try_iter().all(|thread| thread != caller));
    assert!(!space.recall(&Query::new("depot")).unwrap().hits.is_empty());
}
