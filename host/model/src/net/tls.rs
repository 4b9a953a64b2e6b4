//! Trusts a server whose own certificate is in `SSL_CERT_FILE`, as curl does.
//!
//! `openssl req -x509` marks a certificate as an authority's, and WebPKI then lets no server show it.

use std::{env, sync::Arc};

use anyhow::{Context, Result};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};

/// None where the variable is not set.
pub fn trusting_listed_certificates(crypto: Arc<CryptoProvider>) -> Result<Option<ClientConfig>> {
    let Some(path) = env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let unfit = || format!("SSL_CERT_FILE: no PEM certificate in {}", path.display());
    let listed = CertificateDer::pem_file_iter(&path).with_context(unfit)?;
    let builder = ClientConfig::builder_with_provider(crypto.clone());
    let builder = builder.with_safe_default_protocol_versions()?;
    let usual = rustls_platform_verifier::Verifier::new(crypto);
    let verifier = Verifier {
        usual: usual.with_context(unfit)?,
        listed: listed.flatten().collect(),
    };
    let builder = (builder.dangerous()).with_custom_certificate_verifier(Arc::new(verifier));
    Ok(Some(builder.with_no_client_auth()))
}

#[derive(Debug)]
struct Verifier {
    usual: rustls_platform_verifier::Verifier,
    listed: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match (self.usual).verify_server_cert(shown, intermediates, name, ocsp, now) {
            // WebPKI gets this far only with a certificate that is in date.
            Err(Error::InvalidCertificate(CertificateError::Other(why)))
                if why.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity)
                    && self.listed.iter().any(|it| it == shown) =>
            {
                verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, shown, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, shown, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
