//! Taking in the files that the store does not know yet.

use super::{folder::Entry, run::Run};
use crate::{
    commit::{Arrivals, Receive, Received, Screened},
    domain::{Error, Id, Result},
    features::clean_up,
};

/// An update that has passed the gate, and the entry that it is about.
type Passed = (Id, Screened<Receive>);

impl Run<'_> {
    /// Gives the entries that have changed. A file counts as known only once all of it is in the
    /// store, so whatever cannot be taken now is tried again by the next run.
    pub(super) fn receive(&mut self, new: Vec<Entry>) -> Result<Vec<Id>> {
        let (mut taken, mut arrivals, mut whole) = (Vec::new(), Arrivals::default(), Vec::new());
        for (number, entry) in new.iter().enumerate() {
            let Some((updates, is_whole)) = self.screen(entry) else { continue };
            whole.extend(is_whole.then_some(number));
            self.throttle.write(self.cx, |commit| {
                for (id, update) in updates {
                    match commit.apply(update)? {
                        Received::Known => {}
                        Received::Taken => taken.push(id),
                        Received::Waits(update) => arrivals.waiting.push((number, update)),
                    }
                }
                Ok(())
            })?;
        }
        let unfinished = if arrivals.waiting.is_empty() {
            Vec::new()
        } else {
            self.settle(arrivals, &mut taken)?
        };
        for number in &unfinished {
            let cause =
                "some of it belongs to a memory that has not arrived; it is read again then";
            self.warn(&new[*number].place(), &Error::invalid(cause));
        }
        whole.retain(|number| !unfinished.contains(number));
        // Among its own files, a carrier's duplicate or one that has come back says nothing new.
        let (strays, whole): (Vec<_>, Vec<_>) =
            (whole.into_iter().map(|number| new[number].clone()))
                .partition(|entry| self.is_own(entry) && !self.machine.is_incomplete);
        self.learn(&whole)?;
        self.remove(&strays)?;
        taken.sort();
        taken.dedup();
        Ok(taken)
    }

    /// The updates of a file that pass the gate, and whether that is all of them.
    fn screen(&mut self, entry: &Entry) -> Option<(Vec<Passed>, bool)> {
        let place = entry.place();
        let content = self.read(entry).inspect_err(|error| self.warn(&place, error)).ok()?;
        let original = format!("{}/{}", self.folder.name_of(content.machine), content.name());
        if original != place {
            self.warn(
                &place,
                &Error::invalid(format!("it is a duplicate of {original}, and does no harm")),
            );
        }
        let (mut updates, mut is_whole) = (Vec::new(), true);
        for (line, update) in content.updates() {
            let screened = update.and_then(|update| {
                let id = update.id;
                Ok((id, Screened::new(&self.cx.caller, Receive::new(update, self.machine.actor))?))
            });
            match screened {
                Ok(update) => updates.push(update),
                Err(error) => {
                    is_whole = false;
                    self.warn(&format!("{place}:{line}"), &error);
                }
            }
        }
        Some((updates, is_whole))
    }

    /// Gives the numbers of the files that still have something waiting.
    fn settle(&mut self, arrivals: Arrivals, taken: &mut Vec<Id>) -> Result<Vec<usize>> {
        let may_erase = self.cx.write_unless(true, |commit| arrivals.may_erase(commit))?;
        let settle = |leave_traces| {
            self.cx.write(|commit| commit.submit(Arrivals { leave_traces, ..arrivals }))
        };
        let settled = if may_erase {
            clean_up::drop_mirrors(self.cx.services.database.as_ref(), &self.cx.caller)?;
            let (settled, clean_up) = clean_up::with_clean_up(&self.cx.services, || settle(true))?;
            if !clean_up.complete {
                clean_up.notes.into_iter().for_each(|note| self.report.warn(note));
            }
            settled
        } else {
            settle(false)?
        };
        taken.extend(settled.taken);
        Ok(settled.unfinished.into_iter().collect())
    }
}
