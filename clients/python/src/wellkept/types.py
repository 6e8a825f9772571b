"""What the API returns.

Generated from the OpenAPI document by clients/generate.py. Do not edit.
"""

from __future__ import annotations

from datetime import date, datetime
from typing import Any, Literal

# pydantic copies a default list for each instance.
# ruff: noqa: RUF012
from pydantic import Field, SkipValidation

from ._model import Model

Outcome = SkipValidation[Literal["added", "updated", "unchanged", "kept", "held"]]


Id = str


Kind = SkipValidation[
    Literal["profile", "rule", "fact", "procedure", "episode", "summary", "file", "record"]
]


Source = SkipValidation[Literal["user", "tool", "inferred", "external"]]


Trigger = SkipValidation[Literal["told", "corrected", "confirmed"]]


class Origin(Model):
    """The document that a memory was taken from."""

    uri: str
    """A path in the project, or a URL."""
    revision: str | None = None
    """The document's revision when it was read."""


AnchorKind = SkipValidation[Literal["file", "symbol", "flag", "origin", "revision"]]


class Anchor(Model):
    """Something that existed when a memory was written. If it goes or changes, the memory is stale."""

    kind: AnchorKind
    """What it is."""
    name: str
    """The path, identifier, flag or URI."""
    seen_in: str | None = None
    """The file in which it was last seen, which is where a check looks first."""
    revision: str | None = None
    """For an origin, its content hash or revision when it was read."""
    checkout: str | None = None
    """The project in whose files it was seen, if that is not the memory's own."""
    lost: bool | None = None
    """The latest check found it gone."""
    changed_to: str | None = None
    """The other hash or revision that the latest check found."""
    renamed_to: str | None = None
    """For a file that is gone, the path to which git says that it was renamed."""


Status = SkipValidation[Literal["active", "pending", "archived"]]


Hold = SkipValidation[Literal["external", "steering", "rule", "pin", "dispute", "policy"]]


Writer = SkipValidation[Literal["person", "agent"]]


class DateSpan(Model):
    """The days that a phrase such as "next week" stood for."""

    phrase: str
    """The words, as written."""
    from_: date = Field(..., alias="from")
    """The first day."""
    to: date
    """The last day, inclusive."""


WarningCode = SkipValidation[Literal["stale", "unverified", "disputed", "outdated", "untrusted"]]


class EntryWarning(Model):
    """A reason to read a memory with care."""

    code: WarningCode
    """The kind of reason."""
    message: str
    """What happened, for a reader."""
    other: Id | None = None
    """For `outdated`, the memory that is more likely to be true."""


class Entry(Model):
    """A stored memory, at one version."""

    id: Id
    """Stays the same through every change."""
    text: str
    """The knowledge itself, as written."""
    kind: Kind
    """What it holds."""
    key: str | None
    """Names a fact that has one answer."""
    source: Source
    """Where the knowledge came from."""
    title: str | None
    """A short name for the briefing's index; without one, the start of the text is used."""
    why: str | None
    """The reason behind it."""
    applies: str | None
    """When it applies."""
    trigger: Trigger | None
    tags: list[str]
    """Labels to filter by."""
    fields: dict[str, Any]
    """Values that must stay exact."""
    pinned: bool
    """Always briefed in full, and never archived by upkeep."""
    at: datetime
    """When it was said or happened."""
    utc_offset: int
    """The speaker's offset from UTC at that time, in seconds."""
    undated: bool
    """No time was given, so `at` is the time of writing."""
    said_again: datetime | None = None
    """The latest date on which it is known to have been said again."""
    expires: datetime | None
    """After this instant it is never recalled."""
    valid_from: datetime | None = None
    """From when it was true, which is when it was said."""
    valid_until: datetime | None = None
    """Until when it was true: when its successor was said, or when it expired. `None` while it is current."""
    origin: Origin | None
    anchors: list[Anchor] = Field(default=[], validate_default=True)
    """The files, symbols and flags that it names, and its origin, as they were found on disk."""
    project: str | None
    """The project that it belongs to; with none, it is seen from every project."""
    speaker: str | None
    """Who said it."""
    thread: str | None
    """The conversation that it is a turn of."""
    ref: str | None
    """The caller's own label, never interpreted."""
    path: str | None
    """Where a file is, under `/memories`."""
    replaces: Id | None
    superseded_by: Id | None = None
    duplicate_of: Id | None = None
    """The memory that says the same, and that this one was merged into."""
    condenses: list[Id] = []
    """For a summary, the episodes that it was made from. They are in the archive."""
    status: Status
    """Whether it is in use."""
    hold: Hold | None
    archived_because: str | None
    """Why it was archived."""
    archived_by: Writer | None = None
    """Who archived it; `None` if time did, by expiry or idleness."""
    writer: Writer
    """Who wrote this version."""
    approved: bool
    """A person approved what an agent or untrusted content said."""
    shared: bool
    """It comes from the tenant's shared space, not from the caller's own."""
    team: str | None = None
    """It is the team's, and this is its file in the repository."""
    version: int
    """Its place in this store's history of the memory, counted from 1."""
    revision_id: Id | None = None
    """Names this version in every store."""
    parents: list[Id] = []
    """The revisions that it was made from."""
    created: datetime
    """When it was first stored."""
    updated: datetime
    """When it last changed."""
    last_used: datetime | None
    """When it was last recalled or repeated."""
    dates: list[DateSpan]
    """The relative dates in the text, resolved against `at`."""
    warnings: list[EntryWarning]
    """Reasons to read it with care. They are worked out on reading, and not stored."""


