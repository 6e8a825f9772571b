//! The local judge: a tuned model that tells whether one statement replaces another.

mod tokenizer;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rten::ThreadPool;
use wellkept::{
    Error, Result,
    model::{Judge, Relation},
};

use self::tokenizer::Tokenizer;
use crate::{
    hub::{Download, Hub, Pinned, PinnedFile},
    loading::{Lazy, thread_pool, unreadable},
    transformer::{Adapter, Deberta, Scratch, Shape, Weights},
};

const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// The model that the adapter was trained over.
const BASE: Pinned = Pinned {
    name: "cross-encoder/nli-deberta-v3-xsmall",
    commit: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    files: &[
        PinnedFile {
            path: TOKENIZER,
            size: 8_656_624,
            sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        },
        PinnedFile {
            path: WEIGHTS,
            size: 283_353_172,
            sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
        },
    ],
};
const SHAPE: Shape = Shape { layers: 12, heads: 6, norm_epsilon: 1e-7 };

static ADAPTER: &[u8] = include_bytes!("../../weights/judge.safetensors");

/// From this probability of `replaces`, the newer text is at least worth reading first.
const FOLLOWS: f32 = 0.03;

/// One statement seldom ends two facts. So beside the likeliest, another counts only if the judge has
/// at most this many times as much doubt of it.
const RUNNER_UP_DOUBT: f32 = 2.0;

/// A larger batch takes more memory, and is hardly quicker for each pair.
const PAIRS_PER_BATCH: usize = 4;

/// Far more of a text than the model reads. The rest is not worked on only to be dropped.
const MOST_BYTES: usize = 4 << 10;

/// Tells, in this process, whether an English statement replaces an older one, says the same, or
/// stands beside it.
///
/// Creating one costs nothing. It needs a download of 292 MB, which only [`Judge::prepare`] makes,
/// and loads on first use.
///
/// ```
/// use wellkept::model::{Judge, Relation};
///
/// let judge = wellkept_models::LocalJudge::new();
/// judge.prepare()?;
/// assert_eq!(judge.compare("I moved to Lisbon", &["I live in Berlin"])?, [Relation::Replaces]);
/// # Ok::<(), wellkept::Error>(())
/// ```
pub struct LocalJudge {
    hub: Hub,
    model: Lazy<Model>,
}

/// The probabilities from which the judge's answers count, as its training chose them.
struct Thresholds {
    sure: f32,
    unsure: f32,
    same: f32,
}

impl Thresholds {
    fn of(adapter: &Adapter) -> Self {
        let [sure, unsure, same] = ["sure", "unsure", "same"].map(|name| {
            let value = adapter.metadata().and_then(|metadata| metadata.get(name)?.parse().ok());
            value.expect("the built-in adapter states its thresholds")
        });
        Self { sure, unsure, same }
    }

    fn relation(&self, [replaces, same, _]: [f32; 3]) -> Relation {
        if replaces >= self.sure {
            Relation::Replaces
        } else if replaces >= self.unsure {
            Relation::MayReplace
        } else if same >= self.same {
            Relation::Same
        } else if replaces >= FOLLOWS {
            Relation::Follows
        } else {
            Relation::Beside
        }
    }
}

impl LocalJudge {
    /// A judge that uses the same cache and hub as [`LocalEncoder`](crate::LocalEncoder).
    pub fn new() -> Self {
        Self { hub: Hub::from_environment(), model: Lazy::new() }
    }

    /// Calls `report` as a download advances.
    #[must_use]
    pub fn on_download(mut self, report: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.hub.report = Box::new(report);
        self
    }

    /// Loads the model now, so that the first comparison is as quick as the rest.
    pub fn load(&self) -> Result<()> {
        self.model().map(drop)
    }

    /// For each of `olders`, the probabilities that `newer` replaces it, says the same, and stands
    /// beside it. They do not depend on the other `olders`.
    ///
    /// The model reads 128 tokens of a pair, about 90 words, and the longer text is cut first. Fails
    /// with `unavailable` if the judge is not ready; it never downloads.
    #[doc(hidden)]
    pub fn probabilities(&self, newer: &str, olders: &[&str]) -> Result<Vec<[f32; 3]>> {
        if olders.is_empty() {
            return Ok(Vec::new());
        }
        let answer = self.model()?.compare(newer, olders);
        answer.map_err(|cause| unreadable(&self.hub.snapshot(&BASE), cause))
    }

    fn folder(&self) -> Result<PathBuf> {
        Some(self.hub.snapshot(&BASE)).filter(|folder| BASE.is_in(folder)).ok_or_else(|| {
            Error::unavailable("the judge has not been downloaded yet; try again once it has")
        })
    }

    fn model(&self) -> Result<Arc<Model>> {
        // Asked first, since a failure to load is remembered and a download may end at any moment.
        let folder = self.folder()?;
        self.model.get(|| Model::load(&folder.join(TOKENIZER), &folder.join(WEIGHTS)))
    }
}

impl Judge for LocalJudge {
    /// Changes whenever the tuned weights or their thresholds do.
    fn identity(&self) -> String {
        env!("JUDGE_ADAPTER_HASH").into()
    }

    /// Whether the download is done. The network is not used.
    fn is_ready(&self) -> bool {
        self.folder().is_ok()
    }

