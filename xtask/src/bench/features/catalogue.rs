//! Each feature, as it is called through the crates, the command and Python.
//!
//! All three run in a directory of [inputs](super::inputs). The crates and Python are timed with their
//! input and models in memory; `python_call.py` makes the names that its expressions use.

use std::ops::ControlFlow;
use std::time::Instant;
use std::{fs, io};

use anyhow::{Context, Result};
use bootstrap_eval::{Bootstrap, Paired};
use chunkwright::{Choices, Features, Tagger, unobserved};
use instances::{Learner as _, Schema};
use iob_io::{Corpus, CorpusBuilder, Format, LabelOptions, OffsetUnit, ReadOptions};
use windowing::{Labels, Resources};

use super::inputs::{LARGE, NORMAL, TENTH};
use super::measure_feature;
use crate::peers::timbl::read_table;

pub const TABLE_FORMAT: &str = "--format csv --separator space --header no";

/// With the paper's features, the log-linear models train by L-BFGS.
pub const LEARNERS: [Learner; 6] = [
    Learner::new("default", None, None),
    Learner::new("crf", Some("crf"), Some("paper")),
    Learner::new("memm", Some("memm"), Some("paper")),
    Learner::new("cmm", Some("cmm"), Some("paper")),
    Learner::new("boost", Some("boost"), None),
    Learner::new("trigrams", Some("mbl"), None),
];

#[derive(Clone, Copy)]
pub struct Learner {
    pub name: &'static str,
    learner: Option<&'static str>,
    features: Option<&'static str>,
}

