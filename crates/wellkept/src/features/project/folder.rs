//! A project's folder that is not under git.

use std::{
    env,
    path::{Path, PathBuf},
};

/// What only the top of a project holds.
const SIGNS: [&str; 20] = [
    ".hg",
    ".svn",
    ".jj",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    "mix.exs",
    "Package.swift",
    "CMakeLists.txt",
    "Makefile",
];

/// The innermost folder around `start` that looks like the top of a project.
pub(super) fn marked(start: &Path) -> Option<PathBuf> {
    let start = start.canonicalize().ok()?;
    let mut folders = start.ancestors().take_while(|folder| !is_common(folder));
    folders.find(|folder| SIGNS.iter().any(|sign| folder.join(sign).exists())).map(Path::to_owned)
}

/// `folder`, if it could be a project's.
pub(super) fn possible(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok().filter(|folder| folder.is_dir() && !is_common(folder))
}

/// Whether programs start in `folder` for want of a better one.
fn is_common(folder: &Path) -> bool {
    let common = [env::home_dir(), Some(env::temp_dir())].into_iter().flatten();
    folder.parent().is_none()
        || common.filter_map(|one| one.canonicalize().ok()).any(|one| one.starts_with(folder))
}