    /// Downloads and checks the model, unless that is done.
    ///
    /// If another process is downloading it, this one waits. A download that broke off, or whose
    /// process was killed, goes on where it stopped.
    fn prepare(&self) -> Result<()> {
        if self.is_ready() {
            return Ok(());
        }
        if self.hub.offline {
            return Err(Error::unavailable(
                "the judge has not been downloaded; unset HF_HUB_OFFLINE to allow that",
            ));
        }
        self.hub.download_pinned(&BASE).map(drop).map_err(|cause| {
            Error::unavailable(format!(
                "cannot download the judge {} ({cause}); try again",
                BASE.name
            ))
            .caused_by(cause)
        })
    }

    /// A text that seems not to be English stands beside every other.
    fn compare(&self, newer: &str, olders: &[&str]) -> Result<Vec<Relation>> {
        let can_read = |text| wellkept::text::may_be_english(beginning(text));
        let mut relations = vec![Relation::Beside; olders.len()];
        let readable = olders.iter().enumerate().filter(|(_, older)| can_read(older));
        let (places, olders): (Vec<_>, Vec<&str>) = readable.unzip();
        if !can_read(newer) {
            return Ok(relations);
        }
        let answers = self.probabilities(newer, &olders)?;
        let least_doubt = answers.iter().map(|[replaces, ..]| 1.0 - replaces).fold(1.0, f32::min);
        for (place, answer) in places.into_iter().zip(answers) {
            let is_runner_up = 1.0 - answer[0] > RUNNER_UP_DOUBT * least_doubt;
            relations[place] = match self.model()?.thresholds.relation(answer) {
                Relation::Replaces | Relation::MayReplace if is_runner_up => Relation::Follows,
                relation => relation,
            };
        }
        Ok(relations)
    }
}

impl Default for LocalJudge {
    fn default() -> Self {
        Self::new()
    }
}

fn adapter() -> Adapter {
    Adapter::parse(ADAPTER).expect("the built-in adapter is valid")
}

fn beginning(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_BYTES)]
}

struct Model {
    tokenizer: Tokenizer,
    network: Deberta,
    thresholds: Thresholds,
    threads: ThreadPool,
    /// One batch runs at a time, on all the threads, so many callers need no more memory than one.
    scratch: Mutex<Scratch>,
}

impl Model {
    fn load(tokenizer_file: &Path, weights_file: &Path) -> Result<Self> {
        let threads = thread_pool();
        let network = || Deberta::load(Weights::open(weights_file, Some(adapter()))?, SHAPE);
        let (tokenizer, network) =
            threads.run(|| rayon::join(|| Tokenizer::load(tokenizer_file), network));
        Ok(Self {
            tokenizer: tokenizer.map_err(|cause| unreadable(tokenizer_file, cause))?,
            network: network.map_err(|cause| unreadable(weights_file, cause))?,
            thresholds: Thresholds::of(&adapter()),
            threads,
            scratch: Mutex::default(),
        })
    }

    fn compare(&self, newer: &str, olders: &[&str]) -> tokenizers::Result<Vec<[f32; 3]>> {
        let newer = self.tokenizer.encode(beginning(newer))?;
        let pair = |older: &&str| {
            Ok(tokenizer::pair(
                &newer,
                &self.tokenizer.encode(beginning(older))?,
                Deberta::MOST_TOKENS,
            ))
        };
        let mut probabilities = Vec::new();
        for batch in olders.chunks(PAIRS_PER_BATCH) {
            let pairs = batch.iter().map(pair).collect::<tokenizers::Result<Vec<_>>>()?;
            let scratch = &mut *self.scratch.lock();
            probabilities.extend(self.threads.run(|| self.network.classify(&pairs, scratch))?);
        }
        if !probabilities.iter().all(|probability| probability.is_finite()) {
            return Err("its weights are damaged".into());
        }
        Ok(probabilities.as_chunks().0.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use wellkept::ErrorCode;

    use super::*;
    use crate::hub::mock::{self, Reply};

    #[test]
    fn only_a_download_asks_the_hub_and_an_error_page_does_not_make_the_judge_ready() {
        let cache = tempfile::tempdir().unwrap();
        let (hub, requests) = mock::hub(cache.path(), vec![Reply::whole(b"<html>Sign in</html>")]);
        let judge = LocalJudge { hub, model: Lazy::new() };
        assert_eq!(judge.compare("New", &["Old"]).unwrap_err().code(), ErrorCode::Unavailable);
        assert!(!judge.is_ready() && requests.try_recv().is_err());

        assert!(judge.prepare().unwrap_err().to_string().contains(TOKENIZER));
        assert!(!judge.is_ready() && requests.recv().unwrap().contains(BASE.commit));
    }

    #[test]
    fn damaged_files_are_named_with_the_remedy() {
        let cache = tempfile::tempdir().unwrap();
        let judge = LocalJudge { hub: mock::hub(cache.path(), Vec::new()).0, model: Lazy::new() };
        let folder = judge.hub.snapshot(&BASE);
        fs::create_dir_all(&folder).unwrap();
        for file in BASE.files {
            File::create(folder.join(file.path)).unwrap().set_len(file.size).unwrap();
        }
        let error = judge.compare("New", &["Old"]).unwrap_err().to_string();
        assert!(error.contains(TOKENIZER) && error.contains("delete it"), "{error}");
    }

    #[test]
    fn the_adapter_was_trained_for_this_base_and_these_labels() {
        let adapter = adapter();
        let stated = ["base", "revision", "labels"].map(|name| &adapter.metadata().unwrap()[name]);
        assert_eq!(stated, [BASE.name, BASE.commit, "replaces,same,beside"]);
        let Thresholds { sure, unsure, same } = Thresholds::of(&adapter);
        assert!(0.0 < unsure && unsure <= sure && sure < 1.0 && 0.0 < same && same < 1.0);
    }
}
