use instances::Groups;
use iob_io::{ReadOptions, Scheme};

use loglinear::Workspace;

use super::*;
use crate::learners::LabelDistribution;
use crate::learners::parse_tags;
use crate::tagger::BaseTagger;

fn get_model(base: &BaseTagger) -> &CrfModel {
    (&*base.model as &dyn std::any::Any).downcast_ref().unwrap()
}

#[test]
fn a_crf_span_has_the_probability_of_all_labellings_that_hold_it() {
    let read = |text: &str| Corpus::from_bytes("", text.as_bytes(), &ReadOptions::default());
    let text = "a B-x\nb I-x\nc I-x\na B-x\nd O\n\nb B-y\nb B-y\na B-x\nc B-x\nd B-y\nc I-y\n";
    let (corpus, sentence) = (read(text).unwrap(), read("a\nb\nc\nb\n").unwrap());
    for (scheme, well_formed) in Scheme::ALL
        .into_iter()
        .flat_map(|s| [(s, true), (s, false)])
    {
        let learner = Learner::Crf(loglinear::Settings::default());
        let recipe = Recipe {
            scheme: Some(scheme),
            well_formed,
            ..Recipe::new(Recipe::paper_features(1), learner)
        };
        let base = recipe.train(&corpus).unwrap().base;
        let inference = base.infer(&sentence).unwrap();
        let crf = &get_model(&base).crf;
        let rows = &base.encoder.encode_sparse(&sentence).unwrap();
        let workspace = &mut Workspace::default();
        let mut lattice = crf.lattice(rows, 0..4, workspace).unwrap();
        let log_partition = lattice.posterior().unwrap().log_partition();
        let mut expected = std::collections::BTreeMap::new();
        let n = crf.n_labels() as Symbol;
        for code in 0..n.pow(4) {
            let labels = [0, 1, 2, 3].map(|position| code / n.pow(position) % n);
            let probability = (lattice.score(&labels).unwrap() - log_partition).exp();
            for span in iob_io::spans(labels.map(|label| base.labelling.name(label))) {
                *expected.entry(span).or_insert(0.0) += probability;
            }
        }
        assert!(expected.len() > 12);
        for (span, expected) in expected {
            let ask = |distribution: &LabelDistribution| {
                distribution.span_probability(span, &parse_tags(&base.labelling))
            };
            let found = inference.with_distribution(0..4, workspace, ask).unwrap();
            assert!((found - expected).abs() < 1e-4, "{scheme} {span:?}");
        }
    }
}

