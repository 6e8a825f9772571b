use clap::Args;
use wellkept::{BriefingRequest, Moment, Result};

use crate::context::Context;

/// Print what an agent is given without asking
#[derive(Args)]
pub struct Cmd {
    /// The most tokens to use [default: 1500]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Add the memories that clearly apply to this prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// What was true at this time
    #[arg(long, value_name = "TIME")]
    as_of: Option<Moment>,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut request = BriefingRequest::default();
        request.budget = self.budget;
        request.prompt = self.prompt;
        request.as_of = self.as_of;
        let briefing = context.space()?.briefing(request)?;
        context.output.warn(&briefing.warnings);
        context.output.show(&briefing, |briefing| briefing.text.clone())?;
        context.output.hint(&format!("{} tokens, {} left out.", briefing.tokens, briefing.omitted));
        Ok(())
    }
}
