use clap::Args;
use wellkept::Result;
use wellkept_server::api::ShowKey;

use crate::{context::Context, view};

/// Print one memory in full
#[derive(Args)]
pub struct Cmd {
    /// Its id, enough of the beginning to tell it apart, or a file's path
    #[arg(required_unless_present = "key")]
    id: Option<String>,
    /// The one that is in force under this key
    #[arg(long, conflicts_with = "id")]
    key: Option<String>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let space = context.space()?;
        let memory = match self.id {
            Some(id) => space.show(&id)?,
            None => {
                let mut request = ShowKey::default();
                request.key = self.key.unwrap_or_default();
                space.show_key(request)?
            }
        };
        context.output.show(&memory, view::whole)
    }
}
