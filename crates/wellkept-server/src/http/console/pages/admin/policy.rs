//! The tenant's policy, which overrides the server's settings in all of its spaces.

use maud::{Markup, html};
use wellkept::{Error, ErrorCode, IdleDays, Result, Role, TenantPolicy};

use crate::http::console::{Notice, Reply, Visit, layout, widgets};

const WRITES: [(&str, &str); 4] = [
    ("", "As the server is set"),
    ("automatic", "Take effect at once"),
    ("review", "Wait for review"),
    ("read-only", "Are refused"),
];

pub fn show(visit: &Visit) -> Result<Reply> {
    let policy = visit.space.tenant_policy()?;
    let mut in_force = visit.space.settings().upkeep.idle_days.clone();
    let idle = by_kind(&mut in_force).map(|(name, days)| (name, *days));
    let fields = html! {
        fieldset.card.stack disabled[visit.space.role() < Role::Admin] {
            (widgets::hidden("seen", as_text(&policy)))
            .row {
                (widgets::select(("Agents' writes", "writes"), &WRITES, None::<&str>, policy.writes.map_or("", |writes| writes.as_str())))
                (number("Days that the audit trail is kept", "log_days", 1, policy.log_days))
            }
            h2 { "The most that a space may hold" }
            .row {
                (number("Memories", "memories", 0, policy.quota.memories))
                (number("Bytes", "bytes", 0, policy.quota.bytes))
            }
            h2 { "Days unused before the archive" }
            label.tick {
                input type="checkbox" name="has_idle_days" checked[policy.idle_days.is_some()];
                "Use these days and not the server's; 0 means never"
            }
            .row { @for (name, days) in idle { (number(&format!("For each {name}"), name, 0, Some(days))) } }
            .row { button.primary { "Save the policy" } }
        }
    };
    let content = html! {
        (widgets::heading("Tenant policy", "It holds in every space of the tenant. What is left empty is as the server is set."))
        (widgets::form(visit, "/admin/policy", fields))
    };
    layout::page(visit, "Tenant policy", content)
}

fn number(label: &str, name: &str, least: u8, value: Option<impl ToString>) -> Markup {
    let value = value.map(|value| value.to_string());
    html! { label { (label) input type="number" name=(name) min=(least) value=[value]; } }
}

fn by_kind(days: &mut IdleDays) -> [(&'static str, &mut u32); 5] {
    let IdleDays { fact, procedure, episode, summary, file, .. } = days;
    [
        ("fact", fact),
        ("procedure", procedure),
        ("episode", episode),
        ("summary", summary),
        ("file", file),
    ]
}

fn as_text(policy: &TenantPolicy) -> String {
    serde_json::to_string(policy).unwrap_or_default()
}

pub fn save(visit: &Visit) -> Result<Reply> {
    let (fields, mut policy, mut idle) =
        (&visit.fields, TenantPolicy::default(), IdleDays::default());
    (policy.writes, policy.log_days) = (fields.parsed("writes")?, fields.parsed("log_days")?);
    (policy.quota.memories, policy.quota.bytes) =
        (fields.parsed("memories")?, fields.parsed("bytes")?);
    for (name, days) in by_kind(&mut idle) {
        *days = fields.parsed(name)?.unwrap_or(*days);
    }
    let stored = visit.space.tenant_policy()?;
    // Whoever changes the server's days means them, with or without the tick.
    let are_changed = stored.idle_days.is_none() && idle != visit.space.settings().upkeep.idle_days;
    policy.idle_days = (are_changed || fields.given("has_idle_days").is_some()).then_some(idle);

    if stored != policy && as_text(&stored) != fields.text("seen") {
        let message =
            "nothing was saved, since someone changed the policy meanwhile; this is theirs";
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    visit.space.set_tenant_policy(&policy)?;
    Ok(visit.done(Notice::new("The policy below is in force in every space of the tenant.")))
}
