"""Adding and editing, without losing anything that was typed or stored."""

from driver import HOSTILE, check, follow, go, notice, press, sign_in
from playwright.sync_api import expect


def fill(page, **fields):
    if page.locator("details.add[open]").count() == 0:
        page.locator("details.add summary").click()
    for name, value in fields.items():
        page.locator(f"[data-draft] [name={name}]").fill(value)


def test_text_stays_text_and_a_refusal_keeps_the_form(site, page):
    go(page, "Memories")
    fill(page, text="My card is " + "4111 1111 1111 " + "1111", why=HOSTILE)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("card number")
    check(page, "add")
    fill(page, text=HOSTILE)
    press(page, "Save")
    expect(page.locator(".lead")).to_have_text(HOSTILE)

    fill(page, text=HOSTILE.replace("stay", "remain"), tags=HOSTILE, title=HOSTILE)
    press(page, "Save")
    latest = page.locator(".history li").first
    expect(latest.locator("dt")).to_have_text(["Text", "Title", "Tags"])
    expect(latest.locator("dd").first.locator("del, ins")).to_have_text(["stay", "remain"])
    check(page, "history")
    assert page.locator("main img, main b").count() == 0
    press(page, "Go back to version 1")
    assert site.texts() == {HOSTILE}
    for section in ["Overview", "Memories", "Briefing"]:
        go(page, section)
        assert page.locator("main img, main b").count() == 0


def test_a_rule_is_made_even_if_its_words_are_a_fact(site, page):
    site.remember("Sign every tag")
    for kind, said in [
        ("procedure", "No procedure was added"),
        ("rule", "These words were stored already, and are now a rule."),
        ("rule", "That was already known"),
    ]:
        go(page, "Memories")
        fill(page, text="Sign every tag")
        page.locator("[name=as]").select_option(kind)
        press(page, "Save")
        expect(notice(page)).to_contain_text(said)
    assert site.texts("--kind", "rule") == {"Sign every tag"}


def test_saving_an_imported_memory_changes_only_what_was_changed(site, page):
    text, tags = "\nFirst line\r\nsecond line\rthird  \n", ["Smith, Jo", "notes"]
    site.load([{"text": text, "tags": tags, "title": "Two\nlines", "at": "2024-05-06"}])
    [before] = site.run("list")["memories"]
    page.goto(f"{site.url}/memories/{before['id']}")
    fill(page)
    press(page, "Save")
    expect(notice(page)).to_have_text("Nothing was changed.")
    assert site.run("list")["memories"] == [before]

    fill(page, why="It was asked for")
    press(page, "Save")
    [after] = site.run("list")["memories"]
    assert after["why"] == "It was asked for"
    assert all(after[name] == before[name] for name in ["text", "source", "at", "tags", "title"])


def test_two_tabs_lose_nothing_of_each_other(site, page):
    memory = site.remember("Tea is at four", "--tag", "office")
    other = page.context.new_page()
    for tab in [page, other]:
        tab.goto(f"{site.url}/memories/{memory}")
    fill(other, text="Tea is at five", tags="office, theirs", why="The kettle is slow")
    press(other, "Save")
    fill(page, text="Tea is at three", tags="office, mine")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Text is now: Tea is at five")
    expect(page.get_by_role("alert")).to_be_focused()
    check(page, "conflict")
    press(page, "Save")
    [saved] = site.run("list")["memories"]
    assert (saved["text"], saved["why"]) == ("Tea is at three", "The kettle is slow")
    assert saved["tags"] == ["office", "theirs", "mine"]


def test_a_memory_is_moved_and_given_an_expiry_and_both_are_taken_away(site, page):
    page.goto(f"{site.url}/memories/{site.remember('The sale is on')}")

    def stored():
        [memory] = site.run("list", "--all-projects")["memories"]
        return memory["project"], memory["expires"]

    fill(page, project="shop", expires="2999-01-31")
    press(page, "Save")
    assert stored() == ("shop", "2999-01-31T23:59:59Z")
    fill(page, project="", expires="")
    press(page, "Save")
    assert stored() == (None, None)
    press(page, "Undo")
    assert stored() == ("shop", "2999-01-31T23:59:59Z")


def test_a_draft_outlives_a_filter_and_a_session_but_not_its_saving(site, new_page):
    page, draft = new_page(), "Half a thought"
    page.goto(site.serve() + "/memories")
    sign_in(page, site.token("person"))
    fill(page, text=draft)
    with page.expect_navigation():
        page.locator(".filters [name=kind]").select_option("fact")
    expect(page.get_by_label("What to remember")).to_have_value(draft)

    def save_in_a_new_session():
        for token in site.run("token", "list")["tokens"]:
            site.run("token", "revoke", token["id"])
        press(page, "Save")
        sign_in(page, site.token("person"))
        press(page, "Save")

    save_in_a_new_session()
    assert site.texts() == {draft}
    fill(page, text="A whole thought")
    save_in_a_new_session()
    assert site.texts() == {"A whole thought"}

    follow(page, "Back to the list")
    assert "kind=fact" in page.url
    expect(page.get_by_label("What to remember")).to_be_hidden()
    fill(page, text=draft)
    follow(page, "Discard")
    expect(page.get_by_label("What to remember")).to_be_hidden()
