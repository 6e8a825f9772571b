//! Card numbers and IBANs, which are known by their shape and their check digits.

use super::Finding;
use super::pattern::{Candidate, is_among, words};
use super::plain::Plain;

/// No card number or IBAN in use has fewer digits.
const MIN_DIGITS: usize = 8;

/// How card numbers are printed: the digits in each group, with the longer forms first.
const CARD_LAYOUTS: &[&[usize]] = &[
    &[4, 4, 4, 4, 3],
    &[4, 4, 4, 4],
    &[4, 6, 5],
    &[4, 6, 4],
    &[4, 4, 4, 3],
    &[19],
    &[16],
    &[15],
    &[14],
    &[13],
];

/// One long number in ten passes the Luhn check by chance, so its label has a say.
const CARD_LABELS: &str = "card cards cc pan visa mastercard amex credit debit pay paid payment";
const OTHER_LABELS: &str =
    "order invoice tracking parcel shipment ticket serial imei ean barcode id ids status";

/// The countries that issue IBANs, by the length of the number.
const IBAN_LENGTHS: &[(usize, &str)] = &[
    (15, "NO"),
    (16, "BE"),
    (18, "DK FI FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "LY PT ST"),
    (26, "IS TR"),
    (27, "FR GR IT MC MR SM"),
    (28, "AL AZ BY CY DO GT HU LB NI PL SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU"),
    (31, "MT SC"),
    (32, "LC"),
    (33, "RU"),
];

pub(super) fn find(plain: &Plain) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    if !plain.has_digits(MIN_DIGITS) {
        return findings;
    }
    let bytes = plain.text.as_bytes();
    for (start, byte) in bytes.iter().enumerate() {
        let opens_word = start == 0 || !bytes[start - 1].is_ascii_alphanumeric();
        let is_taken = findings.last().is_some_and(|last| start < last.range.end);
        if byte.is_ascii_alphanumeric() && opens_word && !is_taken {
            let find = if byte.is_ascii_digit() { card_at } else { iban_at };
            findings.extend(find(&plain.text, start));
        }
    }
    findings
}

/// Whether the last of `digits` is the Luhn check digit of the others.
fn passes_luhn(digits: &[u32]) -> bool {
    let weigh = |(place, digit): (usize, &u32)| {
        if place % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 }
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>().is_multiple_of(10)
}

fn card_at(text: &str, start: usize) -> Option<Finding> {
    let ranges = CARD_LAYOUTS
        .iter()
        .filter_map(|layout| Some(start..layout_end(text.as_bytes(), start, layout)?));
    ranges
        .map(|range| Finding { kind: "a card number", range })
        .find(|finding| is_card(&Candidate::new(text, finding.range.clone())))
}

/// Where a number ends, if it is laid out in these groups.
fn layout_end(bytes: &[u8], start: usize, layout: &[usize]) -> Option<usize> {
    let mut end = start;
    for &length in layout {
        if end > start {
            end += [&b" - "[..], b"  ", b" ", b"-", b"."]
                .iter()
                .find(|gap| bytes[end..].starts_with(gap))?
                .len();
        }
        if !bytes.get(end..end + length)?.iter().all(u8::is_ascii_digit) {
            return None;
        }
        end += length;
    }
    (!bytes.get(end).is_some_and(u8::is_ascii_alphanumeric)).then_some(end)
}

fn is_card(candidate: &Candidate) -> bool {
    let digits = candidate.digits();
    if !passes_luhn(&digits) || !is_issued(&digits) {
        return false;
    }
    let is_labelled = |labels, reach| {
        words(candidate.before).rev().take(reach).any(|word| is_among(word, labels))
    };
    // The tail of a decimal, a hyphenated id or a telephone number, or a part of an address.
    let is_fragment =
        matches!(candidate.before.as_bytes(), [.., b'0'..=b'9', b'.' | b'-'] | [.., b'+' | b'/']);
    // Few cards have these lengths, and many barcodes and generated ids do.
    let is_rare = matches!(candidate.value.len(), 13 | 19) && candidate.value.len() == digits.len();
    is_labelled(CARD_LABELS, 6) || !(is_fragment || is_rare || is_labelled(OTHER_LABELS, 3))
}

/// Whether a card network issues numbers with this start and length.
fn is_issued(digits: &[u32]) -> bool {
    let prefix = digits.iter().take(4).fold(0, |prefix, digit| prefix * 10 + digit);
    match prefix {
        // Visa.
        4000..=4999 => matches!(digits.len(), 13 | 16 | 19),
        // Mir and Mastercard.
        2200..=2204 | 2221..=2720 | 5100..=5599 => digits.len() == 16,
        // American Express.
        3400..=3499 | 3700..=3799 => digits.len() == 15,
        // Diners Club.
        3000..=3059 | 3600..=3699 | 3800..=3999 => matches!(digits.len(), 14 | 16),
        // JCB, Maestro, Discover, RuPay and UnionPay.
        3528..=3589 | 5000..=5099 | 5600..=5899 | 6000..=6799 => matches!(digits.len(), 16 | 19),
        _ => false,
    }
}

fn iban_at(text: &str, start: usize) -> Option<Finding> {
    let bytes = text.as_bytes();
    let [_, _, b'0'..=b'9', b'0'..=b'9', ..] = bytes[start..] else {
        return None;
    };
    let country = text.get(start..start + 2)?;
    let &(length, _) = IBAN_LENGTHS.iter().find(|(_, countries)| is_among(country, countries))?;
    let mut symbols = Vec::with_capacity(length);
    let mut end = start;
    while symbols.len() < length {
        end += usize::from(matches!(bytes.get(end)?, b' ' | b'-'));
        symbols.push(char::from(*bytes.get(end)?).to_digit(36)?);
        end += 1;
    }
    // The country and the check digits move to the end, and a letter counts as two digits.
    symbols.rotate_left(4);
    let remainder = symbols
        .iter()
        .fold(0, |rest, &symbol| (rest * if symbol < 10 { 10 } else { 100 } + symbol) % 97);
    let is_whole = !bytes.get(end).is_some_and(u8::is_ascii_alphanumeric);
    (remainder == 1 && is_whole).then_some(Finding { kind: "an IBAN", range: start..end })
}
