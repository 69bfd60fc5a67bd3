//! Held-out lists, segments, thread counts, label tracks and corrupt encoders.

mod common;

use common::{corpus, learn, load, names, resources, save, values};
use instances::{UNKNOWN, create_rng};
use iob_io::Corpus;
use rand::RngExt;
use windowing::{
    Encoder, Error, HeldOut, Provenance, Resources, SEGMENT_TOKENS, Source, TemplateGroup, Tracker,
    Window, pieces,
};

const ALL_STEP_TEMPLATES: &str =
    "lower_-1 shape_0\nngrams2\nlexicon\nentities pos_1\nlower.gazetteer(places):[0,1]
    cluster(brown).prefix2\nelsewhere(word_1)\nlower.usual(entities_0)";

/// One unmarked document of sentences of 1 to 20 tokens.
fn generate_large_corpus(n_sentences: usize) -> Corpus {
    let mut random = create_rng(1);
    let mut sentence = || {
        let words = (0..random.random_range(1..=20)).map(|_| match random.random_range(0..300) {
            rank @ 0..200 => format!("w{rank}"),
            _ => format!("W{}/B-PER", random.random_range(0..900)),
        });
        Vec::from_iter(words).join(" ") + "\n"
    };
    corpus(&String::from_iter((0..n_sentences).map(|_| sentence())))
}

#[test]
fn captype_distinguishes_sentence_initial_words() {
    let (encoder, rows) = learn("captype", &corpus("« De man , A EU McCoy iPod 12\nÉén"), 1);
    assert_eq!(
        values(&encoder, &rows),
        "nocase need-firstupper alllower nocase noneed-firstupper allupper noneed-firstupper mixed nocase need-firstupper"
    );
}

#[test]
fn training_rows_exclude_own_fold_from_lists() {
    // With fewer sentences than folds, each is a fold.
    let train = corpus(
        "New/B-LOC York/I-LOC is new\nis Ann/B-PER Ann/B-PER\nNew/B-ORG York/I-ORG\nNew/B-LOC York/I-LOC",
    );
    let (encoder, rows) = learn("entities", &train, 1);
    let held_out = "B-LOC|ORG I-LOC|ORG _ _ _ _ _ B-LOC I-LOC B-LOC|ORG I-LOC|ORG";
    assert_eq!(values(&encoder, &rows).replace("not-inGaz", "_"), held_out);
    let rows = encoder
        .encode_sparse(&corpus("New/B-PER York/B-PER is"))
        .unwrap();
    assert_eq!(values(&encoder, &rows), "B-LOC I-LOC not-inGaz");

    let (encoder, rows) = learn("lexicon", &train, 1);
    let marks = |rows| {
        values(&encoder, &rows)
            .replace("not-inLex", "-")
            .replace("inLex", "+")
    };
    assert_eq!(marks(rows), "- - + - + - - + - + -");
    assert_eq!(
        marks(encoder.encode_sparse(&train).unwrap()),
        "+ - + + + - - + - + -"
    );
}

#[test]
fn folds_keep_documents_whole_and_earlier_corpora_stay_visible() {
    let document = |idx| format!("---\nName{idx}/B-PER All/B-ORG\nName{idx}/B-PER\n");
    let train = corpus(&String::from_iter((0..12).map(document)));
    let (mut encoder, rows) = learn("entities", &train, 1);
    assert_eq!(
        values(&encoder, &rows),
        ["not-inGaz B-ORG not-inGaz"; 12].join(" ")
    );
    let more = corpus("Name3/B-PER Bo/B-PER");
    let rows = encoder.learn_sparse(&more, HeldOut::default(), 1).unwrap();
    assert_eq!(values(&encoder, &rows), "B-PER not-inGaz");
    assert_eq!(
        values(&encoder, &encoder.encode_sparse(&more).unwrap()),
        "B-PER B-PER"
    );
}

