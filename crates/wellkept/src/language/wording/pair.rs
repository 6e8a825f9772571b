//! Whether two claims repeat or contradict each other.
//!
//! A flagged pair costs a person's attention and marks a memory as outdated, so every rule needs the two
//! claims to agree word for word except in one place, and then asks whether both can be true at once.

use super::{
    phrases::is_one_of,
    terms::{Claim, Class, Preposition, Term, Verb},
};

/// How a newer claim stands to an older one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    /// It says the same in other words.
    Duplicate,
    /// They cannot both be true.
    Contradiction,
}

/// A longer difference than "New York City" is another statement, not another value.
pub(super) const LONGEST_VALUE: usize = 3;
/// Only a short claim says the same with its halves exchanged.
const LONGEST_REARRANGED: usize = 12;

/// Things of which a subject has one at a time.
const SINGLE_VALUED: &str = "default|favourite|favorite|preferred|primary|current|name|timezone|zone|editor|shell|\
    owner|manager|lead|boss|employer|email|address|birthday|deadline|username|region|database";
/// Stems of verbs that take one place, person or value at a time.
const SINGLE_PLACE: &str = "live|base|born|locat|host";
const SINGLE_TARGET: &str = "report|marri|pin|set|default";
/// Stems of verbs whose objects add up, even after "now".
const ADDITIVE: &str =
    "like|love|enjoy|know|speak|support|has|have|own|play|includ|accept|want|need|also|allerg";
/// Stems of nouns whose number is a setting. After any other noun ("item 9") it is a label.
const SETTINGS: &str =
    "port|version|timeout|limit|size|length|width|level|threshold|budget|age|floor";
/// Stems of what numbers measure.
const MEASURES: &str = "ms|second|minut|hour|day|week|month|year|am|pm|kb|mb|gb|percent|space|charact|column|\
    time|retri|replica|approv|worker|euro|dollar|pound";
/// Words that describe a value rather than give one: "the default shell is slow".
const QUALITIES: &str = "slow|fast|broken|down|up|good|bad|great|fine|new|old|large|small|big|long|short|busy|away|\
    nice|tall|empty|full|public|private|wrong|ready|read-only|flaky|too|very|important|optional|unknown";
const OPPOSITES: &[(&str, &str)] = &[
    ("enabl", "disabl"),
    ("on", "off"),
    ("true", "fals"),
    ("allow", "forbidden"),
    ("allow", "forbid"),
    ("allow", "disallow"),
    ("allow", "ban"),
    ("requir", "option"),
    ("mandatori", "option"),
    ("like", "dislik"),
    ("like", "hate"),
    ("love", "hate"),
    ("love", "dislik"),
    ("enjoy", "dislik"),
    ("prefer", "avoid"),
    ("prefer", "dislik"),
    ("includ", "exclud"),
    ("public", "privat"),
    ("open", "close"),
    ("activ", "inact"),
    ("support", "unsupport"),
    ("can", "cannot"),
    ("can", "can't"),
    ("dark", "light"),
];

/// How `newer` stands to `older`, if they are plainly about the same thing.
pub(crate) fn compare(older: &str, newer: &str) -> Option<Likeness> {
    Claim::new(older).compare(&Claim::new(newer))
}

impl Claim {
    /// As [`compare`], with `self` as the older claim.
    pub(crate) fn compare(&self, newer: &Claim) -> Option<Likeness> {
        let (old, new) = (&self.terms[..], &newer.terms[..]);
        if old.is_empty() || new.is_empty() || old.len().abs_diff(new.len()) >= LONGEST_VALUE {
            return None;
        }
        let same = |(old, new): &(&Term, &Term)| old.matches(new);
        let start = old.iter().zip(new).take_while(same).count();
        if start == old.len() && start == new.len() {
            return compare_grammar(old, new);
        }
        if is_rearranged(old, new) {
            return Some(Likeness::Duplicate);
        }
        let shared_end =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        let difference = Difference {
            before: &old[..start],
            old: &old[start..old.len() - shared_end],
            new: &new[start..new.len() - shared_end],
            after: &old[old.len() - shared_end..],
        };
        let agrees_elsewhere = same_grammar(difference.before, &new[..start])
            && same_grammar(difference.after, &new[new.len() - shared_end..]);
        (agrees_elsewhere && difference.conflicts(newer.changed_at))
            .then_some(Likeness::Contradiction)
    }
}

