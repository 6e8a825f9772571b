use clap::Args;
use console::style;
use wellkept::{Change, ChangeFilter, Moment, Result};

use crate::{context::Context, view};

/// List what became true, changed or ended, the latest first
#[derive(Args)]
pub struct Cmd {
    /// Only those at or after this time
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// Only those at or before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// At most this many
    #[arg(long)]
    limit: Option<usize>,
    /// Every project's, as outside any project
    #[arg(long)]
    all_projects: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let space = context.space()?;
        let mut filter = ChangeFilter::default();
        filter.since = self.since;
        filter.until = self.until;
        filter.limit = self.limit;
        filter.all_projects = self.all_projects || context.spans_projects(&space);
        let changes = space.changes(filter)?;
        if changes.changes.is_empty() {
            context.output.hint("Nothing changed.");
        }
        context.output.show(&changes, |changes| changes.changes.iter().map(describe).collect())
    }
}

fn describe(Change { at, before, after, .. }: &Change) -> String {
    let sides = [(style("-").red(), before), (style("+").green(), after)];
    let sides = sides.into_iter().filter_map(|(sign, side)| Some((sign, side.as_ref()?)));
    let days = [view::day(*at), String::new()];
    (sides.zip(days))
        .map(|((sign, memory), day)| {
            format!("{day:10}  {sign} {}  {}\n", style(memory.id).cyan(), view::heading(memory))
        })
        .collect()
}
