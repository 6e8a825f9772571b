//! A client that checks as much of a server's certificate as libpq's `sslmode` asks.
//!
//! rustls has only the full check, and only for certificates of version 3. A database often has one
//! of version 1, which is what `openssl x509 -req` makes unless it is given extensions.

use std::sync::Arc;

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key},
    pki_types::{
        CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer,
        UnixTime, pem::PemObject,
    },
    server::ParsedCertificate,
};
use webpki::{RawPublicKeyEntity, anchor_from_trusted_cert, spki_for_anchor};
use x509_cert::{
    Certificate, Version,
    der::{Decode, Encode},
};

/// What to check of the server's certificate.
#[derive(Debug)]
pub enum Check {
    /// Nothing: the connection is encrypted, but the server may be anybody.
    Nothing,
    /// That one of these authorities issued it.
    Issuer(Authorities),
    /// That one of these authorities issued it for the host.
    IssuerAndHost(Authorities),
    /// That one of the system's authorities issued it for the host.
    System,
}

/// The certificates of trusted authorities.
#[derive(Debug)]
pub struct Authorities(RootCertStore);

impl Authorities {
    /// `None` if `pem` holds no certificate.
    pub fn from_pem(pem: &[u8]) -> Option<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        (!roots.is_empty()).then_some(Self(roots))
    }
}

/// The settings of a client of PostgreSQL.
pub fn client(check: Check) -> Result<ClientConfig, Error> {
    let provider = crate::provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier: Arc<dyn ServerCertVerifier> = match check {
        Check::System => Arc::new(rustls_platform_verifier::Verifier::new(provider.clone())?),
        check => Arc::new(Verifier { check, algorithms }),
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(config)
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// A version 1 certificate has no extensions, so its dates and signature are all there is to check.
    fn verify_version_1(
        &self,
        certificate: &Certificate,
        roots: &RootCertStore,
        now: UnixTime,
    ) -> Result<(), Error> {
        let (fields, signature) = (&certificate.tbs_certificate, certificate.signature.raw_bytes());
        let signed = fields.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let mut keys =
            roots.roots.iter().filter(|root| root.name_constraints.is_none()).map(spki_for_anchor);
        if !keys.any(|key| is_signed(&signed, signature, &key, self.algorithms.all)) {
            return Err(unsupported("that no authority in sslrootcert signed directly"));
        }
        if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        }
        if now.as_secs() > fields.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        Ok(())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (roots, checks_host) = match &self.check {
            Check::Nothing => return Ok(ServerCertVerified::assertion()),
            Check::Issuer(Authorities(roots)) => (roots, false),
            Check::IssuerAndHost(Authorities(roots)) => (roots, true),
            Check::System => unreachable!("`client` gives this check to the platform's verifier"),
        };
        let version_1 = Certificate::from_der(certificate)
            .ok()
            .filter(|parsed| parsed.tbs_certificate.version == Version::V1);
        match version_1 {
            Some(_) if checks_host => return Err(unsupported("that has no subjectAltName")),
            Some(parsed) => self.verify_version_1(&parsed, roots, now)?,
            None => {
                let (parsed, all) =
                    (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
                verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, all)?;
                if checks_host {
                    verify_server_name(&parsed, host)?;
                }
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    // The handshake's signature is checked in every mode, since channel binding relies on it.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        let is_valid = self.algorithms.mapping.iter().any(|(scheme, algorithms)| {
            *scheme == signed.scheme && is_signed(message, signed.signature(), &key, algorithms)
        });
        is_valid
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// Reads a certificate as an authority's is read, which accepts version 1. No trust follows from it.
fn public_key(certificate: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    let parsed =
        anchor_from_trusted_cert(certificate).map_err(|_| CertificateError::BadEncoding)?;
    Ok(spki_for_anchor(&parsed))
}

fn is_signed(
    message: &[u8],
    signature: &[u8],
    key: &SubjectPublicKeyInfoDer<'_>,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
) -> bool {
    RawPublicKeyEntity::try_from(key).is_ok_and(|key| {
        algorithms.iter().any(|each| key.verify_signature(*each, message, signature).is_ok())
    })
}

fn unsupported(flaw: &str) -> Error {
    Error::General(format!(
        "the server has a version 1 certificate {flaw}; issue it again with a subjectAltName"
    ))
}
