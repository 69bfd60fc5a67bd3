//! `train --vectors` beside the default recipe, spaCy and CRFsuite.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use chunkwright::Tagger;
use iob_io::Corpus;

use super::plot::{Point, render_svg};
use super::{CorpusName, measure_first_call, read_size_in_megabytes, score_tagger};
use crate::bench::Arguments;
use crate::bench::crfsuite::compute_f1;
use crate::bench::harness::table::{Comparison, Goal};
use crate::bench::harness::timing::{RUN_COUNT, measure_min_seconds, measure_seconds};
use crate::binary::run_and_capture;
use crate::corpora::{MEDDOCAN, Split, read_fetched};
use crate::files::write_atomically;
use crate::peers::{crfsuite, spacy};

/// Each corpus with its target F and, if the peers run on it, the development set on which spaCy picks its model.
const CASES: [(CorpusName, f64, Option<&str>); 4] = [
    (CorpusName::Dutch, 86.8, Some("conll2002/ned.testa")),
    (CorpusName::Spanish, 84.3, None),
    (CorpusName::Ncbi, 84.5, Some("ncbi-disease/devel.tsv")),
    (CorpusName::Wnut17, 32.0, None),
];

const MEDDOCAN_TARGET: f64 = 97.0;

/// The size of the small training sets, and the target for the mean gain on them.
const SMALL_TOKENS: usize = 10_000;
const SMALL_GAIN_TARGET: f64 = 5.0;

const TARGET_GROUP: &str = "F, beside the target";

struct Suite<'a> {
    arguments: &'a Arguments,
    scratch: &'a Path,
    comparison: Comparison,
}

/// A model that the command has trained on one thread.
struct Model {
    path: PathBuf,
    training_seconds: f64,
}

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (options, directory) = (&arguments.recipes, tempfile::tempdir()?);
    let mut suite = Suite {
        arguments,
        scratch: directory.path(),
        comparison: Comparison::default(),
    };
    let (mut panels, mut small_scores) = (Vec::new(), Vec::new());
    for (name, target, development) in CASES.into_iter().filter(|case| options.is_selected(case.0))
    {
        let source = name.source();
        eprintln!("training on {}", source.name);
        let (split, train_path) = (
            source.read(&arguments.data)?,
            arguments.data.join(source.files[0]),
        );
        // This comes first, so that no download is timed.
        if name != CorpusName::Wnut17 {
            small_scores.push(suite.score_small_models(&split)?);
        }
        let mut points = suite.measure_recipes(&split, &train_path, target)?;
        if let Some(development) = development {
            let development = read_fetched(&arguments.data, development)?;
            suite.measure_peers(&split, (&train_path, &development), &mut points)?;
            panels.push((source.name, points));
        }
    }
    if !small_scores.is_empty() {
        let means = [0, 1].map(|side| {
            small_scores.iter().map(|both| both[side]).sum::<f64>() / small_scores.len() as f64
        });
        let group = "F from 10,000 tokens, beside the default";
        suite
            .comparison
            .add(group, "Mean", means, Goal::MinDifference(SMALL_GAIN_TARGET));
    }
    if options.corpora.is_empty() {
        let model = suite.train_model(&arguments.data.join(MEDDOCAN.files[0]), true)?;
        let f1 = score_tagger(
            &Tagger::load(model.path)?,
            &read_fetched(&arguments.data, MEDDOCAN.files[1])?,
        )?;
        suite.comparison.add(
            TARGET_GROUP,
            "MEDDOCAN, raw text",
            [f1, MEDDOCAN_TARGET],
            Goal::MinDifference(0.0),
        );
    }
    if !panels.is_empty() {
        write_atomically(&options.plot, render_svg(&panels).as_bytes())?;
        eprintln!("wrote {}", options.plot.display());
    }
    Ok(suite.comparison)
}

