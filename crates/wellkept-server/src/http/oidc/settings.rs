//! The `[server.oidc]` section, and what it makes of a token's claims.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wellkept::{Credential, Error, ErrorCode, Result, Role, SpaceId};

/// An OpenID Connect issuer whose access tokens are admitted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OidcSettings {
    /// Its URL, exactly as its tokens have it.
    pub issuer: String,
    /// The `aud` of a token that is meant for this server. By default it is the server's public URL, with or
    /// without `/mcp`.
    pub audience: Option<String>,
    /// The signatures that are accepted. None may be made with a shared secret.
    pub algorithms: Vec<String>,
    /// The claim that names the user. In each of these, a full stop leads into an object.
    pub user_claim: String,
    /// The claim that names the tenant. Without it, everyone is in `tenant`.
    pub tenant_claim: Option<String>,
    /// The tenant, unless a claim names it.
    pub tenant: String,
    /// The claim that lists a user's roles or groups.
    pub role_claim: String,
    /// What each of those grants. The highest counts.
    pub roles: BTreeMap<String, Grant>,
    /// What is granted to whoever has none of them.
    pub default_role: Grant,
    /// The console's client at the issuer. A secret, if it has one, is in `WELLKEPT_OIDC_CLIENT_SECRET`.
    pub client_id: Option<String>,
    /// The scopes that the console and MCP hosts ask for.
    pub scopes: Vec<String>,
}

/// What a sign-on may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grant {
    /// Nothing.
    None,
    /// What [`Role::Reader`] may.
    Reader,
    /// What [`Role::Agent`] may.
    Agent,
    /// What [`Role::Person`] may.
    Person,
    /// That, and writing the shared space.
    Curator,
    /// What [`Role::Admin`] may.
    Admin,
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: String::new(),
            audience: None,
            algorithms: ["RS256", "PS256", "ES256", "EdDSA"].map(Into::into).into(),
            user_claim: "sub".into(),
            tenant_claim: None,
            tenant: "default".into(),
            role_claim: "roles".into(),
            roles: BTreeMap::new(),
            default_role: Grant::Person,
            client_id: None,
            scopes: vec!["openid".into()],
        }
    }
}

impl OidcSettings {
    /// Who the holder of a token with these `claims` is.
    pub(super) fn credential(&self, claims: &Value) -> Result<Credential> {
        let refusal = |message: String| Error::new(ErrorCode::Forbidden, message);
        let name = |name: &str| {
            let lacks = || {
                refusal(format!(
                    "the token has no text in the claim `{name}`; have the issuer add it"
                ))
            };
            claim(claims, name).as_str().ok_or_else(lacks)
        };
        let tenant = self.tenant_claim.as_deref().map_or(Ok(&*self.tenant), name)?;
        let space = SpaceId::new(tenant, name(&self.user_claim)?)?;
        // A claim such as `scope` is one text, with spaces between its parts.
        let held: Vec<_> = match claim(claims, &self.role_claim) {
            Value::String(text) => text.split(' ').collect(),
            other => other.as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
        };
        let grant = held.into_iter().filter_map(|one| self.roles.get(one)).max();
        let (role, is_curator) = match grant.unwrap_or(&self.default_role) {
            Grant::None => {
                return Err(refusal("none of your roles admits you here; ask an admin".into()));
            }
            Grant::Reader => (Role::Reader, false),
            Grant::Agent => (Role::Agent, false),
            Grant::Person => (Role::Person, false),
            Grant::Curator => (Role::Person, true),
            Grant::Admin => (Role::Admin, false),
        };
        // Verification has made sure of `exp`, which may still lie beyond any calendar.
        let expires =
            claims["exp"].as_f64().and_then(|exp| Timestamp::from_second(exp as i64).ok());
        Ok(Credential::SignOn {
            space,
            role,
            is_curator,
            expires: expires.unwrap_or(Timestamp::MAX),
        })
    }
}

/// Some issuers name a claim by a URL, whose full stops lead nowhere.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |value, part| &value[part]))
}
