//! The team's memory beside the person's own: what it repeats, and where the two disagree.
//!
//! Neither is ever changed for the other. One is marked, with the words of the likelier.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use super::{Layer, file, mirror};
use crate::{
    domain::{
        Id, Memory, Result, Status, Warning, WarningCode,
        model::{Judge, Relation},
    },
    features::{Context, encode},
    language::tokeniser,
    policy::{authority::Authority, merge},
    search::{
        self,
        index::{self, Class},
    },
    store::{Mark, Record, Selection, Seq, Tx},
};

/// What has not been compared by then is left for the next time.
const PATIENCE: Duration = Duration::from_secs(10);

impl Layer {
    /// Those of its memories that the person has already.
    pub(crate) fn repeated(&self, own: &Context) -> Result<HashSet<Seq>> {
        let mut records = Vec::new();
        self.space.read(|tx| {
            tx.visit(Selection::default(), |_, record| {
                records.push(record);
                Ok(())
            })
        })?;
        own.read(|tx| {
            let mut repeated = HashSet::new();
            for Record { seq, memory } in records {
                repeated.extend(repeats(tx, own, &memory)?.then_some(seq));
            }
            Ok(repeated)
        })
    }

    /// Marks a memory of either side if the other has a likelier one.
    pub(crate) fn mark(&self, own: &Context, memory: &mut Memory) -> Result<()> {
        if memory.shared || memory.outdated_by().is_some() || !memory.kind.is_claim() {
            return Ok(());
        }
        let other_side = if memory.team.is_some() { own } else { &self.space };
        let verdicts =
            self.space.read(|tx| tx.marks(Mark::Differs, own.caller.now().timestamp()))?;
        let opening = format!("{} ", memory.revision_id);
        let likelier = other_side.read(|tx| {
            for likelier in verdicts.keys().filter_map(|mark| mark.strip_prefix(&opening)) {
                let Some((id, revision)) = likelier.split_once(' ') else { continue };
                let found = tx.memory_by_id(id.parse()?)?.map(|record| record.memory);
                if let Some(found) =
                    found.filter(|one| one.revision_id.as_str() == revision && is_in_use(own, one))
                {
                    return Ok(Some(found));
                }
            }
            let holder =
                key_holder(tx, own, memory)?.filter(|other| !merge::same_value(other, memory));
            Ok(holder.filter(|other| is_likelier(other, memory)))
        })?;
        if let Some(other) = likelier {
            let whose = if other.team.is_some() { "the team's" } else { "the user's own" };
            let message = format!("{whose} {} says otherwise: {}", other.id, other.heading());
            memory.warnings.push(Warning {
                other: Some(other.id),
                ..Warning::new(WarningCode::Outdated, message)
            });
        }
        Ok(())
    }

    /// Encodes what has no vectors yet.
    pub(crate) fn encode(&self) -> Result<()> {
        let seqs = self.seqs(|class| class.model.is_none())?;
        if !seqs.is_empty() && self.space.services.encoder.is_some() {
            encode::written(&mirror::writer(&self.space), &seqs);
        }
        Ok(())
    }

    /// Its memories of some classes.
    fn seqs(&self, wanted: impl Fn(&Class) -> bool) -> Result<Vec<Seq>> {
        index::retrying(|| {
            let mut seqs = Vec::new();
            self.space.index().view()?.each_card(&wanted, |card| seqs.push(card.seq)).map(|()| seqs)
        })
    }

    /// Compares what is new on either side with its neighbours on the other.
    pub(crate) fn compare(&self, own: &Context) -> Result<()> {
        let now = own.caller.now().timestamp();
        let (fresh, compared) =
            self.space.read(|tx| Ok((tx.unjudged()?, tx.marks(Mark::Compared, now)?)))?;
        let since = compared.keys().find_map(|change| change.parse().ok());
        let (changed, change) = own.read(|tx| {
            let changed = since.map(|since| tx.changed_cards(since, 0..=Seq::MAX)).transpose()?;
            Ok((changed.unwrap_or_default(), tx.change))
        })?;
        if fresh.is_empty() && changed.is_empty() && since.is_some() {
            return Ok(());
        }
        self.encode()?;
        let (teams, project) = (self.seqs(|_| true)?, own.caller.project().map(tokeniser::hash));
        let near = |among: &Context, of: &Context, seq| {
            index::retrying(|| {
                let Some(card) = of.index().view()?.card(seq)? else { return Ok(Vec::new()) };
                let near =
                    search::neighbours(&among.index().view()?, &card, project, now, |_| true)?;
                Ok(near.into_iter().map(|one| one.seq).collect::<Vec<Seq>>())
            })
        };
        // After a large import it is quicker to start from the team's side.
        let (subjects, changed) = match changed.len() > teams.len() {
            true => (teams, Vec::new()),
            false => (fresh, changed),
        };
        let judge = own.services.judge.as_deref();
        let (began, mut done, mut verdicts) = (Instant::now(), Vec::new(), Vec::new());
        for &team in subjects.iter().take_while(|_| began.elapsed() < PATIENCE) {
            verdicts.extend(self.against_original(own, team)?);
            for seq in near(own, &self.space, team)? {
                verdicts.extend(self.judge(own, judge, team, seq)?);
            }
            done.push(team);
        }
        for seq in changed {
            for team in near(&self.space, own, seq)? {
                verdicts.extend(self.judge(own, judge, team, seq)?);
            }
        }
        self.space.store().best_effort(|tx| {
            tx.put_marks(Mark::Differs, verdicts, now)?;
            if judge.is_none_or(Judge::is_ready) {
                done.into_iter().try_for_each(|seq| tx.set_judged(seq, i64::MAX))?;
                tx.clear_marks(Mark::Compared)?;
                tx.put_marks(Mark::Compared, [change.to_string()], now)?;
            }
            Ok(())
        });
        Ok(())
    }

