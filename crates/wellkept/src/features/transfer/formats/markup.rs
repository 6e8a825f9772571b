//! The little of Markdown that divides a note: headings, lists and fenced code.

/// A heading's level and title.
pub(super) fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && title.starts_with(char::is_whitespace))
        .then(|| (level, title.trim()))
}

/// What follows a bullet or a number.
pub(super) fn list_item(line: &str) -> Option<&str> {
    let (mark, item) = line.trim_start().split_once(char::is_whitespace)?;
    let is_number =
        mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_number || matches!(mark, "-" | "*" | "+" | "•")).then(|| item.trim())
}

pub(super) fn is_top_item(line: &str) -> bool {
    !line.starts_with(char::is_whitespace) && list_item(line).is_some()
}

/// Whether a line only shows another file, as `![[Plan]]` does in Obsidian.
pub(super) fn is_embed(line: &str) -> bool {
    let inner = line.trim().strip_prefix("![[").and_then(|rest| rest.strip_suffix("]]"));
    inner.is_some_and(|inner| !inner.contains("]]"))
}

/// Whether a line is only the edge of a block of code, as around what is copied from a chat.
pub(super) fn is_fence(line: &str) -> bool {
    let language = line.trim().strip_prefix("```");
    language.is_some_and(|language| {
        language.chars().all(|letter| letter == '`' || letter.is_ascii_alphanumeric())
    })
}

/// Follows fenced code from line to line.
#[derive(Default)]
pub(super) struct Fence(Option<String>);

impl Fence {
    /// Whether the next line is code, or one of its fences.
    pub(super) fn covers(&mut self, line: &str) -> bool {
        let line = line.trim();
        if let Some(open) = &self.0 {
            if line.starts_with(open) && line.trim_matches(['`', '~']).is_empty() {
                self.0 = None;
            }
            return true;
        }
        let rest = line.trim_start_matches(['`', '~']);
        let mark = &line[..line.len() - rest.len()];
        self.0 = (mark.len() >= 3 && !rest.contains(mark)).then(|| mark.to_owned());
        self.0.is_some()
    }
}
