//! The fixed rules that split a word into tokens, in the style of CoNLL corpora.
//!
//! Unicode's word boundaries are the base. Hyphenated words, addresses and abbreviations are then joined, and English
//! clitics are split off.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::Matching;

/// Of English, Dutch, Spanish, German and French. None is also a common word at the end of a sentence.
const ABBREVIATIONS: &[&str] = &[
    "al", "approx", "ave", "bijv", "blvd", "bros", "bv", "bzw", "ca", "capt", "cf", "co", "col",
    "corp", "dept", "dhr", "dr", "dra", "drs", "enz", "etc", "gen", "gov", "inc", "ir", "jr", "lt",
    "ltd", "messrs", "mevr", "mlle", "mme", "mr", "mrs", "ms", "mt", "prof", "rep", "resp", "rev",
    "sen", "sgt", "sr", "sra", "srta", "st", "ud", "uds", "univ", "usw", "vgl", "viz", "vs",
];
/// Abbreviations only before a number, as in `No. 5`.
const BEFORE_NUMBERS: &[&str] = &[
    "apr", "art", "aug", "blz", "ch", "dec", "eq", "feb", "fig", "figs", "jan", "jul", "jun",
    "mar", "no", "nos", "nov", "nr", "oct", "p", "pp", "ref", "sec", "sep", "sept", "tel", "vol",
];
const CLITICS: [&str; 6] = ["s", "re", "ve", "ll", "d", "m"];
const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Appends the tokens of `word`, a range of `text` without white space.
pub(crate) fn push_tokens(
    text: &str,
    word: Range<usize>,
    matching: Matching,
    tokens: &mut Vec<Range<usize>>,
) {
    if push_simple_word(text, word.clone(), tokens) {
        return;
    }
    match matching.apply(&text[word.clone()]) {
        Cow::Owned(normal_form) => split_as_normal_form(text, word, normal_form, tokens),
        Cow::Borrowed(_) => split_word(text, word, tokens),
    }
}

/// The fast path of [`split_word`], for one run of letters or digits with simple punctuation around it. Returns
/// whether `word` has that form.
fn push_simple_word(text: &str, word: Range<usize>, tokens: &mut Vec<Range<usize>>) -> bool {
    let after_opening = text[word.clone()].trim_start_matches(['(', '[', '"']);
    let core = after_opening.trim_end_matches([')', ']', '"', ',', ';', ':', '.']);
    let closing = &after_opening[core.len()..];
    let is_word_character = |character: char| {
        character.is_ascii_alphanumeric()
            || (('\u{c0}'..'\u{250}').contains(&character) && character.is_alphabetic())
    };
    let is_simple = !core.is_empty()
        && core.chars().all(is_word_character)
        && !closing.as_bytes().windows(2).any(|pair| pair == b"..");
    if is_simple {
        let start = word.end - after_opening.len();
        let mut end = start + core.len();
        end += usize::from(closing.starts_with('.') && is_abbreviation(core, &text[end + 1..]));
        tokens.extend((word.start..start).map(|offset| offset..offset + 1));
        tokens.push(start..end);
        tokens.extend((end..word.end).map(|offset| offset..offset + 1));
    }
    is_simple
}

/// Splits `word` at the token boundaries of its `normal_form`.
fn split_as_normal_form(
    text: &str,
    word: Range<usize>,
    mut normal_form: String,
    tokens: &mut Vec<Range<usize>>,
) {
    let (normal_length, mut normal_tokens) = (normal_form.len(), Vec::new());
    // An abbreviation can depend on the first character of the next word.
    normal_form.push(' ');
    normal_form.extend(text[word.end..].trim_start().chars().next());
    split_word(&normal_form, 0..normal_length, &mut normal_tokens);
    let mut normal_ends = normal_tokens.iter().map(|token| token.end).peekable();
    let (mut start, mut end, mut normal_end) = (word.start, word.start, 0);
    for grapheme in text[word.clone()].graphemes(true) {
        end += grapheme.len();
        normal_end += Matching::Normalised.apply(grapheme).len();
        let passed_ends = std::iter::from_fn(|| normal_ends.next_if(|&next| next <= normal_end));
        if passed_ends.count() > 0 || end == word.end {
            tokens.push(std::mem::replace(&mut start, end)..end);
        }
    }
}

fn split_word(text: &str, word: Range<usize>, tokens: &mut Vec<Range<usize>>) {
    let address = find_address(&text[word.clone()])
        .map(|found| word.start + found.start..word.start + found.end);
    match address {
        Some(address) => {
            join_segments(text, word.start..address.start, tokens);
            tokens.push(address.clone());
            join_segments(text, address.end..word.end, tokens);
        }
        None => join_segments(text, word, tokens),
    }
}

