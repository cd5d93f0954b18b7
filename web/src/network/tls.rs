//! The listener's certificate: the user's own, or one that is made once and kept in the home.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::{ToSpan, Zoned};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair, date_time_ymd};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, RootCertStore, ServerConfig};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;
use workspace_core::home::Home;
use workspace_core::limits::MIB;
use workspace_core::{Error, Result};

use crate::dto::Tls;

/// Apple's systems refuse a certificate that is valid for more than 825 days.
const VALID_DAYS: i32 = 820;
const RENEW_AFTER: Duration = Duration::from_hours(24 * 730);

pub(crate) struct Identity {
    pub acceptor: TlsAcceptor,
    pub fingerprint: String,
    pub self_signed: bool,
}

/// The SHA-256 of a certificate, as browsers and OpenSSL show it.
pub fn fingerprint(certificate: &[u8]) -> String {
    Sha256::digest(certificate).iter().map(|it| format!("{it:02X}")).collect::<Vec<_>>().join(":")
}

/// The cryptography of every TLS connection, as server and as client.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, but is quick to build")]
pub fn crypto() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

impl Identity {
    /// Blocks. A new self-signed certificate is made for `names`.
    pub fn load(tls: &Tls, home: &Home, names: Vec<String>) -> Result<Self> {
        match tls {
            Tls::Files { cert, key } => Self::from_files(cert.as_ref(), key.as_ref()),
            Tls::SelfSigned => {
                let [cert, key] =
                    ["self-signed.crt", "self-signed.key"].map(|it| home.root().join(it));
                let age = cert.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
                // Keeping it keeps the fingerprint that devices have accepted.
                if !key.exists() || !age.is_ok_and(|age| age.unwrap_or_default() < RENEW_AFTER) {
                    let (cert_pem, key_pem) = self_sign(names).map_err(Error::internal)?;
                    write_private(home, &key, &key_pem)?;
                    write_private(home, &cert, &cert_pem)?;
                }
                Ok(Self { self_signed: true, ..Self::from_files(&cert, &key)? })
            }
        }
    }

    fn from_files(cert: &Path, key: &Path) -> Result<Self> {
        let chain = CertificateDer::pem_slice_iter(read(cert)?.as_bytes()).collect();
        let chain: Vec<_> = Result::unwrap_or_default(chain);
        let leaf = chain.first().ok_or_else(|| unusable(cert, "holds no PEM certificate"))?;
        check_dates(leaf).map_err(|why| unusable(cert, why))?;
        let fingerprint = fingerprint(leaf);
        let secret = PrivateKeyDer::from_pem_slice(read(key)?.as_bytes())
            .map_err(|_| unusable(key, "holds no unencrypted PEM private key"))?;
        let mut config = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .with_no_client_auth()
            .with_single_cert(chain, secret)
            .map_err(|cause| match cause {
                rustls::Error::InconsistentKeys(_) => {
                    unusable(key, format!("is not the key of the certificate {}", cert.display()))
                }
                cause => unusable(key, format!("cannot be used: {cause}")),
            })?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Self { acceptor: Arc::new(config).into(), fingerprint, self_signed: false })
    }
}

/// The dates are checked before an issuer is looked for, so no trusted root is needed.
fn check_dates(leaf: &CertificateDer) -> Result<(), String> {
    let parsed = ParsedCertificate::try_from(leaf)
        .map_err(|cause| format!("is not a usable certificate: {cause}"))?;
    let (roots, now) = (RootCertStore::empty(), UnixTime::now());
    match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], now, &[]) {
        Err(rustls::Error::InvalidCertificate(cause)) => match cause {
            CertificateError::ExpiredContext { .. } => Err("has expired".into()),
            CertificateError::NotValidYetContext { .. } => Err("is not valid yet".into()),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

fn self_sign(names: Vec<String>) -> Result<(String, String), rcgen::Error> {
    let day = |from_today: i32| {
        let date = Zoned::now().date() + from_today.days();
        date_time_ymd(date.year().into(), date.month() as u8, date.day() as u8)
    };
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name.push(DnType::CommonName, "workspace");
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    (params.not_before, params.not_after) = (day(-2), day(VALID_DAYS));
    let key = KeyPair::generate()?;
    Ok((params.self_signed(&key)?.pem(), key.serialize_pem()))
}

/// Whole or not at all, and for the owner alone.
fn write_private(home: &Home, path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut file = NamedTempFile::new_in(home.root())?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        std::io::Result::Ok(file.persist(path)?)
    };
    write().map(drop).map_err(|cause| Error::io(format!("write {}", path.display()), cause))
}

fn read(path: &Path) -> Result<String> {
    let unreadable = |cause| unusable(path, format!("cannot be read: {cause}"));
    let about = fs::metadata(path).map_err(unreadable)?;
    if !about.is_file() || about.len() > MIB as u64 {
        return Err(unusable(path, "is not a PEM file"));
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(path).map_err(unreadable)?).0.into())
}

fn unusable(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("TLS cannot start: {} {why}.", path.display()))
        .next("Give a current PEM certificate and its key, or use --tls-self-signed.")
}
