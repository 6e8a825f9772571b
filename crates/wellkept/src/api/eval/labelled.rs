//! Measures a labelled set: one case a line, each with its memories and its questions.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::Write,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Options, Scratch, at_line,
    scores::{Marks, Scores, share},
};
use crate::{
    api::{EngineBuilder, Space},
    domain::{Clock, Draft, Error, Moment, Result},
    features::recall::DEFAULT_LIMIT,
    language::text,
    search::ranking::{Baseline, Query, Search, Signal},
    store::Seq,
};

/// Conversations are counted among this many hits. Asking for no more than this does not change
/// the order of the first.
const HITS_FOR_THREADS: usize = 40;
const THREADS: usize = 5;

/// The result of a labelled set.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// How many hits counted.
    pub limit: usize,
    /// For all the questions.
    #[serde(flatten)]
    pub overall: Scores,
    /// For each category that the questions name.
    pub categories: BTreeMap<String, Scores>,
    /// The questions that were not answered in full, or should not have been at all.
    pub misses: Vec<Miss>,
    /// What may have lowered the scores, such as a missing model.
    pub warnings: BTreeSet<String>,
}

/// A question that was answered wrongly.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The name of its case.
    pub case: String,
    /// What was asked.
    pub query: String,
    /// The relevant memories that were not returned, each as `ref: text`.
    pub missing: Vec<String>,
    /// What was returned, in the same form.
    pub returned: Vec<String>,
}

#[derive(Deserialize)]
struct Case {
    case: Option<String>,
    memories: Vec<Draft>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    at: Option<Moment>,
    project: Option<String>,
    relevant: BTreeSet<String>,
    category: Option<String>,
}

pub(super) fn measure(
    engine: &EngineBuilder,
    lines: impl Iterator<Item = Result<(usize, String)>>,
    options: &mut Options<'_>,
) -> Result<Measurement> {
    let limit = options.limit.unwrap_or(DEFAULT_LIMIT);
    if limit == 0 {
        return Err(Error::invalid("the limit must be at least 1"));
    }
    let mut run =
        Run { options, limit, marks: Vec::new(), misses: Vec::new(), warnings: BTreeSet::new() };
    for line in lines {
        let (number, line) = line?;
        text::parse_json(&line)
            .and_then(|case| run.case(engine, number, case))
            .map_err(|error| at_line(number, error))?;
    }
    let Run { marks, misses, warnings, .. } = run;
    let scores = |category: &String| {
        Scores::of(
            marks.iter().filter(|(of, _)| of.as_ref() == Some(category)).map(|(_, marks)| marks),
        )
    };
    let names: BTreeSet<_> = marks.iter().filter_map(|(category, _)| category.as_ref()).collect();
    let categories = names.into_iter().map(|name| (name.clone(), scores(name))).collect();
    Ok(Measurement {
        limit,
        overall: Scores::of(marks.iter().map(|(_, marks)| marks)),
        categories,
        misses,
        warnings,
    })
}

struct Run<'a, 'o> {
    options: &'a mut Options<'o>,
    limit: usize,
    marks: Vec<(Option<String>, Marks)>,
    misses: Vec<Miss>,
    warnings: BTreeSet<String>,
}

impl Run<'_, '_> {
    fn case(&mut self, engine: &EngineBuilder, number: usize, case: Case) -> Result<()> {
        let name = case.case.unwrap_or_else(|| format!("line {number}"));
        let drafts: HashMap<&str, &Draft> = case
            .memories
            .iter()
            .filter_map(|draft| Some((draft.reference.as_deref()?, draft)))
            .collect();
        let mut labels = case.questions.iter().flat_map(|question| &question.relevant);
        if let Some(unknown) = labels.find(|label| !drafts.contains_key(label.as_str())) {
            return Err(Error::invalid(format!(
                "`relevant` names {unknown:?}, which is no memory's `ref`"
            )));
        }
        let progress = self.options.progress.unwrap_or(&|_, _, _| {});

        let scratch = Scratch::new(engine.clone())?;
        let mut import = scratch.space.import(false)?;
        for (draft, place) in case.memories.iter().zip(1..) {
            import.add(format!("memory {place}"), Ok(draft.clone()), None)?;
        }
        let step = format!("{name}: encoding");
        let imported = import.finish(&|done, total| progress(&step, done, total))?;
        self.warnings.extend(imported.warnings);
        self.warnings.extend(
            imported
                .failed
                .iter()
                .map(|failed| format!("{name}, {}: {}", failed.at, failed.message)),
        );
        let judged = scratch.space.judge_backlog(Duration::MAX)?;
        self.warnings.extend(judged.warnings);
        if let held @ 1.. = imported.held + imported.kept {
            self.warnings.insert(format!(
                "{name}: the write gate sent {held} to review, where recall does not look"
            ));
        }

        for (done, question) in case.questions.iter().enumerate() {
            progress(&format!("{name}: asking"), done, case.questions.len());
            let mut space = scratch.space.clone();
            if let Some(at) = question.at {
                space = space.with_clock(Clock::fixed(at));
            }
            if let Some(project) = &question.project {
                space = space.in_project(project)?;
            }
            self.ask(&space, &name, question, &drafts)?;
        }
        Ok(())
    }

