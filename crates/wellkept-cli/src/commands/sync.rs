use clap::Args;
use wellkept::{Error, Result, SyncReport, SyncRequest};

use crate::{
    context::{Context, expand_tilde},
    view,
};

/// Keep one memory on several machines, through a folder that git, Syncthing or Dropbox carries
///
/// Name the folder once on each machine. From then on the hooks and `wellkept mcp` sync by themselves.
#[derive(Args)]
pub struct Cmd {
    /// The folder [default: the one named last]
    #[arg(value_name = "DIR")]
    folder: Option<String>,
    /// Stop syncing, and leave the folder as it is
    #[arg(long, conflicts_with = "folder")]
    stop: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        if context.url().is_some() && self.folder.is_some() {
            return Err(Error::invalid(
                "a server is one memory on every machine already; to sync a local store, leave out --url",
            ));
        }
        if self.folder.as_ref().is_some_and(|folder| folder.trim().is_empty()) {
            return Err(Error::invalid("the folder's name is empty; give one, or leave it out"));
        }
        let mut request = SyncRequest::default();
        (request.folder, request.stop) = (self.folder.as_deref().map(expand_tilde), self.stop);
        let report = context.space()?.sync(request)?;
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| match self.stop {
            true => format!("no longer syncing through {}", view::safe(&report.folder)),
            false => describe(report),
        })?;
        if self.folder.is_some() {
            let (folder, own) = (view::safe(&report.folder), &report.machine);
            context.output.hint(&format!("This machine writes only to {own} in {folder}."));
        }
        Ok(())
    }
}

fn describe(SyncReport { sent, received, conflicts, .. }: &SyncReport) -> String {
    let counts = format!("{sent} sent, {received} received");
    match view::counted(*conflicts, "conflict", "conflicts") {
        _ if *conflicts == 0 => counts,
        conflicts => {
            format!("{counts}, {conflicts}: both versions are kept; choose in `wellkept review`")
        }
    }
}