impl Suite<'_> {
    fn train_model(&self, train: &Path, has_vectors: bool) -> Result<Model> {
        let path = self.scratch.join(if has_vectors {
            "vectors.model"
        } else {
            "default.model"
        });
        let mut command = Command::new(self.arguments.binary.resolve_path()?);
        command
            .args(["train", "--threads=1"])
            .arg(train)
            .arg("-o")
            .arg(&path);
        if has_vectors {
            command
                .arg("--vectors")
                .arg(&self.arguments.recipes.vectors);
        }
        let (result, training_seconds) = measure_seconds(|| run_and_capture(&mut command));
        result.map(|_| Model {
            path,
            training_seconds,
        })
    }

    /// F with and without vectors, from the start of the training set.
    fn score_small_models(&self, split: &Split) -> Result<[f64; 2]> {
        let sentences = split.train.sentences();
        let count = sentences
            .take_while(|sentence| sentence.token_range().start < SMALL_TOKENS)
            .count();
        let file = crfsuite::write_temporary_corpus(&split.train.select(0..count)?)?;
        let score = |has_vectors| {
            score_tagger(
                &Tagger::load(self.train_model(file.path(), has_vectors)?.path)?,
                &split.test,
            )
        };
        Ok([score(true)?, score(false)?])
    }

    /// Returns the points of the recipe with vectors, and of the default one.
    fn measure_recipes(&mut self, split: &Split, train: &Path, target: f64) -> Result<Vec<Point>> {
        let models = [
            self.train_model(train, true)?,
            self.train_model(train, false)?,
        ];
        let mut points = Vec::new();
        for (name, model) in ["Chunkwright with vectors", "Chunkwright"]
            .into_iter()
            .zip(&models)
        {
            let seconds =
                measure_first_call(&model.path, |tagger| tagger.tag(&split.test).map(drop))?;
            points.push(Point {
                name,
                is_ours: true,
                f1: score_tagger(&Tagger::load(&model.path)?, &split.test)?,
                tokens_per_second: split.test.n_tokens() as f64 / seconds,
            });
        }
        let mut add = |group, values, goal| self.comparison.add(group, &split.name, values, goal);
        add(
            TARGET_GROUP,
            [points[0].f1, target],
            Goal::MinDifference(0.0),
        );
        add(
            "F, beside the default",
            [points[0].f1, points[1].f1],
            Goal::MinDifference(0.0),
        );
        add(
            "Tokens a second, beside the default",
            [0, 1].map(|idx| points[idx].tokens_per_second),
            Goal::MinRatio(0.5),
        );
        add(
            "Training, s, beside the default",
            [0, 1].map(|idx| models[idx].training_seconds),
            Goal::MaxRatio(10.0),
        );
        add(
            "Model, MB, beside the limit",
            [read_size_in_megabytes(&models[0].path)?, 40.0],
            Goal::MaxRatio(1.0),
        );
        let loading_seconds = measure_min_seconds(|| Tagger::load(&models[0].path))?;
        add(
            "Loading, ms, beside the limit",
            [1e3 * loading_seconds, 100.0],
            Goal::MaxRatio(1.0),
        );
        Ok(points)
    }

    /// Adds the peers to `points`, whose first is the recipe with vectors.
    fn measure_peers(
        &mut self,
        split: &Split,
        (train, development): (&Path, &Corpus),
        points: &mut Vec<Point>,
    ) -> Result<()> {
        let (python, options) = (&*self.arguments.python, &self.arguments.recipes);
        let model = options.find_peer_model(self.scratch, spacy::SCRIPT, train)?;
        let spacy = spacy::Peer { python, model };
        if !spacy.model.exists() {
            let seconds = spacy.train(&split.train, development)?;
            self.comparison.add(
                "spaCy's training, s",
                &split.name,
                [f64::NAN, seconds],
                Goal::None,
            );
        }
        let model = options.find_peer_model(self.scratch, crfsuite::SCRIPT, train)?;
        let crfsuite = crfsuite::Peer {
            python,
            recipe: "rich",
            model,
        };
        if !crfsuite.model.exists() {
            crfsuite.train(&split.train)?;
        }
        let (of_spacy, of_crfsuite) = (
            spacy.tag(&split.test, RUN_COUNT)?,
            crfsuite.tag(&split.test, RUN_COUNT)?,
        );
        let results = [
            (
                "spaCy",
                of_spacy.labels,
                of_spacy.seconds,
                Goal::MinRatio(25.0),
            ),
            (
                "CRFsuite",
                of_crfsuite.labels,
                of_crfsuite.seconds,
                Goal::MinRatio(1.0),
            ),
        ];
        for (name, labels, seconds, goal) in results {
            let (f1, tokens_per_second) = (
                compute_f1(&split.test, &labels)?,
                split.test.n_tokens() as f64 / seconds,
            );
            self.comparison.add(
                &format!("F, beside {name}"),
                &split.name,
                [points[0].f1, f1],
                Goal::MinDifference(0.0),
            );
            let rates = [points[0].tokens_per_second, tokens_per_second];
            self.comparison.add(
                &format!("Tokens a second, beside {name}"),
                &split.name,
                rates,
                goal,
            );
            points.push(Point {
                name,
                is_ours: false,
                f1,
                tokens_per_second,
            });
        }
        Ok(())
    }
}