    fn ask(
        &mut self,
        space: &Space,
        case: &str,
        question: &Question,
        drafts: &HashMap<&str, &Draft>,
    ) -> Result<()> {
        let Options { strict, deep, .. } = *self.options;
        let limit = Some(if deep { self.limit } else { self.limit.max(HITS_FOR_THREADS) });
        let query = Query { limit, strict, deep, peek: true, ..Query::new(&question.query) };
        let recalled = space.recall(&query)?;
        self.warnings.extend(recalled.warnings);
        let hits = &recalled.hits[..recalled.hits.len().min(self.limit)];
        let returned: Vec<_> =
            hits.iter().map(|hit| hit.memory.reference.clone().unwrap_or_default()).collect();
        let relevant: Vec<_> = question.relevant.iter().cloned().collect();

        let mut threads = Vec::new();
        for thread in recalled.hits.iter().filter_map(|hit| hit.memory.thread.as_ref()) {
            if threads.len() < THREADS && !threads.contains(&thread) {
                threads.push(thread);
            }
        }
        let evidence: Vec<_> =
            relevant.iter().filter_map(|label| drafts[label.as_str()].thread.as_ref()).collect();
        let search = Search::new(vec![space.0.index()], &space.0.caller, &query);
        let baseline = |baseline| -> Result<_> {
            let Some(seqs) = search.baseline(baseline, self.limit)? else { return Ok(None) };
            Ok(share(&relevant, &references(space, seqs)?))
        };
        let marks = Marks {
            recall: share(&relevant, &returned),
            words_only: baseline(Baseline::Words)?,
            vectors_only: baseline(Baseline::Vectors)?,
            precision: share(&returned, &relevant),
            silence: relevant.is_empty().then_some(hits.is_empty()),
            threads: share(&evidence, &threads).map(|share| share == 1.0),
        };
        if marks.recall.is_some_and(|recall| recall < 1.0) || marks.silence == Some(false) {
            let missing = relevant.iter().filter(|label| !returned.contains(label));
            self.misses.push(Miss {
                case: case.to_owned(),
                query: question.query.clone(),
                missing: missing
                    .map(|label| format!("{label}: {}", drafts[label.as_str()].text))
                    .collect(),
                returned: returned
                    .iter()
                    .zip(hits)
                    .map(|(label, hit)| format!("{label}: {}", hit.memory.text))
                    .collect(),
            });
        }
        self.marks.push((question.category.clone(), marks));
        match &mut self.options.signals {
            Some(sink) => write_signals(sink, space, &search, case, question, drafts),
            None => Ok(()),
        }
    }
}

fn references(space: &Space, seqs: impl IntoIterator<Item = Seq>) -> Result<Vec<String>> {
    space.0.read(|tx| {
        seqs.into_iter()
            .map(|seq| Ok(tx.linked_memory(seq)?.memory.reference.unwrap_or_default()))
            .collect()
    })
}

fn write_signals(
    sink: &mut dyn Write,
    space: &Space,
    search: &Search<'_>,
    case: &str,
    question: &Question,
    drafts: &HashMap<&str, &Draft>,
) -> Result<()> {
    let ranked = search.find(&question.query, 1)?.ranked;
    let labels = references(space, ranked.iter().map(|entry| entry.seq))?;
    let thread = |label: &String| drafts.get(label.as_str())?.thread.as_ref();
    let values = |signal: &Signal| {
        (signal.to_string(), ranked.iter().map(|entry| entry.signals.value(*signal)).collect())
    };
    let line = json!({
        "case": case,
        "query": question.query,
        "relevant": question.relevant,
        "relevant_threads": question.relevant.iter().map(thread).collect::<Vec<_>>(),
        "candidates": labels,
        "threads": labels.iter().map(thread).collect::<Vec<_>>(),
        "signals": Signal::ALL.iter().map(values).collect::<serde_json::Map<_, _>>(),
    });
    sink.write_all(format!("{line}\n").as_bytes())
        .map_err(|cause| Error::io("cannot write the signals", cause))
}
