//! CoNLL-U.

#![no_main]

use chunkwright_fuzz::{check_stream, read_options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut options, bytes) = read_options(input);
    options.format = Some(iob_io::Format::Conllu);
    check_stream(bytes, &options);
});
