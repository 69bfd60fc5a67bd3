//! A report as aligned text.

use unicode_width::UnicodeWidthStr;

use crate::document::axis::Axis;
use crate::document::plot::{Estimate, IntervalPlot, LinePlot};
use crate::document::{Align, Block, Cell, Column, Listing, Report, Table};
use crate::render::escape::escape_control_characters;

const PARAGRAPH_WIDTH: usize = 80;
const BAR_WIDTH: usize = 33;
/// A wider cell overflows its column, so that one huge token does not pad every row.
const MAX_COLUMN_WIDTH: usize = 100;

impl Report {
    /// Renders the report for a terminal, without colour. The only control character is the line feed.
    pub fn to_text(&self) -> String {
        let mut parts = vec![[render_heading(&self.title, "="), wrap(&self.subtitle, "")].concat()];
        for section in &self.sections {
            parts.push(render_heading(&section.title, "-"));
            parts.extend(section.blocks.iter().map(render_block));
        }
        let mut text = String::new();
        for lines in parts.iter().filter(|lines| !lines.is_empty()) {
            if !text.is_empty() {
                text.push('\n');
            }
            for line in lines {
                text.push_str(line.trim_end_matches(' '));
                text.push('\n');
            }
        }
        text
    }
}

fn render_heading(title: &str, underline: &str) -> Vec<String> {
    if title.is_empty() {
        return Vec::new();
    }
    let title = escape_control_characters(title);
    let underline = underline.repeat(title.width().min(PARAGRAPH_WIDTH));
    vec![title, underline]
}

fn render_block(block: &Block) -> Vec<String> {
    let (caption, lines) = match block {
        Block::Paragraph(text) => (text, Vec::new()),
        Block::Notice(text) => return wrap(text, "! "),
        Block::Facts(pairs) => return render_facts(pairs),
        Block::Table(data) => (&data.caption, render_table(data)),
        Block::IntervalPlot(plot) => (&plot.caption, render_interval_plot(plot)),
        Block::LinePlot(plot) => (&plot.caption, render_line_plot(plot)),
        Block::Listing(data) => (&data.caption, render_listing(data)),
        Block::Cases(data) => (
            &data.caption,
            render_listing(&Listing {
                lines: data.format_lines(),
                ..Listing::default()
            }),
        ),
    };
    [wrap(caption, ""), lines].concat()
}

fn wrap(text: &str, prefix: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for source in text.lines().map(escape_control_characters) {
        if source.starts_with(' ') {
            lines.push(format!("{prefix}{source}"));
            continue;
        }
        let (mut line, mut width) = (prefix.to_owned(), prefix.len());
        for word in source.split_inclusive(' ') {
            if width > prefix.len() && width + word.trim_end().width() > PARAGRAPH_WIDTH {
                lines.push(std::mem::replace(&mut line, prefix.to_owned()));
                width = prefix.len();
            }
            line.push_str(word);
            width += word.width();
        }
        lines.push(line);
    }
    lines
}

/// Pads each cell to the width of its column, in terminal cells.
fn align_grid(rows: &[Vec<String>], align: impl Fn(usize) -> Align) -> Vec<String> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = escape_control_characters(cell)
                .width()
                .clamp(*width, MAX_COLUMN_WIDTH);
        }
    }
    let padded = |(column_idx, cell): (usize, &String)| {
        let cell = escape_control_characters(cell);
        let padding = " ".repeat(widths[column_idx].saturating_sub(cell.width()));
        match align(column_idx) {
            Align::Left => format!("  {cell}{padding}"),
            Align::Right => format!("  {padding}{cell}"),
        }
    };
    let line = |row: &Vec<String>| row.iter().enumerate().map(padded).collect();
    rows.iter().map(line).collect()
}

fn render_facts(pairs: &[(String, String)]) -> Vec<String> {
    let row = |(name, value): &(String, String)| vec![name.clone(), value.clone()];
    align_grid(&pairs.iter().map(row).collect::<Vec<_>>(), |_| Align::Left)
}

