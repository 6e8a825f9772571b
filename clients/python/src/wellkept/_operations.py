"""The operations on a space and on its tenant, each declared once."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from . import types
from ._operation import given, operation
from ._request import Request
from .types import Entry, Hit, Kind, Origin, Source

Moment = date | str
"""A date, a datetime, or either in ISO 8601."""

UPLOAD_CHUNK_BYTES = 64 << 10


class Hits(list[Hit]):
    """What recall found, the best first."""

    def __init__(self, reply: object) -> None:
        recalled = types.Recalled.model_validate(reply)
        super().__init__(recalled.hits)
        self.more_matches = recalled.more_matches
        self.archived_matches = recalled.archived_matches
        self.waiting_matches = recalled.waiting_matches
        self.warnings = recalled.warnings


class Operations:
    @operation
    def remember(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        key: str | None = None,
        source: Source | None = None,
        title: str | None = None,
        why: str | None = None,
        applies: str | None = None,
        trigger: types.Trigger | None = None,
        tags: Sequence[str] | None = None,
        fields: Mapping[str, Any] | None = None,
        pinned: bool = False,
        at: Moment | None = None,
        expires: Moment | None = None,
        origin: Origin | None = None,
        project: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        ref: str | None = None,
        replaces: str | None = None,
        anchors: Sequence[types.Anchor] | None = None,
    ) -> Request[types.Remembered]:
        """Saves a memory. The outcome says whether it was added, merged or held for review."""
        return Request("POST /v1/memories", types.Remembered.model_validate, given(locals()))

    @operation
    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        offset: int | None = None,
        kind: Kind | None = None,
        tags: Sequence[str] | None = None,
        thread: str | None = None,
        where: Mapping[str, Any] | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        as_of: Moment | None = None,
        archived: bool = False,
        explain: bool = False,
        deep: bool = False,
        peek: bool = False,
        strict: bool = False,
        nearest: bool | None = None,
        all_projects: bool | None = None,
    ) -> Request[Hits]:
        """Finds memories by meaning and by words. The list is empty when nothing is related."""
        return Request("POST /v1/recall", Hits, given(locals()))

    @operation
    def briefing(
        self, prompt: str | None = None, *, budget: int | None = None, as_of: Moment | None = None
    ) -> Request[types.Briefing]:
        """What an agent is given without asking, and what applies to the user's `prompt`."""
        return Request("POST /v1/briefing", types.Briefing.model_validate, given(locals()))

    @operation
    def on_event(
        self,
        stage: Literal["start", "resume", "prompt", "compact", "end", "subagent", "action"],
        *,
        conversation: str | None = None,
        prompt: str | None = None,
        earlier_prompt: str | None = None,
        command: str | None = None,
        paths: Sequence[str] | None = None,
        error: str | None = None,
        budget: int | None = None,
    ) -> Request[types.Injection]:
        """What to put in an agent's context at this stage. A conversation is told nothing twice."""
        return Request("POST /v1/events", types.Injection.model_validate, given(locals()))

    @operation
    def learn(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        thread: str | None = None,
        episodes: bool = False,
        ended: bool | None = None,
        fields: Mapping[str, Any] | None = None,
        facts_only: bool | None = None,
        dry_run: bool = False,
    ) -> Request[types.Captured]:
        """Keeps what lasts from a conversation, or from each exchange, and puts it into use."""
        return Request("POST /v1/learn", types.Captured.model_validate, given(locals()), bulk=True)

    @operation
    def capture(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        thread: str | None = None,
        episodes: bool = False,
        ended: bool | None = None,
        fields: Mapping[str, Any] | None = None,
        facts_only: bool | None = None,
        dry_run: bool = False,
    ) -> Request[types.Captured]:
        """Proposes, as an agent, what to keep from messages that have a `role` and `content`."""
        return Request(
            "POST /v1/capture", types.Captured.model_validate, given(locals()), bulk=True
        )

    @operation
    def list(
        self,
        *,
        kind: Kind | None = None,
        status: types.Status | None = None,
        tags: Sequence[str] | None = None,
        thread: str | None = None,
        where: Mapping[str, Any] | None = None,
        all_projects: bool = False,
        as_of: Moment | None = None,
        oldest_first: bool | None = None,
        offset: int | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> Request[types.Page]:
        """A page of memories, the newest first. Pass its `next` as `after` to go on."""
        return Request("GET /v1/memories", types.Page.model_validate, given(locals()))

    @operation
    def show(self, id: str) -> Request[Entry]:
        """One memory or file."""
        return Request("GET /v1/memories/{id}", Entry.model_validate, given(locals()))

    @operation
    def show_key(self, key: str) -> Request[Entry]:
        """The memory that is in force under a key."""
        return Request("GET /v1/keys", Entry.model_validate, given(locals()))

    @operation
    def field_values(
        self, field: str, *, kind: Kind | None = None, where: Mapping[str, Any] | None = None
    ) -> Request[builtins.list[Any]]:
        """The distinct values of one of the `fields`."""
        return Request(
            "GET /v1/values", lambda reply: types.Values(**reply).values, given(locals())
        )

    @operation
    def edit(
        self,
        id: str,
        *,
        text: str | None = None,
        kind: Kind | None = None,
        key: str | None = None,
        source: Source | None = None,
        title: str | None = None,
        why: str | None = None,
        applies: str | None = None,
        tags: Sequence[str] | None = None,
        fields: Mapping[str, Any] | None = None,
        pinned: bool | None = None,
        at: Moment | None = None,
        expires: Moment | None = None,
        origin: Origin | Literal[""] | None = None,
        project: str | None = None,
        if_version: int | None = None,
    ) -> Request[Entry]:
        """Changes what is named, keeping the previous version.

        An empty string clears an optional text, the expiry or the origin.
        """
        changes = given(locals())
        # The API clears these two with null, which here means that they were left out.
        changes |= {name: None for name in ("expires", "origin") if changes.get(name) == ""}
        return Request("PATCH /v1/memories/{id}", Entry.model_validate, changes)

    @operation
    def forget(self, id: str, *, reason: str | None = None) -> Request[Entry]:
        """Archives a memory. `restore` undoes it."""
        return Request("DELETE /v1/memories/{id}", Entry.model_validate, given(locals()))

    @operation
    def restore(self, id: str, *, version: int | None = None) -> Request[Entry]:
        """Brings a memory back from the archive or to an earlier version, or clears its mark."""
        return Request("POST /v1/memories/{id}/restore", Entry.model_validate, given(locals()))

    @operation
    def renew(self, ids: Sequence[str], expires: Moment) -> Request[builtins.list[str]]:
        """Puts off the expiry of records, without making a version. Returns those that it moved."""
        return Request("POST /v1/renew", lambda reply: types.Renewed(**reply).ids, given(locals()))

    @operation
    def history(self, id: str) -> Request[builtins.list[Entry]]:
        """Every version of a memory, the oldest first."""
        return Request(
            "GET /v1/memories/{id}/history",
            lambda reply: types.Versions(**reply).versions,
            given(locals()),
        )

    @operation
    def changes(
        self,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        all_projects: bool = False,
        limit: int | None = None,
    ) -> Request[builtins.list[types.Change]]:
        """What became true, changed or ended, the latest first."""
        return Request(
            "GET /v1/changes",
            lambda reply: types.Changes(**reply).changes,
            given(locals()),
            bulk=True,
        )

    @operation
    def erase(
        self,
        id: str | None = None,
        *,
        path: str | None = None,
        task: str | None = None,
        thread: str | None = None,
        where: Mapping[str, Any] | None = None,
        all: bool = False,
    ) -> Request[types.Receipt]:
        """Destroys a memory, a task, a file, what matches, or the whole space, for good."""
        return Request("POST /v1/erase", types.Receipt.model_validate, given(locals()))

    @operation
    def tool(self, command: Mapping[str, Any]) -> Request[types.ToolReply]:
        """Runs a command of Anthropic's memory tool, as an agent. A failure sets `is_error`."""
        return Request("POST /v1/tool", types.ToolReply.model_validate, command)

    @operation
    def files(self, *, archived: bool = False) -> Request[builtins.list[types.FileEntry]]:
        """The memory tool's files."""
        return Request("GET /v1/files", lambda reply: types.Files(**reply).files, given(locals()))

    @operation
    def review(self) -> Request[builtins.list[types.ReviewItem]]:
        """What awaits a person."""
        return Request("GET /v1/review", lambda reply: types.ReviewItems(**reply).items)

    @operation
    def answer(
        self, *, approve: Sequence[str] | None = None, reject: Sequence[str] | None = None
    ) -> Request[builtins.list[Entry]]:
        """Answers several review items, all or none."""
        return Request(
            "POST /v1/review", lambda reply: types.Answered(**reply).memories, given(locals())
        )

    @operation
    def approve(self, id: str, *, if_version: int | None = None) -> Request[Entry]:
        """Accepts a review item, unless its memory is no longer at `if_version`."""
        return Request("POST /v1/review/{id}/approve", Entry.model_validate, given(locals()))

    @operation
    def reject(self, id: str) -> Request[Entry]:
        """Turns a review item down."""
        return Request("POST /v1/review/{id}/reject", Entry.model_validate, given(locals()))

    @operation
    def projects(self) -> Request[types.Projects]:
        """The projects that have memories or tasks."""
        return Request("GET /v1/projects", types.Projects.model_validate)

    @operation
    def merge_projects(self, from_: str, into: str) -> Request[types.ProjectMerge]:
        """Moves everything in one project to another, which may be a new name."""
        return Request(
            "POST /v1/projects/merge", types.ProjectMerge.model_validate, given(locals())
        )

    @operation
    def identify_project(
        self,
        name: str,
        place: str,
        *,
        remote: str | None = None,
        first_commit: str | None = None,
        canonical_remote: str | None = None,
        former_place: str | None = None,
    ) -> Request[types.Identified]:
        """Tells which project a git checkout belongs to. `place` is a hash of its path."""
        return Request(
            "POST /v1/projects/identify", types.Identified.model_validate, given(locals())
        )

    @operation
    def anchored(self) -> Request[builtins.list[types.Anchored]]:
        """The files and symbols that memories name, to be checked and reported to `verify`."""
        return Request(
            "GET /v1/anchors", lambda reply: types.AnchoredMemories(**reply).memories, bulk=True
        )

    @operation
    def verify(
        self,
        revisions: Mapping[str, str] | None = None,
        *,
        checked: Sequence[types.Anchored] | None = None,
        dry_run: bool = False,
    ) -> Request[types.VerifyReport]:
        """Marks what has gone stale, given the current revisions of origins by their URIs."""
        return Request(
            "POST /v1/verify", types.VerifyReport.model_validate, given(locals()), bulk=True
        )

    @operation
    def sync(
        self, folder: str | os.PathLike[str] | None = None, *, stop: bool = False
    ) -> Request[types.SyncReport]:
        """Exchanges changes with other machines. Only an embedded client may name the `folder`."""
        options = given({"folder": folder and os.path.abspath(folder), "stop": stop})
        return Request("POST /v1/sync", types.SyncReport.model_validate, options, bulk=True)

    @operation
    def share(self, id: str) -> Request[types.Shared]:
        """The file to write into the repository for the team. From an agent it is a proposal."""
        return Request("POST /v1/memories/{id}/share", types.Shared.model_validate, given(locals()))

    @operation
    def unshare(self, id: str) -> Request[types.Shared]:
        """The file to remove from the repository, so that a memory is no longer shared."""
        return Request(
            "POST /v1/memories/{id}/unshare", types.Shared.model_validate, given(locals())
        )

    @operation
    def load_team(
        self,
        checkout: str,
        files: Sequence[Mapping[str, str]],
        *,
        failures: Sequence[str] | None = None,
    ) -> Request[types.TeamLoaded]:
        """Sends each `path` and `text` of a `.wellkept` folder, for `in_checkout` to read."""
        return Request("PUT /v1/team", types.TeamLoaded.model_validate, given(locals()))

    @operation
    def team(self) -> Request[types.Team]:
        """The team's memory, with what waits for the person to accept it."""
        return Request("GET /v1/team", types.Team.model_validate, bulk=True)

    @operation
    def trust(self, *, if_version: str | None = None, revoke: bool = False) -> Request[types.Team]:
        """Accepts the team's memory as it now stands, unless it is no longer at `if_version`."""
        return Request("POST /v1/team/trust", types.Team.model_validate, given(locals()), bulk=True)

    @operation
    def upkeep(
        self, *, dry_run: bool = False, keep_recent: int | None = None
    ) -> Request[types.UpkeepReport]:
        """Judges what waits for the judge, archives what is expired or idle, condenses episodes."""
        return Request(
            "POST /v1/upkeep", types.UpkeepReport.model_validate, given(locals()), bulk=True
        )

    @operation
    def policy(self) -> Request[types.Policy]:
        """What is stored, for how long, who can see it and how to delete it."""
        return Request("GET /v1/policy", types.Policy.model_validate)

    @operation
    def caller(self) -> Request[types.Caller]:
        """The tenant, user and role that requests have."""
        return Request("GET /v1/caller", types.Caller.model_validate)

    @operation
    def users(self) -> Request[builtins.list[str]]:
        """The users whom the token may name, as far as they were ever written to."""
        return Request("GET /v1/users", lambda reply: types.Users(**reply).users, bulk=True)

    @operation
    def stats(self) -> Request[types.Stats]:
        """Counts what is stored, and how healthy it is."""
        return Request("GET /v1/stats", types.Stats.model_validate)

    @operation
    def audit(
        self, id: str | None = None, *, limit: int | None = None, after: str | None = None
    ) -> Request[types.AuditPage]:
        """Who changed what, the latest first."""
        return Request("GET /v1/audit", types.AuditPage.model_validate, given(locals()))

    @operation
    def reindex(self) -> Request[types.Reindexed]:
        """Rebuilds the search index, and encodes what the model has not yet seen."""
        return Request("POST /v1/reindex", types.Reindexed.model_validate, bulk=True)

    @operation
    def import_(
        self,
        source: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
        *,
        dry_run: bool = False,
        background: bool = False,
    ) -> Request[types.ImportReport]:
        """Streams in a JSON Lines file, or memories as mappings. Bad ones are listed in `failed`.

        With `background`, it returns as soon as words find them, and the server then encodes them.
        """
        if isinstance(source, str | os.PathLike):
            upload = _chunks(Path(source))
        else:
            upload = (to_json(dict(memory)) + b"\n" for memory in source)
        read = types.ImportReport.model_validate
        options = {"dry_run": dry_run} | ({"background": True} if background else {})
        return Request("POST /v1/import", read, options, upload=upload, bulk=True)

    @operation
    def export(
        self,
        path: str | os.PathLike[str],
        *,
        format: Literal["jsonl", "markdown"] = "jsonl",
        only_project: str | None = None,
    ) -> Request[Path]:
        """Streams the space, or one project, to a file, which appears only once it is complete."""
        options = given({"format": format, "only_project": only_project})
        return Request("GET /v1/export", Path, options, download=Path(path), bulk=True)

    @operation
    def tenant_spaces(self) -> Request[builtins.list[types.SpaceSummary]]:
        """The tenant's spaces. For admins."""
        return Request(
            "GET /v1/admin/spaces", lambda reply: types.Spaces(**reply).spaces, bulk=True
        )

    @operation
    def tenant_review(self) -> Request[builtins.list[types.SpaceReview]]:
        """What awaits a person anywhere in the tenant. For admins."""
        return Request(
            "GET /v1/admin/review", lambda reply: types.SpaceReviews(**reply).items, bulk=True
        )

    @operation
    def tenant_policy(self) -> Request[types.TenantPolicy]:
        """What has been decided for all the tenant's spaces. For admins."""
        return Request("GET /v1/admin/policy", types.TenantPolicy.model_validate)

    @operation
    def set_tenant_policy(
        self,
        *,
        writes: types.WritePolicy | None = None,
        idle_days: types.IdleDays | None = None,
        log_days: int | None = None,
        quota: types.Quota | None = None,
    ) -> Request[types.TenantPolicy]:
        """Replaces the tenant's whole policy. For admins."""
        return Request("PUT /v1/admin/policy", types.TenantPolicy.model_validate, given(locals()))

    @operation
    def tokens(self) -> Request[builtins.list[types.Token]]:
        """The tenant's tokens, each with its last use. For admins."""
        return Request("GET /v1/admin/tokens", lambda reply: types.Tokens(**reply).tokens)

    @operation
    def create_token(
        self,
        role: types.Role,
        *,
        user: str | None = None,
        any_user: bool = False,
        curator: bool = False,
        expires: Moment | None = None,
        label: str | None = None,
    ) -> Request[types.IssuedToken]:
        """Makes a token. The result has the only copy of its secret. For admins."""
        return Request(
            "POST /v1/admin/tokens",
            types.IssuedToken.model_validate,
            given(locals()),
            repeatable=False,
        )

    @operation
    def revoke_token(self, id: str) -> Request[types.Token]:
        """Stops a token from working. For admins."""
        return Request("DELETE /v1/admin/tokens/{id}", types.Token.model_validate, given(locals()))

    @operation
    def tenant_audit(
        self,
        *,
        user: str | None = None,
        since: Moment | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> Request[types.AccessPage]:
        """The tenant's record of access, the latest first. For admins."""
        return Request("GET /v1/admin/audit", types.AccessPage.model_validate, given(locals()))

    @operation
    def remove_user(self, user: str) -> Request[types.Receipt]:
        """Destroys a user's memory, tokens and name. For admins."""
        return Request(
            "POST /v1/admin/users/remove", types.Receipt.model_validate, given(locals()), bulk=True
        )

    @operation
    def erase_tenant(self, tenant: str) -> Request[types.TenantReceipt]:
        """Destroys the token's tenant, named to confirm it, with its tokens. For admins."""
        read = types.TenantReceipt.model_validate
        return Request("POST /v1/admin/erase", read, {"tenant": tenant}, bulk=True)


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(UPLOAD_CHUNK_BYTES):
            yield chunk
