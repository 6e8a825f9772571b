//! Secrets with no form of their own, which are known by the words that introduce them.
//!
//! The same words introduce descriptions ("the password is stored in the vault"), code and blanks to
//! fill in, so most of this module is about telling a value from those.

use super::Finding;
use super::pattern::{Candidate, Table, is_among, pattern, words};
use super::plain::Plain;
use super::tokens::{TOKEN, looks_random};

const PASSWORD: &str = "a password";

/// Anything shorter is a count, a flag or a word.
const MIN_PASSWORD_BYTES: usize = 4;
const MIN_TOKEN_BYTES: usize = 8;

/// The words of which blanks such as `db_password` and `my-api-key` are made.
const BLANK_WORDS: &str = "a access actual admin api app auth change changeme client database db enter example \
    goes here insert key me my mypassword mysecret mysecretkey new newpassword old pass passwd password placeholder \
    pw pwd redacted replace secret secretkey some tbd the this todo token user value with";

/// What a password is said to be, beyond participles and adverbs, and what a field of that name is set to.
const DESCRIPTIONS: &str = "bad blank common complex correct default different easy empty false fine forgotten good \
    hard hidden important incorrect insecure invalid kept known long lost mandatory necessary none null okay optional \
    private random right safe same secure sensitive sent short simple stolen strong true unique unknown unset valid \
    weak written wrong argon2 argon2id base64 bcrypt scrypt pbkdf2 sha256 sha512 aes256 oauth2 1password bitwarden \
    keepass lastpass vault keychain string text bytes boolean varchar secretstr secretstring";

/// Words that hold a sentence together, which a passphrase of random words lacks.
const FUNCTION_WORDS: &str = "a again always an and any are as at be by during each elsewhere every for from here \
    how if in inside is it just least long my never no not now of on one only or our so something somewhere still that the \
    their there this to too under very what whatever when where which with your";

pub(super) fn find(plain: &Plain) -> Vec<Finding> {
    PATTERNS.find(&plain.text, &plain.lower)
}

