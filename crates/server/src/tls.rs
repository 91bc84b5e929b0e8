//! TLS, for clients that come here.
#![allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in a fraction of the time")]

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::TlsAcceptor;

use crate::{Error, Settings};

pub fn acceptor(settings: &Settings) -> Result<Option<TlsAcceptor>, Error> {
    let (Some(chain), Some(key)) = (&settings.tls_certificate_file, &settings.tls_key_file) else { return Ok(None) };
    let fault = |path: &std::path::Path, cause: String| Error::Config(format!("TLS: {}: {cause}", path.display()));
    let certificates = CertificateDer::pem_file_iter(chain).and_then(Iterator::collect);
    let certificates = certificates.map_err(|error| fault(chain, error.to_string()))?;
    let private = PrivateKeyDer::from_pem_file(key).map_err(|error| fault(key, error.to_string()))?;
    let tls = rustls::ServerConfig::builder().with_no_client_auth().with_single_cert(certificates, private);
    Ok(Some(Arc::new(tls.map_err(|error| fault(chain, error.to_string()))?).into()))
}