/// A web or mail address, without the punctuation around it.
fn find_address(word: &str) -> Option<Range<usize>> {
    let rest = word.trim_start_matches(|mark: char| !mark.is_alphanumeric());
    let core = rest.trim_end_matches(|mark: char| !mark.is_alphanumeric() && mark != '/');
    let is_mail = core
        .split_once('@')
        .is_some_and(|(_, host)| host.contains('.'));
    let start = word.len() - rest.len();
    (core.is_ascii() && (core.contains("://") || core.starts_with("www.") || is_mail))
        .then(|| start..start + core.len())
}

fn join_segments(text: &str, word: Range<usize>, tokens: &mut Vec<Range<usize>>) {
    let segments: Vec<_> = text[word.clone()].split_word_bounds().collect();
    let segment = |segment_idx: usize| segments.get(segment_idx).copied().unwrap_or_default();
    let (mut first, mut start) = (0, word.start);
    while first < segments.len() {
        let mut next = first + 1;
        if first == 0
            && matches!(segment(first), "#" | "@")
            && segment(next).starts_with(char::is_alphabetic)
        {
            next += 1;
        } else if matches!(
            segment(first),
            "." | "-" | "!" | "?" | "`" | "'" | "*" | "="
        ) {
            next += segments[next..]
                .iter()
                .take_while(|&&other| other == segment(first))
                .count();
        }
        while is_joined(segment(next - 1), segment(next), segment(next + 1)) {
            next += 2;
        }
        let mut end = start
            + segments[first..next]
                .iter()
                .map(|segment| segment.len())
                .sum::<usize>();
        if segment(next) == "."
            && segment(next + 1) != "."
            && is_abbreviation(&text[start..end], &text[end + 1..])
        {
            (next, end) = (next + 1, end + 1);
        }
        if let Some(stem) = find_stem_length(&text[start..end]) {
            tokens.push(start..start + stem);
            start += stem;
        }
        tokens.push(start..end);
        (first, start) = (next, end);
    }
}

/// Whether `mark` joins `before` and `after` into one token, as in `well-known`, `AT&T`, `3/4` and `10:30`.
fn is_joined(before: &str, mark: &str, after: &str) -> bool {
    let test = match mark {
        "-" | "\u{2010}" | "\u{2011}" | "&" => char::is_alphanumeric,
        "/" | ":" => char::is_numeric,
        _ => return false,
    };
    before.ends_with(test) && after.starts_with(test)
}

/// Whether the full stop between `word` and `rest` belongs to the word.
pub(crate) fn is_abbreviation(word: &str, rest: &str) -> bool {
    let is_in = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_short = |part: &str| {
        (1..=2).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic)
    };
    let is_initial =
        word != "I" && word.chars().count() == 1 && word.starts_with(char::is_uppercase);
    // `MS.` and `CA.` are more likely an acronym at the end of a sentence.
    let is_acronym = word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_initial
        || (word.contains('.') && word.split('.').all(is_short))
        || (is_in(ABBREVIATIONS) && !is_acronym)
        || (is_in(BEFORE_NUMBERS) && rest.trim_start().starts_with(char::is_numeric))
}

/// The bytes before a clitic, as in `do|n't` and `Ada|'s`.
fn find_stem_length(word: &str) -> Option<usize> {
    let (stem, ending) = word.rsplit_once(APOSTROPHES)?;
    let stem = if ending.eq_ignore_ascii_case("t") {
        stem.strip_suffix(['n', 'N'])?
    } else if is_clitic(ending) {
        stem
    } else {
        return None;
    };
    Some(stem.len()).filter(|&length| length > 0)
}

/// Whether `ending` is an English clitic without its apostrophe.
pub(crate) fn is_clitic(ending: &str) -> bool {
    CLITICS
        .iter()
        .any(|clitic| clitic.eq_ignore_ascii_case(ending))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_fast_path_equals_the_general_rules(
            word in r#"[(\["]{0,2}(Dr|no|www|[a-cA-C0-2\u{c0}-\u{24f}]{1,3})[)\]",;:.]{0,3}"#,
            rest in "( 5| a)?",
        ) {
            let (text, mut fast, mut general) = (word.clone() + &rest, Vec::new(), Vec::new());
            split_word(&text, 0..word.len(), &mut general);
            push_tokens(&text, 0..word.len(), Matching::Exact, &mut fast);
            prop_assert_eq!(fast, general);
        }
    }
}
