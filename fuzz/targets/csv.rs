//! A CSV table, or C4.5's rows and then their names.

#![no_main]

use chunkwright_fuzz::{Choices, check_table, files};
use instances::{C45Names, read_csv};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (choices, bytes) = Choices::of(input);
    check_table(choices, |options| match files(bytes) {
        [rows, ""] => read_csv(rows, options),
        [rows, names] => C45Names::parse(names)?.read(rows, options),
    });
});
