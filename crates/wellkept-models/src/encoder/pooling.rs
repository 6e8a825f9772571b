//! How the vectors of the tokens become one for the text, and how sentence-transformers states it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::centre;

/// The numbers are part of a model's identity.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pooling {
    Mean = 0,
    First = 1,
    Last = 2,
    Max = 3,
    /// Each token weighs as much as its position.
    WeightedMean = 4,
}

impl Pooling {
    /// Pools one or more vectors. The result's length is arbitrary, since it is normalised later.
    pub fn apply(self, vectors: &[Vec<f32>]) -> Vec<f32> {
        let columns = (0..vectors[0].len()).map(|at| vectors.iter().map(move |vector| vector[at]));
        match self {
            Self::Mean => centre::mean(vectors.iter()),
            Self::First => vectors[0].clone(),
            Self::Last => vectors[vectors.len() - 1].clone(),
            Self::Max => columns.map(|column| column.fold(f32::MIN, f32::max)).collect(),
            Self::WeightedMean => columns
                .map(|column| column.zip(1..).map(|(value, place)| value * place as f32).sum())
                .collect(),
        }
    }
}

/// The settings of a model's pooling.
#[derive(Deserialize)]
pub(super) struct PoolingFile {
    pooling_mode: Option<Modes>,
    include_prompt: Option<bool>,
    /// Older files have a flag for each mode, such as `pooling_mode_cls_token`.
    #[serde(flatten)]
    flags: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "pooling_mode must be a name or a list of names")]
enum Modes {
    One(String),
    Several(Vec<String>),
}

impl PoolingFile {
    /// Fails with a description of what is asked for, if that cannot be done.
    pub fn pooling(&self, has_prefix: bool) -> Result<Pooling, String> {
        let modes: Vec<&str> = match &self.pooling_mode {
            Some(Modes::One(mode)) => vec![mode],
            Some(Modes::Several(modes)) => modes.iter().map(String::as_str).collect(),
            None => (self.flags.iter().filter(|(_, value)| **value == true))
                .filter_map(|(flag, _)| flag.strip_prefix("pooling_mode_"))
                .collect(),
        };
        let pooling = match modes[..] {
            // Dividing by the root of the length changes no direction.
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Pooling::Mean,
            ["cls" | "cls_token"] => Pooling::First,
            ["lasttoken"] => Pooling::Last,
            ["max" | "max_tokens"] => Pooling::Max,
            ["weightedmean" | "weightedmean_tokens"] => Pooling::WeightedMean,
            _ => return Err(format!("the pooling mode `{}`", modes.join(" + "))),
        };
        let pools_prefix = has_prefix && !matches!(pooling, Pooling::First | Pooling::Last);
        if pools_prefix && self.include_prompt == Some(false) {
            return Err("`include_prompt: false`".into());
        }
        Ok(pooling)
    }
}

#[cfg(test)]
mod tests {
    use super::Pooling::*;

    #[test]
    fn each_mode_combines_the_tokens_in_its_own_way() {
        let vectors = [vec![1.0, -6.0], vec![5.0, -1.0], vec![3.0, -2.0]];
        assert_eq!(
            [Mean, First, Last, Max, WeightedMean].map(|mode| mode.apply(&vectors)),
            [[3.0, -3.0], [1.0, -6.0], [3.0, -2.0], [5.0, -1.0], [20.0, -14.0]]
        );
    }
}