    /// The verdict on a file that says something else than the memory which it was shared from. If the
    /// memory never said that, the team has changed it since.
    fn against_original(&self, own: &Context, team: Seq) -> Result<Option<String>> {
        let Some(Record { memory: team, .. }) = self.space.read(|tx| tx.memory(team))? else {
            return Ok(None);
        };
        let Some(id) = team.team.as_deref().and_then(file::shared_from) else { return Ok(None) };
        own.read(|tx| {
            let Some(Record { seq, memory }) = tx.memory_by_id(id)? else { return Ok(None) };
            let is_changed =
                memory.digest() != team.digest() && tx.versions_like(seq, &team, false)?.is_empty();
            Ok(is_changed.then(|| verdict(&memory, &team)))
        })
    }

    fn judge(
        &self,
        own: &Context,
        judge: Option<&dyn Judge>,
        team: Seq,
        seq: Seq,
    ) -> Result<Option<String>> {
        let Some(judge) = judge.filter(|judge| judge.is_ready()) else { return Ok(None) };
        let pair = self.space.read(|tx| tx.memory(team))?.zip(own.read(|tx| tx.memory(seq))?);
        let Some((Record { memory: team, .. }, Record { memory: ours, seq })) = pair else {
            return Ok(None);
        };
        if team.digest() == ours.digest() || !is_in_use(own, &ours) {
            return Ok(None);
        }
        if team.team.as_deref().and_then(file::shared_from) == Some(ours.id) {
            let was_said = !own.read(|tx| tx.versions_like(seq, &team, false))?.is_empty();
            return Ok(was_said.then(|| verdict(&team, &ours)));
        }
        let (newer, older) =
            if ours.last_said() > team.at { (&ours, &team) } else { (&team, &ours) };
        let differs = matches!(
            judge.compare(&newer.text, &[&older.text])?[..],
            [Relation::Replaces | Relation::MayReplace]
        );
        Ok(differs.then(|| {
            if is_likelier(&ours, &team) { verdict(&team, &ours) } else { verdict(&ours, &team) }
        }))
    }
}

/// Whether one of the team's memories adds nothing to the person's own, as after they have shared it.
pub(super) fn repeats(tx: &mut Tx<'_>, own: &Context, team: &Memory) -> Result<bool> {
    let mut twins = tx.memories_by_digest(None, &team.digest())?;
    twins.extend(tx.memories_by_digest(own.caller.project(), &team.digest())?);
    Ok(twins.iter().map(|twin| &twin.memory).any(|twin| {
        is_in_use(own, twin)
            && (twin.is_standing() || !team.is_standing())
            && merge::same_value(twin, team)
            && twin.why.is_some() >= team.why.is_some()
    }))
}

fn verdict(marked: &Memory, likelier: &Memory) -> String {
    let ids: [Id; 3] = [marked.revision_id, likelier.id, likelier.revision_id];
    ids.map(String::from).join(" ")
}

/// The person's own word comes before the team's, and the team's before an agent's.
fn is_likelier(one: &Memory, other: &Memory) -> bool {
    match one.team {
        Some(_) => !Authority::of(other).is_protected(),
        None => Authority::of(one).is_protected(),
    }
}

fn is_in_use(own: &Context, memory: &Memory) -> bool {
    memory.status == Status::Active
        && !memory.is_expired(own.caller.now().timestamp())
        && own.caller.is_in_project_of(memory)
}

/// The memory that has the key of `memory` in the caller's project, or else in none.
fn key_holder(tx: &mut Tx<'_>, own: &Context, memory: &Memory) -> Result<Option<Memory>> {
    let Some(slot) = memory.slot() else { return Ok(None) };
    let holder =
        tx.memory_by_slot(own.caller.project(), &slot)?.or(tx.memory_by_slot(None, &slot)?);
    Ok(holder.map(|record| record.memory).filter(|holder| is_in_use(own, holder)))
}
