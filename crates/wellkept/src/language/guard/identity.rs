//! National id numbers, which are known by a shape of their own, by a check digit or by their label.

use super::Finding;
use super::pattern::{Candidate, Table, is_among, pattern, words};
use super::plain::Plain;

const NATIONAL_ID: &str = "a national id number";

/// No national id or passport number has fewer digits, and most texts do.
const MIN_DIGITS: usize = 6;

/// Labels of other numbers that may happen to have the shape of an id.
const OTHER_LABELS: &str =
    "order invoice part ticket serial sku model tracking phone tel fax call flight";

pub(super) fn find(plain: &Plain) -> Vec<Finding> {
    if plain.has_digits(MIN_DIGITS) { PATTERNS.find(&plain.text, &plain.lower) } else { Vec::new() }
}

pub(super) static PATTERNS: Table = Table::new(&[
    pattern!(NATIONAL_ID,
        cues: "-",
        finds: r"\b\d{3}-\d\d-\d{4}\b",
        check: is_social_security_number,
        yes: "219-09-9999", no: "order 219-09-9999"),
    // The United Kingdom's National Insurance number.
    pattern!(NATIONAL_ID,
        cues: "",
        finds: r"\b[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]\b",
        check: stands_alone,
        yes: "AB 12 34 56 C", no: "AB 12 34 56 K"),
    pattern!(NATIONAL_ID,
        cues: "",
        finds: r"\b(?:\d{8}-?[A-Z]|\d{3}\.\d{3}\.\d{3}-\d\d|[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx])\b",
        check: has_check_character,
        yes: "12345678Z", no: "12345678A"),
    pattern!(NATIONAL_ID,
        cues: "ssn|social|national|nino|ni n|nhs|passport|licence|license|tax|aadhaar|bsn|cpf|dni|pesel|steuer|personnummer|身份证",
        finds: r#"(?i)(?:\b(?:ssn|nino|aadhaar|bsn|cpf|dni|pesel|personnummer|steuer-?id|passport|tax[ _]?id
            |social[ _](?:security|insurance)|national[ _](?:insurance|id|identity)|(?:ni|nhs|tax[ _]file)[ _](?:number|no)
            |driv(?:er'?s?|ing)[ _]licen[cs]e)(?:[ _]?(?:number|num|no|card|is|was))*|身份证(?:号码|号|是)*)
            [ :=\#."'*]*([a-z]{0,5} ?\d(?:[ .-]?\d){5,17}(?:[a-z][a-z\d]{0,5})?)\b"#,
        check: is_no_date,
        yes: "passport number: K1234567", no: "passport from 2019-2029"),
]);

fn stands_alone(candidate: &Candidate) -> bool {
    let is_joined = matches!(candidate.before.as_bytes(), [.., b'0'..=b'9' | b'A'..=b'Z', b'-'] | [.., b'+' | b'/'])
        || matches!(candidate.after.as_bytes(), [b'-', b'0'..=b'9', ..]);
    !is_joined && !words(candidate.before).rev().take(3).any(|word| is_among(word, OTHER_LABELS))
}

/// The United States issues no number with a group of zeros, or in area 666.
fn is_social_security_number(candidate: &Candidate) -> bool {
    let is_issued = candidate
        .value
        .split('-')
        .all(|group| group != "666" && !group.trim_matches('0').is_empty());
    is_issued && stands_alone(candidate)
}

fn has_check_character(candidate: &Candidate) -> bool {
    let digits = candidate.digits();
    let last = candidate.value.bytes().last().map(|last| last.to_ascii_uppercase());
    let ends_as = |alphabet: &[u8], index: u32| alphabet.get(index as usize).copied() == last;
    let is_valid = match digits.len() {
        // Spain's DNI.
        8 => ends_as(
            b"TRWAGMYFPDXBNJZSQVHLCKE",
            digits.iter().fold(0, |rest, digit| (rest * 10 + digit) % 23),
        ),
        // Brazil's CPF.
        11 => [9, 10].into_iter().all(|place| {
            let sum: u32 =
                digits[..place].iter().rev().zip(2..).map(|(digit, weight)| digit * weight).sum();
            sum * 10 % 11 % 10 == digits[place]
        }),
        // China's resident identity number.
        _ => ends_as(
            b"10X98765432",
            digits.iter().take(17).fold(0, |rest, digit| (rest + digit) * 2 % 11),
        ),
    };
    is_valid && stands_alone(candidate)
}

/// After the word "passport", a number is often when it was issued or runs out.
fn is_no_date(candidate: &Candidate) -> bool {
    let is_year = |word: &str| word.len() == 4 && matches!(word.parse(), Ok(1900..=2099));
    candidate.digits().len() > 8 || !words(candidate.value).any(is_year)
}
