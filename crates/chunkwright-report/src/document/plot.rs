//! What a plot shows, as plain data, and the parts of it that both renderers need.

use crate::document::axis::{Axis, is_drawable};

/// Systems compared on one scale, each measured by one or more series.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IntervalPlot {
    /// What the plot shows; left out when empty.
    pub caption: String,
    /// The quantity on the axis.
    pub axis_label: String,
    /// Digits after the point in the figures beside the bars.
    pub decimals: u8,
    /// The name of each series, such as "ours" and "paper".
    pub series: Vec<String>,
    /// The systems, top to bottom.
    pub rows: Vec<IntervalRow>,
}

/// One system of an [`IntervalPlot`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IntervalRow {
    /// The system's name.
    pub name: String,
    /// One entry for each series. `None`, or no entry, shows as a dash.
    pub estimates: Vec<Option<Estimate>>,
}

/// A mean, plus or minus a half-width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The centre of the interval.
    pub mean: f64,
    /// The distance to either end. With 0, the mean is shown alone.
    pub half_width: f64,
}

impl Estimate {
    pub(crate) fn ends(self) -> [f64; 2] {
        let half_width = self.half_width.abs();
        [self.mean - half_width, self.mean + half_width]
    }
}

impl IntervalRow {
    pub(crate) fn estimate(&self, series_idx: usize) -> Option<Estimate> {
        let estimate = self.estimates.get(series_idx).copied().flatten();
        estimate.filter(|estimate| estimate.ends().into_iter().all(is_drawable))
    }
}

impl IntervalPlot {
    /// Counts unnamed series too, so that no estimate is dropped.
    pub(crate) fn n_series(&self) -> usize {
        let lengths = self.rows.iter().map(|row| row.estimates.len());
        lengths.fold(self.series.len().max(1), usize::max)
    }

    pub(crate) fn series_name(&self, series_idx: usize) -> &str {
        self.series.get(series_idx).map_or("", String::as_str)
    }

    pub(crate) fn axis(&self) -> Axis {
        let estimates = (self.rows.iter())
            .flat_map(|row| (0..row.estimates.len()).filter_map(|idx| row.estimate(idx)));
        Axis::covering(estimates.flat_map(Estimate::ends))
    }

    pub(crate) fn format_estimate(&self, estimate: Option<Estimate>) -> String {
        let decimals = usize::from(self.decimals);
        match estimate {
            None => "–".to_owned(),
            Some(Estimate { mean, half_width }) if half_width != 0.0 => {
                format!("{mean:.decimals$} ± {:.decimals$}", half_width.abs())
            }
            Some(Estimate { mean, .. }) => format!("{mean:.decimals$}"),
        }
    }
}

/// Curves that share two numeric axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinePlot {
    /// What the plot shows; left out when empty.
    pub caption: String,
    /// The quantity on the horizontal axis.
    pub x_label: String,
    /// The quantity on the vertical axis.
    pub y_label: String,
    /// Digits after the point in the values of y that a terminal shows.
    pub decimals: u8,
    /// The curves. The first is drawn on top.
    pub series: Vec<Series>,
}

/// One curve of a [`LinePlot`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// The name in the legend.
    pub name: String,
    /// Pairs of x and y, joined in this order.
    pub points: Vec<(f64, f64)>,
    /// Draws a thin, broken line, as for a variant beside the main curve.
    pub dashed: bool,
    /// A point to mark with a short vertical bar, such as where training stops.
    pub mark: Option<(f64, f64)>,
}

impl Series {
    pub(crate) fn drawable_points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().copied().filter(is_drawable_point)
    }

    pub(crate) fn drawable_mark(&self) -> Option<(f64, f64)> {
        self.mark.filter(is_drawable_point)
    }
}

fn is_drawable_point(&(x, y): &(f64, f64)) -> bool {
    is_drawable(x) && is_drawable(y)
}
