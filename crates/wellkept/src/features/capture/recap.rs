//! The episode that a conversation leaves: what was asked, found, decided and left open.

use serde_json::json;

use super::{Capture, Turn, said::Heard, store::Words};
use crate::{
    commit::Quote,
    domain::{Draft, Id, Kind, Memory, Result, Source, Status},
    features::last_time,
    language::{text, wording},
    policy::recap::{self, DECIDED, SEPARATOR, one_line},
    store::fingerprint,
};

/// The latest decisions are listed. Each is also a memory of its own.
const MOST_DECISIONS: usize = 3;

/// A request this short points to the sentence before it.
const POINTER_WORDS: usize = 4;

impl Capture<'_> {
    /// One exchange may be a part of something longer, so it leaves none unless it has ended.
    pub(super) fn leave_recap(&mut self, turns: &[Turn], heard: &[Heard]) -> Result<()> {
        let (Some(first), Some(last)) = (turns.first(), turns.last()) else { return Ok(()) };
        let prompts = turns.iter().filter(|turn| turn.by_user).count();
        if (prompts < 2 && !self.request.ended) || prompts == turns.len() {
            return Ok(());
        }
        let (decided, quoted): (Vec<_>, Vec<_>) = self.decided(heard)?.into_iter().unzip();
        let must_say = self.request.ended || !decided.is_empty();
        let Some(asked) =
            asked(turns, heard).or_else(|| opening(turns, heard).filter(|_| must_say))
        else {
            return Ok(());
        };
        // Many conversations open alike, so one without a name is known by its request.
        let opening = json!([first.at, first.text, asked]).to_string();
        let name = fingerprint(self.request.thread.as_ref().unwrap_or(&opening));
        let replies = turns.iter().rev().filter(|turn| !turn.by_user);
        let found = replies.clone().find_map(|reply| wording::finding(&reply.text)).map(one_line);
        let lines = [
            ("Asked", Some(asked)),
            ("Found", found),
            (DECIDED, Some(decided.join(SEPARATOR))),
            ("Left open", left_open(turns)),
        ];
        let lines = lines.into_iter().filter_map(|(heading, words)| {
            Some(format!("{heading}: {}", words.filter(|words| !words.is_empty())?))
        });

        let caller = &self.space.caller;
        let began = first.at.map_or_else(|| caller.now(), |at| at.start(caller.now().time_zone()));
        let draft = Draft {
            kind: Some(Kind::Episode),
            source: Some(Source::Inferred),
            key: Some(
                self.space.read(|tx| last_time::key(tx, caller, &name[..12], began.timestamp()))?,
            ),
            at: last.at,
            ..Draft::new(lines.collect::<Vec<_>>().join("\n"))
        };
        let stored = self.store(vec![draft], Words::Others)?.pop();
        let Some(episode) = stored.map(|one| one.memory.id).filter(|_| !self.request.dry_run)
        else {
            return Ok(());
        };
        self.space.write(|commit| {
            let mut decisions = quoted.into_iter().flatten();
            decisions.try_for_each(|decision| commit.submit(Quote { episode, decision }))
        })
    }

    /// The latest decisions, less those that were taken back or that the gate held. Each comes with
    /// the memory that has its words, unless a language model chose others.
    fn decided(&self, heard: &[Heard]) -> Result<Vec<(String, Option<Id>)>> {
        let mut decided = Vec::new();
        self.space.read(|tx| {
            for one in heard.iter().rev().filter(|one| one.is_decision) {
                let memory: Memory = self.space.caller.compose(one.draft.clone());
                let stored = tx.memories_by_digest(memory.project.as_deref(), &memory.digest())?;
                let active = stored.iter().find(|one| one.memory.status == Status::Active);
                let stands = active.is_some() || (stored.is_empty() && !one.was_learnt);
                let decision = (recap::quotation(&memory.text), active.map(|one| one.memory.id));
                if stands && decided.len() < MOST_DECISIONS && !decided.contains(&decision) {
                    decided.insert(0, decision);
                }
            }
            Ok(decided)
        })
    }
}

/// The user's own sentences, each with its turn.
fn own_sentences(turns: &[Turn]) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let prompts = turns.iter().enumerate().filter(|(_, turn)| turn.by_user);
    let said = prompts.filter(|(_, turn)| {
        !wording::is_small_talk(&turn.text) && !wording::asks_to_resume(&turn.text)
    });
    said.map(|(place, turn)| (place, wording::own_sentences(&turn.text)))
}

/// The first request.
fn asked(turns: &[Turn], heard: &[Heard]) -> Option<String> {
    own_sentences(turns).find_map(|(turn, sentences)| {
        let place = sentences.iter().position(|sentence| wording::is_request(sentence))?;
        let is_pointer = sentences[place].split_whitespace().count() <= POINTER_WORDS;
        let words = sentences[place.saturating_sub(usize::from(is_pointer))..=place].join(" ");
        without_what_lasts(words, turn, heard)
    })
}

/// How the conversation began, where nothing in it reads as a request.
fn opening(turns: &[Turn], heard: &[Heard]) -> Option<String> {
    own_sentences(turns)
        .find_map(|(turn, sentences)| without_what_lasts((*sentences.first()?).into(), turn, heard))
}

/// A fact has a memory of its own, which can change or be erased; a copy here could do neither.
fn without_what_lasts(mut words: String, turn: usize, heard: &[Heard]) -> Option<String> {
    for one in heard.iter().filter(|one| one.turn == turn) {
        words = words.replace(&one.draft.text, "…");
    }
    words.contains(char::is_alphanumeric).then(|| one_line(&words))
}

/// What the last exchange says is yet to be done, or else the question with which the agent ended.
fn left_open(turns: &[Turn]) -> Option<String> {
    let sentences = |turn: &'_ Turn| -> Vec<String> {
        let sentences = match turn.by_user {
            true => wording::own_sentences(&turn.text),
            false => text::sentences(&turn.text).collect(),
        };
        sentences.into_iter().map(one_line).collect()
    };
    let last: Vec<_> = turns[turns.len().saturating_sub(3)..].iter().flat_map(sentences).collect();
    let open = last
        .iter()
        .filter(|sentence| wording::is_left_open(sentence))
        .max_by_key(|sentence| sentence.len());
    open.or(last.last().filter(|sentence| sentence.ends_with('?'))).cloned()
}
