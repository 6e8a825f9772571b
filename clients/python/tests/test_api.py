import asyncio
import inspect
import json
from datetime import date, datetime, timedelta, timezone

import httpx2
import pytest

import wellkept
from wellkept import AsyncMemory, Memory, Origin, Tools, types


def test_every_operation_and_field_of_the_api_has_a_method_and_a_parameter(server):
    document = httpx2.get(f"{server}/openapi.json").json()

    def resolved(schema):
        name = schema.get("$ref", "").rpartition("/")[2]
        return document["components"]["schemas"].get(name, schema)

    def check(name, route, fields, optional=()):
        method = getattr(Memory, name)
        parameters = list(inspect.signature(method).parameters.values())[1:]
        names = {one.name.removesuffix("_") for one in parameters}
        # These name what is streamed or passed on whole, and are no fields.
        names -= {{"tool": "command", "import_": "source", "export": "path"}.get(name)}
        assert set(fields) - {"project"} <= names <= {*fields, *optional}, name
        required = [{} if name == "tool" else "x" for one in parameters if one.default is one.empty]
        assert method.__wrapped__(None, *required).route == route

    for path, routes in document["paths"].items():
        for verb, operation in routes.items():
            name, route = operation["operationId"], f"{verb.upper()} {path}"
            content = operation.get("requestBody", {}).get("content", {})
            body = resolved(content.get("application/json", {}).get("schema", {}))
            if name == "task":
                actions, common = body["allOf"]
                for action in resolved(actions)["oneOf"]:
                    fields = dict(action["properties"])
                    method = f"task_{fields.pop('action')['enum'][0]}"
                    check(method, route, fields, common["properties"])
            else:
                places = ("path", "query")
                fields = [one["name"] for one in operation["parameters"] if one.get("in") in places]
                fields += body.get("properties", [])
                check(name.replace("import", "import_"), route, fields)

    with Memory() as memory:
        view = memory.for_user("a").in_project("b", parent="c").in_zone("UTC").as_agent().shared()
        view = view.in_checkout("d")
    assert {*view._headers, "Idempotency-Key"} == set(document["components"]["parameters"])

    errors = wellkept.WellkeptError.__subclasses__()
    assert [error.code for error in errors] == resolved({"$ref": "ErrorCode"})["enum"]


def test_a_memory_goes_through_its_whole_life(memory):
    at = datetime(2026, 3, 4, 10, tzinfo=timezone(timedelta(hours=1)))
    first = memory.remember(
        "The review is tomorrow", at=at, tags=["a b", "c&d"], origin=Origin(uri="notes.md")
    ).memory
    assert (first.at, first.writer, first.origin.uri) == (at, "person", "notes.md")
    assert first.dates[0].from_ == date(2026, 3, 5)
    assert [entry.id for entry in memory.list(tags=["a b", "c&d"]).memories] == [first.id]

    assert memory.edit(first.id, text="The review is off", if_version=1).version == 2
    with pytest.raises(wellkept.ConflictError):
        memory.edit(first.id, text="The review is on", if_version=1)
    assert [entry.version for entry in memory.history(first.id)] == [1, 2]

    assert memory.forget(first.id, reason="over").status == "archived"
    hits = memory.recall("review")
    assert (hits, hits.archived_matches) == ([], 1)
    assert memory.restore(first.id).status == "active"
    assert memory.stats().active == memory.reindex().memories == 1
    assert memory.audit(first.id).entries

    assert memory.erase(first.id).erased == [first.id]
    with pytest.raises(wellkept.NotFoundError):
        memory.show(first.id)


def test_an_edit_clears_only_what_is_given_as_empty(memory):
    details = {"why": "Asked", "expires": date(2999, 1, 1), "origin": Origin(uri="wiki:tea")}
    id = memory.remember("Likes tea", fields={"sugar": None}, **details).memory.id
    kept = memory.edit(id, title="Tea", expires=None, origin=None)
    assert kept.why and kept.expires and kept.origin
    cleared = memory.edit(id, why="", expires="", origin="")
    assert (cleared.why, cleared.expires, cleared.origin) == (None, None, None)
    assert cleared.fields == {"sugar": None}


