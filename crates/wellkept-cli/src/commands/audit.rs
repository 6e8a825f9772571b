use clap::Args;
use console::style;
use wellkept::{AuditEntry, AuditFilter, Result};

use crate::{context::Context, view};

/// Show who changed what, the newest first
#[derive(Args)]
pub struct Cmd {
    /// Only the changes to this memory, file or task, even if it has been erased
    id: Option<String>,
    /// At most this many [default: 50]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: Option<u16>,
    /// Go on from where an earlier page ended
    #[arg(long, value_name = "NEXT")]
    after: Option<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut filter = AuditFilter::default();
        (filter.id, filter.after) = (self.id, self.after);
        filter.limit = self.limit.map(usize::from);
        let page = context.space()?.audit(filter)?;
        context.output.show(&page, |page| page.entries.iter().map(row).collect())?;
        if let Some(next) = &page.next {
            context.output.hint(&format!("There are more; add `--after {next}` to see them."));
        } else if page.entries.is_empty() {
            context.output.hint("No change is on record.");
        }
        Ok(())
    }
}

fn row(AuditEntry { at, actor, action, subject, .. }: &AuditEntry) -> String {
    let (at, subject) = (style(view::time(*at)).dim(), style(subject).cyan());
    format!("{at}  {subject}  {action:<8}  by {}\n", view::safe(actor))
}
