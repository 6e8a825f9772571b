//! The judge with its real weights.

use std::sync::LazyLock;

use serde::Deserialize;
use wellkept_models::LocalJudge;

static JUDGE: LazyLock<LocalJudge> = LazyLock::new(|| {
    let judge = LocalJudge::new();
    judge.download().unwrap();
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
        let found = JUDGE.compare(&newer, &[&older]).unwrap()[0];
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
        olders.iter().map(|older| JUDGE.compare(newer, &[older]).unwrap()[0]).collect();
    assert_eq!(JUDGE.compare(newer, &olders).unwrap(), alone);
    assert!(JUDGE.compare(newer, &[]).unwrap().is_empty());
}

#[test]
fn any_text_gets_probabilities() {
    for text in [String::new(), "\0\u{feff}".into(), "語".repeat(1 << 20), "a ".repeat(1 << 20)] {
        let probabilities = JUDGE.compare(&text, &[&text]).unwrap()[0];
        assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn it_knows_which_texts_it_cannot_read() {
    let judge = LocalJudge::new();
    for text in [
        "",
        "8080",
        "Uses pnpm",
        "Lives in São Paulo.",
        "Łukasz works in Kraków",
        "Storefront runtime: Node 18, pinned in .nvmrc.",
        "Her favourite dish is 麻婆豆腐 from the place on the corner.",
    ] {
        assert!(judge.can_read(text), "{text}");
    }
    for text in [
        "Die Datenbank wird jeden Freitag gesichert.",
        "Mi hermana vive en Valencia desde marzo.",
        "Nous avons déménagé à Lyon le mois dernier.",
        "Я живу в Берлине",
        "我对花生和海鲜过敏。",
        "猫の名前はモチです。",
    ] {
        assert!(!judge.can_read(text), "{text}");
    }
}
