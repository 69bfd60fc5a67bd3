//! Parses numbers with either decimal mark, digit groups, currency signs and percentages.

use super::grid::Column;
use super::{DecimalMark, TableError};
use crate::Symbol;

/// Strings that mean a missing value in a numeric column. In a nominal column they are ordinary values.
const MISSING_MARKERS: [&str; 9] = ["NA", "N/A", "#N/A", "NaN", "null", ".", "-", "–", "—"];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
const DIGIT_GROUP_SEPARATORS: [char; 7] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
const MIN_CODE_DIGITS: usize = 5;

/// The result of parsing a cell as a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParsedNumber {
    Missing,
    Text,
    /// The same number with either decimal mark.
    Plain(f64),
    /// A number with this mark only.
    Marked(DecimalMark, f64),
    /// Two numbers, such as `1,234`: that with a decimal point, and that with a comma.
    Ambiguous(f64, f64),
}

impl ParsedNumber {
    pub fn parse(text: &str) -> Self {
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            let is_missing = MISSING_MARKERS
                .iter()
                .any(|blank| blank.eq_ignore_ascii_case(text));
            return if is_missing {
                Self::Missing
            } else {
                Self::Text
            };
        }
        let point = text.parse().ok().filter(|number: &f64| number.is_finite());
        match (
            point.or_else(|| parse_formatted(text, '.')),
            parse_formatted(text, ','),
        ) {
            (None, None) => Self::Text,
            (Some(number), None) => Self::Marked(DecimalMark::Point, number),
            (None, Some(number)) => Self::Marked(DecimalMark::Comma, number),
            (Some(point), Some(comma)) if point == comma => Self::Plain(point),
            (Some(point), Some(comma)) => Self::Ambiguous(point, comma),
        }
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Missing | Self::Text)
    }

    /// The decimal mark, if the number is valid with only one.
    pub fn mark(self) -> Option<DecimalMark> {
        match self {
            Self::Marked(mark, _) => Some(mark),
            _ => None,
        }
    }
}

/// Parses each distinct value of `column`. Returns `None` if the column is not numeric.
///
/// With `is_declared_numeric`, any text is an error. Otherwise a few words among many numbers are
/// an error too, since they are more likely typos than evidence of a nominal column.
pub fn parse_values(
    column: &Column,
    is_declared_numeric: bool,
) -> Result<Option<Vec<ParsedNumber>>, TableError> {
    let parsed_values: Vec<ParsedNumber> = column.values.names().map(ParsedNumber::parse).collect();
    let n_numbers = parsed_values
        .iter()
        .filter(|parsed| parsed.is_number())
        .count();
    let mut texts = (0..)
        .zip(&parsed_values)
        .filter(|value| *value.1 == ParsedNumber::Text);
    match texts.next() {
        None => Ok((is_declared_numeric || n_numbers > 0).then_some(parsed_values)),
        Some((value, _)) if is_declared_numeric => {
            Err(column.build_value_error(value, "which is not a number"))
        }
        Some((value, _)) if n_numbers >= 6 * (1 + texts.count()) => Err(column
            .build_value_error(value, "but is otherwise numbers: correct or empty the cell")
            .with_hint("nominal", "read the column as names")),
        Some(_) => Ok(None),
    }
}

/// A value that shows a column of integers to hold codes: one with leading zeros that has five or more digits, as a
/// postcode has, or that equals another value as a number. Zero-padded months and hours remain numbers.
pub fn find_code(column: &Column) -> Option<&str> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut padded = (column.values.names())
        .filter(|text| text.len() > 1 && text.starts_with('0') && is_digits(text));
    let code = padded.find(|text| {
        let n_zeros = text.bytes().take_while(|&byte| byte == b'0').count();
        text.len() >= MIN_CODE_DIGITS
            || (1..=n_zeros).any(|start| column.values.get(&text[start..]).is_some())
    })?;
    let is_measurement = |text: &str| !is_digits(text) && ParsedNumber::parse(text).is_number();
    (!column.values.names().any(is_measurement)).then_some(code)
}

/// The number of each value under `mark`. Without one, `1.234` has a decimal point if
/// `assume_point`, and is otherwise rejected, as `1,234` always is.
pub fn resolve_numbers(
    column: &Column,
    parsed_values: &[ParsedNumber],
    mark: Option<DecimalMark>,
    assume_point: bool,
) -> Result<Vec<Option<f64>>, TableError> {
    let number = |((parsed, text), value): ((&ParsedNumber, &str), Symbol)| match (*parsed, mark) {
        (ParsedNumber::Missing | ParsedNumber::Text, _) => Ok(None),
        (ParsedNumber::Marked(own, _), Some(mark)) if own != mark => Err(column.build_value_error(
            value,
            match mark {
                DecimalMark::Point => "but the decimal mark is a point",
                DecimalMark::Comma => "but the decimal mark is a comma",
            },
        )),
        (ParsedNumber::Plain(number) | ParsedNumber::Marked(_, number), _)
        | (ParsedNumber::Ambiguous(number, _), Some(DecimalMark::Point))
        | (ParsedNumber::Ambiguous(_, number), Some(DecimalMark::Comma)) => Ok(Some(number)),
        (ParsedNumber::Ambiguous(number, _), None) if assume_point && text.contains('.') => {
            Ok(Some(number))
        }
        (ParsedNumber::Ambiguous(point, comma), None) => Err(column
            .build_value_error(value, &format!("which could be {point} or {comma}"))
            .with_hint("decimal", "name the decimal mark")),
    };
    parsed_values
        .iter()
        .zip(column.values.names())
        .zip(0..)
        .map(number)
        .collect()
}

/// Parses `text` with a sign or accounting parentheses, a currency or percent sign, and groups of three digits.
fn parse_formatted(text: &str, mark: char) -> Option<f64> {
    let (text, is_bracketed) = strip(text, |text| text.strip_prefix('(')?.strip_suffix(')'));
    let (text, is_percent) = strip(text, |text| text.strip_suffix('%'));
    let (text, _) = strip(text, |text| text.strip_prefix(CURRENCIES));
    let (text, has_minus) = strip(text, |text| text.strip_prefix(['-', '−']));
    let (text, _) = strip(text, |text| {
        (text
            .strip_prefix(CURRENCIES)
            .or(text.strip_suffix(CURRENCIES)))
        .or(text.strip_prefix('+'))
    });
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(DIGIT_GROUP_SEPARATORS);
    let first = groups.next()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group));
    if !(first.len() == whole.len() || is_grouped) || first.starts_with(['+', '-']) {
        return None;
    }
    let mut plain = whole.replace(DIGIT_GROUP_SEPARATORS, "");
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    if is_percent {
        plain.push_str("e-2");
    }
    let number = plain
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())?;
    Some(if is_bracketed || has_minus {
        -number
    } else {
        number
    })
}

/// Applies `cut` to `text`, and returns the trimmed result and whether `cut` matched.
fn strip(text: &str, cut: impl Fn(&str) -> Option<&str>) -> (&str, bool) {
    cut(text).map_or((text, false), |rest| (rest.trim(), true))
}