pub struct Feature {
    pub name: String,
    /// Prepares the work, and returns the seconds that it takes.
    pub library: Box<dyn Fn() -> Result<f64>>,
    /// The arguments of `chunkwright`.
    pub command: Option<String>,
    /// A Python expression for `python_call.py`.
    pub python: Option<String>,
    /// Two sizes, the second ten times the first.
    pub sizes: [&'static str; 2],
    /// Whether it is timed on one sentence too.
    pub takes_one_sentence: bool,
    /// Whether the time must grow about linearly with the corpus size.
    pub is_linear: bool,
}

pub fn list_features() -> Vec<Feature> {
    [
        list_corpus_features(),
        list_training_features(),
        list_tagging_features(),
        list_correction_features(),
        list_scoring_features(),
        list_table_features(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn list_corpus_features() -> Vec<Feature> {
    vec![
        Feature::new("read", || measure_feature(|| read_corpus("test")))
            .with_command("validate test")
            .with_python("read_corpus('test')")
            .with_linear_goal(),
        Feature::new("convert", || {
            let convert = |test: Corpus| test.write_as(io::sink(), Format::JsonLines);
            measure_feature(|| anyhow::Ok(convert(read_corpus("test")?)?))
        })
        .with_command("convert test --to jsonl"),
    ]
}

fn list_training_features() -> Vec<Feature> {
    let train = |learner: Learner| {
        Feature::new(format!("train-{}", learner.name), move || {
            let train = read_corpus("train")?;
            measure_feature(|| learner.choices().train(&train, &mut unobserved))
        })
        .with_command(format!("train train -o model{}", learner.format_flags()))
        .with_python(format!("Tagger.train(train{})", learner.format_keywords()))
        .without_single_sentence()
    };
    let iteration = Feature::new("crf-iteration", measure_crf_iteration);
    let all = LEARNERS.into_iter().map(train);
    all.chain([iteration.without_single_sentence().with_linear_goal()])
        .collect()
}

fn list_tagging_features() -> Vec<Feature> {
    let tag = |Learner { name, learner, .. }| {
        let mut feature = Feature::new(format!("tag-{name}"), move || {
            let (tagger, test) = (load_tagger(name)?, read_corpus("test")?);
            measure_feature(|| tagger.tag(&test))
        });
        if learner == Some("mbl") {
            feature.sizes = [TENTH, NORMAL];
        }
        feature
            .with_command(format!("tag ../{name}.model test"))
            .with_python(format!("{name}.tag(tokens)"))
            .with_linear_goal()
    };
    let others = [
        Feature::new("tag-text", || {
            let (tagger, text) = (load_tagger("default")?, fs::read_to_string("text")?);
            measure_feature(|| tagger.tag_text(&text, OffsetUnit::Characters))
        })
        .with_command("tag ../default.model text --format text")
        .with_python("default.tag(text)")
        .with_linear_goal(),
        Feature::new("tag-singly", || {
            let (tagger, test) = (load_tagger("default")?, read_corpus("test")?);
            measure_feature(|| (test.sentences()).try_for_each(|s| tag_words(&tagger, s.column(0))))
        })
        .with_python("[default.tag(sentence) for sentence in tokens]")
        .with_linear_goal(),
        Feature::new("load-and-tag", || {
            let test = read_corpus("test")?;
            measure_feature(|| anyhow::Ok(load_tagger("default")?.tag(&test)?.len()))
        })
        .with_python("Tagger.load('../default.model').tag(tokens)"),
        Feature::new("explain", || {
            let (tagger, test) = (load_tagger("default")?, read_corpus("test")?);
            measure_feature(|| tagger.explain(&test, 0, 0))
        })
        .with_command("explain ../default.model test --sentence 1 --token 1")
        .with_python("default.explain(test, 0)"),
    ];
    LEARNERS.into_iter().map(tag).chain(others).collect()
}

fn list_correction_features() -> Vec<Feature> {
    vec![
        Feature::new("correct-learn", || {
            let (paired, settings) = (
                read_paired("tagged")?,
                ntpc::Settings::new(ntpc::Mode::Spans),
            );
            let predicted = Labels::new(paired.predicted())?;
            measure_feature(|| settings.fit(paired.gold(), &predicted, &Resources::default()))
        })
        .with_command("correct learn tagged")
        .with_python("Corrector.learn(tokens, gold, tagged)")
        .without_single_sentence(),
        Feature::new("correct-apply", || {
            let rules = ntpc::Rules::from_bytes("fixes.rules", &fs::read("../fixes.rules")?)?;
            let corrector = ntpc::Corrector::new(rules, &Resources::default(), None)?;
            let paired = read_paired("tagged")?;
            let predicted = Labels::new(paired.predicted())?;
            measure_feature(|| corrector.apply(paired.predicted(), &predicted))
        })
        .with_command("correct apply ../fixes.rules tagged")
        .with_python("corrector.apply(tokens, tagged)"),
    ]
}

fn list_scoring_features() -> Vec<Feature> {
    let summary = |bootstrap: Option<Bootstrap>| {
        move || {
            let paired = read_paired("tagged")?;
            measure_feature(|| paired.summary(bootstrap.as_ref()))
        }
    };
    vec![
        Feature::new("score", summary(None))
            .with_command("eval tagged --no-bootstrap")
            .with_python("metrics.classification_report(gold, tagged, zero_division=0)")
            .with_linear_goal(),
        Feature::new("bootstrap", summary(Some(Bootstrap::default())))
            .with_command("eval tagged")
            .with_python("metrics.confidence_interval(gold, tagged)"),
        Feature::new("compare", || {
            let (first, second) = (read_paired("tagged")?, read_paired("other")?);
            measure_feature(|| first.contrast(&second, &Bootstrap::default()))
        })
        .with_command("compare tagged other")
        .with_python("metrics.compare(gold, tagged, other)"),
    ]
}

fn list_table_features() -> Vec<Feature> {
    const TRAIN: &str = "../normal/train.table";
    let table = |path: &str, schema: &mut Schema| read_table(path.as_ref(), schema);
    let mut classify = Feature::new("timbl-classify", move || {
        let mut schema = Schema::default();
        let model = timbl_knn::Settings::default().fit(&table(TRAIN, &mut schema)?)?;
        let test = table("test.table", &mut schema)?;
        measure_feature(|| model.classify(test.rows(), &schema))
    });
    classify.sizes = [TENTH, NORMAL];
    vec![
        Feature::new("timbl-learn", move || {
            let train = table("train.table", &mut Schema::default())?;
            measure_feature(|| timbl_knn::Settings::default().fit(&train))
        })
        .with_command("timbl -f train.table -t ../sentence/test.table -o answers")
        .with_python("TimblClassifier().fit(*train_table)")
        .without_single_sentence(),
        classify
            .with_command(format!("timbl -f {TRAIN} -t test.table -o answers"))
            .with_python("timbl.predict(test_rows)"),
        Feature::new("ripper-learn", move || {
            let train = table("train.table", &mut Schema::default())?;
            measure_feature(|| ripper::Settings::default().fit(&train))
        })
        .with_command(format!("ripper train.table {TABLE_FORMAT}"))
        .with_python("RipperClassifier().fit(*train_table)")
        .without_single_sentence(),
        Feature::new("ripper-classify", move || {
            let mut schema = Schema::default();
            let rules = ripper::Settings::default().fit(&table(TRAIN, &mut schema)?)?;
            let test = table("test.table", &mut schema)?;
            measure_feature(|| rules.classify(test.rows(), &schema))
        })
        .with_command(format!(
            "ripper --load ../ripper.rules --test test.table {TABLE_FORMAT}"
        ))
        .with_python("ripper.predict(test_rows)"),
    ]
}

impl Feature {
    fn new(name: impl Into<String>, library: impl Fn() -> Result<f64> + 'static) -> Self {
        Self {
            name: name.into(),
            library: Box::new(library),
            command: None,
            python: None,
            sizes: [NORMAL, LARGE],
            takes_one_sentence: true,
            is_linear: false,
        }
    }

    fn with_command(mut self, arguments: impl Into<String>) -> Self {
        self.command = Some(arguments.into());
        self
    }

    fn with_python(mut self, expression: impl Into<String>) -> Self {
        self.python = Some(expression.into());
        self
    }

    fn without_single_sentence(mut self) -> Self {
        self.takes_one_sentence = false;
        self
    }

    fn with_linear_goal(mut self) -> Self {
        self.is_linear = true;
        self
    }
}

impl Learner {
    const fn new(
        name: &'static str,
        learner: Option<&'static str>,
        features: Option<&'static str>,
    ) -> Self {
        Self {
            name,
            learner,
            features,
        }
    }

    fn choices(self) -> Choices {
        Choices {
            learner: self.learner.map(str::to_owned),
            features: self.features.and_then(Features::named),
            ..Choices::default()
        }
    }

    pub fn format_flags(self) -> String {
        self.format_options(|option, value| format!(" --{option} {value}"))
    }

    fn format_keywords(self) -> String {
        self.format_options(|option, value| format!(", {option}='{value}'"))
    }

    fn format_options(self, format_option: fn(&str, &str) -> String) -> String {
        let options = [("learner", self.learner), ("features", self.features)];
        let formatted = options.map(|(option, value)| Some(format_option(option, value?)));
        formatted.into_iter().flatten().collect()
    }
}

/// Returns the shortest of the first iterations, which has a single line-search step.
fn measure_crf_iteration() -> Result<f64> {
    let choices = Choices {
        features: Some(Features::Paper),
        iterations: Some(12),
        ..Choices::default()
    };
    let mut ends = Vec::new();
    choices.train(&read_corpus("train")?, &mut |progress| {
        if progress.unit == "iteration" && progress.done > 0 {
            ends.push(Instant::now());
        }
        ControlFlow::Continue(())
    })?;
    let shortest = ends.array_windows().map(|&[start, end]| end - start).min();
    Ok(shortest.context("no iteration was reported")?.as_secs_f64())
}

/// Tags one sentence of `words`, including the cost of building its corpus.
fn tag_words<'a>(tagger: &Tagger, mut words: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut builder = CorpusBuilder::new("sentence");
    words.try_for_each(|word| builder.push_token(&[word], None))?;
    std::hint::black_box(tagger.tag(&builder.finish()?)?);
    Ok(())
}

fn read_corpus(path: &str) -> Result<Corpus> {
    Ok(Corpus::read(path, &ReadOptions::default())?)
}

fn read_paired(path: &str) -> Result<Paired> {
    Ok(Paired::from_columns(
        read_corpus(path)?,
        &LabelOptions::default(),
    )?)
}

fn load_tagger(name: &str) -> Result<Tagger> {
    Ok(Tagger::load(format!("../{name}.model"))?)
}
