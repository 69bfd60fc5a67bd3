//! Both renderings of each kind of block, with awkward text and numbers.

use chunkwright_report::{
    Block, Cell, Column, Estimate, IntervalPlot, IntervalRow, LinePlot, Listing, Report, Section,
    Series, Table,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn report(blocks: impl IntoIterator<Item = Block>) -> Report {
    Report {
        sections: vec![Section::new("", blocks)],
        ..Report::default()
    }
}

fn intervals(name: &str, estimates: &[Option<(f64, f64)>]) -> Block {
    let estimate = |(mean, half_width)| Estimate { mean, half_width };
    Block::IntervalPlot(IntervalPlot {
        caption: name.into(),
        axis_label: name.into(),
        decimals: 1,
        series: vec![name.into()],
        rows: vec![IntervalRow {
            name: name.into(),
            estimates: estimates.iter().map(|pair| pair.map(estimate)).collect(),
        }],
    })
}

fn curve(name: &str, points: &[(f64, f64)]) -> Block {
    Block::LinePlot(LinePlot {
        caption: name.into(),
        x_label: name.into(),
        y_label: name.into(),
        decimals: 1,
        series: vec![Series {
            name: name.into(),
            points: points.into(),
            dashed: false,
            mark: points.get(1).copied(),
        }],
    })
}

fn fill_all_fields(text: &str) -> Report {
    let blocks = [
        Block::Paragraph(text.into()),
        Block::Notice(text.into()),
        Block::facts([(text, text)]),
        Block::Table(Table {
            caption: text.into(),
            columns: vec![Column::right(text)],
            rows: vec![vec![text.into(), Cell::emphasised(text)], vec![]],
        }),
        intervals(text, &[Some((1.0, 0.5))]),
        curve(text, &[(0.0, 1.0), (1.0, 2.0)]),
        Block::Listing(Listing {
            caption: text.into(),
            lines: vec![text.into()],
        }),
    ];
    Report {
        title: text.into(),
        subtitle: text.into(),
        sections: vec![Section::new(text, blocks)],
    }
}

#[test]
fn columns_line_up_by_display_width() {
    let table = Table {
        caption: "Scores".into(),
        columns: vec![Column::left("type"), Column::right("F")],
        rows: vec![
            vec!["東京".into(), Cell::emphasised("64.4")],
            vec!["e\u{301}".into(), "9.5".into(), "extra".into()],
            vec!["a\tb".into()],
        ],
    };
    let text = report([Block::Table(table)]).to_text();
    let expected = [
        "Scores",
        "  type     F",
        "  ───────────",
        "  東京  64.4*",
        "  e\u{301}      9.5   extra",
        "  a\\tb",
    ];
    assert_eq!(text.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn one_huge_cell_does_not_pad_the_other_rows() {
    let (huge, short) = ("x".repeat(10_000), "a".to_owned());
    let text = report([Block::facts([(huge, "1"), (short, "2")])]).to_text();
    assert_eq!(
        text.lines().map(str::len).collect::<Vec<_>>(),
        [10_005, 105]
    );
}

#[test]
fn prose_wraps_and_an_indented_command_stays_whole() {
    let command = format!("  run{}", " --flag".repeat(20));
    let text = report([Block::Notice(format!(
        "{}\r\n{command}",
        "word ".repeat(16)
    ))])
    .to_text();
    assert_eq!(
        text,
        format!("!{}\n! word\n! {command}\n", " word".repeat(15))
    );
}

#[test]
fn a_long_listing_is_collapsed_on_the_page_and_cut_in_the_terminal() {
    let listing = |n_lines| {
        report([Block::Listing(Listing {
            caption: "Rules".into(),
            lines: (1..=n_lines).map(|idx| format!("rule {idx}")).collect(),
        })])
    };
    assert!(listing(12).to_html().contains("<details open>"));
    assert!(listing(12).to_text().ends_with("rule 12\n"));
    let page = listing(15).to_html();
    assert!(page.contains("<details>") && page.contains("<li>rule 15</li>"));
    assert!(listing(15).to_text().ends_with("rule 12\n  … and 3 more\n"));
}

#[test]
fn intervals_are_positioned_on_the_axis() {
    let report = report([intervals(
        "F",
        &[Some((61.0, 1.0)), None, Some((64.0, 0.0))],
    )]);
    let page = report.to_html();
    assert!(page.contains(r#"class="bar" x1="0%" x2="50%""#));
    assert!(page.contains(r#"<svg x="25%""#) && page.contains(r#"<svg x="100%""#));
    assert!(page.contains(r#"<text x="75%" y="16" text-anchor="middle">63</text>"#));
    let expected = [
        "F",
        "        F           60      61      62      63      64",
        "  ────────────────────────────────────────────────────",
        "  F  F  61.0 ± 1.0  ├───────●───────┤",
        "        –",
        "        64.0                                        ●",
    ];
    assert_eq!(report.to_text().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn curve_inverts_y_and_skips_nan() {
    let points = [(0.0, 0.1), (10.0, 0.4), (20.0, f64::NAN), (40.0, 0.25)];
    let report = report([curve("F", &points)]);
    let page = report.to_html();
    assert!(page.contains(r#"points="0,100.00 25,0.00 100,50.00 ""#));
    assert!(page.contains(r#"<svg x="25%" y="0.00%"><path class="mark"#));
    assert!(page.contains(">0.3</text>"));
    let text = report.to_text();
    assert!(text.ends_with("0.1 (0)  0.4 (10)  0.2 (40)  0.4 (10)\n"));
}

#[test]
fn markup_and_escape_sequences_are_shown_in_every_field() {
    let (marked, plain) = (
        fill_all_fields("<script>\u{1b}\u{202e}"),
        fill_all_fields("PLAIN"),
    );
    let page = (plain.to_html()).replace("PLAIN", r"&#60;script&#62;\u{1b}\u{202e}");
    assert_eq!(marked.to_html(), page);
    assert_eq!(
        marked.to_text().matches(r"<script>\u{1b}\u{202e}").count(),
        plain.to_text().matches("PLAIN").count()
    );
    for request in ["<script", "src=", "url(", "@import", "//"] {
        assert!(!page.contains(request), "{request}");
    }
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        prop::num::f64::ANY,
        -100.0..100.0,
        (0..3).prop_map(|idx| 64.0 + f64::from(idx) * 1e-7),
        Just(0.0),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_adds_no_markup_and_no_control_characters(text in "[<>\"'&a \\x00-\\x1f\\x7f-\\x9f]{1,9}") {
        let markup = |page: String| page.matches(['<', '>', '"', '\'']).collect::<String>();
        let report = fill_all_fields(&text);
        prop_assert_eq!(markup(report.to_html()), markup(fill_all_fields("a").to_html()));
        for output in [report.to_text(), report.to_html()] {
            prop_assert!(output.chars().all(|c| c == '\n' || !c.is_control()));
        }
    }

    #[test]
    fn any_numbers_are_drawn_inside_the_plot(pairs in prop::collection::vec((number(), number()), 0..4)) {
        let estimates: Vec<_> = pairs.iter().copied().map(Some).collect();
        let report = report([intervals("a", &estimates), curve("a", &pairs)]);
        let page = report.to_html();
        for percent in page.split('"').filter_map(|value| value.strip_suffix('%')) {
            prop_assert!((0.0..=100.0).contains(&percent.parse::<f64>().unwrap()), "{}", percent);
        }
        // Three axes of two to six ticks.
        prop_assert!((6..=18).contains(&page.matches("<text").count()));
        prop_assert!(!report.to_text().contains("NaN"));
    }
}