class Remembered(Model):
    """The result of `Space::remember`."""

    outcome: Outcome
    """What became of the write."""
    memory: Entry
    """The memory that now stands; if the write was held, the one that waits."""
    supersedes: list[Entry] = Field(default=[], validate_default=True)
    """The memories that this write retired. Restoring one says for good that it still holds."""
    related: list[Entry]
    """Stored memories on the same subject. If the write corrects one, repeat it with `replaces`."""
    advice: list[str]
    """What the writer should know, and how to make the entry stronger."""
    warnings: list[str]
    """What is degraded, such as search by meaning. The write itself is safe."""


class Page(Model):
    """A page of memories, the newest first."""

    memories: list[Entry]
    """The memories."""
    next: str | None
    """If there are more, the value for `Filter::after`."""


class Values(Model):
    """The values of a field."""

    values: list[Any]
    """Each once, in the order of their arrival."""


class Renewed(Model):
    """The records that expire later now."""

    ids: list[Id]
    """Those that had expired, never do, or would do so later anyway are not among them."""


class Versions(Model):
    """Every version of a memory."""

    versions: list[Entry]
    """The oldest first."""


class Change(Model):
    """A fact, procedure, rule or profile entry that began, changed or ended."""

    at: datetime
    """When it was said, or when it expired or was forgotten."""
    before: Entry | None
    after: Entry | None


class Changes(Model):
    """Changes, the latest first."""

    changes: list[Change]
    """The changes."""


Signal = SkipValidation[
    Literal[
        "meaning",
        "words",
        "near-words",
        "together",
        "subject",
        "focus",
        "agreement",
        "period",
        "speaker",
        "recency",
        "chatter",
        "answer",
        "nearby",
        "thread",
        "thread-words",
        "news",
        "question",
        "position",
        "length",
    ]
]


class Contribution(Model):
    """One signal's part in a score."""

    signal: Signal
    """What was measured."""
    value: float
    """The measurement."""
    points: float
    """The measurement times the signal's weight. The score rises with the sum of these."""


class Earlier(Model):
    """A value that is no longer true."""

    text: str
    """What it said; of a long text, the beginning."""
    from_: datetime = Field(..., alias="from")
    """When it was said."""
    until: datetime
    """When its successor was said."""
    id: Id
    """Its memory. Of an earlier version, that is the hit's own."""


class Hit(Entry):
    """A memory that a search found."""

    score: float
    """Between 0 and 1; higher is more relevant."""
    passage: str | None = None
    """The part of a long text that matched."""
    lines: list[int] = []
    """The first and last line of a file's passage, counted from 1."""
    explain: list[Contribution] = Field(default=[], validate_default=True)
    """What made the score, the largest part first, if the query asked."""
    earlier: list[Earlier] = Field(default=[], validate_default=True)
    """Up to ten values that this one took the place of, the latest first."""


