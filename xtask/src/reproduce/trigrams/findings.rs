//! The three sentences that open the report.

use bootstrap_eval::Comparison;

use super::experiment::Results;
use super::paper::Paper;

/// The p-value below which a difference is called one.
const SIGNIFICANCE_LEVEL: f64 = 0.05;

pub fn state_findings(results: &Results, paper: &Paper) -> [String; 3] {
    let describe = |system, minus, name| {
        let mut differences = results.differences.iter();
        let found = differences.find(|one| (one.system, one.minus) == (system, minus));
        describe_difference(&found.expect("it is one of the claims").comparison, name)
    };
    let quote_paper = |system, minus| {
        let difference = paper.compute_difference(system, minus);
        let difference = difference.expect("the paper scores both systems");
        format!("the paper has {difference:+.1} on its {}", paper.corpus)
    };
    [
        format!(
            "Voted class trigrams score {}; {}.",
            describe("handcrafted", "baseline", "the baseline"),
            quote_paper("handcrafted", "baseline")
        ),
        format!(
            "The rules of Learned 2 score {}; {}.",
            describe("learned2", "handcrafted", "the vote"),
            quote_paper("learned2", "handcrafted")
        ),
        format!(
            "Viterbi decoding, our addition, scores {} and {}.",
            describe("viterbi", "handcrafted", "the vote"),
            describe("viterbi", "crf", "the CRF")
        ),
    ]
}

fn describe_difference(comparison: &Comparison, other_system: &str) -> String {
    format_difference(
        100.0 * comparison.difference.observed,
        comparison.p_value,
        other_system,
    )
}

fn format_difference(points: f64, p_value: f64, other_system: &str) -> String {
    if p_value >= SIGNIFICANCE_LEVEL {
        return format!("level with {other_system} ({points:+.1} F, p = {p_value:.2})");
    }
    let direction = if points > 0.0 { "above" } else { "below" };
    format!("{:.1} F {direction} {other_system}", points.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_significant_difference_has_a_direction() {
        for (points, p_value, expected) in [
            (2.64, 0.001, "2.6 F above the vote"),
            (-1.3, 0.04, "1.3 F below the vote"),
            (-1.3, 0.2, "level with the vote (-1.3 F, p = 0.20)"),
        ] {
            assert_eq!(format_difference(points, p_value, "the vote"), expected);
        }
    }
}
