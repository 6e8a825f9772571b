//! Single sign-on: checking the access tokens of an OpenID Connect issuer.

mod settings;

use std::{
    io::Read,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::{Response, Uri};
use jsonwebtoken::{
    Algorithm, AlgorithmFamily, DecodingKey, Validation,
    errors::ErrorKind,
    jwk::{Jwk, PublicKeyUse},
};
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ureq::{Agent, Body};
use wellkept::{Credential, Error, ErrorCode, Result};

pub use self::settings::{Grant, OidcSettings};
use crate::client::{agent, is_loopback};

/// The issuer is asked again this often, so that a key which it has withdrawn stops working.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);

/// A token with an unknown key has it asked at once, but anyone can send one.
const LEAST_PAUSE: Duration = Duration::from_secs(1);

const TIME_LIMIT: Duration = Duration::from_secs(10);
const LARGEST_REPLY_BYTES: u64 = 1 << 20;

/// How far the issuer's clock may be from this one.
const LEEWAY_SECONDS: u64 = 30;

pub(super) struct Issuer {
    pub(super) settings: OidcSettings,
    algorithms: Vec<Algorithm>,
    audiences: Vec<String>,
    agent: Agent,
    published: RwLock<Option<Arc<Published>>>,
    /// When it was last asked. Whoever asks holds this.
    asked: Mutex<Option<Instant>>,
}

/// What the issuer says of itself.
#[derive(Deserialize)]
pub(super) struct Published {
    issuer: String,
    jwks_uri: String,
    #[serde(default)]
    pub(super) authorization_endpoint: String,
    #[serde(default)]
    token_endpoint: String,
    #[serde(skip)]
    keys: Vec<Jwk>,
    #[serde(skip, default = "Instant::now")]
    fetched: Instant,
}

/// Whether a bearer token is a JWT, and so not one of Wellkept's own.
pub(super) fn is_jwt(token: &str) -> bool {
    token.split('.').count() == 3
}

impl Issuer {
    /// Nothing is fetched until a token arrives, so the server starts even if the issuer is down.
    pub(super) fn new(settings: OidcSettings, public_url: &str) -> Result<Self> {
        let is_safe = |url: &Uri| url.scheme_str() == Some("https") || is_loopback(url);
        let url = settings.issuer.parse().ok().filter(is_safe);
        let url = url.ok_or_else(|| Error::invalid("`server.oidc.issuer` must be an https URL"))?;
        let algorithm = |name: &String| {
            let known =
                name.parse::<Algorithm>().ok().filter(|one| one.family() != AlgorithmFamily::Hmac);
            known.ok_or_else(|| {
                Error::invalid(format!("`server.oidc.algorithms` takes signatures by public key, such as RS256, and not {name}"))
            })
        };
        let own = || ["", "/", "/mcp"].map(|path| format!("{public_url}{path}")).into();
        Ok(Self {
            algorithms: settings.algorithms.iter().map(algorithm).collect::<Result<_>>()?,
            audiences: settings.audience.clone().map_or_else(own, |audience| vec![audience]),
            agent: agent(&url),
            published: RwLock::default(),
            asked: Mutex::default(),
            settings,
        })
    }

    /// Checks a token's signature, issuer, audience and times. It may wait for the issuer.
    pub(super) fn verify(&self, token: &str) -> Result<Credential> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| refusal("it is malformed"))?;
        if !self.algorithms.contains(&header.alg) {
            return Err(refusal("its algorithm is not among `server.oidc.algorithms`"));
        }
        let fits = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
        let published = self.published(|known| known.keys.iter().any(|key| fits(&key)))?;

        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&self.audiences);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);
        for key in published.keys.iter().filter(fits).flat_map(DecodingKey::from_jwk) {
            let why = match jsonwebtoken::decode::<Value>(token, &key, &validation) {
                Ok(token) => return self.settings.credential(&token.claims),
                Err(error) => match error.kind() {
                    ErrorKind::ExpiredSignature => "it has expired",
                    ErrorKind::ImmatureSignature => "it is not valid yet",
                    ErrorKind::InvalidAudience => "it is meant for another audience",
                    ErrorKind::InvalidIssuer => "it is another issuer's",
                    ErrorKind::MissingRequiredClaim(_) => "it lacks `exp`, `iss` or `aud`",
                    _ => continue,
                },
            };
            return Err(refusal(why));
        }
        Err(refusal("no key of the issuer's has signed it"))
    }

    /// What the issuer publishes, fetched again if it is old or not `enough`. While the issuer cannot be
    /// reached, what it published last holds.
    pub(super) fn published(&self, enough: impl Fn(&Published) -> bool) -> Result<Arc<Published>> {
        let known = || self.published.read().clone();
        let mut asked = match (known().filter(|known| enough(known)), self.asked.try_lock()) {
            (Some(known), asked) if asked.is_none() || known.fetched.elapsed() < FRESH_FOR => {
                return Ok(known);
            }
            (_, asked) => asked.unwrap_or_else(|| self.asked.lock()),
        };
        if asked.is_none_or(|asked| asked.elapsed() >= LEAST_PAUSE) {
            match self.fetch() {
                Ok(published) => *self.published.write() = Some(published.into()),
                Err(error) => tracing::warn!(%error, "the issuer's keys were not fetched"),
            }
            *asked = Some(Instant::now());
        }
        known().ok_or_else(|| {
            Error::unavailable("the issuer's keys cannot be fetched; the server's log says why")
        })
    }

    fn fetch(&self) -> Result<Published> {
        let get = |url: &str| {
            self.agent.get(url).config().timeout_global(Some(TIME_LIMIT)).build().call()
        };
        let issuer = &self.settings.issuer;
        let published: Published = read(get(&format!(
            "{}/.well-known/openid-configuration",
            issuer.trim_end_matches('/')
        )))?;
        if published.issuer != *issuer {
            return Err(Error::unavailable(format!(
                "the issuer calls itself {}; put that in `server.oidc.issuer`",
                published.issuer
            )));
        }
        // A key of a kind that is not known here must not take the others with it.
        let set: Value = read(get(&published.jwks_uri))?;
        let keys = set["keys"].as_array().into_iter().flatten().flat_map(Jwk::deserialize);
        let signs = |key: &Jwk| key.common.public_key_use != Some(PublicKeyUse::Encryption);
        Ok(Published { keys: keys.filter(signs).collect(), ..published })
    }

    /// Redeems the code with which a browser has come back, for an access token.
    pub(super) fn redeem(&self, form: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Redeemed {
            access_token: String,
        }
        let request = self.agent.post(&self.published(|_| true)?.token_endpoint);
        let request = request.content_type("application/x-www-form-urlencoded");
        read(request.config().timeout_global(Some(TIME_LIMIT)).build().send(form))
            .map(|Redeemed { access_token }| access_token)
    }

    /// What a client names when it asks for a token that is meant for this server.
    pub(super) fn audience(&self) -> &str {
        &self.audiences[0]
    }

    /// The metadata of RFC 9728, by which an MCP host finds where to sign in.
    pub(super) fn metadata(&self, resource: &str) -> Value {
        json!({
            "resource": resource,
            "resource_name": "Wellkept",
            "authorization_servers": [self.settings.issuer],
            "scopes_supported": self.settings.scopes,
            "bearer_methods_supported": ["header"],
        })
    }
}

fn read<T: DeserializeOwned>(reply: Result<Response<Body>, ureq::Error>) -> Result<T> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::unavailable(format!("the issuer did not answer as it should: {cause}"))
    };
    let reply = reply.map_err(|cause| failed(&cause))?;
    if !reply.status().is_success() {
        return Err(failed(&reply.status()));
    }
    serde_json::from_reader(reply.into_body().into_reader().take(LARGEST_REPLY_BYTES))
        .map_err(|_| failed(&"its reply is not understood"))
}

fn refusal(why: &str) -> Error {
    Error::new(
        ErrorCode::Unauthenticated,
        format!("the token is refused, since {why}; sign in again"),
    )
}
