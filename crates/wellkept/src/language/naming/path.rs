//! Paths, and the texts that name them outright or by a pattern.

use globset::GlobBuilder;

use super::Closeness;

/// Longer than any path or pattern that someone would write down.
const LONGEST_BYTES: usize = 256;

/// How closely `text` names `path`, which has forward slashes. Like a line of `.gitignore`, a name or a
/// pattern may begin at any folder, unless it begins with a slash.
pub(crate) fn names_path(text: &str, path: &str) -> Option<Closeness> {
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
    let closeness = |word: &str| {
        let word = word.trim_start_matches(['(', '`', '"', '\'']);
        let word = word
            .trim_end_matches([')', '`', '"', '\'', '.', ',', ';', ':'])
            .trim_start_matches("./");
        let is_path = word.contains(['/', '.']) || word.ends_with("file") || word == text.trim();
        let from_top = word.strip_prefix('/').filter(|_| !path.starts_with('/'));
        let folders = || path.match_indices('/').filter(|_| from_top.is_none());
        let tails = || [path].into_iter().chain(folders().map(|(at, _)| &path[at + 1..]));
        let word = from_top.unwrap_or(word);
        if word.contains('_') && Some(word) == stem {
            Some(Closeness::Exact)
        } else if word.len() > LONGEST_BYTES || !is_path || !word.contains(char::is_alphanumeric) {
            None
        } else if word.contains(['*', '{']) || word.trim_end_matches('?').contains('?') {
            let pattern =
                GlobBuilder::new(word).literal_separator(true).build().ok()?.compile_matcher();
            tails().any(|tail| pattern.is_match(tail)).then_some(Closeness::Exact)
        } else if tails().any(|tail| tail == word) {
            Some(Closeness::Exact)
        } else {
            let folder = format!("{}/", word.trim_end_matches('/'));
            let is_extension = word.starts_with('.') && path.ends_with(word);
            (is_extension || tails().any(|tail| tail.starts_with(&folder)))
                .then_some(Closeness::Broad)
        }
    };
    // Within braces, commas are a part of the pattern.
    let words = text
        .split_whitespace()
        .flat_map(|word| word.split(|next| next == ',' && !word.contains('{')));
    words.filter_map(closeness).max()
}

#[cfg(test)]
mod tests {
    use super::{Closeness::*, *};

    #[test]
    fn a_path_is_named_by_its_end_its_folder_or_a_pattern() {
        for (text, expected) in [
            ("`db/migrations/**`, *.proto", Some(Exact)),
            ("Any *.{sql,prisma} file", Some(Exact)),
            ("Never edit 007_tax.sql.", Some(Exact)),
            ("What is in migrations/ has shipped", Some(Broad)),
            ("007_tax takes an hour", Some(Exact)),
            ("Format a .sql file before you commit it", Some(Broad)),
            ("/api/db/**", Some(Exact)),
            ("*.proto,00?_tax.sql", Some(Exact)),
            ("migrations", Some(Broad)),
            ("/db/**", None),
            ("Write migrations by hand", None),
            ("db/*.sql and tax.sql", None),
            ("A broken {pattern.*", None),
        ] {
            assert_eq!(names_path(text, "api/db/migrations/007_tax.sql"), expected, "{text}");
        }
    }
}
