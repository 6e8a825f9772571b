use clap::Args;
use wellkept::{Briefing, BriefingRequest, Moment, Result};

use crate::context::{Context, current_folder};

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
        let kept = context.kept_briefing(&current_folder()).filter(|_| self.as_of.is_none());
        let briefing = match context.space().and_then(|space| space.briefing(request)) {
            Ok(briefing) => {
                kept.filter(|_| self.budget.is_none()).inspect(|kept| kept.keep(&briefing.text));
                briefing
            }
            Err(error) => {
                let Some(text) = kept.and_then(|kept| kept.instead_of(&error)) else {
                    return Err(error);
                };
                Briefing::kept(text, &error)
            }
        };
        context.output.warn(&briefing.warnings);
        context.output.show(&briefing, |briefing| briefing.text.clone())?;
        context.output.hint(&format!("{} tokens, {} left out.", briefing.tokens, briefing.omitted));
        Ok(())
    }
}
