//! Remembering one thing.

use serde::{Deserialize, Serialize};

use super::{
    Settled,
    gate::{self, Admitted, Secrets},
    merge,
};
use crate::{
    api::Space,
    domain::{Draft, Kind, Memory, Result, Status, named_enum},
    features::hook,
    language::{text, wording},
    store::Record,
};

/// The files in which a project already instructs its agents.
const PROJECT_NOTES: &[&str] = &["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"];

/// Hosts load such a file into every conversation, so a larger one is not a note.
const PROJECT_NOTE_BYTES: usize = 256 << 10;

named_enum! {
    /// What became of a write.
    pub enum Outcome {
        /// It is a new memory.
        Added = "added",
        /// It replaced an older value, which is now in history only.
        Updated = "updated",
        /// It was already known.
        Unchanged = "unchanged",
        /// It disagrees with what the user said. That stays, and the disagreement goes to review.
        Kept = "kept",
        /// It waits for a person's approval; no agent sees it until then.
        Held = "held",
    }
}

/// The result of [`Space::remember`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Remembered {
    /// What became of the write.
    pub outcome: Outcome,
    /// The memory that now stands; if the write was held, the one that waits.
    pub memory: Memory,
    /// Stored memories on the same subject. If the write corrects one, repeat it with `replaces`.
    pub related: Vec<Memory>,
    /// What the writer should know, and how to make the entry stronger.
    pub advice: Vec<String>,
    /// What is degraded, such as search by meaning. The write itself is safe.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Space {
    /// Puts a draft through the gate. When this returns, the write survives a crash or power loss.
    ///
    /// # Errors
    ///
    /// `invalid` or `too_large` past a limit, `sensitive` for a secret, `not_found` if `replaces`
    /// names nothing, and `forbidden` for a caller who may not write. Nothing is stored then.
    pub fn remember(&self, draft: Draft) -> Result<Remembered> {
        self.require_writer()?;
        let mut admitted = gate::admit(self, draft, Secrets::Refuse)?;
        self.note_anchors([&mut admitted.memory]);
        if let Some(memory) = self.echoed(&admitted.memory.text)? {
            let advice = vec!["This is Wellkept's own output; there is no need to save it.".into()];
            let (related, warnings) = Default::default();
            return Ok(Remembered {
                outcome: Outcome::Unchanged,
                memory,
                related,
                advice,
                warnings,
            });
        }
        let Settled { outcome, record, .. } = self.write(|ledger| {
            let mut admitted = admitted.clone();
            admitted.memory.project = ledger.canonical_project(admitted.memory.project)?;
            ledger.adopt(&admitted)?.map_or_else(|| ledger.settle_and_count(admitted), Ok)
        })?;

        // The write is safe by now, so nothing below may be reported as its failure.
        let mut warnings = self.embed_written(&[record.seq]);
        let related = match outcome {
            Outcome::Added | Outcome::Updated => self.relate(&record).unwrap_or_else(|error| {
                warnings.push(format!("related memories were not looked for: {error}"));
                Vec::new()
            }),
            Outcome::Unchanged | Outcome::Kept | Outcome::Held => Vec::new(),
        };
        self.count_rewording(&record.memory, &related);
        let advice = self.advice(&admitted, outcome, &record.memory);
        let memory = self.present_written(record);
        Ok(Remembered { outcome, memory, related, advice, warnings })
    }

    /// Finds the memories nearest to a new value, and queues those that repeat or contradict it.
    pub(crate) fn relate(&self, record: &Record) -> Result<Vec<Memory>> {
        let related = self.related(record)?;
        self.queue_pairs(related.iter().map(|other| (other, record)))?;
        self.read(|tx| related.into_iter().map(|other| self.present(tx, other)).collect())
    }

    fn advice(&self, new: &Admitted, outcome: Outcome, stored: &Memory) -> Vec<String> {
        let mut advice = Vec::new();
        if let Some(phrase) = &new.expiry_phrase
            && stored.expires == new.memory.expires
            && let Some(day) = stored.expiry_day()
        {
            advice.push(format!("\"{phrase}\" set the expiry: it is not recalled after {day}."));
        }
        if stored.status == Status::Active && stored.is_expired(self.now().timestamp()) {
            advice.push("Its expiry has already passed, so it will not be recalled.".into());
        }
        match outcome {
            Outcome::Unchanged => {
                if new.kind_stated && new.memory.kind != stored.kind {
                    advice.push(format!("It stays a {}; edit it to change its kind.", stored.kind));
                }
                if merge::details_clash(stored, &new.memory) {
                    advice.push(
                        "Its stored details were kept; use `replaces` to change them.".into(),
                    );
                }
            }
            Outcome::Kept => {}
            _ if hook::is_adopted(stored) => advice.push(hook::ADOPTED.into()),
            Outcome::Added | Outcome::Updated | Outcome::Held => {
                advice.extend(wording::advise(stored, &self.project_notes(stored.kind)));
            }
        }
        advice
    }

    fn project_notes(&self, kind: Kind) -> Vec<(String, String)> {
        let Some(root) = self.workspace.as_ref().filter(|_| kind.is_claim()) else {
            return Vec::new();
        };
        let read = |name: &&str| {
            Some((name.to_string(), text::read_file(&root.join(name), PROJECT_NOTE_BYTES).ok()?))
        };
        PROJECT_NOTES.iter().filter_map(read).collect()
    }
}
