//! Advice to the writer of a weak entry. It never stops a write.

use super::{
    phrases::{Phrase, Plain},
    terms::{Claim, Class, Term},
};
use crate::{
    domain::{Kind, Memory},
    language::text::sentences,
};

const REASONS: &str = "because|since|so that|so we|so the|so it|otherwise|or else|to avoid|to prevent|to keep|\
    to ensure|in order to|due to|as it|as they|why|reason";
const CHRONICLE: &str = "we talked about|we discussed|we chatted|we spoke about|we went over|today we worked|\
    today i worked|we spent today|in this session|in this conversation|in todays session|in our conversation|\
    session summary|conversation summary|user asked about|user asked me|user and i";
const CHRONICLE_OPENINGS: &str =
    "talked about|discussed|worked on|today we|today i|earlier today|this session";
const DECISIONS: &str = "decided|agreed|chose|settled on";
const PASSING: &str = "current branch is|currently on branch|currently on the branch|currently working on|\
    currently debugging|currently failing|currently broken|currently down|uncommitted changes in|\
    has uncommitted changes|im on branch|we are on branch|were on branch|tests are failing|build is failing|\
    ci is failing|ci is red|build is broken";
const PRESENT_MOMENT: &str = "right now|at the moment|at present|currently|still";
const RECENT: &str = "for now|these days|recently|lately|temporarily|soon|upcoming|years old";
const PASSING_STATES: &str =
    "failing|broken|down|red|running|branch|debugging|working on|in progress|blocked|waiting";
/// These make a general statement of what would otherwise be passing state.
const GENERAL: &str = "if|when|whenever|unless|while|never|always|until";

/// A project file says the same when one sentence holds this many tenths of the entry's words.
const COVERED_TENTHS: usize = 8;
/// A longer entry cannot be covered by one sentence, and is not worth the comparison.
const LONGEST_REPEATED: usize = 60;

/// One sentence for each weakness of `memory`. `project_notes` are the names and contents of the
/// files that the project's agents already read, such as `CLAUDE.md`.
pub(crate) fn advise(memory: &Memory, project_notes: &[(String, String)]) -> Vec<String> {
    if !memory.kind.is_claim() {
        return Vec::new();
    }
    let plain = Plain::new(&memory.text);
    let words = plain.words();
    let has_why = memory.why.as_deref().is_some_and(|why| !why.trim().is_empty());
    let mut advice = Vec::new();
    if memory.kind == Kind::Rule && !has_why && !words.has(REASONS) {
        advice.push(
            "Add a `why`, so that the rule can be applied to cases that it does not name.".into(),
        );
    }
    if is_chronicle(words) {
        advice.push("This tells what happened: save the decision or fact that came of it, or make it an episode.".into());
    }
    if memory.expires.is_none() && is_passing(words) {
        advice.push(
            "This will soon stop being true: give it an expiry, or keep it in a task instead."
                .into(),
        );
    }
    if let Some(name) = repeated_in(&memory.text, project_notes) {
        advice.push(format!(
            "{name} already says this: forget this copy, so that the two cannot drift apart."
        ));
    }
    advice
}

/// Whether `text` speaks of the moment at which it was said, and so means little without that date.
pub(crate) fn is_of_the_moment(text: &str) -> bool {
    let plain = Plain::new(text);
    let words = plain.words();
    words.has(PRESENT_MOMENT) || words.has(RECENT) || is_passing(words)
}

/// Whether `text` tells of a lasting condition or a medicine. Forgetting one for lack of use could harm.
pub(crate) fn is_about_health(text: &str) -> bool {
    const HEALTH: &str = "allergic|allergy|allergies|anaphylaxis|epipen|intolerant|coeliac|celiac|diabetes|\
        diabetic|insulin|asthma|asthmatic|epilepsy|epileptic|pacemaker|pregnant|medication|medications|\
        medicine|medicines|prescribed|prescription|blood thinner|blood pressure|mg";
    Plain::new(text).words().has(HEALTH)
}

fn is_chronicle(words: Phrase) -> bool {
    (words.has(CHRONICLE) || words.opens(CHRONICLE_OPENINGS))
        && !words.has(DECISIONS)
        && !words.has(GENERAL)
}

fn is_passing(words: Phrase) -> bool {
    (words.has(PASSING)
        || words.opens("current branch")
        || (words.has(PRESENT_MOMENT) && words.has(PASSING_STATES)))
        && !words.has(GENERAL)
}

