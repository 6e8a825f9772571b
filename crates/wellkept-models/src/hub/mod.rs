//! The Hugging Face hub, and the cache that all its clients on a machine share.
//!
//! The `hf-hub` crate checks no hash of a plain download, and cannot be given our TLS set-up
//! without an asynchronous HTTP stack.

mod download;
#[cfg(test)]
pub(crate) mod mock;
mod revision;

use std::{env, fs, path::PathBuf};

pub use self::download::Download;
pub(crate) use self::revision::{Pinned, PinnedFile, RemoteFile, Revision};

/// Names the revision that Wellkept downloaded. Other programs move `refs/main`, and may prune a
/// revision that no reference names.
const OUR_REFERENCE: &str = "refs/wellkept";

pub(crate) struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    pub offline: bool,
    pub report: Box<dyn Fn(Download<'_>) + Send + Sync>,
}

impl Hub {
    pub fn from_environment() -> Self {
        Self::from_variables(|name| env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let folder = |name| variable(name).map(|path| expand(&path));
        let caches = folder("XDG_CACHE_HOME")
            .unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
        let home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        Self {
            cache: folder("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN"),
            offline: variable("HF_HUB_OFFLINE").is_some_and(|value| {
                ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str())
            }),
            report: Box::new(|_| {}),
        }
    }

    /// The cached revisions of the model `name`, any of which may be incomplete: first the one that
    /// Wellkept downloaded, then the latest, then the rest in a fixed order.
    pub fn snapshots(&self, name: &str) -> Vec<PathBuf> {
        let repository = self.repository(name);
        let entries = fs::read_dir(repository.join("snapshots")).into_iter().flatten().flatten();
        let mut snapshots: Vec<_> = entries.map(|entry| entry.path()).collect();
        let preferred = [OUR_REFERENCE, "refs/main"]
            .map(|reference| fs::read_to_string(repository.join(reference)).unwrap_or_default());
        snapshots.sort_by_cached_key(|snapshot| {
            let is_other = |commit: &String| snapshot.file_name() != Some(commit.trim().as_ref());
            (preferred.each_ref().map(is_other), snapshot.clone())
        });
        snapshots
    }

    /// Where a pinned model is, once it is downloaded.
    pub fn snapshot(&self, model: &Pinned) -> PathBuf {
        self.repository(model.name).join("snapshots").join(model.commit)
    }

    fn repository(&self, name: &str) -> PathBuf {
        self.cache.join(format!("models--{}", name.replace('/', "--")))
    }
}

/// Expands `~` and `$NAME`, as the hub's own client does. A host's JSON or a unit file has no shell.
pub(crate) fn expand(path: &str) -> PathBuf {
    let home = || env::home_dir()?.into_os_string().into_string().ok();
    PathBuf::from(&*shellexpand::full_with_context_no_errors(path, home, |name| {
        env::var(name).ok()
    }))
}

/// Whether `model` has the form `owner/name`.
pub(crate) fn is_name(model: &str) -> bool {
    model.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name))
}

/// Whether `part` is safe as one step of a path or a URL.
fn is_plain(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_alphanumeric())
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilde_in_the_place_of_the_cache_is_the_home_folder() {
        for (variable, expected) in [
            ("HF_HOME", "hf/hub"),
            ("HF_HUB_CACHE", "hf"),
            ("XDG_CACHE_HOME", "hf/huggingface/hub"),
        ] {
            let hub = Hub::from_variables(|name| (name == variable).then(|| "~/hf".into()));
            assert_eq!(hub.cache, env::home_dir().unwrap().join(expected));
        }
    }
}
