//! Brings files from the hub into the cache. A file gets its name there only once it is checked.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::Duration,
};

use ureq::{
    Body,
    http::{Response, StatusCode},
};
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
        let mut body = self.get(&format!("api/models/{name}?blobs=true"), 0)?.into_body();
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
        let lock = open(&locks.join("wellkept.lock"))?;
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
            let partial = target.with_added_extension("incomplete");
            let named =
                |cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", file.path));
            self.fetch(&format!("{name}/resolve/{commit}/{}", file.path), file, &partial)
                .map_err(named)?;
            if let Err(cause) = check(&partial) {
                fs::remove_file(&partial)?;
                return Err(named(cause));
            }
            fs::rename(&partial, &target)?;
        }
        fs::create_dir_all(repository.join("refs"))?;
        fs::write(repository.join(OUR_REFERENCE), commit)?;
        Ok(snapshot)
    }

    /// Completes `copy`. Fails if the body ends before its stated length.
    fn fetch(&self, url_path: &str, file: &RemoteFile, copy: &Path) -> io::Result<()> {
        let mut copy = open(copy)?;
        // What an earlier attempt left is kept only if a hash will show that the two parts belong together.
        let kept = copy.metadata()?.len();
        let can_resume = file.has_hash() && file.size.is_some_and(|size| kept < size);
        let reply = self.get(url_path, if can_resume { kept } else { 0 })?;
        let received = if reply.status() == StatusCode::PARTIAL_CONTENT { kept } else { 0 };
        copy.set_len(received)?;
        copy.seek(SeekFrom::End(0))?;

        let total = file.size.or(reply.body().content_length());
        let mut download = Download { file: &file.path, received, total };
        // One byte too many is enough to fail the check.
        let limit = total.map_or(u64::MAX, |size| size.saturating_sub(received).saturating_add(1));
        let mut body = reply.into_body().into_reader().take(limit);
        loop {
            (self.report)(download);
            match io::copy(&mut body.by_ref().take(REPORT_BYTES), &mut copy)? {
                0 => return copy.sync_all(),
                bytes => download.received += bytes,
            }
        }
    }

    fn get(&self, url_path: &str, first_byte: u64) -> io::Result<Response<Body>> {
        let client = http::client().timeout_per_read(Some(STALL_TIMEOUT)).build().new_agent();
        let mut request = client.get(format!("{}/{url_path}", self.endpoint.trim_end_matches('/')));
        if first_byte > 0 {
            request = request.header("range", format!("bytes={first_byte}-"));
        }
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let reply = request.call().map_err(io::Error::other)?;
        if !reply.status().is_success() {
            return Err(io::Error::other(format!("the hub answered {}", reply.status())));
        }
        Ok(reply)
    }
}

fn open(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::options().write(true).create(true).truncate(false).open(path)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::hub::{
        PinnedFile,
        mock::{self, Reply},
    };

    const MODEL: Pinned = Pinned {
        name: "some/model",
        commit: "c0ffee",
        files: &[PinnedFile {
            path: "weights",
            size: 3,
            sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        }],
    };

    #[test]
    fn a_download_that_broke_off_goes_on_whether_or_not_the_hub_can_send_a_part() {
        for rest in [Reply::part(b"c"), Reply::whole(b"abc")] {
            let cache = tempfile::tempdir().unwrap();
            let (hub, requests) = mock::hub(cache.path(), vec![Reply::cut(b"abc", 2), rest]);
            assert!(hub.download_pinned(&MODEL).is_err() && !MODEL.is_in(&hub.snapshot(&MODEL)));
            let folder = hub.download_pinned(&MODEL).unwrap();
            assert_eq!(fs::read(folder.join("weights")).unwrap(), b"abc");
            assert!(requests.try_iter().last().unwrap().contains("range: bytes=2-"));
        }
    }

    #[test]
    fn a_wrong_beginning_is_thrown_away() {
        let cache = tempfile::tempdir().unwrap();
        let replies = vec![Reply::cut(b"<p>", 2), Reply::part(b"c"), Reply::whole(b"abc")];
        let (hub, requests) = mock::hub(cache.path(), replies);
        assert_eq!([(); 3].map(|()| hub.download_pinned(&MODEL).is_ok()), [false, false, true]);
        assert!(!requests.try_iter().last().unwrap().contains("range"));
    }

    #[test]
    fn downloads_that_start_together_fetch_each_file_once() {
        let cache = tempfile::tempdir().unwrap();
        let (hub, _) = mock::hub(cache.path(), vec![Reply::whole(b"abc")]);
        thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(|| hub.download_pinned(&MODEL).unwrap());
            }
        });
    }
}