fn repeated_in<'a>(text: &str, project_notes: &'a [(String, String)]) -> Option<&'a str> {
    if project_notes.is_empty() {
        return None;
    }
    let claim = Claim::new(text);
    if !(1..=LONGEST_REPEATED).contains(&claim.terms.len()) {
        return None;
    }
    let needed = (claim.terms.len() * COVERED_TENTHS).div_ceil(10);
    // Stemming a whole file on every write is slow, and the opening letters of the stems rule out most of it.
    let openings: Vec<_> = claim.stems().map(|stem| stem.get(..3).unwrap_or(stem)).collect();
    let may_cover = |passage: &&str| {
        let lower = passage.to_lowercase();
        openings.iter().filter(|opening| lower.contains(**opening)).count() >= needed
    };
    let (name, _) = project_notes.iter().find(|(_, content)| {
        let lines = content.lines().filter(may_cover);
        let mut passages = lines.flat_map(|line| sentences(line).chain([line])).filter(may_cover);
        passages.any(|passage| covers(&Claim::new(passage), &claim, needed))
    })?;
    Some(name)
}

fn covers(note: &Claim, claim: &Claim, needed: usize) -> bool {
    let in_note = |term: &Term| {
        note.terms.iter().any(|other| other.stem == term.stem && other.negated == term.negated)
    };
    let is_essential = |term: &Term| term.class != Class::Word || term.negated;
    let negations = |claim: &Claim| claim.terms.iter().any(|term| term.negated);
    // A long sentence holds the words of many a short claim by chance.
    note.terms.len() <= 3 * claim.terms.len()
        && negations(note) == negations(claim)
        && claim.terms.iter().filter(|term| in_note(term)).count() >= needed
        && claim.terms.iter().skip(1).all(|term| !is_essential(term) || in_note(term))
}

#[cfg(test)]
mod tests {
    use crate::domain::Id;
    use serde_json::json;

    use super::*;

    const NOTES: &str = "# Style\r\n\r\n- Indent with tabs.\r\n- Always run `cargo fmt` before you commit. \
        The API listens on port 8080.\r\n- Never push to main.\r\n";

    fn memory(kind: Kind, text: &str) -> Memory {
        let time = "2026-03-11T10:00:00Z";
        serde_json::from_value(json!({
            "id": Id::random(), "text": text, "kind": kind, "source": "user", "status": "active", "writer": "person",
            "version": 1, "at": time, "created": time, "updated": time,
        }))
        .unwrap()
    }

    fn advice(memory: &Memory) -> Vec<String> {
        advise(memory, &[("AGENTS.md".into(), String::new()), ("CLAUDE.md".into(), NOTES.into())])
    }

    #[test]
    fn each_weakness_gets_one_sentence() {
        for (kind, text, expected) in [
            (Kind::Rule, "Sign release tags", "Add a `why`"),
            (Kind::Fact, "Today we talked about the cache", "This tells what happened"),
            (Kind::Fact, "The current branch is fix/cart", "This will soon stop"),
            (Kind::Fact, "Tests are failing right now", "This will soon stop"),
            (Kind::Fact, "Tabs are used for indentation", "CLAUDE.md already"),
            (Kind::Fact, "Run cargo fmt before committing", "CLAUDE.md already"),
            (Kind::Fact, "Don't push to main", "CLAUDE.md already"),
        ] {
            let advice = advice(&memory(kind, text));
            assert!(
                matches!(&advice[..], [only] if only.starts_with(expected)),
                "{text}: {advice:?}"
            );
        }
    }

    #[test]
    fn good_entries_and_records_of_events_get_none() {
        for (kind, text) in [
            (Kind::Rule, "Sign release tags, because the installer checks them"),
            (Kind::Fact, "Today we decided to drop the cache"),
            (Kind::Fact, "When tests are failing, clear the cache first"),
            (Kind::Fact, "The API listens on port 9090"),
            (Kind::Fact, "Push to main"),
            (Kind::Fact, "Indent YAML with spaces"),
            (Kind::Episode, "Today we talked about the cache"),
            (Kind::File, "Indent with tabs"),
        ] {
            assert_eq!(advice(&memory(kind, text)), [""; 0], "{text}");
        }
        let rule =
            Memory { why: Some("Installers check".into()), ..memory(Kind::Rule, "Sign tags") };
        assert!(advice(&rule).is_empty());
    }
}
