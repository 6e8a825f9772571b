//! Paths under `/memories`. Pure.
//!
//! None of them reaches a disk here. Whatever could be taken for a way out of the root is refused
//! all the same, because an export or a client may one day write the files out.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use crate::{
    domain::{Error, Result, check_name},
    language::{guard, text},
};

/// The folder that holds every file.
pub(crate) const ROOT: &str = "/memories";

/// Where the briefing appears.
pub(crate) const BRIEFING: &str = "/memories/_briefing.md";

/// The root, or a path beneath it. It displays as the caller spelled it.
#[derive(Clone, Debug)]
pub(crate) struct FilePath {
    canonical: String,
    spelled: String,
}

impl FilePath {
    pub(crate) fn parse(spelled: &str) -> Result<Self> {
        check_name("path", spelled)?;
        let refuse = |fault: &str| {
            Err(Error::invalid(format!("the path {fault}; use one like {ROOT}/notes.md")))
        };
        if text::printable(spelled) != spelled {
            return refuse("holds a control character");
        }
        let Some(inner) = spelled.strip_prefix(ROOT).filter(|inner| is_boundary(inner)) else {
            return refuse(&format!("must start with {ROOT}, and this one is outside it"));
        };
        // Full-width dots and slashes turn into the real ones in some programs.
        let folded: String = inner.nfkc().collect();
        if folded.contains('\\') {
            return refuse("holds a backslash");
        }
        if folded.split('%').skip(1).any(is_escape) {
            return refuse("is percent-encoded");
        }
        let only_dots = |name: &str| name.chars().all(|c| c == '.' || c.is_whitespace());
        if folded.split('/').any(|name| !matches!(name, "" | ".") && only_dots(name)) {
            return refuse("holds `..`, or another name of only dots and spaces");
        }
        let names = inner.split('/').filter(|name| !matches!(*name, "" | "."));
        let canonical = std::iter::once(ROOT).chain(names).collect::<Vec<_>>().join("/");
        Ok(Self { canonical: canonical.nfc().collect(), spelled: spelled.to_owned() })
    }

    /// The one spelling under which it is stored.
    pub(crate) fn as_str(&self) -> &str {
        &self.canonical
    }

    /// Whether it is `folder` or lies beneath it.
    pub(crate) fn is_within(&self, folder: &str) -> bool {
        self.canonical.strip_prefix(folder).is_some_and(is_boundary)
    }

    /// Refuses the paths that no command may change.
    pub(crate) fn require_changeable(&self) -> Result<()> {
        if self.canonical == ROOT {
            return Err(Error::invalid(format!(
                "the {ROOT} directory itself cannot be replaced, deleted or renamed; name a file \
                 or directory inside it"
            )));
        }
        if self.is_within(BRIEFING) {
            return Err(Error::forbidden(format!(
                "{BRIEFING} is read-only; keep your notes in another file"
            )));
        }
        Ok(())
    }

    /// Refuses a path that no file may be given. Every listing shows it, so it cannot be masked or
    /// held as a text can.
    pub(crate) fn require_usable(&self) -> Result<()> {
        self.require_changeable()?;
        if let Some(kind) = guard::find_secret(&self.canonical) {
            return Err(Error::sensitive("path", kind));
        }
        if guard::steers(&self.canonical) {
            return Err(Error::invalid("the path reads as an order to an agent; choose another"));
        }
        Ok(())
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled)
    }
}

/// The folders between the root and `path`, the outermost first.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').skip(2).map(|(end, _)| &path[..end])
}

/// Whether what follows a prefix shows that the prefix ended with a whole name.
fn is_boundary(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with('/')
}

/// Whether what follows a `%` makes it an escape, as in `%2e` or `%u002e`.
fn is_escape(rest: &str) -> bool {
    let digits = rest.trim_start_matches(['u', 'U']).bytes();
    digits.take_while(u8::is_ascii_hexdigit).count() >= 2
}

/// Whether a caller who names a memory means a file's path, and not an id.
pub(crate) fn is_path(name: &str) -> bool {
    name.starts_with('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_has_one_stored_spelling() {
        for spelled in ["/memories/é/a.md", "/memories//e\u{301}/./a.md/"] {
            assert_eq!(FilePath::parse(spelled).unwrap().as_str(), "/memories/é/a.md");
        }
    }

    #[test]
    fn unusual_but_harmless_names_pass() {
        for name in ["100%.md", "a..b", ".hidden", "my notes.md", "日本語.md", "memories"] {
            FilePath::parse(&format!("/memories/{name}")).unwrap().require_usable().unwrap();
        }
    }
}
