//! Reads a model's folder, laid out as on the hub: where its weights are, and how it wants to be run.

use crate::transformer::Config;
use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use wellkept::{Error, Result};

use super::pooling::{Pooling, PoolingFile};

/// Where weights may be. The 8-bit ones come first: they are a quarter of the size and recall as well.
pub(super) const WEIGHTS: [&str; 5] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    SAFETENSORS,
];
pub(super) const SAFETENSORS: &str = "model.safetensors";
pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const POOLING: &str = "1_Pooling/config.json";
pub(super) const PROMPTS: &str = "config_sentence_transformers.json";

/// Hashing all the weights would slow every start. Training changes all of them, so samples tell models apart.
const SAMPLES: u64 = 32;
const SAMPLE_BYTES: u64 = 256;

/// A model's files and settings.
pub(super) struct Folder {
    pub weights: PathBuf,
    /// Of safetensors, which hold no graph.
    pub architecture: Option<Config>,
    pub tokenizer: PathBuf,
    pub pooling: Pooling,
    pub prefixes: Prefixes,
    /// The same for two copies of a model, wherever they are and whatever they are called.
    pub identity: String,
}

/// What the model expects in front of a text.
#[derive(Clone, Default)]
pub(super) struct Prefixes {
    pub query: String,
    pub passage: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PromptsFile {
    prompts: HashMap<String, String>,
}

impl PromptsFile {
    fn prefixes(&self) -> Option<Prefixes> {
        let stated = |name| self.prompts.get(name).filter(|prompt| !prompt.is_empty()).cloned();
        match (stated("query"), stated("passage").or_else(|| stated("document"))) {
            (None, None) => None,
            (query, passage) => Some(Prefixes {
                query: query.unwrap_or_default(),
                passage: passage.unwrap_or_default(),
            }),
        }
    }
}

impl Folder {
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let (weights, tokenizer) = essentials(folder).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a model: it needs {TOKENIZER}, and model.onnx or {SAFETENSORS} with {CONFIG} (see docs/models.md)",
                folder.display()
            ))
        })?;
        let architecture: Option<Config> = match weights.ends_with(SAFETENSORS) {
            true => settings(&folder.join(CONFIG))?,
            false => None,
        };
        if let Some(Err(cause)) = architecture.as_ref().map(Config::check) {
            let folder = folder.display();
            return Err(Error::invalid(format!(
                "{folder} cannot be run: {cause}; choose another model with --model"
            )));
        }
        let (usual_pooling, usual_prefixes) = conventions(name);
        let prompts: Option<PromptsFile> = settings(&folder.join(PROMPTS))?;
        let prefixes = prompts.and_then(|file| file.prefixes()).unwrap_or(usual_prefixes);
        let has_prefix = !(prefixes.query.is_empty() && prefixes.passage.is_empty());
        let pooling = match settings::<PoolingFile>(&folder.join(POOLING))? {
            Some(file) => file.pooling(has_prefix).map_err(|wish| {
                Error::invalid(format!(
                    "{} asks for {wish}, which is not supported; choose another model with --model",
                    folder.join(POOLING).display()
                ))
            })?,
            None => usual_pooling,
        };

        let mut hash = Sha256::new();
        hash.update(
            sample(&weights)
                .map_err(|cause| Error::io(format!("cannot read {}", weights.display()), cause))?,
        );
        hash.update(format!("{}\0{}\0{}", pooling as u8, prefixes.query, prefixes.passage));
        let identity = hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { weights, architecture, tokenizer, pooling, prefixes, identity })
    }
}

/// How two common families are run. Their repositories say so only in prose.
fn conventions(name: &str) -> (Pooling, Prefixes) {
    let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_of = |family| name.split(['-', '_']).any(|word| word == family);
    if is_of("e5") {
        (Pooling::Mean, Prefixes { query: "query: ".into(), passage: "passage: ".into() })
    } else {
        (if is_of("bge") { Pooling::First } else { Pooling::Mean }, Prefixes::default())
    }
}

/// The weights and the tokenizer, if the folder has both.
pub(super) fn essentials(folder: &Path) -> Option<(PathBuf, PathBuf)> {
    let existing = |file: &str| Some(folder.join(file)).filter(|path| path.is_file());
    let is_described =
        |weights: &PathBuf| !weights.ends_with(SAFETENSORS) || existing(CONFIG).is_some();
    WEIGHTS.into_iter().find_map(existing).filter(is_described).zip(existing(TOKENIZER))
}

fn settings<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read_to_string(path) {
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
            Error::invalid(format!("cannot understand {}: {cause}", path.display()))
        }),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io(format!("cannot read {}", path.display()), cause)),
    }
}

fn sample(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = length.to_le_bytes().to_vec();
    for place in 0..SAMPLES {
        file.seek(SeekFrom::Start(length / SAMPLES * place))?;
        file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
