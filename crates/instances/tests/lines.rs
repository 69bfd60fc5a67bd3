//! TiMBL's input formats.

use instances::LineFormat::{self, Arff, Binary, C45, Columns, Compact, Sparse, Tabbed};
use instances::{LineLayout, Schema, Vocabulary, create_rng, read_lines};
use rand::RngExt;

fn layout(format: LineFormat) -> LineLayout {
    LineLayout {
        format: Some(format),
        ..LineLayout::default()
    }
}

/// The rows as they are written back, separated by bars, or the error.
fn round_trip(layout: LineLayout, text: &str) -> String {
    let mut schema = Schema::default();
    let lines = match read_lines(text.as_bytes(), layout, &mut schema) {
        Ok(lines) => lines,
        Err(error) => return error.to_string(),
    };
    let rows = lines.instances.rows().iter().zip(lines.instances.classes());
    let rows = rows.map(|(row, &class)| {
        let values = row.iter().zip(&schema.features);
        let mut line = String::new();
        lines.format.write_values(
            values.map(|(&value, feature)| feature.values.name(value).unwrap()),
            &mut line,
        );
        line + schema.classes.name(class).unwrap()
    });
    rows.collect::<Vec<_>>().join("|")
}

#[test]
fn each_format_reads_and_writes_its_rows() {
    assert_eq!(
        round_trip(layout(Columns), " a\t, P.\r\n\nb  c Q"),
        "a , P.|b c Q"
    );
    assert_eq!(
        round_trip(layout(C45), "a b , c,P.\r\nd,e,Q.. \n"),
        "a b,c,P|d,e,Q."
    );
    assert_eq!(round_trip(layout(Tabbed), "a b\t c\tP\n"), "a b\t c\tP");
    assert_eq!(
        round_trip(layout(Arff), "% x\n@attribute a {b}\n@data\nb,P\n %,y\n"),
        "b,P"
    );
    assert_eq!(round_trip(layout(Compact(2)), "aébbPP\n"), "aébbPP");
    assert_eq!(
        round_trip(layout(Sparse(3)), "(3,2) (1,0)P.\nQ\n"),
        "(1,0)(3,2)P|Q"
    );
    assert_eq!(round_trip(layout(Binary(3)), "3, 1,P.\nQ\n"), "1,3,P|Q");
}

#[test]
fn the_first_line_shows_the_format() {
    let guess = |text| round_trip(LineLayout::default(), text);
    assert_eq!(guess("\u{feff}\na, b, P\n"), "a,b,P");
    assert_eq!(guess(",,\na,P,\n,,\n"), "a,P");
    assert!(guess("\t,,\n").contains("found no commas"));
    assert_eq!(guess("a , P\n"), "a , P");
    assert_eq!(guess("@RELATION r\n@data\na,P\n"), "a,P");
    assert_eq!(
        guess("a;b;P\n"),
        "line 1: found no commas, spaces or tabs between fields"
    );
}

#[test]
fn the_class_can_be_any_field_and_a_weight_can_follow() {
    let layout = LineLayout {
        format: None,
        class_field: Some(0),
        has_weights: true,
    };
    let text = "P,a,b. 0.5\nQ,c,d\t2\n";
    assert_eq!(round_trip(layout, text), "a,b,P|c,d,Q");
    let lines = read_lines(text.as_bytes(), layout, &mut Schema::default()).unwrap();
    assert_eq!(lines.weights, Some(vec![0.5, 2.0]));
    for text in ["P,a,b\n", "P,a -1\n", "P,a nan\n", " 1\n"] {
        assert!(
            round_trip(layout, text).starts_with("line 1: it does not end in a space and a weight")
        );
    }
}

#[test]
fn a_bad_line_is_named() {
    let beyond = LineLayout {
        class_field: Some(2),
        ..layout(C45)
    };
    for (layout, text, start) in [
        (
            layout(C45),
            "a,b,P\n\nc,Q\n",
            "line 3: found 2 fields, expected 3",
        ),
        (layout(C45), "a,,P\n", "line 1: field 2 is empty"),
        (layout(C45), "a,P\rb,Q\r", "line 1: found a carriage return"),
        (beyond, "a,P\n", "line 1: the class is to be field 3"),
        (layout(Compact(2)), "aabbP\n", "line 1: its 5 characters"),
        (layout(Compact(0)), "aP\n", "line 1: its 2 characters"),
        (
            layout(Sparse(2)),
            "(3,1)P\n",
            "line 1: \"3\" is not a feature's number from 1 to 2",
        ),
        (layout(Sparse(2)), "(1,1)\n", "line 1: there is no class"),
        (
            layout(Binary(2)),
            "0,P\n",
            "line 1: \"0\" is not a feature's",
        ),
        (
            layout(Binary(1 << 30)),
            "1,P\n",
            "line 1: 1073741824 features are more than",
        ),
    ] {
        let message = round_trip(layout, text);
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn symbols_are_those_of_plain_splitting_and_interning() {
    let mut random = create_rng(1);
    // Many values, of lengths around the longest that is cached, and differing in few bytes.
    let mut word = || {
        (0..random.random_range(1..19))
            .map(|_| ['a', '\0', 'é'][random.random_range(0..3)])
            .collect::<String>()
    };
    let text: String = (1..=60_000)
        .map(|idx| word() + if idx % 4 == 0 { "\n" } else { " " })
        .collect();
    let (mut schema, mut plain) = (Schema::default(), vec![Vocabulary::default(); 3]);
    let lines = read_lines(text.as_bytes(), layout(Columns), &mut schema).unwrap();
    assert_eq!(lines.instances.len(), 15_000);
    for (row, line) in lines.instances.rows().iter().zip(text.lines()) {
        let expected: Vec<_> = plain
            .iter_mut()
            .zip(line.split(' '))
            .map(|(values, field)| values.intern(field))
            .collect();
        assert_eq!(row, expected);
    }
}
