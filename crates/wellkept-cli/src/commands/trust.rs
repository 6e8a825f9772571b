use clap::Args;
use console::style;
use wellkept::{Error, Memory, Result, Team, TrustRequest};

use crate::{context::Context, output, view};

/// Accept the team's memory in this repository's .wellkept folder, as it now stands
///
/// From then on a new fact there is in use at once. A new or changed rule waits until you run this
/// again. It shows what you accept, and on a terminal it asks first.
#[derive(Args)]
pub struct Cmd {
    /// Only show the team's memory, and what waits
    #[arg(long)]
    dry_run: bool,
    /// End the trust
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (space, output) = (context.repository()?, context.output);
        let before = space.team()?;
        output.warn(&before.failures);
        if self.dry_run {
            return output.show(&before, |team| {
                cards(team.memories.iter().chain(&team.waiting)) + &counts(team)
            });
        }
        let asks = output.can_ask() && !self.yes && !self.revoke && !before.waiting.is_empty();
        if asks && !output::ask(&format!("{}Put all this into use?", cards(&before.waiting)))? {
            return Err(Error::invalid("nothing was accepted"));
        }
        let mut request = TrustRequest::default();
        (request.if_version, request.revoke) = (Some(before.version), self.revoke);
        output.show(&space.trust(request)?, |team| {
            let waited = |one: &&Memory| !asks && before.waiting.iter().any(|old| old.id == one.id);
            cards(team.memories.iter().filter(waited)) + &counts(team)
        })
    }
}

fn cards<'a>(memories: impl IntoIterator<Item = &'a Memory>) -> String {
    memories.into_iter().map(|memory| view::card_to_approve(memory) + "\n\n").collect()
}

fn counts(team: &Team) -> String {
    let state = if team.trusted { style("trusted").green() } else { style("not trusted").yellow() };
    format!("{}: {} in use, {} waiting", state.bold(), team.memories.len(), team.waiting.len())
}
