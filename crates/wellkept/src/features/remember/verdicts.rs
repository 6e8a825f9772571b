//! Telling a writer what the judge made of its write.

use super::Remembered;
use crate::{
    commit::Effect,
    domain::{Outcome, Status},
    features::{
        Context,
        judge::{self, Compared},
        present::present_written,
        usage,
    },
    store::Record,
};

/// Puts what was `compared` into the reply, and returns the memory that now stands for `written`.
pub(super) fn report(
    cx: &Context,
    written: Record,
    Compared { effects, mut related, put_off }: Compared,
    reply: &mut Remembered,
) -> Record {
    let mut standing = written;
    for effect in effects {
        match effect {
            Effect::Superseded(old) if old.seq == standing.seq => {
                reply.advice.extend(old.memory.superseded_by.map(|successor| {
                    format!(
                        "{successor} was said later and takes its place, so this is kept as an \
                         earlier value. Restore it if both hold."
                    )
                }));
            }
            Effect::Superseded(old) => reply.supersedes.push(present_written(cx, old)),
            Effect::Folded { kept, folded } if folded.seq == standing.seq => {
                usage::count_rewording(cx, &folded.memory, &kept.memory);
                reply.advice.push(format!(
                    "It restates {}, and was merged into that. If it says something else, restore {}.",
                    kept.memory.id, folded.memory.id
                ));
                reply.outcome =
                    if folded.memory.version > 1 { reply.outcome } else { Outcome::Unchanged };
                standing = *kept;
            }
            Effect::Folded { folded, .. } => {
                usage::count_rewording(cx, &standing.memory, &folded.memory);
                let id = folded.memory.id;
                reply.advice.push(format!(
                    "{id} said the same, and was merged into this. If not, restore {id}."
                ));
            }
            Effect::Marked(marked) if related.iter().all(|other| other.seq != marked.seq) => {
                related.extend(Some(marked).filter(|one| cx.caller.is_in_project_of(&one.memory)));
            }
            Effect::Marked(_) => {}
        }
    }
    let fresh =
        |record: Record| cx.read(|tx| tx.memory(record.seq)).ok().flatten().unwrap_or(record);
    related.retain(|other| other.seq != standing.seq);
    let related = related.into_iter().map(fresh).filter(|one| one.memory.status == Status::Active);
    reply.related = related.map(|other| present_written(cx, other)).collect();
    reply.warnings.extend(put_off.as_ref().map(judge::put_off));
    fresh(standing)
}
