//! The `**Why:**` and `**How to apply:**` lines with which Claude Code follows a piece of advice.

use super::markup::{self, Fence};

/// A longer reason stays in the text, which can be split and is shown by the passage.
const REASON_BYTES: usize = 4 << 10;

/// A text with more pieces than this is no list of advice, and stays whole.
const MOST_PIECES: usize = 1000;

#[derive(Default)]
pub(super) struct Advice {
    pub(super) text: String,
    pub(super) why: String,
    pub(super) applies: String,
}

#[derive(Clone, Copy)]
enum Label {
    Why,
    Applies,
}

/// The pieces of advice in `body`. Prose that is followed by a second reason begins another.
pub(super) fn read(body: &str) -> Vec<Advice> {
    let mut pieces = Vec::new();
    let mut piece = Advice::default();
    let mut prose = String::new();
    let mut open = None;
    let mut after_gap = false;
    let mut fence = Fence::default();
    let whole = || vec![Advice { text: body.to_owned(), ..Advice::default() }];
    for line in body.lines() {
        if pieces.len() > MOST_PIECES {
            return whole();
        }
        let is_code = fence.covers(line);
        if let Some((label, rest)) = labelled(line).filter(|_| !is_code) {
            if !piece.field(label).is_empty() && !prose.trim().is_empty() {
                pieces.push(std::mem::take(&mut piece));
            }
            piece.text += &std::mem::take(&mut prose);
            *piece.field(label) += &format!("{rest}\n");
            (open, after_gap) = (Some(label), false);
            continue;
        }
        let is_blank = line.trim().is_empty();
        // A label's paragraph runs on into a list or code below it, but not into more prose.
        let belongs =
            is_blank || is_code || line.starts_with(' ') || markup::list_item(line).is_some();
        open.take_if(|label| after_gap && !belongs && !piece.field(*label).trim().is_empty());
        after_gap = is_blank;
        *open.map_or(&mut prose, |label| piece.field(label)) += &format!("{line}\n");
    }
    piece.text += &prose;
    pieces.push(piece);
    let is_too_long = |piece: &Advice| piece.why.len() + piece.applies.len() > REASON_BYTES;
    if pieces.iter().any(|piece| piece.text.trim().is_empty() || is_too_long(piece)) {
        return whole();
    }
    pieces
}

impl Advice {
    fn field(&mut self, label: Label) -> &mut String {
        match label {
            Label::Why => &mut self.why,
            Label::Applies => &mut self.applies,
        }
    }
}

/// Reads `**Why:** …`, `**Why**: …` and `Why: …`.
fn labelled(line: &str) -> Option<(Label, &str)> {
    let (name, rest) = line.split_once(':')?;
    let words: Vec<_> = name.trim().trim_matches(['*', '_']).split_whitespace().collect();
    let label = match words.join(" ").to_lowercase().as_str() {
        "why" => Label::Why,
        "how to apply" => Label::Applies,
        _ => return None,
    };
    let closing = ["**", "__"].into_iter().find(|mark| name.matches(mark).count() == 1);
    Some((label, closing.and_then(|mark| rest.strip_prefix(mark)).unwrap_or(rest).trim()))
}
