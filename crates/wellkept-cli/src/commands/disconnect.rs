use clap::Args;
use console::style;
use serde::Serialize;
use wellkept::Result;

use super::connect::{Target, describe_files};
use crate::{
    context::Context,
    hosts::{Changed, Connection, Host, Scope},
};

/// Take Wellkept out of a host's settings; the memories stay
#[derive(Args)]
pub struct Cmd {
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Report {
    host: &'static str,
    scope: Scope,
    dry_run: bool,
    files: Vec<Changed>,
    warnings: Vec<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let Target { host, scope, dry_run } = self.target;
        let mut connection = Connection::open(host, scope)?;
        connection.disconnect()?;
        let reminder = connection.auto_memory_off_in().zip(host.auto_memory).map(|(path, key)| {
            let (title, path) = (host.title, path.display());
            format!("{title}'s own memory is off; to have it back, remove `{key}` from {path}")
        });
        let files = connection.save(dry_run)?;
        let warnings = reminder.into_iter().collect();
        let report = Report { host: host.name, scope, dry_run, files, warnings };
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, host))
    }
}

fn describe(report: &Report, Host { title, .. }: &Host) -> String {
    let mut lines = describe_files(&report.files);
    lines.push(match (report.files.is_empty(), report.dry_run, report.scope) {
        (true, _, Scope::User) => format!("{title} is not connected in your own settings"),
        (true, _, Scope::Project) => format!("{title} is not connected in this project's settings"),
        (false, true, _) => format!("dry run: {title} would be disconnected"),
        (false, false, _) => format!("{} {title}", style("disconnected").green().bold()),
    });
    lines.join("\n")
}
