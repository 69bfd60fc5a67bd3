//! A text file of word vectors.

#![no_main]

use chunkwright::word_vectors::{WordClasses, WordVectors};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(vectors) = WordVectors::read_text("input", input) else {
        return;
    };
    let (mut classes, mut vector) = (WordClasses::new(&vectors), vec![0.0; vectors.dimension()]);
    let text = String::from_utf8_lossy(input);
    classes.fit(text.split_whitespace());
    for word in text.split_whitespace() {
        vectors.write_vector(word, &mut vector);
        assert!(vector.iter().all(|value| value.abs() <= 1.001));
        classes.write_class(word, &mut String::new());
    }
});
