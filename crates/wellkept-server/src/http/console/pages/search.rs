//! A search's results, with what made each score.

use maud::{Markup, html};
use wellkept::{Browse, Hit, Id, Query, Recalled, Result, Signal, Status};

use crate::http::console::{
    Visit, notice,
    rows::{self, Row, Subject},
    widgets,
};

/// All that recall gives. They are ranked at once, so that the pages can be counted and do not overlap.
const MOST_HITS: usize = 1000;

/// Some memories resemble any word by chance. Of those that have none of the query's words, only as many
/// are listed at first as an agent would be given.
const MOST_BY_MEANING: usize = 5;

pub(super) fn results(visit: &Visit, text: &str, filters: &Browse) -> Result<Markup> {
    let Recalled { mut hits, warnings, .. } = find(visit, text, filters)?;
    // The engine's count takes in what is only near in meaning or fails a filter, and leaves out what was superseded.
    let mut in_archive = 0;
    if !filters.archived && filters.as_of.is_none() {
        let archive = find(visit, text, &Browse { archived: true, ..filters.clone() })?;
        in_archive = archive.hits.iter().filter(|hit| has_words(hit)).count();
    }

    let (found, with_words) = (hits.len(), hits.iter().filter(|hit| has_words(hit)).count());
    if visit.fields.given("near").is_none() {
        let mut places = 0..;
        hits.retain(|hit| places.next() < Some(MOST_BY_MEANING) || has_words(hit));
    }
    let row = |hit: &Hit| Row {
        subject: (filters.as_of.is_none() && visit.owns(&hit.memory))
            .then(|| Subject::of(&hit.memory)),
        content: html! {
            (rows::summary(visit, &hit.memory, hit.passage.as_ref().unwrap_or(&hit.memory.text)))
            @if let Some(before) = hit.earlier.first() { p.quiet { "Was: " s { (rows::preview(&before.text)) } } }
            (explanation(hit))
        },
    };
    let rows: Vec<_> = hits[widgets::page_of(visit, hits.len())].iter().map(row).collect();
    let named = text.trim().parse::<Id>().and_then(|id| visit.space.show(id.as_str()));
    Ok(html! {
        (widgets::alerts(&warnings))
        @if let Ok(memory) = &named { p.card { "With this id: " (rows::link(visit, memory, &memory.text)) } }
        @if hits.is_empty() {
            (widgets::empty("Nothing related", html! { "No memory that passes the filters has these words or their meaning." }))
        } @else {
            h2.total { (total(with_words, hits.len() - with_words)) }
            (rows::list(visit, &rows))
            (widgets::pager(visit, hits.len(), ["Previous", "Next"]))
        }
        @if found > hits.len() {
            a href=(visit.here_with(&[("near", "all")])) { "Show " (found - hits.len()) " more, further off in meaning" }
        }
        @if found == MOST_HITS { p.quiet { "A search ends after " (MOST_HITS) " memories. Narrow it to see others." } }
        @if in_archive > 0 {
            a href=(visit.here_with(&[("show", "archived"), ("from", "")])) {
                "The archive has " (notice::memories(in_archive)) " with these words"
            }
        }
    })
}

/// What recall finds, less what fails the filters that it does not have.
fn find(visit: &Visit, text: &str, filters: &Browse) -> Result<Recalled> {
    let mut query = Query::new(text);
    (query.kind, query.archived, query.as_of) = (filters.kind, filters.archived, filters.as_of);
    (query.limit, query.explain) = (Some(MOST_HITS), true);
    // A person looking through their memory is not a sign that an agent needs it.
    query.peek = true;
    query.all_projects = filters.project.is_none();
    let mut recalled = visit.in_project(&visit.space, "project")?.recall(&query)?;
    recalled.hits.retain(|Hit { memory, explain, .. }| {
        // A task's decision is not ranked like the rest, and is no memory.
        let is_memory = !explain.is_empty() || visit.space.show(memory.id.as_str()).is_ok();
        is_memory
            && filters.project.as_ref().is_none_or(|project| *project == memory.project)
            && (!filters.archived || memory.status == Status::Archived)
            && (!filters.only_shared || memory.shared)
    });
    Ok(recalled)
}

fn has_words(hit: &Hit) -> bool {
    hit.explain.iter().any(|part| part.signal == Signal::Words && part.value > 0.0)
}

fn total(with_words: usize, by_meaning: usize) -> String {
    let near = format!("{} near in meaning", notice::counted(by_meaning, "is", "are"));
    let found = notice::counted(with_words, "memory has", "memories have");
    match (with_words, by_meaning) {
        (0, _) => format!("No memory has these words; {near}"),
        (_, 0) => format!("{found} some of these words"),
        _ => format!("{found} some of these words; {near}"),
    }
}

fn explanation(hit: &Hit) -> Markup {
    let largest = hit.explain.iter().map(|part| part.points.abs()).fold(0.0, f64::max);
    html! {
        details.score {
            summary { "Score " (format!("{:.2}", hit.score)) @if !has_words(hit) { ", by meaning only" } }
            table.bars {
                @for part in &hit.explain {
                    tr.against[part.points < 0.0] {
                        th scope="row" { (part.signal) }
                        td { (widgets::bar(part.points.abs(), largest)) }
                        td { (format!("{:+.2}", part.points)) }
                    }
                }
            }
        }
    }
}
