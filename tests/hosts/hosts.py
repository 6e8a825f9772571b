"""How to run each real host for one prompt, in a scratch account, and what it calls its tools."""

import json
import os
import subprocess
from pathlib import Path

from model import Call, Model, serving

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "node_modules/.bin"
BINARY = Path(os.environ.get("WELLKEPT_BINARY", ROOT / "target/debug/wellkept")).absolute()
# Only there to end a host that hangs.
PATIENCE_SECONDS = 300

# With no titles in the briefing, a fact can reach the model only through a later hook. An
# unoptimised build on a busy machine cannot keep the usual deadline.
SETTINGS = """
judge = false
[briefing]
titles = 0
[hooks]
deadline_ms = 30000
"""


class Account:
    """A home folder, a store and a repository. It shares only the tester's cache of models."""

    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "project"
        # Most hosts give a hook to a shell, so this name has to be quoted.
        self.store = folder / "Ann's memory"
        for made in [self.home / ".cache", self.project, self.store, folder / "tmp"]:
            made.mkdir(parents=True)
        (self.store / "config.toml").write_text(SETTINGS)

        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        models = os.environ.get("HF_HOME", cache / "huggingface")
        (self.home / ".cache/huggingface").symlink_to(models)
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith("HF_")},
            "PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
        }
        self.run("git", "init", "--quiet")

    def run(self, *command, **environment):
        """The output of a command, which must succeed."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def wellkept(self, *arguments):
        return self.run(BINARY, "--home", self.store, *arguments)


def write_json(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))


class Host:
    """Each is allowed to run commands and write files, since nobody is there to ask."""

    connect_flags = ("--allow-tools",)

    def __init__(self, account):
        self.account = account

    def connect(self):
        self.account.wellkept("connect", self.name, "--no-input", *self.connect_flags)

    def ask(self, prompt, *plan):
        """Holds a conversation in which the model makes the planned calls, and gives the model."""
        model = Model(prompt, plan)
        with serving(model) as url:
            output = self.run(prompt, url)
        assert model.requests and not model.plan, output
        return model

    def remember(self, **memory):
        return Call(self.remember_tool, memory)


class ClaudeCode(Host):
    name = "claude-code"
    remember_tool = "mcp__wellkept__remember"

    def claude(self, *arguments, **environment):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        return self.account.run(PROGRAMS / "claude", *arguments, **quiet, **environment)

    def run(self, prompt, url):
        return self.claude(
            *["--print", prompt, "--allowedTools", "Bash,Write"],
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY="dummy",
            CLAUDE_CODE_MAX_RETRIES="0",
        )

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, file):
        return Call("Write", {"file_path": str(file), "content": "new"})

    def delegate(self, task):
        return [Call("Agent", {"description": "Help", "prompt": task, "run_in_background": False})]


class Codex(Host):
    name = "codex"

    def run(self, prompt, url):
        provider = f'{{name="scripted", base_url="{url}/v1", wire_api="responses"}}'
        settings = [
            "model_provider=scripted",
            f"model_providers.scripted={provider}",
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
            "features.plugins=false",
        ]
        return self.account.run(
            *[PROGRAMS / "codex", "exec", *(f"--config={setting}" for setting in settings)],
            # Its sandbox needs privileges that a container may not have.
            "--sandbox=danger-full-access",
            # A person would trust the hooks with `/hooks`.
            "--dangerously-bypass-hook-trust",
            prompt,
        )

    def script(self, tool, argument):
        """Codex's default model reaches most tools through JavaScript."""
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")

    def remember(self, **memory):
        return self.script("mcp__wellkept__remember", memory)

    def shell(self, command):
        return self.script("exec_command", {"cmd": command})

    def write(self, file):
        path = file.relative_to(self.account.project)
        patch = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"
        return self.script("apply_patch", patch)

    def delegate(self, task):
        agent = {"task_name": "help", "message": task, "fork_turns": "none"}
        wait = {"timeout_ms": PATIENCE_SECONDS * 1000}
        return [
            Call("spawn_agent", agent, "collaboration"),
            Call("wait_agent", wait, "collaboration"),
        ]


class Gemini(Host):
    name = "gemini"
    remember_tool = "mcp_wellkept_remember"

    def run(self, prompt, url):
        home, project = self.account.home, self.account.project
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        write_json(project / ".gemini/settings.json", settings)
        write_json(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
        return self.account.run(
            *[PROGRAMS / "gemini", "--model", "gemini-2.5-flash", "--prompt", prompt],
            "--allowed-tools=run_shell_command,write_file",
            GOOGLE_GEMINI_BASE_URL=url,
            GEMINI_API_KEY="dummy",
            GEMINI_CLI_NO_RELAUNCH="true",
        )

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, file):
        return Call("write_file", {"file_path": str(file), "content": "new"})

    def delegate(self, _task):
        """No hook is told that a subagent starts."""
        return []


class Copilot(Host):
    name = "copilot"
    remember_tool = "wellkept-remember"
    # It stores permissions only by repository, so the command line gives this one.
    connect_flags = ()

    def run(self, prompt, url):
        return self.account.run(
            *[PROGRAMS / "copilot", "--prompt", prompt],
            *["--allow-tool=shell", "--allow-tool=write", "--allow-tool=wellkept"],
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
            COPILOT_MODEL="scripted",
        )

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def write(self, file):
        return Call("create", {"path": str(file), "file_text": "new"})

    def delegate(self, task):
        agent = {"name": "help", "agent_type": "general-purpose", "mode": "sync"}
        return [Call("task", {"description": "Help", "prompt": task, **agent})]


class OpenCode(Host):
    name = "opencode"
    remember_tool = "wellkept_remember"
    # It does not ask before it uses a server's tools.
    connect_flags = ()

    def run(self, prompt, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1"},
            "models": {"scripted": {}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/scripted"}
        return self.account.run(
            # It would put quotation marks around an argument that holds a space.
            *[PROGRAMS / "opencode", "run", *prompt.split()],
            OPENCODE_CONFIG_CONTENT=json.dumps(settings),
            OPENCODE_DISABLE_AUTOUPDATE="1",
            OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
            OPENCODE_DISABLE_LSP_DOWNLOAD="1",
            OPENCODE_DISABLE_MODELS_FETCH="1",
            # It would fetch the types for plug-ins into its settings folder.
            npm_config_offline="true",
        )

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def write(self, file):
        return Call("write", {"filePath": str(file), "content": "new"})

    def delegate(self, task):
        return [Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})]


HOSTS = [ClaudeCode, Codex, Gemini, Copilot, OpenCode]
