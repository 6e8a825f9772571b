use clap::{Args, Subcommand};
use console::style;
use serde_json::json;
use wellkept::{Project, Result};
use wellkept_server::api::MergeProjects;

use crate::{context::Context, view};

/// List projects, or merge two
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the projects that have memories; a star marks the current one
    List,
    /// Move everything in one project to another, which may be a new name
    Merge {
        /// The project that goes
        from: String,
        /// The project that stays
        into: String,
    },
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let space = context.space()?;
        if let Some(Action::Merge { from, into }) = self.action {
            let mut request = MergeProjects::default();
            (request.from, request.into) = (from, into);
            return context.output.show(&space.merge_projects(request)?, |merge| {
                let moved = view::counted(merge.moved, "memory", "memories");
                match merge.archived {
                    0 => format!("moved {moved}"),
                    count => format!(
                        "moved {moved}, and archived {count} whose key or text was taken; \
                             `wellkept list --status archived` shows them"
                    ),
                }
            });
        }
        let (projects, current) = (space.projects()?.projects, space.project());
        if projects.is_empty() {
            context
                .output
                .hint("No project has memories yet. In a git repository, it is the project.");
        }
        let row = |project: &Project| {
            let mark = if Some(project.name.as_str()) == current { '*' } else { ' ' };
            let count = view::counted(project.memories, "memory", "memories");
            format!("{mark} {}  {}\n", view::safe(&project.name), style(count).dim())
        };
        let report = json!({"projects": projects, "current": current});
        context.output.show(&report, |_| projects.iter().map(row).collect())
    }
}
