//! Writing what has changed here into new files.

use super::{file::Content, run::Run};
use crate::{
    commit::outgoing,
    domain::{Error, Id, Result},
    store::{Topic, Tx, Unsent},
};

/// So many things are looked up at a time while a file is filled.
const PAGE: u16 = 256;

/// A file that is ready to be written.
struct Filled {
    content: Content,
    entries: usize,
    /// How much of it takes the place of something in this machine's earlier files.
    repeated_bytes: u64,
}

impl Run<'_> {
    /// Sends everything that is unsent, and counts the memories, tasks and erasures among it.
    ///
    /// A file is filled in one transaction and acknowledged in another. A version vector is therefore
    /// on disk before any other machine can see it, and a run that is killed sends the same again.
    pub(super) fn send(&mut self) -> Result<usize> {
        let mut sent = 0;
        while self.cx.read(|tx| tx.has_unsent())? {
            let mut machine = self.machine.clone();
            let content = Content::new(machine.id, machine.next, self.key.as_ref());
            let Filled { content, entries, .. } = self.throttle.write(self.cx, |commit| {
                let tx = commit.tx();
                if !tx.is_synced {
                    return Err(Error::conflict("syncing was stopped meanwhile"));
                }
                tx.end_sending(false)?;
                let filled = fill(tx, machine.actor, content)?;
                machine.next += 1;
                machine.stale_bytes += filled.repeated_bytes;
                tx.put_sync_state(&machine).map(|()| filled)
            })?;
            self.machine = machine;
            if content.is_empty() {
                continue;
            }
            content.write(&self.folder.path_of(self.machine.id))?;
            let written = self.folder.entry(&self.report.machine, &content.name());
            self.learn(written.as_slice())?;
            self.entries.extend(written);
            self.note(|tx| tx.end_sending(true))?;
            sent += entries;
        }
        Ok(sent)
    }
}

fn fill(tx: &mut Tx<'_>, actor: Id, content: Content) -> Result<Filled> {
    let mut filled = Filled { content, entries: 0, repeated_bytes: 0 };
    loop {
        let page = tx.unsent(PAGE)?;
        if page.is_empty() {
            return Ok(filled);
        }
        for (key, replica) in page {
            let is_repeat = replica.unsent == Unsent::Changed && replica.seen.count(actor) > 0;
            let Some(update) = outgoing(tx, actor, &key, replica)? else { continue };
            let bytes = filled.content.push(&update) as u64;
            filled.entries += usize::from(key.topic == Topic::Entry);
            filled.repeated_bytes += if is_repeat { bytes } else { 0 };
            if filled.content.is_full() {
                return Ok(filled);
            }
        }
    }
}
