//! `sslmode` and `sslrootcert`, with the meanings that libpq gives them.

use std::sync::Arc;

use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::domain::{Error, Result};

/// Whether to insist on TLS, and what to demand of the server's certificate.
pub(super) fn configure(
    mode: Option<&str>,
    root_file: Option<&str>,
) -> Result<(SslMode, MakeRustlsConnect)> {
    let mode = mode.unwrap_or(if root_file == Some("system") { "verify-full" } else { "prefer" });
    let insistence = match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => {
            return Err(Error::invalid(
                "unknown sslmode; use one of: disable, allow, prefer, require, verify-ca, verify-full",
            ));
        }
    };
    let failed = |cause: rustls::Error| Error::unavailable(format!("cannot set up TLS: {cause}"));
    #[allow(deprecated, reason = "the default provider needs more than a C compiler to build")]
    let provider = Arc::new(ring::default_provider());
    let verifier: Arc<dyn ServerCertVerifier> = match (mode, root_file) {
        ("verify-full", None | Some("system")) => {
            Arc::new(rustls_platform_verifier::Verifier::new(provider.clone()).map_err(failed)?)
        }
        // Anybody can get some certificate from a public authority, so the name must be checked too.
        ("verify-ca", None) | (_, Some("system")) => {
            return Err(Error::invalid(
                "name your authority's certificate with sslrootcert, or use sslmode=verify-full",
            ));
        }
        _ => Arc::new(Verifier {
            roots: root_file.filter(|_| mode != "disable").map(read_roots).transpose()?,
            checks_name: mode == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        }),
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(failed)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((insistence, MakeRustlsConnect::new(config)))
}

fn read_roots(path: &str) -> Result<RootCertStore> {
    let pem = std::fs::read(path)
        .map_err(|cause| Error::invalid(format!("cannot read the file in sslrootcert: {cause}")))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).flatten());
    if roots.is_empty() {
        return Err(Error::invalid("the file in sslrootcert holds no certificate in PEM format"));
    }
    Ok(roots)
}

/// Checks as much as the URL asks for: nothing, the authority, or the host's name as well.
#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let (parsed, algorithms) = (ParsedCertificate::try_from(certificate)?, self.algorithms);
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, algorithms.all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
