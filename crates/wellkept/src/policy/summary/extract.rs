//! The summary that needs no model: whole sentences of the episodes, each with its day. Pure.
//!
//! Decisions, reasons and open problems are always kept. The other sentences compete for a fixed
//! room, which goes to those that add the most words not seen yet.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
    sync::LazyLock,
};

use jiff::civil::Date;
use regex::Regex;

use crate::{
    domain::Memory,
    language::{text, tokeniser},
};

/// The room for sentences that are not essential.
pub(crate) const BACKGROUND_BYTES: usize = 2 << 10;

/// Of the background in new episodes, one part in this many is kept.
const REDUCTION: usize = 3;

/// A background sentence is cut to this length, so that one cannot take all the room.
const SENTENCE_BYTES: usize = 300;

/// Shorter words are mostly grammar, and say nothing of what a sentence adds.
const SHORTEST_WORD: usize = 4;

/// The English signs of a decision, a reason or an open problem, in lower case.
static ESSENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let signs = "decid(?:e|ed|es|ing)|decisions?|chose|chosen|agreed|settled on|opted|went with|\
        going with|will use|switch(?:ed|ing) to|instead of|rejected|ruled out|approved|\
        because|reasons?|why|so that|due to|root cause|caused by|\
        unresolved|unsolved|unanswered|undecided|unclear|unknown|outstanding|pending|\
        open (?:problem|question|issue|item|bug)s?|(?:still|remains?) (?:open|broken|fail[a-z]*|\
        needs?|not|to|waiting)|not yet|todo|tbd|blocked|blocker|waiting (?:for|on)|follow[- ]up";
    Regex::new(&format!(r"(?-u)\b(?:{signs})\b|\b(?:open|problem):")).expect("the pattern is valid")
});

struct Line {
    text: String,
    essential: bool,
}

/// Condenses `episodes`, oldest first, together with the summary that went before them.
pub(crate) fn summarise(earlier: Option<&str>, episodes: &[Memory]) -> String {
    let mut lines: Vec<_> = earlier.into_iter().flat_map(earlier_lines).collect();
    let earlier_room = background_bytes(&lines);
    lines.extend(episodes.iter().flat_map(episode_lines));
    let new_room = (background_bytes(&lines) - earlier_room).div_ceil(REDUCTION);
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.text.clone()));

    let kept = choose(&lines, (earlier_room + new_room).min(BACKGROUND_BYTES - SENTENCE_BYTES));
    let kept = lines.iter().zip(kept).filter(|(_, kept)| *kept);
    kept.map(|(line, _)| line.text.as_str()).collect::<Vec<_>>().join("\n")
}

/// How much of a summary an episode's essential sentences take.
pub(crate) fn essential_bytes(episode: &Memory) -> usize {
    let essential = episode_lines(episode).into_iter().filter(|line| line.essential);
    essential.map(|line| line.text.len() + 1).sum()
}

/// How much of a summary can never give way to newer episodes.
pub(crate) fn settled_bytes(summary: &str) -> usize {
    earlier_lines(summary).filter(|line| line.essential).map(|line| line.text.len() + 1).sum()
}

fn background_bytes(lines: &[Line]) -> usize {
    lines.iter().filter(|line| !line.essential).map(|line| line.text.len()).sum()
}

fn is_essential(sentence: &str) -> bool {
    ESSENTIAL.is_match(&sentence.to_ascii_lowercase())
}

/// A line that does not begin with a day was written by another summariser, and stays as it is.
fn earlier_lines(summary: &str) -> impl Iterator<Item = Line> {
    summary.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let day = line.split([' ', ':']).next().unwrap_or_default();
        Line {
            text: line.to_owned(),
            essential: day.parse::<Date>().is_err() || is_essential(line),
        }
    })
}

fn episode_lines(episode: &Memory) -> Vec<Line> {
    let day = episode.said().date();
    let lead = episode.speaker.as_ref().map_or(day.to_string(), |name| format!("{day} {name}"));
    let line = |text: &str, essential| {
        let words: Vec<_> = text.split_whitespace().collect();
        Line { text: format!("{lead}: {}", words.join(" ")), essential }
    };
    // Whoever gave a reason was recording a decision, whatever its words.
    if let Some(why) = &episode.why {
        return vec![line(&format!("{} Why: {why}", episode.text), true)];
    }
    let mut lines: Vec<Line> = Vec::new();
    let mut sentences = text::sentences(&episode.text).peekable();
    while let Some(sentence) = sentences.next() {
        if !is_essential(sentence) {
            lines.push(line(&text::shorten(sentence, SENTENCE_BYTES), false));
            continue;
        }
        // A reason often follows its decision with no word to announce it.
        let sequel = sentences.next_if(|next| !is_essential(next)).unwrap_or_default();
        lines.push(line(&format!("{sentence} {sequel}"), true));
    }
    lines
}

/// Which lines stay: the essential ones, and background until `room` is spent.
fn choose(lines: &[Line], room: usize) -> Vec<bool> {
    let words: Vec<_> = lines.iter().map(|line| words(&line.text)).collect();
    let mut kept: Vec<_> = lines.iter().map(|line| line.essential).collect();
    let mut covered: HashSet<&String> =
        words.iter().zip(&kept).filter(|(_, kept)| **kept).flat_map(|(words, _)| words).collect();

    // What a line adds only ever falls, so only the best one has to be counted again.
    let mut queue: BinaryHeap<_> =
        (0..lines.len()).filter(|at| !kept[*at]).map(|at| (words[at].len(), Reverse(at))).collect();
    let mut spent = 0;
    while spent < room
        && let Some((promised, Reverse(at))) = queue.pop()
    {
        let adds = words[at].iter().filter(|word| !covered.contains(word)).count();
        if adds < promised {
            queue.push((adds, Reverse(at)));
        } else if adds > 0 || !kept.contains(&true) {
            kept[at] = true;
            covered.extend(&words[at]);
            spent += lines[at].text.len() + 1;
        }
    }
    kept
}

fn words(line: &str) -> HashSet<String> {
    let words =
        tokeniser::alphanumeric_runs(line).filter(|run| run.starts_with(char::is_alphabetic));
    words.filter(|word| word.len() >= SHORTEST_WORD).map(str::to_lowercase).collect()
}
