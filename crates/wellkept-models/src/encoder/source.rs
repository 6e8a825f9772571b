//! Finds an encoder by what the user called it: in a folder, in the hub's cache, or on the hub.

use crate::transformer::Weights;
use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use rten_onnx::onnx::ModelProto;
use serde_json::{Map, Value};
use wellkept::{Error, Result};

use super::{
    DEFAULT_MODEL,
    folder::{self, CONFIG, Folder, POOLING, PROMPTS, SAFETENSORS, TOKENIZER, WEIGHTS},
    tokenizer,
};
use crate::hub::{self, Hub, Pinned, PinnedFile, Revision};

const DEFAULT: Pinned = Pinned {
    name: DEFAULT_MODEL,
    commit: "751bff37182d3f1213fa05d7196b954e230abad9",
    files: &[
        PinnedFile {
            path: TOKENIZER,
            size: 711_661,
            sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
        PinnedFile {
            path: "onnx/model_quantized.onnx",
            size: 22_972_370,
            sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
    ],
};

/// The identity of [`DEFAULT`], which stores keep beside their vectors.
pub(super) const DEFAULT_IDENTITY: &str = "812b5a971e1a3570";

pub(super) fn open(hub: &Hub, model: &str) -> Result<Folder> {
    let local = [PathBuf::from(model), hub::expand(model)].into_iter().find(|path| path.is_dir());
    if let Some(folder) = local {
        return Folder::read(&folder, model);
    }
    if !hub::is_name(model) {
        return Err(Error::invalid(format!(
            "the model `{model}` is neither a folder nor a name on the Hugging Face hub, such as {DEFAULT_MODEL}"
        )));
    }
    let is_default = model == DEFAULT_MODEL;
    let mut snapshots = hub.snapshots(model);
    // Another program may have fetched only the safetensors, which would count as another model.
    snapshots.sort_by_cached_key(|snapshot| {
        folder::essentials(snapshot).is_none_or(|(weights, _)| weights.ends_with(SAFETENSORS))
    });
    for snapshot in snapshots {
        if !is_default && folder::essentials(&snapshot).is_some() {
            return Folder::read(&snapshot, model);
        }
        // Any revision will do that has the same model. Sizes and samples tell, without a full hash.
        if is_default
            && DEFAULT.is_in(&snapshot)
            && let Ok(folder) = Folder::read(&snapshot, model)
            && folder.identity == DEFAULT_IDENTITY
        {
            return Ok(folder);
        }
    }
    if hub.offline {
        return Err(Error::unavailable(format!(
            "the model {model} has not been downloaded; run `wellkept reindex` while online"
        )));
    }
    let snapshot = if is_default { hub.download_pinned(&DEFAULT) } else { download(hub, model) };
    let snapshot = snapshot.map_err(|cause| {
        let remedy = "try again, or name a model's folder with --model";
        Error::unavailable(format!("cannot download the model {model} ({cause}); {remedy}"))
            .caused_by(cause)
    })?;
    Folder::read(&snapshot, model)
}

/// Downloads the latest revision of the model `name`.
fn download(hub: &Hub, name: &str) -> io::Result<PathBuf> {
    let Revision { commit, files } = hub.latest(name)?;
    let listed = |path: &str| files.iter().find(|file| file.path == path).cloned();
    let weights = WEIGHTS.into_iter().find_map(listed).ok_or_else(|| {
        io::Error::other(format!("it has neither ONNX weights nor a {SAFETENSORS}"))
    })?;
    let tokenizer = listed(TOKENIZER).unwrap_or_else(|| hub::RemoteFile::at(TOKENIZER));
    let config = (weights.path == SAFETENSORS).then(|| hub::RemoteFile::at(CONFIG));
    // The weights come last, so that a folder which has them is complete.
    let files =
        [POOLING, PROMPTS].into_iter().filter_map(listed).chain(config).chain([tokenizer, weights]);
    hub.download(name, &Revision { commit, files: files.collect() }, is_well_formed)
}

/// Whether `copy` parses as what the file `name` should be. A mirror may state no size or hash.
fn is_well_formed(name: &str, copy: &Path) -> bool {
    match name {
        TOKENIZER => tokenizer::load(copy).is_ok(),
        SAFETENSORS => Weights::open(copy, None).is_ok(),
        POOLING | PROMPTS | CONFIG => fs::read_to_string(copy).is_ok_and(|text| {
            serde_json::from_str::<Map<_, Value>>(text.trim_start_matches('\u{feff}'))
                .is_ok_and(|settings| !settings.contains_key("error"))
        }),
        _ => File::open(copy).is_ok_and(|file| {
            ModelProto::parse_file(file)
                .is_ok_and(|model| model.graph.is_some() && !model.opset_import.is_empty())
        }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::hub::mock::{self, Reply};

    const ERROR_PAGE: &[u8] = b"<!DOCTYPE html><html><body>Sign in to this network</body></html>";

    /// The default model's tokenizer and weights.
    fn real_files() -> (Vec<u8>, Vec<u8>) {
        let folder = open(&Hub::from_environment(), DEFAULT_MODEL).unwrap();
        (fs::read(folder.tokenizer).unwrap(), fs::read(folder.weights).unwrap())
    }

    fn refusal(hub: &Hub, model: &str) -> String {
        open(hub, model).map(|folder| folder.weights).unwrap_err().to_string()
    }

    fn offline(cache: &Path) -> Hub {
        let mut hub = mock::hub(cache, Vec::new()).0;
        hub.offline = true;
        hub
    }

    /// Fills the cache as release 0.1.0 did.
    fn fill(cache: &Path, model: &str, commit: &str, files: &[(&str, &[u8])]) {
        let repository = cache.join(format!("models--{}", model.replace('/', "--")));
        let snapshot = repository.join("snapshots").join(commit);
        fs::create_dir_all(snapshot.join("onnx")).unwrap();
        files.iter().for_each(|(path, bytes)| fs::write(snapshot.join(path), bytes).unwrap());
        fs::create_dir_all(repository.join("refs")).unwrap();
        fs::write(repository.join("refs/main"), commit).unwrap();
    }

    #[test]
    fn the_default_model_is_fetched_at_its_revision_and_only_with_its_hash() {
        let (cache, (tokenizer, weights)) = (tempfile::tempdir().unwrap(), real_files());
        let mut altered = weights.clone();
        altered[5_000_000] ^= 1;
        let replies = [&tokenizer, ERROR_PAGE, &altered, &weights[..1000], &weights];
        let (hub, requests) = mock::hub(cache.path(), replies.map(Reply::whole).into());
        for _ in 0..3 {
            assert!(refusal(&hub, DEFAULT_MODEL).contains("onnx/model_quantized.onnx"));
            assert!(refusal(&offline(cache.path()), DEFAULT_MODEL).contains("not been downloaded"));
        }
        assert_eq!(open(&hub, DEFAULT_MODEL).unwrap().identity, DEFAULT_IDENTITY);
        assert!(requests.try_iter().all(|request| request.contains(DEFAULT.commit)));
        assert!(open(&offline(cache.path()), DEFAULT_MODEL).is_ok());
    }

    #[test]
    fn an_error_page_or_half_a_file_is_never_cached_even_if_the_hub_states_no_hash() {
        let (tokenizer, weights) = real_files();
        let listing = br#"{"sha":"c0ffee","siblings":[{"rfilename":"model.onnx"}]}"#;
        let (whole, half) = (Reply::whole, &weights[..weights.len() / 2]);
        for replies in [
            vec![whole(ERROR_PAGE)],
            vec![whole(br#"{"error":"slow down"}"#)],
            vec![whole(&tokenizer), whole(ERROR_PAGE)],
            vec![whole(&tokenizer), whole(b"")],
            vec![whole(&tokenizer), whole(half)],
            vec![whole(&tokenizer), Reply::cut(&weights, 7)],
        ] {
            let cache = tempfile::tempdir().unwrap();
            let rest = [whole(&tokenizer), whole(&weights)].into_iter().skip(replies.len() - 1);
            let replies = [whole(listing)].into_iter().chain(replies).chain([whole(listing)]);
            let (hub, _) = mock::hub(cache.path(), replies.chain(rest).collect());
            assert!(refusal(&hub, "some/model").contains("cannot download"));
            assert!(refusal(&offline(cache.path()), "some/model").contains("not been downloaded"));

            let folder = open(&hub, "some/model").unwrap();
            assert_eq!(folder.identity, DEFAULT_IDENTITY);
            assert_eq!(fs::read_dir(folder.weights.parent().unwrap()).unwrap().count(), 2);
            assert!(open(&offline(cache.path()), "some/model").is_ok());
        }
    }

    #[test]
    fn weights_must_have_the_hash_that_the_hub_states() {
        let (cache, (tokenizer, weights)) = (tempfile::tempdir().unwrap(), real_files());
        let file = json!({"rfilename": "model.onnx", "lfs": {"sha256": "0".repeat(64)}});
        let listing = json!({"sha": "c0ffee", "siblings": [file]}).to_string();
        let replies = [listing.as_bytes(), &tokenizer, &weights].map(Reply::whole);
        assert!(refusal(&mock::hub(cache.path(), replies.into()).0, "some/model").contains("hash"));
    }

    #[test]
    fn a_cache_of_the_first_release_works_offline_even_after_another_program_moves_main() {
        let (tokenizer, weights) = real_files();
        for (model, commit) in
            [(DEFAULT_MODEL, DEFAULT.commit), (DEFAULT_MODEL, "01de"), ("some/model", "01de")]
        {
            let cache = tempfile::tempdir().unwrap();
            fill(cache.path(), model, commit, &[(TOKENIZER, &tokenizer), (WEIGHTS[0], &weights)]);
            assert_eq!(open(&offline(cache.path()), model).unwrap().identity, DEFAULT_IDENTITY);
            fill(cache.path(), model, "2e3e", &[(TOKENIZER, &tokenizer)]);
            assert_eq!(open(&offline(cache.path()), model).unwrap().identity, DEFAULT_IDENTITY);
        }
    }

    #[test]
    fn an_error_page_that_the_first_release_cached_as_the_default_model_is_replaced() {
        let (cache, (tokenizer, weights)) = (tempfile::tempdir().unwrap(), real_files());
        let files = [(TOKENIZER, &tokenizer[..]), (WEIGHTS[0], ERROR_PAGE)];
        fill(cache.path(), DEFAULT_MODEL, DEFAULT.commit, &files);
        let (hub, _) = mock::hub(cache.path(), vec![Reply::whole(&weights)]);
        assert_eq!(open(&hub, DEFAULT_MODEL).unwrap().identity, DEFAULT_IDENTITY);
    }
}
