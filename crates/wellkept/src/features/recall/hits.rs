//! Turns ranked entries into hits: reads the memories, cuts out the passages, and orders rivals.

use std::ops::Range;

use super::{Contribution, Hit};
use crate::{
    domain::{Kind, Memory, Reason, Result},
    features::{Context, present::present_flagged},
    language::tokeniser,
    search::{
        index::{self, Facts, TextHash},
        ranking::{Ranked, Search, Signal, Signals},
    },
    store::{Access, Record, Seq, Tx},
};

/// A longer text is also given as the passage that matched, filled out to about this size.
const EXCERPT_BYTES: usize = 600;

/// The points that make a score of one half, and how many more raise its odds by a factor of e.
const MIDDLING_POINTS: f32 = 5.0;
const POINTS_PER_STEP: f32 = 3.0;

/// A hit, and where it is stored.
pub(super) struct Placed {
    pub(super) space: usize,
    pub(super) seq: Seq,
    pub(super) hit: Hit,
}

/// The first `limit` of `ranked`. Where the store suspects that one memory supersedes another,
/// the outdated one never comes first: its rival is put before it, and takes its score.
pub(super) fn read(
    spaces: &[Context],
    search: &Search<'_>,
    ranked: &[Ranked],
    limit: usize,
) -> Result<Vec<Placed>> {
    let mut placing =
        Placing { spaces, search, ranked, reading: None, seen: Vec::new(), hits: Vec::new() };
    for entry in ranked {
        placing.place(entry)?;
        if placing.hits.len() >= limit {
            break;
        }
    }
    placing.hits.truncate(limit);
    Ok(placing.hits)
}

fn admits(search: &Search<'_>, Record { memory, .. }: &Record) -> bool {
    let facts = Facts::of(memory);
    index::is_searchable(memory)
        && search.scope.admits(&facts)
        && (search.query.archived || !facts.archived)
}

fn hit(search: &Search<'_>, mut memory: Memory, entry: &Ranked) -> Hit {
    let (mut passage, mut lines) = (None, None);
    if memory.kind == Kind::File {
        let span = excerpt(&memory, entry.passage, 0);
        let line = |at: usize| memory.text[..at].matches('\n').count() + 1;
        lines = Some([line(span.start), line(span.end)]);
        memory.text = memory.text[span].to_owned();
    } else if memory.text.len() > EXCERPT_BYTES {
        passage = Some(memory.text[excerpt(&memory, entry.passage, EXCERPT_BYTES)].to_owned());
    }
    let score = rounded(1.0 / (1.0 + ((MIDDLING_POINTS - entry.points) / POINTS_PER_STEP).exp()));
    let explain = if search.query.explain { explain(&entry.signals) } else { Vec::new() };
    Hit { memory, score, passage, lines, explain }
}

struct Placing<'a> {
    spaces: &'a [Context],
    search: &'a Search<'a>,
    ranked: &'a [Ranked],
    /// Hits of one space share a transaction, since beginning one is a round trip to a server.
    reading: Option<(usize, Tx<'a>)>,
    seen: Vec<(usize, Seq, Option<TextHash>)>,
    hits: Vec<Placed>,
}

impl Placing<'_> {
    fn place(&mut self, entry: &Ranked) -> Result<()> {
        let Some((memory, rivals)) = self.read(entry)? else { return Ok(()) };
        let identity =
            (entry.space, entry.seq, entry.passage.filter(|_| memory.kind == Kind::File));
        if self.seen.contains(&identity) {
            return Ok(());
        }
        self.seen.push(identity);
        for seq in rivals.into_iter().rev() {
            let own =
                self.ranked.iter().find(|other| (other.space, other.seq) == (entry.space, seq));
            self.place(&Ranked { seq, points: entry.points, ..own.unwrap_or(entry).clone() })?;
        }
        let hit = hit(self.search, memory, entry);
        self.hits.push(Placed { space: entry.space, seq: entry.seq, hit });
        Ok(())
    }

    /// The memory and those that may supersede it, unless it has left the scope since its card was read.
    fn read(&mut self, entry: &Ranked) -> Result<Option<(Memory, Vec<Seq>)>> {
        let space = &self.spaces[entry.space];
        self.reading.take_if(|(open, _)| *open != entry.space);
        let (_, tx) = match &mut self.reading {
            Some(reading) => reading,
            none => none.insert((entry.space, space.store().begin(Access::Read)?)),
        };
        let Some(record) = tx.memory(entry.seq)?.filter(|record| admits(self.search, record))
        else {
            return Ok(None);
        };
        let flags = tx.flags_about(entry.seq)?;
        let rivals = (flags.iter())
            .filter(|flag| flag.open && flag.other == Some(entry.seq))
            .filter(|flag| matches!(flag.reason, Reason::Duplicate | Reason::Contradiction))
            .map(|flag| flag.seq);
        Ok(Some((present_flagged(tx, &space.caller, record, &flags)?, rivals.collect())))
    }
}

/// The passage with this digest, or else the first, with as much around it as fits in `room` bytes.
fn excerpt(memory: &Memory, digest: Option<TextHash>, room: usize) -> Range<usize> {
    let parts = index::parts(memory);
    let spans: Vec<_> = parts.iter().filter_map(|part| part.span.clone()).collect();
    let place = parts[..spans.len()]
        .iter()
        .position(|part| Some(tokeniser::hash(&part.text)) == digest)
        .unwrap_or(0);
    let Some(Range { mut start, mut end }) = spans.get(place).cloned() else { return 0..0 };
    end = spans[place..]
        .iter()
        .map(|span| span.end)
        .take_while(|end| end - start <= room)
        .last()
        .unwrap_or(end);
    start = spans[..place]
        .iter()
        .map(|span| span.start)
        .find(|start| end - start <= room)
        .unwrap_or(start);
    start..end
}

fn explain(signals: &Signals) -> Vec<Contribution> {
    let contribution = |&signal: &Signal| Contribution {
        signal,
        value: rounded(signals.value(signal)),
        points: rounded(signals.points(signal)),
    };
    let mut parts: Vec<_> =
        Signal::ALL.iter().map(contribution).filter(|part| part.points != 0.0).collect();
    parts.sort_by(|left, right| right.points.abs().total_cmp(&left.points.abs()));
    parts
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}
