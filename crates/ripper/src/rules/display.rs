//! Rules as text.

use instances::{Feature, Schema, Symbol, Vocabulary};

use crate::rules::lexer::DELIMITERS;
use crate::{Condition, Outcome, RuleSet};

impl RuleSet {
    /// One line per rule and one for the default, such as
    /// `(sky = sun) and (wind <= 4) => play (9/1)`, which ends in the rows covered and those of
    /// them classified wrongly. `(text ~ word)` tests for an element of a set.
    ///
    /// A name that could be mistaken for syntax is quoted and escaped. A
    /// [reserved](Vocabulary::reserve) symbol prints as `<name>`, and a symbol or column that
    /// `schema` lacks as `#number`.
    pub fn describe(&self, schema: &Schema) -> Vec<String> {
        let rounded = |weight: f64| (weight * 100.0).round() / 100.0;
        self.format_rules(schema, |outcome| {
            format!(
                " ({}/{})",
                rounded(outcome.covered()),
                rounded(outcome.wrong())
            )
        })
    }

    /// The rules and the default, each followed by the result of `format_counts`.
    pub(crate) fn format_rules(
        &self,
        schema: &Schema,
        format_counts: impl Fn(&Outcome) -> String,
    ) -> Vec<String> {
        let line = |premise: &str, outcome: &Outcome| {
            let class = format_symbol(&schema.classes, outcome.class);
            format!("{premise} => {class}{}", format_counts(outcome))
        };
        let rules = self.rules.iter().map(|rule| {
            let conditions: Vec<String> = (rule.conditions.iter())
                .map(|&condition| format_condition(condition, schema))
                .collect();
            line(&conditions.join(" and "), &rule.outcome)
        });
        rules.chain([line("otherwise", &self.default)]).collect()
    }
}

fn format_condition(condition: Condition, schema: &Schema) -> String {
    let unknown = Feature::default();
    let (name, values) = match schema.features.get(condition.feature()) {
        Some(feature) => (quote_name(&feature.name), &feature.values),
        None => (format!("#{}", condition.feature()), &unknown.values),
    };
    let (operator, operand) = match condition {
        Condition::Equals { value, .. } => ("=", format_symbol(values, value)),
        Condition::AtLeast { threshold, .. } => (">=", format_number(threshold)),
        Condition::AtMost { threshold, .. } => ("<=", format_number(threshold)),
        Condition::Contains { element, .. } => ("~", format_symbol(values, element)),
    };
    format!("({name} {operator} {operand})")
}

/// The shortest text that parses as the same number.
fn format_number(number: f64) -> String {
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

pub(crate) fn format_symbol(vocabulary: &Vocabulary, symbol: Symbol) -> String {
    match vocabulary.name(symbol) {
        Some(name) if vocabulary.get(name) == Some(symbol) => quote_name(name),
        Some(name) => format!("<{}>", quote_name(name)),
        None => format!("#{symbol}"),
    }
}

/// `name` as it is if that is safe, and otherwise as a string literal.
pub(crate) fn quote_name(name: &str) -> String {
    let literal = format!("{name:?}");
    let has_escapes = literal.len() != name.len() + 2;
    let is_delimiter =
        |character: char| character.is_whitespace() || DELIMITERS.contains(character);
    if name.is_empty() || has_escapes || name.contains(is_delimiter) {
        literal
    } else {
        name.to_owned()
    }
}
