use clap::{Args, Subcommand};
use console::{Term, style};
use serde_json::json;
use wellkept::{Answers, Choices, Error, ErrorCode, Memory, Result, ReviewItem};
use wellkept_server::{Handle, api::Approve};

use crate::{context::Context, output::Output, view};

/// Decide on what awaits you: held memories, disputes and what is stale
///
/// On a terminal it asks about each item in turn; otherwise it lists them.
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the items without asking
    List,
    /// Accept items
    Approve {
        /// The items' ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Turn items down
    Reject {
        /// The items' ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (space, output) = (context.space()?, context.output);
        match self.action {
            Some(Action::Approve { ids }) => answer(&space, output, ids, true),
            Some(Action::Reject { ids }) => answer(&space, output, ids, false),
            action => {
                let items = space.review()?.items;
                let team = space.team().map_or(0, |team| team.waiting.len());
                if team > 0 {
                    let count = view::counted(team, "memory", "memories");
                    output.remark(&format!("Of the team's, `wellkept trust` has {count} for you."));
                } else if items.is_empty() {
                    output.hint("Nothing awaits review.");
                }
                if action.is_none() && output.can_ask() {
                    return ask(&space, &items);
                }
                let list = |_: &_| items.iter().map(describe).collect::<Vec<_>>().join("\n\n");
                output.show(&json!({"items": items}), list)
            }
        }
    }
}

/// One answer is reported as its memory, and several as a list.
fn answer(space: &Handle, output: Output, ids: Vec<String>, approve: bool) -> Result<()> {
    let done = |memory: &Memory| view::done(if approve { "approved" } else { "rejected" }, memory);
    let mut answers = Answers::default();
    match &ids[..] {
        [id] if approve => return output.show(&space.approve(id, Approve::default())?, done),
        [id] => return output.show(&space.reject(id)?, done),
        _ if approve => answers.approve = ids,
        _ => answers.reject = ids,
    }
    let answered = space.answer(answers)?;
    output
        .show(&answered, |answered| answered.memories.iter().map(|one| done(one) + "\n").collect())
}

fn ask(space: &Handle, items: &[ReviewItem]) -> Result<()> {
    let terminal = Term::stdout();
    let failed = |cause| Error::io("cannot use the terminal", cause);
    for (place, item) in items.iter().enumerate() {
        let count = style(format!("[{}/{}]", place + 1, items.len())).dim();
        let Choices { approve, reject, .. } = &item.choices;
        let keys =
            style(view::safe(&format!("a  {approve} · r  {reject} · s  Skip · q  Quit"))).dim();
        terminal.write_line(&format!("{count} {}\n{keys}", describe(item))).map_err(failed)?;
        let mut seen = Approve::default();
        seen.if_version = Some(item.memory.version);
        let decided = loop {
            match terminal.read_char().map_err(failed)?.to_ascii_lowercase() {
                'a' => break space.approve(item.id.as_str(), seen).map(|_| "approved"),
                'r' => break space.reject(item.id.as_str()).map(|_| "rejected"),
                's' | '\n' => break Ok("skipped"),
                'q' => return Ok(()),
                _ => {}
            }
        };
        let verdict = match decided {
            Err(error) if error.code() == ErrorCode::NotFound => "already settled",
            decided => decided?,
        };
        terminal.clear_last_lines(1).map_err(failed)?;
        terminal.write_line(&format!("{}\n", style(verdict).green().bold())).map_err(failed)?;
    }
    Ok(())
}

fn describe(item: &ReviewItem) -> String {
    let (id, reason) = (style(item.id).cyan().bold(), style(item.reason).yellow().bold());
    let mut lines = vec![format!("{id} {reason}: {}", view::safe(&item.message))];
    lines.push(view::indent(&view::card_to_approve(&item.memory)));
    if let Some(other) = &item.other {
        lines.push(view::indent(&format!(
            "{} {}",
            style("other:").dim(),
            view::card(other, &other.text)
        )));
    }
    if let Some(proposal) = &item.proposal {
        let answer = if proposal.approve { "approve" } else { "reject" };
        let label = style(format!("the model would {answer}:")).dim();
        lines.push(view::indent(&format!("{label} {}", view::safe(&proposal.because))));
    }
    lines.join("\n")
}
