//! Learns correction rules from another tagger's output, applies them, and scores the result.
//!
//! ```sh
//! cargo run -p ntpc --example correct_tagger_output -- tagged-dev.conll tagged-test.conll
//! ```
//!
//! In both files, the last two columns are the gold label and the prediction. The tagger must not
//! have been trained on either. Without arguments, a dictionary tagger labels `fixtures/med-sample`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bootstrap_eval::{Evaluation, Score};
use instances::Folds;
use iob_io::{Corpus, LabelOptions, ReadOptions, Sentence};
use ntpc::{Corrector, Rules, Settings};
use windowing::{Labels, Resources};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FOLD_COUNT: usize = 5;

/// A corpus with gold labels, and one predicted label per token.
struct TaggedCorpus {
    gold: Corpus,
    predicted: Labels,
}

fn main() -> ExitCode {
    if let Err(error) = run_example() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run_example() -> Result<()> {
    let paths = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let (train, test) = match &paths[..] {
        [] => tag_sample()?,
        [train, test] => (read_tagged(train)?, read_tagged(test)?),
        _ => return Err("usage: correct_tagger_output [TAGGED_DEV TAGGED_TEST]".into()),
    };
    let (rules, scores) = learn_and_evaluate(&train, &test)?;
    println!("{rules}");
    for (name, score) in ["before", "after"].into_iter().zip(scores) {
        let [precision, recall, f1] = [score.precision, score.recall, score.f1].map(|x| 100.0 * x);
        println!("{name:<6}  precision {precision:.2}  recall {recall:.2}  F {f1:.2}");
    }
    Ok(())
}

/// Learns rules on `train`, and returns them with the scores on `test` before and after correction.
fn learn_and_evaluate(train: &TaggedCorpus, test: &TaggedCorpus) -> Result<(Rules, [Score; 2])> {
    let resources = Resources::default();
    let rules = Settings::default().fit(&train.gold, &train.predicted, &resources)?;
    let corrector = Corrector::new(rules.clone(), &resources, None)?;
    // `apply` reads only the feature columns of the corpus, never its gold labels.
    let correction = corrector.apply(&test.gold, &test.predicted)?;
    let before = score_labels(&test.gold, &test.predicted)?;
    let after = score_labels(&test.gold, &correction.labels)?;
    Ok((rules, [before, after]))
}

fn score_labels(gold: &Corpus, predicted: &Labels) -> Result<Score> {
    let mut evaluation = Evaluation::default();
    for sentence in gold.sentences() {
        let symbols = predicted.symbols[sentence.token_range()].iter();
        let labels = symbols.flat_map(|&symbol| predicted.vocabulary.name(symbol));
        evaluation.add(sentence.labels(), labels)?;
    }
    Ok(evaluation.scores().overall)
}

fn read_tagged(path: &Path) -> Result<TaggedCorpus> {
    let options = ReadOptions::default();
    let (gold, predicted) = Corpus::read(path, &options)?.split_predictions(&options.labels)?;
    let predicted = Labels::new(&predicted)?;
    Ok(TaggedCorpus { gold, predicted })
}

/// Tags the sample's training set by cross-validation, and its test set with a model of the whole training set.
fn tag_sample() -> Result<(TaggedCorpus, TaggedCorpus)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/med-sample");
    let train = Corpus::read(directory.join("train.conll"), &ReadOptions::default())?;
    let test = Corpus::read(directory.join("test.conll"), &ReadOptions::default())?;

    // A tagger makes too few errors on its own training data, so rules need held-out predictions.
    // The rows of these folds are sentences, and each document stays in one fold.
    let documents = windowing::find_fold_groups(&train, FOLD_COUNT);
    let groups = instances::Groups::from_lengths(documents.iter().map(ExactSizeIterator::len));
    let held_out = Folds::new(&groups, FOLD_COUNT, 0)?.held_out(|_, train_rows, test_rows| {
        let tagger = DictionaryTagger::fit(train_rows.iter().map(|&row| train.sentence(row)));
        let predictions = test_rows
            .iter()
            .map(|&row| tagger.predict(train.sentence(row)));
        Result::Ok(predictions.collect())
    })?;
    let tagger = DictionaryTagger::fit(train.sentences());
    let predictions = Vec::from_iter(test.sentences().map(|sentence| tagger.predict(sentence)));

    let attach = |gold: &Corpus, labels: Vec<Vec<&str>>| -> Result<TaggedCorpus> {
        let tagged = gold.with_labels(labels.concat(), &LabelOptions::default())?;
        Ok(TaggedCorpus {
            gold: gold.clone(),
            predicted: Labels::new(&tagged)?,
        })
    };
    Ok((attach(&train, held_out)?, attach(&test, predictions)?))
}

/// Predicts each word's most frequent training label, and `O` for an unknown word.
struct DictionaryTagger<'a> {
    label_counts: BTreeMap<String, BTreeMap<&'a str, u32>>,
}

impl<'a> DictionaryTagger<'a> {
    fn fit(sentences: impl Iterator<Item = Sentence<'a>>) -> Self {
        let mut label_counts = BTreeMap::<_, BTreeMap<_, _>>::new();
        for sentence in sentences {
            for (word, label) in sentence.column(0).zip(sentence.labels()) {
                let counts = label_counts.entry(word.to_lowercase()).or_default();
                *counts.entry(label).or_default() += 1;
            }
        }
        Self { label_counts }
    }

    fn predict(&self, sentence: Sentence<'_>) -> Vec<&'a str> {
        let predict_word = |word: &str| {
            let counts = self.label_counts.get(&word.to_lowercase());
            let best = counts.into_iter().flatten().max_by_key(|&(_, count)| count);
            best.map_or("O", |(&label, _)| label)
        };
        sentence.column(0).map(predict_word).collect()
    }
}

#[test]
fn rules_raise_f_on_the_sample() -> Result<()> {
    let (train, test) = tag_sample()?;
    let (_, [before, after]) = learn_and_evaluate(&train, &test)?;
    assert!(
        after.f1 > before.f1 + 0.02,
        "F went from {} to {}",
        before.f1,
        after.f1
    );
    Ok(())
}
