//! A Hugging Face model directory: the vocabulary of its tokenizer, and its input embedding table.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde::Deserialize;
use tokenizers::pipeline::normalize_all;
use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

use super::{MAX_PIECES, MAX_SOURCE_DIMENSION, SourcePieces, is_valid_value};
use crate::{Error, WordVectors};

/// The file of a model directory that holds its tokenizer.
pub const TOKENIZER_FILE: &str = "tokenizer.json";

/// The file of a model directory that holds all its weights.
pub const WEIGHTS_FILE: &str = "model.safetensors";

/// The file that names the shard of each tensor, if a directory has no [`WEIGHTS_FILE`].
pub const WEIGHT_INDEX_FILE: &str = "model.safetensors.index.json";

/// How the name of the input embedding table ends in each family of models, in order of preference.
const TABLE_NAMES: [&str; 10] = [
    "word_embeddings.weight",
    "tok_embeddings.weight",
    "shared.weight",
    "embed_tokens.weight",
    "wte.weight",
    "embed_in.weight",
    "word_embedding.weight",
    "token_embedding.weight",
    "embedding.weight",
    "embeddings",
];

const MAX_JSON_BYTES: u64 = 100 << 20;

/// The embedding table in a safetensors file.
struct TableFile {
    name: String,
    file: Mutex<File>,
    /// The file position of the first row.
    start: u64,
    dtype: Dtype,
    row_count: usize,
    width: usize,
}

pub(super) fn read_directory(directory: &Path) -> Result<WordVectors, Error> {
    let [tokenizer_path, weights, index] =
        [TOKENIZER_FILE, WEIGHTS_FILE, WEIGHT_INDEX_FILE].map(|name| directory.join(name));
    if !tokenizer_path.exists() || !(weights.exists() || index.exists()) {
        let missing = if tokenizer_path.exists() {
            WEIGHTS_FILE
        } else {
            TOKENIZER_FILE
        };
        let cause = format!(
            "there is no {missing}; `save_pretrained` of a model and of its fast tokenizer writes both {WEIGHTS_FILE} and {TOKENIZER_FILE}"
        );
        return Err(Error::in_file(directory.display(), cause));
    }
    let table = match weights.exists() {
        true => TableFile::open(&weights)?,
        false => TableFile::open(&directory.join(find_table_shard(&index)?))?,
    };
    let source = tokenizers::from_bytes(read_json(&tokenizer_path)?)
        .and_then(|tokenizer| list_pieces(&tokenizer, table.row_count))
        .map_err(|error| Error::in_file(tokenizer_path.display(), error))?;
    source.reduce(&table.name, table.width, |rows| table.read_rows(rows))
}

/// The name of the shard that holds the embedding table, from the [`WEIGHT_INDEX_FILE`] at `path`.
///
/// # Errors
/// If the index is unreadable, or lists no embedding table in its own directory.
pub fn find_table_shard(path: &Path) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct WeightIndex {
        weight_map: BTreeMap<String, String>,
    }
    let to_error = |cause: String| Error::in_file(path.display(), cause);
    let index: WeightIndex =
        serde_json::from_slice(&read_json(path)?).map_err(|error| to_error(error.to_string()))?;
    let shard = &index.weight_map[find_table_name(index.weight_map.keys()).map_err(to_error)?];
    match Path::new(shard)
        .file_name()
        .is_some_and(|name| name == shard.as_str())
    {
        true => Ok(shard.clone()),
        false => Err(to_error(format!("the shard {shard:?} is not a file name"))),
    }
}

fn read_json(path: &Path) -> Result<Vec<u8>, Error> {
    let to_error = |error| Error::in_file(path.display(), error);
    if fs::metadata(path).map_err(to_error)?.len() > MAX_JSON_BYTES {
        return Err(Error::in_file(
            path.display(),
            "the file is larger than 100 MiB",
        ));
    }
    fs::read(path).map_err(to_error)
}

fn find_table_name<'a>(
    names: impl Iterator<Item = &'a String> + Clone,
) -> Result<&'a String, String> {
    let find_name = |ending: &&str| {
        let has_ending = |name: &&String| {
            name.strip_suffix(ending)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        names.clone().filter(has_ending).min()
    };
    TABLE_NAMES.iter().find_map(find_name).ok_or_else(|| {
        format!(
            "there is no embedding table; its name must end in one of {}",
            TABLE_NAMES.join(", ")
        )
    })
}

