//! The local classifier: two small heads over the default encoder. `training/classifier` has its card.

mod head;
mod spans;

use std::sync::OnceLock;

use wellkept::model::{Classifier, Clause, Encoding, Reading};

use self::head::{Head, sigmoid};
use crate::transformer::Adapter;

static WEIGHTS: &[u8] = include_bytes!("../../weights/classifier.safetensors");

/// The identity of the encoder that the heads were trained over.
const ENCODER: &str = "812b5a971e1a3570";

/// From this probability that a message holds something, its clauses are given as unsure.
const UNSURE: f32 = 0.1;

/// Finds, in this process, what is worth keeping in an English message, and text that steers an agent.
///
/// It is built in, needs no download, and loads on first use. It reads only what the
/// [default model](crate::DEFAULT_MODEL) has encoded.
///
/// ```
/// use wellkept::model::{Classifier, Encoder, Purpose};
/// use wellkept_models::{DEFAULT_MODEL, LocalClassifier, LocalEncoder};
///
/// let message = "I'm allergic to sesame, so what can I cook tonight?";
/// let encoding = LocalEncoder::new(DEFAULT_MODEL).encode(message, Purpose::Passage)?;
/// let clauses = LocalClassifier::new().read(message, &encoding).clauses;
/// assert_eq!(&message[clauses[0].span.clone()], "I'm allergic to sesame");
/// # Ok::<(), wellkept::Error>(())
/// ```
#[derive(Default)]
pub struct LocalClassifier {
    finder: OnceLock<(Head, [f32; 2])>,
    guard: OnceLock<(Head, [f32; 1])>,
}

impl LocalClassifier {
    /// Creating one costs nothing.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Classifier for LocalClassifier {
    fn fits(&self, encoder: &str) -> bool {
        encoder == ENCODER
    }

    fn read(&self, message: &str, Encoding { tokens, .. }: &Encoding) -> Reading {
        let (head, thresholds) = self.finder.get_or_init(|| load("finder", ["keep", "accepts"]));
        let mut reading = Reading::default();
        let Some(logits) = head.run(message, tokens) else { return reading };
        let [keep, accepts] = [0, 1].map(|output| sigmoid(logits.text[output]));
        reading.accepts = accepts >= thresholds[1];
        if keep >= UNSURE {
            let clause = |(span, statement)| Clause::new(span, statement, keep >= thresholds[0]);
            reading.clauses =
                spans::decode(message, tokens, &logits.tokens).into_iter().map(clause).collect();
        }
        reading
    }

    fn steering(&self, passage: &str, Encoding { tokens, .. }: &Encoding) -> f32 {
        let (head, [threshold]) = self.guard.get_or_init(|| load("guard", ["steers"]));
        let least = threshold / (1.0 - threshold);
        head.run(passage, tokens).map_or(0.0, |logits| logits.text[0].exp() / least)
    }
}

/// A head, and the probability from which each of its outputs counts.
fn load<const N: usize>(head: &str, outputs: [&str; N]) -> (Head, [f32; N]) {
    let file = Adapter::parse(WEIGHTS).expect("the built-in file is valid");
    let threshold = |output| file.metadata()?.get(output)?.parse().ok();
    let thresholds =
        outputs.map(|output| threshold(output).expect("the built-in file states its thresholds"));
    (Head::load(&file, head), thresholds)
}
