import os
import signal
import subprocess
import sys

import pytest

from wellkept import InvalidError, Memory, UnavailableError


def child(memory):
    return memory._server._child.process


def test_the_command_line_has_the_same_store_and_variables(monkeypatch, command):
    for name, value in [("TENANT", "acme"), ("USER", "u-7"), ("PROJECT", "shop"), ("URL", "")]:
        monkeypatch.setenv(f"WELLKEPT_{name}", value)
    with Memory() as memory:
        id = memory.remember("Tabs are four wide").memory.id
    assert command("show", id)["project"] == "shop"
    assert command("list", "--user", "another")["memories"] == []


def test_a_servers_address_does_not_apply_to_the_child(monkeypatch, server):
    monkeypatch.setenv("WELLKEPT_LISTEN", server.removeprefix("http://"))
    with Memory() as memory:
        assert memory.stats().active == 0


def test_a_dead_child_is_replaced_and_a_closed_one_is_not(memory):
    view = memory.for_user("u-1")
    view.remember("Likes tea")
    child(memory).kill()
    assert view.recall("tea")[0].text == "Likes tea"

    second = child(memory)
    memory.close()
    assert second.returncode == 0
    with pytest.raises(InvalidError, match="closed"):
        view.stats()


def test_the_child_ends_when_its_parent_is_killed_even_if_a_fork_lives_on():
    program = """
import os, sys, wellkept
memory = wellkept.Memory()
memory.stats()
if os.fork() == 0:
    os.close(2)
    print("forked", flush=True)
sys.stdin.read()
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        assert parent.stdout.readline() == b"forked\n"
        os.kill(parent.pid, signal.SIGKILL)
        # The child shares the parent's standard error, which ends only when both have.
        subprocess.run(["cat"], stdin=parent.stderr, timeout=120, check=True)


def test_a_child_that_cannot_start_says_why(tmp_path):
    (tmp_path / "config.toml").write_text("not toml")
    with pytest.raises(InvalidError, match="config.toml"):
        Memory(home=tmp_path).stats()
    with pytest.raises(UnavailableError, match="cannot run"):
        Memory(binary=tmp_path / "missing").stats()
    with pytest.raises(UnavailableError, match="did not start"):
        Memory(binary="true").stats()


def test_settings_that_would_reach_the_wrong_memory_are_refused(server):
    for settings in [
        {"url": server, "token": "t", "tenant": "acme"},
        {"url": server},
        {"url": "", "token": "t"},
        {"token": "t"},
        {"user": ""},
        {"tenant": ""},
    ]:
        with pytest.raises(InvalidError), Memory(**settings) as memory:
            memory.stats()


def test_an_empty_token_does_not_fall_back_on_another(monkeypatch, server, command):
    monkeypatch.setenv("WELLKEPT_TOKEN", command("token", "create", "--role", "agent")["token"])
    with pytest.raises(InvalidError, match="needs a token"):
        Memory(url=server, token="")


def test_two_embedded_clients_sync_through_a_folder(tmp_path):
    with Memory(home=tmp_path / "desk") as desk, Memory(home=tmp_path / "laptop") as laptop:
        desk.remember("Likes tea")
        assert desk.sync(tmp_path / "folder").sent == 1
        assert laptop.sync(tmp_path / "folder").received == 1
        assert laptop.recall("tea")[0].text == "Likes tea"


def test_a_program_carries_the_teams_files_itself(memory):
    shared = memory.share(memory.remember("Tabs are four wide", kind="rule").memory.id)
    teammate = memory.for_user("u-2").in_checkout("shop-main")
    teammate.load_team("shop-main", [{"path": shared.path, "text": shared.text}])
    assert teammate.recall("tabs") == []
    assert teammate.trust().waiting == []
    assert teammate.recall("tabs")[0].team == shared.path
