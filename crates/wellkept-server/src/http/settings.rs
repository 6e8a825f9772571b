//! The `[server]` section of the settings.

use std::{net::SocketAddr, num::NonZero, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::OidcSettings;

/// Where a server listens, and how much it takes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ServerSettings {
    /// The address to listen on. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// The names by which the server is reached, besides `localhost` and bare addresses.
    pub hosts: Vec<String>,
    /// Requests a second for one token and user; 0 lifts the limit.
    pub rate: u32,
    /// How many requests may come at once before the rate applies.
    pub burst: NonZero<u32>,
    /// How many requests are worked on at once. One tenant gets less than half.
    pub workers: NonZero<u16>,
    /// How many requests may wait for a worker. One tenant gets at most half of what the others
    /// leave.
    pub queue: NonZero<u16>,
    /// How many connections may be open. A further one replaces the one that has been idle longest.
    pub connections: NonZero<u16>,
    /// How long a request may take to arrive, to wait, and to be worked on; and how long an
    /// import or a reply may stand still.
    pub timeout_seconds: NonZero<u16>,
    /// The address that callers use, such as `https://memory.example.com`, if it is not `listen`.
    pub public_url: Option<String>,
    /// Where `/metrics` is also served, without a token and without the database.
    pub metrics_listen: Option<SocketAddr>,
    /// Answer with TLS, and not in plain HTTP.
    pub tls: Option<TlsSettings>,
    /// Also admit whoever this issuer has signed on.
    pub oidc: Option<OidcSettings>,
}

/// The `[server.tls]` section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TlsSettings {
    /// A PEM file with the server's certificate, and then those that vouch for it.
    pub certificate: PathBuf,
    /// A PEM file with its private key.
    pub key: PathBuf,
}

impl Default for ServerSettings {
    fn default() -> Self {
        const DEFAULTS: ServerSettings = ServerSettings {
            listen: SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 7471),
            hosts: Vec::new(),
            rate: 200,
            burst: NonZero::new(1000).unwrap(),
            workers: NonZero::new(16).unwrap(),
            queue: NonZero::new(512).unwrap(),
            connections: NonZero::new(4096).unwrap(),
            timeout_seconds: NonZero::new(30).unwrap(),
            public_url: None,
            metrics_listen: None,
            tls: None,
            oidc: None,
        };
        DEFAULTS
    }
}

impl ServerSettings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
    }
}
