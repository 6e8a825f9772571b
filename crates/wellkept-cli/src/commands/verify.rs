use std::process::ExitCode;

use clap::Args;
use wellkept::{Result, Verification, VerifyReport};

use crate::{arguments::revision, context::Context, view};

/// Check that the files, symbols and origins that memories name are still as they were
///
/// What is stale keeps a warning and goes to review. It exits with 1 if one of the team's memories is
/// stale or cannot be read, so that CI can run it.
#[derive(Args)]
pub struct Cmd {
    /// The current revision of an origin that is not a local file; may be repeated
    #[arg(long = "revision", value_name = "URI=REVISION", value_parser = revision)]
    revisions: Vec<(String, String)>,
    /// Only show what is stale
    #[arg(long)]
    dry_run: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let mut request = Verification::default();
        request.revisions = self.revisions.into_iter().collect();
        request.dry_run = self.dry_run;
        let report = context.space()?.verify(request)?;
        context.output.warn(&report.failures);
        context.output.show(&report, describe)?;
        let teams = report.stale.iter().filter(|memory| memory.team.is_some()).count();
        if !self.dry_run && report.stale.len() > teams {
            context.output.hint("`wellkept review` asks about each; `wellkept edit` corrects one.");
        }
        if teams > 0 {
            context.output.remark("Correct the team's file, or remove it with `wellkept unshare`.");
        }
        let is_sound = teams == 0 && report.failures.is_empty();
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn describe(report: &VerifyReport) -> String {
    let mut lines: Vec<_> =
        report.stale.iter().map(|memory| view::card(memory, &memory.heading())).collect();
    let mut counts = format!("{} checked, {} stale", report.checked, report.stale.len());
    if report.unchecked > 0 {
        counts += &format!(", {} that cannot be checked from here", report.unchecked);
    }
    lines.push(counts);
    lines.join("\n")
}
