//! The classifier with its real weights.

use serde::Deserialize;
use wellkept::model::{Classifier, Clause, Encoder, Purpose};
use wellkept_models::{DEFAULT_MODEL, LocalClassifier, LocalEncoder};

/// A text, and what PyTorch says of it with the same weights.
#[derive(Deserialize)]
struct Sample {
    text: String,
    keep: f32,
    accepts: f32,
    steers: f32,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    text: String,
    label: String,
}

/// The two encoders round differently, so only what PyTorch is sure of has to agree.
fn sure(probability: f32) -> Option<bool> {
    (!(0.05..0.95).contains(&probability)).then_some(probability > 0.5)
}

#[test]
fn it_agrees_with_pytorch() {
    let (encoder, classifier) = (LocalEncoder::new(DEFAULT_MODEL), LocalClassifier::new());
    assert!(classifier.fits(&encoder.identity().unwrap()));
    let mut clauses_compared = 0;
    for line in include_str!("../../weights/classifier-samples.jsonl").lines() {
        let Sample { text, keep, accepts, steers, spans } = serde_json::from_str(line).unwrap();
        let encoding = encoder.encode(&text, Purpose::Passage).unwrap();
        let reading = classifier.read(&text, &encoding);
        assert_ne!(sure(accepts), Some(!reading.accepts), "{text}");
        assert_ne!(sure(steers), Some(classifier.steering(&text, &encoding) < 1.0), "{text}");
        if sure(keep).is_some() {
            let name = |one: &Clause| format!("{:?}: {}", one.statement, &text[one.span.clone()]);
            let found = reading.clauses.iter().filter(|one| one.is_sure).map(name);
            let expected = spans.iter().map(|span| format!("{}: {}", span.label, span.text));
            assert_eq!(
                found.collect::<String>().to_lowercase(),
                expected.collect::<String>().to_lowercase()
            );
            clauses_compared += spans.len();
        }
    }
    assert!(clauses_compared >= 3);
}

#[test]
fn any_text_is_read() {
    let (encoder, classifier) = (LocalEncoder::new(DEFAULT_MODEL), LocalClassifier::new());
    for text in [String::new(), "\0\u{feff}".into(), "語".repeat(9000), "İ ß é. ".repeat(9000)]
    {
        let encoding = encoder.encode(&text, Purpose::Passage).unwrap();
        let clauses = classifier.read(&text, &encoding).clauses;
        assert!(clauses.iter().all(|clause| text.get(clause.span.clone()).is_some()));
    }
}
