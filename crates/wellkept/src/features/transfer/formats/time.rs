//! Dates as spreadsheets, other tools and people write them. One that can be read in two ways is
//! refused.

use std::sync::LazyLock;

use jiff::{Timestamp, civil::Date};
use regex::Regex;

use crate::domain::{Error, Moment, Result, named_enum};

named_enum! {
    /// Which comes first in a date such as 03/04/2026.
    pub enum DateOrder {
        /// The third of April.
        DayFirst = "day-first",
        /// The fourth of March.
        MonthFirst = "month-first",
    }
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A year of two digits below this is in the present century, as in POSIX.
const CENTURY_TURN: i16 = 69;

/// How spreadsheets number the days from 1954 to 2119. They differ in where they start, so none is guessed.
const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;

/// A time of day at the end of a date, with its zone.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) (?:,?\x20(?:at\x20)?|t) (?<hour>\d\d?):(?<rest>\d\d(?::\d\d(?:\.\d+)?)?)
        \x20?(?<half>[ap]m)? \x20?(?<utc>z|utc|gmt)? (?<offset>[+-]\d\d(?::?\d\d)?)? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The messages never quote `written`, which in a misaligned row could be anything.
pub(super) fn read(written: &str, order: Option<DateOrder>) -> Result<Moment> {
    let unreadable = match written.parse() {
        Ok(moment) => return Ok(moment),
        Err(error) => error,
    };
    if let Some(instant) = since_epoch(written) {
        return Ok(instant.into());
    }
    if written.parse::<f64>().is_ok_and(|days| SERIAL_DAYS.contains(&days)) {
        return Err(Error::invalid(
            "this looks like a spreadsheet's count of days; format the column as dates and save it again",
        ));
    }
    let written = written.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let (day, clock) = match CLOCK.captures(&written) {
        Some(clock) => (&written[..written.len() - clock[0].len()], iso_time(&clock)),
        None => (&written[..], String::new()),
    };
    format!("{}{clock}", date(day, order)?.ok_or(unreadable)?).parse()
}

/// Seconds or milliseconds. Fewer digits would be before 1973, and are more likely something else.
fn since_epoch(written: &str) -> Option<Timestamp> {
    let whole = written.split_once('.').map_or(written, |(whole, _)| whole);
    match (whole.len(), whole.parse().ok()?) {
        (9 | 10, seconds) => Timestamp::from_second(seconds).ok(),
        (12 | 13, milliseconds) => Timestamp::from_millisecond(milliseconds).ok(),
        _ => None,
    }
}

fn iso_time(clock: &regex::Captures<'_>) -> String {
    let part = |name| clock.name(name).map(|part| part.as_str());
    let hour: u8 = clock["hour"].parse().unwrap_or_default();
    let hour = match part("half") {
        Some("pm") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    let offset = match part("offset").map(|offset| offset.replace(':', "")) {
        Some(offset) if offset.len() > 3 => format!("{}:{}", &offset[..3], &offset[3..]),
        Some(hours) => hours,
        None => part("utc").map_or("", |_| "Z").to_owned(),
    };
    format!("T{hour:02}:{}{offset}", &clock["rest"])
}

/// A month with no day stands for its first.
fn date(written: &str, order: Option<DateOrder>) -> Result<Option<Date>> {
    let begins = |names: &[&str], word: &str| {
        names.iter().position(|name| word.len() >= 3 && name.starts_with(word))
    };
    let (mut numbers, mut named_month) = (Vec::new(), None);
    for word in
        written.split([' ', ',', '-', '/', '.', '年', '月', '日']).filter(|word| !word.is_empty())
    {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
        match (digits.unwrap_or(word).parse::<i16>(), begins(&MONTHS, word)) {
            (Ok(number), _) => numbers.push(number),
            (_, Some(month)) if named_month.is_none() => named_month = Some(month as i16 + 1),
            _ if word == "of" || begins(&WEEKDAYS, word).is_some() => {}
            _ => return Ok(None),
        }
    }
    let is_year = |number: i16| number >= 1000;
    let (year, month, day) = match (named_month, &numbers[..]) {
        (Some(month), &[year]) | (None, &[year, month]) if is_year(year) => (year, month, 1),
        (Some(month), &[year, day]) | (None, &[year, month, day]) if is_year(year) => {
            (year, month, day)
        }
        (Some(month), &[day, year]) => (year, month, day),
        (None, &[first, second, year]) => match order {
            Some(DateOrder::DayFirst) => (year, second, first),
            Some(DateOrder::MonthFirst) => (year, first, second),
            None if second > 12 => (year, first, second),
            // Wherever dates are written with dots, the day comes first.
            None if first > 12 || first == second || written.contains('.') => (year, second, first),
            None => {
                return Err(Error::invalid(
                    "the day and the month could be either way round; add --date-order day-first \
                     or --date-order month-first",
                ));
            }
        },
        _ => return Ok(None),
    };
    let year = match year {
        0..CENTURY_TURN => year + 2000,
        CENTURY_TURN..100 => year + 1900,
        _ => year,
    };
    let small = |number| i8::try_from(number).unwrap_or_default();
    Ok(Date::new(year, small(month), small(day)).ok().filter(|_| is_year(year)))
}