#[test]
fn segments_encode_identically_alone_and_in_corpus() {
    let corpus = generate_large_corpus(500);
    let (encoder, _) = learn(ALL_STEP_TEMPLATES, &corpus, 1);
    let pieces = pieces(&corpus);
    assert_eq!(pieces.len(), 3);
    let mut joined = instances::SparseRows::default();
    for segment in pieces {
        let part = corpus.select(segment.clone()).unwrap();
        let before_last = part.n_tokens() - corpus.sentence(segment.end - 1).len();
        assert!(
            before_last < SEGMENT_TOKENS
                && (part.n_tokens() >= SEGMENT_TOKENS || segment.end == 500)
        );
        joined.append(&encoder.encode_sparse(&part).unwrap());
    }
    assert!(joined == encoder.encode_sparse(&corpus).unwrap());
}

#[test]
fn encoding_is_independent_of_thread_count() {
    let corpus = generate_large_corpus(1_200);
    assert!(corpus.n_tokens() > 10_000);
    let [one, four] = [1, 4].map(|n_threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(n_threads)
            .build()
            .unwrap();
        let (encoder, rows) = pool.install(|| learn(ALL_STEP_TEMPLATES, &corpus, 2));
        (save(&encoder), rows)
    });
    assert!(one == four);
}

#[test]
fn the_rich_recipe_has_its_thirty_attributes() {
    let (encoder, rows) = learn(&Window::rich(2).to_string(), &corpus("in IL-2"), 1);
    let names = &names(&encoder, &rows)[1];
    assert_eq!((names.len(), Window::rich(1).templates().len()), (30, 23));
    for name in [
        "bias_0=1",
        "shape_-1=x shape_0=X-d shape_1=<pad>",
        "suffix3.lower_0=l-2",
        "pos_-1=T2 pos_0=T1",
    ] {
        assert!(names.contains(&name.to_owned()), "{name}");
    }
}

#[test]
fn pruning_makes_the_saved_encoder_small() {
    let (mut encoder, _) = learn(&Window::rich(2).to_string(), &generate_large_corpus(100), 1);
    let before = save(&encoder).len();
    encoder.retain_attributes(|id| id % 100 == 0);
    assert!(save(&encoder).len() * 10 < before);
}

#[test]
fn corrupt_encoder_does_not_panic() {
    let text = corpus("New/B-LOC York/I-LOC ab\nab York/B-PER");
    let bytes = save(&learn(ALL_STEP_TEMPLATES, &text, 1).0);
    let mut n_refused = 0;
    for position in 0..bytes.len() {
        let mut corrupt = bytes.clone();
        corrupt[position] = [
            0,
            corrupt[position] + u8::from(corrupt[position] < 255),
            100,
        ][position % 3];
        let Some(mut encoder) = load(&corrupt) else {
            n_refused += 1;
            continue;
        };
        let rows = encoder.encode_sparse(&text).unwrap();
        assert_eq!(names(&encoder, &rows).len(), 5);
        encoder.retain_attributes(|id| id % 2 == 0);
        encoder.learn_sparse(&text, HeldOut::default(), 1).unwrap();
    }
    assert!(2 * n_refused > bytes.len());
}

#[test]
fn encoder_rejects_unsupported_templates() {
    let fit = |text: &str| {
        Encoder::fit(&text.parse().unwrap(), &corpus("a"))
            .unwrap_err()
            .to_string()
    };
    assert!(fit("word ne_-1").starts_with("`ne_-1` reads labels"));
    assert!(fit("usual(ne)").starts_with("`usual(ne_0)_0` reads labels"));
    assert!(fit("pos word:[1,3]").starts_with("`pos_0 word:[1,3]` can have several values"));
    assert!(fit("gazetteer(towns)").contains("the gazetteer `towns`"));
    assert!(fit("usual(cluster(b))").contains("the cluster table `b`"));
    assert!(fit("usual(chunk)").contains("needs 3 columns"));
}

