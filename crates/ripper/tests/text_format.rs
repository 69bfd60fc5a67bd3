//! Round trips and syntax errors of the text format.

use instances::{Feature, FeatureKind, TableSchema};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ripper::{Condition, Error, Outcome, Rule, RuleSet};

const TEXT: &str = r#"ripper-rules 1
class plan sail stay
nominal sky
numeric "wind speed"

(sky = sun) and ("wind speed" <= 4.5) => sail with (sail = 19) (stay = 1)
otherwise => stay with (stay = 60)
end
"#;

fn any_name() -> impl Strategy<Value = String> {
    prop_oneof![
        "(?s).{0,6}",
        r#"[ ()<>=#~"\\'u{}\n]{0,4}"#,
        "and|with|end|otherwise|set|=>"
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_and_number_round_trip(
        [class_name, class, name, value] in [any_name(), any_name(), any_name(), any_name()],
        threshold in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::NEGATIVE | prop::num::f64::POSITIVE,
    ) {
        let mut heading = TableSchema { class_name, ..TableSchema::default() };
        heading.schema.classes.intern(&class);
        for (kind, suffix) in [(FeatureKind::Nominal, ""), (FeatureKind::Set, "s"), (FeatureKind::Numeric, "n")] {
            heading.schema.features.push(Feature { name: format!("{name}{suffix}"), kind, ..Feature::default() });
        }
        let [value, element] = [0, 1].map(|feature| heading.schema.features[feature].values.intern(&value));
        let conditions = vec![
            Condition::Equals { feature: 0, value },
            Condition::Contains { feature: 1, element },
            Condition::AtLeast { feature: 2, threshold },
            Condition::AtMost { feature: 2, threshold },
        ];
        let outcome = |counts| Outcome { class: 0, counts };
        let rules = [conditions, vec![]].map(|conditions| Rule { conditions, outcome: outcome(vec![(0, threshold.abs())]) });
        let set = RuleSet { n_features: 3, rules: rules.into(), default: outcome(vec![]) };
        prop_assert_eq!(RuleSet::from_text(&set.to_text(&heading).unwrap()).unwrap(), (set, heading));
    }
}

#[test]
fn bom_comments_and_white_space_are_ignored() {
    let (set, heading) = RuleSet::from_text(TEXT).unwrap();
    assert_eq!(set.to_text(&heading).unwrap(), TEXT);
    let edited = format!("\u{feff}# Mine\n{TEXT}\n")
        .replace(" = ", "=")
        .replace('\n', " \r\n\t");
    assert_eq!(RuleSet::from_text(&edited).unwrap(), (set, heading));
}

#[test]
fn corrupt_text_is_rejected_with_its_line_number() {
    for length in 0..TEXT.len() - 1 {
        assert!(RuleSet::from_text(&TEXT[..length]).is_err(), "{length}");
    }
    for (old, new, expected) in [
        (
            "ripper-rules",
            "@relation",
            "line 1: this is not a saved rule set",
        ),
        (
            "rules 1",
            "rules 12",
            "line 1: the rules are in format \"12\"",
        ),
        (
            "nominal sky",
            "nominal sky\nset sky",
            "line 4: the feature \"sky\" is declared twice",
        ),
        (
            "(sky",
            "(sea",
            "line 6: the feature \"sea\" is not declared",
        ),
        ("<= 4.5", "= 4.5", "line 6: expected `<=` or `>=`"),
        ("4.5", "4,5", "line 6: expected a number"),
        ("4.5", "inf", "line 6: expected a number"),
        (
            "=> sail",
            "=> sale",
            "line 6: \"sale\" is not on the `class` line",
        ),
        ("= 19", "= -19", "line 6: each class may have one count"),
        ("sun", "\"\\u{d800}\"", "line 6: expected a closing quote"),
        ("end", "end\nend", "line 9: found text after"),
    ] {
        let message = RuleSet::from_text(&TEXT.replace(old, new))
            .unwrap_err()
            .to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn rules_that_do_not_round_trip_are_not_saved() {
    let (mut set, mut heading) = RuleSet::from_text(TEXT).unwrap();
    let value = heading.schema.features[0].values.reserve("sun");
    set.rules[0].conditions[0] = Condition::Equals { feature: 0, value };
    assert!(matches!(set.to_text(&heading), Err(Error::Unnamed)));
}

#[test]
fn line_endings_and_trailing_comments_are_ignored() {
    let load = |text: &str| RuleSet::from_text(text).unwrap().0;
    for end in ["\r\n", "\r", "  # mine\n"] {
        assert_eq!(load(&TEXT.replace('\n', end)), load(TEXT));
    }
}

#[test]
fn text_over_the_limits_is_rejected() {
    let long = " ".repeat(ripper::MAX_TEXT_BYTES + 1);
    assert!(matches!(RuleSet::from_text(&long), Err(Error::TooLong)));
    let features = (0..instances::MAX_TABLE_COLUMNS).map(|idx| format!("set f{idx}\n"));
    let wide = TEXT.replace(
        "nominal sky\n",
        &(String::from_iter(features) + "nominal sky\n"),
    );
    let message = RuleSet::from_text(&wide).unwrap_err().to_string();
    assert_eq!(message, "line 200003: there may be at most 200000 features");
}