class Recalled(Model):
    """The result of `Space::recall`."""

    hits: list[Hit]
    """The best first. Empty if nothing is related."""
    more_matches: int | None = None
    """At least this many more are clearly related. `offset` gets them."""
    archived_matches: int
    """How many archived memories would be among the hits if the archive were searched."""
    waiting_matches: int | None = None
    """How many memories that have the query's words wait for a person, and so are not given."""
    warnings: list[str] = []
    """What is degraded, such as search by meaning."""


class Briefing(Model):
    """Text for an agent's context."""

    text: str
    """Whole entries only; empty if there is nothing to say, or no room to say it."""
    tokens: int
    """An estimate of its tokens, on the safe side."""
    omitted: int
    """How many memories and tasks there was no room for."""
    delivered: list[Id]
    """The memories that are given in full, and so need not be given again."""
    warnings: list[str]
    """What is degraded, such as search by meaning."""


class Injection(Model):
    """What to pass on after an `Event`."""

    text: str
    """For the agent's context; often empty."""
    tokens: int
    """An estimate of its tokens, on the safe side."""
    delivered: list[Id]
    """The memories that it gives in full."""
    notices: list[str]
    """Lines for the user, and not for the agent."""
    capture: bool
    """The settings ask for the conversation to be sent to `Space::capture` now."""
    learn: bool | None = None
    """The same for `Space::learn`."""
    warnings: list[str]
    """What is degraded, such as search by meaning."""


class Proposal(Model):
    """Something that capture found, and what became of it."""

    outcome: Outcome
    """What the gate did with it."""
    memory: Entry
    """The memory; after `held` and `kept`, the one that waits for review."""
    supersedes: list[Entry]
    """The memories whose place it has taken."""


class Captured(Model):
    """What `Space::learn` or `Space::capture` did."""

    turns: int
    """How many turns of the user and the agent there were."""
    proposals: list[Proposal]
    """What was found worth keeping, and not known before."""
    unchanged: int
    """How much of what was found was already known, waiting or turned down."""
    episodes: int
    """How many turns were newly stored as episodes."""
    masked: int
    """How many turns had a secret masked."""
    warnings: list[str]
    """What was left out or is degraded."""


class ToolReply(Model):
    """The content of a `tool_result` block."""

    content: str
    """Text for the model; never empty."""
    is_error: bool
    """The command failed, and nothing was changed."""


class FileEntry(Model):
    """A file without its text, which `Space::show` gives."""

    id: Id
    """Stays the same through edits and renames."""
    path: str
    """Where it is, under `/memories`."""
    bytes: int
    """The size of its text."""
    status: Status
    """A pending file is open to the memory tool, but not to recall."""
    updated: datetime
    """When it last changed."""


class Files(Model):
    """The memory tool's files."""

    files: list[FileEntry]
    """By path."""


class Tally(Model):
    """How many items have each status."""

    todo: int
    """Not begun."""
    doing: int
    """Begun."""
    blocked: int
    """Held up."""
    done: int
    """Claimed, but not verified."""
    verified: int
    """Verified."""
    removed: int
    """No longer in the plan."""


class TaskSummary(Model):
    """A task in a line."""

    id: Id
    """The task's id."""
    name: str
    """Its name."""
    project: str | None
    """Its project."""
    goal: str
    """The beginning of its goal."""
    items: Tally
    """How its items stand."""
    writer: Writer
    """Who started it."""
    updated: datetime
    """When it last changed."""
    closed: datetime | None
    """When it was closed."""


class Drift(Model):
    """Something that is no longer what a task recorded."""

    source: str | None
    """The source's URI; `None` for the git commit."""
    note: int | None
    """The latest note that rests on the source."""
    was: str
    """The revision, content hash or commit that was recorded."""
    now: str | None
    """What it is now; `None` for a file that is gone."""


ItemStatus = SkipValidation[Literal["todo", "doing", "blocked", "done", "verified", "removed"]]


class ItemChange(Model):
    """A change of an item's status."""

    status: ItemStatus
    """The status that the item was given."""
    evidence: str | None
    """What shows that it is finished."""
    why: str | None
    """Why it was blocked, reopened or removed."""
    writer: Writer
    """Who changed it."""
    commit: str | None
    """The git commit at that time."""
    at: datetime
    """When."""


class Item(Model):
    """One step of a task's plan."""

    number: int
    """Counts from 1."""
    text: str
    """What is to be done."""
    status: ItemStatus
    """How far it has got."""
    steps: str | None
    """The steps that an imported feature lists."""
    feature: str | None
    """Identifies the entry of `feature_list.json` that it came from."""
    changes: list[ItemChange]
    """Every change of its status, the oldest first."""


