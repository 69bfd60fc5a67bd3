//! brat's annotations, then their text.

#![no_main]

use chunkwright_fuzz::{check_corpus, files, read_options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (options, bytes) = read_options(input);
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in ["a.ann", "a.txt"].into_iter().zip(files::<2>(bytes)) {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    if let Ok(corpus) = iob_io::Corpus::read(directory.path(), &options) {
        check_corpus(&corpus);
    }
});
