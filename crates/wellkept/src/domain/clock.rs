//! Time: the only place that reads the system clock, and times as people write them.

use std::{fmt, str::FromStr, sync::Arc};

use jiff::{
    Timestamp, ZonedDateTime,
    civil::{Date, DateTime, Time},
    fmt::temporal::Pieces,
    tz::{Offset, TimeZone},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// Where the engine gets the time. The default is the system's clock and zone.
///
/// Clones share one setting, so a scenario can keep a clone and move the engine's time.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    stopped_at: Arc<Mutex<Option<ZonedDateTime>>>,
    zone: Option<TimeZone>,
}

impl Clock {
    /// A clock that stands at `moment`.
    pub fn fixed(moment: Moment) -> Self {
        let clock = Self::default();
        clock.set(moment);
        clock
    }

    /// Stops this clock and its clones at `moment`.
    pub fn set(&self, moment: Moment) {
        *self.stopped_at.lock() = Some(moment.start(&TimeZone::system()));
    }

    /// The current time, in the user's zone.
    #[allow(clippy::disallowed_methods)]
    pub fn now(&self) -> ZonedDateTime {
        let now = self.stopped_at.lock().clone().unwrap_or_else(ZonedDateTime::now);
        match &self.zone {
            Some(zone) => now.with_time_zone(zone.clone()),
            None => now,
        }
    }

    pub(crate) fn in_zone(&self, zone: TimeZone) -> Self {
        Self { zone: Some(zone), ..self.clone() }
    }
}

/// A time as given by a caller: `2026-03-04`, `2026-03-04 10:00` or `2026-03-04T10:00:00+01:00`.
///
/// Without an offset it is read in the user's zone. A bare date stands for its whole day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment {
    date: Date,
    time: Option<Time>,
    offset: Option<Offset>,
}

impl Moment {
    /// Leaves room for date arithmetic on either side, so that none of it can overflow.
    const YEARS: std::ops::RangeInclusive<i16> = 1..=9900;

    /// The first instant that this can mean, in its own zone if it names one.
    pub(crate) fn start(self, zone: &TimeZone) -> ZonedDateTime {
        self.at(self.time.unwrap_or(Time::MIN), zone)
    }

    /// The last instant that this can mean: for a bare date, the end of the day.
    pub(crate) fn end(self, zone: &TimeZone) -> ZonedDateTime {
        self.at(self.time.unwrap_or(Time::constant(23, 59, 59, 0)), zone)
    }

    fn at(self, time: Time, zone: &TimeZone) -> ZonedDateTime {
        let zone = self.offset.map_or_else(|| zone.clone(), TimeZone::fixed);
        zone.to_zoned_datetime(DateTime::from_parts(self.date, time)).expect("the year is in range")
    }

    /// `instant` as seen at `offset` from UTC.
    pub(crate) fn with_offset(instant: Timestamp, offset: Offset) -> Self {
        let civil = offset.to_datetime(instant);
        let year = civil.year().clamp(*Self::YEARS.start(), *Self::YEARS.end());
        let date = civil.date().with().year(year).build().unwrap_or(Date::constant(1, 1, 1));
        Self { date, time: Some(civil.time()), offset: Some(offset) }
    }
}

impl From<Timestamp> for Moment {
    fn from(instant: Timestamp) -> Self {
        Self::with_offset(instant, Offset::UTC)
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable =
            || Error::invalid("not a time; write it like 2026-03-04 or 2026-03-04T10:00:00+01:00");
        let pieces = Pieces::parse(text.trim()).map_err(|cause| unreadable().caused_by(cause))?;
        if !Self::YEARS.contains(&pieces.date().year()) {
            return Err(unreadable());
        }
        Ok(Self { date: pieces.date(), time: pieces.time(), offset: pieces.to_numeric_offset() })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(time) = self.time else { return self.date.fmt(f) };
        let civil = DateTime::from_parts(self.date, time);
        match self.offset {
            Some(offset) => Pieces::from(civil).with_offset(offset).fmt(f),
            None => civil.fmt(f),
        }
    }
}

impl TryFrom<String> for Moment {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}
