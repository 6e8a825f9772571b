"""An admin's pages, and the shared space."""

import pytest
from driver import go, notice, press, rows, send_twice, sign_in
from playwright.sync_api import expect


@pytest.fixture
def admin(site, new_page):
    page = new_page()
    page.goto(site.serve())
    sign_in(page, site.token("admin", "--user", "root"))
    return page


def test_a_person_is_kept_out(site, page):
    site.remember("Rows on Sundays", "--user", "u-42")
    expect(page.get_by_role("navigation", name="Admin")).to_have_count(0)
    for path in ["spaces", "tokens", "audit"]:
        assert page.request.get(f"{site.url}/admin/{path}").status == 403
    form = {"csrf": page.locator("[name=csrf]").first.input_value(), "space": "own"}
    for path, fields in [
        ("/admin/tokens", {"role": "admin"}),
        ("/admin/policy", {}),
        ("/space", {"enter": "user:u-42"}),
        ("/space", {"enter": "shared"}),
    ]:
        assert page.request.post(site.url + path, form=form | fields).status == 403, path
    page.context.add_cookies([{"name": "wellkept_space", "value": "user:u-42", "url": site.url}])
    assert page.reload().status == 403


def test_a_users_space_is_opened_on_the_record(site, admin):
    site.remember("Rows on Sundays", "--user", "u-42")
    earlier = admin.context.new_page()
    earlier.goto(f"{site.url}/memories")
    go(admin, "Spaces")
    expect(rows(admin)).to_contain_text(["1 memory"])
    press(admin, "Open: u-42")
    expect(admin.locator("main")).to_contain_text("This is the space of u-42")
    press(admin, "Forget: Rows on Sundays")

    earlier.get_by_text("Add a memory").click()
    earlier.get_by_label("What to remember").fill("Meant for my own space")
    press(earlier, "Save")
    expect(earlier.get_by_role("alert")).to_contain_text("another space")
    assert site.texts("--user", "u-42") == set()

    admin.goto(f"{site.url}/admin/audit?of=changes")
    expect(rows(admin)).to_contain_text(["Archived", "Added"])
    press(admin, "Back to your own")
    go(admin, "Audit trail")
    admin.get_by_label("User").fill("u-42")
    press(admin, "Show")
    expect(rows(admin).first).to_contain_text("Entered: u-42")


def test_a_curator_opens_the_shared_space(site, new_page):
    site.remember("The office closes at six", "--shared")
    page = new_page()
    page.goto(site.serve() + "/memories?show=shared")
    sign_in(page, site.token("person", "--curator"))
    press(page, "Open the shared space")
    press(page, "Forget: The office closes at six")
    assert site.texts("--shared") == set()


def test_a_token_is_made_once_and_revoked(site, admin):
    go(admin, "Tokens")
    admin.get_by_text("New token").click()
    admin.get_by_label("Label").fill("The build")
    press(admin, "Make the token")
    expect(admin.get_by_role("alert")).to_contain_text("Name its user")
    admin.get_by_label("User", exact=True).fill("u-42")
    with admin.expect_navigation():
        admin.evaluate(
            "(form) => [1, 2].forEach(() => form.requestSubmit())",
            admin.query_selector("details.add form"),
        )
    token = admin.get_by_label("The new token").input_value()
    caller = {"tenant": "default", "user": "u-42", "role": "agent"}
    assert site.call(token, "/v1/caller").json() == caller
    admin.reload()
    expect(admin.get_by_role("alert")).to_contain_text("made its token already")
    expect(rows(admin)).to_have_count(2)

    rows(admin).first.get_by_text("Revoke…").click()
    replies = send_twice(rows(admin).first.get_by_role("button"))
    assert all("revoked" in reply.headers["set-cookie"] for reply in replies)
    assert site.call(token, "/v1/caller").status_code == 401


def test_two_requests_at_once_make_one_token(site, admin):
    go(admin, "Tokens")
    admin.get_by_text("New token").click()
    admin.get_by_label("User", exact=True).fill("u-42")
    send_twice(admin.get_by_role("button", name="Make the token"))
    assert [token["user"] for token in site.run("token", "list")["tokens"]].count("u-42") == 1


def test_the_policy_is_changed_and_not_over_another_admins(site, admin):
    other = admin.context.new_page()
    for page in [admin, other]:
        page.goto(f"{site.url}/admin/policy")
    admin.get_by_label("Agents' writes").select_option("review")
    admin.get_by_label("For each fact").fill("30")
    press(admin, "Save the policy")
    assert site.as_agent({"text": "Tea is at four"})["outcome"] == "held"
    expect(admin.get_by_label("For each fact")).to_have_value("30")
    expect(admin.get_by_label("Use these days")).to_be_checked()

    other.get_by_label("Memories", exact=True).fill("10")
    press(other, "Save the policy")
    expect(notice(other)).to_contain_text("someone changed the policy")
    expect(other.get_by_label("Agents' writes")).to_have_value("review")
