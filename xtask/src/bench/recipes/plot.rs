//! F against tagging speed, as an SVG file with one panel for each corpus.

use std::fmt::Write;

/// The size of a panel, and the left, right, top and bottom edges of its plotting area.
const PANEL: [f64; 2] = [420.0, 300.0];
const AREA: [f64; 4] = [44.0, 404.0, 32.0, 252.0];

const F_PER_TICK: f64 = 5.0;

/// One system's result.
pub struct Point {
    pub name: &'static str,
    pub is_ours: bool,
    pub f1: f64,
    pub tokens_per_second: f64,
}

/// `panels` has the title and the points of each. The titles and names hold no markup.
pub fn render_svg(panels: &[(&str, Vec<Point>)]) -> String {
    let ([width, height], [left, right, top, bottom]) = (PANEL, AREA);
    let points = panels.iter().flat_map(|panel| &panel.1);
    let find_range = |get_value: fn(&Point) -> f64| {
        let values = points.clone().map(get_value);
        [
            values.clone().fold(f64::MAX, f64::min).floor(),
            values.fold(f64::MIN, f64::max).floor() + 1.0,
        ]
    };
    let [min_x, max_x] = find_range(|point| point.tokens_per_second.log10());
    let [min_y, max_y] = find_range(|point| point.f1 / F_PER_TICK);
    let to_x = |exponent: f64| left + (right - left) * (exponent - min_x) / (max_x - min_x);
    let to_y = |ticks: f64| bottom - (bottom - top) * (ticks - min_y) / (max_y - min_y);

    let total_width = width * panels.len() as f64;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {total_width} {height}' font-family='sans-serif' font-size='12' fill='#222'>\n\
         <title>F against tagging speed</title>\n<rect width='100%' height='100%' fill='#fff'/>\n"
    );
    // Writing to a string cannot fail.
    for (panel_idx, (title, points)) in panels.iter().enumerate() {
        _ = writeln!(
            svg,
            "<g transform='translate({})'>",
            width * panel_idx as f64
        );
        _ = writeln!(
            svg,
            "<text x='{left}' y='18' font-weight='bold'>F on {title}</text>"
        );
        for tick in min_y as i32..=max_y as i32 {
            let (y, f1) = (to_y(tick.into()), F_PER_TICK * f64::from(tick));
            _ = writeln!(
                svg,
                "<path d='M{left} {y:.1}H{right}' stroke='#ddd'/><text x='{left}' y='{y:.1}' dx='-6' dy='4' text-anchor='end'>{f1}</text>"
            );
        }
        for exponent in min_x as i32..=max_x as i32 {
            let (x, thousands) = (to_x(exponent.into()), 10f64.powi(exponent - 3));
            _ = writeln!(
                svg,
                "<path d='M{x:.1} {top}V{bottom}' stroke='#ddd'/><text x='{x:.1}' y='{bottom}' dx='-4' dy='16' text-anchor='middle'>{thousands}</text>"
            );
        }
        _ = writeln!(
            svg,
            "<text x='{right}' y='{bottom}' dy='36' text-anchor='end'>thousand tokens a second on one core</text>"
        );
        for point in points {
            let (x, y) = (
                to_x(point.tokens_per_second.log10()),
                to_y(point.f1 / F_PER_TICK),
            );
            let (colour, anchor, dx) = if point.is_ours {
                ("#0b62c4", "end", -9)
            } else {
                ("#666", "start", 9)
            };
            _ = writeln!(
                svg,
                "<g fill='{colour}'><circle cx='{x:.1}' cy='{y:.1}' r='5'/><text x='{x:.1}' y='{y:.1}' dx='{dx}' dy='4' text-anchor='{anchor}'>{} {:.1}</text></g>",
                point.name, point.f1
            );
        }
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_is_on_a_logarithmic_axis() {
        let create_point = |f1, tokens_per_second| Point {
            name: "system",
            is_ours: true,
            f1,
            tokens_per_second,
        };
        let svg = render_svg(&[(
            "a corpus",
            vec![create_point(70.0, 1e4), create_point(75.0, 1e5)],
        )]);
        assert!(
            svg.contains("<circle cx='44.0' cy='252.0'")
                && svg.contains("<circle cx='224.0' cy='142.0'"),
            "{svg}"
        );
    }
}
