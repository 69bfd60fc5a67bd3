//! A small corpus and a model of it, for the commands that need one.

use crate::scratch::Scratch;

pub const RULE_FILE_HEADER: &str = "ntpc-rules 1\nmode spans\nscheme IOB2\n\n";

/// `word pos label` rows in which each of `names` is a chunk of type `kind`.
pub fn build_sentences(kind: &str, names: &[&str]) -> String {
    let mut text = String::new();
    for (before, after) in [
        ("the", "fails"),
        ("a", "heals"),
        ("her", "hurts"),
        ("his", "rests"),
    ] {
        for name in names {
            text += &format!("{before} DT O\n");
            for (index, word) in name.split(' ').enumerate() {
                text += &format!("{word} NN {}-{kind}\n", if index == 0 { 'B' } else { 'I' });
            }
            text += &format!("{after} VB O\n. . O\n\n");
        }
    }
    text
}

pub fn build_corpus() -> String {
    build_sentences("organ", &["liver", "left lung", "heart"])
        + &build_sentences("person", &["nurse", "Zoë"])
}

/// [`build_corpus`] as each of `document_count` marked documents. With three, none of its words is rare.
pub fn repeat_as_documents(document_count: usize) -> String {
    format!("-DOCSTART- -X- O\n\n{}", build_corpus()).repeat(document_count)
}

/// A directory with `train` and `model`, trained with these options.
pub fn train_model(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("train", build_corpus())
        .run(&format!("train train -o model {options}"))
        .expect_success();
    scratch
}

/// Each row of `text` with its gold label repeated as the prediction.
pub fn append_gold_as_prediction(text: &str) -> String {
    let repeat = |line: &str| match line.rsplit_once(' ') {
        Some((_, label)) => format!("{line} {label}\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(repeat).collect()
}
