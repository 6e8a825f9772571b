//! From tokens to their vectors, by an ONNX graph or by our own BERT.

use std::{
    io,
    path::Path,
    sync::{Arc, LazyLock},
};

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use wellkept::Result;

use super::{folder::Folder, network::failed, source::DEFAULT_IDENTITY};
use crate::{
    loading::{thread_pool, unreadable},
    transformer::{Bert, Config, Weights},
};

pub(super) struct Runtime {
    graph: Graph,
    /// A process that encodes only short texts may never need them.
    threads: LazyLock<Arc<ThreadPool>>,
}

enum Graph {
    /// With its first output.
    Onnx(Box<Model>, NodeId),
    Bert(Box<Bert>),
}

impl Graph {
    fn bert(weights: io::Result<Weights>, config: &Config) -> io::Result<Self> {
        Ok(Self::Bert(Bert::load(weights?, config)?.into()))
    }

    fn onnx(path: &Path) -> io::Result<Self> {
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(path);
        let model = model.map_err(io::Error::other)?;
        let output =
            *model.output_ids().first().ok_or_else(|| io::Error::other("it has no output"))?;
        Ok(Self::Onnx(model.into(), output))
    }
}

impl Runtime {
    pub fn load(Folder { weights, architecture, identity, .. }: &Folder) -> Result<Self> {
        let threads: LazyLock<_> = LazyLock::new(|| Arc::new(thread_pool()));
        let graph = match architecture {
            Some(config) => Graph::bert(Weights::open(weights, None), config),
            // Its graph is known to be plain BERT, which takes less time and memory without one.
            None if identity == DEFAULT_IDENTITY => {
                Graph::bert(Weights::open_onnx(weights), &Config::mini_lm())
            }
            None => Graph::onnx(weights),
        };
        Ok(Self { graph: graph.map_err(|cause| unreadable(weights, cause))?, threads })
    }

    /// A vector for each of `ids`, and at least one.
    pub fn run(&self, ids: &[u32]) -> Result<Vec<Vec<f32>>> {
        match &self.graph {
            Graph::Onnx(model, output) => self.run_onnx(model, *output, ids),
            Graph::Bert(_) if ids.is_empty() => Err(failed("its tokenizer gave no token")),
            Graph::Bert(bert) if bert.needs_pool(ids.len()) => {
                self.threads.run(|| bert.encode(ids)).map_err(failed)
            }
            Graph::Bert(bert) => bert.encode(ids).map_err(failed),
        }
    }

