//! Finding what lasts in a user's message. Learning, capture and the hook all ask here.
//!
//! The classifier reads the user's own paragraphs. Cue words add what the user asks in so many words
//! to have remembered, and stand in for the classifier where there is none.

mod cues;

use std::ops::Range;

use self::cues::Cued;
use super::Context;
use crate::{
    domain::{
        Error, Kind, Result, Trigger,
        model::{Clause, Purpose, Statement},
    },
    language::{text, wording},
    search::index::READABLE,
};

/// What was found in one message.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub(super) findings: Vec<Finding<'a>>,
    /// It says yes to what the agent proposed.
    pub(super) accepts: bool,
    /// It says that what the agent did was right.
    pub(super) confirms: bool,
    /// Why only cue words were looked for.
    pub(super) degraded: Option<Error>,
}

/// The user's own words for one thing that lasts.
pub(super) struct Finding<'a> {
    pub(super) words: &'a str,
    /// The whole sentences that they stand in.
    pub(super) sentences: &'a str,
    pub(super) statement: Statement,
    pub(super) trigger: Option<Trigger>,
    /// If not, it counts only when an agent also finds it worth saving.
    pub(super) is_sure: bool,
}

impl Finding<'_> {
    pub(super) fn kind(&self) -> Kind {
        match self.statement {
            Statement::Rule => Kind::Rule,
            Statement::Profile => Kind::Profile,
            Statement::Fact | Statement::Preference | Statement::Decision => Kind::Fact,
        }
    }
}

pub(super) fn find<'a>(cx: &Context, message: &'a str) -> Found<'a> {
    if wording::is_confidential(message) {
        return Found::default();
    }
    let mut found = classify(cx, message)
        .unwrap_or_else(|error| Found { degraded: Some(error), ..Found::default() });
    for Cued { words, cue, trigger } in cues::worth_keeping(message) {
        let is_standing = !wording::standing_instructions(words).is_empty();
        let is_asked_for = wording::asks_to_keep(cue);
        let covers =
            |one: &&mut Finding<'_>| one.words.contains(words) || words.contains(one.words);
        match found.findings.iter_mut().find(covers) {
            // Either of two weak signs bears the other out.
            Some(finding) => (finding.trigger, finding.is_sure) = (Some(trigger), true),
            None if trigger == Trigger::Confirmed => found.confirms = true,
            None => found.findings.push(Finding {
                words,
                sentences: words,
                statement: if is_standing { Statement::Rule } else { Statement::Fact },
                trigger: Some(trigger),
                is_sure: is_asked_for || found.degraded.is_some(),
            }),
        }
    }
    // In a project, "we" are its team.
    for finding in found.findings.iter_mut().filter(|one| one.statement == Statement::Profile) {
        if cx.caller.project().is_some() && cues::speaks_for_many(finding.words) {
            finding.statement = Statement::Fact;
        }
    }
    found.findings.retain(|one| {
        (one.statement != Statement::Rule || !wording::is_one_off(one.sentences))
            && !wording::asks_to_forget(one.sentences)
    });
    found
}

fn classify<'a>(cx: &Context, message: &'a str) -> Result<Found<'a>> {
    let (Some(encoder), Some(classifier)) = (&cx.services.encoder, &cx.services.classifier) else {
        return Err(Error::unavailable("no model is in use"));
    };
    if !classifier.fits(&encoder.identity()?) {
        return Err(Error::unavailable("the classifier works only with the default model"));
    }
    let (mut found, paragraphs) = (Found::default(), wording::own_paragraphs(message));
    for paragraph in &paragraphs {
        let encoding = encoder.encode(paragraph, Purpose::Passage)?;
        if encoding.known > READABLE {
            let reading = classifier.read(paragraph, &encoding);
            found.accepts |= reading.accepts && paragraphs.len() == 1;
            for clause in &reading.clauses {
                let spans = statements(paragraph, clause).into_iter();
                found.findings.extend(spans.filter_map(|span| finding(paragraph, span, clause)));
            }
        }
    }
    Ok(found)
}

/// The classifier runs neighbours of one sort together, as in "I live in Berlin. I am vegan." They
/// are parted, so that one can change without the other.
fn statements(paragraph: &str, Clause { span, statement, .. }: &Clause) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut end) = (Vec::new(), span.start, span.start);
    let is_personal = matches!(statement, Statement::Profile | Statement::Preference);
    let words = paragraph.get(span.clone()).filter(|_| is_personal).unwrap_or_default();
    for sentence in text::sentences(words) {
        let begins = end + paragraph[end..].find(sentence).unwrap_or_default();
        if end > start && cues::stands_alone(sentence) {
            spans.push(start..end);
            start = begins;
        }
        end = begins + sentence.len();
    }
    spans.push(start..span.end);
    spans
}

fn finding<'a>(
    paragraph: &'a str,
    span: Range<usize>,
    Clause { statement, is_sure, .. }: &Clause,
) -> Option<Finding<'a>> {
    let words = cues::without_request(paragraph.get(span.clone())?.trim());
    let (mut around, mut end) = (span.clone(), 0);
    for sentence in text::sentences(paragraph) {
        let start = end + paragraph[end..].find(sentence)?;
        end = start + sentence.len();
        if start < span.end && span.start < end {
            around = around.start.min(start)..around.end.max(end);
        }
    }
    let (sentences, statement, is_sure) = (&paragraph[around], *statement, *is_sure);
    (!words.is_empty()).then_some(Finding { words, sentences, statement, trigger: None, is_sure })
}