fn read_sample(name: &str, sentence_count: usize) -> Corpus {
    let path = format!(
        "{}/../../fixtures/med-sample/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    Corpus::read(path, &ReadOptions::default())
        .unwrap()
        .select(0..sentence_count)
        .unwrap()
}

#[test]
fn cached_scores_equal_those_of_the_rows_whatever_was_tagged_before() {
    let (train, test) = (
        read_sample("train.conll", 80),
        read_sample("test.conll", 80),
    );
    let recipe = Recipe {
        document_pass: false,
        ..Recipe::default_for(&train)
    };
    let base = recipe.train(&train).unwrap().base;
    let (model, mut text) = (get_model(&base), Vec::new());
    test.write(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let lines = text.lines().map(|line| match line.split_once(' ') {
        Some((word, rest)) if !word.starts_with('-') => format!("{} {rest}\n", word.to_lowercase()),
        _ => format!("{line}\n"),
    });
    let lower_case = Corpus::from_bytes(
        "",
        String::from_iter(lines).as_bytes(),
        &ReadOptions::default(),
    )
    .unwrap();
    for corpus in [&lower_case, &test, &lower_case] {
        let scores = model
            .map_batches(&base.encoder, corpus, |batch, _| Ok(batch.scores.to_vec()))
            .unwrap()
            .concat();
        let (rows, width) = (
            base.encoder.encode_sparse(corpus).unwrap(),
            compute_row_width(model.crf.n_labels()),
        );
        assert_eq!(scores.len(), rows.len() * width);
        for (row, scores) in rows.iter().zip(scores.chunks(width)) {
            for (label, score) in (0..model.crf.n_labels() as Symbol).zip(scores) {
                let expected: f32 = row
                    .attributes()
                    .iter()
                    .map(|&attribute| model.crf.state_weights().get(attribute, label))
                    .sum();
                assert!((score - expected).abs() < 1e-4, "{score} for {expected}");
            }
        }
    }
}

#[test]
fn the_document_pass_decodes_every_sentence_that_its_bonuses_change() {
    let (train, test) = (
        read_sample("train.conll", 80),
        read_sample("train.conll", 600),
    );
    // As one document, the sentences share more of their words.
    let test = test.select_token_ranges([test.sentences().map(|sentence| sentence.token_range())]);
    let recipe = Recipe::default_for(&train);
    let [with_pass, without] = [true, false].map(|document_pass| {
        Recipe {
            document_pass,
            ..recipe.clone()
        }
        .train(&train)
        .unwrap()
        .base
    });
    let (model, width) = (
        get_model(&with_pass),
        compute_row_width(with_pass.labelling.vocabulary.len()),
    );
    let result = model.map_batches(&with_pass.encoder, &test, |batch, workspace| {
        for tokens in batch.sentences.iter() {
            let mut lattice = model.crf.create_lattice(
                &batch.scores[tokens.start * width..tokens.end * width],
                workspace,
            )?;
            assert_eq!(lattice.best()?, &batch.labels[tokens]);
        }
        Ok(())
    });
    result.unwrap();
    assert_ne!(with_pass.tag(&test).unwrap(), without.tag(&test).unwrap());
}

/// The bonuses of each token, for a text with a sentence on each line, `|` between segments, and labels after `/`.
fn list_bonuses(text: &str) -> Vec<String> {
    let mut labelling = LabelEncoder::new(&read_sample("train.conll", 5), Some(Scheme::Bioes));
    for label in ["O", "B-x", "E-x", "S-x", "S-y"] {
        labelling.vocabulary.intern(label);
    }
    let tokens = Vec::from_iter(
        text.split([' ', '\n', '|'])
            .map(|token| token.split_once('/').unwrap_or((token, "O"))),
    );
    let labels = Vec::from_iter(
        tokens
            .iter()
            .map(|token| labelling.vocabulary.get(token.1).unwrap()),
    );
    let sentences =
        &Groups::from_lengths(text.split(['\n', '|']).map(|line| line.split(' ').count()));
    let count_in_segments = |separators: &[char]| {
        Groups::from_lengths(
            text.split('|')
                .map(|segment| segment.split(separators).count()),
        )
    };
    let mut index = words::WordIndex::default();
    let symbols = &index.add_tokens(tokens.iter().map(|token| token.0), &[], Default::default());
    let text = document_pass::DecodedText {
        words: &index.words,
        symbols,
        groups: &index.group_names(symbols, count_in_segments(&[' ', '\n']).iter()),
        sentences,
        segments: &Vec::from_iter(count_in_segments(&['\n']).iter()),
        labels: &labels,
    };
    let mut scores = vec![0.0; 16 * labels.len()];
    DocumentPass::new(&labelling).add_bonuses(&text, &mut scores);
    let describe_row = |row: &[f32]| {
        let bonuses = labelling
            .vocabulary
            .names()
            .zip(row)
            .filter(|(_, bonus)| **bonus != 0.0);
        Vec::from_iter(bonuses.map(|(label, bonus)| format!("{label}={bonus:.2}"))).join(" ")
    };
    scores.chunks(16).map(describe_row).collect()
}

#[test]
fn bonuses_come_from_names_phrases_and_abbreviations_of_the_same_segment() {
    assert_eq!(
        list_bonuses("Ajax/S-y won\nAJAX lost|Ajax"),
        ["", "", "S-y=0.75", "", ""]
    );
    assert_eq!(
        list_bonuses("Ajax/S-y Ajax/S-y Ajax")[1..],
        ["S-y=1.20", "S-y=1.78"]
    );
    assert_eq!(
        list_bonuses("hay/B-x fever/E-x\nhay fever\nhay\nfever")[..],
        ["", "", "B-x=0.75", "E-x=0.75", "", ""]
    );
    assert_eq!(list_bonuses("fever/S-y hay/B-x fever/E-x"), ["", "", ""]);
    let bonuses = list_bonuses("cystic/B-x fibrosis/E-x ( cF1F )\ncF1F\nin vitro ( iVT ) ( xYZ )");
    let of_type = "B-x=1.50 E-x=1.50 S-x=1.50";
    assert_eq!(
        [3, 5, 9, 12].map(|idx| &bonuses[idx]),
        [of_type, of_type, "O=1.50", ""]
    );
}
