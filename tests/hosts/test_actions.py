"""Memories come at the moment of action, and subagents get the rules.

A host takes seconds to start, so each holds one conversation that all the tests read.
"""

from functools import cache

import pytest
from hosts import HOSTS, Account, Gemini

RULE = "Write commit messages in British English"
OF_COMMAND = "Running `make seed` against staging wipes the demo accounts"
OF_FILE = "The prices in billing/rates.toml are whole cents"
OF_ERROR = "ERR_HERON_LOCKED goes away once the stale lease is released"

MAKEFILE = """
seed:
\t@echo ran >> seeded
migrate:
\t@echo "fatal: ERR_HERON_LOCKED" >&2; exit 3
"""


class Conversation:
    def __init__(self, host):
        self.project = host.account.project
        (self.project / "Makefile").write_text(MAKEFILE)
        (self.project / "billing").mkdir()
        host.connect()
        host.account.wellkept("remember", RULE, "--kind", "rule")
        for fact in [OF_COMMAND, OF_FILE, OF_ERROR]:
            host.account.wellkept("remember", fact)

        steps = {
            "ls": host.shell("ls"),
            "seed": host.shell("make seed"),
            "seed again": host.shell("make seed"),
            "write": host.write(self.project / "billing/rates.toml"),
            "fail": host.shell("make migrate"),
        }
        self.model = host.ask("Carry on", *steps.values(), *host.delegate("Name a colour"))
        # Every request repeats the conversation so far.
        self.after = dict(zip(["prompt", *steps], self.model.requests, strict=False))

    def arrival(self, text):
        """The step after which the model first saw `text`, and how many copies it got in all."""
        step = next((step for step, request in self.after.items() if text in request), None)
        return step, self.model.requests[-1].count(text)


@pytest.fixture(scope="module")
def conversation(tmp_path_factory):
    return cache(lambda host: Conversation(host(Account(tmp_path_factory.mktemp(host.name)))))


def each_host(but=None):
    hosts = [host for host in HOSTS if host is not but]
    return pytest.mark.parametrize("host", hosts, ids=lambda host: host.name)


@each_host()
def test_a_rule_is_there_from_the_start(conversation, host):
    assert conversation(host).arrival(RULE) == ("prompt", 1)


@each_host()
def test_a_command_brings_its_memory_once_and_still_runs(conversation, host):
    assert conversation(host).arrival(OF_COMMAND) == ("seed", 1)
    assert (conversation(host).project / "seeded").read_text() == "ran\nran\n"


@each_host()
def test_a_file_brings_its_memory_and_is_still_written(conversation, host):
    assert conversation(host).arrival(OF_FILE) == ("write", 1)
    assert (conversation(host).project / "billing/rates.toml").read_text().strip() == "new"


@each_host()
def test_a_failure_brings_the_memory_that_names_its_error(conversation, host):
    assert conversation(host).arrival(OF_ERROR) == ("fail", 1)


@each_host(but=Gemini)
def test_a_subagent_is_given_the_rules(conversation, host):
    assert conversation(host).model.subagent_requests[0].count(RULE) == 1
