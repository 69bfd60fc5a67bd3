//! Measurements and goals as Markdown tables.

use std::fmt::{self, Display};

pub struct MarkdownTable {
    pub header: Vec<String>,
    /// The first two cells of a row name it.
    pub rows: Vec<Vec<String>>,
}

/// Our measurements beside a peer's.
#[derive(Default)]
pub struct Comparison(Vec<Vec<String>>);

/// The required relation between our value and the peer's.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The minimum of `ours / peer`, as for a rate.
    MinRatio(f64),
    /// The minimum of `peer / ours`, as for a time.
    MinInverseRatio(f64),
    /// The minimum of `ours - peer`, as for F.
    MinDifference(f64),
    /// The maximum relative difference, in percent.
    WithinPercent(f64),
    /// The maximum of `ours / peer`, as for a size.
    MaxRatio(f64),
    /// No requirement.
    None,
}

impl Comparison {
    /// `values` are ours and the peer's. Rows of one `group` are printed together.
    pub fn add(&mut self, group: &str, name: &str, values: [f64; 2], goal: Goal) {
        let [ours, peer] = values;
        let format_ratio = |ratio: f64, minimum: f64| {
            let verdict = format_verdict(
                format!("{}x", group_digits(&minimum.to_string())),
                ratio >= minimum,
            );
            [format!("{}x", format_number(ratio)), verdict]
        };
        let evaluation = match goal {
            Goal::MinRatio(minimum) => format_ratio(ours / peer, minimum),
            Goal::MinInverseRatio(minimum) => format_ratio(peer / ours, minimum),
            Goal::MinDifference(minimum) => [
                format!("{:+.2}", ours - peer),
                format_verdict(format!("{minimum:+.1}"), ours - peer >= minimum),
            ],
            Goal::WithinPercent(maximum) => {
                let difference = 100.0 * (1.0 - ours / peer);
                let verdict = format_verdict(format!("±{maximum}%"), difference.abs() <= maximum);
                [format!("{difference:+.3}%"), verdict]
            }
            Goal::MaxRatio(maximum) => [
                format!("{:.2} of it", ours / peer),
                format_verdict(format!("at most {maximum}"), ours / peer <= maximum),
            ],
            Goal::None => Default::default(),
        };
        let formatted = values.map(|value| match goal {
            Goal::MinDifference(_) => format!("{value:.2}"),
            _ => format_number(value),
        });
        let row = [[group, name].map(str::to_owned), formatted, evaluation].concat();
        let last = self.0.iter().rposition(|row| row[0] == group);
        self.0.insert(last.map_or(self.0.len(), |idx| idx + 1), row);
    }

    pub fn into_table(self, peer: &str) -> MarkdownTable {
        let header = ["", "", "Ours", peer, "Better by", "Goal"];
        MarkdownTable {
            header: header.map(str::to_owned).into(),
            rows: self.0,
        }
    }
}

impl Display for MarkdownTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "| {} |", self.header.join(" | "))?;
        writeln!(out, "|---|---|{}---|", "--:|".repeat(self.header.len() - 3))?;
        let mut group = "";
        for row in &self.rows {
            let first = if row[0] == group { "" } else { &row[0] };
            writeln!(out, "| {first} | {} |", row[1..].join(" | "))?;
            group = &row[0];
        }
        Ok(())
    }
}

pub fn format_verdict(goal: impl Display, is_met: bool) -> String {
    format!("{goal}: {}", if is_met { "met" } else { "**missed**" })
}

/// Formats three significant digits, or the whole integer part. NaN (not measured) is empty.
pub fn format_number(value: f64) -> String {
    if value.is_nan() {
        return String::new();
    }
    if value >= 100.0 || value.fract() == 0.0 {
        return group_digits(&format!("{value:.0}"));
    }
    let decimals = (2.0 - value.log10().floor()) as usize;
    format!("{value:.decimals$}")
}

fn group_digits(digits: &str) -> String {
    match digits.split_at(digits.len().saturating_sub(3)) {
        ("", last) => last.to_owned(),
        (first, last) => format!("{},{last}", group_digits(first)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_grouped_and_compared_with_goals() {
        let mut comparison = Comparison::default();
        comparison.add("Rate", "a", [1_234_567.0, 1000.0], Goal::MinRatio(1000.0));
        comparison.add("F", "a", [80.0, 80.5], Goal::MinDifference(-0.3));
        comparison.add("Rate", "b", [0.012_34, f64::NAN], Goal::None);
        assert_eq!(
            comparison.into_table("Peer").to_string(),
            "|  |  | Ours | Peer | Better by | Goal |\n\
             |---|---|--:|--:|--:|---|\n\
             | Rate | a | 1,234,567 | 1,000 | 1,235x | 1,000x: met |\n\
             |  | b | 0.0123 |  |  |  |\n\
             | F | a | 80.00 | 80.50 | -0.50 | -0.3: **missed** |\n"
        );
    }
}
