//! Gives passages their vectors: encoding outside any transaction, and storing in a short one.

use std::{
    collections::{HashMap, HashSet},
    num::NonZero,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use serde::{Deserialize, Serialize};

use super::{
    Card, Class, Index, Signs, TextHash, is_searchable, parts,
    parts::Part,
    quantise, retrying,
    writing::{self, Encoded, Fresh},
};
use crate::{
    domain::{
        Error, Result,
        model::{Encoder, Purpose, Token},
    },
    language::tokeniser::{Form, hash, words},
    store::{Access, Mark, Selection, Seq},
};

/// Told how much of some long work is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub(crate) const NO_MODEL: &str = "no model is in use, so search matches words and not meaning";

/// A model's vectors are ignored for a text of which it can read no more than this share.
pub(crate) const READABLE: f32 = 0.5;

/// Passages stored in one transaction: a second or two of encoding, so an interruption loses little.
const BATCH: usize = 128;

/// In a long run, segments take in the new vectors after so many memories.
const BETWEEN_BUILDS: usize = 1 << 14;

/// What [`Space::reindex`](crate::Space::reindex) did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Reindexed {
    /// How many memories were checked against the index.
    pub memories: usize,
    /// How many passages were given a vector.
    pub encoded: usize,
    /// What is still degraded.
    pub warnings: Vec<String>,
}

/// The warning for a model that fails.
pub(crate) fn unavailable(error: &Error) -> String {
    format!("search matches words and not meaning, because {error}")
}

impl Index<'_> {
    /// Makes the totals and every card and segment again, and encodes whatever has no vector from the model in use.
    pub(crate) fn reindex(&self, progress: Progress<'_>) -> Result<Reindexed> {
        let mut report = Reindexed::default();
        let mut tx = self.store.begin(Access::Derive)?;
        tx.rebuild_totals()?;
        tx.commit_unless_new()?;
        let mut selection = Selection::default();
        loop {
            let mut tx = self.store.begin(Access::Derive)?;
            let Some(records) = tx.next_page(&mut selection)? else { break };
            report.memories += records.len();
            records.iter().try_for_each(|record| writing::put(&mut tx, record))?;
            tx.commit()?;
        }
        self.delete_segments()?;
        self.build_all()?;
        // What is stored has been in use, and a new model is no reason to hold it.
        match (Self { classifier: None, ..*self }).embedder(Access::Derive)? {
            Some(embedder) => report.encoded = embedder.fill(Stale::Replace, progress)?,
            None => report.warnings.push(NO_MODEL.into()),
        }
        Ok(report)
    }

    /// Encodes what was just written. The write is already safe, so a failure is only a warning.
    pub(crate) fn embed_written(&self, seqs: &[Seq]) -> Vec<String> {
        self.embed_or_warn(|embedder| embedder.embed(seqs, &|_| {}))
    }

    /// Whether encoding what these memories lack would take more than a second or two.
    pub(crate) fn is_slow_to_embed(&self, mut seqs: &[Seq]) -> Result<bool> {
        let Some(embedder) = self.embedder(Access::Derive)? else { return Ok(false) };
        Ok(embedder.next_batch(&mut seqs)?.1.len() >= BATCH)
    }

    /// Encodes every passage that has no vector, and returns warnings. Another model's vectors
    /// stay: only `reindex` replaces them, so that one command with the wrong model costs nothing.
    pub(crate) fn embed_missing(
        &self,
        progress: Progress<'_>,
        on_suspects: &(dyn Fn() + Sync),
    ) -> Vec<String> {
        self.embed_or_warn(|embedder| {
            Embedder { on_suspects, ..embedder }.fill(Stale::Keep, progress)
        })
    }

    /// How many passages [`Self::embed_missing`] would encode.
    pub(crate) fn count_missing(&self) -> Result<usize> {
        let Some(embedder) = self.embedder(Access::Derive)? else { return Ok(0) };
        Ok(embedder.waiting(&Stale::Keep)?.iter().map(|(_, count)| count).sum())
    }

    /// Encodes these memories on behalf of a read, and so only if the store is free.
    pub(crate) fn embed_if_free(&self, seqs: &[Seq]) -> Result<usize> {
        self.embedder(Access::BestEffort)?.map_or(Ok(0), |embedder| embedder.embed(seqs, &|_| {}))
    }

    fn has_segments(&self) -> Result<bool> {
        Ok(!self.store.read(|tx| tx.segment_ids())?.is_empty())
    }

    fn embed_or_warn(&self, work: impl FnOnce(Embedder<'_>) -> Result<usize>) -> Vec<String> {
        match self.embedder(Access::Derive).and_then(|embedder| embedder.map(work).transpose()) {
            Ok(Some(_)) => Vec::new(),
            Ok(None) => vec![NO_MODEL.into()],
            Err(error) => vec![unavailable(&error)],
        }
    }

    fn embedder(&self, access: Access) -> Result<Option<Embedder<'_>>> {
        let Some(encoder) = self.encoder else { return Ok(None) };
        let identity = encoder.identity()?;
        let index = Self { classifier: self.classifier.filter(|one| one.fits(&identity)), ..*self };
        Ok(Some(Embedder { index, encoder, model: hash(&identity), access, on_suspects: &|| {} }))
    }
}

