//! Team memory: mirroring a repository's files, trusting them, and sharing a memory.

use super::{
    Change, Commit,
    gate::{self, Secrets},
};
use crate::{
    domain::{Hold, Memory, Reason, Result, Status},
    policy::{
        Caller,
        authority::{Act, Verdict},
    },
    store::{Flag, Record, Selection},
};

/// Makes a team's space hold what its files say.
pub(crate) struct Mirror {
    pub(crate) memories: Vec<Memory>,
    /// Why the others were left out, each with its file.
    pub(crate) failures: Vec<String>,
}

impl Change for Mirror {
    type Applied = Vec<String>;

    fn screen(&mut self, caller: &Caller) -> Result<bool> {
        self.memories.retain_mut(|memory| {
            // The digest of its file is no secret, although it looks like one.
            let digest = memory.reference.take();
            let screened = gate::screen(memory, &caller.settings.limits, Secrets::Refuse);
            memory.hold = gate::distrust(memory).filter(|_| !memory.approved).or(memory.hold);
            memory.status = memory.hold.map_or(Status::Active, |_: Hold| Status::Pending);
            memory.reference = digest;
            let file = memory.team.as_deref().unwrap_or_default();
            screened.inspect_err(|error| self.failures.push(format!("{file}: {error}"))).is_ok()
        });
        Ok(false)
    }

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    /// What has not changed stays, with its vectors and the judge's verdicts.
    fn apply(mut self, _: Verdict, commit: &mut Commit<'_>) -> Result<Vec<String>> {
        let mut selection = Selection::default();
        while let Some(records) = commit.tx.next_page(&mut selection)? {
            for Record { seq, memory: old } in records {
                let is_same = |new: &Memory| {
                    // The classifier may have held it since.
                    let is_as_held =
                        new.hold == old.hold || (!new.approved && old.hold == Some(Hold::Steering));
                    (new.id, new.revision_id, &new.project, &new.key)
                        == (old.id, old.revision_id, &old.project, &old.key)
                        && is_as_held
                };
                match self.memories.iter().position(is_same) {
                    Some(place) => drop(self.memories.swap_remove(place)),
                    None => commit.remove(seq)?,
                }
            }
        }
        self.memories.into_iter().try_for_each(|memory| commit.add(memory).map(drop))?;
        commit.tx.trim_log(commit.now).map(|()| self.failures)
    }
}

/// Drops a team's space. The next look at its checkout makes it again.
pub(crate) struct DropMirror;

impl Change for DropMirror {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Annotate
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        commit.tx.delete_space().map(drop)
    }
}

/// Trusts a repository and accepts the files with these digests, or with `None` ends the trust.
pub(crate) struct SetTrust<'a> {
    pub(crate) repository: &'a str,
    pub(crate) digests: Option<Vec<String>>,
}

impl Change for SetTrust<'_> {
    type Applied = ();

    fn act(&self) -> Act<'_> {
        Act::Curate("trust a repository")
    }

    fn apply(self, _: Verdict, commit: &mut Commit<'_>) -> Result<()> {
        match self.digests {
            Some(digests) => commit.tx.put_trust(self.repository, &digests),
            None => commit.tx.delete_trust(self.repository),
        }
    }
}

/// Accepts the file that a memory is shared as, or asks a person to share it. It comes to whether
/// the file may be written.
pub(crate) struct Share<'a> {
    pub(crate) stored: &'a Record,
    pub(crate) digest: String,
}

impl Change for Share<'_> {
    type Applied = bool;

    fn act(&self) -> Act<'_> {
        Act::Share
    }

    fn apply(self, verdict: Verdict, commit: &mut Commit<'_>) -> Result<bool> {
        let mut items = commit.tx.flags_about(self.stored.seq)?;
        items.retain(|item| item.reason == Reason::Share);
        if verdict == Verdict::Allow {
            items.iter().try_for_each(|item| commit.tx.delete_flag(item.id))?;
            commit.tx.put_own_digest(&self.digest)?;
        } else if items.is_empty() {
            commit.tx.put_flag(&Flag::new(Reason::Share, self.stored.seq, None, commit.now))?;
        }
        Ok(verdict == Verdict::Allow)
    }
}
