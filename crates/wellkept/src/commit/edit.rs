//! Changing some fields of a memory.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{
    Ledger, Settled,
    gate::{self, Secrets},
};
use crate::{
    api::Space,
    domain::{
        Anchor, Error, Hold, Id, Kind, Memory, Moment, Origin, Result, Source, Status, Writer,
    },
    store::Record,
};

/// The fields to change; the rest stay. An empty string clears an optional text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    /// New text. It counts as said now, by the editor, unless `at` or `source` say otherwise.
    pub text: Option<String>,
    /// A new kind.
    pub kind: Option<Kind>,
    /// A new key.
    pub key: Option<String>,
    /// A new source.
    pub source: Option<Source>,
    /// A new title.
    pub title: Option<String>,
    /// A new reason.
    pub why: Option<String>,
    /// A new condition.
    pub applies: Option<String>,
    /// The whole new list of tags.
    pub tags: Option<Vec<String>>,
    /// The whole new set of exact values.
    pub fields: Option<Map<String, Value>>,
    /// Pin or unpin.
    pub pinned: Option<bool>,
    /// When it was really said.
    pub at: Option<Moment>,
    /// A new expiry, or with `Some(None)` (in JSON, `null`) none.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub expires: Option<Option<Moment>>,
    /// A new origin, or with `Some(None)` (in JSON, `null`) none.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub origin: Option<Option<Origin>>,
    /// The project to move it to.
    pub project: Option<String>,
    /// Refuse unless the memory is still at this version.
    pub if_version: Option<u32>,
}

/// Tells a `null` from an absent field.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl Space {
    /// Makes a new version of a memory, through the gate. If the change has to wait for a person,
    /// the memory stays as it was and the pending proposal is returned.
    ///
    /// # Errors
    ///
    /// Those of [`Space::remember`], and `conflict` if `if_version` is out of date or another
    /// memory holds the new key.
    pub fn edit(&self, id: &str, edit: Edit) -> Result<Memory> {
        let anchors = self.anchors_for(id, &edit)?;
        let record = self.write(|ledger| {
            let old = self.find(&mut ledger.tx, id)?;
            gate::refuse_file(&old.memory)?;
            let version = old.memory.version;
            if let Some(expected) = edit.if_version.filter(|expected| *expected != version) {
                return Err(Error::conflict(format!(
                    "the memory is at version {version}, not {expected}; read it again first"
                )));
            }
            let mut new = self.apply(edit, &old.memory)?;
            new.anchors = anchors.unwrap_or(new.anchors);
            new.project = ledger.canonical_project(new.project)?;
            ledger.propose(old, new)
        })?;
        Ok(self.finish(record))
    }

    /// The anchors after an edit of the text or the origin. Finding them reads the disk, so it is
    /// done before the transaction.
    fn anchors_for(&self, id: &str, edit: &Edit) -> Result<Option<Vec<Anchor>>> {
        if edit.text.is_none() && edit.origin.is_none() {
            return Ok(None);
        }
        self.require_writer()?;
        let old = self.read(|tx| self.find(tx, id))?.memory;
        Ok(Some(self.anchors_after_edit(&old, self.apply(edit.clone(), &old)?)))
    }

    /// What follows a committed change of content. None of it can undo the change.
    pub(crate) fn finish(&self, record: Record) -> Memory {
        self.embed_written(&[record.seq]);
        if record.memory.status == Status::Active
            && let Err(error) = self.relate(&record)
        {
            tracing::warn!(%error, "related memories were not looked for");
        }
        self.present_written(record)
    }

    fn apply(&self, edit: Edit, old: &Memory) -> Result<Memory> {
        let now = self.now();
        let mut new = old.clone();
        if let Some(text) = edit.text.filter(|text| *text != old.text) {
            new.text = text;
            new.source = self.usual_source();
            // An episode happened when it did, however it is reworded.
            if old.kind.is_claim() {
                (new.at, new.utc_offset) = (now.timestamp(), now.offset().seconds());
                new.undated = true;
            }
        }
        if let Some(at) = edit.at.map(|at| at.start(now.time_zone())) {
            (new.at, new.utc_offset, new.undated) = (at.timestamp(), at.offset().seconds(), false);
        }
        new.kind = edit.kind.unwrap_or(new.kind);
        new.source = edit.source.unwrap_or(new.source);
        new.pinned = edit.pinned.unwrap_or(new.pinned);
        new.key = edit.key.or(new.key);
        new.title = edit.title.or(new.title);
        new.why = edit.why.or(new.why);
        new.applies = edit.applies.or(new.applies);
        new.project = edit.project.or(new.project);
        new.tags = edit.tags.unwrap_or(new.tags);
        new.fields = edit.fields.unwrap_or(new.fields);
        new.origin = edit.origin.unwrap_or(new.origin);

        gate::refuse_file(&new)?;
        gate::screen(&mut new, &self.settings.limits, Secrets::Refuse)?;
        if (&new.text, new.at) != (&old.text, old.at) {
            // An expiry that was read from the old words goes with them.
            let mut unbounded = Memory { expires: None, ..old.clone() };
            gate::resolve_dates(&mut unbounded);
            new.expires = old.expires.filter(|_| unbounded.expires != old.expires);
            gate::resolve_dates(&mut new);
        }
        if let Some(expires) = edit.expires {
            new.expires = expires.map(|expires| expires.end(now.time_zone()).timestamp());
        }
        Ok(new)
    }
}

impl Ledger<'_> {
    /// Offers `new`, which has been screened, as the caller's next version of `old`.
    pub(crate) fn propose(&mut self, old: Record, mut new: Memory) -> Result<Record> {
        if new == old.memory {
            return Ok(old);
        }
        new.writer = self.space.writer();
        if old.memory.status != Status::Active {
            self.space.require_person("change an archived memory")?;
            // It stays out of use, but must not be restorable as if it were harmless.
            new.hold = old.memory.hold.or(gate::distrust(&new).filter(|_| !old.memory.approved));
            return self.revise(&old, new);
        }
        // A person need not approve again what they have approved, or are only relabelling.
        let distrust = gate::distrust(&new);
        let reviewed = new.writer == Writer::Person
            && distrust == gate::distrust(&old.memory)
            && (distrust != Some(Hold::Steering) || new.text == old.memory.text);
        new.approved &= reviewed;
        new.hold = distrust.filter(|_| !reviewed).or(self.overreach(&new)?);
        if new.writer == Writer::Person && new.hold.is_none() {
            self.require_free_key(&new, &old)?;
            return self.replace(old, new);
        }
        (new.id, new.version, new.created) = (Id::random(), 1, self.now);
        let Settled { record, proposal, .. } = self.challenge(old, new)?;
        Ok(proposal.unwrap_or(record))
    }
}
