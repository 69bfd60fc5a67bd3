//! Training, tagging, saving and extending, with every learner.

use std::ops::ControlFlow;

use crate::support::{corpus, labels, read, recipes, sentences};
use chunkwright::{Error, Learner, Recipe, Tagger, evaluate, unobserved};
use iob_io::Scheme;
use windowing::Resources;

#[test]
fn output_is_in_the_corpus_scheme_whatever_is_learned() {
    for corpus in [corpus(), corpus().convert(Scheme::Bilou).unwrap()] {
        for (recipe, scheme) in recipes()
            .into_iter()
            .zip([None, Some(Scheme::Bioes)].into_iter().cycle())
        {
            let tagger = Recipe { scheme, ..recipe }.train(&corpus).unwrap();
            assert_eq!(
                tagger.tag(&corpus).unwrap(),
                labels(&corpus),
                "{}",
                tagger.recipe().learner
            );
        }
    }
}

#[test]
fn output_is_well_formed_on_text_that_favours_invalid_transitions() {
    let strange =
        read("lung NN O\ndoctor NN O\nthe DT O\nbladder NN O\n\ndoctor NN O\nfails VB O\n");
    for recipe in recipes() {
        let tagger = recipe.train(&corpus()).unwrap();
        let predicted = tagger.tag(&strange).unwrap();
        for sentence in strange.sentences() {
            let labels = || predicted[sentence.token_range()].iter().map(AsRef::as_ref);
            assert_eq!(
                iob_io::spans(labels()),
                iob_io::strict_spans(labels(), Scheme::Iob2),
                "{}",
                recipe.learner
            );
        }
    }
}

#[test]
fn the_saved_model_is_the_same_at_any_thread_count_and_tags_alike() {
    let unseen = read(&sentences("organ", &["right lung", "nurse liver"]));
    for recipe in recipes() {
        let [one, three] = [1, 3].map(|n_threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(n_threads)
                .build()
                .unwrap();
            pool.install(|| recipe.train(&corpus()).unwrap())
        });
        let bytes = one.to_bytes().unwrap();
        assert!(bytes == three.to_bytes().unwrap(), "{}", recipe.learner);
        let loaded = Tagger::from_reader(&bytes[..]).unwrap();
        assert_eq!(loaded.tag(&unseen).unwrap(), one.tag(&unseen).unwrap());
        assert_eq!(loaded.recipe(), &recipe);
    }
}

#[test]
fn extending_adds_a_type_and_keeps_the_old_ones() {
    let more = read(&sentences("drug", &["aspirin", "folic acid"]))
        .convert(Scheme::Bioes)
        .unwrap();
    for recipe in recipes() {
        let tagger = recipe
            .train(&corpus())
            .unwrap()
            .extend(&more, &mut unobserved)
            .unwrap();
        let f1 = |corpus| {
            evaluate(corpus, &tagger.tag(corpus).unwrap())
                .unwrap()
                .scores()
                .overall
                .f1
        };
        assert_eq!(f1(&more), 1.0, "{}", recipe.learner);
        assert_eq!(f1(&corpus()), 1.0, "{}", recipe.learner);
    }
}

#[test]
fn held_out_labels_come_from_taggers_that_have_not_seen_them() {
    // Only this sentence has the type, so no other fold can teach it.
    let corpus = read(
        &(sentences("organ", &["liver", "heart"]) + "the DT O\naspirin NN B-drug\nworks VB O\n"),
    );
    for recipe in recipes() {
        let held_out = recipe
            .held_out(&corpus, &Resources::default(), 4, &mut unobserved)
            .unwrap();
        assert_eq!(
            held_out,
            labels(&corpus)
                .iter()
                .map(|label| label.replace("drug", "organ"))
                .collect::<Vec<_>>(),
            "{}",
            recipe.learner
        );
    }
}

#[test]
fn tuning_replaces_a_poor_setting() {
    let learner = Learner::Crf(loglinear::Settings {
        c1: 20.0,
        ..loglinear::Settings::default()
    });
    let recipe = Recipe::new(Recipe::paper_features(2), learner);
    let tuning = recipe
        .tune(&corpus(), &Resources::default(), &mut unobserved)
        .unwrap();
    assert!(matches!(tuning.settings, Learner::Crf(settings) if settings.c1 < 1.0));
    assert_eq!(tuning.rounds[0].best_score, 1.0);
}

#[test]
fn plain_labels_are_not_converted() {
    let corpus = read("the DT\nliver NN\nin IN\n\nS S\nthe DT\n");
    let recipe = Recipe {
        min_count: 1,
        scheme: Some(Scheme::Bioes),
        ..Recipe::for_column()
    };
    let tagger = recipe.train(&corpus).unwrap();
    assert_eq!(tagger.scheme(), None);
    assert_eq!(tagger.tag(&corpus).unwrap(), labels(&corpus));
}

#[test]
fn invalid_input_and_cancelling_are_errors() {
    for recipe in recipes() {
        assert!(matches!(recipe.train(&read("")), Err(Error::Corpus(_))));
        let tagger = recipe.train(&corpus()).unwrap();
        assert!(matches!(
            tagger.tag(&read("the O\n")),
            Err(Error::Columns { needed: 2, .. })
        ));
        assert!(tagger.tag(&read("")).unwrap().is_empty());
        let stopped = recipe.train_with(&corpus(), &Resources::default(), &mut |_| {
            ControlFlow::Break(())
        });
        assert!(matches!(stopped, Err(Error::Cancelled)) || recipe.learner.name() == "mbl");
    }
}

#[test]
fn extending_a_plain_tagger_keeps_its_labels_and_rejects_chunks() {
    let (old, new) = (
        read(&"the DT\nliver NN\n\n".repeat(5)),
        read(&"it PRP\nfails VBZ\n\n".repeat(5)),
    );
    let learner = Learner::Crf(loglinear::Settings {
        c2: 0.1,
        ..loglinear::Settings::default()
    });
    let tagger = Recipe::new(windowing::Window::rich(1), learner)
        .train(&old)
        .unwrap();
    let extended = tagger.extend(&new, &mut unobserved).unwrap();
    assert_eq!(extended.tag(&old).unwrap(), labels(&old));
    assert_eq!(extended.tag(&new).unwrap(), labels(&new));
    assert!(matches!(
        tagger.extend(&read("liver B-organ\n"), &mut unobserved),
        Err(Error::Extension(_))
    ));
}
