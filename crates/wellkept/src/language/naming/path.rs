//! Paths, and the texts that name them outright or by a pattern.

use globset::GlobBuilder;

use super::Closeness;

/// Longer than any path or pattern that someone would write down.
const LONGEST_BYTES: usize = 256;

/// How closely `text` names `path`, which has forward slashes. Like a line of `.gitignore`, a name or a
/// pattern may begin at any folder.
pub(crate) fn names_path(text: &str, path: &str) -> Option<Closeness> {
    let tails = || [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    let stem = tails().last().and_then(|name| name.split('.').next());
    let closeness = |word: &str| {
        let word = word.trim_start_matches(['(', '`', '"', '\'']);
        let word = word
            .trim_end_matches([')', '`', '"', '\'', '.', ',', ';', ':'])
            .trim_start_matches("./");
        let is_path = word.contains(['/', '.']) || word.ends_with("file");
        if word.contains('_') && Some(word) == stem {
            Some(Closeness::Exact)
        } else if word.len() > LONGEST_BYTES || !is_path || !word.contains(char::is_alphanumeric) {
            None
        } else if word.contains(['*', '{']) {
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
    text.split_whitespace().filter_map(closeness).max()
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
            ("Write migrations by hand", None),
            ("db/*.sql and tax.sql", None),
            ("A broken {pattern.*", None),
        ] {
            assert_eq!(names_path(text, "api/db/migrations/007_tax.sql"), expected, "{text}");
        }
    }
}