NoteKind = SkipValidation[Literal["progress", "decision", "question", "next"]]


class Note(Model):
    """Something that the next worker should know."""

    number: int
    """Counts from 1, through the notes of all kinds."""
    kind: NoteKind
    """What it records."""
    text: str
    """The note itself."""
    why: str | None
    """The reason behind a decision."""
    answer: str | None
    """What closed a question."""
    source: Origin | None
    digest: str | None
    """A hash of that document's content, if it was a file in the project."""
    writer: Writer
    """Who wrote it."""
    commit: str | None
    """The git commit at that time."""
    at: datetime
    """When it was written."""


class Task(Model):
    """The whole record of a piece of work."""

    id: Id
    """Stays the same through every change."""
    name: str
    """Unique among the open tasks of its project, whatever the case and spacing."""
    project: str | None
    """The project that it belongs to; with none, it is seen from every project."""
    goal: str
    """What it is meant to achieve."""
    setup: str | None
    """The command that gets a new worker ready. Wellkept never runs it."""
    person_verifies: bool
    """Only a person may mark an item as verified."""
    items: list[Item]
    """The plan. Items are never dropped, reordered or reworded."""
    notes: list[Note]
    """The notes, the oldest first."""
    writer: Writer
    """Who started it."""
    commit: str | None
    """The git commit at its latest change."""
    version: int
    """Counts its changes from 1."""
    created: datetime
    """When it was started."""
    updated: datetime
    """When it last changed."""
    closed: datetime | None
    """When it was closed."""
    episode: Id | None
    feature_list: str | None = None
    """The `feature_list.json` that was imported last. Only an export of the space includes it."""


class TaskReply(Model):
    """The result of `Space::task`. An action fills in the fields that it has."""

    text: str
    """The result for a model or a person to read."""
    tokens: int
    """An estimate of its tokens, on the safe side."""
    task: TaskSummary | None = None
    """How the task stands."""
    number: int | None = None
    """The number of the item or note that was written; of several, the last."""
    omitted: int
    """How many entries are left for later pages."""
    changed: list[Drift]
    """The sources and the commit that are no longer what the task recorded."""
    warnings: list[str]
    """What was masked, flagged or passed over."""
    tasks: list[TaskSummary] = Field(default=[], validate_default=True)
    """From `list`: the tasks, the most recently changed first."""
    record: Task | None = None
    """From `show`: the whole record."""
    episode: Id | None = None
    """From `close`: the episode that it left."""
    features: str | None = None
    """From `export`: the content of `feature_list.json`, unless the task has no items."""
    progress: str | None = None
    """From `export`: the content of `claude-progress.txt`."""


Reason = SkipValidation[
    Literal[
        "held",
        "disagreement",
        "disputed",
        "forget",
        "duplicate",
        "contradiction",
        "stale",
        "conflict",
        "share",
    ]
]


class Choices(Model):
    """The two answers to a review item, named by their outcomes."""

    approve: str
    """What approving does."""
    reject: str
    """What rejecting does."""


class Resolution(Model):
    """The answer that the language model would give to a review item."""

    approve: bool
    """Whether it would approve."""
    because: str
    """Its reason."""


class ReviewItem(Model):
    """A question for a person. Whichever way it is answered, nothing is destroyed."""

    id: Id
    """For a held memory, the memory's own id."""
    reason: Reason
    """Why it is here."""
    message: str
    """The reason in a sentence, with what approving will do."""
    choices: Choices | None = None
    """What each answer would do, in a few words."""
    memory: Entry
    """The memory in question."""
    other: Entry | None
    proposal: Resolution | None = None
    """What the language model would answer, if one is configured and upkeep has asked it."""
    created: datetime
    """When it was queued."""


class ReviewItems(Model):
    """What awaits a person."""

    items: list[ReviewItem]
    """Held memories, disputes, duplicates and contradictions."""


class Answered(Model):
    """What came of answering review items."""

    memories: list[Entry]
    """The memories that result, in the order of the answers."""


class CleanUp(Model):
    """How far the removal of erased text from the store's files and backups has got."""

    complete: bool
    """No trace is left in the files that Wellkept manages."""
    notes: list[str]
    """What stands in the way, and anything else that a person should know."""


