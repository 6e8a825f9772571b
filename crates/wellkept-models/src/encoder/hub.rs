//! Finds a model in the Hugging Face cache, and downloads it into the cache if it is not there.
//!
//! The `hf-hub` crate would bring an asynchronous runtime or a second TLS library with it, for two kinds of request.

use std::{
    env, fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use tempfile::NamedTempFile;
use ureq::{Agent, Body};
use wellkept::{Error, Result};

use super::folder::{self, POOLING, PROMPTS, TOKENIZER, WEIGHTS};
use crate::http;

/// A download may take as long as it needs while bytes keep coming.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// How far the download of one of a model's files has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The file's path in the model's repository.
    pub file: &'a str,
    /// The bytes received so far.
    pub received: u64,
    /// The file's size, if the hub gave it.
    pub total: Option<u64>,
}

pub(super) struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    pub offline: bool,
    pub report: Box<dyn Fn(Download<'_>) + Send + Sync>,
}

#[derive(Deserialize)]
struct Listing {
    sha: String,
    siblings: Vec<Sibling>,
}

#[derive(Deserialize)]
struct Sibling {
    rfilename: String,
}

/// Whether `model` has the form `owner/name`.
pub(super) fn is_name(model: &str) -> bool {
    model.split_once('/').is_some_and(|(owner, name)| is_plain(owner) && is_plain(name))
}

/// Whether `part` is safe as one step of a path or a URL.
fn is_plain(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_alphanumeric())
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}

impl Hub {
    pub fn from_environment() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let folder = |name| variable(name).map(PathBuf::from);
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

    /// The folder that holds the model `name`.
    pub fn fetch(&self, name: &str) -> Result<PathBuf> {
        let repository = self.cache.join(format!("models--{}", name.replace('/', "--")));
        if let Ok(commit) = fs::read_to_string(repository.join("refs/main")) {
            let snapshot = repository.join("snapshots").join(commit.trim());
            if folder::essentials(&snapshot).is_some() {
                return Ok(snapshot);
            }
        }
        if self.offline {
            return Err(Error::unavailable(format!(
                "the model {name} has not been downloaded; run `wellkept reindex` while online"
            )));
        }
        self.download(name, &repository).map_err(|cause| {
            let remedy = "try again, or name a model's folder with --model";
            Error::unavailable(format!("cannot download the model {name} ({cause}); {remedy}"))
                .caused_by(cause)
        })
    }

    fn download(&self, name: &str, repository: &Path) -> io::Result<PathBuf> {
        let client = http::client().timeout_per_read(Some(STALL_TIMEOUT)).build().new_agent();
        let listing = self
            .get(&client, &format!("api/models/{name}"))?
            .read_to_vec()
            .map_err(io::Error::other)?;
        let Listing { sha: commit, siblings } = serde_json::from_slice(&listing)?;
        if !is_plain(&commit) {
            return Err(io::Error::other("the hub's reply names no commit"));
        }
        let listed = |file: &&str| siblings.iter().any(|sibling| sibling.rfilename == *file);
        let weights = WEIGHTS.into_iter().find(listed);
        let weights = weights.ok_or_else(|| {
            io::Error::other("it has no ONNX weights; docs/models.md tells how to export them")
        })?;

        // The weights come last, so that a folder which has them is complete.
        let snapshot = repository.join("snapshots").join(&commit);
        for file in [POOLING, PROMPTS].into_iter().filter(listed).chain([TOKENIZER, weights]) {
            if !snapshot.join(file).is_file() {
                let body = self.get(&client, &format!("{name}/resolve/{commit}/{file}"))?;
                write_whole(&snapshot.join(file), |target| self.copy(file, body, target))?;
            }
        }
        write_whole(&repository.join("refs/main"), |target| target.write_all(commit.as_bytes()))?;
        Ok(snapshot)
    }

    fn get(&self, client: &Agent, path: &str) -> io::Result<Body> {
        let mut request = client.get(format!("{}/{path}", self.endpoint.trim_end_matches('/')));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let reply = request.call().map_err(io::Error::other)?;
        if !reply.status().is_success() {
            return Err(io::Error::other(format!("the hub answered {}", reply.status())));
        }
        Ok(reply.into_body())
    }

    /// Fails if the body ends before its stated length.
    fn copy(&self, file: &str, body: Body, target: &mut impl Write) -> io::Result<()> {
        let mut download = Download { file, received: 0, total: body.content_length() };
        let mut body = body.into_reader();
        loop {
            (self.report)(download);
            match io::copy(&mut body.by_ref().take(256 * 1024), target)? {
                0 => return Ok(()),
                bytes => download.received += bytes,
            }
        }
    }
}

/// Makes a file appear whole or not at all, even when two processes write it at once or the power fails.
fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut NamedTempFile) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Temporary files are private by default, but a cache may be filled by one user and read by another.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    write(&mut file)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{io::BufRead, net::TcpListener, thread};

    use super::*;

    /// A hub that gives these bodies in turn, each with the length that it claims, and then is gone.
    fn hub(cache: &Path, bodies: Vec<(&'static str, usize)>) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for (body, length) in bodies {
                let (mut stream, _) = listener.accept().unwrap();
                io::BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
                )
                .unwrap();
            }
        });
        Hub { cache: cache.into(), endpoint, token: None, offline: false, report: Box::new(|_| {}) }
    }

    #[test]
    fn half_a_download_is_never_used_and_a_whole_one_needs_no_network() {
        const LISTING: &str = r#"{"sha":"c0ffee","siblings":[{"rfilename":"model.onnx"}]}"#;
        let cache = tempfile::tempdir().unwrap();
        let whole = |body: &'static str| (body, body.len());

        let broken = hub(cache.path(), vec![whole(LISTING), whole("{}"), ("wei", 7)]);
        assert!(broken.fetch("some/model").unwrap_err().to_string().contains("cannot download"));
        let offline = Hub { offline: true, ..broken };
        assert!(
            offline
                .fetch("some/model")
                .unwrap_err()
                .to_string()
                .contains("has not been downloaded")
        );

        let sound = hub(cache.path(), vec![whole(LISTING), whole("weights")]);
        let folder = sound.fetch("some/model").unwrap();
        assert_eq!(fs::read_to_string(folder.join("model.onnx")).unwrap(), "weights");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        assert_eq!(sound.fetch("some/model").unwrap(), folder);
    }
}
