use std::io::BufWriter;

use clap::Args;
use wellkept::Result;

use crate::{context::Context, output};

/// Write the whole space to standard output, as JSON Lines that `import` reads back
#[derive(Args)]
pub struct Cmd {}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        match context.space()?.export(&mut BufWriter::new(std::io::stdout().lock())) {
            Err(error) if !output::is_closed_pipe(&error) => Err(error),
            _ => Ok(()),
        }
    }
}
