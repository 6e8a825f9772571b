//! The TLS set-up that Wellkept's crates share. It is not for use on its own, and may change.

#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "postgres")]
pub mod postgres;
#[cfg(feature = "server")]
pub mod server;

/// The cryptography behind every connection. It is passed explicitly, so a program that embeds
/// Wellkept may install any other as the process's default.
#[cfg(any(feature = "http", feature = "postgres", feature = "server"))]
#[allow(deprecated, reason = "the default provider needs more than a C compiler to build")]
fn provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
