"""Drives the console in Chromium. Usage: console.py BINARY [FOLDER FOR SCREENSHOTS]"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

BINARY = sys.argv[1]
SHOTS = Path(sys.argv[2]) if len(sys.argv) > 2 else None
HOSTILE = "<img src=x onerror=alert(1)> and <b>bold</b> stay text"
SECTIONS = ["Memories", "Review", "Briefing", "Files", "Tasks", "Health", "Policy"]
MEMORIES = [
    {"text": "Works in Lisbon and prefers short answers", "kind": "profile", "source": "user"},
    {"text": "The cart is kept in Redis for 14 days", "project": "shop", "tags": ["storage"]},
    {"text": "The vendor's API allows 40 calls a minute", "source": "external"},
    {"text": "Standup is at 9", "key": "standup", "source": "user"},
    {"text": "Standup is at 10", "key": "standup", "source": "tool"},
    {"text": "Tag the commit, build, then upload the archive", "kind": "procedure"}
    | {"title": "Releasing", "project": "shop", "source": "user"},
    {"text": "Deploys go to staging first", "why": "A direct deploy broke checkout"}
    | {"project": "shop", "source": "user", "tags": ["deploy"]},
    {"text": "Run the linter before every commit", "kind": "rule", "source": "user"}
    | {"why": "CI rejects the push otherwise"},
]

expect.set_options(timeout=60_000)


def run(*arguments, lines=()):
    stdin = "".join(json.dumps(line) + "\n" for line in lines)
    command = [BINARY, "--json", *arguments]
    done = subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)
    return json.loads(done.stdout)


def shoot(page, name):
    if SHOTS:
        page.screenshot(path=SHOTS / f"{name}.png")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, section):
    page.locator("nav").get_by_role("link", name=section).click()
    expect(page).to_have_title(f"{section} · Wellkept")


def the_link_signs_in_once(browser, page, server):
    assert page.goto(server["url"]).status == 401
    response = page.goto(server["console"])
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "code=" not in page.url
    [cookie] = page.context.cookies()
    assert cookie["httpOnly"] and cookie["sameSite"] == "Lax"

    stranger = browser.new_page()
    assert stranger.goto(server["console"]).status == 401
    for role, heading in [("agent", "Sign in"), ("person", "Memories")]:
        stranger.get_by_label("Token").fill(run("token", "create", "--role", role)["token"])
        press(stranger, "Sign in")
        expect(stranger.locator("h1")).to_have_text(heading)
    stranger.close()


def empty_pages_say_what_would_fill_them(page):
    for section in SECTIONS[:5]:
        go(page, section)
        expect(page.locator(".empty")).to_be_visible()


def every_page_shows_what_is_stored(page):
    run("import", "-", "--format", "jsonl", lines=MEMORIES)
    run("upkeep")
    run("tool", lines=[{"command": "create", "path": "/memories/plan.md", "file_text": HOSTILE}])
    run("task", "start", "checkout", "--goal", "Take payments by card")
    for item in ["Draw the form", "Call the provider", "Send a receipt"]:
        run("task", "add", "checkout", item)
    run("task", "set", "checkout", "1", "verified", "--evidence", "form test passes")
    run("task", "set", "checkout", "2", "doing")
    expected = ["Redis", "40 calls", "Run the linter", "plan.md", "form test", "Growth", "Export"]
    for section, text in zip(SECTIONS, expected, strict=True):
        go(page, section)
        expect(page.locator("main")).to_contain_text(text)
        shoot(page, section.lower())
    go(page, "Briefing")
    assert page.locator("pre").text_content() == run("briefing")["text"]
    go(page, "Policy")
    with page.expect_download() as download:
        page.get_by_text("Export as JSON Lines").click()
    assert "Deploys go to staging" in Path(download.value.path()).read_text()


def search_explains_and_filters_narrow(page):
    go(page, "Memories")
    page.get_by_role("searchbox").fill("how do we deploy a release?")
    press(page, "Search")
    hit = page.locator(".list li", has_text="Deploys go to staging")
    hit.locator("summary").click()
    expect(hit.locator(".bars")).to_contain_text("meaning")
    shoot(page, "search")
    go(page, "Memories")
    page.get_by_label("kind", exact=True).select_option("rule")
    expect(page.locator(".list li")).to_have_count(1)


def review_goes_by_keyboard(page):
    go(page, "Review")
    expect(page.locator(".item").first).to_be_focused()
    reasons = [item["reason"] for item in run("review")["items"]]
    assert reasons == ["held", "disagreement"], reasons
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.locator(".item")).to_have_count(1)
    expect(page.locator(".item")).to_be_focused()
    page.keyboard.press("r")
    expect(page.locator(".empty")).to_be_visible()
    archived = {memory["text"] for memory in run("list", "--status", "archived")["memories"]}
    assert archived == {"The vendor's API allows 40 calls a minute"}
    assert [hit["text"] for hit in run("recall", "standup")["hits"]] == ["Standup is at 10"]


def a_memory_is_added_edited_forgotten_and_erased(page):
    go(page, "Memories")
    page.get_by_text("Add a memory").click()
    page.get_by_label("What to remember").fill("My card is " + "4111 1111 1111 " + "1111")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("card number")
    page.get_by_label("What to remember").fill(HOSTILE)
    press(page, "Save")
    expect(page.locator(".lead")).to_have_text(HOSTILE)

    page.get_by_text("Edit", exact=True).click()
    page.locator("textarea[name=text]").fill(HOSTILE.replace("stay", "remain"))
    press(page, "Save")
    expect(page.locator("del")).to_have_text("stay")
    expect(page.locator("ins")).to_have_text("remain")
    assert page.locator("main img, main b").count() == 0
    shoot(page, "memory")
    for button, notice in [("Pin", "Pinned"), ("Forget", "archive"), ("Restore", "Restored")]:
        press(page, button)
        expect(page.get_by_role("status")).to_contain_text(notice)

    for form in [{"do": "erase"}, {"do": "erase", "csrf": "0" * 64}]:
        assert page.request.post(page.url, form=form).status == 403
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.get_by_role("status")).to_contain_text("Erased")
    assert "remain" not in json.dumps(run("list"))


def it_fits_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 375, "height": 760})
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    for section in SECTIONS:
        go(page, section)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, section
        shoot(page, f"phone-{section.lower()}")


def signing_out_ends_the_session(page, server):
    cookies = page.context.cookies()
    press(page, "Sign out")
    expect(page.locator("h1")).to_have_text("Sign in")
    page.context.add_cookies(cookies)
    assert page.goto(server["url"]).status == 401


def main():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium or shutil.which("google-chrome"), "install Chromium; scripts/setup tries to"
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    command = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        server = json.loads(child.stdout.readline())
        with sync_playwright() as playwright:
            path = chromium or shutil.which("google-chrome")
            browser = playwright.chromium.launch(executable_path=path, args=quiet)
            page = browser.new_context(viewport={"width": 1200, "height": 760}).new_page()
            page.set_default_timeout(60_000)
            requests, faults = [], []
            page.on("request", lambda request: requests.append(request.url))
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))

            the_link_signs_in_once(browser, page, server)
            empty_pages_say_what_would_fill_them(page)
            every_page_shows_what_is_stored(page)
            search_explains_and_filters_narrow(page)
            review_goes_by_keyboard(page)
            a_memory_is_added_edited_forgotten_and_erased(page)
            it_fits_a_phone_in_the_dark(page)
            signing_out_ends_the_session(page, server)
            assert not faults, faults
            assert all(url.startswith(server["url"]) for url in requests)
    finally:
        child.kill()


main()
