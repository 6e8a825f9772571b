"""Single sign-on against a real issuer, and the server's own TLS."""

import asyncio
import json
import os
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
BINARY = os.environ.get("WELLKEPT_BINARY", str(HERE.parents[1] / "target/debug/wellkept"))
KEYS = {name: rsa.generate_private_key(65537, 2048) for name in ("first", "second", "stranger's")}

SETTINGS = """
[server.oidc]
issuer = "{issuer}"
tenant_claim = "org.id"
role_claim = "groups"
roles = {{ staff = "person", editors = "curator", it = "admin" }}
default_role = "none"
client_id = "console"
scopes = ["openid", "memory"]
"""


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WELLKEPT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WELLKEPT_HOME", str(tmp_path))
    monkeypatch.setenv("WELLKEPT_MODEL", "none")
    monkeypatch.setenv("WELLKEPT_OIDC_CLIENT_SECRET", "the console's")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.chdir(tmp_path)


@contextmanager
def running(*command):
    """Yields the program's first line."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.terminate()


@contextmanager
def serving(settings):
    Path("config.toml").write_text(settings)
    with running(BINARY, "serve", "--listen", "127.0.0.1:0") as line:
        yield json.loads(line)["url"]


class Site:
    """A server, and the address of the issuer that it trusts."""

    def __init__(self, url, port):
        self.url, self.port, self.issuer = url, port, f"http://127.0.0.1:{port}"

    def issuing(self, *names):
        jwks = [
            jwt.algorithms.RSAAlgorithm.to_jwk(KEYS[name], True) | {"kid": name} for name in names
        ]
        Path("keys.json").write_text(
            json.dumps([{k: v for k, v in jwk.items() if k != "key_ops"} for jwk in jwks])
        )
        return running(
            "node", HERE / "issuer.mjs", str(self.port), f"{self.url}/sign-on/done", "keys.json"
        )

    def token(self, key="first", kid=None, **changes):
        claims = {"iss": self.issuer, "aud": self.url, "exp": int(time.time()) + 60, "sub": "ana"}
        claims |= {"org": {"id": "acme"}, "groups": ["staff"]} | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, KEYS[key], "RS256", headers={"kid": kid or key})

    def get(self, token, path="/v1/caller", **headers):
        return httpx2.get(self.url + path, headers={"Authorization": f"Bearer {token}"} | headers)


@pytest.fixture
def site():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(SETTINGS.format(issuer=f"http://127.0.0.1:{port}")) as url:
        yield Site(url, port)


def test_claims_decide_who_is_asking_and_a_bad_token_is_refused(site):
    with site.issuing("first"):
        assert site.get(site.token()).json() == {"tenant": "acme", "user": "ana", "role": "person"}
        assert site.get(site.token(groups="staff it")).json()["role"] == "admin"
        curator, shared, ben = (
            site.token(groups=["editors"]),
            {"Wellkept-Shared": "true"},
            {"Wellkept-User": "ben"},
        )
        assert site.get(curator, **shared).json()["user"] is None
        for token, headers in [
            (curator, ben),
            (site.token(), shared),
            (site.token(groups=[]), {}),
            (site.token(org=None), {}),
        ]:
            assert site.get(token, **headers).status_code == 403

        claims = jwt.decode(site.token(), options={"verify_signature": False})
        for token, why in [
            (site.token(aud="https://other.example"), "another audience"),
            (site.token(aud=None), "lacks"),
            (site.token(exp=int(time.time()) - 60), "expired"),
            (site.token(exp=None), "lacks"),
            (site.token(nbf=int(time.time()) + 600), "not valid yet"),
            (site.token(iss="https://other.example"), "another issuer"),
            (site.token("stranger's", kid="first"), "no key"),
            (jwt.encode(claims, "x" * 32, "HS256", headers={"kid": "first"}), "algorithm"),
            (jwt.encode(claims, KEYS["first"], "RS512", headers={"kid": "first"}), "algorithm"),
            (jwt.encode(claims, None, "none"), "malformed"),
        ]:
            reply = site.get(token)
            assert reply.status_code == 401 and why in reply.text, reply.text


def test_the_issuers_keys_are_followed_and_its_outage_is_survived(site):
    def status(key):
        return site.get(site.token(key)).status_code

    assert status("first") == 503
    for names, refused in [(["first"], "second"), (["second"], "first")]:
        with site.issuing(*names):
            time.sleep(1.1)
            assert (status(names[0]), status(refused)) == (200, 401)
    assert status("second") == 200


def test_an_mcp_client_finds_the_issuer_and_signs_in(site):
    class Storage:
        tokens = client = None

        async def get_tokens(self):
            return self.tokens

        async def set_tokens(self, tokens):
            self.tokens = tokens

        async def get_client_info(self):
            return self.client

        async def set_client_info(self, client):
            self.client = client

    back, answer = "http://127.0.0.1:1/back", {}

    async def sign_on(address):
        """Does what the user would in a browser, and stops before the way back."""
        with httpx2.Client(base_url=site.issuer) as browser:
            while not address.startswith(back):
                reply = browser.get(address)
                if reply.status_code == 200:
                    prompt = "login" if 'name="login"' in reply.text else "consent"
                    reply = browser.post(
                        address, data={"prompt": prompt, "login": "ana", "password": "x"}
                    )
                address = reply.headers["location"]
        answer.update(
            (name, values[0]) for name, values in parse_qs(urlsplit(address).query).items()
        )

    async def answered():
        return AuthorizationCodeResult(**answer)

    async def remember():
        about = OAuthClientMetadata(redirect_uris=[back], token_endpoint_auth_method="none")
        auth = OAuthClientProvider(f"{site.url}/mcp", about, Storage(), sign_on, answered)
        async with (
            httpx2.AsyncClient(auth=auth) as http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http)) as client,
        ):
            return await client.call_tool("remember", {"text": "Rows on Sundays"})

    with site.issuing("first"):
        assert not asyncio.run(remember()).is_error
        assert (
            site.get(site.token(), "/v1/memories").json()["memories"][0]["text"]
            == "Rows on Sundays"
        )


def test_the_console_signs_on_in_a_browser_and_only_in_the_one_that_asked(site):
    chromium = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    )
    with site.issuing("first"), sync_playwright() as playwright:
        # The issuer's pages ask for a font, which must not be fetched.
        quiet = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.goto(f"{site.url}/tasks?closed=1")
        page.get_by_role("link", name="Use single sign-on").click()
        page.locator("[name=login]").fill("ana")
        page.locator("[name=password]").fill("x")
        page.get_by_role("button", name="Sign-in").click()
        with page.expect_request("**/sign-on/done?*") as way_back:
            page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{site.url}/tasks?closed=1")
        assert "not begun here" in httpx2.get(way_back.value.url).text

        # The cookie is not the issuer's token, and is worth nothing after signing out.
        [session] = [cookie for cookie in page.context.cookies() if cookie["name"] == "wellkept"]
        assert site.get(session["value"]).status_code == 401
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("link", name="Use single sign-on").wait_for()
        page.context.add_cookies([session])
        assert page.goto(site.url).status == 401


def test_a_session_lasts_no_longer_than_the_issuers_token(site):
    def opens_the_console(token):
        with httpx2.Client(base_url=site.url) as browser:
            cookie = browser.post("/sign-in", data={"token": token}).headers["set-cookie"]
            return browser.get("/", headers={"Cookie": cookie.split(";")[0]}).status_code == 200

    with site.issuing("first"):
        assert opens_the_console(site.token(exp=int(time.time()) + 600))
        # Within the leeway, the token itself is still admitted.
        assert not opens_the_console(site.token(exp=int(time.time()) - 1))


def test_the_server_speaks_tls_itself():
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out chain.pem -subj /CN=test"
    )
    subprocess.run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    with serving('[server.tls]\ncertificate = "chain.pem"\nkey = "key.pem"') as url:
        address = urlsplit(url)
        # A client that never shakes hands holds up nobody.
        with socket.create_connection((address.hostname, address.port)):
            trusting = ssl.create_default_context(cafile="chain.pem")
            assert httpx2.get(f"{url}/healthz", verify=trusting).json() == {"status": "ok"}
        with pytest.raises(httpx2.TransportError):
            httpx2.get(url.replace("https", "http"))

    Path("key.pem").write_text("not a key")
    failed = subprocess.run(
        [BINARY, "serve", "--listen", "127.0.0.1:0"], capture_output=True, text=True, check=False
    )
    assert failed.returncode == 1 and "cannot serve TLS" in failed.stderr
