//! Days and times, in the visitor's zone.

use jiff::{Timestamp, civil::Date};
use maud::{Markup, html};
use wellkept::Memory;

use super::Visit;

pub(super) fn time(visit: &Visit, instant: Timestamp) -> Markup {
    let local = instant.to_zoned_datetime(visit.now.time_zone().clone());
    html! { time datetime=(instant.strftime("%FT%TZ")) { (local.strftime("%-d %b %Y, %H:%M %Z")) } }
}

pub(super) fn day(date: Date) -> Markup {
    html! { time datetime=(date) { (date.strftime("%-d %b %Y")) } }
}

/// The day on which `memory` was said, ended or expires. A bare date is kept as the first or last second of
/// the speaker's day, and must not slip to another in the visitor's zone.
pub(super) fn day_in(visit: &Visit, memory: &Memory, instant: Timestamp) -> Date {
    let spoken = memory.said().time_zone().to_datetime(instant);
    match (spoken.hour(), spoken.minute(), spoken.second()) {
        (0, 0, 0) | (23, 59, 59) => spoken.date(),
        _ => visit.now.time_zone().to_datetime(instant).date(),
    }
}

/// When a value was true, such as "10 Jan 2025 to 10 Apr 2025".
pub(super) fn validity(visit: &Visit, value: &Memory) -> Markup {
    let day = |instant| day(day_in(visit, value, instant));
    html! {
        @match value.valid_until {
            Some(end) => { (day(value.valid_from)) " to " (day(end)) },
            None => { "since " (day(value.valid_from)) },
        }
    }
}
