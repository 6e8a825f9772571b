//! The memory policy: one page for the people whose memory this is, written from the settings in
//! force so that it cannot drift from them.

use serde::{Deserialize, Serialize};

use super::Context;
use crate::domain::{Kind, Settings, Summaries, WritePolicy};

/// What is stored, for how long, who can see it and how to delete it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Policy {
    /// The page, as Markdown.
    pub text: String,
    /// The settings that it was written from.
    #[cfg_attr(feature = "openapi", schema(value_type = std::collections::HashMap<String, serde_json::Value>))]
    pub settings: Settings,
}

const STORED: &str = "\
Only what you, your agents or an import hand to Wellkept, with its source, its date and its earlier \
versions. Text that looks like a password, a key or a card number is refused or masked; this goes by \
patterns, and can miss one. A sentence that you type as an instruction is kept for a day, so that it \
can become a rule in your own words.";

const LEARNING: &str = "\
When a conversation ends, the facts, preferences, decisions and instructions that you stated in it \
are stored in your own words, with a few lines on what was asked, decided and left open.";

const DELETING: &str = "\
- `wellkept export --format markdown` shows everything that is stored.
- `wellkept forget ID` moves a memory to the archive, from which it can be restored.
- `wellkept erase ID`, `erase PATH` and `erase --all` destroy it, with its versions and its part in \
summaries, in the store and in Wellkept's backups. Only a person can erase.
- Erasure cannot reach exports, backups made by other means, or what an agent has already been told.";

pub(crate) fn policy(cx: &Context) -> Policy {
    let settings = &*cx.caller.settings;
    let stored: Vec<_> = [STORED]
        .into_iter()
        .chain(settings.hooks.learn.then_some(LEARNING))
        .chain([writing(settings.writes)])
        .collect();
    let sections = [
        ("What is stored", stored.join("\n\n")),
        ("For how long", format!("{}\n\n{}", lifetimes(settings), retention(settings))),
        ("Who can see it", audience(cx)),
        ("How to delete it", DELETING.to_owned()),
    ];
    let sections = sections.map(|(heading, body)| format!("\n## {heading}\n\n{body}\n"));
    let mut settings = settings.clone();
    // A command's arguments are the operator's business, and may hold a key.
    if let Summaries::Command(words) = &mut settings.upkeep.summariser {
        words.truncate(1);
    }
    Policy { text: format!("# Memory policy\n{}", sections.concat()), settings }
}

fn audience(cx: &Context) -> String {
    let mut points = vec![
        match cx.caller.space.user() {
            Some(_) => "You, and the agents that you connect. Other users and tenants cannot.",
            None => "Every user of the tenant, and their agents: this is the shared space.",
        },
        match cx.read(|tx| Ok(tx.is_sealed())).unwrap_or(false) {
            true => {
                "Whoever administers the tenant, or runs the store and has its key. It is encrypted."
            }
            false => {
                "Whoever runs the store or administers the tenant. Wellkept does not encrypt it."
            }
        },
        "What an agent is given also goes to the provider of that agent's model.",
        match cx.services.language_model {
            Some(_) => "The configured language model is sent the text that it works on.",
            None => "No language model is configured, so Wellkept sends memory to none.",
        },
    ];
    if matches!(cx.caller.settings.upkeep.summariser, Summaries::Command(_)) {
        points.push("The configured summarising program is given the episodes to condense.");
    }
    if cx.read(|tx| Ok(tx.is_synced && !tx.is_sealed())).unwrap_or(false) {
        points
            .push("Whoever can read the sync folder, or carries it: it has a copy in plain text.");
    }
    list(points)
}

fn writing(policy: WritePolicy) -> &'static str {
    match policy {
        WritePolicy::Automatic => {
            "Agents save memories without asking. Their rules and pins, and anything from untrusted \
             content, wait for your approval."
        }
        WritePolicy::Review => "Every memory that an agent saves waits for your approval.",
        WritePolicy::ReadOnly => "Agents cannot save or change anything.",
    }
}

fn lifetimes(settings: &Settings) -> String {
    let row = |&kind: &Kind| {
        let holds = match kind {
            Kind::Profile => "stable facts about you",
            Kind::Rule => "standing instructions",
            Kind::Fact => "preferences and decisions",
            Kind::Procedure => "how to do something",
            Kind::Episode => "what happened or was said",
            Kind::Summary => "older episodes, condensed",
            Kind::File => "an agent's own notes",
            Kind::Record => "a program's own data",
        };
        let lasts = match (settings.upkeep.idle_days.of(kind), kind) {
            (None, _) => "kept until you remove it".to_owned(),
            (Some(idle), Kind::Episode) => {
                format!("summarised and archived after {} unused", days(idle))
            }
            (Some(idle), _) => format!("archived after {} unused", days(idle)),
        };
        format!("| {kind} | {holds} | {lasts} |\n")
    };
    let rows: String = Kind::ALL.iter().map(row).collect();
    format!(
        "| Kind | Holds | Is |\n|---|---|---|\n{rows}\
         | task | the plan and notes of a piece of work | kept until you erase it |"
    )
}

fn retention(Settings { upkeep, records, .. }: &Settings) -> String {
    let mut points = vec![
        "Archiving deletes nothing: the archive is kept until you erase it.".to_owned(),
        "A pinned memory is not archived for lack of use. An expired one is never recalled.".into(),
    ];
    if upkeep.active_memories > 0 {
        points.push(format!(
            "Beyond {} memories, the least used are archived.",
            upkeep.active_memories
        ));
    }
    points.push(match upkeep.automatic {
        true => "Upkeep applies these limits once a day while Wellkept is running.".into(),
        false => "These limits are applied only when someone runs `wellkept upkeep`.".into(),
    });
    points.push(format!(
        "The record of who changed what, which holds no content, is kept for {}.",
        days(records.log_days.get().into())
    ));
    points.push(format!(
        "Backups are taken on request and before a migration or a restore. Wellkept keeps the \
         newest {} of each sort; a database server keeps its own.",
        records.backups
    ));
    list(points)
}

fn days(count: u32) -> String {
    if count == 1 { "1 day".into() } else { format!("{count} days") }
}

fn list(points: Vec<impl AsRef<str>>) -> String {
    points.iter().map(|point| format!("- {}", point.as_ref())).collect::<Vec<_>>().join("\n")
}
