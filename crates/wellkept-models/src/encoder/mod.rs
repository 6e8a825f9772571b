//! The local encoder: a model from the Hugging Face hub or a folder that loads when it is first needed.

mod centre;
mod folder;
mod network;
mod pooling;
mod runtime;
mod source;
mod tokenizer;
mod vocabulary;
mod word_pieces;

use std::sync::Arc;

use wellkept::{
    Result,
    model::{Encoder, Encoding, Purpose},
};

use self::{folder::Folder, network::Network};
use crate::{
    hub::{Download, Hub},
    loading::Lazy,
};

/// The model that is used unless another is named: all-MiniLM-L6-v2 with 8-bit weights, 23 MB, for English.
pub const DEFAULT_MODEL: &str = "Xenova/all-MiniLM-L6-v2";

/// Runs a sentence-embedding model in this process.
///
/// Creating one costs nothing: the files are found, fetched and loaded on first use. Once they are in the cache,
/// the network is never used.
///
/// ```
/// use wellkept::model::{Encoder, Purpose};
/// use wellkept_models::{DEFAULT_MODEL, LocalEncoder};
///
/// let encoding = LocalEncoder::new(DEFAULT_MODEL).encode("Deploys go to staging first", Purpose::Passage)?;
/// assert_eq!(encoding.pooled.len(), 384);
/// # Ok::<(), wellkept::Error>(())
/// ```
pub struct LocalEncoder {
    model: String,
    hub: Hub,
    folder: Lazy<Folder>,
    network: Lazy<Network>,
}

impl LocalEncoder {
    /// The model in the folder `model` if there is one, or else the one of that name on the hub.
    ///
    /// The cache and the hub are those of every Hugging Face client: see `HF_HOME`, `HF_HUB_CACHE`, `HF_ENDPOINT`,
    /// `HF_TOKEN` and `HF_HUB_OFFLINE`.
    pub fn new(model: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            hub: Hub::from_environment(),
            folder: Lazy::new(),
            network: Lazy::new(),
        }
    }

    /// Fails rather than downloads, for callers that cannot wait.
    #[must_use]
    pub fn offline(mut self) -> Self {
        self.hub.offline = true;
        self
    }

    /// Calls `report` as a download advances.
    #[must_use]
    pub fn on_download(mut self, report: impl Fn(Download<'_>) + Send + Sync + 'static) -> Self {
        self.hub.report = Box::new(report);
        self
    }

    /// Loads the model now, so that the first query is as quick as the rest.
    pub fn load(&self) -> Result<()> {
        self.network().map(drop)
    }

    fn folder(&self) -> Result<Arc<Folder>> {
        self.folder.get(|| source::open(&self.hub, &self.model))
    }

    fn network(&self) -> Result<Arc<Network>> {
        self.network.get(|| Network::load(&*self.folder()?))
    }
}

impl Encoder for LocalEncoder {
    fn identity(&self) -> Result<String> {
        Ok(self.folder()?.identity.clone())
    }

