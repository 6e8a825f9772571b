//! Finds the period that a query asks about.

use jiff::{
    ZonedDateTime,
    civil::{Date, date},
};

use super::{
    calendar::{Days, Direction, Unit},
    relative::{Amount, Found, Reader, Setting},
    words::Words,
};
use crate::domain::DateSpan;

/// Where "before …" starts. Unlike the calendar's own limit, it leaves callers room for arithmetic.
const EARLIEST: Date = date(1900, 1, 1);

/// The first period that `query` names. "Since" and "after" run to today.
pub(crate) fn period_in(query: &str, now: &ZonedDateTime) -> Option<DateSpan> {
    let lower = query.to_ascii_lowercase();
    let words = Words::new(query, &lower);
    let reader = Reader { words: &words, today: now.date(), setting: Setting::Query };
    let mut at = 0;
    while at < words.len() {
        match reader.period(at) {
            Some(found) if words.is_name(at..found.end) => at = found.end,
            Some(found) => return Some(found.days.named(words.written(at..found.end))),
            None => at += 1,
        }
    }
    None
}

impl Reader<'_> {
    fn period(&self, at: usize) -> Option<Found> {
        let led = match self.words.get(at) {
            "between" | "from" => self.range(at + 1).or_else(|| self.date(at + 1)),
            "before" | "after" | "since" => self.open_ended(at),
            "on" => self.evident_date(at + 1),
            "in" | "during" | "throughout" => {
                self.evident_date(at + 1).or_else(|| self.named_period(at + 1))
            }
            _ => None,
        };
        led.or_else(|| self.beside(at)).or_else(|| self.evident_date(at))
    }

    /// "March and May 2023", "3 and 9 June", "Monday to Wednesday".
    fn range(&self, at: usize) -> Option<Found> {
        let is_link = |at| matches!(self.words.get(at), "and" | "to" | "until" | "through" | "-");
        let Some(first) = self.date(at) else {
            let day = self.words.get(at).parse().ok().filter(|_| is_link(at + 1))?;
            let last = self.calendar_day(at + 2)?;
            let from = Date::new(last.days.to.year(), last.days.to.month(), day).ok()?;
            return (from <= last.days.to)
                .then_some(Found { days: Days { from, ..last.days }, ..last });
        };
        if !is_link(first.end) {
            return None;
        }
        let last = match self.words.get(first.end + 1) {
            "now" => Found { days: Days::one(self.today), end: first.end + 2 },
            _ => self.date(first.end + 1)?,
        };
        // A start such as "March" is the last one before the end, whose year it shares.
        let is_open = self.relative(at).is_none();
        let first = if is_open { Reader { today: last.days.to, ..*self }.date(at)? } else { first };
        let days =
            Days { from: first.days.from.min(last.days.from), to: first.days.to.max(last.days.to) };
        Some(Found { days, end: last.end })
    }

    /// "before March", "since last week".
    fn open_ended(&self, at: usize) -> Option<Found> {
        let Found { days, end } = self.date(at + 1)?;
        let (from, to) = match self.words.get(at) {
            "before" => (EARLIEST, Unit::Day.add(days.from, -1)?),
            "after" => (Unit::Day.add(days.to, 1)?, self.today),
            // "Since Friday" looks back whatever the tense, which its own reading knows.
            _ => (self.relative(at).map_or(days, |found| found.days).from, self.today),
        };
        // Nothing lies between a future date and today, so look a year beyond it.
        let to = if to < from { Unit::Year.add(from, 1)? } else { to };
        Some(Found { days: Days { from, to }, end })
    }

    /// "the Friday before 8 May", "the week after 8 May", "two days before 8 May".
    fn beside(&self, at: usize) -> Option<Found> {
        let name = self.words.skip(at, "the");
        let amount = self.amount(at).or_else(|| {
            let unit = Unit::parse(self.words.get(name))?;
            Some(Amount { least: 1, most: 1, unit, end: name + 1 })
        });
        let side = amount.as_ref().map_or(name + 1, |amount| amount.end);
        let direction = match self.words.get(side) {
            "before" => Direction::Back,
            "after" => Direction::Forward,
            _ => return None,
        };
        let origin = self.calendar_day(side + 1)?;
        let days = match amount {
            Some(Amount { unit: Unit::Week, .. }) if name > at => {
                let (near, far) = (direction.sign(), 7 * direction.sign());
                let day = |offset| Unit::Day.add(origin.days.from, offset);
                Days { from: day(near.min(far))?, to: day(near.max(far))? }
            }
            Some(amount) => self.offset(origin.days.from, &amount, direction)?,
            None => Days::one(direction.weekday(origin.days.from, self.weekday(name)?)?),
        };
        Some(Found { days, end: origin.end })
    }
}
