//! Formatting of type names and numbers.

pub(crate) fn format_type_name(kind: &str) -> &str {
    if kind.is_empty() { "(unnamed)" } else { kind }
}

pub(crate) fn format_percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

pub(crate) fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
