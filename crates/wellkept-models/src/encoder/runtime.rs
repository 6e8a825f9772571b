//! From tokens to their vectors, by an ONNX graph or straight from safetensors.

use std::{io, sync::Arc};

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value};
use wellkept::Result;

use super::{folder::Folder, network::failed};
use crate::{
    loading::{thread_pool, unreadable},
    transformer::{Bert, Weights},
};

pub(super) struct Runtime {
    graph: Graph,
    threads: Arc<ThreadPool>,
}

enum Graph {
    /// With its first output.
    Onnx(Box<Model>, NodeId),
    Bert(Box<Bert>),
}

impl Runtime {
    pub fn load(Folder { weights, architecture, .. }: &Folder) -> Result<Self> {
        let graph = match architecture {
            Some(config) => Weights::open(weights, None)
                .and_then(|weights| Bert::load(weights, config))
                .map(|bert| Graph::Bert(bert.into())),
            None => (ModelOptions::with_all_ops().prepack_weights(true).load_file(weights))
                .map_err(io::Error::other)
                .and_then(|model| match model.output_ids().first() {
                    Some(&output) => Ok(Graph::Onnx(model.into(), output)),
                    None => Err(io::Error::other("it has no output")),
                }),
        };
        let graph = graph.map_err(|cause| unreadable(weights, cause))?;
        Ok(Self { graph, threads: Arc::new(thread_pool()) })
    }

    /// A vector for each of `ids`, and at least one.
    pub fn run(&self, ids: &[u32]) -> Result<Vec<Vec<f32>>> {
        match &self.graph {
            Graph::Onnx(model, output) => self.run_onnx(model, *output, ids),
            Graph::Bert(_) if ids.is_empty() => Err(failed("its tokenizer gave no token")),
            Graph::Bert(bert) => self.threads.run(|| bert.encode(ids)).map_err(failed),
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
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let [output] = model.run_n(inputs, [output], Some(options)).map_err(failed)?;
        match output.into_shape_vec::<f32, 3>() {
            Ok(([1, _, dimensions], values)) if !values.is_empty() => {
                Ok(values.chunks(dimensions).map(<[f32]>::to_vec).collect())
            }
            _ => Err(failed("its first output is not a vector for each token")),
        }
    }
}