#[test]
fn tracks_read_predicted_labels_and_interned_values() {
    let sources: [Source; 4] = ["ne", "usual(ne)", "word", "ne"].map(|text| text.parse().unwrap());
    let mut tracker = Tracker::new(&sources, &Resources::default()).unwrap();
    assert_eq!(tracker.sources(), &sources[..3]);
    let (text, predicted_labels) = (corpus("Bo met\nBo"), ["B-PER", "O", "B-LOC"]);
    let tracks = tracker
        .learn(&text, Some(&predicted_labels), HeldOut::default())
        .unwrap();
    let usual = tracks[1]
        .symbols()
        .iter()
        .flat_map(|&symbol| tracker.values(1).name(symbol));
    assert!(usual.eq(["B-LOC", "", "B-PER"]));
    assert!(matches!(
        tracker.extract_tracks(&text, None),
        Err(Error::LabelAtom(_))
    ));
    assert!(matches!(
        tracker.extract_tracks(&text, Some(&["O"])),
        Err(Error::LabelCount { .. })
    ));

    let mut tracker = Tracker::new(&sources[2..3], &resources()).unwrap();
    let met = tracker.intern(0, "met");
    let tracks = tracker.extract_tracks(&text, None).unwrap();
    assert_eq!(tracks[0].symbols(), [UNKNOWN, met, UNKNOWN]);
}

#[test]
fn both_template_groups_together_give_the_sparse_rows() {
    let templates = format!("{ALL_STEP_TEMPLATES}\nword_0\nsuffix2 shape\nlower:[-2,-1]");
    let mut train = generate_large_corpus(60);
    train
        .append(&corpus("the old man\nTHE OLD MAN\nThe old man"))
        .unwrap();
    let mut encoder = Encoder::new(&templates.parse().unwrap(), &resources())
        .unwrap()
        .with_caseless_sentences(true);
    encoder.learn_sparse(&train, HeldOut::default(), 1).unwrap();
    let (is_caseless, mut rows) = (
        encoder.find_caseless_tokens(&train),
        vec![Vec::new(); train.n_tokens()],
    );
    for group in [TemplateGroup::Word, TemplateGroup::Context] {
        let columns = encoder.read_columns(&train, group, &is_caseless).unwrap();
        let mut reader = columns.create_reader();
        for tokens in [0..7, 7..7, 7..train.n_tokens()] {
            let result = reader.read_tokens(tokens.clone(), |offsets, attributes, _| {
                for (&offset, &attribute) in offsets
                    .iter()
                    .zip(attributes)
                    .filter(|entry| *entry.1 != UNKNOWN)
                {
                    rows[tokens.start + offset as usize].push(attribute);
                }
                Ok::<(), ()>(())
            });
            result.unwrap();
        }
    }
    for (mut found, expected) in rows
        .into_iter()
        .zip(encoder.encode_sparse(&train).unwrap().iter())
    {
        let mut expected = expected.attributes().to_vec();
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_sentence_in_one_case_has_the_rows_of_a_caseless_copy() {
    let train = corpus("Ana/B-PER vive en Madrid/B-LOC , B12\nOtra frase más");
    let templates = "word_0\nshape_0\nsuffix1.lower\nlexicon\ncapitalised.elsewhere(lower_1)"
        .parse()
        .unwrap();
    let mut encoder = Encoder::new(&templates, &resources())
        .unwrap()
        .with_caseless_sentences(true);
    let (rows, _) = encoder
        .learn_private(
            &train,
            &Provenance::new(&train),
            HeldOut::default(),
            1,
            false,
        )
        .unwrap();
    assert_eq!(
        (encoder.list_caseless_copies(&train), rows.len()),
        (vec![0], 9 + 6)
    );
    let encoder = load(&save(&encoder)).unwrap();
    let encode = |text: &str| names(&encoder, &encoder.encode_sparse(&corpus(text)).unwrap());
    let (lower, upper) = (
        encode("ana vive en madrid ,"),
        encode("ANA VIVE EN MADRID ,"),
    );
    assert_eq!(lower, upper);
    assert_eq!(
        lower[0],
        [
            "lexicon_0=not-inLex",
            "shape_0=<caseless>",
            "suffix1.lower_0=a",
            "word_0=<caseless>"
        ]
    );
    assert_eq!(lower[0], names(&encoder, &rows)[9]);
    assert!(lower[4].contains(&"shape_0=,".to_owned()));
    let count_caseless = |text| {
        encoder
            .find_caseless_tokens(&corpus(text))
            .iter()
            .filter(|&&is| is)
            .count()
    };
    assert_eq!(
        [
            "Ana vive en Madrid",
            "en madrid",
            "我 在 北京 用 CPU GPU RAM",
            "CALLE MAYOR Nº B12"
        ]
        .map(count_caseless),
        [0, 0, 0, 3]
    );
}