pub(super) static PATTERNS: Table = Table::new(&[
    pattern!(PASSWORD,
        cues: "://",
        finds: r"://[^\s/:@]*:([^\s/]+)@[\w\[]",
        check: is_filled_in,
        yes: "postgres://app:{12}@db.example/shop", no: "postgres://app:$PASSWORD@db.example:5432/shop"),
    pattern!(PASSWORD,
        cues: "curl |mysql|sshpass|--password",
        finds: r#"(?:\bcurl (?:\S+ +){0,12}?(?:-u|--user) ["']?[^\s:]+:|\bmysql\w* (?:\S+ +){0,8}?-p|\bsshpass -p ?|--password )["']?([^\s"'`]+)"#,
        check: is_unlike_a_word,
        yes: "mysql -u root -p{12}", no: "mysql -u root -p shop"),
    // An assignment in an environment, JSON, YAML or code.
    pattern!(PASSWORD,
        cues: "pass|pwd",
        finds: r#"(?i)(?:pass(?:word|wd|phrase|code)(?: for(?: [\w.-]+){1,3})?|pwd|_pass)\\?["'*]*[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*
            (?:\\?"([^"\n]*[^"\n\\])\\?"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`]*[^\s"'`,;.)}]))"#,
        check: is_assigned_password,
        yes: "DB_PASSWORD={12}", no: "password = request.form.password"),
    pattern!(PASSWORD,
        cues: "</password>|</secret>",
        finds: r"(?i)<(?:password|secret)>([^<\s]+)</",
        check: is_filled_in,
        yes: "<password>{12}</password>", no: "<password>${env.PASSWORD}</password>"),
    pattern!(TOKEN,
        cues: "token|secret|key|credential",
        finds: r#"(?i)(?:token|secret|credentials?|secret_key_base
            |(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|secret|service|signing)[ _-]?key|_key)
            \\?["'*]*[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*\\?["'`]?([^\s"'`&;,\\]*[^\s"'`&;,\\.)}])"#,
        check: is_assigned_token,
        yes: "\"api_key\": \"{24}\"", no: "API_KEY=<your key>"),
    // A statement in words.
    pattern!(PASSWORD,
        cues: "pass|pwd|kennwort|wachtwoord|contraseña|senha|пароль|密码|パスワード",
        finds: r#"(?i)(?:\b(?:pass(?:word|wort|wd|phrase|code)|pwd|kennwort|wachtwoord|contraseña|senha|mot de passe)
            (?:(?: (?:for|to|on|of|at)(?: \S*[^\s.,;]){1,5}?)?(?:'s| is| was| ist| lautet| est| es| é| to)
            (?: now| still| set to| changed to)*:?)? +|(?:密码(?:是|为|:)|パスワード(?:は|:)|(?:п|П)ароль:?) *)
            (?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|([a-z]+(?: [a-z]+)*)(?:[.,;!?)]*(?:\s|$))|([!-~]*[!#-&*+/-9=@-Z^_a-z~]))"#,
        check: is_stated_password,
        yes: "my password for the router is {10}", no: "the password is stored in the vault"),
    pattern!(TOKEN,
        cues: "token|secret|key",
        finds: r#"(?i)\b(?:token|secret|(?:api|access|secret|private|licen[cs]e|encryption)[ _-]?key)
            (?:(?: for(?: \S+){1,4}?)? (?:is|was)(?: now)?:?)? +["'`]?([\w+/=-]{16,})"#,
        check: is_stated_token,
        yes: "the API key is {32}", no: "the API key is rotated-every-90-days"),
    pattern!("a PIN",
        cues: "pin |pin:|pin=|cvv|cvc|security code",
        finds: r"(?:\bPIN|(?i:\b(?:my|card|bank|atm|sim|phone) pin|\bcv[vc]2?|\bsecurity code))
            (?i: code| number)?(?: for(?: \w+){1,4}?)?(?: is| was| ?[:=])? ?(\d{3,8})\b",
        yes: "my PIN is 4821", no: "the LED is on pin 113"),
]);

/// Whether `value` stands for a secret that is kept elsewhere, or is still to be filled in.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| is_name(name) && !looks_random(name));
    let is_reference = [
        "<", "[", "{", "${", "#{", "%(", "$env:", "/", "~/", "./", "../", "!ref", "!vault", "your",
    ]
    .iter()
    .any(|opening| lower.starts_with(opening));
    let is_enclosed = [("(", ')'), ("$(", ')'), ("%", '%')].iter().any(|(opening, closing)| {
        let inside = value.strip_prefix(opening).map(|rest| rest.trim_end_matches(*closing));
        inside.is_some_and(|inside| inside.split(' ').all(is_name) && !looks_random(inside))
    });
    let is_blanked =
        ["xxx", "***", "...", "…", "••", "://"].iter().any(|blank| lower.contains(blank));
    let is_constant = value.contains('_') && is_constant_name(value.trim_start_matches('$'));
    let is_made_of_blanks = words(value).all(|word| is_among(word, BLANK_WORDS));
    is_variable || is_reference || is_enclosed || is_blanked || is_constant || is_made_of_blanks
}

fn is_filled_in(candidate: &Candidate) -> bool {
    !is_placeholder(candidate.value)
}

