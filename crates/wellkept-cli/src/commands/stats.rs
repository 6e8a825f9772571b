use std::{collections::BTreeMap, fmt::Display};

use clap::Args;
use console::style;
use wellkept::{Result, Stats, Week};

use crate::{context::Context, view};

/// The longest bar. Two of them and their labels fit in 80 columns.
const BAR_WIDTH: usize = 24;

/// Show the size and health of the space
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let stats = context.space()?.stats()?;
        context.output.show(&stats, |stats| {
            [contents(stats), recent(stats), chart(&stats.weeks)].join("\n\n")
        })?;
        context.output.warn(&stats.warnings);
        Ok(())
    }
}

fn contents(stats: &Stats) -> String {
    let Stats { active, pending, archived, open_tasks, closed_tasks, .. } = stats;
    view::table([
        ("memories", format!("{active} active, {pending} pending, {archived} archived")),
        ("by kind", counts(&stats.by_kind)),
        ("by source", counts(&stats.by_source)),
        ("with a why", share(stats.why_rate, "of rules, facts and procedures")),
        ("files", stats.files.to_string()),
        ("tasks", format!("{open_tasks} open, {closed_tasks} closed")),
        ("to review", stats.awaiting_review.to_string()),
        ("to judge", stats.unjudged.to_string()),
    ])
}

fn recent(stats: &Stats) -> String {
    let table = view::table([
        ("changes", format!("{} noticed, {} undone", stats.changes_noticed, stats.changes_undone)),
        ("duplicates", share(stats.duplicate_rate, "of writes")),
        ("stale", share(stats.staleness_rate, &format!("of {} recalled", stats.recalled))),
        ("injected", view::counted(stats.tokens_injected, "token", "tokens")),
        ("omissions", stats.omissions.to_string()),
    ]);
    format!("{}\n{table}", style(format!("The last {} days", stats.days)).bold())
}

/// Writes and prunes on one scale, from the first week in which there were any.
fn chart(weeks: &[Week]) -> String {
    let first = weeks.iter().position(|week| week.writes + week.prunes > 0);
    let Some(first) = first else {
        return format!("Nothing was written or pruned in the last {} weeks.", weeks.len());
    };
    let most = weeks.iter().map(|week| week.writes.max(week.prunes)).max().unwrap_or(1);
    let bar = |count: usize| "█".repeat((count * BAR_WIDTH).div_ceil(most));
    let heading = format!("Week of     writes {:BAR_WIDTH$}  prunes", "");
    let row = |Week { start, writes, prunes, .. }: &Week| {
        let (added, pruned) = (style(bar(*writes)).green(), style(bar(*prunes)).yellow());
        format!("\n{start}  {writes:>6} {added:BAR_WIDTH$}  {prunes:>6} {pruned}")
            .trim_end()
            .to_owned()
    };
    style(heading).bold().to_string() + &weeks[first..].iter().map(row).collect::<String>()
}

fn counts(counts: &BTreeMap<impl Display, usize>) -> String {
    let counts: Vec<_> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
    if counts.is_empty() { "-".into() } else { counts.join(", ") }
}

fn share(rate: Option<f64>, of_what: &str) -> String {
    rate.map_or("-".into(), |rate| format!("{:.0}% {of_what}", rate * 100.0))
}
