use clap::{Args, Subcommand};
use serde_json::json;
use wellkept::Result;
use wellkept_server::api::RemoveUser;

use super::erase;
use crate::{context::Context, view};

/// List the tenant's users, or remove one altogether
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the users who have a space
    List,
    /// Destroy a user's memory, tokens and name, in the backups too
    Remove {
        /// The user
        name: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let admin = context.admin()?;
        match self.action {
            Action::List => {
                let users = admin.users()?.users;
                context.output.show(&json!({"users": users}), |_| view::safe(&users.join("\n")))
            }
            Action::Remove { name, yes } => {
                if !yes {
                    erase::confirm(context, || {
                        Ok(view::safe(&format!("The memory, tokens and name of {name}")))
                    })?;
                }
                let mut request = RemoveUser::default();
                request.user = name;
                context.output.show(&admin.remove_user(request)?, erase::describe)
            }
        }
    }
}