class Receipt(CleanUp):
    """Proof of an erasure. It holds ids and never content."""

    id: Id
    """Names this erasure."""
    at: datetime
    """When it happened."""
    erased: list[Id]
    """The memories, files and tasks that were destroyed."""
    rebuilt: list[Id]
    """The summaries that were written again without them."""
    whole_space: bool
    """Whether the whole space was erased."""


class Project(Model):
    """A project and how much is stored in it."""

    name: str
    """The name that its memories carry."""
    memories: int
    """How many active memories it has."""
    aliases: list[str]
    """The remotes, first commits, folders and former names by which it is recognised."""


class Projects(Model):
    """The projects of a space."""

    projects: list[Project]
    """By name."""
    current: str | None
    """The present name of the project that the request named."""


class ProjectMerge(Model):
    """The result of `Space::merge_projects`."""

    moved: int
    """How many memories and tasks moved."""
    archived: int
    """How many of them were archived, because the other project had their key or their text."""


class Identified(Model):
    """The project of a checkout."""

    project: str | None
    """Null if it cannot be told without `first_commit`."""


class Anchored(Model):
    """A memory's anchors, on their way to a remote client or back from it."""

    id: Id
    """The memory."""
    version: int
    """Its version. A report on an earlier one is passed over."""
    anchors: list[Anchor]
    """Those of its anchors that were seen in the client's project."""


class AnchoredMemories(Model):
    """What a client can check on its own disk."""

    memories: list[Anchored]
    """The memories that have anchors in the current project."""


class VerifyReport(Model):
    """The result of `Space::verify`."""

    checked: int
    """How many memories were checked, wholly or in part."""
    unchecked: int
    """How many have anchors or an origin of which nothing could be checked from here."""
    stale: list[Entry]
    """The stale memories, each with a warning that says what changed. The team's are among them, whether or not the repository is trusted."""
    failures: list[str] = []
    """Why some of the team's files are not read, or not as they were meant."""


class SyncReport(Model):
    """What a run of `Space::sync` did."""

    sent: int
    """How many memories, files and tasks were written, changed or erased here."""
    received: int
    """How many were on other machines."""
    conflicts: int
    """How many turned out to have been changed in two places. Each is a review item."""
    folder: str
    """The sync folder."""
    machine: str
    """The name of this machine's folder in it."""
    warnings: list[str]
    """The files that could not be taken in, and what else is degraded. Nothing is lost by these."""


class Shared(Model):
    """A memory, and what becomes of its file in the repository."""

    memory: Entry
    """The memory."""
    path: str
    """Its file, from the top of the repository."""
    text: str | None
    """What the file is to hold; `None` if it is to be removed. A server reads and writes no repository, so there this is for the caller to do."""
    proposed: bool
    """An agent has asked, so nothing is to be written until a person agrees."""


class TeamLoaded(Model):
    """A checkout whose team memory has been taken in."""

    checkout: str
    """The value for `Wellkept-Checkout`."""


class Team(Model):
    """The team's memory in a checkout, and how far the person has accepted it."""

    trusted: bool
    """The person trusts the repository, so a new fact is in use at once."""
    memories: list[Entry]
    """What is in use."""
    waiting: list[Entry]
    """What is not until the person accepts it. Only a person is shown these."""
    failures: list[str]
    """Why some files are not read, or not as they were meant."""
    version: str
    """Stands for the folder as it is now."""


class Retired(Model):
    """A memory that upkeep archived. `Space::restore` brings it back."""

    id: Id
    """Its id."""
    kind: Kind
    """Its kind."""
    heading: str
    """Its title, or the beginning of its text."""
    because: str
    """Why it was archived."""


class UpkeepReport(Model):
    """What upkeep did, or in a dry run would do."""

    expired: int
    """Archived because their expiry had passed."""
    idle: int
    """Archived because nothing had used them for too long."""
    over_cap: int
    """Archived because the space was over its cap."""
    condensed: int
    """Episodes that were folded into a summary, and archived."""
    summaries: int
    """Summaries that were begun or extended."""
    queued: int
    """Always 0: the judge settles duplicates and contradictions, and none goes to review."""
    judged: int | None = None
    """Memories that the judge compared with their neighbours."""
    superseded: int | None = None
    """Memories whose place a newer one has taken."""
    merged: int | None = None
    """Restatements that were merged into another memory."""
    marked: int | None = None
    """Memories that were marked as outdated."""
    unjudged: int | None = None
    """Memories that still wait for the judge."""
    stale: int
    """Memories that are stale."""
    proposed: int
    """Review items for which the language model proposed an answer."""
    archived: list[Retired]
    """The first hundred memories that were archived."""
    failed: list[str]
    """The summaries that could not be made. Their episodes were left as they were."""
    warnings: list[str]
    """What is degraded or was put off."""


