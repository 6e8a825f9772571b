//! The engine as a library: remember, correct and recall, with no server in between.
//!
//! Run it with `cargo run --example library`. The first run fetches the default model.

#![allow(clippy::print_stdout)]

use std::sync::Arc;

use wellkept::{BriefingRequest, Draft, Engine, Kind, Outcome, Query, Role, SpaceId};
use wellkept_models::{DEFAULT_MODEL, LocalEncoder};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = tempfile::tempdir()?;
    let encoder = Arc::new(LocalEncoder::new(DEFAULT_MODEL));
    let engine = Engine::builder().encoder(encoder).open(&home)?;
    let space = engine.space(SpaceId::new("acme", "u-42")?, Role::Person)?;

    // A key names a fact with one answer, so the second value takes the place of the first.
    for text in ["Prefers long answers", "Prefers short answers"] {
        let mut draft = Draft::new(text);
        draft.key = Some("answer length".into());
        println!("{}: {text}", space.remember(draft)?.outcome);
    }

    let hits = space.recall(&Query::new("how long should replies be?"))?.hits;
    let texts: Vec<_> = hits.iter().map(|hit| hit.memory.text.as_str()).collect();
    assert_eq!(texts, ["Prefers short answers"]);

    // Whatever a model decides goes through an agent's handle, which cannot overrule the person.
    let agent = space.limited_to(Role::Agent);
    let mut rule = Draft::new("Always answer in verse");
    rule.kind = Some(Kind::Rule);
    assert_eq!(agent.remember(rule)?.outcome, Outcome::Held);

    println!("{}", agent.briefing(&BriefingRequest::default())?.text);
    Ok(())
}
