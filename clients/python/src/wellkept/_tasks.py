"""Tasks: one operation of the API, with a method for each action."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._operation import given, operation
from ._request import Request
from .types import ItemStatus, NoteKind, Origin, TaskReply


def _task(action: str, arguments: Mapping[str, Any]) -> Request[TaskReply]:
    fields = {"action": action, **given(arguments)}
    return Request("POST /v1/tasks", TaskReply.model_validate, fields)


class TaskOperations:
    """A server reads no repository, so `commit` and `revisions` are for the caller to report."""

    @operation
    def task_start(
        self,
        name: str,
        goal: str,
        *,
        items: Sequence[str] = (),
        setup: str | None = None,
        person_verifies: bool = False,
        commit: str | None = None,
    ) -> Request[TaskReply]:
        """Opens the record of a long piece of work."""
        return _task("start", locals())

    @operation
    def task_add(self, name: str, items: Sequence[str]) -> Request[TaskReply]:
        """Adds items to the plan."""
        return _task("add", locals())

    @operation
    def task_set(
        self,
        name: str,
        item: int,
        status: ItemStatus,
        *,
        evidence: str | None = None,
        why: str | None = None,
        commit: str | None = None,
    ) -> Request[TaskReply]:
        """Changes the status of an item; they count from 1. `verified` needs evidence."""
        return _task("set", locals())

    @operation
    def task_reopen(self, name: str, item: int, why: str) -> Request[TaskReply]:
        """Makes a finished item unfinished."""
        return _task("reopen", locals())

    @operation
    def task_remove(self, name: str, item: int, why: str) -> Request[TaskReply]:
        """Takes an item out of the plan. It keeps its number."""
        return _task("remove", locals())

    @operation
    def task_note(
        self,
        name: str,
        text: str,
        *,
        kind: NoteKind | None = None,
        why: str | None = None,
        source: Origin | None = None,
        commit: str | None = None,
    ) -> Request[TaskReply]:
        """Records progress, a decision, a question or the next step."""
        return _task("note", locals())

    @operation
    def task_answer(self, name: str, note: int, text: str) -> Request[TaskReply]:
        """Answers an open question."""
        return _task("answer", locals())

    @operation
    def task_resume(
        self,
        name: str,
        *,
        page: int | None = None,
        commit: str | None = None,
        revisions: Mapping[str, str] | None = None,
    ) -> Request[TaskReply]:
        """One short page, in `text`, from which a new worker can carry on."""
        return _task("resume", locals())

    @operation
    def task_show(
        self, name: str, *, item: int | None = None, note: int | None = None
    ) -> Request[TaskReply]:
        """The whole task, in `record`, or one item or note in full."""
        return _task("show", locals())

    @operation
    def task_list(self, *, closed: bool = False) -> Request[TaskReply]:
        """The open tasks, or the closed ones, in `tasks`."""
        return _task("list", locals())

    @operation
    def task_close(self, name: str) -> Request[TaskReply]:
        """Archives a task, leaving one episode for recall."""
        return _task("close", locals())

    @operation
    def task_import(
        self,
        name: str,
        *,
        goal: str | None = None,
        features: str | None = None,
        progress: str | None = None,
    ) -> Request[TaskReply]:
        """Takes in the text of `feature_list.json` and `claude-progress.txt`."""
        return _task("import", locals())

    @operation
    def task_export(
        self, name: str, *, features: str | None = None, progress: str | None = None
    ) -> Request[TaskReply]:
        """Brings the text of those two files up to date."""
        return _task("export", locals())
