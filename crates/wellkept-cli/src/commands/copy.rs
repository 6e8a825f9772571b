use clap::Args;
use serde_json::json;
use wellkept::Result;

use crate::{context::Context, view};

/// Copy the whole store, every tenant's, into a PostgreSQL database
///
/// History, vectors, tokens and policies go too. It is all or nothing, and this store is left as it
/// is. Stop whatever writes to it first, since later writes are not copied.
#[derive(Args)]
pub struct Cmd {
    /// The database, as postgres://…; it must not have any of these spaces yet
    #[arg(long, env = "WELLKEPT_COPY_TO", hide_env_values = true, value_name = "URL")]
    to: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let rows = context.engine()?.copy_to(&context.store_builder()?.connect(&self.to)?)?;
        context.output.show(&json!({"rows": rows}), |_| {
            view::table(rows.iter().map(|(table, count)| (table.as_str(), count.to_string())))
        })?;
        context.output.hint("To use the copy, set WELLKEPT_DATABASE to its URL.");
        Ok(())
    }
}
