import asyncio
import inspect
import json
import re
import zlib

import pytest
from conftest import serving

import wellkept
import wellkept.mem0


def embeddings(_, body):
    """Stands in for mem0's remote encoder: texts are as near as they have words in common."""

    def vector(text):
        places = {zlib.crc32(word.encode()) % 255 for word in re.findall(r"\w+", text.lower())}
        return [float(place in places) for place in range(255)] + [1.5]

    data = [
        {"index": n, "embedding": vector(text)} for n, text in enumerate(json.loads(body)["input"])
    ]
    return 200, json.dumps({"data": data}).encode()


@pytest.fixture
def mem0(monkeypatch, tmp_path):
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with serving(embeddings) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        import mem0

        yield mem0


@pytest.fixture
def config(tmp_path):
    store = {"path": str(tmp_path / "qdrant"), "embedding_model_dims": 256}
    return {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": ":memory:"}


@pytest.fixture
def learner(monkeypatch):
    monkeypatch.delenv("WELLKEPT_MODEL")
    with wellkept.mem0.Memory() as memory:
        yield memory


def texts(reply):
    return sorted(result["memory"] for result in reply["results"])


def comparable(value):
    """`value` without what must differ: ids, times, scores and the order of a list."""
    if isinstance(value, list):
        return sorted(map(comparable, value), key=lambda one: json.dumps(one, sort_keys=True))
    if not isinstance(value, dict):
        return value
    own = ("id", "memory_id", "created_at", "updated_at", "score")
    return {k: type(v).__name__ if k in own else comparable(v) for k, v in value.items()}


def program(memory):
    """Yields what each call returns, or the kind of error that it raises."""

    def add(messages, **options):
        return memory.add(messages, infer=False, **options)

    def refusal(call, *arguments, **options):
        with pytest.raises(Exception) as caught:
            call(*arguments, **options)
        return type(caught.value).__name__, getattr(caught.value, "error_code", None)

    chat = [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": "My bicycle is blue", "name": "mira"},
        {"role": "assistant", "content": "A blue bicycle, noted"},
    ]
    food = {"topic": "food", "stars": 5, "tags": ["hot", "green"], "cup": {"size": None}}
    yield (first := add("Drinks green tea", user_id="mira", metadata=food))
    tea = first["results"][0]["id"]
    yield add("Drinks green tea", user_id=" mira ", agent_id="chef", metadata={"stars": 2})
    yield add(chat, user_id="mira", run_id="r1", metadata={"topic": "travel", "stars": 3})
    yield add(
        {"role": "user", "content": "Tea is on offer"}, user_id="mira", expiration_date="2020-01-01"
    )
    yield add("Ben drinks black tea", user_id="ben@example.com", agent_id="chef", run_id="r1")
    yield add("Steep tea for three minutes", agent_id="chef")

    for filters in [
        {},
        {"agent_id": "chef"},
        {"run_id": "r1"},
        {"actor_id": "mira"},
        {"role": "assistant"},
        {"topic": "food"},
        {"topic": "*"},
        {"topic": ["food", "travel"]},
        {"topic": {"ne": "food"}},
        {"topic": {"nin": ["travel"]}},
        {"topic": {"contains": "travel"}},
        {"tags": "green"},
        {"stars": {"gt": 2, "lte": 5}},
        {"created_at": {"gte": "2020-01-01T00:00:00+00:00"}},
        {"AND": [{"stars": {"gte": 3}}, {"topic": {"eq": "travel"}}]},
        {"OR": [{"stars": 2}, {"topic": "food"}]},
        {"NOT": [{"stars": 2}, {"topic": "food"}]},
    ]:
        filters["user_id"] = "mira"
        yield filters, memory.get_all(filters=filters)
        yield filters, memory.search("green tea or a blue bicycle", filters=filters)
    for filters in [{"agent_id": "chef"}, {"run_id": "r1"}, {"user_id": "nobody"}]:
        yield memory.get_all(filters=filters)
    yield memory.search("black tea", filters={"agent_id": "chef"}, top_k=1)
    yield memory.search("offer", filters={"user_id": "mira"}, top_k=1, show_expired=True)
    yield len(memory.get_all(filters={"user_id": "mira"}, top_k=2)["results"])

    yield memory.get(tea)
    yield memory.update(tea, "Drinks white tea", metadata={"stars": 4})
    yield memory.update(tea, expiration_date="2999-01-01")
    yield memory.get(tea)
    yield memory.delete(tea)
    yield memory.get(tea)
    yield [comparable(row) for row in memory.history(tea)]
    unknown = "3f2b8c1e-0000-4000-8000-000000000000"
    yield memory.get(unknown), memory.history(unknown)

    yield refusal(memory.delete, tea)
    yield refusal(memory.update, unknown, "x")
    yield refusal(memory.update, tea)
    yield refusal(memory.add, "x")
    yield refusal(memory.add, 7, user_id="a")
    yield refusal(memory.add, "x", user_id="a b")
    yield refusal(memory.add, "x", user_id="a", memory_type="other")
    yield refusal(memory.add, "x", user_id="a", expiration_date="soon")
    yield refusal(memory.add, "x", user_id="a", timestamp=1)
    yield refusal(memory.get_all)
    yield refusal(memory.search, " ", filters={"user_id": "a"})
    yield refusal(memory.search, "x", filters={"user_id": "a"}, top_k=-1)
    yield refusal(memory.search, "x", filters={"user_id": "a"}, threshold=2)
    yield refusal(memory.search, "x", filters={"user_id": "a", "n": {"near": 1}})
    yield refusal(memory.delete_all)

    for ids in [{"user_id": "mira", "run_id": "r1"}, {"agent_id": "none"}, {"user_id": "mira"}]:
        yield memory.delete_all(**ids)
        yield memory.get_all(filters={"user_id": "mira"}, show_expired=True)
    yield memory.delete_all(run_id="r1")
    yield memory.get_all(filters={"agent_id": "chef"})
    yield memory.reset()
    yield memory.get_all(filters={"agent_id": "chef"})


def test_a_program_gets_the_same_from_mem0_and_from_wellkept(mem0, config):
    with pytest.warns(UserWarning, match="`vector_store`, `history_db_path`"):
        ours = wellkept.mem0.Memory.from_config(config)
    with ours:
        for got, wanted in zip(
            program(ours), program(mem0.Memory.from_config(config)), strict=True
        ):
            got, wanted = json.loads(json.dumps([[got], [wanted]]))
            assert comparable(got) == comparable(wanted)


def test_the_signatures_are_mem0s(mem0):
    def parameters(method):
        listed = list(inspect.signature(method).parameters.values())[1:]
        return [
            (one.name, one.kind, one.default) for one in listed if one.name != "expiration_date"
        ]

    for name in [
        "add",
        "search",
        "get_all",
        "get",
        "update",
        "delete",
        "delete_all",
        "history",
        "reset",
    ]:
        assert parameters(getattr(wellkept.mem0.Memory, name)) == parameters(
            getattr(mem0.Memory, name)
        )
        assert inspect.iscoroutinefunction(getattr(wellkept.mem0.AsyncMemory, name))


def test_a_dump_of_mem0_is_imported_and_reads_the_same(mem0, config, command, tmp_path):
    old, mira = mem0.Memory.from_config(config), {"user_id": "mira"}
    said = {"role": "user", "content": "Drinks green tea", "name": "mira"}
    old.add(said, **mira, agent_id="chef", run_id="r1", metadata={"stars": 5}, infer=False)
    dump = old.get_all(filters=mira)
    (tmp_path / "mem0.json").write_text(json.dumps(dump))
    command("import", "mem0.json", "--user", "mira")
    with wellkept.mem0.Memory() as memory:
        (moved,) = memory.get_all(filters={"agent_id": "chef", "run_id": "r1"})["results"]
    assert moved == dump["results"][0] | {"id": moved["id"]}


def test_add_learns_with_no_key_and_a_change_retires_the_old_fact(learner):
    mira = {"user_id": "mira"}
    chat = [
        {"role": "user", "content": "Hi! I live in Berlin. What is the weather like?"},
        {"role": "assistant", "content": "It is sunny."},
    ]
    (berlin,) = learner.add(chat, **mira, run_id="r1", metadata={"via": "chat"})["results"]
    assert berlin == {"id": berlin["id"], "memory": "I live in Berlin.", "event": "ADD"}
    assert learner.get(berlin["id"])["metadata"] == {"via": "chat"}
    assert learner.add(chat, **mira) == learner.add("Thanks, bye!", **mira) == {"results": []}
    assert texts(learner.add("I live in Berlin.", **mira, agent_id="guide")) == [
        "I live in Berlin."
    ]

    learner.add("I have moved to Lisbon.", **mira, run_id="r2")
    found = learner.search("Where do I live?", **mira, limit=5)["results"]
    assert {(one["memory"], one.get("agent_id")) for one in found} == {
        ("I have moved to Lisbon.", None),
        ("I live in Berlin.", "guide"),
    }
    assert [row["event"] for row in learner.history(berlin["id"])] == ["ADD", "DELETE"]

    learner.delete_all(**mira, run_id="r2")
    assert texts(learner.add("I have moved to Lisbon.", **mira, run_id="r2"))


def test_a_note_on_its_own_is_kept_and_a_request_is_not(learner):
    for note, kept in {
        "User prefers dark mode": ["User prefers dark mode"],
        "Her son is called Leo. Any tips?": ["Her son is called Leo."],
        "Write a poem about rain": [],
        "What is the capital of France?": [],
    }.items():
        assert texts(learner.add(note, user_id="mira")) == kept


def test_what_is_not_honoured_is_named_and_a_secret_raises(card):
    with wellkept.mem0.Memory() as memory:
        for name, call in {
            "prompt": lambda: memory.add("x", user_id="a", prompt="Extract", infer=False),
            "rerank": lambda: memory.search("x", user_id="a", rerank=True),
            "page_size": lambda: memory.get_all(user_id="a", page_size=5),
            "user_id": lambda: memory.add("y", user_id="a", metadata={"user_id": "b"}, infer=False),
            "summarised": lambda: memory.add("z", agent_id="a", memory_type="procedural_memory"),
        }.items():
            with pytest.warns(UserWarning, match=name):
                call()
        with pytest.raises(wellkept.SensitiveError):
            memory.add(f"My card is {card}", user_id="a", infer=False)
        assert texts(memory.get_all(user_id="a")) == ["x", "y"]


def test_reset_leaves_what_was_stored_in_another_way(memory):
    memory.remember("Written by hand")

    async def run():
        async with wellkept.mem0.AsyncMemory() as adapter:
            await asyncio.gather(*(adapter.add(text, user_id="u-42", infer=False) for text in "ab"))
            before = texts(await adapter.get_all(user_id="u-42"))
            await adapter.reset()
            return before, texts(await adapter.get_all(user_id="u-42"))

    assert asyncio.run(run()) == (["Written by hand", "a", "b"], ["Written by hand"])


def test_on_a_server_an_agents_token_says_what_it_cannot_reach(server, command):
    token = command("token", "create", "--role", "agent", "--any-user")["token"]
    with wellkept.mem0.Memory({"wellkept": {"url": server, "token": token}}) as memory:
        id = memory.add("Likes tea", user_id="mira", agent_id="a", infer=False)["results"][0]["id"]
        memory.update(id, data="Likes coffee")
        assert texts(memory.search("coffee", user_id="mira")) == ["Likes coffee"]
        with pytest.warns(UserWarning, match="only a person's token"):
            assert memory.get_all(agent_id="a") == {"results": []}
        with pytest.raises(wellkept.ForbiddenError):
            memory.delete_all(user_id="mira")
