//! The container of every binary file that Chunkwright saves, and writing files atomically.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | `CHUNKWRT` |
//! | 4 | the [`Format`]'s tag |
//! | 4 | its version |
//! | 8 | the payload's length |
//! | 4 | the CRC-32 of all bytes before these four, and of the payload |
//! | any | the payload, in postcard's encoding |
//!
//! Numbers are little-endian. The payload is positional, so it is made of the types in [`stored`]
//! and a change to one of them needs a new version.

mod atomic;
mod lazy;
pub mod stored;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::atomic::{AtomicFile, write_atomically};
pub(crate) use self::lazy::LazyDecoded;

/// The largest payload: 2 GiB.
const MAX_PAYLOAD_BYTES: usize = 1 << 31;

const MAGIC: &[u8; 8] = b"CHUNKWRT";
const HEADER_BYTES: usize = 28;

/// One kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What messages call it, such as `tagger model`.
    pub name: &'static str,
    /// Tells it from the other kinds.
    pub tag: [u8; 4],
    /// Rises whenever the payload's layout changes.
    pub version: u32,
}

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// An I/O operation failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Chunkwright did not write it.
    #[error("not a Chunkwright {0}")]
    Foreign(&'static str),
    /// Chunkwright wrote it for another purpose.
    #[error("a Chunkwright file, but not {article} {0}", article = choose_article(.0))]
    OtherKind(&'static str),
    /// A later release wrote it.
    #[error(
        "saved by a newer Chunkwright, in format version {found}; this one reads version {supported}"
    )]
    Newer {
        /// The file's version.
        found: u32,
        /// This release's.
        supported: u32,
    },
    /// Its format version is older than any that the reader decodes.
    #[error("in format version {0}, which this Chunkwright does not read")]
    Unsupported(u32),
    /// Its end is missing.
    #[error("cut off after {0} bytes; copy or train it again")]
    CutOff(usize),
    /// Its content has changed, or makes no sense.
    #[error("damaged: {0}")]
    Damaged(String),
    /// It is, or would be, beyond 2 GiB.
    #[error("larger than the limit of 2 GiB")]
    TooLarge,
}

/// The checked, still encoded content of a file.
#[derive(Debug)]
pub struct Payload {
    version: u32,
    bytes: Vec<u8>,
}

impl Payload {
    /// The format version that the file was saved in. It is at most the [`Format`]'s.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Decodes the content as `T`, which must be the stored type of this [`version`](Self::version).
    ///
    /// # Errors
    /// [`Fault::Damaged`] if the content is not exactly one valid `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        decode_payload(&self.bytes)
    }
}

impl Format {
    /// Replaces the file at `path` in one step.
    ///
    /// # Errors
    /// If the value is too large, or the file cannot be written.
    pub fn save(&self, path: &Path, value: &impl Serialize) -> Result<(), Error> {
        let written = self
            .encode(value)
            .and_then(|bytes| Ok(write_atomically(path, &bytes)?));
        written.map_err(|fault| Error {
            path: path.to_owned(),
            fault,
        })
    }

    /// Reads what [`save`](Self::save) wrote in the current version.
    ///
    /// # Errors
    /// As for [`decode`](Self::decode), with the path.
    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<T, Error> {
        read_file(path, |file| self.decode(file))
    }

    /// The bytes of a file that holds `value`.
    ///
    /// # Errors
    /// If the value is too large, or is not plain data.
    pub fn encode(&self, value: &impl Serialize) -> Result<Vec<u8>, Fault> {
        let payload = encode_payload(value)?;
        let length = (payload.len() as u64).to_le_bytes();
        let header = [&MAGIC[..], &self.tag, &self.version.to_le_bytes(), &length].concat();
        Ok([&header[..], &checksum(&header, &payload), &payload].concat())
    }

    /// Reads what [`encode`](Self::encode) made in the current version. A format with several
    /// versions uses [`read_payload`](Self::read_payload) and matches on the version.
    ///
    /// # Errors
    /// As for `read_payload`, and [`Fault::Unsupported`] for an older version.
    pub fn decode<T: DeserializeOwned>(&self, input: impl Read) -> Result<T, Fault> {
        let payload = self.read_payload(input)?;
        if payload.version != self.version {
            return Err(Fault::Unsupported(payload.version));
        }
        payload.decode()
    }

    /// Reads and checks a file of this or an older version.
    ///
    /// # Errors
    /// Says whether the input is foreign, of another kind, newer, cut off or damaged.
    pub fn read_payload(&self, mut input: impl Read) -> Result<Payload, Fault> {
        let mut header = Vec::new();
        input
            .by_ref()
            .take(HEADER_BYTES as u64)
            .read_to_end(&mut header)?;
        if !MAGIC.starts_with(&header[..header.len().min(MAGIC.len())]) {
            return Err(Fault::Foreign(self.name));
        }
        if header.len() < HEADER_BYTES {
            return Err(Fault::CutOff(header.len()));
        }
        let number = |bytes: &[u8]| {
            bytes
                .iter()
                .rfold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        let (version, length) = (number(&header[12..16]) as u32, number(&header[16..24]));
        if header[8..12] != self.tag {
            return Err(Fault::OtherKind(self.name));
        }
        if version > self.version {
            return Err(Fault::Newer {
                found: version,
                supported: self.version,
            });
        }
        if length > MAX_PAYLOAD_BYTES as u64 {
            return Err(Fault::Damaged(
                "its header claims more than 2 GiB".to_owned(),
            ));
        }
        // The buffer grows with what is really there, whatever the header claims.
        let mut payload = Vec::new();
        input.take(length + 1).read_to_end(&mut payload)?;
        if (payload.len() as u64) < length {
            return Err(Fault::CutOff(HEADER_BYTES + payload.len()));
        }
        if header[24..] != checksum(&header[..24], &payload) {
            return Err(Fault::Damaged("its checksum does not match".to_owned()));
        }
        Ok(Payload {
            version,
            bytes: payload,
        })
    }
}

/// Opens `path` for `read`, and adds the path to any error.
pub(crate) fn read_file<T>(
    path: &Path,
    read: impl FnOnce(File) -> Result<T, Fault>,
) -> Result<T, Error> {
    let value = File::open(path).map_err(Fault::from).and_then(read);
    value.map_err(|fault| Error {
        path: path.to_owned(),
        fault,
    })
}

fn choose_article(noun: &str) -> &'static str {
    if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        "an"
    } else {
        "a"
    }
}

fn checksum(header: &[u8], payload: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

fn encode_payload(value: &impl Serialize) -> Result<Vec<u8>, Fault> {
    match postcard::to_stdvec(value) {
        Ok(payload) if payload.len() > MAX_PAYLOAD_BYTES => Err(Fault::TooLarge),
        encoded => Ok(encoded.map_err(io::Error::other)?),
    }
}

fn decode_payload<T: DeserializeOwned>(payload: &[u8]) -> Result<T, Fault> {
    match postcard::take_from_bytes(payload) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err(Fault::Damaged("there is data after its end".to_owned())),
        Err(_) => Err(Fault::Damaged("its content is not valid".to_owned())),
    }
}
