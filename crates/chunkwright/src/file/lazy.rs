//! A part of a file that few commands read, and that so should cost the others no time to load.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Fault, decode_payload, encode_payload};

/// A value that stays encoded until it is asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct LazyDecoded<T> {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    #[serde(skip)]
    value: OnceLock<T>,
}

impl<T: DeserializeOwned> LazyDecoded<T> {
    pub fn new(value: &T) -> Result<Self, Fault>
    where
        T: Serialize,
    {
        Ok(Self {
            bytes: encode_payload(value)?,
            value: OnceLock::new(),
        })
    }

    pub fn decode(&self) -> Result<T, Fault> {
        decode_payload(&self.bytes)
    }

    /// As [`decode`](Self::decode), but the value is cached.
    pub fn get(&self) -> Result<&T, Fault> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let value = self.decode()?;
        Ok(self.value.get_or_init(|| value))
    }
}
