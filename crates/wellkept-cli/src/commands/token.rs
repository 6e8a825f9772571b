use clap::{Args, Subcommand};
use console::style;
use serde_json::json;
use wellkept::{Moment, Result, Role, Token};
use wellkept_server::api::CreateToken;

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
        /// For a person who may also write the shared space, and read nobody else's
        #[arg(long)]
        curator: bool,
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
        let (admin, space, output) = (context.admin()?, context.space_id()?, context.output);
        match self.action {
            Action::Create { role, any_user, curator, expires, label } => {
                let mut new = CreateToken::new(role);
                (new.user, new.curator) = (space.user().map(Into::into), curator);
                (new.any_user, new.expires, new.label) = (any_user, expires, label);
                let issued = admin.create_token(new)?;
                output.show(&issued, |issued| issued.secret.clone())?;
                let (id, user) = (issued.details.id, view::safe(holder(&issued.details)));
                output.hint(&format!(
                    "Its user: {user}. It is not shown again. To end it: wellkept token revoke {id}"
                ));
                Ok(())
            }
            Action::List => {
                let tokens = admin.tokens()?.tokens;
                if tokens.is_empty() {
                    output.hint("This tenant has no tokens. `wellkept token create` makes one.");
                }
                output.show(&json!({"tokens": tokens}), |_| tokens.iter().map(row).collect())
            }
            Action::Revoke { id } => output.show(&admin.revoke_token(&id)?, row),
        }
    }
}

fn holder(token: &Token) -> &str {
    if token.any_user { "any user" } else { token.user.as_deref().unwrap_or("shared") }
}

fn row(token: &Token) -> String {
    let mut about = vec![holder(token).to_owned()];
    about.extend(token.curator.then(|| "curator".into()));
    about.extend(token.label.clone());
    about.extend(token.last_used.map(|used| format!("used {}", view::time(used))));
    about.extend(match (token.revoked, token.expires) {
        (Some(revoked), _) => Some(format!("revoked {}", view::time(revoked))),
        (None, expires) => expires.map(|expires| format!("until {}", view::time(expires))),
    });
    format!("{}  {:<6}  {}\n", style(token.id).cyan(), token.role, view::safe(&about.join(" · ")))
}