impl Term {
    /// Stems agree, and names agree exactly: "Robert" is not "Roberts".
    fn matches(&self, other: &Term) -> bool {
        let are_names = self.class == Class::Capitalised && other.class == Class::Capitalised;
        self.stem == other.stem
            && (!are_names
                || self.word == other.word
                || is_one_of(&self.stem, "prefer|like|want|live|work"))
    }

    fn is(&self, stems: &str) -> bool {
        is_one_of(&self.stem, stems)
    }

    fn follows_be(&self) -> bool {
        self.lead.verb == Some(Verb::Be)
    }

    /// Whether the two stand in the same relation to what precedes them: "for Bo" is not "with Bo".
    fn has_role_of(&self, other: &Term) -> bool {
        fn clash<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.zip(other).is_some_and(|(one, other)| one != other)
        }
        !clash(self.lead.preposition, other.lead.preposition)
            && !clash(self.lead.verb, other.lead.verb)
    }
}

fn same_grammar(old: &[Term], new: &[Term]) -> bool {
    old.iter()
        .zip(new)
        .all(|(old, new)| old.lead.negated == new.lead.negated && old.has_role_of(new))
}

/// Compares claims that have the same terms in the same order.
fn compare_grammar(old: &[Term], new: &[Term]) -> Option<Likeness> {
    if !old.iter().zip(new).all(|(old, new)| old.has_role_of(new)) {
        return None;
    }
    let mut flips = (0..old.len()).filter(|&at| old[at].lead.negated != new[at].lead.negated);
    match (flips.next(), flips.next()) {
        (None, _) => Some(Likeness::Duplicate),
        (Some(at), None) if !is_conditional(&old[..at]) => Some(Likeness::Contradiction),
        _ => None,
    }
}

/// After these, a difference tells two cases apart.
fn is_conditional(terms: &[Term]) -> bool {
    terms.iter().any(|term| is_one_of(&term.word, "if|when|unless|that|which|who|some|sometimes"))
}

/// "Indent with tabs" and "Tabs are used for indentation"; "The shell is fish" and "Fish is the shell".
fn is_rearranged(old: &[Term], new: &[Term]) -> bool {
    if old.len() != new.len() || old.len() > LONGEST_REARRANGED {
        return false;
    }
    let is_means = |term: &Term| {
        term.lead.preposition == Some(Preposition::With) || term.lead.verb == Some(Verb::Use)
    };
    let is_purpose = |first: &Term, term: &Term| {
        (term.lead.verb == Some(Verb::BeUsed) || first.lead.verb == Some(Verb::Use))
            && matches!(term.lead.preposition, Some(Preposition::For | Preposition::To))
    };
    let is_equation =
        |term: &Term| term.follows_be() && term.lead.preposition.is_none() && !term.lead.indefinite;
    (1..old.len()).any(|cut| {
        let (old_joint, new_joint) = (&old[cut], &new[old.len() - cut]);
        let turns = (is_equation(old_joint) && is_equation(new_joint))
            || (is_means(old_joint) && is_purpose(&new[0], new_joint))
            || (is_means(new_joint) && is_purpose(&old[0], old_joint));
        turns
            && old[cut..]
                .iter()
                .chain(&old[..cut])
                .zip(new)
                .all(|(old, new)| old.matches(new) && !old.lead.negated && !new.lead.negated)
    })
}

/// The one stretch in which two claims differ, and the terms that they share around it.
struct Difference<'a> {
    before: &'a [Term],
    old: &'a [Term],
    new: &'a [Term],
    after: &'a [Term],
}

