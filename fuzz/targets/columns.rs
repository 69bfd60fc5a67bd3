//! Column files, CSV and running text, with the format left to be detected.

#![no_main]

use chunkwright_fuzz::{check_stream, read_options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (options, bytes) = read_options(input);
    check_stream(bytes, &options);
});
