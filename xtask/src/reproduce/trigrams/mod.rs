//! The experiments of the class-trigram paper: which corpus each one gets.

mod design;
mod experiment;
mod findings;
mod paper;
mod report;
mod systems;

use anyhow::Result;
use chunkwright::{Recipe, Tagger};
use iob_io::{Corpus, LabelKind, LabelOptions};
use windowing::Resources;

use self::design::Design;
use self::systems::SearchScope;
use super::custom_corpus::CustomCorpus;
use super::{Context, ExperimentOutput};
use crate::corpora::{GENIA, MEDMENTIONS, Split, format_fetch_command};

/// The folds in which the embedded sample is scored.
const SAMPLE_FOLDS: usize = 5;

/// `cargo xtask reproduce-med`.
pub fn run_med(context: &mut Context, custom: &CustomCorpus) -> Result<ExperimentOutput> {
    let (split, caveat) = if let Some(split) = custom.read()? {
        (split, "These are your own files. The paper's figures are for MED, and are comparable only if that is what they hold.".to_owned())
    } else if MEDMENTIONS.is_in(context.data) {
        let caveat = "This is not MED, of which no public copy was found. The stand-in is English text from MedMentions with MED's size and twelve medical types. Compare the gaps between systems with the paper's, not the scores.";
        (
            with_predicted_pos(context, MEDMENTIONS.read(context.data)?)?,
            caveat.to_owned(),
        )
    } else {
        let caveat = "This is not MED. The sample is model-written and model-labelled, and too small to support the paper's claims. To get real data, run this and then the experiment again:";
        let caveat = format!("{caveat}\n    {}", format_fetch_command(context.data));
        let design = Design::cross_validate(Split::sample()?, SAMPLE_FOLDS, context.seed)?;
        return reproduce(context, &design, SearchScope::Narrow, &paper::MED, caveat);
    };
    let design = Design::from_split(split)?;
    reproduce(context, &design, SearchScope::Full, &paper::MED, caveat)
}

/// `cargo xtask reproduce-genia`.
pub fn run_genia(context: &mut Context) -> Result<ExperimentOutput> {
    let caveat = "The paper's copy of GENIA has other types, predicted POS tags and an unknown split. Compare the gaps between systems with the paper's, not the scores.";
    reproduce(
        context,
        &Design::from_split(GENIA.read(context.data)?)?,
        SearchScope::Full,
        &paper::GENIA,
        caveat.to_owned(),
    )
}

fn reproduce(
    context: &mut Context,
    design: &Design,
    scope: SearchScope,
    paper: &paper::Paper,
    caveat: String,
) -> Result<ExperimentOutput> {
    let results = experiment::run(context, design, scope)?;
    let mut predictions = Vec::new();
    for system in &results.systems {
        let mut content = Vec::new();
        design
            .gold
            .write_predictions(&mut content, system.labels.iter().map(String::as_str))?;
        predictions.push((system.name.to_owned(), content));
    }
    Ok(ExperimentOutput {
        report: report::build_report(&results, paper, caveat),
        results: serde_json::to_value(&results)?,
        predictions,
    })
}

/// The stand-in has no POS column. The paper's was predicted too.
fn with_predicted_pos(context: &mut Context, split: Split) -> Result<Split> {
    let genia = GENIA.read(context.data)?;
    context.stages.add_dependency(&genia.summarise()?.sha256);
    let tagger: Tagger = context
        .stages
        .run("train a POS tagger on GENIA", |observer| {
            let tags = genia
                .train
                .sentences()
                .flat_map(|sentence| sentence.column(1));
            let options = LabelOptions {
                kind: Some(LabelKind::Plain),
                ..LabelOptions::default()
            };
            Recipe::for_column().train_with(
                &genia.train.with_labels(tags, &options)?,
                &Resources::default(),
                observer,
            )
        })?;
    let add_pos = |corpus: &Corpus| {
        anyhow::Ok(corpus.with_column(tagger.tag(corpus)?.iter().map(AsRef::as_ref))?)
    };
    Ok(Split {
        name: format!("{}, with predicted POS tags", split.name),
        train: add_pos(&split.train)?,
        test: add_pos(&split.test)?,
    })
}
