"""A store with a server on it, and the few moves that the tests make in a browser."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from playwright.sync_api import expect

BINARY = os.environ["WELLKEPT_BINARY"]
AXE = Path(__file__).parents[5] / "node_modules/axe-core/axe.min.js"
HOSTILE = "<img src=x onerror=alert(1)> and <b>bold</b> stay text"

expect.set_options(timeout=30_000)


class Site:
    """A Wellkept home. It has no models unless a test asks for them, since they are slow."""

    def __init__(self, home):
        self.home, self.servers, self.tokens = home, [], {}
        self.env = os.environ | {"WELLKEPT_HOME": str(home), "WELLKEPT_MODEL": "none", "TZ": "UTC"}
        self.configure("")

    def configure(self, settings):
        (self.home / "config.toml").write_text(f"[server]\nrate = 0\n{settings}")

    def with_models(self):
        del self.env["WELLKEPT_MODEL"]

    def run(self, *arguments, lines=()):
        return json.loads(self.output("--json", *arguments, lines=lines))

    def output(self, *arguments, lines=()):
        stdin = "".join(json.dumps(line) + "\n" for line in lines)
        options = {"env": self.env, "cwd": self.home, "text": True, "capture_output": True}
        done = subprocess.run([BINARY, *arguments], input=stdin, check=False, **options)
        assert done.returncode == 0, done
        return done.stdout

    def load(self, memories):
        self.run("import", "-", "--format", "jsonl", lines=memories)

    def remember(self, text, *flags):
        return self.run("remember", text, *flags)["memory"]["id"]

    def texts(self, *flags):
        return {one["text"] for one in self.run("list", "--all-projects", *flags)["memories"]}

    def token(self, role, *flags):
        return self.run("token", "create", "--role", role, *flags)["token"]

    def serve(self):
        """Starts one more server, and returns its address."""
        command = [BINARY, "serve", "--listen", "127.0.0.1:0"]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.servers.append(subprocess.Popen(command, env=self.env, cwd=self.home, **streams))
        started = json.loads(self.servers[-1].stdout.readline())
        self.url, self.link = started["url"], started.get("console")
        return self.url

    def stop(self):
        for server in self.servers:
            server.kill()
            server.communicate()

    def call(self, token, path, body=None, method=None):
        method = method or ("POST" if body else "GET")
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.request(
            method, self.url + path, json=body, headers=headers, trust_env=False, timeout=60
        )

    def as_agent(self, body, path="/v1/memories", method=None):
        if "agent" not in self.tokens:
            self.tokens["agent"] = self.token("agent")
        return self.call(self.tokens["agent"], path, body, method).raise_for_status().json()


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def press(within, name):
    """Presses a button, and waits for the page that follows."""
    page = getattr(within, "page", within)
    with page.expect_navigation():
        within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    page = getattr(within, "page", within)
    with page.expect_navigation():
        within.get_by_role("link", name=name).click()


def key(page, name):
    """Presses a key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(name)


def go(page, section):
    with page.expect_navigation():
        page.locator("nav").get_by_role("link", name=section).first.click()
    expect(page).to_have_title(f"{section} · Wellkept")


def search(page, words, **filters):
    page.get_by_role("searchbox").fill(words)
    for name, value in filters.items():
        # After a key, a changed filter waits for the button.
        page.keyboard.press("Shift")
        page.locator(f".filters [name={name}]").select_option(label=value)
    press(page, "Search")


def notice(page):
    return page.locator(".notice p")


def rows(page):
    return page.locator(".list > li")


def send_twice(button):
    """Sends a button's form twice at once, as a double click does without the script."""
    address, body = button.evaluate(
        "(one) => [one.form.action, new URLSearchParams(new FormData(one.form, one)).toString()]"
    )
    cookies = "; ".join(f"{one['name']}={one['value']}" for one in button.page.context.cookies())
    headers = {"Cookie": cookies, "Content-Type": "application/x-www-form-urlencoded"}

    def post(_):
        return httpx2.post(address, content=body, headers=headers, trust_env=False, timeout=60)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(post, range(2)))


def check(page, name):
    """Holds a page to axe's rules and to the screen's width, and keeps a picture if asked to."""
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run()")["violations"]
    assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in found] == [], name
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
    if folder := os.environ.get("SCREENSHOTS"):
        width = page.viewport_size["width"]
        page.screenshot(path=Path(folder) / f"{name}-{width}.png", full_page=width < 500)
