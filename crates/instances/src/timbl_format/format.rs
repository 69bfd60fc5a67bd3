//! The formats: their names, their detection, and row formatting.

use std::fmt::Write;

/// The value of a feature that a Sparse line leaves out: 0 as a number, but another symbol than `0`.
pub(super) const ABSENT: &str = "+0e0";

/// One of TiMBL's input formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineFormat {
    /// `a b CLASS`, separated by spaces or tabs.
    Columns,
    /// `a,b,CLASS.`, where the full stop and spaces around a field do not count.
    C45,
    /// Fields separated by single tabs. Spaces are data.
    Tabbed,
    /// As C4.5, skipping lines that start with `%` or `@`. Declared types play no part.
    Arff,
    /// `aabbCC`: fields of this many characters each.
    Compact(usize),
    /// `(1,0.5)(3,2)CLASS`, for this many features. Those left out are 0.
    Sparse(usize),
    /// `1,3,CLASS.`, for this many features. Those listed are 1, and the others 0.
    Binary(usize),
}

impl LineFormat {
    /// TiMBL's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Columns => "Columns",
            Self::C45 => "C4.5",
            Self::Tabbed => "Tabbed",
            Self::Arff => "ARFF",
            Self::Compact(_) => "Compact",
            Self::Sparse(_) => "Sparse",
            Self::Binary(_) => "Binary",
        }
    }

    /// The separator between a class and a field that is appended to its line.
    pub fn separator(self) -> &'static str {
        match self {
            Self::Columns => " ",
            Self::Tabbed => "\t",
            Self::Compact(_) => "",
            _ => ",",
        }
    }

    /// Appends a line up to its class.
    pub fn write_values<'a>(self, values: impl Iterator<Item = &'a str>, line: &mut String) {
        for (number, value) in (1..).zip(values) {
            // Writing to a string cannot fail.
            let _ = match self {
                Self::Sparse(_) if value != ABSENT => write!(line, "({number},{value})"),
                Self::Binary(_) if value == "1" => write!(line, "{number},"),
                Self::Sparse(_) | Self::Binary(_) => Ok(()),
                _ => line
                    .write_str(value)
                    .and_then(|()| line.write_str(self.separator())),
            };
        }
    }

    /// By TiMBL's rule: C4.5 unless the line has fewer commas than runs of white space.
    pub(super) fn detect(line: &str) -> Option<Self> {
        let n_commas = line.matches(',').count();
        let n_runs = line.split_ascii_whitespace().skip(1).count();
        if line
            .get(..10)
            .is_some_and(|start| start.eq_ignore_ascii_case("@relation "))
        {
            Some(Self::Arff)
        } else if n_commas < n_runs {
            Some(Self::Columns)
        } else {
            (n_commas > 0).then_some(Self::C45)
        }
    }
}
