use std::net::SocketAddr;

use clap::Args;
use serde_json::json;
use tracing::Level;
use wellkept::{NewToken, Result, Role};
use wellkept_server::http::Server;

use crate::{
    background,
    context::{Context, variable},
    output::Output,
};

/// Serve the console, MCP and the HTTP API
///
/// The first line printed is {"url":"…"}. Callers need a token from `wellkept token create`. Limits
/// are set under [server] in config.toml.
#[derive(Args)]
pub struct Cmd {
    /// The address to listen on; port 0 picks a free one [default: 127.0.0.1:7471]
    #[arg(long, env = "WELLKEPT_LISTEN", value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// A name by which the server is reached, besides localhost; may be repeated
    #[arg(long = "host", env = "WELLKEPT_HOSTS", value_name = "NAME", value_delimiter = ',')]
    hosts: Vec<String>,
    /// Be the private child of one program, and stop when standard input closes
    ///
    /// It listens on a free port of this machine. The first line also has a token that lasts as long
    /// as the process, for a person and any user of the tenant; WELLKEPT_EMBEDDED_TOKEN may choose it.
    #[arg(long)]
    embedded: bool,
}

impl Cmd {
    /// A parent program has no use for a line about every request.
    pub fn log_level(&self) -> Level {
        if self.embedded { Level::WARN } else { Level::INFO }
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let mut settings = context.config()?.server.clone();
        let private = self.embedded.then(|| SocketAddr::from(([127, 0, 0, 1], 0)));
        settings.listen = self.listen.or(private).unwrap_or(settings.listen);
        settings.hosts.extend(self.hosts);
        if self.embedded {
            (settings.tls, settings.oidc, settings.metrics_listen, settings.public_url) =
                Default::default();
        }
        let engine = context.engine()?;
        let mut server = Server::bind(engine.clone(), settings)?;
        background::fetch_judge_here(context);

        let url = server.url();
        let mut first_line = json!({"url": url, "mcp": format!("{url}/mcp")});
        if let Some(metrics) = server.metrics_url() {
            first_line["metrics"] = metrics.into();
        }
        let mut console = url.clone();
        if self.embedded {
            let mut token = NewToken::new(context.space_id()?, Role::Person);
            token.any_user = true;
            let chosen = variable("WELLKEPT_EMBEDDED_TOKEN");
            let issued = engine.create_temporary_token(&token, chosen.as_deref())?;
            first_line["token"] = issued.secret.into();
            server = server.embedded();
        } else if context.globals.database.is_none() {
            // Replicas' output goes to logs that many read, so only a personal store has the link.
            console = server.invite(context.space_id()?)?;
            first_line["console"] = console.as_str().into();
        }
        server.run(|| {
            Output::new(true).show(&first_line, |_| String::new())?;
            context.output.hint(&format!(
                "\nConsole  {console}\nMCP      {url}/mcp\nAPI      {url}/openapi.json\n\n\
                 MCP and the API take a token: wellkept token create --role agent"
            ));
            Ok(())
        })
    }
}
