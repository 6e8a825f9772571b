//! The grammar of phrases that count from today.

use jiff::civil::Date;

use super::{
    calendar::{self, Days, Direction, Unit},
    tense::{follows, is_determiner, is_habit, is_negation, tense},
    words::Words,
};

/// Where a phrase stands, which settles what the words alone leave open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// In a memory. What is resolved is shown to readers, so it must be right.
    Statement,
    /// After "until", where everything lies ahead.
    Deadline,
    /// In a query, which usually looks back and remembers roughly.
    Query,
}

/// Reads the phrases of one text. Each method tries one form at one position.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) words: &'a Words<'a>,
    pub(super) today: Date,
    pub(super) setting: Setting,
}

/// A phrase that was read.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) days: Days,
    /// The position after its last word.
    pub(super) end: usize,
}

/// An amount of time, such as "3 days" or "a few weeks".
pub(super) struct Amount {
    pub(super) least: i32,
    pub(super) most: i32,
    pub(super) unit: Unit,
    pub(super) end: usize,
}

impl Reader<'_> {
    /// The relative phrase that starts at `at`.
    pub(super) fn relative(&self, at: usize) -> Option<Found> {
        self.named_day(at)
            .or_else(|| self.weekday_of_week(at))
            .or_else(|| self.adjacent(at))
            .or_else(|| self.open_weekday(at))
            .or_else(|| self.counted(at))
            .or_else(|| self.ahead(at))
            .or_else(|| self.rolling(at))
            .or_else(|| self.edge(at))
    }

    /// Which way an open phrase such as "on Friday" points.
    pub(super) fn direction(&self, at: usize) -> Direction {
        match self.setting {
            Setting::Statement => tense(self.words, at).unwrap_or(Direction::Forward),
            Setting::Deadline => Direction::Forward,
            Setting::Query => tense(self.words, at).unwrap_or(Direction::Back),
        }
    }

    /// "yesterday", "last night", "the day after tomorrow".
    fn named_day(&self, at: usize) -> Option<Found> {
        let (offset, length) = match self.words.starting(at) {
            ["the", "day", "after", "tomorrow", ..] => (2, 4),
            ["day", "after", "tomorrow", ..] => (2, 3),
            ["the", "day", "before", "yesterday", ..] => (-2, 4),
            ["day", "before", "yesterday", ..] => (-2, 3),
            ["tomorrow", part, ..] if is_part_of_day(part) => (1, 2),
            ["yesterday", part, ..] if is_part_of_day(part) => (-1, 2),
            ["this", "morning" | "afternoon" | "evening", ..] => (0, 2),
            ["last", "night", ..] if self.words.get(at + 2) != "of" => (-1, 2),
            ["today" | "tonight", ..] => (0, 1),
            ["tomorrow", ..] => (1, 1),
            ["yesterday", ..] => (-1, 1),
            _ => return None,
        };
        if is_determiner(self.words.previous(at)) {
            return None;
        }
        Some(Found { days: Unit::Day.whole(self.today, offset)?, end: at + length })
    }

    /// "on Friday next week", "last week on Tuesday".
    fn weekday_of_week(&self, at: usize) -> Option<Found> {
        let start = self.words.skip(at, "on");
        let (name, which, length) = match self.words.starting(start) {
            [which, "week", "on", name, ..] => (name, which, 4),
            [name, "of", which, "week", ..] => (name, which, 4),
            [name, which, "week", ..] => (name, which, 3),
            _ => return None,
        };
        let monday = Unit::Week.whole(self.today, step(which)?)?.from;
        Some(Found {
            days: Unit::Day.whole(monday, calendar::weekday(name)?)?,
            end: start + length,
        })
    }

    /// "last Friday", "this week", "next March", "the week after next".
    fn adjacent(&self, at: usize) -> Option<Found> {
        let (step, name) = match self.words.starting(at) {
            ["the", unit, side @ ("after" | "before"), which @ ("next" | "last"), ..] => {
                let step = step(which).filter(|step| (*step > 0) == (*side == "after"))?;
                let continues = self.words.get(at + 4);
                if Unit::parse(continues).is_some() || calendar::weekday(continues).is_some() {
                    return None;
                }
                return Some(Found {
                    days: Unit::parse(unit)?.whole(self.today, 2 * step)?,
                    end: at + 4,
                });
            }
            ["this", "past", ..] => (-1, at + 2),
            ["this", "coming", ..] => (1, at + 2),
            [which, ..] => (step(which)?, at + 1),
            [] => return None,
        };
        // "The last week of June" and "our last Friday together" do not count from today.
        if is_determiner(self.words.previous(at)) || (step != 0 && self.words.get(name + 1) == "of")
        {
            return None;
        }
        let days = self.adjacent_unit(name, step).or_else(|| self.adjacent_name(name, step))?;
        Some(Found { days, end: name + 1 })
    }

    fn adjacent_unit(&self, at: usize, step: i32) -> Option<Days> {
        let word = self.words.get(at);
        let unit = Unit::parse(word).filter(|unit| *unit != Unit::Day && !word.ends_with('s'))?;
        let days = unit.whole(self.today, step)?;
        // "We hiked this weekend", said on a Monday, is the weekend just gone.
        if step == 0 && days.from > self.today && tense(self.words, at) == Some(Direction::Back) {
            return unit.whole(self.today, -1);
        }
        Some(days)
    }

    fn adjacent_name(&self, at: usize, step: i32) -> Option<Days> {
        let direction = match step {
            0 => self.direction(at),
            1 => Direction::Forward,
            _ => Direction::Back,
        };
        if let Some(weekday) = self.weekday(at) {
            let is_today = step == 0 && weekday == calendar::weekday_of(self.today);
            return if is_today {
                Some(self.today)
            } else {
                direction.weekday(self.today, weekday)
            }
            .map(Days::one);
        }
        let (first, months) = self.months(at)?;
        // "Last March", said in March, is a year ago.
        let start = Unit::Month.add(self.today, step * months)?;
        direction.yearly(start, |year| Days::months(year, first, months))
    }

    /// "on Friday", "by Friday": the sentence's tense says which one.
    fn open_weekday(&self, at: usize) -> Option<Found> {
        let lead = match self.words.get(at) {
            "on" | "by" | "since" | "until" | "till" => self.words.get(at),
            _ => return None,
        };
        let weekday = self.weekday(at + 1).filter(|_| self.words.get(at + 1) != "sun")?;
        let next = self.words.skip(at + 2, ",");
        let is_list = matches!(self.words.get(next), "and" | "or" | "to" | "through")
            && self.weekday(next + 1).is_some()
            || self.weekday(next).is_some();
        let is_plural =
            matches!(self.words.get(next), "mornings" | "afternoons" | "evenings" | "nights");
        if is_list || is_plural || self.calendar_day(next).is_some() || is_habit(self.words, at) {
            return None;
        }
        let direction = if lead == "since" { Direction::Back } else { self.direction(at) };
        Some(Found { days: Days::one(direction.weekday(self.today, weekday)?), end: at + 2 })
    }

    /// "3 days ago", "two weeks from now", "a week from tomorrow".
    fn counted(&self, at: usize) -> Option<Found> {
        let amount = self.amount(at)?;
        let (origin, direction, length) = match self.words.starting(amount.end) {
            ["ago", "today", ..] => (self.today, Direction::Back, 2),
            ["ago", ..] => (self.today, Direction::Back, 1),
            ["from", "now" | "today", ..] => (self.today, Direction::Forward, 2),
            ["from", "tomorrow", ..] => (Unit::Day.add(self.today, 1)?, Direction::Forward, 2),
            _ => return None,
        };
        Some(Found { days: self.offset(origin, &amount, direction)?, end: amount.end + length })
    }

    /// "in two weeks", unless it says how long something takes or took.
    fn ahead(&self, at: usize) -> Option<Found> {
        if self.words.get(at) != "in" {
            return None;
        }
        let amount = self.amount(self.words.skip(at + 1, "about"))?;
        let marks_duration = |word: &str| {
            matches!(
                word,
                "can" | "could" | "once" | "twice" | "times" | "been" | "expire" | "takes"
            ) || (is_negation(word) && word.starts_with("ha"))
        };
        if matches!(self.words.get(amount.end), "ago" | "of" | "from")
            || self.words.previous(at) == "time"
            || tense(self.words, at) == Some(Direction::Back)
            || follows(self.words, at, marks_duration)
            || is_habit(self.words, at)
        {
            return None;
        }
        Some(Found { days: self.offset(self.today, &amount, Direction::Forward)?, end: amount.end })
    }

    /// "the past two months", "the next week". In a memory these are durations.
    fn rolling(&self, at: usize) -> Option<Found> {
        if self.setting != Setting::Query {
            return None;
        }
        let which = self.words.skip(at, "the");
        let direction = match self.words.get(which) {
            "past" | "last" => Direction::Back,
            "next" | "coming" => Direction::Forward,
            _ => return None,
        };
        let single = || {
            let unit = Unit::parse(self.words.get(which + 1)).filter(|unit| *unit != Unit::Day)?;
            Some(Amount { least: 1, most: 1, unit, end: which + 2 })
        };
        let amount = self
            .amount(which + 1)
            .or_else(single)
            .filter(|amount| self.words.get(amount.end) != "of")?;
        let far = amount.unit.add(self.today, amount.most * direction.sign())?;
        Some(Found {
            days: Days { from: far.min(self.today), to: far.max(self.today) },
            end: amount.end,
        })
    }

    /// "the end of the month", "start of next week".
    fn edge(&self, at: usize) -> Option<Found> {
        let start = self.words.skip(at, "the");
        let (is_end, which, unit, length) = match self.words.starting(start) {
            [
                edge @ ("end" | "start" | "beginning"),
                "of",
                which @ ("the" | "this" | "next" | "last"),
                unit,
                ..,
            ] => (*edge == "end", *which, *unit, 4),
            ["end", "of", unit, ..] => (true, "the", *unit, 3),
            _ => return None,
        };
        // "At the end of the day" is an idiom.
        let unit = Unit::parse(unit)
            .filter(|unit| *unit != Unit::Day || self.setting == Setting::Deadline)?;
        if self.words.get(start + length) == "of" || (which == "the" && is_habit(self.words, at)) {
            return None;
        }
        let whole = unit.whole(self.today, step(which).unwrap_or(0))?;
        let day = if is_end { whole.to } else { whole.from };
        // "The end of the year" may be any year when the tense points away from this one's.
        let lies = if day < self.today { Direction::Back } else { Direction::Forward };
        (which != "the"
            || day == self.today
            || lies == self.direction(at)
            || self.setting == Setting::Query)
            .then_some(Found { days: Days::one(day), end: start + length })
    }

    pub(super) fn amount(&self, at: usize) -> Option<Amount> {
        let (least, most, length) = match self.words.starting(at) {
            ["a", "couple", "of", ..] => (2, 3, 3),
            ["a", "couple", ..] | ["couple", "of", ..] => (2, 3, 2),
            ["a", "few", ..] => (2, 5, 2),
            ["few", ..] => (2, 5, 1),
            ["several", ..] => (3, 7, 1),
            [least, "or" | "to", most, ..] => {
                (calendar::number(least)?, calendar::number(most)?, 3)
            }
            [count, ..] => calendar::number(count).map(|count| (count, count, 1))?,
            [] => return None,
        };
        let unit = Unit::parse(self.words.get(at + length))?;
        // The tail of "twenty five years" is not a count of its own.
        let is_tail =
            matches!(self.words.previous(at), "twenty" | "thirty" | "forty" | "fifty" | "half");
        (!is_tail).then_some(Amount { least, most, unit, end: at + length + 1 })
    }

    /// The days that lie `amount` from `origin`, no more exactly than the unit allows.
    pub(super) fn offset(
        &self,
        origin: Date,
        amount: &Amount,
        direction: Direction,
    ) -> Option<Days> {
        /// Someone who asks about "two weeks ago" is often a few days out.
        const QUERY_SLACK_DAYS: i32 = 3;
        let days = |count: i32| match amount.unit {
            Unit::Week | Unit::Fortnight => {
                let day = amount.unit.add(origin, count * direction.sign())?;
                let slack = if self.setting == Setting::Query { QUERY_SLACK_DAYS } else { 0 };
                Some(Days { from: Unit::Day.add(day, -slack)?, to: Unit::Day.add(day, slack)? })
            }
            unit => unit.whole(origin, count * direction.sign()),
        };
        let (near, far) = (days(amount.least)?, days(amount.most)?);
        Some(Days { from: near.from.min(far.from), to: near.to.max(far.to) })
    }

    /// The weekday at `at`. Abbreviations that are also words ("sat", "sun") need their capital.
    pub(super) fn weekday(&self, at: usize) -> Option<i32> {
        let word = self.words.get(at);
        calendar::weekday(word)
            .filter(|_| !matches!(word, "sat" | "sun" | "wed") || self.words.is_capitalised(at))
    }
}

fn step(word: &str) -> Option<i32> {
    match word {
        "last" => Some(-1),
        "this" => Some(0),
        "next" => Some(1),
        _ => None,
    }
}

pub(super) fn is_part_of_day(word: &str) -> bool {
    matches!(word, "morning" | "afternoon" | "evening" | "night")
}
