//! The grammar of dates that name their place in the calendar: "8 May", "March 2023", "2023-05-08".

use jiff::civil::Date;

use super::{
    calendar::{self, Days, Direction, Unit},
    relative::{Found, Reader, Setting},
    tense::follows,
};

impl Reader<'_> {
    /// Any date at `at`, where a preposition has shown that a bare "Friday", "March" or "2022" is one.
    pub(super) fn date(&self, at: usize) -> Option<Found> {
        self.evident_date(at).or_else(|| self.named_period(at)).or_else(|| {
            let day = self.direction(at).weekday(self.today, self.weekday(at)?)?;
            Some(Found { days: Days::one(day), end: at + 1 })
        })
    }

    /// A date at `at` that needs no preposition to be taken for one.
    pub(super) fn evident_date(&self, at: usize) -> Option<Found> {
        let after_weekday = self.weekday(at).map_or(at, |_| self.words.skip(at + 1, ","));
        self.calendar_day(after_weekday)
            .or_else(|| self.relative(at))
            .or_else(|| self.part(at))
            .or_else(|| {
                let (first, months) = self.months(at)?;
                let (year, end) = self.year_after(at + 1)?;
                Some(Found { days: Days::months(year, first, months)?, end })
            })
    }

    /// "2023-05-08", "8 May, 2023", "the 8th of May", "May 8th".
    pub(super) fn calendar_day(&self, at: usize) -> Option<Found> {
        let word = self.words.get(at);
        if let [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _]
        | [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b't', ..] = word.as_bytes()
        {
            return Some(Found { days: Days::one(word.get(..10)?.parse().ok()?), end: at + 1 });
        }
        let start = self.words.skip(at, "the");
        let (day_at, month_at) = match day_of_month(self.words.get(start)) {
            Some(_) => (start, self.words.skip(start + 1, "of")),
            None => (self.words.skip(at + 1, "the"), at),
        };
        let month = calendar::month(self.words.get(month_at))?;
        let day = day_of_month(self.words.get(day_at))?;
        let in_year = |year| Date::new(year, month, day).ok().map(Days::one);
        let end = day_at.max(month_at) + 1;
        if let Some((year, end)) = self.year_after(end) {
            return Some(Found { days: in_year(year)?, end });
        }
        // In "step 3 may fail" there is no date.
        if day_at < month_at && self.months(month_at).is_none() {
            return None;
        }
        Some(Found { days: self.yearly_direction(at).yearly(self.today, in_year)?, end })
    }

    /// "March", "the summer of 2021", "2022".
    pub(super) fn named_period(&self, at: usize) -> Option<Found> {
        if let Some(year) = self.year(at) {
            return Some(Found { days: Days::months(year, 1, 12)?, end: at + 1 });
        }
        let at = self.words.skip(at, "the");
        let (first, months) = self.months(at)?;
        let in_year = |year| Days::months(year, first, months);
        if let Some((year, end)) = self.year_after(at + 1) {
            return Some(Found { days: in_year(year)?, end });
        }
        // "Spring" with a capital and "Jan" are more often names.
        let word = self.words.get(at);
        if word == "jan"
            || self.words.get(at + 1) == "'s"
            || (word == "spring" && self.words.is_capitalised(at))
        {
            return None;
        }
        Some(Found { days: self.yearly_direction(at).yearly(self.today, in_year)?, end: at + 1 })
    }

    /// "the first week of June", "the end of 2022", "early March".
    pub(super) fn part(&self, at: usize) -> Option<Found> {
        let start = self.words.skip(at, "the");
        let (which, size, length) = match self.words.starting(start) {
            [which, size @ ("day" | "week" | "weekend" | "half"), "of" | "in", ..] => {
                (*which, *size, 3)
            }
            [which @ ("start" | "beginning" | "middle" | "end"), "of", ..] => (*which, "third", 2),
            [which @ ("early" | "mid" | "late"), ..] => (*which, "third", 1),
            _ => return None,
        };
        let whole = self.named_period(start + length).or_else(|| {
            let is_adjacent = matches!(self.words.get(start + length), "last" | "this" | "next");
            self.relative(start + length).filter(|_| is_adjacent)
        })?;
        let Days { from, to } = whole.days;
        let total = from.until(to).ok()?.get_days() + 1;
        let width = match size {
            "day" => 1,
            "half" => (total + 1) / 2,
            "third" => (total + 2) / 3,
            _ => 7,
        };
        let offset = match which {
            "first" | "1st" | "start" | "beginning" | "early" => 0,
            "second" | "2nd" | "middle" | "mid" => width,
            "third" | "3rd" => 2 * width,
            "fourth" | "4th" => 3 * width,
            "last" | "final" | "end" | "late" => total - width,
            _ => return None,
        };
        let from = Unit::Day.add(from, offset)?;
        let to = Unit::Day.add(from, width - 1)?.min(to);
        (from <= to).then_some(Found { days: Days { from, to }, end: whole.end })
    }

    /// The first month and the length in months of the month or season at `at`.
    pub(super) fn months(&self, at: usize) -> Option<(i8, i32)> {
        let word = self.words.get(at);
        let Some(month) = calendar::month(word) else {
            // Seasons depend on the hemisphere: a fair guess for ranking, but not one to store.
            return calendar::season(word)
                .filter(|_| self.setting == Setting::Query || word.starts_with('q'))
                .map(|first| (first, 3));
        };
        let next = self.words.get(at + 1);
        let could_be_verb = matches!(word, "may" | "march" | "mar")
            && !self.words.is_capitalised(at)
            && !matches!(
                self.words.previous(at),
                "in" | "during" | "since" | "until" | "of" | "between"
            )
            && next.starts_with(char::is_alphabetic);
        (!could_be_verb).then_some((month, 1))
    }

    /// The year that follows a month or a day, and the position after it.
    fn year_after(&self, at: usize) -> Option<(i16, usize)> {
        let at = self.words.skip(self.words.skip(at, ","), "of");
        match self.words.starting(at) {
            ["last", "year", ..] => Some((self.today.year() - 1, at + 2)),
            ["this", "year", ..] => Some((self.today.year(), at + 2)),
            ["next", "year", ..] => Some((self.today.year() + 1, at + 2)),
            _ => Some((self.year(at)?, at + 1)),
        }
    }

    fn year(&self, at: usize) -> Option<i16> {
        const MEASURES: &[&str] = &[
            "ms",
            "milliseconds",
            "seconds",
            "bytes",
            "bits",
            "characters",
            "words",
            "tokens",
            "lines",
            "rows",
            "files",
            "requests",
            "steps",
            "px",
            "pixels",
        ];
        let year = self.words.get(at).parse().ok().filter(|year| (1900..2100).contains(year))?;
        (!MEASURES.contains(&self.words.get(at + 1))).then_some(year)
    }

    /// A query about "March" means the latest one, unless it plainly looks ahead.
    fn yearly_direction(&self, at: usize) -> Direction {
        let looks_ahead = |word: &str| matches!(word, "will" | "upcoming");
        if self.setting == Setting::Deadline || follows(self.words, at, looks_ahead) {
            Direction::Forward
        } else {
            Direction::Back
        }
    }
}

fn day_of_month(word: &str) -> Option<i8> {
    let figures = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix))
        .unwrap_or(word);
    figures.parse().ok().filter(|day| (1..=31).contains(day))
}
