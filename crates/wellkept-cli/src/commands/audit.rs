use clap::Args;
use console::style;
use wellkept::{AccessEntry, AccessFilter, AuditEntry, AuditFilter, Moment, Result};
use wellkept_server::Handle;

use crate::{context::Context, output::Output, view};

/// Show who changed what, the newest first
#[derive(Args)]
pub struct Cmd {
    /// Only the changes to this memory, file or task, even if it has been erased
    id: Option<String>,
    /// Show the whole tenant's record of access instead: reads of another's space, exports, refusals,
    /// and changes of tokens and policy. With --user, only what concerns that user
    #[arg(long, conflicts_with = "id")]
    access: bool,
    /// With --access, only from this time on
    #[arg(long, requires = "access", value_name = "TIME")]
    since: Option<Moment>,
    /// With --access, write all of it as JSON Lines
    #[arg(long, requires = "access", conflicts_with = "limit")]
    export: bool,
    /// At most this many [default: 50]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: Option<u16>,
    /// Go on from where an earlier page ended
    #[arg(long, value_name = "NEXT")]
    after: Option<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.access {
            return self.show_access(context);
        }
        let mut filter = AuditFilter::default();
        (filter.id, filter.after) = (self.id, self.after);
        filter.limit = self.limit.map(usize::from);
        let page = context.space()?.audit(filter)?;
        context.output.show(&page, |page| page.entries.iter().map(row).collect())?;
        hint(context, page.next, page.entries.is_empty().then_some("No change is on record."));
        Ok(())
    }

    fn show_access(self, context: &Context) -> Result<()> {
        let (admin, mut filter) = (context.admin()?, AccessFilter::default());
        (filter.user, filter.since, filter.after) =
            (context.globals.user.clone(), self.since, self.after);
        if self.export {
            return export(&admin, filter);
        }
        filter.limit = self.limit.map(usize::from);
        let page = admin.tenant_audit(filter)?;
        context.output.show(&page, |page| page.entries.iter().map(access_row).collect())?;
        hint(context, page.next, page.entries.is_empty().then_some("No access is on record."));
        Ok(())
    }
}

fn export(admin: &Handle, mut filter: AccessFilter) -> Result<()> {
    filter.limit = Some(usize::from(u16::MAX));
    loop {
        let page = admin.tenant_audit(filter.clone())?;
        page.entries
            .iter()
            .try_for_each(|entry| Output::new(true).show(entry, |_| String::new()))?;
        filter.after = page.next;
        if filter.after.is_none() {
            return Ok(());
        }
    }
}

fn hint(context: &Context, next: Option<String>, if_empty: Option<&str>) {
    let more = next.map(|next| format!("There are more; add `--after {next}` to see them."));
    if let Some(hint) = more.as_deref().or(if_empty) {
        context.output.hint(hint);
    }
}

fn access_row(AccessEntry { at, action, actor, by, user, detail, .. }: &AccessEntry) -> String {
    let by = by.as_ref().map_or(format!("by {actor}"), |by| format!("by {by} ({actor})"));
    let about: Vec<_> = user.iter().chain([&by]).chain(detail).map(String::as_str).collect();
    format!("{}  {action:<14}  {}\n", style(view::time(*at)).dim(), view::safe(&about.join(" · ")))
}

fn row(AuditEntry { at, actor, action, subject, .. }: &AuditEntry) -> String {
    let (at, subject) = (style(view::time(*at)).dim(), style(subject).cyan());
    format!("{at}  {subject}  {action:<8}  by {}\n", view::safe(actor))
}
