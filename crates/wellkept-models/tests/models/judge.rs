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

#[test]
fn its_probabilities_are_those_of_pytorch() {
    let samples = samples();
    assert!(samples.len() >= 10);
    for Sample { newer, older, replaces, same, beside } in samples {
        let found = JUDGE.compare(&newer, &[&older]).unwrap()[0];
        // The weights are rounded to 16 bits, which PyTorch does not do.
        let is_near = |(found, expected): (&f32, f32)| (found - expected).abs() < 3e-3;
        assert!(found.iter().zip([replaces, same, beside]).all(is_near), "{newer} {found:?}");
    }
}

#[test]
fn a_pairs_answer_does_not_depend_on_the_other_pairs() {
    let (samples, long) = (samples(), "The office is in Ghent. ".repeat(40));
    let olders: Vec<_> = samples.iter().take(9).map(|sample| &*sample.older).collect();
    let olders = [&["", &*long], &olders[..]].concat();
    let newer = "Moved to Utrecht";
    let alone: Vec<_> =
        olders.iter().map(|older| JUDGE.compare(newer, &[older]).unwrap()[0]).collect();
    let together = JUDGE.compare(newer, &olders).unwrap();
    assert_eq!(together.len(), alone.len());
    for (together, alone) in together.as_flattened().iter().zip(alone.as_flattened()) {
        assert!((together - alone).abs() < 1e-5);
    }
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
