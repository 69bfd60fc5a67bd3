//! Floating-point formats of C's `printf`.

/// `%#.Ng`: `n_digits` significant digits, including trailing zeros.
pub fn format_significant(value: f64, n_digits: usize) -> String {
    let scientific = format!("{value:.*e}", n_digits - 1);
    let parts = scientific
        .split_once('e')
        .and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?)));
    let Some((mantissa, exponent)) = parts else {
        return scientific.to_lowercase();
    };
    match usize::try_from(n_digits as i32 - 1 - exponent) {
        Ok(0) => format!("{value:.0}."),
        Ok(n_decimals) if exponent >= -4 => format!("{value:.n_decimals$}"),
        _ => format!("{mantissa}e{exponent:+03}"),
    }
}

/// `%.Ng`: at most `n_digits` significant digits.
pub fn format_trimmed(value: f64, n_digits: usize) -> String {
    let text = format_significant(value, n_digits);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    format!(
        "{}{exponent}",
        mantissa.trim_end_matches('0').trim_end_matches('.')
    )
}
