//! Judging what imports, earlier releases and writes without a judge have left.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use super::compare;
use crate::{
    commit::Effect,
    domain::{Memory, Result},
    features::{Context, encode},
    search::index::Progress,
};

/// What [`catch_up`] did.
#[derive(Default)]
pub(crate) struct CaughtUp {
    pub(crate) judged: usize,
    /// The memories that were superseded or merged.
    pub(crate) retired: Vec<Memory>,
    pub(crate) marked: usize,
    /// How many still wait.
    pub(crate) left: usize,
    pub(crate) warnings: Vec<String>,
}

impl CaughtUp {
    pub(super) fn count(&mut self, effect: Effect) {
        match effect {
            Effect::Marked(_) => self.marked += 1,
            Effect::Superseded(record) | Effect::Folded { folded: record, .. } => {
                self.retired.push(record.memory);
            }
        }
    }
}

/// How many claims wait for the judge. Without one, none does.
pub(crate) fn waiting(cx: &Context) -> Result<usize> {
    cx.services.judge.as_ref().map_or(Ok(0), |_| cx.read(|tx| tx.count_unjudged()))
}

/// Judges the claims that wait, in the order in which they were said, for about as long as
/// `patience`. Each meets the neighbours that it would have met, had it been judged at the time.
pub(crate) fn catch_up(
    cx: &Context,
    patience: Duration,
    progress: Progress<'_>,
) -> Result<CaughtUp> {
    let Some(judge) = &cx.services.judge else { return Ok(CaughtUp::default()) };
    let mut queue = cx.read(|tx| tx.unjudged())?;
    let mut report = CaughtUp { left: queue.len(), ..CaughtUp::default() };
    if let Err(error) = judge.prepare() {
        report.warnings.push(format!("nothing was judged: {error}"));
    }
    if queue.is_empty() || !report.warnings.is_empty() {
        return Ok(report);
    }
    encode::missing(cx, &|_, _| {})?;
    let mut said = HashMap::new();
    cx.index().view()?.read(&queue, |card| _ = said.insert(card.seq, card.facts.at))?;
    queue.sort_by_cached_key(|seq| (said.get(seq), *seq));
    let (mut unmet, began): (HashSet<_>, _) = (queue.iter().copied().collect(), Instant::now());
    for (done, &seq) in queue.iter().enumerate() {
        if done > 0 && began.elapsed() > patience {
            break;
        }
        progress(done, queue.len());
        let compared = compare(cx, seq, |other| !unmet.contains(&other))?;
        if let Some(error) = compared.put_off {
            report.warnings.push(format!("the judge stopped: {error}"));
            break;
        }
        unmet.remove(&seq);
        compared.effects.into_iter().for_each(|effect| report.count(effect));
    }
    report.left = waiting(cx)?;
    report.judged = queue.len().saturating_sub(report.left);
    Ok(report)
}
