use jiff::{Timestamp, civil::date, tz::TimeZone};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::domain::DateSpan;

fn wednesday() -> ZonedDateTime {
    date(2026, 3, 11).at(10, 0, 0, 0).to_zoned_datetime(TimeZone::UTC).unwrap()
}

/// Each line is `text => phrase from..to`, or just the text where nothing should be found.
fn check<Spans: IntoIterator<Item = DateSpan>>(
    read: fn(&str, &ZonedDateTime) -> Spans,
    table: &str,
) {
    let show = |DateSpan { phrase, from, to }| {
        if from == to { format!("{phrase} {from}") } else { format!("{phrase} {from}..{to}") }
    };
    let mut wrong = Vec::new();
    for line in table.trim().lines().map(str::trim) {
        let (text, expected) = line.split_once(" => ").unwrap_or((line, ""));
        let found = read(text, &wednesday()).into_iter().map(show).collect::<Vec<_>>().join("; ");
        if found != expected {
            wrong.push(format!("{line}\n  found: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn relative_phrases_resolve_against_when_they_were_said() {
    check(
        resolve,
        "Today, and again today => Today 2026-03-11
        It broke last night; fix it tonight => last night 2026-03-10; tonight 2026-03-11
        See yesterday's log => yesterday 2026-03-10
        We fly the day after tomorrow => the day after tomorrow 2026-03-13
        Met Ana last Fri => last Fri 2026-03-06
        Met Ana last Wednesday => last Wednesday 2026-03-04
        The demo is next Monday => next Monday 2026-03-16
        The demo is this Friday => this Friday 2026-03-13
        We shipped on Friday => on Friday 2026-03-06
        On Friday we will ship => On Friday 2026-03-13
        We agreed to ship by Friday => by Friday 2026-03-13
        Ship on Tuesday next week => on Tuesday next week 2026-03-17
        It failed last week => last week 2026-03-02..2026-03-08
        We hiked this weekend => this weekend 2026-03-07..2026-03-08
        We will hike this weekend => this weekend 2026-03-14..2026-03-15
        Hire next quarter => next quarter 2026-04-01..2026-06-30
        Moved last year => last year 2025-01-01..2025-12-31
        Moved last March => last March 2025-03-01..2025-03-31
        The audit is in two weeks => in two weeks 2026-03-25
        Due two weeks from now => two weeks from now 2026-03-25
        Fixed 3 days ago => 3 days ago 2026-03-08
        Joined a couple of months ago => a couple of months ago 2025-12-01..2026-01-31
        Pay by the end of the month => the end of the month 2026-03-31",
    );
}

#[test]
fn habits_durations_names_and_code_are_not_dates() {
    check(
        resolve,
        "We ship every Friday
        No deploys on Fridays
        Never deploy on Friday
        Gym is on Monday and Thursday
        Invoices always go out at the end of the month
        Away for two weeks
        She finished it in two days
        I haven't run in two years
        It was the last week of June
        Call `today()` or `date -d tomorrow` or today()
        See logs/today/app.log and today.txt and --yesterday
        She reads USA Today and watches The Day After Tomorrow
        This may fail when he last sat down
        The launch is on Friday, 8 May
        Pickup is on Tuesday
        Friday deploys are held until Monday
        At the end of the day it works",
    );
}

#[test]
fn the_speakers_zone_decides_what_day_it_is() {
    let instant: Timestamp = "2029-12-31T23:30-05:00".parse().unwrap();
    let said = instant.to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(-5)));
    assert_eq!(resolve("The audit is tomorrow", &said)[0].from, date(2030, 1, 1));
}

#[test]
fn the_number_of_dates_is_capped() {
    let text: String = (1..100).map(|count| format!("{count} days ago, ")).collect();
    assert_eq!(resolve(&text, &wednesday()).len(), MAX_DATES);
}

#[test]
fn until_bounds_a_single_claim() {
    check(
        end,
        "Freeze deploys until Friday => until Friday 2026-03-13
        Deploys paused until Wednesday. => until Wednesday 2026-03-18
        Do not merge till tomorrow because CI is down => till tomorrow 2026-03-12
        The office is closed until the end of the month => until the end of the month 2026-03-31
        Ana is away until 3 April => until 3 April 2026-04-03
        Use the mirror until 2027-01-15 => until 2027-01-15 2027-01-15
        Bo is on call through next week => through next week 2026-03-16..2026-03-22
        Hold merges until 5pm on Friday => until 5pm on Friday 2026-03-13
        Until Friday, ask Bo for reviews => Until Friday 2026-03-13",
    );
}

#[test]
fn a_doubtful_until_sets_no_expiry() {
    check(
        end,
        "The build was broken until yesterday
        Ana lived in Berlin until June
        Use the mirror until 2020-01-15
        She works until Friday every week
        Open Monday through Friday
        Frozen until further notice
        The shop is open until 5pm
        Retry until 2000 calls succeed
        The launch is postponed until Friday
        The course doesn't start until Monday
        My passport is valid until 2031-05-01
        Ana is the CTO. She is away until Friday
        Ana leads billing and covers support until Friday
        Use the old API until Friday, then the new one
        The payment will go through tomorrow",
    );
}

#[test]
fn an_expiry_date_or_a_passing_state_ends_a_claim() {
    check(
        end,
        "The trial key expires on 31 May 2027 => expires on 31 May 2027 2027-05-31
        The offer holds through the end of Q2 => through the end of Q2 2026-05-31..2026-06-30
        I am on leave this week => this week 2026-03-09..2026-03-15
        This week, Bo is in Oslo => This week 2026-03-09..2026-03-15
        Working from home today because of the strike => today 2026-03-11
        No deploys this weekend => this weekend 2026-03-14..2026-03-15
        Ana is away for the next two weeks => for the next two weeks 2026-03-11..2026-03-25
        I'm on leave for two weeks => for two weeks 2026-03-11..2026-03-25
        Staging is down for the rest of the day => for the rest of the day 2026-03-11",
    );
}

#[test]
fn a_standing_practice_or_a_lasting_change_does_not_end() {
    check(
        end,
        "Friday deploys are held until Monday
        Orders placed on Saturday wait until Monday
        A reset link expires in 30 days
        Locked accounts are blocked for two weeks
        The cache expires on Monday
        The token never expires in March
        I started a new job this week
        I am moving to Oslo next week
        I am off sugar from next week
        I am off sugar from today on
        The new API is live today
        Version 2 is out today
        I was away this week
        The shop is closed today. It opens at nine on weekdays",
    );
}

#[test]
fn queries_name_periods() {
    check(
        period_in,
        "what broke last week? => last week 2026-03-02..2026-03-08
        films to watch this weekend => this weekend 2026-03-14..2026-03-15
        what did we decide in March => in March 2026-03-01..2026-03-31
        what did we decide in may => in may 2025-05-01..2025-05-31
        trips in March 2023 => in March 2023 2023-03-01..2023-03-31
        who called on 8 May, 2023? => on 8 May, 2023 2023-05-08
        notes May 8th => May 8th 2025-05-08
        who joined in 2022 => in 2022 2022-01-01..2022-12-31
        incident 2023-05-08 => 2023-05-08 2023-05-08
        where did I go last summer => last summer 2025-06-01..2025-08-31
        the first week of June => the first week of June 2025-06-01..2025-06-07
        the last week of June 2024 => the last week of June 2024 2024-06-24..2024-06-30
        outages in the past two months => in the past two months 2026-01-11..2026-03-11
        between March and May 2023 => between March and May 2023 2023-03-01..2023-05-31
        between 3 and 9 June => between 3 and 9 June 2025-06-03..2025-06-09
        hires before 2022 => before 2022 1900-01-01..2021-12-31
        hires after January => after January 2026-02-01..2026-03-11
        what is new since Monday => since Monday 2026-03-09..2026-03-11
        the Friday before 8 May 2023 => the Friday before 8 May 2023 2023-05-05
        may I deploy
        step 3 may fail as they march on
        it answers in 2000 ms on port 2022
        beans in Spring Boot
        what did April say",
    );
}

const PIECES: &[&str] = &[
    "last",
    "next",
    "this",
    "the",
    "end",
    "of",
    "week",
    "years",
    "999",
    "ago",
    "in",
    "on",
    "until",
    "between",
    "and",
    "before",
    "Friday",
    "May",
    "29",
    "Feb",
    "2024",
    "2024-02-30",
    "tomorrow",
    "`",
    "```",
    ",",
    "’s",
    "é—",
    "\n",
    "(",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_ordered_spans_quoted_from_it(
        pieces in prop::collection::vec(prop_oneof![9 => select(PIECES).prop_map(String::from), 1 => ".{0,4}"], 0..24),
        year in select(&[-9998_i16, 2026, 9999][..]),
    ) {
        let text = pieces.join(" ");
        let said = date(year, 12, 1).to_zoned_datetime(TimeZone::UTC).unwrap();
        for span in resolve(&text, &said).into_iter().chain(end(&text, &said)).chain(period_in(&text, &said)) {
            prop_assert!(span.from <= span.to && text.contains(&span.phrase), "{span:?}");
        }
    }
}
