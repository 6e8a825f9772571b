//! Which thread encodes a write. A server's reply must not wait for a long text.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread::{self, ThreadId},
};

use serde_json::json;
use wellkept::{
    Engine, Error, Query, Result, Role, SpaceId, UpkeepRequest,
    model::{Encoder, Encoding, Purpose},
};

use crate::{
    file_commands::{create, run},
    support::{Store, import, person, remember},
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

/// Notes each passage, and fails once it has encoded its allowance.
struct Tiring(Mutex<Vec<String>>, usize);

impl Encoder for Tiring {
    fn identity(&self) -> Result<String> {
        Ok("reporter".into())
    }

    fn encode(&self, text: &str, _: Purpose) -> Result<Encoding> {
        let mut texts = self.0.lock().unwrap();
        if texts.len() == self.1 {
            return Err(Error::unavailable("it is tired"));
        }
        texts.push(text.into());
        Ok(Encoding::new(vec![1.0, 0.0], Vec::new(), 1.0))
    }
}

#[test]
fn encoding_begins_with_the_newest_and_a_server_takes_up_what_was_left() {
    let store = Store::new();
    let line = |n: usize| json!({"text": format!("Crate {n} left"), "at": format!("{}-01-01", 2020 - n % 2)});
    import(&person(&store.open()), &(0..300).map(|n| format!("{}\n", line(n))).collect::<String>());
    let tiring = Arc::new(Tiring(Mutex::default(), 140));
    let space = person(&store.open_with(Engine::builder().encoder(tiring.clone())));
    assert!(space.encode(&|_, _| {}).unwrap()[0].contains("tired"));
    let is_newer =
        |text: &String| text.split(' ').nth(1).unwrap().ends_with(['0', '2', '4', '6', '8']);
    assert!(tiring.0.lock().unwrap().iter().all(is_newer));
    assert_eq!(space.unencoded().unwrap(), 300 - 128);

    let (sender, threads) = mpsc::channel();
    let server = store.open_with(Engine::builder().encoder(Arc::new(Reporter(sender))));
    server.encode_in_background();
    person(&server).recall(&Query::new("crate")).unwrap();
    assert_eq!(threads.iter().take(300 - 128).count(), 300 - 128);
}

#[test]
fn a_recall_does_not_hand_over_what_is_being_encoded() {
    let store = Store::new();
    let line = |n| format!("{}\n", json!({"text": format!("Crate {n} left")}));
    import(&person(&store.open()), &(0..20).map(line).collect::<String>());
    let server = store.open_with(Engine::builder().encoder(Arc::new(Reporter(mpsc::channel().0))));
    server.encode_in_background();
    let space = person(&server);
    let recall = |_, _| assert_eq!(space.recall(&Query::new("crate")).unwrap().warnings.len(), 1);
    space.encode(&recall).unwrap();
    assert_eq!((server.activity().0.encodings_queued.get(), space.unencoded().unwrap()), (0, 0));
}

#[test]
fn encoding_and_upkeep_do_not_bring_back_a_user_who_was_removed() {
    let store = Store::new();
    import(&person(&store.open()), &json!({"text": "The crate has left"}).to_string());
    let engine = store.open_with(Engine::builder().encoder(Arc::new(Reporter(mpsc::channel().0))));
    let admin = engine.space(SpaceId::shared("default").unwrap(), Role::Admin).unwrap();
    person(&engine).encode(&|_, _| _ = admin.remove_user("default").unwrap()).unwrap();
    person(&engine).upkeep(&UpkeepRequest::default()).unwrap();
    assert_eq!(engine.spaces().unwrap(), []);
}
