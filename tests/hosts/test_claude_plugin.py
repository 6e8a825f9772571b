"""The Claude Code plug-in, installed from this repository as from a marketplace."""

import json

import pytest
import tomllib
from hosts import ROOT, Account, ClaudeCode, write_json
from model import Call

PLUGIN = ROOT / "plugins/claude-code"
SERVER = "mcp__plugin_wellkept_wellkept"
FACT = "Invoices are rounded half to even"
OF_COMMAND = "Running `make seed` against staging wipes the demo accounts"


@pytest.fixture
def host(tmp_path):
    account = Account(tmp_path)
    account.environment["WELLKEPT_HOME"] = str(account.store)
    return ClaudeCode(account)


def test_the_marketplace_and_the_plugin_are_valid(host):
    host.claude("plugin", "validate", "--strict", ROOT)
    host.claude("plugin", "validate", "--profile", "directory", PLUGIN)


def test_the_plugin_has_the_version_and_licence_of_the_program():
    plugin = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())
    program = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
    assert (plugin["version"], plugin["license"]) == (program["version"], program["license"])


def test_once_installed_it_saves_and_recalls(host):
    write_json(host.account.home / ".claude/settings.json", {"permissions": {"allow": [SERVER]}})
    host.claude("plugin", "marketplace", "add", ROOT)
    host.claude("plugin", "install", "wellkept@wellkept")
    host.account.wellkept("remember", OF_COMMAND)
    host.ask("Carry on", Call(f"{SERVER}__remember", {"text": FACT, "source": "user"}))

    model = host.ask("How are invoices rounded?", host.shell("make seed"))
    with_prompt, after_command = model.requests
    assert FACT in with_prompt and OF_COMMAND not in with_prompt
    assert OF_COMMAND in after_command