/// What to do with vectors that another model made.
#[derive(PartialEq)]
enum Stale {
    Keep,
    Replace,
}

struct Embedder<'a> {
    index: Index<'a>,
    encoder: &'a dyn Encoder,
    model: TextHash,
    access: Access,
    /// Called when a batch has left marks for the guard.
    on_suspects: &'a (dyn Fn() + Sync),
}

impl Embedder<'_> {
    /// Encodes the newest first, since those are the likeliest to be asked for meanwhile.
    fn fill(&self, stale: Stale, progress: Progress<'_>) -> Result<usize> {
        let waiting = self.waiting(&stale)?;
        let (total, mut done) = (waiting.iter().map(|(_, count)| count).sum(), 0);
        for round in waiting.chunks(BETWEEN_BUILDS) {
            let seqs: Vec<_> = round.iter().map(|(seq, _)| *seq).collect();
            done += self.embed(&seqs, &|more| progress((done + more).min(total), total))?;
            if self.index.has_segments()? {
                self.index.build_all()?;
            }
        }
        Ok(done)
    }

    /// The memories that lack vectors, the newest first, each with how many.
    fn waiting(&self, stale: &Stale) -> Result<Vec<(Seq, usize)>> {
        let lacks = |class: &Class| match class.model {
            Some(other) if other != self.model => *stale == Stale::Replace,
            _ => class.unencoded > 0,
        };
        let mut waiting = retrying(|| {
            let mut found = Vec::new();
            let note =
                |card: &Card| found.push((card.facts.at, card.seq, card.unencoded(self.model)));
            self.index.view()?.each_card(lacks, note).map(|()| found)
        })?;
        waiting.sort_unstable();
        Ok(waiting.into_iter().rev().map(|(_, seq, count)| (seq, count)).collect())
    }

    /// Encodes the passages of these memories that need it, and counts them.
    fn embed(&self, mut seqs: &[Seq], progress: &(dyn Fn(usize) + Sync)) -> Result<usize> {
        let done = AtomicUsize::new(0);
        while !seqs.is_empty() {
            let (batch, texts) = self.next_batch(&mut seqs)?;
            if batch.is_empty() {
                continue;
            }
            let passages =
                self.encode_all(&texts, &|| progress(done.fetch_add(1, Ordering::Relaxed) + 1))?;
            let has_suspects = passages.values().any(|passage| passage.steering >= 1.0);
            let fresh = Fresh { model: self.model, passages };
            let mut tx = self.index.store.begin(self.access)?;
            if self.access == Access::BestEffort {
                tx.advance()?;
            }
            for seq in batch {
                // It may have been changed or erased meanwhile, so it is read again.
                if let Some(record) = tx.memory(seq)? {
                    writing::put_with(&mut tx, &record, Some(&fresh))?;
                    if has_suspects && is_suspect(&parts(&record.memory), &fresh) {
                        let now = self.index.clock.now().timestamp();
                        tx.put_marks(Mark::Suspect, [record.memory.id.to_string()], now)?;
                    }
                }
            }
            tx.commit_unless_new()?;
            if has_suspects {
                (self.on_suspects)();
            }
        }
        Ok(done.into_inner())
    }

    /// Takes memories off `seqs` until they make a batch, and gives the texts that they need encoded.
    fn next_batch(&self, seqs: &mut &[Seq]) -> Result<(Vec<Seq>, Vec<String>)> {
        self.index.store.read(|tx| {
            let (mut batch, mut texts) = (Vec::new(), Vec::new());
            while texts.len() < BATCH
                && let Some(&seq) = seqs.split_off_first()
            {
                let Some(record) = tx.memory(seq)?.filter(|record| is_searchable(&record.memory))
                else {
                    continue;
                };
                let card = tx.card(seq)?.and_then(|bytes| Card::from_bytes(seq, &bytes));
                let mut known: HashSet<TextHash> =
                    (card.iter().filter(|card| card.model == Some(self.model)))
                        .flat_map(Card::passages)
                        .filter(|passage| !passage.vector.is_empty())
                        .map(|passage| passage.digest)
                        .collect();
                let before = texts.len();
                texts.extend(
                    parts(&record.memory)
                        .into_iter()
                        .map(|part| part.text)
                        .filter(|text| known.insert(hash(text))),
                );
                if texts.len() > before {
                    batch.push(seq);
                }
            }
            Ok((batch, texts))
        })
    }

    /// Encodes on every core. Each thread takes the next text, since they differ in length. These
    /// are not rayon's threads: one of those that waits inside an encoder would take on another text,
    /// and deadlock on the lock that it holds there.
    fn encode_all(
        &self,
        texts: &[String],
        tick: &(dyn Fn() + Sync),
    ) -> Result<HashMap<TextHash, Encoded>> {
        let next = AtomicUsize::new(0);
        let work = || {
            std::iter::from_fn(|| texts.get(next.fetch_add(1, Ordering::Relaxed)))
                .map(|text| Ok((hash(text), self.encode(text).inspect(|_| tick())?)))
                .collect::<Result<HashMap<_, _>>>()
        };
        let threads = match texts.len() {
            ..=1 => 1,
            several => thread::available_parallelism().map_or(1, NonZero::get).min(several),
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let mut encoded = work()?;
            for helper in helpers {
                encoded.extend(
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(encoded)
        })
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let encoding = self.encoder.encode(text, Purpose::Passage)?;
        if encoding.known <= READABLE {
            return Ok(Encoded { pooled: quantise(&[]), tokens: Vec::new(), steering: 0.0 });
        }
        // Grammar and punctuation are half of all tokens, and matching them finds nothing.
        let content: Vec<_> =
            words(text).into_iter().filter(|word| word.form == Form::Content).collect();
        let is_content = |token: &&Token| content.iter().any(|word| word.covers(token));
        let tokens =
            Signs::of(encoding.tokens.iter().filter(is_content).map(|token| &token.vector))
                .to_bytes();
        let steering = self.index.classifier.map_or(0.0, |one| one.steering(text, &encoding));
        Ok(Encoded { pooled: quantise(&encoding.pooled), tokens, steering })
    }
}

/// Whether a passage that was just encoded seems to steer. Each passage is one more chance of a false
/// alarm, and long prose raises them more often than a note does, so the bar rises faster than their number.
fn is_suspect(parts: &[Part], fresh: &Fresh) -> bool {
    let bar = (parts.len() as f32).powi(2);
    parts
        .iter()
        .filter_map(|part| fresh.passages.get(&hash(&part.text)))
        .any(|one| one.steering >= bar)
}
