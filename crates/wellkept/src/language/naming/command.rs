//! Shell commands, and the texts that name them.

use super::{Closeness, script::WRAPPERS};
use crate::language::tokeniser::{self, Piece};

/// These only run the script or the tool that is named after them.
pub(super) const RUNNERS: &str = "run exec";

/// A command after one of these is warned against, so it is meant only with the flags that it has there.
const WARNINGS: &str = "never not avoid don't don’t";

/// In prose, these stand before or after a program that is spoken of as a whole. Without them its
/// name may be a plain word, as in "releases go out on Friday".
const BEFORE_PROGRAM: &str = "use using run running never not avoid of";
const AFTER_PROGRAM: &str = "is must needs requires";

/// A shorter argument, such as `--force` or `build`, belongs to too many programs.
const SHORTEST_TELLING: usize = 8;

/// One program with its arguments.
pub(crate) struct Command {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

impl Command {
    /// How closely `text` names it, if it does.
    pub(crate) fn named_in(&self, text: &str) -> Option<Closeness> {
        let pieces: Vec<_> = tokeniser::pieces(text).collect();
        let mut in_code = false;
        let mention = |(place, piece): (usize, &Piece<'_>)| {
            in_code |= piece.opening.contains('`');
            let (is_code, is_ended) = (in_code, !piece.closing.is_empty());
            in_code &= !piece.closing.contains('`');
            let after = if is_ended { &[] } else { &pieces[place + 1..] };
            let end = after
                .iter()
                .position(|next| !next.closing.is_empty())
                .map_or(after.len(), |last| last + 1);
            if base_name(piece.word) != self.program {
                let is_alone = piece.opening.contains('`') && piece.closing.contains('`');
                let is_telling = piece.word.len() >= SHORTEST_TELLING
                    && self.arguments.iter().any(|own| own == piece.word);
                return (is_alone && is_telling).then_some(Closeness::Exact);
            }
            let is_beside = |list, other: Option<&Piece<'_>>| {
                other.is_some_and(|other| is_in(list, &other.word.to_lowercase()))
            };
            let before = pieces[..place].last();
            let is_program = piece.opening.contains('`')
                || is_beside(RUNNERS, before)
                || is_beside(WRAPPERS, before);
            let is_warning =
                (pieces[..place].iter().rev().take(2)).any(|one| is_beside(WARNINGS, Some(one)));
            if is_warning && is_code && self.lacks_flags_of(&after[..end]) {
                return None;
            }
            let is_subject = (is_code && is_program)
                || is_beside(BEFORE_PROGRAM, before)
                || is_beside(AFTER_PROGRAM, after.first());
            self.compare(&after[..end], is_code, text)
                .filter(|closeness| is_subject || *closeness > Closeness::Broad)
        };
        pieces.iter().enumerate().filter_map(mention).max()
    }

    /// Whether there are flags among `words`, and it has none of them. `-f` is taken for `--force`.
    fn lacks_flags_of(&self, words: &[Piece<'_>]) -> bool {
        let mut flags = words.iter().map(|piece| piece.word).filter(|word| word.starts_with('-'));
        let is_same = |flag: &str, own: &str| match (flag.strip_prefix("--"), own.strip_prefix('-'))
        {
            (Some(long), Some(short)) if short.len() == 1 => long.starts_with(short),
            (None, Some(short)) => {
                !short.starts_with('-') && flag[1..].chars().all(|one| short.contains(one))
            }
            _ => own.split('=').next() == flag.split('=').next(),
        };
        flags.clone().next().is_some()
            && !flags.any(|flag| self.arguments.iter().any(|own| is_same(flag, own)))
    }

    /// `after` are the words that follow the program's name in a text, up to the next punctuation.
    fn compare(&self, after: &[Piece<'_>], is_code: bool, text: &str) -> Option<Closeness> {
        let name = |word: &'_ str| word.split('=').next().unwrap_or_default().to_owned();
        let has = |word: &str| self.arguments.iter().any(|own| name(own) == name(word));
        let is_flag = |word: &&str| word.starts_with('-');
        let words = || after.iter().map(|piece| piece.word).filter(|word| !is_in(RUNNERS, word));
        let is_script = self.program.contains(['.', '-', '_']);
        let Some(first) = words().find(|word| !is_code || !word.starts_with('<')) else {
            return Some(if is_script { Closeness::Exact } else { Closeness::Broad });
        };
        let shared =
            words().take_while(|word| is_code || has(word)).filter(|word| has(word)).count();
        let subcommands =
            || words().take_while(|word| word.starts_with(char::is_lowercase)).take(2);
        let is_another = is_code
            && self.arguments.iter().filter(|own| !own.starts_with('-')).count() > 1
            && subcommands().count() == 2
            && !subcommands().all(has);
        let names_flag =
            || tokeniser::written(text).any(|word| word.starts_with("--") && has(word));
        match shared {
            _ if is_another => None,
            1.. if has(first) && (shared > 1 || names_flag()) => Some(Closeness::Detailed),
            1.. if has(first) || is_flag(&first) => Some(Closeness::Exact),
            _ if is_script && !is_code => Some(Closeness::Exact),
            _ if is_code && !is_flag(&first) => None,
            _ => Some(Closeness::Broad),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Closeness::*;
    use crate::language::naming::Script;

    #[test]
    fn a_command_is_named_by_its_program_and_what_follows_that() {
        for (line, text, expected) in [
            ("cd api && FAST=1 make seed", "Never run `make seed` on staging", Some(Exact)),
            ("git push --force origin", "Do not git push to main with --force", Some(Detailed)),
            ("bash ./scripts/reset-db.sh", "scripts/reset-db.sh drops every table", Some(Exact)),
            ("uv run alembic upgrade head", "`alembic upgrade head` needs the VPN", Some(Detailed)),
            ("npm install left-pad", "Use pnpm, never npm.", Some(Broad)),
            ("./manage.py makemigrations", "Always give `makemigrations` a name", Some(Exact)),
            ("git push -f", "Never `git push --force` to main", Some(Exact)),
            ("git push", "Always `git push --follow-tags`", Some(Exact)),
            ("git push origin main", "Never `git push --force` to main", None),
            ("rm -f old.log", "Do not run `rm -rf build`", None),
            ("npm run build", "`rm -rf build` loses the cache", None),
            ("go vet ./...", "Releases go out on Friday", None),
            ("make test", "Never run `make seed` on staging", None),
            ("ls -la | grep seed", "ls and grep are slow here", None),
            ("git status", "git status is slow here", None),
            ("echo 'make seed'", "Never run `make seed` on staging", None),
        ] {
            let found = Script::parse(line)
                .commands
                .iter()
                .filter_map(|command| command.named_in(text))
                .max();
            assert_eq!(found, expected, "{line}");
        }
    }
}