    fn encode(&self, text: &str, purpose: Purpose) -> Result<Encoding> {
        self.network()?.encode(text, purpose)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    /// A copy of the default model in a folder called `name`, with these further files.
    fn copy(parent: &Path, name: &str, files: &[(&str, &str)]) -> LocalEncoder {
        let original = LocalEncoder::new(DEFAULT_MODEL).folder().unwrap();
        let folder = parent.join(name);
        fs::create_dir_all(folder.join("1_Pooling")).unwrap();
        fs::copy(&original.weights, folder.join("model.onnx")).unwrap();
        fs::copy(&original.tokenizer, folder.join("tokenizer.json")).unwrap();
        files.iter().for_each(|(file, text)| fs::write(folder.join(file), text).unwrap());
        LocalEncoder::new(folder.to_str().unwrap())
    }

    #[test]
    fn a_models_pooling_and_prefixes_are_part_of_its_identity_and_its_place_is_not() {
        let parent = tempfile::tempdir().unwrap();
        let identity = |name, files| copy(parent.path(), name, files).identity().unwrap();
        let usual = LocalEncoder::new(DEFAULT_MODEL).identity().unwrap();
        let first = identity("first", &[(folder::POOLING, r#"{"pooling_mode_cls_token":true}"#)]);
        let prefixed = identity(
            "prefixed",
            &[(folder::PROMPTS, r#"{"prompts":{"query":"query: ","document":"passage: "}}"#)],
        );
        assert_eq!(identity("moved", &[]), usual);
        assert_eq!([identity("bge-small", &[]), identity("e5-small", &[])], [&*first, &*prefixed]);
        assert!(usual != first && usual != prefixed);
    }

    #[test]
    fn a_pooling_mode_means_the_same_by_name_as_by_flag() {
        let parent = tempfile::tempdir().unwrap();
        let encoder = copy(parent.path(), "model", &[]);
        let identity = |settings: String| {
            fs::write(parent.path().join("model").join(folder::POOLING), settings).unwrap();
            LocalEncoder::new(&encoder.model).identity().unwrap()
        };
        let mut identities = Vec::new();
        for (name, flag) in [
            ("mean", "mean_tokens"),
            ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
            ("cls", "cls_token"),
            ("lasttoken", "lasttoken"),
            ("max", "max_tokens"),
            ("weightedmean", "weightedmean_tokens"),
        ] {
            let by_flag = identity(format!(r#"{{"pooling_mode_{flag}":true}}"#));
            assert_eq!(identity(format!(r#"{{"pooling_mode":"{name}"}}"#)), by_flag);
            assert_eq!(identity(format!(r#"{{"pooling_mode":["{name}"]}}"#)), by_flag);
            identities.push(by_flag);
        }
        identities.dedup();
        assert_eq!((identities.len(), &*identities[0]), (5, "812b5a971e1a3570"));
    }

    #[test]
    fn pooling_that_cannot_be_done_is_refused_by_name() {
        let parent = tempfile::tempdir().unwrap();
        for (settings, expected) in [
            (r#"{"pooling_mode":"attention"}"#, "attention"),
            (r#"{"pooling_mode":["cls","max"]}"#, "cls + max"),
            (
                r#"{"pooling_mode_cls_token":true,"pooling_mode_max_tokens":true}"#,
                "cls_token + max",
            ),
            (r#"{"pooling_mode_median_tokens":true}"#, "median"),
            (r#"{"pooling_mode":"mean","include_prompt":false}"#, "include_prompt"),
        ] {
            let encoder = copy(parent.path(), "e5-small", &[(folder::POOLING, settings)]);
            let error = encoder.identity().unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_prefix_changes_the_vectors_but_not_the_spans() {
        let parent = tempfile::tempdir().unwrap();
        let encoder = copy(parent.path(), "e5-small", &[]);
        let text = "café in Orléans";
        let [query, passage] = [Purpose::Query, Purpose::Passage]
            .map(|purpose| encoder.encode(text, purpose).unwrap());
        assert_ne!(query.pooled, passage.pooled);
        let words: Vec<_> = query.tokens.iter().map(|token| &text[token.span.clone()]).collect();
        assert_eq!(words, ["café", "in", "Orléans"]);
    }

    #[test]
    fn the_english_model_knows_what_it_cannot_read() {
        let encoder = LocalEncoder::new(DEFAULT_MODEL);
        let known = |text| encoder.encode(text, Purpose::Query).unwrap().known;
        assert_eq!(
            ["Réunion at 9", "我的生日", "Встреча", "备份 backup", "Ich wohne in Berlin"]
                .map(known),
            [1.0, 0.0, 0.0, 0.5, 0.0]
        );
    }

    #[test]
    fn safetensors_need_a_description_that_fits_them() {
        let parent = tempfile::tempdir().unwrap();
        let empty = [&2_u64.to_le_bytes()[..], b"{}"].concat();
        let bert = r#"{"model_type":"bert","hidden_size":8,"intermediate_size":8,"num_attention_heads":2}"#;
        for (config, weights, expected) in [
            (r#"{"model_type":"mpnet"}"#, &empty[..], "mpnet"),
            (r#"{"model_type":"bert"}"#, &empty, "do not fit"),
            (bert, &empty, "no tensor embeddings.word_embeddings"),
            (bert, &empty[..9], "replace it"),
        ] {
            let encoder = copy(parent.path(), "model", &[(folder::CONFIG, config)]);
            fs::remove_file(parent.path().join("model/model.onnx")).unwrap();
            fs::write(parent.path().join("model").join(folder::SAFETENSORS), weights).unwrap();
            let error = encoder.load().unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn what_is_not_a_model_is_named_with_the_remedy() {
        let parent = tempfile::tempdir().unwrap();
        for (encoder, expected) in [
            (copy(parent.path(), "cut", &[("model.onnx", "half a file")]), "replace it"),
            (copy(parent.path(), "odd", &[(folder::POOLING, "mean")]), "cannot understand"),
            (LocalEncoder::new(parent.path().to_str().unwrap()), "is not a model"),
            (LocalEncoder::new("../no/such/folder"), "neither a folder nor a name"),
        ] {
            let error = encoder.load().unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