fn render_table(table: &Table) -> Vec<String> {
    // The `*` gets its own character column, so that digits stay aligned.
    let mut starred = Vec::new();
    for row in &table.rows {
        starred.resize(starred.len().max(row.len()), false);
        for (starred, cell) in starred.iter_mut().zip(row) {
            *starred |= cell.emphasised;
        }
    }
    let entry = |column_idx: usize, text: &str, emphasised: bool| match starred.get(column_idx) {
        Some(true) => format!("{text}{}", if emphasised { '*' } else { ' ' }),
        _ => text.to_owned(),
    };
    let titles = table.columns.iter().enumerate();
    let mut rows: Vec<Vec<_>> = vec![titles.map(|(i, c)| entry(i, &c.title, false)).collect()];
    for row in &table.rows {
        let cells = row.iter().enumerate();
        rows.push(
            cells
                .map(|(i, c)| entry(i, &c.text, c.emphasised))
                .collect(),
        );
    }
    let mut lines = align_grid(&rows, |column_idx| table.align(column_idx));
    match lines[0].width().checked_sub(2) {
        Some(width) => lines.insert(1, format!("  {}", "─".repeat(width))),
        None => drop(lines.remove(0)),
    }
    lines
}

fn render_interval_plot(plot: &IntervalPlot) -> Vec<String> {
    let (axis, n_series) = (plot.axis(), plot.n_series());
    let mut rows = Vec::new();
    for row in &plot.rows {
        for series_idx in 0..n_series {
            let estimate = row.estimate(series_idx);
            rows.push(vec![
                if series_idx == 0 { &row.name } else { "" }.into(),
                plot.series_name(series_idx).into(),
                plot.format_estimate(estimate).into(),
                estimate.map_or_else(Cell::default, |estimate| render_bar(estimate, &axis).into()),
            ]);
        }
    }
    let columns = ["", "", &plot.axis_label, &render_scale(&axis)].map(Column::left);
    render_table(&Table {
        columns: columns.into(),
        rows,
        ..Table::default()
    })
}

fn to_bar_column(percent: f64) -> usize {
    (percent / 100.0 * (BAR_WIDTH - 1) as f64).round() as usize
}

/// Centres each tick's label on its column, unless it would touch the label before.
fn render_scale(axis: &Axis) -> String {
    let mut line = String::new();
    for tick in axis.ticks() {
        let start = to_bar_column(tick.percent).saturating_sub((tick.label.len() - 1) / 2);
        if line.is_empty() || start > line.len() {
            line = format!("{line:start$}{}", tick.label);
        }
    }
    line
}

fn render_bar(estimate: Estimate, axis: &Axis) -> String {
    let to_column = |value| to_bar_column(axis.to_percent(value));
    let [low, high] = estimate.ends().map(to_column);
    let mean = to_column(estimate.mean);
    let character = |idx| match idx {
        _ if idx == mean => '●',
        _ if idx == low => '├',
        _ if idx == high => '┤',
        _ if idx > low => '─',
        _ => ' ',
    };
    (0..=high).map(character).collect()
}

/// Renders a table of key points, because a character grid cannot resolve curves that are close together.
fn render_line_plot(plot: &LinePlot) -> Vec<String> {
    let decimals = usize::from(plot.decimals);
    let cell = |point: Option<(f64, f64)>| match point {
        Some((x, y)) => Cell::from(format!("{y:.decimals$} ({})", x as f32)),
        None => Cell::from("–"),
    };
    let mut columns = vec![Column::left(format!("{} ({})", plot.y_label, plot.x_label))];
    columns.extend(["first", "highest", "last"].map(Column::left));
    let marked = (plot.series.iter()).any(|series| series.drawable_mark().is_some());
    columns.extend(marked.then(|| Column::left("marked")));
    let mut rows = Vec::new();
    for series in &plot.series {
        let points = || series.drawable_points();
        let highest = points().reduce(|best, point| if point.1 > best.1 { point } else { best });
        let mut row = vec![Cell::from(&series.name)];
        row.extend([points().next(), highest, points().last()].map(cell));
        row.extend(marked.then(|| cell(series.drawable_mark())));
        rows.push(row);
    }
    render_table(&Table {
        columns,
        rows,
        ..Table::default()
    })
}

fn render_listing(listing: &Listing) -> Vec<String> {
    let shown = listing.lines.iter().take(Listing::MAX_EXPANDED_LINES);
    let mut lines: Vec<_> = shown
        .map(|line| format!("  {}", escape_control_characters(line)))
        .collect();
    if listing.lines.len() > lines.len() {
        lines.push(format!(
            "  … and {} more",
            listing.lines.len() - lines.len()
        ));
    }
    lines
}
