//! The syntax of one cell: stacked values, disambiguation identifiers and escapes.

/// The cell of a layer that has no annotation on the row.
const NO_ANNOTATION: &str = "_";
/// The value of a feature that is not set.
const NO_VALUE: &str = "*";

/// One annotation's value in a cell.
pub(super) struct Value<'a> {
    /// `None` if the feature is not set.
    pub(super) text: Option<String>,
    /// What stands in the brackets of `PER[1]`.
    pub(super) id: Option<&'a str>,
}

/// The values in `cell`, which `|` separates.
pub(super) fn parse_values(cell: &str) -> Vec<Value<'_>> {
    if cell == NO_ANNOTATION || cell.is_empty() {
        return Vec::new();
    }
    let (mut values, mut start, mut bracket) = (Vec::new(), 0, None);
    let mut is_escaped = false;
    for (index, byte) in cell.bytes().enumerate() {
        match byte {
            b'[' if !is_escaped => bracket = Some(index - start),
            b'|' if !is_escaped => {
                values.push(parse_value(&cell[start..index], bracket.take()));
                start = index + 1;
            }
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    values.push(parse_value(&cell[start..], bracket));
    values
}

/// `bracket` is the index of the last `[` that is not escaped.
fn parse_value(value: &str, bracket: Option<usize>) -> Value<'_> {
    let split = bracket
        .and_then(|index| Some((&value[..index], Some(value[index + 1..].strip_suffix(']')?))));
    let (text, id) = split.unwrap_or((value, None));
    Value {
        text: (![NO_VALUE, NO_ANNOTATION, ""].contains(&text)).then(|| unescape(text)),
        id,
    }
}

pub(super) fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(character) = characters.next() {
        let escaped =
            characters.next_if(|next| character == '\\' && "\\[]|_-;*tnrfb".contains(*next));
        plain.push(match escaped {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\u{c}',
            Some('b') => '\u{8}',
            other => other.unwrap_or(character),
        });
    }
    plain
}