class Policy(Model):
    """What is stored, for how long, who can see it and how to delete it."""

    text: str
    """The page, as Markdown."""
    settings: dict[str, Any]
    """The settings that it was written from."""


Role = SkipValidation[Literal["reader", "agent", "person", "admin"]]


class Caller(Model):
    """Who a token says that its holder is."""

    tenant: str
    """The tenant."""
    user: str | None
    """The user; null in the shared space."""
    role: Role
    """What the caller may do."""


class Users(Model):
    """The users whom a token may act as."""

    users: list[str]
    """Their names."""


class Week(Model):
    """What came and went in one week."""

    start: date
    """Its Monday."""
    writes: int
    """Additions, changes and proposals."""
    prunes: int
    """Memories that were archived or erased."""


class Stats(Model):
    """The size and health of a space, over all its projects. A rate lies between 0 and 1, and is `None` where there was nothing to measure."""

    active: int
    """Memories in use, not counting files."""
    pending: int
    """Memories and files that await a person."""
    archived: int
    """Memories and files in the archive."""
    files: int
    """Files in use."""
    open_tasks: int
    """Tasks that are under way."""
    closed_tasks: int
    """Tasks that were closed."""
    awaiting_review: int
    """Items in the review queue."""
    unjudged: int | None = None
    """Memories that the judge has yet to compare with their neighbours."""
    by_kind: dict[str, int]
    """The active memories of each kind."""
    by_source: dict[str, int]
    """The active memories from each source."""
    why_rate: float | None
    """The share of active rules, facts and procedures that give a reason."""
    weeks: list[Week]
    """The last twelve weeks, ending with this one."""
    days: int
    """How many days, up to today, the figures below cover."""
    duplicate_rate: float | None
    """The share of `remember` calls that repeated or reworded a stored memory."""
    recalled: int
    """Memories that recall returned."""
    staleness_rate: float | None
    """The share of them that were stale."""
    tokens_injected: int
    """Tokens that briefings and hooks put into agents' contexts."""
    omissions: int
    """Corrections that repeated a memory which the agent had not been given."""
    changes_noticed: int | None = None
    """Memories that the judge superseded or marked as outdated."""
    changes_undone: int | None = None
    """Supersessions and marks that were overruled."""
    warnings: list[str]
    """What calls for attention, with the remedy."""


class AuditEntry(Model):
    """One change. It holds ids and never content."""

    at: datetime
    """When it was made."""
    actor: str
    """Who made it."""
    action: str
    """What was done, such as `added`, `approved` or `erased`."""
    subject: Id
    """What it was done to; for `wiped`, the id of the receipt."""


class AuditPage(Model):
    """A page of the audit trail, the newest first."""

    entries: list[AuditEntry]
    """The entries."""
    next: str | None
    """If there are more, the value for `AuditFilter::after`."""


class Reindexed(Model):
    """What `Space::reindex` did."""

    memories: int
    """How many memories were checked against the index."""
    encoded: int
    """How many passages were given a vector."""
    warnings: list[str]
    """What is still degraded."""


class SpaceSummary(Model):
    """One of a tenant's spaces."""

    user: str | None
    """Whose it is; `None` for the shared space."""
    memories: int
    """The memories and files that count towards its `Quota`."""
    bytes: int
    """The bytes that do."""
    awaiting_review: int
    """How many items await a person."""


class Spaces(Model):
    """A tenant's spaces."""

    spaces: list[SpaceSummary]
    """The shared one, then by user."""


class SpaceReview(ReviewItem):
    """A question for a person, and the space in which to answer it."""

    user: str | None
    """Whose space it is in; `None` for the shared one."""


class SpaceReviews(Model):
    """What awaits a person anywhere in a tenant."""

    items: list[SpaceReview]
    """The oldest first."""