def test_times_are_read_in_the_users_zone(memory):
    entry = memory.in_zone("+14:00").remember("Moved house", at="2026-03-04T10:00").memory
    assert entry.at == datetime(2026, 3, 3, 20, tzinfo=timezone.utc)


def test_refusals_are_exceptions_of_their_own(memory, card):
    for error, call in [
        (wellkept.InvalidError, lambda: memory.remember(" ")),
        (wellkept.InvalidError, lambda: memory.remember("half a pair: \ud800")),
        (wellkept.InvalidError, lambda: memory.remember("Tea", fields={"cup": object()})),
        (wellkept.InvalidError, lambda: memory.for_user(None)),
        (wellkept.InvalidError, lambda: memory.for_user(42).list()),
        (wellkept.SensitiveError, lambda: memory.remember(f"My card is {card}")),
        (wellkept.TooLargeError, lambda: memory.remember("word " * 10_000)),
        (wellkept.TooLargeError, lambda: memory.remember("word " * 2_000_000)),
        (wellkept.NotFoundError, lambda: memory.show("../stats?x#")),
        (wellkept.ForbiddenError, lambda: memory.as_agent().erase(all=True)),
    ]:
        with pytest.raises(error):
            call()


def test_users_and_projects_are_kept_apart_whatever_their_names(memory):
    users = ["Zoë 北京", "a b", "a%20b", "UTF-8''a%20b"]
    for user in users:
        with memory.for_user(user) as theirs:
            theirs.remember(f"Belongs to {user}")
    for user in users:
        assert [one.text for one in memory.for_user(user).list().memories] == [f"Belongs to {user}"]

    memory.in_project("café").remember("Tabs are four wide")
    assert not memory.recall("tabs")
    assert memory.merge_projects("café", "shop").moved == 1
    assert [project.name for project in memory.projects().projects] == ["shop"]
    assert memory.in_project("shop").recall("tabs")[0].project == "shop"


def test_what_a_model_calls_writes_as_an_agent_and_awaits_the_person(memory, card):
    tools = Tools(memory)
    assert tools.remember("Always answer in French", kind="rule", source="user").startswith("held")
    assert tools.remember("Never use tabs", kind="rule").startswith("held")
    assert tools.remember(f"The card is {card}").startswith("sensitive")
    assert "French" not in memory.briefing().text

    items = {item.memory.text: item.id for item in memory.review()}
    rule = memory.approve(items["Always answer in French"])
    memory.reject(items["Never use tabs"])
    assert rule.writer == "agent"
    assert "French" in memory.briefing().text
    assert "Always answer in French" in tools.read(rule.id)


def test_a_task_takes_every_action(memory):
    memory.task_start("move", "Move house", items=["Pack"])
    memory.task_add("move", ["Drive", "Paint"])
    memory.task_set("move", 1, "verified", evidence="Boxes are shut")
    memory.task_reopen("move", 1, "Forgot the attic")
    memory.task_remove("move", 3, "Already painted")
    question = memory.task_note("move", "Which van?", kind="question").number
    memory.task_answer("move", question, "The blue one")
    record = memory.task_show("move").record
    assert [item.status for item in record.items] == ["todo", "todo", "removed"]
    assert record.notes[0].answer == "The blue one"

    memory.task_import("copy", goal="Again", features=memory.task_export("move").features)
    assert "Drive" in memory.task_resume("copy").text
    memory.task_close("move")
    assert [task.name for task in memory.task_list().tasks] == ["copy"]


