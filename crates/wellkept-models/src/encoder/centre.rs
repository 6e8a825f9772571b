//! Puts other models' similarities on the scale that recall's bars assume.
//!
//! To the default model, unrelated texts have a cosine near 0. To some others, such as E5, it is
//! over 0.7, because all their vectors share one large component. Taking that away fixes the scale,
//! and makes the signs of a token's vector informative.

use wellkept::{
    Result,
    model::{Encoding, Purpose, Token},
};

/// Short, since every process encodes them, and with nothing in common but being text.
const PROBES: [(&str, Purpose); 8] = [
    ("The river froze overnight.", Purpose::Passage),
    ("How are bonds taxed?", Purpose::Query),
    ("Add two eggs and stir.", Purpose::Passage),
    ("who scored the last goal", Purpose::Query),
    ("My aunt plays the violin.", Purpose::Passage),
    ("Why does the compiler crash?", Purpose::Query),
    ("Senators passed the bill.", Purpose::Passage),
    ("cure for a sore throat", Purpose::Query),
];

/// A model whose probes are on average more alike than this has a common component.
const CROWDED: f32 = 0.2;

/// What all of a model's vectors have in common.
pub(super) struct Centre {
    pooled: Vec<f32>,
    token: Vec<f32>,
}

impl Centre {
    /// `None` for a model that needs no correction.
    pub fn measure(encode: impl Fn(&str, Purpose) -> Result<Encoding>) -> Result<Option<Self>> {
        let encode = |&(text, purpose)| encode(text, purpose);
        let mut probes = PROBES[..3].iter().map(encode).collect::<Result<Vec<_>>>()?;
        let cosine = |a: usize, b: usize| {
            probes[a].pooled.iter().zip(&probes[b].pooled).map(|(a, b)| a * b).sum::<f32>()
        };
        if (cosine(0, 1) + cosine(0, 2) + cosine(1, 2)) / 3.0 < CROWDED {
            return Ok(None);
        }
        for probe in &PROBES[3..] {
            probes.push(encode(probe)?);
        }
        Ok(Some(Self {
            pooled: mean(probes.iter().map(|probe| &probe.pooled)),
            token: mean(probes.iter().flat_map(|probe| &probe.tokens).map(|token| &token.vector)),
        }))
    }

    pub fn remove(&self, encoding: Encoding) -> Encoding {
        let token = |token: Token| Token::new(token.span, without(token.vector, &self.token));
        let tokens = encoding.tokens.into_iter().map(token).collect();
        Encoding::new(without(encoding.pooled, &self.pooled), tokens, encoding.known)
    }
}

pub(super) fn mean<'a>(vectors: impl Iterator<Item = &'a Vec<f32>>) -> Vec<f32> {
    let (mut sums, mut count) = (Vec::new(), 0.0);
    for vector in vectors {
        sums.resize(vector.len(), 0.0);
        sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
        count += 1.0;
    }
    sums.into_iter().map(|sum: f32| sum / count).collect()
}

/// `vector` less its projection on `common`.
fn without(mut vector: Vec<f32>, common: &[f32]) -> Vec<f32> {
    let dot = |other: &[f32]| other.iter().zip(common).map(|(a, b)| a * b).sum::<f32>();
    let share = dot(&vector) / dot(common);
    vector.iter_mut().zip(common).for_each(|(value, common)| *value -= share * common);
    vector
}
