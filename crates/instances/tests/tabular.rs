//! ARFF, CSV and C4.5 as they are really written.

use instances::{
    C45Names, DecimalMark, Feature, FeatureKind, MAX_TABLE_COLUMNS, Table, TableError,
    TableOptions, read_arff, read_csv,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "size,sky,plan\n1.5,sun,sail\n1200,rain,stay\n,sun,stay\n-3,?,sail\n";
const CONTENT: &str = "size sky plan|1.5 'sun' sail|1200 'rain' stay|? 'sun' stay|-3 ? sail";

/// The names and the rows, with numbers bare and other values in quotes.
fn format_table(table: Result<Table, TableError>) -> String {
    let Table {
        heading, instances, ..
    } = table.unwrap();
    let features = &heading.schema.features;
    let names = features
        .iter()
        .map(|feature| &*feature.name)
        .chain([&*heading.class_name]);
    let cell = |(feature, &value): (&Feature, _)| match (feature.values.name(value), feature.kind) {
        (None, _) => "?".to_owned(),
        (_, FeatureKind::Numeric) => feature.number(value).unwrap().to_string(),
        (Some(name), _) => format!("'{name}'"),
    };
    let rows = instances
        .rows()
        .iter()
        .zip(instances.classes())
        .map(|(row, &class)| {
            let cells: Vec<String> = features.iter().zip(row).map(cell).collect();
            format!(
                "|{} {}",
                cells.join(" "),
                heading.schema.classes.name(class).unwrap_or("?")
            )
        });
    names.collect::<Vec<_>>().join(" ") + &rows.collect::<String>()
}

fn csv(text: &str) -> Result<Table, TableError> {
    read_csv(text, &TableOptions::default())
}

fn arff(text: &str) -> Result<Table, TableError> {
    read_arff(text, &TableOptions::default())
}

fn c45(names: &str, data: &str) -> Result<Table, TableError> {
    C45Names::parse(names)?.read(data, &TableOptions::default())
}

#[track_caller]
fn assert_error(table: Result<Table, TableError>, expected: &str) {
    let message = table.unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn csv_reads_the_same_however_it_was_saved() {
    let dutch = CLEAN.replace(',', ";").replace('.', ",");
    for text in [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', ",,\n\n,,,,\n"),
        CLEAN.replace(",sun", ", \"sun\""),
        CLEAN
            .replace("1200", "\"$1,200.00\"")
            .replace("-3", "(3)")
            .replace("1.5", "150%"),
        CLEAN.replace("\n,", "\nN/A,").replace("-3", "−3"),
        CLEAN.replace("1.5", "\"1,5\""),
        CLEAN.replace("1200,", "size,sky,plan\n1200,"),
        format!("Sailing, 2031\n# made by hand, twice, badly\n\n{CLEAN}"),
        dutch.replace("1200", "1.200"),
        dutch.replace("1200", "1\u{a0}200,00 €"),
        format!("sep=;\nSailing;;\n;;\n{dutch}"),
        ",size,sky,plan\n0,1.5,sun,sail\n1,1200,rain,stay\n2,,sun,stay\n3,-3,?,sail".to_owned(),
    ] {
        assert_eq!(format_table(csv(&text)), CONTENT, "{text}");
    }
    assert_eq!(
        format_table(csv(&format!("# {CLEAN}"))),
        format!("# {CONTENT}")
    );
    let headless = CLEAN.split_once('\n').unwrap().1;
    assert_eq!(
        format_table(csv(headless)),
        CONTENT.replace("size sky plan", "f1 f2 f3")
    );
    assert_eq!(
        format_table(csv("a,b\nNA,\"x,\n\"\"y\"\"\"\n2,z\nmore,z\n")),
        "a b|'NA' x,\n\"y\"|'2' z|'more' z"
    );
    assert!(
        csv(&format!("Sailing\n{CLEAN}")).unwrap().warnings[0]
            .message()
            .contains("\"Sailing\" on line 1")
    );
}

#[test]
fn csv_errors_and_ambiguities_name_their_line() {
    let numbers: String = (0..9).map(|number| format!("{number},a\n")).collect();
    for (text, expected) in [
        ("", "the table has no rows"),
        ("a,b\n", "the table has no rows"),
        ("a b\n1 x\n", "line 1: found only one column"),
        ("a,a,b\n1,2,x\n", "line 1: two columns are named \"a\""),
        (
            "a,b\r\n\r\n1,\"x\r\ny\"\r\n2,x,3\r\n",
            "line 5: found 3 fields, but the table has 2",
        ),
        ("a,b\n1,x\n2,\"y\n3,x\n", "line 3: a quote is not closed"),
        (
            "a;b\n7;x\n1.234;y\n",
            "line 3: column \"a\" has \"1.234\", which could be 1.234 or 1234",
        ),
        (
            "a;b\n1.5;x\n1,5;y\n",
            "line 3: column \"a\" has \"1,5\", but the decimal mark is a point",
        ),
        (
            "2030,2031,kind\n1,2,x\n3,4,y\n",
            "line 1: \"2030, 2031, kind\" could be a header or a row",
        ),
        (
            &format!("n,c\n{numbers}1O,b\n"),
            "line 11: column \"n\" has \"1O\", but is otherwise numbers",
        ),
        (
            &"x,".repeat(MAX_TABLE_COLUMNS),
            "line 1: the table has more columns than",
        ),
        (
            &(0..200)
                .map(|price| format!("a,{price}\n"))
                .collect::<String>()
                .replacen("a,0", "n,price", 1),
            "column \"price\" has 199 values",
        ),
    ] {
        assert_error(csv(text), expected);
    }
}

#[test]
fn options_choose_the_columns_and_resolve_ambiguities() {
    let options = TableOptions {
        class: Some("1".into()),
        weight: Some("W".into()),
        ignore: vec!["id".into()],
        kinds: vec![("zip".into(), FeatureKind::Nominal)],
        decimal: Some(DecimalMark::Comma),
        missing: Some("none".into()),
        ..TableOptions::default()
    };
    let text = "plan;id;zip;n;w\nsail;1;007;1.234;0,5\n?;2;none;5;2\n";
    let table = read_csv(text, &options);
    assert_eq!(table.as_ref().unwrap().weights, Some(vec![0.5, 2.0]));
    assert_eq!(format_table(table), "zip n plan|'007' 1234 sail|? 5 ?");
    assert_error(
        read_csv(&text.replace(";2\n", ";-2\n"), &options),
        "line 3: column \"w\" has \"-2\"",
    );
    assert_error(
        read_csv(&text.replace(";2\n", ";\n"), &options),
        "line 3: column \"w\" gives this row no",
    );
    assert_error(
        read_csv(CLEAN, &options),
        "there is no column \"zip\", only \"size\"",
    );
}

#[test]
fn a_table_to_classify_is_matched_by_name_and_keeps_the_symbols() {
    let training = csv(CLEAN).unwrap();
    let options = TableOptions {
        like: Some(training.heading),
        ..TableOptions::default()
    };
    let test = read_csv("note,Sky,size\nx,7,2\ny,rain,NA\n", &options);
    assert_eq!(
        test.as_ref().unwrap().instances.rows().row(1)[1],
        training.instances.rows().row(1)[1]
    );
    assert_eq!(format_table(test), "size sky plan|2 '7' ?|? 'rain' ?");
    assert_error(
        read_csv("size,sky\nbig,sun\n", &options),
        "line 2: column \"size\" has \"big\", which is not a",
    );
    assert_error(
        read_csv("size,plan\n1,sail\n", &options),
        "there is no column \"sky\"",
    );
}

#[test]
fn likely_typos_are_warned_of() {
    let numbered: String = (3..13).map(|id| format!("{id},{}\n", id / 8)).collect();
    for (text, expected) in [
        (
            CLEAN.replacen("sail", "Sail.", 1),
            "column \"plan\" has both \"Sail.\" and \"sail\"",
        ),
        (
            CLEAN
                .replacen("sun", "é x", 1)
                .replace("rain", "e\u{301}\u{a0}x"),
            "column \"sky\" has both",
        ),
        (
            CLEAN.replace("stay", "sail"),
            "column \"plan\" has only one class",
        ),
        (
            format!("id,plan\n{numbered}"),
            "column \"id\" only numbers the rows",
        ),
    ] {
        let warnings = Vec::from_iter(csv(&text).unwrap().warnings.iter().map(ToString::to_string));
        assert!(
            warnings.len() == 1 && warnings[0].starts_with(expected),
            "{warnings:?}"
        );
    }
    let training = csv(CLEAN).unwrap();
    assert!(training.warnings.is_empty());
    let options = TableOptions {
        like: Some(training.heading),
        ..TableOptions::default()
    };
    assert!(
        read_csv("size,sky\n1,SUN\n", &options).unwrap().warnings[0]
            .message()
            .contains("\"sun\" and \"SUN\"")
    );
}

const ARFF: &str = "% Sailing\n@RELATION 'a day'\n@attribute size REAL\n@Attribute\t'sky' { rain, sun } % seen\n\
                    @attribute plan{sail,stay}\n\n@data\n";

#[test]
fn arff_is_read_dense_sparse_quoted_and_weighted() {
    let dense =
        format!("{ARFF}1.5,sun,sail\n1200, 'rain', \"stay\" % wet\r\n?\tsun\tstay\n-3,?,sail");
    assert_eq!(format_table(arff(&dense)), CONTENT);
    let sparse = arff(&format!(
        "{ARFF}{{}}\n{{0 2, 2 stay}}, {{0.5}}\n1,sun,sail {{3}}\n{{1 ?}}\n"
    ));
    assert_eq!(
        sparse.as_ref().unwrap().weights,
        Some(vec![1.0, 0.5, 3.0, 1.0])
    );
    assert_eq!(
        format_table(sparse),
        "size sky plan|0 'rain' sail|2 'rain' stay|1 'sun' sail|0 ? sail"
    );
    let strings =
        "@attribute 'a b' string\n@attribute c {x}\n@data\n'?',x\n'it\\'s, 5%\\n',x\n'',?\n";
    assert_eq!(
        format_table(arff(strings)),
        "a b c|'?' x|'it's, 5%\n' x|'' ?"
    );
}

#[test]
fn arff_errors_name_their_line() {
    for (row, expected) in [
        ("1,sun", "line 8: found 2 fields"),
        (
            "1,fog,sail",
            "line 8: column \"sky\" has \"fog\", which is not among",
        ),
        (
            "big,sun,sail",
            "line 8: column \"size\" has \"big\", which is not a number",
        ),
        ("1,'sun,sail", "line 8: the quote in"),
        ("1,sun,sail,{-1}", "line 8: the weight \"-1\""),
        ("{3 sun}", "line 8: at \"3\""),
        ("{1 sun, 0 2}", "line 8: at \"0\""),
        ("{1 sun", "line 8: found a brace"),
    ] {
        assert_error(arff(&format!("{ARFF}{row}")), expected);
    }
    assert_error(
        arff(&ARFF.replace("REAL", "relational")),
        "line 3: the type of \"size\"",
    );
    assert_error(arff(CLEAN), "line 1: expected @attribute");
    assert_error(arff(&ARFF.replace("@data", "")), "there is no @data line");
    let wide: String = (0..10_000)
        .map(|number| format!("@attribute a{number} real\n"))
        .collect();
    assert_error(
        arff(&format!("{wide}@data\n{}", "{}\n".repeat(60_000))),
        "the table has more cells",
    );
}

#[test]
fn c45_is_read_in_its_dialects() {
    let data = "1.5, sun, sail.\n| a comment\n\n1200,rain,stay | wet\n?,sun,stay. \r\n-3,?,sail";
    for names in [
        "| Sailing\nplan.\nsize: continuous.\nsky: sun,\n  rain. plan: sail, stay.",
        "sail, stay\n\nsize : continuous\nsky:discrete 9.| any\n",
    ] {
        assert_eq!(
            format_table(c45(names, data)).replace("class", "plan"),
            CONTENT
        );
    }
    let names = "<=5.5, >5.5.\nid: ignore.\nat: 9:30, a\\, b, St\\. Ives.\ntext: set.";
    let table = c45(
        names,
        "1,9:30,x y,<=5.5\n2,a\\, b,y,>5.5.\n3,St. Ives,?,>5.5\n",
    );
    assert_eq!(
        table.as_ref().unwrap().heading.schema.features[1].kind,
        FeatureKind::Set
    );
    assert_eq!(
        format_table(table),
        "at text class|'9:30' 'x y' <=5.5|'a, b' 'y' >5.5|'St. Ives' ? >5.5"
    );
    assert_error(
        c45(names, "\n1,9:30,x,big"),
        "line 2: column \"class\" has \"big\"",
    );
    assert_error(
        c45("a, b.\nsize continuous.", ""),
        "line 2: expected `name: type.`",
    );
    assert_error(
        c45("size: continuous.", ""),
        "line 1: expected the classes first",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_sound_table_or_a_line_in_the_text(text in r#"([,,,;\n\n\r "'{}?%|.:\\é10-]|sun|sail|set){0,30}"#) {
        let names = "sail, stay.\nsize: set.";
        for table in [csv(&text), arff(&text), arff(&format!("{ARFF}{text}")), c45(&text, "1,sail"), c45(names, &text)] {
            match table {
                Ok(_) => prop_assert!(format_table(table).contains('|')),
                Err(error) => prop_assert!(error.line.is_none_or(|line| (1..=text.len() + 8).contains(&line))),
            }
        }
    }
}

#[test]
fn two_weights_of_a_row_must_not_overflow() {
    let text = "@attribute a {x}\n@attribute w real\n@attribute c {y}\n@data\nx,1e300,y,{1e300}\n";
    let options = TableOptions {
        weight: Some("w".into()),
        ..TableOptions::default()
    };
    assert_eq!(read_arff(text, &options).unwrap_err().line, Some(5));
}

#[test]
fn leading_zeros_make_codes_nominal_but_not_padded_numbers() {
    for (first, second, expected) in [
        ("012", "12", "'012' a|'12' b"),
        ("02139", "90210", "'02139' a|'90210' b"),
        ("01", "12", "1 a|12 b"),
        ("00012", "0.5", "12 a|0.5 b"),
    ] {
        let text = format!("code,class\n{first},a\n{second},b\n");
        let table = read_csv(&text, &TableOptions::default());
        assert_eq!(format_table(table), format!("code class|{expected}"));
    }
    let numeric = TableOptions {
        kinds: vec![("code".to_owned(), FeatureKind::Numeric)],
        ..TableOptions::default()
    };
    let table = read_csv("code,class\n012,a\n12,b\n", &numeric);
    assert_eq!(format_table(table), "code class|12 a|12 b");
}

#[test]
fn hints_are_separate_from_messages() {
    let error = csv("a\nb\n").unwrap_err();
    assert_eq!(error.located_message(), "line 1: found only one column");
    assert_eq!(error.hints()[0].option, "separator");

    let warning = &csv("size,kind\n1,a\n2,a\n").unwrap().warnings[0];
    assert_eq!(warning.message(), "column \"kind\" has only one class");
    let hint = "use the option `class` to name another column";
    assert_eq!(
        warning.to_string(),
        format!("{}; {hint}", warning.message())
    );
}
