"""Signing in and out, on one server and on several."""

import os
import subprocess

import httpx2
from driver import check, follow, go, notice, press, rows, sign_in
from playwright.sync_api import expect


def session_of(page):
    return next(cookie for cookie in page.context.cookies() if cookie["name"] == "wellkept")


def test_the_link_signs_in_once_and_makes_no_token(site, page, new_page):
    assert "code=" not in page.url
    cookie = session_of(page)
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["secure"]) == (True, "Lax", False)
    assert site.run("token", "list")["tokens"] == []
    again = page.goto(site.link)
    assert again.status == 200 and "default-src 'none'" in again.headers["content-security-policy"]

    stranger = new_page()
    assert stranger.goto(site.link).status == 401
    sign_in(stranger, site.token("agent"))
    expect(stranger.locator("main")).to_contain_text("needs the role person")
    check(stranger, "sign-in")


def test_a_session_is_not_its_token_and_ends_at_sign_out_or_with_the_token(site, new_page):
    token = site.token("person")
    page = new_page()
    page.goto(site.serve() + "/files?archived=1")
    sign_in(page, token)
    assert page.url.endswith("/files?archived=1")
    cookie = session_of(page)
    assert site.call(cookie["value"], "/v1/caller").status_code == 401

    press(page, "Sign out")
    assert site.call(token, "/v1/caller").status_code == 200
    for value in [cookie["value"], token]:
        page.context.add_cookies([cookie | {"value": value}])
        assert page.goto(site.url).status == 401

    sign_in(page, token)
    site.run("token", "revoke", site.run("token", "list")["tokens"][0]["id"])
    assert page.reload().status == 401


def test_a_form_that_is_not_from_the_session_is_refused(site, page):
    form = {"do": "forget", "id": site.remember("Tea is at four"), "space": "own"}
    for csrf in [{}, {"csrf": "0" * 64}]:
        assert page.request.post(f"{site.url}/act", form=form | csrf).status == 403
    assert site.texts() == {"Tea is at four"}


def test_cookies_are_secure_over_tls(site, enter):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out chain.pem -subj /CN=test"
    subprocess.run(["openssl", *request.split()], cwd=site.home, check=True, capture_output=True)
    site.configure('[server.tls]\ncertificate = "chain.pem"\nkey = "key.pem"')
    site.remember("Tea is at four")
    page = enter(ignore_https_errors=True)
    press(page, "Forget: Tea is at four")
    assert page.url.startswith("https://") and site.texts() == set()
    assert {cookie["name"]: cookie["secure"] for cookie in page.context.cookies()} == {
        "wellkept": True,
        "wellkept_zone": True,
    }


def test_the_cookie_is_secure_behind_a_proxy_that_speaks_https(site):
    form = {"token": site.token("person")}

    def is_secure(**headers):
        reply = httpx2.post(f"{site.url}/sign-in", data=form, headers=headers, trust_env=False)
        assert reply.status_code == 303
        return all(line.endswith("; Secure") for line in reply.headers.get_list("set-cookie"))

    site.serve()
    assert not is_secure() and is_secure(**{"X-Forwarded-Proto": "https"})
    site.configure('public_url = "https://memory.example"')
    site.serve()
    assert is_secure()


def test_two_servers_on_postgresql_share_sessions_and_undo(site, new_page):
    site.env["WELLKEPT_DATABASE"] = os.environ["WELLKEPT_TEST_DATABASE"]
    site.remember("Works in Lisbon", "--kind", "profile")
    for day, hour in [("2025-01-10", 9), ("2025-04-10", 10)]:
        site.remember(f"Standup is at {hour}", "--key", "standup", "--at", day)
    first, second = site.serve(), site.serve()
    assert site.link is None
    page = new_page()
    page.goto(first)
    sign_in(page, site.token("admin"))
    expect(page.locator("main")).to_contain_text("Was: Standup is at 9")

    # A browser does not keep cookies apart by port, so it stands in for a load balancer here.
    page.goto(f"{second}/memories")
    expect(rows(page)).to_have_count(2)
    press(page, "Forget: Works in Lisbon")
    undo = page.locator(".notice form").evaluate(
        "(form) => Object.fromEntries(new FormData(form, form.querySelector('button')))"
    )
    assert "Undone." in page.request.post(f"{first}/undo", form=undo).text()
    assert site.texts() == {"Works in Lisbon", "Standup is at 10"}

    site.as_agent({"text": "Standup is at 11", "key": "standup"})
    go(page, "Review")
    press(page, "Keep “11”")
    press(page, "Undo")
    expect(page.locator(".item")).to_have_count(1)
    go(page, "Memories")
    follow(page, "Works in Lisbon")
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(notice(page)).to_contain_text("The database server's own files")
    for section in ["Briefing", "Tasks", "Health", "Spaces", "Tokens", "Audit trail"]:
        go(page, section)

    cookie = session_of(page)
    press(page, "Sign out")
    page.context.add_cookies([cookie])
    assert page.goto(first).status == 401