impl Difference<'_> {
    fn conflicts(&self, changed_at: Option<usize>) -> bool {
        let ([old, ..], [new, ..]) = (self.old, self.new) else { return false };
        // A difference in the subject makes two claims about two things.
        if self.after.iter().any(Term::follows_be) || is_conditional(self.before) {
            return false;
        }
        if self.is_reversal() {
            return true;
        }
        let is_single = self.old.len() == 1 && self.new.len() == 1;
        if self.before.iter().chain(self.old).chain(self.new).any(|term| term.lead.negated) {
            return false;
        }
        if is_single && self.are_opposites(old, new) {
            return true;
        }
        let Some(previous) = self.before.last() else { return false };
        let is_name = |terms: &[Term]| {
            terms.len() <= LONGEST_VALUE
                && terms.iter().all(|term| term.class == Class::Capitalised)
                && terms[1..].iter().all(|term| term.lead == Default::default())
        };
        let is_announced = changed_at.is_some() && old.follows_be() && old.lead == new.lead;
        let is_value = (is_single && (old.class == new.class || is_announced))
            || (is_name(self.old) && is_name(self.new));
        if !is_value || old.lead.indefinite != new.lead.indefinite {
            return false;
        }
        // The sign of change must stand at the value, at its verb, or at either end of a short claim.
        let start = self.before.len();
        let has_changed = changed_at
            .is_some_and(|at| at <= start && start - at <= 1 || (start <= 2 && at > start));
        if has_changed && !previous.is(ADDITIVE) && !is_quality(old) && !is_quality(new) {
            return true;
        }
        old.has_role_of(new)
            && match old.class {
                Class::Number => self.is_setting(previous, old),
                _ => self.has_one_answer(previous, old) && !is_quality(old) && !is_quality(new),
            }
    }

    /// "Tabs over spaces" and "spaces over tabs"; "tabs, not spaces" and "spaces, not tabs".
    fn is_reversal(&self) -> bool {
        let ranks = |term: &Term| is_one_of(&term.word, "over|than|rather|instead|before|after");
        let sides = |terms: &'_ [Term]| -> Option<(usize, usize)> {
            let prefers = self.before.last().is_some_and(|term| term.is("prefer"));
            let pivot = 1 + terms[1..].iter().position(|term| {
                ranks(term)
                    || term.lead.negated
                    || (prefers && term.lead.preposition == Some(Preposition::To))
            })?;
            Some((pivot, pivot + terms[pivot..].iter().take_while(|term| ranks(term)).count()))
        };
        let same = |one: &[Term], other: &[Term]| {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.matches(other))
        };
        sides(self.old).zip(sides(self.new)).is_some_and(
            |((old_end, old_start), (new_end, new_start))| {
                same(&self.old[..old_end], &self.new[new_start..])
                    && same(&self.old[old_start..], &self.new[..new_end])
                    && same(&self.old[old_end..old_start], &self.new[new_end..new_start])
            },
        )
    }

    fn are_opposites(&self, old: &Term, new: &Term) -> bool {
        let (old_stem, new_stem) = (old.stem.as_str(), new.stem.as_str());
        // As adjectives they pick out different things: "public keys" and "private keys".
        let is_adjective = |term: &Term| {
            term.is("public|open|activ|dark|true|requir") || term.word.ends_with("ed")
        };
        let picks_out = (is_adjective(old) || is_adjective(new))
            && !old.follows_be()
            && self.after.first().is_some_and(|next| !next.is("mode|theme"));
        // A shop both opens and closes on Sunday.
        let is_event = (old.is("open") || new.is("open")) && !old.follows_be();
        (OPPOSITES.contains(&(old_stem, new_stem)) || OPPOSITES.contains(&(new_stem, old_stem)))
            && self.before.len() + self.after.len() > 0
            && !picks_out
            && !is_event
    }

    /// Whether a number is the value of something, rather than a label or a detail of an event.
    fn is_setting(&self, previous: &Term, number: &Term) -> bool {
        let is_event = self.before.iter().any(|term| {
            is_one_of(
                &term.word,
                "was|were|had|took|ran|wrote|met|paid|spent|got|went|sent|left|said",
            ) || (term.word.ends_with("ed") && !term.follows_be() && !term.is("pin|speed"))
        });
        let is_measured = self.after.first().is_some_and(|next| next.is(MEASURES));
        let is_version = previous.class == Class::Capitalised
            && (previous.lead.verb == Some(Verb::Use)
                || (previous.lead.preposition == Some(Preposition::Place)
                    && number.word.contains('.')));
        let is_linked = number.follows_be()
            || (previous.is("listen|run") && number.lead.preposition.is_some())
            || matches!(number.lead.preposition, Some(Preposition::At | Preposition::To));
        let is_setting = previous.is(SETTINGS) && (self.before.len() > 1 || self.after.is_empty());
        !is_event && (is_linked || is_setting || is_measured || is_version)
    }

    fn has_one_answer(&self, previous: &Term, value: &Term) -> bool {
        let is_weekday =
            |term: &Term| term.class == Class::Capitalised && term.word.ends_with("day");
        if value.follows_be() {
            let is_attribute = is_one_of(&previous.word, SINGLE_VALUED)
                || self.before.iter().any(|term| term.is("default|favourit|favorit|primari"));
            return (is_attribute && value.lead.preposition.is_none() && !value.lead.indefinite)
                || (is_weekday(value) && is_weekday(&self.new[0]));
        }
        match value.lead.preposition {
            Some(Preposition::At) if previous.is("work") => value.class == Class::Capitalised,
            Some(Preposition::At | Preposition::Place) => previous.is(SINGLE_PLACE),
            Some(Preposition::To) => {
                previous.is(SINGLE_TARGET) && (self.before.len() > 1 || previous.word != "report")
            }
            Some(Preposition::With) => previous.is("indent"),
            _ => is_one_of(&previous.word, "named|called") && previous.follows_be(),
        }
    }
}

