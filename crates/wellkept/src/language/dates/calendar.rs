//! Calendar names and arithmetic. A result beyond the calendar's range is `None`.

use jiff::{Span, civil::Date};

use crate::domain::DateSpan;

/// The English names of the months, in lower case.
#[rustfmt::skip]
pub(crate) const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
];

/// A run of days, inclusive at both ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Days {
    pub(super) from: Date,
    pub(super) to: Date,
}

impl Days {
    pub(super) fn one(day: Date) -> Self {
        Self { from: day, to: day }
    }

    /// `count` whole months, starting with the given one.
    pub(super) fn months(year: i16, first: i8, count: i32) -> Option<Self> {
        let from = Date::new(year, first, 1).ok()?;
        Some(Self { from, to: Unit::Month.add(from, count - 1)?.last_of_month() })
    }

    pub(super) fn named(self, phrase: &str) -> DateSpan {
        DateSpan { phrase: phrase.to_owned(), from: self.from, to: self.to }
    }
}

/// Which occurrence of a weekday, month or season is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub(super) fn sign(self) -> i32 {
        match self {
            Self::Back => -1,
            Self::Forward => 1,
        }
    }

    /// The nearest such weekday on this side of `day`, never `day` itself.
    pub(super) fn weekday(self, day: Date, weekday: i32) -> Option<Date> {
        let distance = (self.sign() * (weekday - weekday_of(day)) - 1).rem_euclid(7) + 1;
        Unit::Day.add(day, self.sign() * distance)
    }

    /// The nearest yearly occurrence that has begun by `day` (back) or is not over by then (forward).
    pub(super) fn yearly(self, day: Date, in_year: impl Fn(i16) -> Option<Days>) -> Option<Days> {
        // A winter begins in the year before, and 29 February can be eight years away.
        let mut occurrences =
            (-1..=8).filter_map(|step| in_year(day.year() + step * self.sign() as i16));
        occurrences.find(|days| match self {
            Self::Back => days.from <= day,
            Self::Forward => days.to >= day,
        })
    }
}

/// A unit of the calendar. Weeks run from Monday to Sunday.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Day,
    Weekend,
    Week,
    Fortnight,
    Month,
    Quarter,
    Year,
}

impl Unit {
    /// Reads the singular or the plural.
    pub(super) fn parse(word: &str) -> Option<Self> {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "day" | "night" => Self::Day,
            "weekend" => Self::Weekend,
            "week" | "wk" => Self::Week,
            "fortnight" => Self::Fortnight,
            "month" => Self::Month,
            "quarter" => Self::Quarter,
            "year" | "yr" => Self::Year,
            _ => return None,
        })
    }

    pub(super) fn add(self, day: Date, count: i32) -> Option<Date> {
        let (span, count) = (Span::new(), i64::from(count));
        let span = match self {
            Self::Day => span.try_days(count),
            Self::Weekend | Self::Week => span.try_days(count * 7),
            Self::Fortnight => span.try_days(count * 14),
            Self::Month => span.try_months(count),
            Self::Quarter => span.try_months(count * 3),
            Self::Year => span.try_years(count),
        };
        day.checked_add(span.ok()?).ok()
    }

    /// The whole unit that lies `count` units from the one that holds `day`.
    pub(super) fn whole(self, day: Date, count: i32) -> Option<Days> {
        let day = self.add(day, count)?;
        let in_week = |weekday: i32| Self::Day.add(day, weekday - weekday_of(day));
        match self {
            Self::Day => Some(Days::one(day)),
            Self::Weekend => Some(Days { from: in_week(5)?, to: in_week(6)? }),
            Self::Week | Self::Fortnight => Some(Days { from: in_week(0)?, to: in_week(6)? }),
            Self::Month => Days::months(day.year(), day.month(), 1),
            Self::Quarter => Days::months(day.year(), (day.month() - 1) / 3 * 3 + 1, 3),
            Self::Year => Days::months(day.year(), 1, 12),
        }
    }
}

/// Counts from Monday as 0.
pub(super) fn weekday_of(day: Date) -> i32 {
    day.weekday().to_monday_zero_offset().into()
}

/// Counts from Monday as 0.
pub(crate) fn weekday(word: &str) -> Option<i32> {
    Some(match word {
        "monday" | "mon" => 0,
        "tuesday" | "tue" | "tues" => 1,
        "wednesday" | "wed" | "weds" => 2,
        "thursday" | "thu" | "thur" | "thurs" => 3,
        "friday" | "fri" => 4,
        "saturday" | "sat" => 5,
        "sunday" | "sun" => 6,
        _ => return None,
    })
}

/// Counts from January as 1. A name may be cut to its first three letters.
pub(crate) fn month(word: &str) -> Option<i8> {
    let word = if word == "sept" { "sep" } else { word };
    let found = (1..).zip(MONTHS).find(|(_, name)| word == *name || word == &name[..3]);
    found.map(|(month, _)| month)
}

/// The first of the three months of a northern season or a numbered quarter.
pub(super) fn season(word: &str) -> Option<i8> {
    Some(match word {
        "spring" => 3,
        "summer" => 6,
        "autumn" | "fall" => 9,
        "winter" => 12,
        "q1" => 1,
        "q2" => 4,
        "q3" => 7,
        "q4" => 10,
        _ => return None,
    })
}

/// A count in figures or in one word.
pub(crate) fn number(word: &str) -> Option<i32> {
    Some(match word {
        "a" | "one" => 1,
        "two" => 2,
        "three" => 3,
        "four" => 4,
        "five" => 5,
        "six" => 6,
        "seven" => 7,
        "eight" => 8,
        "nine" => 9,
        "ten" => 10,
        "eleven" => 11,
        "twelve" => 12,
        "thirteen" => 13,
        "fourteen" => 14,
        "fifteen" => 15,
        "sixteen" => 16,
        "seventeen" => 17,
        "eighteen" => 18,
        "nineteen" => 19,
        "twenty" => 20,
        "thirty" => 30,
        "forty" => 40,
        "fifty" => 50,
        "sixty" => 60,
        "ninety" => 90,
        _ if word.len() <= 3 => word.parse::<u16>().ok()?.into(),
        _ => return None,
    })
}