/// The text of each token. One starts a word if decoding puts a space between it and a word before it.
fn list_pieces(tokenizer: &Tokenizer, row_count: usize) -> tokenizers::Result<SourcePieces> {
    let token_count = tokenizer.get_vocab_size(false);
    if token_count > row_count {
        return Err(format!(
            "there are {token_count} tokens, but the embedding table has {row_count} rows"
        )
        .into());
    }
    let options = DecodeOptions::default().with_skip_special_tokens(true);
    let encode_options = EncodeOptions::no_specials().without_padding();
    let encodings = tokenizer.encode("a", &encode_options).wait()?;
    let anchor = Vec::from_iter(
        encodings
            .iter()
            .flat_map(|encoding| encoding.ids())
            .copied(),
    );
    let anchor_text = tokenizer.decode(&anchor, &options)?;
    let normalise = |text| normalize_all(tokenizer.get_normalizers(), text);
    // Such a tokenizer never uses its continuing ideographs, so their rows are untrained.
    let isolates_ideographs = normalise("字字")?.contains("字 ");
    let mut source = SourcePieces::default();
    source.pieces.is_lower_case = normalise("A")?.contains('a');
    source.pieces.lacks_accents = !normalise("é")?.contains(['é', '\u{301}']);
    for id in 0..token_count.min(MAX_PIECES) {
        let decoded = tokenizer.decode(&[&anchor[..], &[id as u32]].concat(), &options)?;
        let text = decoded.strip_prefix(&anchor_text).unwrap_or_default();
        let (piece, is_initial) = text
            .strip_prefix(' ')
            .map_or((text, anchor_text.is_empty()), |piece| (piece, true));
        if is_initial || !(isolates_ideographs && piece.contains(is_ideograph)) {
            source.add_piece(piece, is_initial, id);
        }
    }
    Ok(source)
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

impl TableFile {
    fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        Self::read_header(path, name.clone()).map_err(|cause| Error::in_file(name, cause))
    }

    /// `safetensors` checks a header against the whole file in memory, so only its parser is used.
    fn read_header(path: &Path, name: String) -> Result<Self, Box<dyn std::error::Error>> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        let file_len = file.metadata()?.len();
        let header_len = file
            .read_exact(&mut length)
            .map_or(u64::MAX, |()| u64::from_le_bytes(length));
        if header_len > MAX_JSON_BYTES.min(file_len) {
            return Err(
                "this is not a safetensors file; in a Git checkout, run `git lfs pull`".into(),
            );
        }
        let metadata: Metadata =
            serde_json::from_reader(io::BufReader::new((&file).take(header_len)))?;
        let tensors = metadata.tensors();
        let table = tensors[find_table_name(tensors.keys())?];
        let (&[row_count, width @ 2..=MAX_SOURCE_DIMENSION], Dtype::F32 | Dtype::F16 | Dtype::BF16) =
            (&table.shape[..], table.dtype)
        else {
            let (shape, dtype) = (&table.shape, table.dtype);
            return Err(format!("the embedding table has the shape {shape:?} and the type {dtype}; expected 2 to {MAX_SOURCE_DIMENSION} columns of F32, F16 or BF16").into());
        };
        if file_len.saturating_sub(8 + header_len) < table.data_offsets.1 as u64 {
            return Err("the file is truncated; download it again".into());
        }
        Ok(Self {
            name,
            start: 8 + header_len + table.data_offsets.0 as u64,
            file: Mutex::new(file),
            dtype: table.dtype,
            row_count,
            width,
        })
    }

    fn read_rows(&self, rows: Range<usize>) -> Result<Vec<f32>, Error> {
        let row_bytes = self.width * self.dtype.bitsize() / 8;
        let mut bytes = vec![0; rows.len() * row_bytes];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(
            self.start + (rows.start * row_bytes) as u64,
        ))
        .and_then(|_| file.read_exact(&mut bytes))
        .map_err(|error| Error::in_file(&self.name, error))?;
        drop(file);
        let halves = bytes.as_chunks().0.iter();
        let values: Vec<f32> = match self.dtype {
            Dtype::F16 => halves
                .map(|&bytes| f16::from_le_bytes(bytes).to_f32())
                .collect(),
            Dtype::BF16 => halves
                .map(|&bytes| bf16::from_le_bytes(bytes).to_f32())
                .collect(),
            _ => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect(),
        };
        match values
            .iter()
            .fold(true, |is_valid, &value| is_valid & is_valid_value(value))
        {
            true => Ok(values),
            false => Err(Error::in_file(
                &self.name,
                "the embedding table has a value that is not a finite number",
            )),
        }
    }
}
