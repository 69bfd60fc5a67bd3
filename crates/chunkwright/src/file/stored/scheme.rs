//! A tag scheme, as saved since format version 1.

use iob_io::Scheme;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scheme")]
pub(crate) enum SchemeV1 {
    Io,
    Iob1,
    Iob2,
    Ioe1,
    Ioe2,
    Bioes,
    Bilou,
    Bmes,
}
