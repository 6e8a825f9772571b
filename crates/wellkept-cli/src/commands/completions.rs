use clap::{Args, CommandFactory};
use clap_complete::Shell;
use wellkept::Result;

use crate::{Cli, context::Context};

/// Print a script that completes commands and flags in your shell
#[derive(Args)]
pub struct Cmd {
    /// The shell
    shell: Shell,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "wellkept", &mut script);
        let script = String::from_utf8_lossy(&script).into_owned();
        context.output.show(&serde_json::json!({"script": script}), |_| script.clone())
    }
}
