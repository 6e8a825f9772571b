//! Adds up the answers to labelled questions.

use serde::Serialize;

/// How well some questions were answered. A share is `None` if no question bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// How many were asked.
    pub questions: usize,
    /// The share of a question's relevant memories that are among its hits, averaged.
    pub recall: Option<f64>,
    /// The same for BM25 alone.
    pub words_only: Option<f64>,
    /// The same for the cosine alone.
    pub vectors_only: Option<f64>,
    /// The share of a question's hits that are relevant, averaged over those that got any.
    pub precision: Option<f64>,
    /// How many questions have relevant memories and got none of them.
    pub omissions: usize,
    /// Of the questions that need no memory, the share that got none.
    pub silence: Option<f64>,
    /// The share of questions whose evidence all lies in the first five conversations found.
    pub threads: Option<f64>,
}

/// How one question was answered. The fields mean what they do in [`Scores`].
pub(super) struct Marks {
    pub(super) recall: Option<f64>,
    pub(super) words_only: Option<f64>,
    pub(super) vectors_only: Option<f64>,
    pub(super) precision: Option<f64>,
    pub(super) silence: Option<bool>,
    pub(super) threads: Option<bool>,
}

impl Scores {
    pub(super) fn of<'a>(marks: impl IntoIterator<Item = &'a Marks>) -> Self {
        let marks: Vec<_> = marks.into_iter().collect();
        let mean = |value: fn(&Marks) -> Option<f64>| {
            let values: Vec<f64> = marks.iter().filter_map(|marks| value(marks)).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        Self {
            questions: marks.len(),
            recall: mean(|marks| marks.recall),
            words_only: mean(|marks| marks.words_only),
            vectors_only: mean(|marks| marks.vectors_only),
            precision: mean(|marks| marks.precision),
            omissions: marks.iter().filter(|marks| marks.recall == Some(0.0)).count(),
            silence: mean(|marks| marks.silence.map(f64::from)),
            threads: mean(|marks| marks.threads.map(f64::from)),
        }
    }
}

/// The share of `these` that are among `those`; `None` if there are none of these.
pub(super) fn share<T: PartialEq>(these: &[T], those: &[T]) -> Option<f64> {
    let among = these.iter().filter(|this| those.contains(this)).count();
    (!these.is_empty()).then(|| among as f64 / these.len() as f64)
}
