use std::process::ExitCode;

use clap::Args;
use console::style;
use wellkept::{Error, Result, UpkeepReport, UpkeepRequest};

use crate::{context::Context, output::Output, view};

/// Archive what is expired or idle, condense old episodes and queue duplicates
///
/// It works on every project and destroys nothing: `restore` brings any memory back.
#[derive(Args)]
pub struct Cmd {
    /// Only show what would happen
    #[arg(long)]
    dry_run: bool,
    /// Condense all but the newest N episodes of each project, idle or not
    #[arg(long, value_name = "N")]
    keep_recent: Option<usize>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let mut request = UpkeepRequest::default();
        request.dry_run = self.dry_run;
        request.keep_recent = self.keep_recent;
        let report = context.space()?.upkeep(request)?;
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, self.dry_run))?;
        for failure in &report.failed {
            Output::new(false).error(&Error::unavailable(failure));
        }
        if !self.dry_run && report.queued + report.stale > 0 {
            context.output.hint("`wellkept review` asks about each.");
        }
        Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn describe(report: &UpkeepReport, dry_run: bool) -> String {
    let row = |retired: &wellkept::Retired| {
        let heading = view::safe(&retired.heading).replace('\n', " ");
        let (kind, because) = (style(retired.kind).dim(), style(&retired.because).yellow());
        format!("{}  {kind:<9} {heading}  ({because})", style(retired.id).cyan())
    };
    let mut lines: Vec<_> = report.archived.iter().map(row).collect();
    let archived = report.expired + report.idle + report.over_cap + report.condensed;
    if archived > lines.len() {
        lines.push(format!("and {} more", archived - lines.len()));
    }
    let summaries = view::counted(report.summaries, "summary", "summaries");
    let counts = [
        (report.expired, "expired".to_owned()),
        (report.idle, "idle".into()),
        (report.over_cap, "over the cap".into()),
        (report.condensed, format!("condensed into {summaries}")),
        (report.queued, "queued for review".into()),
        (report.stale, "stale".into()),
        (report.proposed, "with an answer proposed".into()),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
    let outcome = if counts.is_empty() { "nothing changed".into() } else { counts.join(", ") };
    lines.push(if dry_run { format!("dry run: {outcome}") } else { outcome });
    lines.join("\n")
}
