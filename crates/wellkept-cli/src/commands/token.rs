use clap::{Args, Subcommand};
use console::style;
use serde_json::json;
use wellkept::{Moment, NewToken, Result, Role, Token};

use crate::{arguments::one_of, context::Context, view};

/// Make, list and revoke the tokens that a server accepts
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token for --tenant and --user, and print its secret this once
    Create {
        /// What its holder may do
        #[arg(long, value_parser = one_of(Role::ALL), ignore_case = true)]
        role: Role,
        /// For an application, which names the user with each request
        #[arg(long)]
        any_user: bool,
        /// When it stops working [default: never]
        #[arg(long, value_name = "TIME")]
        expires: Option<Moment>,
        /// A reminder of who has it
        #[arg(long)]
        label: Option<String>,
    },
    /// List the tenant's tokens, without their secrets
    List,
    /// Stop a token from working, on every server at once
    Revoke {
        /// Its id, or a unique beginning of it
        id: String,
    },
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (engine, space, output) = (context.engine()?, context.space_id()?, context.output);
        match self.action {
            Action::Create { role, any_user, expires, label } => {
                let mut new = NewToken::new(space, role);
                (new.any_user, new.expires, new.label) = (any_user, expires, label);
                let issued = engine.create_token(&new)?;
                output.show(&issued, |issued| issued.secret.clone())?;
                let id = issued.details.id;
                output
                    .hint(&format!("It is not shown again. To end it: wellkept token revoke {id}"));
                Ok(())
            }
            Action::List => {
                let tokens = engine.tokens(space.tenant())?;
                if tokens.is_empty() {
                    output.hint("This tenant has no tokens. `wellkept token create` makes one.");
                }
                output.show(&json!({"tokens": tokens}), |_| tokens.iter().map(row).collect())
            }
            Action::Revoke { id } => output.show(&engine.revoke_token(space.tenant(), &id)?, row),
        }
    }
}

fn row(token: &Token) -> String {
    let user = if token.any_user { "any user" } else { token.user.as_deref().unwrap_or("shared") };
    let mut about = vec![user.to_owned()];
    about.extend(token.label.clone());
    about.extend(match (token.revoked, token.expires) {
        (Some(revoked), _) => Some(format!("revoked {}", view::time(revoked))),
        (None, expires) => expires.map(|expires| format!("until {}", view::time(expires))),
    });
    format!("{}  {:<6}  {}\n", style(token.id).cyan(), token.role, view::safe(&about.join(" · ")))
}
