"""The first page, a fact's timeline, and the whole memory as of a date."""

from driver import check, follow, go, notice, press, rows
from playwright.sync_api import expect


def test_empty_pages_say_what_would_fill_them(page):
    for section in ["Overview", "Memories", "Review", "Briefing", "Files", "Tasks"]:
        go(page, section)
        expect(page.locator(".empty")).to_be_visible()


def test_the_first_page_says_what_is_known_and_takes_a_change_back(site, enter):
    site.with_models()
    berlin, lisbon = "I live in Berlin", "I moved to Lisbon"
    site.remember("Prefers short answers", "--kind", "profile", "--at", "2025-02-03")
    site.remember("Works on the payments team", "--kind", "profile", "--at", "2025-02-03")
    site.remember("Run the linter before every commit", "--kind", "rule", "--project", "shop")
    site.remember("Ask before deleting files", "--kind", "rule", "--at", "2025-03-12")
    site.remember(berlin, "--at", "2025-01-10")
    page = enter()
    cart = {"text": "The cart is kept in Redis for 14 days", "project": "shop", "source": "tool"}
    site.as_agent(cart | {"thread": "checkout-review"})
    site.remember(lisbon, "--at", "2025-04-10")
    page.reload()
    check(page, "overview")

    about, rules, recent = page.locator("main section").all()
    expect(about).to_contain_text("Prefers short answers")
    expect(about).to_contain_text("said by the user, 3 Feb 2025")
    expect(rules).to_contain_text("in project shop")
    expect(recent).to_contain_text("in conversation checkout-review")
    expect(rows(recent).first).to_contain_text(f"Was: {berlin} (10 Jan 2025 to 10 Apr 2025)")

    def cities():
        return site.texts() & {berlin, lisbon}

    for button, left in [("Undo the change", {berlin}), ("Keep both", {berlin, lisbon})]:
        press(page, f"{button}: {lisbon}")
        assert cities() == left
        press(page, "Undo")
        assert cities() == {lisbon}
    press(recent, f"Forget: {cart['text']}")
    assert cart["text"] not in site.texts()

    follow(page, lisbon)
    expect(page.locator(".timeline li")).to_contain_text(["since 10 Apr 2025", berlin])
    check(page, "timeline")
    follow(page.locator(".timeline"), berlin)
    expect(page.locator(".timeline li")).to_contain_text([lisbon, "10 Jan 2025 to 10 Apr 2025"])


def test_a_memory_that_the_judge_only_marked_is_upheld(site, enter):
    site.with_models()
    berlin = site.remember("I live in Berlin", "--at", "2025-01-10", "--pin")
    site.remember("I moved to Lisbon", "--at", "2025-04-10")
    page = enter()
    marked = rows(page).filter(has_text="It disagrees with").first
    press(marked, "It still holds: I live in Berlin")
    press(page, "Undo")
    page.goto(f"{site.url}/memories/{berlin}")
    press(page, "It still holds")
    expect(notice(page)).to_have_text("It is no longer marked as outdated.")
    assert site.run("show", berlin)["warnings"] == []
    press(page, "Undo")
    follow(page, "See that memory")
    expect(page.locator(".lead")).to_have_text("I moved to Lisbon")


def test_memory_is_shown_as_it_stood_on_a_date(site, page):
    for day, hour in [("2025-01-10", 9), ("2025-04-10", 10)]:
        site.remember(f"Standup is at {hour}", "--key", "standup", "--at", day)
    site.remember("Lunch is at noon", "--at", "2025-06-01")
    go(page, "Memories")
    page.get_by_label("As of").fill("2025-03-01")
    for words in ["", "standup"]:
        page.get_by_role("searchbox").fill(words)
        press(page, "Search")
        expect(page.locator("a.text")).to_have_text(["Standup is at 9"])
        expect(page.locator(".actions")).to_have_count(0)
    check(page, "as-of")

    go(page, "Briefing")
    assert page.locator("pre").text_content() == site.run("briefing")["text"]
    page.get_by_label("As of").fill("2025-03-01")
    press(page, "Show")
    assert (
        page.locator("pre").text_content() == site.run("briefing", "--as-of", "2025-03-01")["text"]
    )

    go(page, "Overview")
    press(page, "Undo the change: Standup is at 10")
    expect(notice(page)).to_have_text("Went back to the earlier version. It is in use.")
    assert site.texts() == {"Standup is at 9", "Lunch is at noon"}


def test_times_are_in_the_browsers_zone_and_a_bare_date_stays(site, enter):
    memory = site.remember("Tea is at four", "--at", "2025-01-10", "--now", "2025-06-01T03:30:00Z")
    page = enter(timezone_id="America/Los_Angeles")
    page.goto(f"{site.url}/memories/{memory}")
    expect(page.locator("article")).to_contain_text("31 May 2025, 20:30 PDT")
    expect(page.locator("article .labels")).to_contain_text("10 Jan 2025")
