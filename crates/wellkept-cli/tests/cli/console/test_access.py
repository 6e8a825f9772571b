"""Every page on a desk and on a phone, and without the script."""

from pathlib import Path

import pytest
from driver import HOSTILE, check, follow, go, press, rows, sign_in
from playwright.sync_api import expect

SECTIONS = {
    "Overview": "Works in Lisbon",
    "Memories": "Redis",
    "Review": "40 calls",
    "Briefing": "Run the linter",
    "Files": "plan.md",
    "Tasks": "1 to verify",
    "Health": "Growth",
    "Policy": "Export",
    "Spaces": "u-42",
    "Tokens": "you signed in with it",
    "Audit trail": "Token created",
    "Tenant policy": "Agents' writes",
}
MEMORIES = [
    {"text": "Works in Lisbon and prefers short answers", "kind": "profile", "source": "user"},
    {"text": "The cart is kept in Redis for 14 days", "project": "shop", "tags": ["storage"]},
    {"text": "The vendor's API allows 40 calls a minute", "source": "external"}
    | {"origin": {"uri": "https://vendor.example/" + "limits-" * 12}},
    {"text": "Standup is at 9", "key": "standup", "source": "user"},
    {"text": "Standup is at 10", "key": "standup", "source": "tool"},
    {"text": "Run the linter before every commit", "kind": "rule", "source": "user"}
    | {"why": "CI rejects the push otherwise"},
]


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (390, "dark")])
def test_every_page_passes_axe_and_fits(site, new_page, width, scheme):
    site.load(MEMORIES)
    site.remember("Rows on Sundays", "--user", "u-42")
    site.run(
        "tool", lines=[{"command": "create", "path": "/memories/plan.md", "file_text": HOSTILE}]
    )
    site.run("task", "start", "checkout", "--goal", "Take payments", "--item", "Draw the form")
    site.run("task", "set", "checkout", "1", "done", "--evidence", "The form test passes")
    page = new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.goto(site.serve())
    sign_in(page, site.token("admin"))
    for section, text in SECTIONS.items():
        go(page, section)
        expect(page.locator("main")).to_contain_text(text)
        check(page, "all-" + section.lower().replace(" ", "-"))

    go(page, "Tasks")
    follow(page, "checkout")
    check(page, "all-task")
    go(page, "Memories")
    # A list that is narrower than its longest choice cuts that off.
    assert page.locator(".filters select").evaluate_all(
        """(lists) => lists.every((list) => {
            const width = list.offsetWidth;
            list.style.width = "max-content";
            return list.offsetWidth <= width;
        })"""
    )
    follow(page, "Redis")
    press(page, "Pin")
    page.get_by_text("Edit", exact=True).click()
    check(page, "all-memory")


def test_tidying_and_export_need_no_script(site, enter):
    site.load(MEMORIES)
    page = enter(java_script_enabled=False)
    go(page, "Memories")
    for row in rows(page).all()[:2]:
        row.get_by_role("checkbox").check()
    press(page, "Forget")
    assert len(site.texts()) == 2
    press(page, "Undo")
    assert len(site.texts()) == 4
    go(page, "Policy")
    with page.expect_download() as download:
        page.get_by_text("Export as JSON Lines").click()
    assert "Redis" in Path(download.value.path()).read_text()
