//! The suites that measure whole recipes, and what they share.

pub mod default_recipe;
mod plot;
pub mod robustness;
pub mod vectors;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bootstrap_eval::Criterion;
use chunkwright::Tagger;
use clap::ValueEnum;
use iob_io::Corpus;
use sha2::{Digest, Sha256};

use super::harness::timing::{RUN_COUNT, measure_seconds};
use crate::corpora::{CONLL_2000, DUTCH, GENIA, MEDMENTIONS, NCBI, SPANISH, Source, WNUT_17};
use crate::files::format_hex;

#[derive(clap::Args)]
#[group(id = "recipe-options")]
pub struct Options {
    /// The corpora [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    corpora: Vec<CorpusName>,
    /// Cache CRFsuite's and spaCy's models here. A cached model has no training measurements
    #[arg(long, value_name = "DIR")]
    peer_models: Option<PathBuf>,
    /// The word vectors, as for `chunkwright train`
    #[arg(
        long,
        value_name = "SOURCE",
        default_value = "google-bert/bert-base-multilingual-cased"
    )]
    vectors: PathBuf,
    /// Where to write the plot of F against speed
    #[arg(long, value_name = "FILE", default_value = "out/accuracy-speed.svg")]
    plot: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CorpusName {
    Genia,
    Medmentions,
    Dutch,
    Spanish,
    Conll2000,
    Ncbi,
    Wnut17,
}

impl Options {
    fn is_selected(&self, name: CorpusName) -> bool {
        self.corpora.is_empty() || self.corpora.contains(&name)
    }

    /// The path of the model that `script` trains on the file `train`: in the cache, or else in `scratch`.
    fn find_peer_model(&self, scratch: &Path, script: &str, train: &Path) -> Result<PathBuf> {
        let directory = self.peer_models.as_deref().unwrap_or(scratch);
        fs::create_dir_all(directory)?;
        let digest = Sha256::digest([script.as_bytes(), &fs::read(train)?].concat());
        Ok(directory.join(format_hex(&digest)))
    }
}

impl CorpusName {
    fn source(self) -> Source {
        match self {
            Self::Genia => GENIA,
            Self::Medmentions => MEDMENTIONS,
            Self::Dutch => DUTCH,
            Self::Spanish => SPANISH,
            Self::Conll2000 => CONLL_2000,
            Self::Ncbi => NCBI,
            Self::Wnut17 => WNUT_17,
        }
    }
}

/// The seconds of the fastest of several calls of `tag` on one thread. Each gets a newly loaded model, because a
/// tagger caches the words that it has seen.
fn measure_first_call<T>(
    model: &Path,
    tag: impl Fn(&Tagger) -> Result<T, chunkwright::Error> + Sync,
) -> Result<f64> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    (0..RUN_COUNT).try_fold(f64::INFINITY, |fastest, _| {
        let tagger = Tagger::load(model)?;
        let (result, seconds) = pool.install(|| measure_seconds(|| tag(&tagger).map(drop)));
        Ok(result.map(|()| fastest.min(seconds))?)
    })
}

fn score_tagger(tagger: &Tagger, gold: &Corpus) -> Result<f64> {
    Ok(100.0 * tagger.evaluate(gold, Criterion::Exact)?.scores().overall.f1)
}

fn read_size_in_megabytes(path: &Path) -> Result<f64> {
    Ok(fs::metadata(path)?.len() as f64 / 1e6)
}
