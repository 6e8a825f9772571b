//! Shell commands, and the texts that name them.

use super::Closeness;
use crate::language::tokeniser::{self, Piece};

/// No more of a command line is read. The rest is a script or a document that it was handed.
const LONGEST_BYTES: usize = 2000;

/// These only look, and agents run them all day.
const LOOKING: &str = "ls cd pwd cat head tail less wc grep rg ag find fd tree echo printf which file stat du df \
    sort uniq cut tr awk sed jq diff date sleep true test [ mkdir export source set";
const LOOKING_WITH_GIT: &str = "status diff log show blame grep ls-files rev-parse add";

/// These run the command that follows them.
const WRAPPERS: &str =
    "sudo time env nohup xargs exec npx bunx uvx bash sh zsh python python3 node php ruby";
const RUNNERS: &str = "run exec";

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

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The commands of a shell's `line` that do more than look. `npx tsc` gives the same as `tsc`.
pub(crate) fn commands(line: &str) -> Vec<Command> {
    let line =
        line[..line.floor_char_boundary(LONGEST_BYTES)].split("<<").next().unwrap_or_default();
    let spaced = line.replace("\\\n", " ").replace(['\n', ';', '&', '|', '(', ')'], " ; ");
    let words = shlex::split(&spaced)
        .unwrap_or_else(|| spaced.split_whitespace().map(Into::into).collect());
    let command = |words: &[String]| {
        let is_preamble =
            |word: &&String| is_in(WRAPPERS, word) || word.contains('=') || word.starts_with('-');
        let mut words = words.iter().skip_while(is_preamble);
        let program = base_name(words.next()?).to_owned();
        let arguments: Vec<_> =
            words.take_while(|word| !word.contains(['>', '<'])).cloned().collect();
        let looks = is_in(LOOKING, &program)
            || (program == "git"
                && arguments.first().is_none_or(|first| is_in(LOOKING_WITH_GIT, first)));
        (!looks && program.contains(char::is_alphabetic)).then_some(Command { program, arguments })
    };
    let mut commands: Vec<_> = words.split(|word| word == ";").filter_map(command).collect();
    let inner = |outer: &Command| match &outer.arguments[..] {
        [runner, rest @ ..] if is_in(RUNNERS, runner) => command(rest),
        _ => None,
    };
    commands.extend(commands.iter().filter_map(inner).collect::<Vec<_>>());
    commands
}

fn base_name(word: &str) -> &str {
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
            let is_subject = is_code
                || is_beside(BEFORE_PROGRAM, pieces[..place].last())
                || is_beside(AFTER_PROGRAM, after.first());
            self.compare(&after[..end], is_code, text)
                .filter(|closeness| is_subject || *closeness > Closeness::Broad)
        };
        pieces.iter().enumerate().filter_map(mention).max()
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
    use super::{Closeness::*, *};

    #[test]
    fn a_command_is_named_by_its_program_and_what_follows_that() {
        for (line, text, expected) in [
            ("cd api && FAST=1 make seed", "Never run `make seed` on staging", Some(Exact)),
            ("git push --force origin", "Do not git push to main with --force", Some(Detailed)),
            ("bash ./scripts/reset-db.sh", "scripts/reset-db.sh drops every table", Some(Exact)),
            ("uv run alembic upgrade head", "`alembic upgrade head` needs the VPN", Some(Detailed)),
            ("npm install left-pad", "Use pnpm, never npm.", Some(Broad)),
            ("./manage.py makemigrations", "Always give `makemigrations` a name", Some(Exact)),
            ("go vet ./...", "Releases go out on Friday", None),
            ("make test", "Never run `make seed` on staging", None),
            ("ls -la | grep seed", "ls and grep are slow here", None),
            ("git status", "git status is slow here", None),
            ("echo 'make seed'", "Never run `make seed` on staging", None),
        ] {
            let found = commands(line).iter().filter_map(|command| command.named_in(text)).max();
            assert_eq!(found, expected, "{line}");
        }
    }
}
