//! Rendering a report with a long table, long curves and many rules.

use chunkwright_report::{Block, Cell, Column, LinePlot, Listing, Report, Section, Series, Table};
use criterion::Criterion;

fn main() {
    let row = |idx: u32| vec![Cell::from(format!("<type {idx}>")), idx.to_string().into()];
    let table = Table {
        caption: "Types".into(),
        columns: vec![Column::left("type"), Column::right("count")],
        rows: (0..1_000).map(row).collect(),
    };
    let curve = Series {
        points: (0..1_000).map(f64::from).map(|x| (x, x.sqrt())).collect(),
        ..Series::default()
    };
    let plot = LinePlot {
        series: vec![curve; 6],
        ..LinePlot::default()
    };
    let rules = Listing {
        caption: "Rules".into(),
        lines: (0..1_000).map(|idx| format!("word={idx} => O")).collect(),
    };
    let blocks = [
        Block::Table(table),
        Block::LinePlot(plot),
        Block::Listing(rules),
    ];
    let report = Report {
        sections: vec![Section::new("Results", blocks)],
        ..Report::default()
    };
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("report/text", |bencher| bencher.iter(|| report.to_text()));
    criterion.bench_function("report/html", |bencher| bencher.iter(|| report.to_html()));
    criterion.final_summary();
}