    fn run_onnx(&self, model: &Model, output: NodeId, ids: &[u32]) -> Result<Vec<Vec<f32>>> {
        let columns = [
            ("input_ids", ids.iter().map(|&id| id as i32).collect()),
            ("attention_mask", vec![1; ids.len()]),
            ("token_type_ids", vec![0; ids.len()]),
        ];
        let mut inputs = Vec::new();
        for (name, column) in columns {
            if let Some(node) = model.find_node(name) {
                inputs.push((
                    node,
                    Value::from_shape([1, ids.len()], column).map_err(failed)?.into(),
                ));
            }
        }
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&self.threads)));
        let [output] = model.run_n(inputs, [output], Some(options)).map_err(failed)?;
        match output.into_shape_vec::<f32, 3>() {
            Ok(([1, _, dimensions], values)) if !values.is_empty() => {
                Ok(values.chunks(dimensions).map(<[f32]>::to_vec).collect())
            }
            _ => Err(failed("its first output is not a vector for each token")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;
    use crate::{
        DEFAULT_MODEL, LocalEncoder,
        encoder::{centre::mean, tokenizer},
    };

    fn default_model() -> Arc<Folder> {
        LocalEncoder::new(DEFAULT_MODEL).folder().unwrap()
    }

    fn cosine(one: &[f32], other: &[f32]) -> f32 {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(one, other) / (dot(one, one) * dot(other, other)).sqrt()
    }

    /// Release 0.1.0 stored the graph's vectors. Ours are the same, unless a value lies so close between two
    /// bytes that it is rounded the other way. The longer the text, the likelier that is.
    #[test]
    fn the_default_models_vectors_are_interchangeable_with_those_of_its_graph() {
        let folder = default_model();
        let ours = Runtime::load(&folder).unwrap();
        assert!(matches!(ours.graph, Graph::Bert(_)));
        let graph = Runtime {
            graph: Graph::onnx(&folder.weights).unwrap(),
            ..Runtime::load(&folder).unwrap()
        };
        let tokenizer = tokenizer::load(&folder.tokenizer).unwrap();
        let mut same = 0;
        for text in [
            "",
            "Lisbon",
            "where do I live?",
            "Run `cargo test --workspace` before each release, and tag it as v1.25.0",
            "Priya is allergic to sesame, and moved from Orléans to Berlin in March to be near her aunt.",
            &"The nightly backups of the orders database are kept in Dublin. ".repeat(30),
        ] {
            let tokens = tokenizer.tokens(text, true).unwrap();
            let [ours, graph] = [&ours, &graph].map(|one| one.run(tokens.get_ids()).unwrap());
            let whole = cosine(&mean(ours.iter()), &mean(graph.iter()));
            let by_token = ours.iter().zip(&graph).map(|(ours, graph)| cosine(ours, graph));
            let by_token = by_token.sum::<f32>() / graph.len() as f32;
            assert!(whole > 0.98 && by_token > 0.98, "{whole} and {by_token} for {text}");
            same += usize::from(by_token > 0.9999);
        }
        assert!(same >= 3, "{same}");
    }

    #[test]
    fn a_texts_vectors_depend_neither_on_other_texts_nor_on_threads() {
        let runtime = Runtime::load(&default_model()).unwrap();
        let Graph::Bert(bert) = &runtime.graph else { panic!("the default model runs as BERT") };
        let (short, long): (Vec<_>, Vec<_>) = ((2000..2013).collect(), (3000..3150).collect());
        let first = runtime.run(&short).unwrap();
        assert_eq!(runtime.run(&long).unwrap(), bert.encode(&long).unwrap());
        assert_eq!(runtime.run(&short).unwrap(), first);
        assert_eq!(ThreadPool::with_num_threads(5).run(|| bert.encode(&short)).unwrap(), first);
    }

    /// The model's identity is of samples, and so misses most damage.
    #[test]
    fn damage_to_the_default_model_is_an_error() {
        let (whole, copy) =
            (fs::read(&default_model().weights).unwrap(), tempfile::NamedTempFile::new().unwrap());
        let load = |bytes: &[u8]| {
            fs::write(&copy, bytes)?;
            Bert::load(Weights::open_onnx(copy.path())?, &Config::mini_lm())
        };
        let after = |name: &str| {
            let place = whole.windows(name.len()).rposition(|bytes| bytes == name.as_bytes());
            place.unwrap() + name.len()
        };
        let (bias, matrix) =
            (after("encoder.layer.2.output.dense.bias"), after("MatMul_798_quantized"));
        for (place, damage) in [
            (0, &[0xff; 64][..]),
            (bias - 1, b"z"),
            (bias + 1, &[0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]),
            (bias + 100, &[0xff; 8]),
            (matrix - 1, b"z"),
        ] {
            let mut bytes = whole.clone();
            bytes[place..][..damage.len()].copy_from_slice(damage);
            assert!(load(&bytes).and_then(|bert| bert.encode(&[101, 102])).is_err(), "at {place}");
        }
        assert!(load(&whole[..whole.len() / 2]).is_err() && load(&[]).is_err());

        let bert = load(&whole).unwrap();
        assert!(bert.encode(&[101, 102]).is_ok() && bert.encode(&[101, 40_000]).is_err());
        File::create(&copy).unwrap();
        assert!(bert.encode(&[101, 102]).is_err());
    }
}
