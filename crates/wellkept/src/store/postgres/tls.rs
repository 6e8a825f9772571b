//! `sslmode` and `sslrootcert`, with the meanings that libpq gives them.

use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use wellkept_tls::postgres::{Authorities, Check, client};

use crate::domain::{Error, Result};

/// Whether to insist on TLS, and what to demand of the server's certificate.
pub(super) fn configure(
    mode: Option<&str>,
    root_file: Option<&str>,
) -> Result<(SslMode, MakeRustlsConnect)> {
    let mode = mode.unwrap_or(if root_file == Some("system") { "verify-full" } else { "prefer" });
    let ssl_mode = match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => {
            return Err(Error::invalid(
                "unknown sslmode; use one of: disable, allow, prefer, require, verify-ca, verify-full",
            ));
        }
    };
    let check = match (mode, root_file) {
        ("verify-full", None | Some("system")) => Check::System,
        // Anybody can get some certificate from a public authority, so the name must be checked too.
        ("verify-ca", None) | (_, Some("system")) => {
            return Err(Error::invalid(
                "name your authority's certificate with sslrootcert, or use sslmode=verify-full",
            ));
        }
        ("disable", _) | (_, None) => Check::Nothing,
        ("verify-full", Some(path)) => Check::IssuerAndHost(read_authorities(path)?),
        (_, Some(path)) => Check::Issuer(read_authorities(path)?),
    };
    let config =
        client(check).map_err(|cause| Error::unavailable(format!("cannot set up TLS: {cause}")))?;
    Ok((ssl_mode, MakeRustlsConnect::new(config)))
}

fn read_authorities(path: &str) -> Result<Authorities> {
    let pem = std::fs::read(path)
        .map_err(|cause| Error::invalid(format!("cannot read the file in sslrootcert: {cause}")))?;
    Authorities::from_pem(&pem)
        .ok_or_else(|| Error::invalid("the file in sslrootcert holds no certificate in PEM format"))
}
