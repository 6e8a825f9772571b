use clap::Args;
use console::style;
use indicatif::HumanBytes;
use serde_json::json;
use wellkept::{FileEntry, Result, Status};
use wellkept_server::api::FilesFilter;

use crate::{context::Context, view};

/// List the memory tool's files, or print one
#[derive(Args)]
pub struct Cmd {
    /// A file to print, or a folder to list [default: /memories]
    path: Option<String>,
    /// List the deleted and idle files, which `restore` brings back
    #[arg(long)]
    archived: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let space = context.space()?;
        let path = match self.path.as_deref().unwrap_or_default().trim_end_matches('/') {
            "" => "/memories".to_owned(),
            path if path.starts_with('/') => path.to_owned(),
            path => format!("/memories/{path}"),
        };
        let mut filter = FilesFilter::default();
        filter.archived = self.archived;
        let mut files = space.files(filter)?.files;
        files.retain(|file| file.path.starts_with(&format!("{path}/")));
        if files.is_empty() && path != "/memories" {
            let file = space.show(&path)?;
            if file.status != Status::Active {
                context.output.warn(&[format!("this file is {}", file.status)]);
            }
            return context.output.show(&file, |file| view::safe(&file.text));
        }
        if files.is_empty() {
            context.output.hint("There are no such files. The memory tool writes them.");
        }
        context.output.show(&json!({"files": files}), |_| files.iter().map(row).collect())
    }
}

fn row(file: &FileEntry) -> String {
    let size = HumanBytes(file.bytes as u64).to_string();
    let about = format!("{size:>10}  {}", view::time(file.updated));
    let mark = if file.status == Status::Pending { "  (awaits review)" } else { "" };
    let (id, path) = (style(file.id).cyan(), view::safe(&file.path));
    format!("{id}  {}  {path}{}\n", style(about).dim(), style(mark).yellow())
}