/// Whether the value has a digit, a symbol or a mix of cases that no word has.
fn is_unlike_a_word(candidate: &Candidate) -> bool {
    let value = candidate.value;
    let has_symbol =
        value.trim_matches(['*', '!']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    // A length or a rule, such as "12-character".
    let is_measure =
        value.split_once(['-', '+']).is_some_and(|(count, _)| count.parse::<u8>().is_ok());
    may_be_password(value)
        && !is_measure
        && !value.contains(' ')
        && (has_symbol || looks_random(value))
}

fn may_be_password(value: &str) -> bool {
    let is_description =
        words(value).all(describes) || is_among(&value.replace('-', ""), DESCRIPTIONS);
    value.len() >= MIN_PASSWORD_BYTES && !is_placeholder(value) && !is_description
}

fn is_assigned_password(candidate: &Candidate) -> bool {
    let value = candidate.value;
    if !may_be_password(value) {
        return false;
    }
    if is_quoted(candidate) {
        // The quote that closes a prompt such as "Password: " seems to open a value.
        return !value.starts_with([' ', ')', ',']) && !reads_as_sentence(value);
    }
    let is_lone_word =
        value.chars().all(|character| character.is_ascii_alphabetic() || character == '-')
            && !value.to_ascii_lowercase().contains("pass")
            && ends_line(candidate.after);
    !is_code(value) && (is_unlike_a_word(candidate) || is_environment(candidate) || is_lone_word)
}

fn is_assigned_token(candidate: &Candidate) -> bool {
    let value = candidate.value;
    // `CACHE_KEY` and `next_page_token` name things that open nothing.
    let name = words(candidate.before).rev().take(2);
    let is_harmless = name
        .into_iter()
        .any(|word| is_among(word, "cache page partition primary public publishable sort"));
    // In code, a bare `_key` is mostly the key of a table.
    let is_table_key =
        candidate.before.trim_end_matches([' ', '"', '\'', ':', '=']).ends_with("_key")
            && value.len() < 20
            && !words(candidate.before)
                .rev()
                .take(2)
                .any(|word| is_among(word, "access api private secret"));
    let is_long_setting =
        is_environment(candidate) && !candidate.before.ends_with("_KEY=") && may_be_password(value);
    value.len() >= MIN_TOKEN_BYTES
        && value.is_ascii()
        && !(is_harmless || is_table_key || is_placeholder(value) || is_code(value))
        && (looks_random(value) || is_long_setting)
}

fn is_stated_password(candidate: &Candidate) -> bool {
    let value = candidate.value;
    let lead: Vec<_> = words(candidate.before).rev().take(10).collect();
    let follows = |list| lead.first().is_some_and(|word| is_among(word, list));
    let is_stated = follows("is was s now still ist lautet est es é");
    let is_set =
        follows("to") && lead.iter().any(|word| is_among(word, "set reset change changed"));
    if is_quoted(candidate) {
        return may_be_password(value)
            && !reads_as_sentence(value)
            && (is_stated || is_set || looks_random(value));
    }
    if !value.chars().all(|character| character.is_ascii_alphabetic() || character == ' ')
        || looks_random(value) && !value.contains(' ')
    {
        // With no verb, a short number after the word is more often a year or a line.
        return is_unlike_a_word(candidate)
            && !is_code(value)
            && (is_stated || is_set || value.len() >= 6);
    }
    // Plain words are a password if one of them, or a run with no grammar, is all that is said.
    let said: Vec<_> =
        words(value).take_while(|word| !is_among(word, "and but so because please")).collect();
    let is_whole = !candidate.after.starts_with(' ') || said.len() < words(value).count();
    is_stated
        && is_whole
        && match said[..] {
            [word] => may_be_password(word),
            [first, _, _, _, ..] => !is_inflected(first) && !reads_as_sentence(&said.join(" ")),
            _ => false,
        }
}

/// A generated token has a long run of letters and digits, where a description has words.
fn is_stated_token(candidate: &Candidate) -> bool {
    let is_generated = |run: &str| run.len() >= 12 && looks_random(run);
    words(candidate.value).any(is_generated)
        && !is_placeholder(candidate.value)
        && !candidate.after.starts_with('(')
}

fn is_quoted(candidate: &Candidate) -> bool {
    candidate.before.ends_with(['"', '\'', '`'])
}

/// Whether the value is set as a shell sets one: `NAME=value`.
fn is_environment(candidate: &Candidate) -> bool {
    let name = candidate.before.trim_end_matches(['"', '\'']).strip_suffix('=');
    name.is_some_and(|name| name.ends_with(|last: char| last.is_ascii_uppercase()))
}

fn ends_line(after: &str) -> bool {
    after.lines().next().is_none_or(|rest| matches!(rest.trim(), "" | "."))
}

/// Whether `value` is a call, an index, a generic type or a path of names such as `process.env.X`.
fn is_code(value: &str) -> bool {
    let is_short_name = |name: &str| is_name(name) && name.matches(char::is_numeric).count() <= 2;
    if value.contains(['@', '#', '%', '^']) {
        return false;
    }
    match value.split_once(['(', '[', '<']) {
        Some((head, _)) => {
            !head.is_empty() && head.trim_end_matches('!').split(['.', ':']).all(is_short_name)
        }
        None => {
            value.contains('.')
                && value.split('.').all(is_short_name)
                && !value.ends_with(char::is_numeric)
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.starts_with(char::is_numeric)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn is_constant_name(text: &str) -> bool {
    is_name(text)
        && !text.contains(char::is_lowercase)
        && text.matches(char::is_numeric).count() <= 2
}

fn describes(word: &str) -> bool {
    is_inflected(word)
        || is_among(word, DESCRIPTIONS)
        || is_among(word, FUNCTION_WORDS)
        || is_among(word, "case")
}

/// Whether `word` is a participle, an adverb or an adjective such as "changeable".
fn is_inflected(word: &str) -> bool {
    word.chars().all(char::is_alphabetic)
        && ["ed", "ing", "ly", "able", "ible"].iter().any(|end| word.ends_with(end))
}

fn reads_as_sentence(value: &str) -> bool {
    value.contains(' ')
        && value.split(' ').any(|word| is_among(word, FUNCTION_WORDS) || is_among(word, "password"))
}
