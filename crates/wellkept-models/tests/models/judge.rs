//! The judge with its real weights.

use std::sync::LazyLock;

use serde::Deserialize;
use wellkept::model::{Judge, Relation};
use wellkept_models::LocalJudge;

static JUDGE: LazyLock<LocalJudge> = LazyLock::new(|| {
    let judge = LocalJudge::new();
    judge.prepare().unwrap();
    judge
});

/// A pair, and what PyTorch says of it with the same weights.
#[derive(Deserialize)]
struct Sample {
    newer: String,
    older: String,
    replaces: f32,
    same: f32,
    beside: f32,
}

fn samples() -> Vec<Sample> {
    let lines = include_str!("../../weights/judge-samples.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// PyTorch multiplies floats and the judge 8-bit integers, which moves a doubtful pair the most.
#[test]
fn its_probabilities_are_close_to_those_of_pytorch() {
    let mut errors = Vec::new();
    for Sample { newer, older, replaces, same, beside } in samples() {
        let found = JUDGE.probabilities(&newer, &[&older]).unwrap()[0];
        let differences = found.iter().zip([replaces, same, beside]).map(|(a, b)| (a - b).abs());
        errors.push(differences.fold(0.0, f32::max));
    }
    errors.sort_by(f32::total_cmp);
    let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
    assert!(errors.len() >= 10 && median < 0.01 && worst < 0.2, "{errors:?}");
}

#[test]
fn a_pairs_answer_does_not_depend_on_the_other_pairs() {
    let (samples, long) = (samples(), "The office is in Ghent. ".repeat(40));
    let olders: Vec<_> = samples.iter().take(9).map(|sample| &*sample.older).collect();
    let olders = [&["", &*long], &olders[..]].concat();
    let newer = "Moved to Utrecht";
    let alone: Vec<_> =
        olders.iter().map(|older| JUDGE.probabilities(newer, &[older]).unwrap()[0]).collect();
    assert_eq!(JUDGE.probabilities(newer, &olders).unwrap(), alone);
    assert!(JUDGE.probabilities(newer, &[]).unwrap().is_empty());
}

#[test]
fn any_text_gets_probabilities() {
    for text in [String::new(), "\0\u{feff}".into(), "語".repeat(1 << 20), "a ".repeat(1 << 20)] {
        let probabilities = JUDGE.probabilities(&text, &[&text]).unwrap()[0];
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn a_text_in_another_language_stands_beside_every_other() {
    let olders = ["Die Datenbank wird jeden Freitag gesichert.", "The backup runs every Friday."];
    let relations = |newer| JUDGE.compare(newer, &olders).unwrap();
    assert_eq!(
        relations("The backup now runs every Monday."),
        [Relation::Beside, Relation::Replaces]
    );
    assert_eq!(
        relations("Die Datenbank wird jetzt jeden Montag gesichert."),
        [Relation::Beside; 2]
    );
}
