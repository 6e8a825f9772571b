//! Where words begin and end, for whatever reads them as they are written.

/// The punctuation of prose. That of "C++", "-5", "--force" and ".env" is part of the word.
const OPENING: &[char] = &['(', '[', '"', '\'', '`', '*', '“', '‘', '\u{feff}'];
const CLOSING: &[char] =
    &['.', ',', ';', ':', '!', '?', '…', ')', ']', '"', '\'', '`', '*', '”', '’'];

/// These part two words, as a space does, but also say something of the sentence.
const BREAKS: [char; 3] = ['\n', '—', '–'];

/// What stands between two spaces. A path or an identifier is one piece.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) opening: &'a str,
    /// Empty where there is only punctuation.
    pub(crate) word: &'a str,
    /// Where `word` begins in the text.
    pub(crate) start: usize,
    pub(crate) closing: &'a str,
    /// The line end or the dash that follows directly, if one does.
    pub(crate) then: Option<char>,
}

/// The pieces of `text`, in order.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let parts = |character: char| character.is_whitespace() || BREAKS.contains(&character);
    text.split_inclusive(parts).scan(0, move |at, chunk| {
        let bare = chunk.strip_suffix(parts).unwrap_or(chunk);
        let (opening, rest) = bare.split_at(bare.len() - bare.trim_start_matches(OPENING).len());
        let (word, closing) = rest.split_at(rest.trim_end_matches(CLOSING).len());
        let start = std::mem::replace(at, *at + chunk.len()) + opening.len();
        let then = chunk.chars().next_back().filter(|last| BREAKS.contains(last));
        Some(Piece { opening, word, start, closing, then })
    })
}

/// The words of `text` as they are written, without the punctuation around them.
pub(crate) fn written(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).map(|piece| piece.word).filter(|word| !matches!(*word, "" | "-"))
}

/// The runs of letters and digits in `text`, so that `db_password` has two.
pub(crate) fn alphanumeric_runs(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty())
}
