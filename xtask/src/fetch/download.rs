//! Downloads that are bounded in time and size.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use crate::files::read_limited;

/// The timeout for name resolution, for connecting and for each read.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

/// The timeout for a whole download, which also bounds a slow transfer.
const TOTAL_TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub struct Downloader(Agent);

impl Downloader {
    pub fn new(timeout: Duration, proxy: Option<Proxy>) -> Self {
        // ring lacks post-quantum key exchange, which guards secrets. These files are public and checksummed.
        #[expect(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .unversioned_rustls_crypto_provider(provider)
                    .build(),
            )
            .proxy(proxy)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_global(Some(TOTAL_TIMEOUT))
            .build();
        Self(config.into())
    }

    /// The body at `url`, if it has at most `limit` bytes.
    pub fn get(&self, url: &str, limit: u64) -> Result<Vec<u8>> {
        let body = self.0.get(url).call()?.into_body();
        let content_length = body.content_length().unwrap_or(0);
        ensure!(
            content_length <= limit,
            "Content-Length is {content_length} bytes, more than the limit of {limit}"
        );
        read_limited(body.into_reader(), limit)
    }
}
