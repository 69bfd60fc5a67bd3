//! Expected values were computed from the formulas, independently of this crate.

use crate::data::fixed_point::{Costs, Counts, ONE};
use crate::learn::description_length::{DescriptionLength, RuleStats};

const BITS: DescriptionLength = DescriptionLength {
    n_conditions: 20,
    false_positive_fraction: 0.4,
    total: counts(40, 60),
    check_error_rate: true,
    costs: Costs::new(1.0),
};

const fn counts(positive: u64, negative: u64) -> Counts {
    Counts {
        positive: positive * ONE,
        negative: negative * ONE,
    }
}

fn rule_stats(length: usize, positive: u64, negative: u64) -> RuleStats {
    RuleStats {
        length,
        covered: counts(positive, negative),
    }
}

#[test]
fn lengths_follow_the_formulas() {
    let later = [rule_stats(3, 1, 0), rule_stats(1, 10, 1)];
    for (found, expected) in [
        (BITS.rule_bits(0), 0.0),
        (BITS.rule_bits(1), 2.86397),
        (BITS.rule_bits(3), 7.55533),
        (BITS.exception_bits(counts(0, 0)), 112.76968),
        (BITS.exception_bits(counts(30, 5)), 67.71690),
        (BITS.exception_bits(counts(38, 20)), 81.68896),
        // The first later rule is deleted, and the second stays.
        (
            BITS.variant_bits(counts(5, 1), rule_stats(2, 15, 3), &later),
            67.95185,
        ),
    ] {
        assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
    }
}

#[test]
fn lengths_are_finite_for_every_cover() {
    for (positive, negative) in
        (0..=40).flat_map(|positive| (0..=60).map(move |negative| (positive, negative)))
    {
        assert!(BITS.exception_bits(counts(positive, negative)).is_finite());
    }
    assert!(BITS.rule_bits(20).is_finite());
}

#[test]
fn half_wrong_rule_is_deleted_only_with_check_error_rate() {
    let checked = DescriptionLength {
        total: counts(40, 6000),
        ..BITS
    };
    let unchecked = DescriptionLength {
        check_error_rate: false,
        ..checked
    };
    assert!(
        checked
            .deletion_saving(counts(30, 30), rule_stats(1, 30, 30))
            .is_some()
    );
    assert!(
        unchecked
            .deletion_saving(counts(30, 30), rule_stats(1, 30, 30))
            .is_none()
    );
}
