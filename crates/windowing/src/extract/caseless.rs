//! Sentences that are all in lower case or all in capitals, in which case says nothing about a word.

use instances::{Symbol, UNKNOWN};
use iob_io::{Corpus, Sentence};

use crate::extract::Tracker;
use crate::symbols::track::Track;
use crate::template::source::{Input, Source, TerminalStep, Transform};

/// The value of a source that depends on case, at a word of a caseless sentence.
pub(crate) const CASELESS_NAME: &str = "<caseless>";

/// A sentence with fewer words is often in one case for another reason, as a lone acronym is.
const MIN_WORD_COUNT: usize = 3;

/// Training has a caseless copy of one in this many sentences.
const SENTENCES_PER_COPY: usize = 4;

impl Source {
    /// Whether its value can change when the tokens change their case.
    pub(crate) fn depends_on_case(&self) -> bool {
        self.parts().any(|part| {
            let is_decisive =
                |step: &&Transform| !matches!(step, Transform::Prefix(_) | Transform::Suffix(_));
            let ignores_case = match part.transforms.iter().find(is_decisive) {
                Some(step) => {
                    matches!(step, Transform::Lower | Transform::Length | Transform::Bias)
                }
                None => part.terminal_step == Some(TerminalStep::Lexicon),
            };
            part.input == Input::Column(0) && !ignores_case
        })
    }
}

impl Tracker {
    /// Replaces the case-dependent values of the tokens that are `is_caseless`, which may be empty.
    pub(crate) fn mask_case(&self, tracks: &mut [Track], is_caseless: &[bool]) {
        let sources = self.sources().iter().zip(tracks).enumerate();
        for (source_idx, (source, track)) in sources.filter(|_| !is_caseless.is_empty()) {
            if source.depends_on_case() {
                let symbol: Option<Symbol> = self.table(source_idx).get(CASELESS_NAME);
                track.mask_tokens(is_caseless, symbol.unwrap_or(UNKNOWN));
            }
        }
    }
}

/// For each token, whether it is a word of a caseless sentence. Empty if there is no such sentence.
pub(crate) fn find_caseless_tokens(corpus: &Corpus) -> Vec<bool> {
    let mut is_caseless = Vec::new();
    for sentence in corpus
        .sentences()
        .filter(|&sentence| is_caseless_sentence(sentence))
    {
        is_caseless.resize(corpus.n_tokens(), false);
        for (token_idx, word) in sentence.token_range().zip(sentence.column(0)) {
            is_caseless[token_idx] = is_cased_word(word);
        }
    }
    is_caseless
}

/// The indices of the sentences that training reads a second time, as if they were caseless.
pub(crate) fn list_copied_sentences(corpus: &Corpus) -> Vec<usize> {
    let is_eligible =
        |&idx: &usize| !has_one_case(corpus.sentence(idx)) && has_cased_words(corpus.sentence(idx));
    let eligible = (0..corpus.n_sentences()).filter(is_eligible);
    eligible.step_by(SENTENCES_PER_COPY).collect()
}

/// Whether `word` is masked in a [caseless sentence](crate::Encoder::with_caseless_sentences): it has a letter with a
/// case, and no digit. The shape of a code such as `B12` is worth keeping.
pub fn is_cased_word(word: &str) -> bool {
    word.contains(|one: char| one.is_uppercase() || is_lower_case(one))
        && !word.contains(char::is_numeric)
}

/// Whether `sentence` is all in lower case or all in capitals, and has at least three words that could show a case.
pub fn is_caseless_sentence(sentence: Sentence<'_>) -> bool {
    has_one_case(sentence) && has_cased_words(sentence)
}

fn has_one_case(sentence: Sentence<'_>) -> bool {
    let mut words = sentence.column(0);
    !words.clone().any(|word| word.contains(char::is_uppercase))
        || !words.any(|word| word.contains(is_lower_case))
}

/// Whether there are enough words, and most are in a script with case.
fn has_cased_words(sentence: Sentence<'_>) -> bool {
    let count = |accepts: fn(&str) -> bool| sentence.column(0).filter(|word| accepts(word)).count();
    let cased_count = count(is_cased_word);
    cased_count >= MIN_WORD_COUNT
        && 2 * cased_count > count(|word| word.contains(char::is_alphabetic))
}

/// Text in capitals keeps the excepted letters.
fn is_lower_case(character: char) -> bool {
    character.is_lowercase() && !matches!(character, 'ª' | 'º' | 'ß' | 'µ')
}
