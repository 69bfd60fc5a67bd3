//! NTPC's rules; or RIPPER's, then a CSV table to classify.

#![no_main]

use chunkwright_fuzz::{files, sentences};
use instances::{TableOptions, read_csv};
use ntpc::{Corrector, Rules};
use ripper::RuleSet;
use windowing::{Labels, Resources};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(rules) = Rules::from_bytes("rules", input) {
        assert_eq!(rules.to_string().parse::<Rules>().unwrap(), rules);
        let corpus = sentences();
        if let Ok(corrector) = Corrector::new(rules, &Resources::default(), Some(&corpus))
            && let Ok(correction) = corrector.apply(&corpus, &Labels::new(&corpus).unwrap())
        {
            assert_eq!(correction.names().count(), corpus.n_tokens());
        }
    }
    let [rules, rows] = files(input);
    if let Ok((rules, heading)) = RuleSet::from_text(rules) {
        let text = rules.to_text(&heading).unwrap();
        let (again, same_heading) = RuleSet::from_text(&text).unwrap();
        assert_eq!(again.to_text(&same_heading).unwrap(), text);
        let options = TableOptions {
            like: Some(heading),
            ..TableOptions::default()
        };
        if let Ok(table) = read_csv(rows, &options) {
            let predictions = rules
                .classify(table.instances.rows(), &table.heading.schema)
                .unwrap();
            assert!(
                predictions
                    .iter()
                    .all(|prediction| (0.0..=1.0).contains(&prediction.confidence))
            );
        }
    }
});
