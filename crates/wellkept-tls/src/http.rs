//! The HTTP client behind downloads, language models and calls to a Wellkept server.

use std::time::Duration;

use ureq::{
    Agent,
    config::ConfigBuilder,
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

/// A host that has not answered by now is taken to be out of reach.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Settings that trust the system's certificates and leave the status of a reply to the caller.
pub fn client() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crate::provider());
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("wellkept/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
}
