//! Showing a person what a repository's memory says, and accepting it.

use serde::{Deserialize, Serialize};

use super::{Layer, Spaces, TeamFolder};
use crate::{
    commit::SetTrust,
    domain::{Error, Memory, Result, Status, TEAM_FOLDER, Writer},
    features::{Context, anchors, present::present},
    language::{guard, text},
    store::{Mark, Selection},
};

/// A notice quotes this many of the rules that wait.
const MOST_QUOTED: usize = 3;

/// The team's memory in a checkout, and how far the person has accepted it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Team {
    /// The person trusts the repository, so a new fact is in use at once.
    pub trusted: bool,
    /// What is in use.
    pub memories: Vec<Memory>,
    /// What is not until the person accepts it. Only a person is shown these.
    pub waiting: Vec<Memory>,
    /// Why some files are not read, or not as they were meant.
    pub failures: Vec<String>,
    /// Stands for the folder as it is now.
    pub version: String,
}

/// What [`Space::trust`](crate::Space::trust) is to do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrustRequest {
    /// The `version` that the person was shown. If the folder has changed since, nothing is accepted.
    pub if_version: Option<String>,
    /// End the trust instead.
    pub revoke: bool,
}

pub(crate) fn load(cx: &Context, folder: &TeamFolder) -> Result<()> {
    Layer::load(cx, folder).map(drop)
}

pub(crate) fn team(cx: &Context) -> Result<Team> {
    let Some(layer) = Layer::of(cx)? else { return Ok(Team::default()) };
    layer.compare(cx)?;
    let mut all = layer.memories()?;
    all.retain(|memory| cx.caller.may_see(memory));
    all.iter_mut().try_for_each(|memory| layer.mark(cx, memory))?;
    anchors::check(cx, &mut all);
    let (memories, waiting) = all.into_iter().partition(|memory| memory.status == Status::Active);
    let trusted = cx.read(|tx| tx.trust(&layer.repository))?.is_trusted;
    let (failures, version) = (layer.failures(cx)?, layer.version()?.unwrap_or_default());
    Ok(Team { trusted, memories, waiting, failures, version })
}

pub(crate) fn trust(cx: &Context, request: &TrustRequest) -> Result<()> {
    cx.caller.require_person("trust a repository")?;
    let layer = Layer::of(cx)?.ok_or_else(|| {
        Error::not_found(format!("there is no team memory here; it is in a repository's {TEAM_FOLDER} folder, which `wellkept share` makes"))
    })?;
    let memories = layer.memories()?;
    let digests = memories.iter().filter_map(|memory| memory.reference.clone()).collect();
    if request.if_version.is_some() && request.if_version != layer.version()? {
        return Err(Error::conflict("the folder has changed since you saw it; look again"));
    }
    let digests = (!request.revoke).then_some(digests);
    cx.write(|commit| commit.submit(SetTrust { repository: &layer.repository, digests }))?;
    layer.follow_trust(cx, memories)
}

/// What a person should be told of the team's memory as a conversation begins.
pub(crate) fn notices(cx: &Context) -> Result<Vec<String>> {
    let Some(layer) = Spaces::of(cx).team else { return Ok(Vec::new()) };
    let (waiting, mut notices) = (layer.waiting()?, Vec::new());
    let count = waiting.len();
    if count > 0 && cx.read(|tx| tx.trust(&layer.repository))?.is_trusted {
        let quote = |memory: &Memory| {
            format!("“{}”", text::printable(&text::shorten(&memory.text, 200)).replace('\n', " "))
        };
        let quotes: Vec<_> = waiting.iter().take(MOST_QUOTED).map(quote).collect();
        let more = count
            .checked_sub(MOST_QUOTED)
            .filter(|more| *more > 0)
            .map(|more| format!(" and {more} more"));
        notices.push(format!(
            "Wellkept: new or changed in {TEAM_FOLDER}, and not in force until you run `wellkept trust`: {}{}.",
            quotes.join(", "),
            more.unwrap_or_default()
        ));
    } else if count > 0 {
        notices.push(format!("Wellkept: this repository has team memory in {TEAM_FOLDER}; `wellkept trust` shows it and puts it into use."));
    }
    if !layer.failures(cx)?.is_empty() {
        notices.push(format!(
            "Wellkept: a file in {TEAM_FOLDER} cannot be read; run `wellkept verify`."
        ));
    }
    Ok(notices)
}

impl Layer {
    /// All that it has, in use or not, by file.
    pub(crate) fn memories(&self) -> Result<Vec<Memory>> {
        self.select(None)
    }

    pub(crate) fn waiting(&self) -> Result<Vec<Memory>> {
        self.select(Some(Status::Pending))
    }

    fn select(&self, status: Option<Status>) -> Result<Vec<Memory>> {
        let (caller, mut memories) = (&self.space.caller, Vec::new());
        self.space.read(|tx| {
            tx.visit(Selection { status, ..Selection::default() }, |tx, record| {
                present(tx, caller, record).map(|memory| memories.push(memory))
            })
        })?;
        memories.sort_by(|one, other| one.team.cmp(&other.team));
        Ok(memories)
    }

    /// A file's name is a stranger's text, so an agent is not given one that steers.
    pub(crate) fn failures(&self, cx: &Context) -> Result<Vec<String>> {
        let failures = self.space.read(|tx| tx.marks(Mark::Unread, cx.caller.now().timestamp()))?;
        let told = |failure: String| match guard::steers(&failure)
            && cx.caller.writer() == Writer::Agent
        {
            true => format!("a file in {TEAM_FOLDER} cannot be read"),
            false => failure,
        };
        Ok(failures.into_keys().map(told).collect())
    }
}
