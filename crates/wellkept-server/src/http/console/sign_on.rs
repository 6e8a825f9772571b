//! Signing in at the issuer, by OAuth's authorization code with PKCE. The access token opens a session,
//! and never reaches the browser.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::header,
    response::{IntoResponse, Redirect, Response},
};
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use wellkept::Result;

use super::{
    cookies, failure,
    fields::{self, Fields},
    secrets::{digest, random_code},
    session::signed_out,
    sign_in,
};
use crate::http::{App, oidc::Issuer};

/// Holds PKCE's verifier meanwhile. Its hash is the `state`, so the answer counts only in the browser
/// that asked, on whichever replica it arrives. After a full stop comes the page to return to.
const COOKIE: &str = "wellkept_sign_on";
const COOKIE_SECONDS: i64 = 600;

pub(super) const RETURN_PATH: &str = "/sign-on/done";

/// The issuer and the console's client there, if the console may sign anybody on.
pub(super) fn client(app: &App) -> Result<(Arc<Issuer>, String)> {
    let client = app
        .issuer
        .as_ref()
        .and_then(|issuer| Some((issuer.clone(), issuer.settings.client_id.clone()?)));
    client.ok_or_else(|| signed_out("This server has no single sign-on."))
}

pub(super) async fn begin(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let back = Fields::of_query(&parts.uri).address("back").to_owned();
    let begin = async {
        let (issuer, client_id) = client(&app)?;
        let verifier = random_code::<32>()?;
        let (challenge, state) = (BASE64.encode(digest(&verifier)), state_of(&verifier));
        let scope = issuer.settings.scopes.join(" ");
        let asked = [
            ("response_type", "code"),
            ("scope", &scope),
            ("state", &state),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        let query = form(&app, &issuer, &client_id, asked);
        let published = app.run_anonymous(move |_| issuer.published(|_| true)).await?;
        let endpoint = &published.authorization_endpoint;
        let address =
            format!("{endpoint}{}{query}", if endpoint.contains('?') { '&' } else { '?' });
        let kept = format!("{verifier}.{back}");
        let cookie = cookies::set(&app, &parts.headers, COOKIE, &kept, COOKIE_SECONDS);
        Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&address)).into_response())
    };
    begin.await.unwrap_or_else(|refusal| failure(&app, refusal, &back))
}

pub(super) async fn finish(State(app): State<Arc<App>>, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let fields = Fields::of_query(&parts.uri);
    let kept = cookies::get(&parts.headers, COOKIE).unwrap_or_default();
    let (verifier, back) = kept.split_once('.').unzip();
    let back = fields::local_address(back.unwrap_or_default());
    let finish = async {
        let (issuer, client_id) = client(&app)?;
        let verifier = verifier
            .filter(|one| state_of(one) == fields.text("state"))
            .ok_or_else(|| signed_out("That sign-on was not begun here, or took too long."))?;
        let code =
            fields.given("code").ok_or_else(|| signed_out("The issuer did not sign you on."))?;
        let secret = std::env::var("WELLKEPT_OIDC_CLIENT_SECRET").ok();
        let redeemed =
            [("grant_type", "authorization_code"), ("code", code), ("code_verifier", verifier)];
        let secret = secret.as_deref().map(|secret| ("client_secret", secret));
        let form = form(&app, &issuer, &client_id, redeemed.into_iter().chain(secret));
        let token = app.run_anonymous(move |_| issuer.redeem(&form)).await?;
        sign_in::with_token(&app, &parts.headers, token, back).await
    };
    finish.await.unwrap_or_else(|refusal| failure(&app, refusal, back))
}

fn state_of(verifier: &str) -> String {
    BASE64.encode(digest(format!("state {verifier}")))
}

/// `fields`, and those that both requests have.
fn form<'a>(
    app: &App,
    issuer: &Issuer,
    client_id: &str,
    fields: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields).append_pair("client_id", client_id);
    form.append_pair("redirect_uri", &format!("{}{RETURN_PATH}", app.public_url));
    // RFC 8707 names an audience only by a URI.
    if issuer.audience().contains(':') {
        form.append_pair("resource", issuer.audience());
    }
    form.finish()
}
