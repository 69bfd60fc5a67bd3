//! TiMBL's formats.

#![no_main]

use chunkwright_fuzz::{Choices, check_symbols};
use instances::LineFormat::{Arff, Binary, C45, Columns, Compact, Sparse, Tabbed};
use instances::{LineLayout, Schema, read_lines};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut choices, bytes) = Choices::of(input);
    let format = choices.among(&[
        Columns,
        C45,
        Tabbed,
        Arff,
        Compact(1),
        Compact(2),
        Sparse(3),
        Binary(3),
    ]);
    let layout = LineLayout {
        format: choices.among(&[Some(format), None]),
        class_field: choices.among(&[None, Some(0), Some(2)]),
        has_weights: choices.among(&[false, true]),
    };
    let mut schema = Schema::default();
    if let Ok(lines) = read_lines(bytes, layout, &mut schema) {
        check_symbols(&lines.instances, &schema);
        let mut known = schema.clone();
        assert_eq!(read_lines(bytes, layout, &mut known).unwrap(), lines);
        assert_eq!(known, schema);
    }
});
