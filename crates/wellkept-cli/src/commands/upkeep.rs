use std::process::ExitCode;

use clap::Args;
use console::style;
use wellkept::{Error, Result, UpkeepReport, UpkeepRequest, model::Judge};

use crate::{background, context::Context, output::Output, progress, view};

/// Judge what was imported, archive what is expired or idle, and condense old episodes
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
    /// Only fetch the judge, and judge what was written meanwhile
    #[arg(long, hide = true)]
    fetch_judge: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        if self.fetch_judge {
            return background::fetch_and_judge(context).map(|()| ExitCode::SUCCESS);
        }
        let mut request = UpkeepRequest::default();
        request.dry_run = self.dry_run;
        request.keep_recent = self.keep_recent;
        let missing = context.judge()?.filter(|judge| !judge.is_ready());
        let report = match context.url() {
            Some(_) => context.space()?.upkeep(request)?,
            None => context
                .local_space()?
                .upkeep_with_progress(&request, &progress::counter("Judging"))?,
        };
        if missing.is_some_and(|judge| judge.is_ready()) {
            context.output.remark("The models are fetched.");
        }
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, self.dry_run))?;
        for failure in &report.failed {
            Output::new(false).error(&Error::unavailable(failure));
        }
        if !self.dry_run && report.stale > 0 {
            context.output.hint("`wellkept review` asks about each.");
        }
        Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn describe(report: &UpkeepReport, dry_run: bool) -> String {
    let row = |retired: &wellkept::Retired| {
        let heading = view::one_line(&retired.heading);
        let (kind, because) = (style(retired.kind).dim(), style(&retired.because).yellow());
        format!("{}  {kind:<9} {heading}  ({because})", style(retired.id).cyan())
    };
    let mut lines: Vec<_> = report.archived.iter().map(row).collect();
    let archived = report.expired
        + report.idle
        + report.over_cap
        + report.condensed
        + report.superseded
        + report.merged;
    if archived > lines.len() {
        lines.push(format!("and {} more", archived - lines.len()));
    }
    let summaries = view::counted(report.summaries, "summary", "summaries");
    let counts = view::tally(&[
        (report.superseded, "superseded"),
        (report.merged, "merged"),
        (report.marked, "marked as outdated"),
        (report.unjudged, "still to be judged"),
        (report.expired, "expired"),
        (report.idle, "idle"),
        (report.over_cap, "over the cap"),
        (report.condensed, &format!("condensed into {summaries}")),
        (report.stale, "stale"),
        (report.proposed, "with an answer proposed"),
    ]);
    let outcome = if counts.is_empty() { "nothing changed".into() } else { counts.join(", ") };
    lines.push(if dry_run { format!("dry run: {outcome}") } else { outcome });
    lines.join("\n")
}
