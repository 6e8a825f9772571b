use clap::Args;
use serde_json::json;
use wellkept::Result;

use crate::{context::Context, view};

/// Spread a store in PostgreSQL over the workers of a Citus cluster
///
/// Each space then lies on one worker. Writes wait until it is done, and it is all or nothing.
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let tables = context.engine()?.distribute()?;
        context.output.show(&json!({"tables": tables}), |_| match tables {
            0 => "It is distributed already.".into(),
            _ => format!("distributed {} by space", view::counted(tables, "table", "tables")),
        })
    }
}
