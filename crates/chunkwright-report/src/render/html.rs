//! A report as one HTML page.
//!
//! Plots place their marks by percentages and have no fixed width, so that they stretch with the
//! page while their text keeps its size.

use askama::Template;

use crate::document::axis::{Axis, Tick};
use crate::document::plot::{IntervalPlot, IntervalRow, LinePlot, Series};
use crate::document::{Align, Block, Listing, Report};
use crate::render::case_filter::CaseFilter;
use crate::render::escape::escape_control_characters;

/// The number of `.series-N` colours in the style sheet.
const N_COLOURS: usize = 6;
/// A circle, a diamond, a square and a triangle, so that series differ in more than colour.
const MARKERS: [&str; 4] = [
    "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "M0-6 6 0 0 6-6 0z",
    "M-4-4h8v8h-8z",
    "M0-5.5 5.5 4h-11z",
];
const DASHES: [&str; 5] = ["7 4", "2 3", "10 3 2 3", "4 4", "13 4"];

impl Report {
    /// Renders the report as a complete page that has no scripts and loads nothing.
    pub fn to_html(&self) -> String {
        // The escapes hold no markup, so one pass over the page covers every field.
        let page = Page { report: self }.to_string();
        page.lines()
            .map(|line| escape_control_characters(line) + "\n")
            .collect()
    }
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
}

fn align_class(align: Align) -> &'static str {
    match align {
        Align::Left => "left",
        Align::Right => "right",
    }
}

/// The colour, marker and dash pattern of a series.
struct SeriesStyle {
    colour: usize,
    marker: &'static str,
    dashes: &'static str,
}

impl SeriesStyle {
    fn for_series(series_idx: usize) -> Self {
        Self {
            colour: series_idx % N_COLOURS,
            marker: MARKERS[series_idx % MARKERS.len()],
            dashes: DASHES[series_idx.saturating_sub(1) % DASHES.len()],
        }
    }
}

#[derive(Template)]
#[template(path = "intervals.html")]
struct Intervals<'a> {
    plot: &'a IntervalPlot,
    ticks: Vec<Tick>,
    rows: Vec<(&'a str, Vec<Bar<'a>>)>,
}

struct Bar<'a> {
    series: &'a str,
    style: SeriesStyle,
    value_text: String,
    /// The low end, the mean and the high end, in per cent of the axis.
    positions: Option<(f64, f64, f64)>,
}

impl<'a> Intervals<'a> {
    fn new(plot: &'a IntervalPlot) -> Self {
        let (axis, n_series) = (plot.axis(), plot.n_series());
        let bar = |row: &IntervalRow, series_idx| {
            let estimate = row.estimate(series_idx);
            Bar {
                series: plot.series_name(series_idx),
                style: SeriesStyle::for_series(series_idx),
                value_text: plot.format_estimate(estimate),
                positions: estimate.map(|estimate| {
                    let [low, high] = estimate.ends().map(|end| axis.to_percent(end));
                    (low, axis.to_percent(estimate.mean), high)
                }),
            }
        };
        let bars = |row| (0..n_series).map(|idx| bar(row, idx)).collect();
        let rows = plot.rows.iter().map(|row| (row.name.as_str(), bars(row)));
        Self {
            plot,
            ticks: axis.ticks(),
            rows: rows.collect(),
        }
    }
}

#[derive(Template)]
#[template(path = "lines.html")]
struct Lines<'a> {
    plot: &'a LinePlot,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    y_label_length: usize,
    curves: Vec<Curve<'a>>,
}

/// A series in per cent of the plot, from its top left corner.
struct Curve<'a> {
    series: &'a Series,
    style: SeriesStyle,
    points: Vec<(f64, f64)>,
    mark: Option<(f64, f64)>,
}

impl<'a> Lines<'a> {
    fn new(plot: &'a LinePlot) -> Self {
        let all_points = || {
            (plot.series.iter())
                .flat_map(|series| series.drawable_points().chain(series.drawable_mark()))
        };
        let x_axis = Axis::covering(all_points().map(|point| point.0));
        let y_axis = Axis::covering(all_points().map(|point| point.1));
        let to_position = |(x, y)| (x_axis.to_percent(x), 100.0 - y_axis.to_percent(y));
        let curve = |(series_idx, series): (usize, &'a Series)| Curve {
            series,
            style: SeriesStyle::for_series(series_idx),
            points: series.drawable_points().map(to_position).collect(),
            mark: series.drawable_mark().map(to_position),
        };
        let y_ticks = y_axis.ticks();
        let label_lengths = y_ticks.iter().map(|tick| tick.label.len());
        Self {
            plot,
            x_ticks: x_axis.ticks(),
            y_label_length: label_lengths.fold(0, usize::max),
            y_ticks,
            curves: plot.series.iter().enumerate().map(curve).collect(),
        }
    }
}