WritePolicy = SkipValidation[Literal["automatic", "review", "read-only"]]


class IdleDays(Model):
    """The days without use after which an episode is condensed, and anything else archived; 0 is never."""

    fact: int | None = None
    """For a fact."""
    procedure: int | None = None
    """For a procedure."""
    episode: int | None = None
    """For an episode."""
    summary: int | None = None
    """For a summary."""
    file: int | None = None
    """For a file of the memory tool."""


class Quota(Model):
    """The most that a space may have in use, pending included. What is archived does not count, so forgetting makes room. By default there is no quota."""

    memories: int | None = None
    """Memories and files."""
    bytes: int | None = None
    """Their texts and details, and the open tasks, together."""


class TenantPolicy(Model):
    """What a tenant's admins have decided for all its spaces. Whatever is left out is as the settings of each process have it."""

    writes: WritePolicy | None = None
    idle_days: IdleDays | None = None
    log_days: int | None = None
    """For how many days the audit trail and the statistics are kept."""
    quota: Quota | None = None
    """How much each space may hold. It can lower the quota in the settings, and not raise it."""
    project: str | None = None
    """The current project. Without one, only global memories are seen."""


class Token(Model):
    """All that is known of a token, which does not include its secret."""

    id: Id
    """Names it, in the audit trail too."""
    tenant: str
    """The tenant that it is confined to."""
    user: str | None
    """Whose space it opens; `None` for the shared one."""
    role: Role
    """What its holder may do."""
    any_user: bool
    """Its holder names the user with each request."""
    curator: bool
    """Its holder may also write the tenant's shared space."""
    label: str | None
    """A reminder of who has it."""
    created: datetime
    """When it was made."""
    expires: datetime | None
    """When it stops working."""
    revoked: datetime | None
    """When it was revoked."""
    last_used: datetime | None
    """When it was last used, to within a minute."""


class Tokens(Model):
    """A tenant's tokens."""

    tokens: list[Token]
    """The oldest first, with those that no longer work."""


class IssuedToken(Token):
    """A new token, with the only copy of its secret."""

    token: str
    """What its holder sends."""


AccessAction = SkipValidation[
    Literal[
        "entered",
        "exported",
        "refused",
        "token_created",
        "token_revoked",
        "policy_changed",
        "erased",
        "user_removed",
    ]
]


class AccessEntry(Model):
    """One entry in a tenant's record of access. It never holds a memory's words."""

    at: datetime
    """When it happened."""
    action: AccessAction
    """What happened."""
    actor: str
    """The id of the caller's token, `sso:` and a hash for a single sign-on, or `operator` at the store itself."""
    by: str | None
    """The user whose token or sign-on it was."""
    user: str | None
    """The user whose space or token it concerns."""
    detail: str | None
    """The route that was called, the id of a token or a receipt, or the new policy."""
    request: str | None
    """The request's id, as the server's log has it."""


class AccessPage(Model):
    """A page of a tenant's record of access, the newest first."""

    entries: list[AccessEntry]
    """The entries."""
    next: str | None
    """If there are more, the value for `AccessFilter::after`."""


class TenantReceipt(Model):
    """Proof that a tenant was erased."""

    spaces: list[Receipt]
    """One receipt for each of its spaces."""


class ImportFailure(Model):
    """An entry that could not be imported."""

    at: str
    """Where it is, such as `notes.jsonl:12`."""
    message: str
    """What is wrong with it."""


class ImportReport(Model):
    """What an import did, or in a dry run would do."""

    added: int
    """New memories."""
    updated: int
    """New values for stored keys, and passages that were edited in their notes."""
    removed: int | None = None
    """Archived, since their passages have gone from their notes."""
    unchanged: int
    """Already there, in any status."""
    kept: int
    """Disagreed with what the user said, and went to review."""
    held: int
    """Wait for a person."""
    masked: int
    """Had a secret masked. Each is also counted under its outcome."""
    unjudged: int | None = None
    """How many memories of the space now wait for the judge, which upkeep runs."""
    unencoded: int | None = None
    """How many passages of the space have yet to be encoded, if the import did not wait for that."""
    failed: list[ImportFailure]
    """The entries that could not be imported, up to a thousand."""
    more_failed: int
    """How many more failed than are listed."""
    warnings: list[str]
    """What is degraded or was passed over."""
