//! Statistics and the audit trail follow what was done.

use serde_json::json;
use wellkept::{AuditFilter, BriefingRequest, EraseTarget, ErrorCode, Kind, Role, Source};

use crate::support::{Store, draft, new_text, person, remember};

#[test]
fn counts_and_rates_follow_the_writes() {
    let store = Store::new();
    let space = person(&store.open());
    let lunch = remember(&space, "Lunch is at noon");
    store.set_time("2026-03-09T00:10:00Z");
    for fields in [
        json!({"text": "Deploy on Tuesdays", "why": "Mondays are busy"}),
        json!({"text": "Deploy on Tuesdays"}),
        json!({"text": "Squash commits", "kind": "rule", "fields": {"why": "not a reason"}}),
        json!({"text": "The disk filled up", "kind": "episode", "source": "tool"}),
    ] {
        space.remember(draft(fields)).unwrap();
    }
    space.forget(&lunch, None).unwrap();
    let briefing = space.briefing(&BriefingRequest::default()).unwrap();
    space.limited_to(Role::Reader).briefing(&BriefingRequest::default()).unwrap();

    let stats = space.stats().unwrap();
    assert_eq!((stats.active, stats.archived), (3, 1));
    assert_eq!((stats.by_kind[&Kind::Rule], stats.by_source[&Source::User]), (1, 2));
    assert_eq!((stats.why_rate, stats.duplicate_rate), (Some(0.5), Some(0.2)));
    assert_eq!((stats.tokens_injected, stats.staleness_rate), (briefing.tokens, None));
    let weeks: Vec<_> =
        stats.weeks.iter().map(|week| (week.start.to_string(), week.writes, week.prunes)).collect();
    assert_eq!(weeks[10..], [("2026-03-02".into(), 1, 0), ("2026-03-09".into(), 3, 1)]);

    store.set_time("2026-04-08");
    assert_eq!(space.stats().unwrap().duplicate_rate, None);
}

#[test]
fn a_correction_is_an_omission_only_if_the_agent_had_not_been_given_the_memory() {
    let store = Store::new();
    let space = person(&store.open());
    let agent = space.limited_to(Role::Agent);
    let omissions_after = |text| {
        agent.remember(draft(json!({"text": text, "trigger": "corrected"}))).unwrap();
        space.stats().unwrap().omissions
    };
    let id = remember(&space, "Use pnpm, not npm");
    space.remember(draft(json!({"text": "Squash commits", "kind": "rule"}))).unwrap();
    agent.show(&id).unwrap();
    assert_eq!(omissions_after("Use pnpm, not npm"), 0);
    store.set_time("2026-03-06");
    assert_eq!(omissions_after("Squash commits"), 0);
    assert_eq!(omissions_after("Lunch is at noon"), 0);
    assert_eq!(omissions_after("Use pnpm, not npm"), 1);
}

#[test]
fn the_audit_trail_is_paged_and_outlives_an_erasure() {
    let store = Store::new();
    let space = person(&store.open());
    let agent = space.limited_to(Role::Agent);
    let id = remember(&agent, "Lunch is at noon");
    remember(&space, "Tea is at four");
    space.edit(&id, new_text("Lunch is at one")).unwrap();
    space.erase(&EraseTarget::Id(id.clone())).unwrap();

    let mut filter = AuditFilter::default();
    (filter.id, filter.limit) = (Some(id), Some(2));
    let first = space.audit(&filter).unwrap();
    filter.after = first.next;
    let second = space.audit(&filter).unwrap();
    let entries = first.entries.iter().chain(&second.entries);
    let trail: Vec<_> = entries.map(|entry| format!("{} {}", entry.actor, entry.action)).collect();
    assert_eq!(trail, ["person erased", "person updated", "agent added"]);
    assert_eq!(second.next, None);
    assert_eq!(agent.audit(&filter).unwrap_err().code(), ErrorCode::Forbidden);
}
