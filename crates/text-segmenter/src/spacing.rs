//! The white space before a token.

use crate::Matching;
use crate::characters::{CLOSING_PUNCTUATION, is_line_break, is_terminator, is_unspaced};
use crate::tokens::rules::is_clitic;

/// Marks that join two words when they are written without spaces.
pub(crate) const JOINERS: [&str; 5] = ["-", "/", "\u{2010}", "\u{2011}", "_"];

/// What separates a token from the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Nothing: the tokens touch.
    None,
    /// White space within a line.
    Space,
    /// A line break, or the start of the text.
    Line,
}

impl Spacing {
    /// Classifies the white space `gap` between two tokens.
    #[inline]
    pub fn from_gap(gap: &str) -> Self {
        match gap.as_bytes() {
            [] => Self::None,
            [b' '] => Self::Space,
            _ if gap.contains(is_line_break) => Self::Line,
            _ => Self::Space,
        }
    }

    /// Returns `none`, `space` or `line`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Space => "space",
            Self::Line => "line",
        }
    }

    /// Infers the spacing before each of a sentence's `tokens` from typographic conventions, for tokens whose text is
    /// unknown. The first token gets [`Line`](Self::Line).
    pub fn infer(tokens: &[&str]) -> Vec<Self> {
        infer_spacing(tokens, &JOINERS)
    }
}

/// Like [`Spacing::infer`], but only the marks in `joiners` touch both their neighbours.
pub(crate) fn infer_spacing(tokens: &[&str], joiners: &[&str]) -> Vec<Spacing> {
    let (mut is_quoted, mut previous_attaches) = ([false; 2], false);
    let mut spacings = Vec::with_capacity(tokens.len());
    for (token_idx, token) in tokens.iter().enumerate() {
        let next = tokens.get(token_idx + 1);
        let (attaches_left, attaches_right) = match &*Matching::Normalised.apply(token) {
            "'" if next.is_some_and(|&next| is_clitic(next) || next == "t") => (true, true),
            quote @ ("\"" | "'") => {
                let is_open = &mut is_quoted[usize::from(quote == "'")];
                *is_open = !*is_open && next.is_some();
                (!*is_open, *is_open)
            }
            mark if joiners.contains(&mark) => (true, true),
            token => (is_left_attached(token), is_right_attached(token)),
        };
        spacings.push(match attaches_left || previous_attaches {
            _ if token_idx == 0 => Spacing::Line,
            true => Spacing::None,
            false => Spacing::Space,
        });
        previous_attaches = attaches_right;
    }
    spacings
}

/// Whether `token` is written directly after the previous token, as `,`, `n't` and `-like` are.
fn is_left_attached(token: &str) -> bool {
    let is_trailing = |mark| {
        is_terminator(mark) || CLOSING_PUNCTUATION.contains(&mark) || ",;:%®™،؛፣".contains(mark)
    };
    let suffix = token.strip_prefix(['-', '/']);
    token.chars().all(is_trailing)
        || token.starts_with(is_unspaced)
        || token.eq_ignore_ascii_case("n't")
        || token.strip_prefix('\'').is_some_and(is_clitic)
        || suffix.is_some_and(|suffix| suffix.starts_with(char::is_alphabetic))
}

/// Whether the next token is written directly after `token`, as after `(`, `l'` and `anti-`.
fn is_right_attached(token: &str) -> bool {
    let prefix = token.strip_suffix(['-', '/', '\'']);
    matches!(
        token,
        "(" | "[" | "{" | "¿" | "¡" | "«" | "``" | "$" | "£" | "#" | "@"
    ) || token.ends_with(is_unspaced)
        || prefix.is_some_and(|prefix| prefix.ends_with(char::is_alphanumeric))
}