fn is_quality(term: &Term) -> bool {
    term.class == Class::Word
        && (is_one_of(&term.word, QUALITIES) || (term.word.len() > 4 && term.word.ends_with("ed")))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Each line is `older / newer`.
    fn check(expected: Option<Likeness>, table: &str) {
        let pairs = table.lines().map(|line| line.trim().split_once(" / ").unwrap());
        let wrong: Vec<_> =
            pairs.filter(|(older, newer)| compare(older, newer) != expected).collect();
        assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
    }

    #[test]
    fn another_value_or_the_opposite_is_a_contradiction() {
        check(
            Some(Likeness::Contradiction),
            "Default shell is zsh / Default shell is now fish
            Default shell is zsh / Default shell is fish
            My editor is vim / My editor is now Helix
            Wants weekly digests / Does not want weekly digests
            Ana drinks coffee / Ana no longer drinks coffee
            The API listens on port 8080 / The API listens on port 9090
            Lives in Berlin / Lives in Lisbon
            Ana lives in Berlin / Ana now lives in New York
            Ana works at Initech / Ana works at Globex
            Standup is at 9 / Standup moved to 10
            Standup is on Monday / Standup is on Tuesday
            Gate 3 opens at six / Gate 3 opens at nine
            Logs are kept for 30 days / Logs are kept for 90 days
            The project uses Python 3.11 / The project uses Python 3.12
            The project uses npm / The project now uses pnpm
            Prefers tabs over spaces / Prefers spaces over tabs
            Use tabs, not spaces / Use spaces, not tabs
            Telemetry is enabled in staging / Telemetry is disabled in staging
            Caching is on / Caching is off
            Prefers dark mode / Prefers light mode
            Likes tea / Dislikes tea",
        );
    }

    #[test]
    fn a_rewording_is_a_duplicate() {
        check(
            Some(Likeness::Duplicate),
            "Indent with tabs / Tabs are used for indentation
            Use tabs for indentation / Indent with tabs
            The default shell is fish / Fish is the default shell
            Always sign release tags / Sign the release tags.
            Never push to main / Don't push to main",
        );
    }

    #[test]
    fn claims_that_can_both_hold_are_left_alone() {
        check(
            None,
            "Sign release tags / Never forget to sign release tags
            Pump unit P-410 is due for service / Pump unit P-411 is due for service
            Reviewer Ana approves schema changes / Reviewer Ava approves schema changes
            Robert approves changes / Roberts approves changes
            Indent with tabs / Indent YAML with spaces
            Likes tea / Likes coffee
            Likes tea / Now likes coffee
            Ana is a doctor / Ana is tall
            Ana reports to Bo / Bo reports to Ana
            Ana works for Bo / Ana works with Bo
            Ana works on Atlas / Ana works on Borealis
            Staging uses the cache / The cache uses staging
            Note 17 about topic 4 / Note 18 about topic 4
            Note 17 about topic 4 / Note 17 about topic 5
            worker 2 wrote item 9 / worker 2 wrote item 10
            Staging listens on port 8080 / Production listens on port 9090
            The timeout is 5 in staging / The timeout is 5 in production
            Port 8080 is open / Port 9090 is open
            The build took 5 minutes / The build took 7 minutes
            The default branch is main / The default branch is protected
            Does not live in Berlin / Does not live in Lisbon
            Rotate public keys yearly / Rotate private keys yearly
            Retry if it is safe / Retry if it is not safe
            Writes C / Writes C++
            Follow plan A / Follow plan",
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn duplicates_have_the_same_stems(texts in prop::array::uniform2("((is|not|to|over|now|use|tabs|Bo|9|.) ){0,6}")) {
            let [older, newer] = texts.map(|text| Claim::new(&text));
            prop_assert_ne!(older.compare(&older), Some(Likeness::Contradiction));
            if older.compare(&newer) == Some(Likeness::Duplicate) {
                prop_assert!(older.stems().all(|stem| newer.stems().any(|other| other == stem)));
            }
        }
    }
}
