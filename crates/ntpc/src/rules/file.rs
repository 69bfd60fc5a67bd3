//! Reading and writing the text of a rule file.

use std::fmt;
use std::str::FromStr;

use iob_io::Scheme;
use windowing::{MAX_ATOMS, Matching, Parser, SyntaxError};

use crate::error::Error;
use crate::labels::is_valid_label;
use crate::limits::MAX_RULES;
use crate::rules::mode::Mode;
use crate::rules::operand::Operand;
use crate::rules::text_file::{TextFile, impl_string_conversions};
use crate::rules::{Action, Counts, Move, Rules};

const PLAIN: &str = "plain";
/// For each header line in order: its keyword, and its expected form for error messages.
const HEADER: [(&str, &str); 3] = [
    ("ntpc-rules", "`ntpc-rules 2` or `ntpc-rules 1`"),
    ("mode", "`mode tokens` or `mode spans`"),
    ("scheme", "a line such as `scheme IOB2` or `scheme plain`"),
];

impl Rules {
    /// Parses a rule file. `name` is the file name for error messages.
    ///
    /// # Errors
    /// [`windowing::Error::Syntax`] for a bad line, another format version or too many rules or
    /// sources, `File` if it ends within its header, and [`Error::Corpus`] if it is too large or not text.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let file = TextFile::new(name, bytes)?;
        file.check_length(HEADER.len(), MAX_RULES, "rules")?;
        let names = file.parse_column_names()?;
        let mut rules = Self::new(Mode::Tokens, None, names.clone());
        let mut header = HEADER.into_iter();
        file.read_lines(&names, |parser| match header.next() {
            Some((keyword, _)) if parser.eat(keyword) => rules.read_setting(keyword, parser),
            Some((_, form)) => Err(parser.error(format!("expected {form}"))),
            None => {
                let start = parser.clone();
                rules.read_rule(parser)?;
                rules.operand_set.check_size(&start)
            }
        })?;
        match header.next() {
            Some((_, form)) => Err(file.error(format!("expected {form}, but the file ends"))),
            None => Ok(rules),
        }
    }

    fn read_setting(&mut self, keyword: &str, parser: &mut Parser<'_>) -> Result<(), SyntaxError> {
        parser.is_finished();
        let start = parser.clone();
        let value = parser.value()?.unwrap_or_default();
        match keyword {
            "mode" => {
                self.mode = value
                    .parse()
                    .map_err(|error: Error| start.error(error.to_string()))?
            }
            "scheme" if value.eq_ignore_ascii_case(PLAIN) => self.scheme = None,
            "scheme" => {
                self.scheme = Some(
                    value
                        .parse()
                        .map_err(|error| start.error(format!("{error}, or {PLAIN}")))?,
                )
            }
            _ if value == "1" => self.matching = Matching::Exact,
            _ if value == "2" => self.matching = Matching::Normalised,
            _ => return Err(start.error("this program reads only versions 1 and 2 of the format")),
        }
        Ok(())
    }

    fn read_rule(&mut self, parser: &mut Parser<'_>) -> Result<(), SyntaxError> {
        let mut conditions = Vec::new();
        while !parser.eat("=>") {
            if parser.is_finished() {
                return Err(parser.error("expected `=>` and a change; a rule stands on one line"));
            } else if conditions.len() == MAX_ATOMS {
                return Err(parser.error(format!("a rule may have at most {MAX_ATOMS} atoms")));
            }
            let operand = Operand::parse(parser, self.mode)?;
            if !parser.rest().starts_with('=') {
                return Err(parser.error("expected `=` and a value right after the atom"));
            }
            parser.expect("=")?;
            let value = if operand.source().is_some_and(|source| source.is_label()) {
                parse_label(parser, self.scheme)?
            } else {
                parser.value()?
            };
            conditions.push((operand, value));
        }
        if conditions.is_empty() {
            return Err(parser.error("expected a condition before `=>`; a rule stands on one line"));
        }
        let action = self.read_action(parser)?;
        let mut counts = None;
        if parser.eat("corrections=") {
            let corrections = parse_count(parser)?;
            parser.expect("errors=")?;
            counts = Some(Counts {
                corrections,
                errors: parse_count(parser)?,
            });
        }
        self.push(
            conditions
                .iter()
                .map(|(operand, value)| (operand, value.clone())),
            action,
            counts,
        );
        Ok(())
    }

    fn read_action(&self, parser: &mut Parser<'_>) -> Result<Action<String>, SyntaxError> {
        let can_move = self.mode == Mode::Spans && self.scheme.is_some();
        if let Some(&(shift, _)) = Move::ALL
            .iter()
            .find(|(_, name)| can_move && parser.eat(name))
        {
            return Ok(Action::Move(shift));
        }
        let keyword = self.mode.get_action_keyword();
        if !parser.eat(&format!("{keyword}=")) {
            let moves = if can_move {
                ", or a move from `start-3` to `end+3`"
            } else {
                ""
            };
            return Err(parser.error(format!("expected `{keyword}=` and a value{moves}")));
        }
        let start = parser.clone();
        let name = parse_label(parser, self.scheme.filter(|_| self.mode == Mode::Tokens))?;
        // A label with a line break or surrounding whitespace cannot be written to a column file.
        let is_writable = |name: &String| {
            name.trim() == name
                && !name.contains(['\n', '\r', '\t'])
                && (can_move || !name.is_empty())
        };
        let name = name
            .filter(is_writable)
            .ok_or_else(|| start.error("this cannot be a label"))?;
        if self.looks_prefixed(&name) && !start.rest().starts_with('"') {
            return Err(
                start.error("a type has no prefix: write `PER`, not `B-PER`, or put it in quotes")
            );
        }
        Ok(Action::Set(name))
    }
}

fn parse_label(
    parser: &mut Parser<'_>,
    scheme: Option<Scheme>,
) -> Result<Option<String>, SyntaxError> {
    let start = parser.clone();
    match (parser.value()?, scheme) {
        (Some(label), Some(name)) if !is_valid_label(&label, scheme) => {
            let prefixes = Vec::from_iter(
                name.prefixes()
                    .iter()
                    .map(|prefix| format!("{}-", prefix.letter())),
            );
            Err(start.error(format!(
                "a label of {name} is the letter O, or starts with {}",
                prefixes.join(" or ")
            )))
        }
        (label, _) => Ok(label),
    }
}

fn parse_count(parser: &mut Parser<'_>) -> Result<u32, SyntaxError> {
    let start = parser.clone();
    let number = parser.value()?.and_then(|digits| digits.parse().ok());
    number.ok_or_else(|| start.error("expected a whole number"))
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = self.scheme.map_or(PLAIN, Scheme::name);
        let version = match self.matching {
            Matching::Exact => 1,
            Matching::Normalised => 2,
        };
        writeln!(
            out,
            "ntpc-rules {version}\nmode {}\nscheme {scheme}",
            self.mode
        )?;
        if self.needs_training() {
            writeln!(
                out,
                "# These rules read `lexicon` or `entities`, so they need their training corpus."
            )?;
        }
        writeln!(out, "{}", self.names)?;
        self.iter().try_for_each(|rule| match rule.counts() {
            Some(Counts {
                corrections,
                errors,
            }) => writeln!(out, "{rule}  corrections={corrections} errors={errors}"),
            None => writeln!(out, "{rule}"),
        })
    }
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_bytes("rules", text.as_bytes())
    }
}

impl_string_conversions!(Rules);
