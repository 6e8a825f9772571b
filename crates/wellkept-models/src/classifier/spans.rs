//! From each token's probabilities of the labels to whole clauses.

use std::ops::Range;

use wellkept::model::{Statement, Token};

/// What each output of the head stands for.
const LABELS: [Option<Statement>; 6] = [
    None,
    Some(Statement::Rule),
    Some(Statement::Profile),
    Some(Statement::Fact),
    Some(Statement::Preference),
    Some(Statement::Decision),
];

/// The costs, in nats, of changing the label at a pause and elsewhere.
const CHANGE_AT_PAUSE: f32 = 2.0;
const CHANGE_ELSEWHERE: f32 = 6.0;
const PAUSES: [char; 7] = ['.', ',', ';', ':', '!', '?', '\n'];

/// Tokens that no space parts, with the cost of each label.
struct Word {
    span: Range<usize>,
    costs: [f32; LABELS.len()],
}

/// The runs of two words or more that have one label, under the cheapest labelling.
pub(super) fn decode(
    text: &str,
    tokens: &[Token],
    logits: &[Vec<f32>],
) -> Vec<(Range<usize>, Statement)> {
    let words = words(tokens, logits);
    let labelled: Vec<_> = words.iter().zip(cheapest_labels(text, &words)).collect();
    let clause = |run: &[(&Word, usize)]| {
        let [(first, label), .., (last, _)] = run else { return None };
        let words = text.get(first.span.start..last.span.end)?.trim_end_matches([',', ';', ':']);
        Some((first.span.start..first.span.start + words.len(), LABELS[*label]?))
    };
    labelled.chunk_by(|one, next| one.1 == next.1).filter_map(clause).collect()
}

fn words(tokens: &[Token], logits: &[Vec<f32>]) -> Vec<Word> {
    let tokens: Vec<_> = tokens.iter().map(|token| &token.span).zip(logits).collect();
    let word = |run: &[(&Range<usize>, &Vec<f32>)]| {
        let share = |logits: &[f32], label: usize| {
            logits.iter().map(|other| (other - logits[label]).exp()).sum::<f32>().recip()
        };
        let mean = |label: usize| {
            run.iter().map(|(_, logits)| share(logits, label)).sum::<f32>() / run.len() as f32
        };
        // Doubt about which label a clause has is no reason to drop it.
        let cost = |label: usize| {
            let any_label = LABELS[label].map_or(0.0, |_| 1.0 - mean(0));
            -(f32::midpoint(mean(label), any_label) + 1e-6).ln()
        };
        Word { span: run[0].0.start..run[run.len() - 1].0.end, costs: std::array::from_fn(cost) }
    };
    tokens.chunk_by(|one, next| next.0.start <= one.0.end).map(word).collect()
}

/// Viterbi's algorithm.
fn cheapest_labels(text: &str, words: &[Word]) -> Vec<usize> {
    let cheapest = |paths: &[(f32, Vec<usize>)]| {
        paths.iter().min_by(|a, b| a.0.total_cmp(&b.0)).cloned().unwrap_or_default()
    };
    let (mut paths, mut end) = (vec![(0.0, Vec::new()); LABELS.len()], 0_usize);
    for word in words {
        let gap = text.get(end.saturating_sub(1)..word.span.start).unwrap_or_default();
        let (least, best) = cheapest(&paths);
        let changed = least + if gap.contains(PAUSES) { CHANGE_AT_PAUSE } else { CHANGE_ELSEWHERE };
        for (label, (cost, path)) in paths.iter_mut().enumerate() {
            if changed < *cost {
                (*cost, *path) = (changed, best.clone());
            }
            *cost += word.costs[label];
            path.push(label);
        }
        end = word.span.end;
    }
    cheapest(&paths).1
}
