//! Figures and charts of how the memory is doing.

use std::{collections::BTreeMap, fmt::Display};

use maud::{Markup, html};
use wellkept::{Result, Week};

use crate::http::console::{Reply, Visit, layout, widgets};

pub fn show(visit: &Visit) -> Result<Reply> {
    let stats = visit.space.stats()?;
    let figures = [
        (stats.active, "in use"),
        (stats.archived, "archived"),
        (stats.recalled, "recalled"),
        (stats.tokens_injected, "tokens injected"),
        (stats.omissions, "omissions"),
    ];
    let rates = [
        ("Recalled memories that were stale", stats.staleness_rate),
        ("Writes that repeated a memory", stats.duplicate_rate),
        ("Entries that say why", stats.why_rate),
    ];
    let content = html! {
        (widgets::heading("Health", &format!("Use is counted over the last {} days.", stats.days)))
        (widgets::alerts(&stats.warnings))
        .figures { @for (value, name) in figures { p.card { strong { (value) } span.quiet { (name) } } } }
        .pair {
            (weekly("Growth: writes a week", &stats.weeks, |week| week.writes))
            (weekly("Prunes a week", &stats.weeks, |week| week.prunes))
            (shares("By kind", &stats.by_kind))
            (shares("By source", &stats.by_source))
        }
        section.card {
            h2 { "Staleness and quality" }
            table.bars {
                @for (name, rate) in rates {
                    tr {
                        th scope="row" { (name) }
                        td { (widgets::bar(rate.unwrap_or_default(), 1.0)) }
                        td { (rate.map_or("none yet".into(), |rate| format!("{:.0}%", rate * 100.0))) }
                    }
                }
            }
        }
    };
    layout::page(visit, "Health", content)
}

/// A column for each week.
fn weekly(title: &str, weeks: &[Week], count: fn(&Week) -> usize) -> Markup {
    const STEP: usize = 30;
    const FLOOR: usize = 100;
    const TALLEST: usize = 84;
    let most = weeks.iter().map(count).max().unwrap_or_default().max(1);
    html! {
        section.card {
            h2 { (title) }
            svg.chart viewBox={ "0 0 " (weeks.len() * STEP) " 120" } role="img" aria-label=(title) {
                @for (place, week) in weeks.iter().enumerate() {
                    @let (value, middle) = (count(week), place * STEP + STEP / 2);
                    @let height = (value * TALLEST / most).max(2);
                    rect.track[value == 0] x=(middle - 10) y=(FLOOR - height) width="20" height=(height) rx="2" {}
                    @if value > 0 { text x=(middle) y=(FLOOR - height - 4) { (value) } }
                    @if place % 3 == 1 { text x=(middle) y="116" { (week.start.strftime("%-d %b")) } }
                }
            }
        }
    }
}

fn shares(title: &str, counts: &BTreeMap<impl Display, usize>) -> Markup {
    let most = counts.values().copied().max().unwrap_or_default();
    html! {
        section.card {
            h2 { (title) }
            @if counts.is_empty() { p.quiet { "Nothing yet." } }
            table.bars {
                @for (name, count) in counts {
                    tr { th scope="row" { (name) } td { (widgets::bar(*count as f64, most as f64)) } td { (count) } }
                }
            }
        }
    }
}
