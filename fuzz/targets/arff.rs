//! ARFF.

#![no_main]

use chunkwright_fuzz::{Choices, check_table, files};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (choices, bytes) = Choices::of(input);
    let [text] = files(bytes);
    check_table(choices, |options| instances::read_arff(text, options));
});
