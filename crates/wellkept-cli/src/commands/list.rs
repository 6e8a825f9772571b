use clap::Args;
use wellkept::{Filter, Kind, Moment, Result, Status};

use crate::{
    arguments::{Matching, one_of},
    context::Context,
    view,
};

/// List memories, the newest first
#[derive(Args)]
pub struct Cmd {
    /// Only this kind
    #[arg(long, ignore_case = true, value_parser = one_of(Kind::ALL))]
    kind: Option<Kind>,
    /// Only this status [default: active]
    #[arg(long, ignore_case = true, value_parser = one_of(Status::ALL))]
    status: Option<Status>,
    /// Only those with this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    #[command(flatten)]
    matching: Matching,
    /// What was true at this time
    #[arg(long, value_name = "TIME")]
    as_of: Option<Moment>,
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
        let mut filter = Filter::default();
        filter.kind = self.kind;
        filter.status = self.status;
        filter.tags = self.tags;
        filter.conditions = self.matching.conditions();
        filter.thread = self.matching.thread;
        filter.as_of = self.as_of;
        filter.limit = self.limit;
        filter.all_projects = self.all_projects || context.spans_projects(&space);
        let is_narrowed = filter.thread.is_some() || filter.conditions.is_some();
        let page = space.list_all(filter)?;
        if page.memories.is_empty() {
            context.output.hint(match is_narrowed {
                true => "Nothing matches.",
                false => "Nothing here. `wellkept remember TEXT` saves something.",
            });
        }
        context
            .output
            .show(&page, |page| page.memories.iter().map(|one| view::row(one) + "\n").collect())
    }
}
