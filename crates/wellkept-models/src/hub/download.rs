//! Brings files from the hub into the cache. A file gets its name there only once it is checked.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use ureq::Body;
use wellkept_tls::http;

use super::{Hub, OUR_REFERENCE, Pinned, RemoteFile, Revision, is_plain};

/// A download may take as long as it needs while bytes keep coming.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// How many bytes arrive between two reports of progress.
const REPORT_BYTES: u64 = 256 * 1024;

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

impl Hub {
    /// Asks for the latest revision of the model `name`.
    pub fn latest(&self, name: &str) -> io::Result<Revision> {
        let mut body = self.get(&format!("api/models/{name}?blobs=true"))?;
        serde_json::from_slice::<Revision>(&body.read_to_vec().map_err(io::Error::other)?)
            .ok()
            .filter(|revision| is_plain(&revision.commit))
            .ok_or_else(|| io::Error::other("the hub's reply is not a list of files"))
    }

    /// Like [`Self::download`], for files whose hashes are all known.
    pub fn download_pinned(&self, model: &Pinned) -> io::Result<PathBuf> {
        self.download(model.name, &model.revision(), |_, _| true)
    }

    /// Fetches, in order, the files that are missing or damaged, and returns their folder.
    /// `is_well_formed` is given a file's path in the repository, and a copy of it.
    pub fn download(
        &self,
        name: &str,
        revision: &Revision,
        is_well_formed: fn(&str, &Path) -> bool,
    ) -> io::Result<PathBuf> {
        let (repository, commit) = (self.repository(name), &revision.commit);
        // One process downloads while any others wait, and then find the files there.
        let locks = self.cache.join(".locks").join(repository.file_name().unwrap_or_default());
        let lock = create(&locks.join("wellkept.lock"))?;
        lock.lock()?;

        let snapshot = repository.join("snapshots").join(commit);
        for file in &revision.files {
            let check = |copy: &Path| match file.verify(copy) {
                Ok(()) if !is_well_formed(&file.path, copy) => {
                    Err(io::Error::other("it is incomplete, or another kind of file"))
                }
                verdict => verdict,
            };
            let target = snapshot.join(&file.path);
            if check(&target).is_ok() {
                continue;
            }
            // The name is fixed, so what a killed process left is overwritten.
            let partial = target.with_added_extension("incomplete");
            let fetched = self
                .fetch(&format!("{name}/resolve/{commit}/{}", file.path), file, &partial)
                .and_then(|()| check(&partial))
                .and_then(|()| fs::rename(&partial, &target));
            if let Err(cause) = fetched {
                let _ = fs::remove_file(&partial);
                return Err(io::Error::new(cause.kind(), format!("{}: {cause}", file.path)));
            }
        }
        fs::create_dir_all(repository.join("refs"))?;
        fs::write(repository.join(OUR_REFERENCE), commit)?;
        Ok(snapshot)
    }

    /// Fails if the body ends before its stated length.
    fn fetch(&self, url_path: &str, file: &RemoteFile, copy: &Path) -> io::Result<()> {
        let body = self.get(url_path)?;
        let total = file.size.or(body.content_length());
        let mut download = Download { file: &file.path, received: 0, total };
        // One byte too many is enough to fail the check.
        let mut body =
            body.into_reader().take(total.map_or(u64::MAX, |size| size.saturating_add(1)));
        let mut copy = create(copy)?;
        loop {
            (self.report)(download);
            match io::copy(&mut body.by_ref().take(REPORT_BYTES), &mut copy)? {
                0 => return copy.sync_all(),
                bytes => download.received += bytes,
            }
        }
    }

    fn get(&self, url_path: &str) -> io::Result<Body> {
        let client = http::client().timeout_per_read(Some(STALL_TIMEOUT)).build().new_agent();
        let mut request = client.get(format!("{}/{url_path}", self.endpoint.trim_end_matches('/')));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let reply = request.call().map_err(io::Error::other)?;
        if !reply.status().is_success() {
            return Err(io::Error::other(format!("the hub answered {}", reply.status())));
        }
        Ok(reply.into_body())
    }
}

fn create(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create(path)
}