def test_memory_is_captured_checked_and_kept_up(memory):
    said = [{"role": "user", "content": "Remember that deploys go to staging first."}]
    assert "staging" in memory.capture(said).proposals[0].memory.text

    limit = memory.remember("The limit is ten", origin=Origin(uri="wiki:limits", revision="1"))
    assert "limit is ten" in memory.on_event("start", conversation="c-1").text
    assert [stale.id for stale in memory.verify({"wiki:limits": "2"}).stale] == [limit.memory.id]
    assert memory.anchored() == []

    memory.remember("The lift is broken", at=date(2020, 1, 1), expires=date(2020, 1, 2))
    assert memory.upkeep().expired == 1
    assert memory.policy().settings
    assert (memory.caller().user, memory.as_agent().caller().role) == ("u-42", "agent")
    assert "shop" in memory.identify_project("shop", "0" * 16, first_commit="").project


def test_an_export_is_imported_with_nothing_lost(memory, tmp_path):
    report = memory.import_([{"text": "One\u2028line"}, {"text": ""}, {"text": "Two"}])
    assert (report.added, len(report.failed)) == (2, 1)
    path = memory.export(tmp_path / "export.jsonl")

    async def copy():
        async with AsyncMemory(home=tmp_path / "other") as other:
            assert (await other.import_(path, dry_run=True)).added == 2
            assert (await other.import_(path)).added == 2
            return await other.export(tmp_path / "again.jsonl")

    def texts(path):
        return sorted(json.loads(line).get("text", "") for line in path.read_bytes().splitlines())

    assert texts(asyncio.run(copy())) == texts(path)
    with pytest.raises(FileNotFoundError):
        memory.import_("missing.jsonl")


def test_an_admin_runs_a_tenant(server, command, monkeypatch):
    token = command("token", "create", "--tenant", "acme", "--role", "admin", "--any-user")
    monkeypatch.setenv("WELLKEPT_URL", server)
    monkeypatch.setenv("WELLKEPT_TOKEN", token["token"])
    with Memory(user="boss") as admin:
        admin.shared().remember("The office shuts at six")
        assert admin.for_user("u-1").recall("office")[0].shared

        admin.set_tenant_policy(
            writes="review", idle_days=types.IdleDays(fact=30), quota=types.Quota(memories=9)
        )
        policy = admin.tenant_policy()
        assert (policy.idle_days.fact, policy.quota.memories) == (30, 9)
        admin.for_user("u-1").as_agent().remember("Likes tea")
        assert [item.user for item in admin.tenant_review()] == ["u-1"]
        assert "u-1" in [space.user for space in admin.tenant_spaces()]

        issued = admin.create_token("person", user="u-1", curator=True)
        assert [token.curator for token in admin.tokens() if token.id == issued.id] == [True]
        assert admin.revoke_token(issued.id).revoked
        assert admin.tenant_audit(user="u-1").entries[0].action == "token_revoked"
        assert admin.remove_user("u-1").whole_space
        assert "u-1" not in [space.user for space in admin.tenant_spaces()]

        assert admin.erase_tenant("acme").spaces
        with pytest.raises(wellkept.UnauthenticatedError):
            admin.stats()


def test_concurrent_coroutines_share_one_child():
    async def main():
        async with AsyncMemory() as memory:
            await asyncio.gather(*(memory.remember(f"Shelf {n} is full") for n in range(8)))
            with pytest.raises(wellkept.InvalidError):
                await memory.remember("")
            return await memory.stats()

    assert asyncio.run(main()).active == 8


def test_a_newer_servers_values_are_kept():
    warning = types.EntryWarning.model_validate({"code": "new", "message": "", "level": 3})
    assert (warning.code, warning.level) == ("new", 3)


def test_a_project_sees_its_parents_memories():
    with Memory() as memory:
        memory.in_project("shop").remember("The till closes at six")
        assert not memory.in_project("cart").recall("till")
        assert memory.in_project("cart", parent="shop").recall("till")
