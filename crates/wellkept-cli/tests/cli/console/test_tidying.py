"""Finding memories and clearing them out, and what the console says of that."""

from urllib.parse import unquote

from driver import check, follow, go, key, notice, press, rows, search, send_twice
from playwright.sync_api import expect


def notes(count, **fields):
    return [{"text": f"Staging note {number}"} | fields for number in range(count)]


def test_thirty_memories_go_in_two_clicks_and_come_back_in_one(site, page):
    site.load([*notes(30, project="old"), {"text": "Tea is at four"}])
    go(page, "Memories")
    search(page, "", project="old")
    expect(page.locator(".total")).to_have_text("30 memories")
    page.get_by_label("Select all").check()
    expect(page.locator("output")).to_have_text("30 selected")
    check(page, "selection")
    press(page, "Forget")
    expect(notice(page)).to_have_text("Moved 30 memories to the archive.")
    assert site.texts() == {"Tea is at four"}
    press(page, "Undo")
    expect(rows(page)).to_have_count(30)

    page.get_by_label("Select all").check()
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(notice(page)).to_contain_text("Erased 30 memories")
    expect(page.locator(".filters [name=project]")).to_have_value("old")
    assert site.texts("--status", "archived") == set()
    page.reload()
    expect(notice(page)).to_have_count(0)


def test_lists_are_counted_and_paged_and_keep_their_place(site, page):
    site.load([*notes(70), {"text": "The cart is in Redis", "project": "shop"}])
    site.remember("The office closes at six", "--shared")
    go(page, "Memories")
    expect(page.locator(".pager")).to_contain_text("1–50 of 72")
    follow(page, "Older")
    expect(rows(page).last).to_contain_text("The office closes at six")
    expect(rows(page).last.get_by_role("button")).to_have_count(0)

    press(page, "Forget: Staging note 5")
    expect(page.locator(".pager")).to_contain_text("51–71 of 71")
    expect(page.locator(".item:focus")).to_contain_text("Staging note 4")
    expect(page.locator(".item:focus")).to_be_in_viewport()
    follow(page, "Staging note 7")
    follow(page, "Back to the list")
    expect(page.locator(".item:focus")).to_contain_text("Staging note 7")
    follow(page, "Newer")
    expect(page.locator(".pager")).to_contain_text("1–50 of 71")

    search(page, "", project="No project")
    expect(page.locator(".total")).to_have_text("70 memories")
    search(page, "", show="Shared")
    expect(rows(page)).to_have_count(1)
    search(page, "staging", show="In use")
    expect(page.locator(".total")).to_have_text("69 memories have some of these words")
    follow(page, "Next")
    expect(rows(page)).to_have_count(19)
    follow(page, "The archive has 1 memory with these words")
    press(page, "Restore: Staging note 5")
    expect(notice(page)).to_have_text("Restored. It is in use.")


def test_a_list_is_tidied_by_keyboard_alone(site, page):
    site.load(notes(4))
    for _ in range(4):
        page.keyboard.press("Tab")
    key(page, "Enter")
    expect(page).to_have_title("Memories · Wellkept")
    page.keyboard.type("jxjx")
    expect(page.locator("output")).to_have_text("2 selected")
    forget = page.get_by_role("button", name="Forget", exact=True)
    for _ in range(12):
        if not forget.evaluate("(button) => button === document.activeElement"):
            page.keyboard.press("Shift+Tab")
    key(page, "Enter")
    assert site.texts() == {"Staging note 0", "Staging note 1"}
    key(page, "f")
    assert site.texts() == {"Staging note 0"}
    key(page, "u")
    assert site.texts() == {"Staging note 0", "Staging note 1"}
    # What is ticked goes, and not the row that has the focus.
    page.keyboard.type("xj")
    key(page, "f")
    assert site.texts() == {"Staging note 0"}


def test_erasing_asks_on_a_page_with_no_other_button_and_returns_to_the_list(site, page):
    site.load([*notes(2, kind="procedure"), {"text": "Tea is at four"}])
    go(page, "Memories")
    search(page, "", kind="procedure")
    follow(page, "Staging note 1")
    press(page, "Erase…")
    expect(page.locator("main button")).to_have_text(["Erase for good"])
    check(page, "erase")
    key(page, "Enter")
    expect(page.locator(".lead")).to_have_text("Staging note 1")
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.locator("a.text")).to_have_text(["Staging note 0"])


