use std::process::ExitCode;

use clap::Args;
use console::style;
use serde::Serialize;
use wellkept::{
    Encryption, Filter, Result,
    model::{Encoder, Judge, Purpose},
    text,
};
use wellkept_server::api::Caller;

use crate::{
    context::Context,
    hook::failures,
    hosts::{self, Working},
    view,
};

/// Check the settings, the store, the model and the hosts, and say what to do about any fault
#[derive(Args)]
pub struct Cmd {}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    ok: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Health,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Health {
    Ok,
    /// Wellkept works, but not as well as it could.
    Warning,
    Failed,
}

type Finding = Result<(Health, String)>;

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let mut checks = Vec::new();
        let mut check = |name, finding: Finding| {
            let (status, detail) =
                finding.unwrap_or_else(|error| (Health::Failed, error.to_string()));
            checks.push(Check { name, status, detail });
            status != Health::Failed
        };
        check("home", home(context));
        let has_settings = check("settings", settings(context));
        if let Some(url) = context.url() {
            if check("server", server(context, url)) {
                check("project", project(context));
            }
        } else if has_settings {
            check("model", model(context));
            check("judge", judge(context));
            if check("store", store(context)) {
                check("project", project(context));
                check("review", review(context));
                if let Ok(Some(advice)) = language(context) {
                    check("language", Ok((Health::Warning, advice)));
                }
            }
        }
        for (host, connection) in hosts::inspect() {
            check(host, connection.map(|connection| host_at_work(context, connection)));
        }
        check("hooks", hooks(context));
        let ok = checks.iter().all(|check| check.status != Health::Failed);
        let report = Report { version: env!("CARGO_PKG_VERSION"), ok, checks };
        context.output.show(&report, |report| report.checks.iter().map(describe).collect())?;
        Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn home(context: &Context) -> Finding {
    let home = context.home()?;
    #[cfg(unix)]
    if let Ok(about) = std::fs::metadata(home.join("wellkept.db"))
        && std::os::unix::fs::MetadataExt::mode(&about) & 0o077 != 0
    {
        let advice = format!("others can read the store; run `chmod -R go= {}`", home.display());
        return Ok((Health::Warning, advice));
    }
    Ok((Health::Ok, home.display().to_string()))
}

fn settings(context: &Context) -> Finding {
    context.config()?;
    let has_file = context.home()?.join("config.toml").exists();
    Ok((Health::Ok, if has_file { "config.toml" } else { "the defaults" }.into()))
}

fn model(context: &Context) -> Finding {
    let (Some(name), Some(encoder)) = (context.model()?, context.encoder()?) else {
        return Ok((Health::Warning, "switched off, so recall matches words only".into()));
    };
    Ok(match encoder.offline().load() {
        Ok(()) => (Health::Ok, name.to_owned()),
        Err(error) => (Health::Warning, error.to_string()),
    })
}

/// Advice, if the model cannot read a good part of the latest memories.
fn language(context: &Context) -> Result<Option<String>> {
    const SAMPLE: usize = 200;
    const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    let mut filter = Filter::default();
    (filter.all_projects, filter.limit) = (true, Some(SAMPLE));
    let memories = context.local_space()?.list(&filter)?.memories;
    let foreign: Vec<_> =
        memories.iter().filter(|memory| !text::may_be_english(&memory.text)).collect();
    let (Some(encoder), Some(example)) = (context.encoder()?, foreign.first()) else {
        return Ok(None);
    };
    let is_read =
        encoder.offline().encode(&text::shorten(&example.text, 300), Purpose::Passage)?.known > 0.5;
    Ok((!is_read && foreign.len() * 5 >= memories.len()).then(|| {
        format!(
            "{} of the latest {} memories are not in English, and are matched by words alone; for a \
             multilingual model, put `model = \"{MULTILINGUAL}\"` in config.toml and run `wellkept reindex`",
            foreign.len(),
            memories.len()
        )
    }))
}

fn judge(context: &Context) -> Finding {
    Ok(match context.judge()? {
        None => (Health::Ok, "switched off, so only a key or --replaces ends a value".into()),
        Some(judge) if !judge.is_ready() => {
            (Health::Warning, "not fetched yet (292 MB); `wellkept upkeep` does so now".into())
        }
        Some(judge) => match judge.load() {
            Ok(()) => (Health::Ok, format!("version {}", judge.identity())),
            Err(error) => (Health::Warning, error.to_string()),
        },
    })
}

fn store(context: &Context) -> Finding {
    let problems = context.engine()?.check()?;
    Ok(match problems.first() {
        None => match context.engine()?.encryption()? {
            Encryption::Partial => {
                (Health::Warning, "partly in plain text; run `wellkept encrypt`".into())
            }
            Encryption::Sealed => (Health::Ok, "encrypted, and no damage found".into()),
            _ => (Health::Ok, "no damage found".into()),
        },
        Some(first) => (Health::Failed, format!("damaged ({first}); restore a backup")),
    })
}

fn server(context: &Context, url: &str) -> Finding {
    let Caller { tenant, user, role, .. } = context.space()?.caller()?;
    let user = user.as_deref().unwrap_or("the shared space");
    Ok((Health::Ok, format!("{url}, as {role} for {user} in the tenant {tenant}")))
}

fn host_at_work(context: &Context, connection: Working) -> (Health, String) {
    let refusal = connection.server.and_then(|(url, user)| {
        let error = server(&context.for_server(&url, user.as_deref()), &url).err()?;
        Some(format!("it gets no memory from {url}: {error}"))
    });
    refusal
        .or(connection.doubt)
        .map_or((Health::Ok, connection.detail), |doubt| (Health::Warning, doubt))
}

fn project(context: &Context) -> Finding {
    Ok((Health::Ok, context.space()?.project().unwrap_or("none").to_owned()))
}

fn review(context: &Context) -> Finding {
    Ok(match context.local_space()?.awaiting_review()? {
        0 => (Health::Ok, "nothing awaits you".into()),
        count => {
            let waiting = view::counted(count, "item awaits", "items await");
            (Health::Warning, format!("{waiting} you; run `wellkept review`"))
        }
    })
}

fn hooks(context: &Context) -> Finding {
    let recent = failures::recent(context)?;
    let Some(last) = recent.last() else { return Ok((Health::Ok, "no recent failures".into())) };
    let detail = format!(
        "{} in the past week, listed in {}; the last, at {}: {}",
        view::counted(recent.len(), "failure", "failures"),
        failures::path(context)?.display(),
        view::time(last.at),
        last.message
    );
    Ok((Health::Warning, detail))
}

fn describe(check: &Check) -> String {
    let status = match check.status {
        Health::Ok => style("ok     ").green(),
        Health::Warning => style("warning").yellow(),
        Health::Failed => style("failed ").red().bold(),
    };
    format!("{status}  {:<9} {}\n", check.name, view::safe(&check.detail))
}
