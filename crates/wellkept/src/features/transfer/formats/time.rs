//! Dates as spreadsheets, other tools and people write them. One that can be read in two ways is
//! refused.

use std::sync::LazyLock;

use jiff::{Timestamp, civil::Date};
use regex::Regex;

use crate::{
    domain::{Error, Moment, Result, named_enum},
    language::dates,
};

named_enum! {
    /// Which comes first in a date such as 03/04/2026.
    pub enum DateOrder {
        /// The third of April.
        DayFirst = "day-first",
        /// The fourth of March.
        MonthFirst = "month-first",
    }
}

/// The layouts that can be read in only one way, with their words parted by single spaces.
const LAYOUTS: [&str; 7] =
    ["%Y %m %d", "%Y %b %d", "%b %Y %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"];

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
    let words = written.split([' ', ',', '-', '/', '.', '年', '月', '日']);
    let words = words.filter(|word| !matches!(*word, "" | "of") && dates::weekday(word).is_none());
    let words = words.map(|word| match dates::month(word) {
        Some(_) => &word[..3],
        None => {
            ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word)
        }
    });
    let mut words: Vec<_> = words.collect();
    if words.len() == 2 && words.iter().any(|word| word.len() == "2000".len()) {
        words.push("1");
    }
    let spelled = words.join(" ");
    let parse = |layouts: &[&str]| {
        let fitting = layouts.iter().filter(|layout| layout.split(' ').count() == words.len());
        let mut days = fitting.filter_map(|layout| Date::strptime(layout, &spelled).ok());
        days.find(|day| day.year() >= 1000)
    };
    if let Some(day) = parse(&LAYOUTS) {
        return Ok(Some(day));
    }
    match (order, parse(&["%d %m %Y", "%d %m %y"]), parse(&["%m %d %Y", "%m %d %y"])) {
        (Some(DateOrder::DayFirst), day, _) | (Some(DateOrder::MonthFirst), _, day) => Ok(day),
        // Wherever dates are written with dots, the day comes first.
        (None, Some(one), Some(other)) if one != other && !written.contains('.') => {
            Err(Error::invalid(
                "the day and the month could be either way round; add --date-order day-first or \
             --date-order month-first",
            ))
        }
        (None, day_first, month_first) => Ok(day_first.or(month_first)),
    }
}