def test_erasing_names_the_earlier_values_that_go_too_and_one_can_be_spared(site, enter):
    site.with_models()
    berlin = site.remember("I live in Berlin", "--at", "2025-01-10")
    lisbon = site.remember("I moved to Lisbon", "--at", "2025-04-10")
    page = enter()
    go(page, "Memories")
    search(page, "Berlin")
    expect(rows(page)).to_contain_text("Was: I live in Berlin")
    expect(page.locator("main")).to_contain_text("The archive has 1 memory with these words")
    press(rows(page), "Erase…: I moved to Lisbon")
    expect(page.locator("h1")).to_have_text("Erase 2 memories for good?")
    expect(rows(page)).to_contain_text(["Lisbon", "Berlin"])
    check(page, "erase-with-others")

    follow(page, "I live in Berlin")
    press(page, "Restore")
    page.goto(f"{site.url}/erase?id={lisbon}")
    expect(page.locator("h1")).to_have_text("Erase 1 memory for good?")
    press(page, "Erase for good")
    go(page, "Memories")
    search(page, berlin)
    expect(page.locator("main")).to_contain_text("With this id: I live in Berlin")


def test_a_second_click_is_harmless(site, page):
    site.load(notes(4))
    site.as_agent({"text": "Sign every tag", "kind": "rule"})

    def said(button):
        replies = send_twice(page.get_by_role("button", name=button, exact=True))
        assert [reply.status_code for reply in replies] == [303, 303]
        return [unquote(reply.headers["set-cookie"]) for reply in replies]

    go(page, "Memories")
    first, second = said("Forget: Staging note 0")
    assert first == second and "Moved 1 memory to the archive." in first
    page.get_by_text("Add a memory").click()
    page.get_by_label("What to remember").fill("We met today")
    first, second = said("Save")
    assert first == second and "Saved." in first
    press(page, "Erase…: Staging note 1")
    assert all('"text":"Erased' in reply for reply in said("Erase for good"))
    go(page, "Review")
    first, second = said("Make it a rule")
    assert first == second and "Approved." in first

    # The second half of a slow double click lands on the row that has moved up.
    go(page, "Memories")
    button = page.get_by_role("button", name="Forget: Staging note 3")
    button.hover()
    with page.expect_navigation():
        page.mouse.down()
        page.mouse.up()
    page.get_by_role("button", name="Forget: Staging note 2").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Undo")
    page.get_by_role("link", name="Staging note 2").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_load_state("networkidle")
    expect(notice(page)).to_have_text("Undone.")
    assert site.texts() == {"Staging note 2", "Staging note 3", "We met today", "Sign every tag"}


def test_a_pin_is_said_to_be_briefed_only_when_it_is(site, page):
    for flags, text, said in [
        ([], "Tea is at four", "The briefing now gives it in full."),
        (["--project", "shop"], "The cart is in Redis", "in the briefing of its project only."),
        (["--expires", "2020-01-01"], "The sale is on", "It has expired, so no agent is given it."),
        ([], " ".join(f"word{n}" for n in range(1500)), "the briefing has no room for it."),
    ]:
        page.goto(f"{site.url}/memories/{site.remember(text, *flags)}")
        press(page, "Pin")
        expect(notice(page)).to_contain_text(said)
    page.get_by_role("button", name="Close the notice").click()
    expect(notice(page)).to_have_count(0)


def test_a_search_says_what_has_the_words_and_what_is_only_near(site, enter):
    site.with_models()
    site.env["WELLKEPT_JUDGE"] = "off"
    animals = ["horse", "donkey", "giraffe", "lion", "antelope", "camel", "elephant", "tiger"]
    site.load([{"text": f"Saw a {animal} at the zoo"} for animal in animals])
    site.run("forget", site.remember("Saw a striped pony at the zoo"))
    site.remember("Deploys go to staging first", "--why", "A direct deploy broke checkout")
    page = enter()
    go(page, "Memories")
    search(page, "zebra")
    expect(page.locator(".total")).to_have_text("No memory has these words; 5 are near in meaning")
    expect(page.locator("main")).not_to_contain_text("The archive has")
    follow(page, "more, further off in meaning")
    assert rows(page).count() > 5

    search(page, "how do we deploy a release?")
    rows(page).first.locator("summary").click()
    expect(rows(page).first.locator(".bars")).to_contain_text("meaning")
    check(page, "search")


def test_a_mistyped_address_gets_a_page_and_a_program_gets_json(site, page):
    for path, status in [("/reviews", 404), ("/memories/zzzz", 404), ("/act", 405)]:
        assert page.goto(site.url + path).status == status
        expect(page.get_by_role("link", name="Back to the overview")).to_be_visible()
    check(page, "not-found")
    assert site.call("none", "/reviews").json()["error"]["code"] == "not_found"
