//! A recursive-descent parser for one line of templates or rules.

use std::ops::RangeInclusive;

use crate::error::SyntaxError;
use crate::limits::{MAX_ATOMS, MAX_OFFSET};
use crate::symbols::PADDING_NAME;
use crate::template::names::{LABEL, Names};
use crate::template::source::{Atom, Input, Source, Template, TerminalStep, Transform};
use crate::text_file::format_excerpt;

/// The maximum product of the range and set sizes of a template's atoms.
const MAX_VALUES: usize = 4096;
const MAX_TRANSFORMS: usize = 8;
const MAX_CHARACTERS: usize = 64;
const MAX_NAMES: usize = 256;

/// Parses one line of templates or rules from left to right. Errors carry their column.
#[derive(Clone, Debug)]
pub struct Parser<'a> {
    line: &'a str,
    rest: &'a str,
    names: &'a Names,
}

enum Step {
    Transform(Transform),
    TerminalStep(TerminalStep),
}

impl<'a> Parser<'a> {
    /// Starts at the beginning of `line`.
    pub fn new(line: &'a str, names: &'a Names) -> Self {
        Self {
            line,
            rest: line,
            names,
        }
    }

    /// Skips whitespace and parses an atom. It stops before the `=` of `atom=value`.
    ///
    /// # Errors
    /// If the atom is malformed or exceeds a limit.
    pub fn atom(&mut self) -> Result<Atom, SyntaxError> {
        let source = self.source()?;
        self.parse_offsets(source)
    }

    /// Reads a value as [`Value`](crate::Value) prints it; `None` is padding.
    ///
    /// # Errors
    /// If no value starts at the current position, or its quotes or escapes are malformed.
    pub fn value(&mut self) -> Result<Option<String>, SyntaxError> {
        let start = self.clone();
        if !self.take("\"") {
            return match self.take_while(|character| !character.is_whitespace()) {
                "" => Err(self.error("expected a value; write \"\" for an empty one")),
                PADDING_NAME => Ok(None),
                text => Ok(Some(text.to_owned())),
            };
        }
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|character| !matches!(character, '"' | '\\')));
            if self.take("\"") {
                return self.expect_whitespace().map(|()| Some(text));
            } else if self.rest.is_empty() {
                return Err(start.error("this quote is never closed"));
            }
            text.push(self.parse_escape()?);
        }
    }

    /// Skips whitespace, consumes `text` if it comes next, and returns whether it did.
    pub fn eat(&mut self, text: &str) -> bool {
        self.skip_whitespace();
        self.take(text)
    }

    /// Skips whitespace and consumes `text`.
    ///
    /// # Errors
    /// If something else comes next.
    pub fn expect(&mut self, text: &str) -> Result<(), SyntaxError> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.make_expected_error(&format!("`{text}`")))
        }
    }

    /// Skips whitespace, and returns whether the rest of the line is empty or a comment.
    pub fn is_finished(&mut self) -> bool {
        self.skip_whitespace();
        self.rest.is_empty() || self.rest.starts_with('#')
    }

    /// Checks that nothing but a comment is left.
    ///
    /// # Errors
    /// If any other text remains.
    pub fn finish(&mut self) -> Result<(), SyntaxError> {
        if self.is_finished() {
            Ok(())
        } else {
            Err(self.make_expected_error("the end of the line"))
        }
    }

    /// The unparsed suffix of the line.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Creates an error at the current position. Clone the parser to save a position for a later error.
    pub fn error(&self, cause: impl Into<String>) -> SyntaxError {
        let read = &self.line[..self.line.len() - self.rest.len()];
        SyntaxError {
            column: read.chars().count() + 1,
            cause: cause.into(),
        }
    }

    /// Parses the rest of the line as a template, which may end in `=> ne`.
    pub(crate) fn parse_template(&mut self) -> Result<Template, SyntaxError> {
        let (mut atoms, mut n_values) = (Vec::new(), 1);
        while atoms.is_empty() || !(self.is_finished() || self.rest.starts_with("=>")) {
            let start = self.clone();
            let atom = self.atom()?;
            n_values *= atom.max_values();
            atoms.push(atom);
            if atoms.len() > MAX_ATOMS {
                return Err(start.error(format!("a template may have at most {MAX_ATOMS} atoms")));
            } else if n_values > MAX_VALUES {
                return Err(start.error(format!(
                    "the ranges and sets up to this one could give a token {n_values} values; the limit is {MAX_VALUES}"
                )));
            } else if self.rest.starts_with('=') && !self.rest.starts_with("=>") {
                return Err(self.error("a template has no values; they belong in rules"));
            } else if !self.rest.starts_with("=>") {
                self.expect_whitespace()?;
            }
        }
        if self.eat("=>") {
            self.expect(LABEL)?;
        }
        self.finish().map(|()| Template { atoms })
    }

    /// Parses the line as `name = columnN`. Returns `None` if it does not start with `name =`.
    pub(crate) fn parse_declaration(mut self) -> Result<Option<(String, usize)>, SyntaxError> {
        self.skip_whitespace();
        let start = self.clone();
        let name = self.take_name();
        if name.is_empty() || self.eat("=>") || !self.eat("=") {
            return Ok(None);
        }
        let is_built_in = ["word", LABEL].contains(&name) || name.starts_with("column");
        if is_built_in || !matches!(start.clone().parse_step(false), Ok(None)) {
            return Err(start.error(format!("`{name}` is built in, so it cannot name a column")));
        } else if self.names.declared.iter().any(|(other, _)| other == name) {
            return Err(start.error(format!("`{}` already names a column", format_excerpt(name))));
        } else if self.names.declared.len() == MAX_NAMES {
            return Err(start.error(format!("there may be at most {MAX_NAMES} column names")));
        }
        self.skip_whitespace();
        let start = self.clone();
        let Some(Input::Column(column)) = self.names.resolve_input(self.take_name()) else {
            return Err(start.make_expected_error("a column such as `column3`"));
        };
        self.finish().map(|()| Some((name.to_owned(), column)))
    }

    pub(crate) fn source(&mut self) -> Result<Source, SyntaxError> {
        self.parse_steps(false)
    }

    fn parse_steps(&mut self, is_inner: bool) -> Result<Source, SyntaxError> {
        self.skip_whitespace();
        let mut source = Source {
            input: Input::Column(0),
            transforms: Vec::new(),
            terminal_step: None,
        };
        let mut is_first = true;
        while is_first || self.take(".") {
            let start = self.clone();
            if source.terminal_step.is_some() {
                return Err(start.error("the step before this one must be the last"));
            }
            match self.parse_step(is_inner)? {
                Some(Step::Transform(_)) if source.transforms.len() == MAX_TRANSFORMS => {
                    return Err(start.error(format!(
                        "a source may have at most {MAX_TRANSFORMS} transforms"
                    )));
                }
                Some(Step::Transform(transform)) => source.transforms.push(transform),
                Some(Step::TerminalStep(terminal_step)) => {
                    source.terminal_step = Some(terminal_step)
                }
                None => source.input = self.parse_input(start, is_first)?,
            }
            is_first = false;
        }
        Ok(source)
    }

    /// Resolves the name at `start`, which is not a step name, to a column.
    fn parse_input(&self, start: Self, is_first: bool) -> Result<Input, SyntaxError> {
        let name = start.clone().take_name();
        match self.names.resolve_input(name) {
            Some(input) if is_first => Ok(input),
            Some(_) => Err(start.error("a column must come first in its source")),
            None if name.is_empty() => Err(start.make_expected_error("a source such as `word` or `suffix3`")),
            None => Err(start.error(format!(
                "`{}` is not a column or a step; the steps are lower, prefixN, suffixN, shape, fullshape, length, \
                 capitalised, cluster(NAME), vectorclass, bias, captype, ngramsN, lexicon, entities, gazetteer(NAME), \
                 elsewhere(ATOM) and usual(ATOM)",
                format_excerpt(name)
            ))),
        }
    }

    /// Consumes a name. Returns `None` if it is not a step name.
    fn parse_step(&mut self, is_inner: bool) -> Result<Option<Step>, SyntaxError> {
        let start = self.clone();
        let name = self.take_name();
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let size = || {
            let size = name[stem.len()..]
                .parse()
                .ok()
                .filter(|n| (1..=MAX_CHARACTERS).contains(n));
            size.ok_or_else(|| {
                start.error(format!(
                    "`{stem}` needs a length from 1 to {MAX_CHARACTERS}, as in `{stem}3`"
                ))
            })
        };
        Ok(Some(match name {
            "lower" => Step::Transform(Transform::Lower),
            _ if stem == "prefix" => Step::Transform(Transform::Prefix(size()?)),
            _ if stem == "suffix" => Step::Transform(Transform::Suffix(size()?)),
            "shape" => Step::Transform(Transform::Shape),
            "fullshape" => Step::Transform(Transform::FullShape),
            "length" => Step::Transform(Transform::Length),
            "capitalised" => Step::Transform(Transform::Capitalised),
            "cluster" => Step::Transform(Transform::Cluster(self.parse_resource_name()?)),
            "vectorclass" => Step::Transform(Transform::VectorClass),
            "bias" => Step::Transform(Transform::Bias),
            "captype" => Step::TerminalStep(TerminalStep::Captype),
            _ if stem == "ngrams" => Step::TerminalStep(TerminalStep::Ngrams(size()?)),
            "lexicon" => Step::TerminalStep(TerminalStep::Lexicon),
            "entities" => Step::TerminalStep(TerminalStep::Entities),
            "gazetteer" => Step::TerminalStep(TerminalStep::Gazetteer(self.parse_resource_name()?)),
            "elsewhere" | "usual" if is_inner => {
                return Err(start.error("`elsewhere` and `usual` cannot be nested"));
            }
            "elsewhere" => Step::TerminalStep(TerminalStep::Elsewhere(self.parse_inner_atom()?)),
            "usual" => Step::TerminalStep(TerminalStep::Usual(self.parse_inner_atom()?)),
            _ => return Ok(None),
        }))
    }

    fn parse_resource_name(&mut self) -> Result<String, SyntaxError> {
        self.expect("(")?;
        self.skip_whitespace();
        let name =
            self.take_while(|character| character.is_alphanumeric() || "-_.".contains(character));
        if name.is_empty() {
            return Err(self.make_expected_error("a name of letters, digits, `-`, `_` and `.`"));
        }
        self.expect(")").map(|()| name.to_owned())
    }

    fn parse_inner_atom(&mut self) -> Result<Box<Atom>, SyntaxError> {
        self.expect("(")?;
        let start = self.clone();
        let source = self.parse_steps(true)?;
        let atom = self.parse_offsets(source)?;
        if !atom.is_single() {
            return Err(
                start.error("the atom in brackets must have one value, not a range or a set")
            );
        }
        self.expect(")").map(|()| Box::new(atom))
    }

    fn parse_offsets(&mut self, source: Source) -> Result<Atom, SyntaxError> {
        let offsets = if self.take("_") {
            self.parse_offset().map(|offset| offset..=offset)?
        } else if self.take(":") {
            self.parse_range()?
        } else {
            0..=0
        };
        let (first, last) = offsets.into_inner();
        Ok(Atom {
            source,
            first,
            last,
        })
    }

    fn parse_range(&mut self) -> Result<RangeInclusive<isize>, SyntaxError> {
        let start = self.clone();
        let mut offset_after = |delimiter| {
            self.expect(delimiter)?;
            self.skip_whitespace();
            self.parse_offset()
        };
        let (first, last) = (offset_after("[")?, offset_after(",")?);
        if first > last {
            return Err(start.error(format!("the range runs backwards; write [{last},{first}]")));
        }
        self.expect("]").map(|()| first..=last)
    }

    fn parse_offset(&mut self) -> Result<isize, SyntaxError> {
        let start = self.clone();
        let number =
            self.take_while(|character| character.is_ascii_digit() || "+-".contains(character));
        let offset = number
            .parse()
            .ok()
            .filter(|offset| (-MAX_OFFSET..=MAX_OFFSET).contains(offset));
        offset.ok_or_else(|| {
            start.make_expected_error(&format!("an offset from -{MAX_OFFSET} to {MAX_OFFSET}"))
        })
    }

    fn parse_escape(&mut self) -> Result<char, SyntaxError> {
        let start = self.clone();
        let character = if self.take("\\\"") {
            Some('"')
        } else if self.take("\\\\") {
            Some('\\')
        } else if self.take("\\u{") {
            let code = u32::from_str_radix(self.take_while(|digit| digit.is_ascii_hexdigit()), 16);
            code.ok()
                .and_then(char::from_u32)
                .filter(|_| self.take("}"))
        } else {
            None
        };
        character.ok_or_else(|| start.error(r#"the escapes are \", \\ and \u{HEX}"#))
    }

    fn expect_whitespace(&self) -> Result<(), SyntaxError> {
        match self.rest.chars().next() {
            Some(next) if next != '#' && !next.is_whitespace() => {
                Err(self.make_expected_error("a space"))
            }
            _ => Ok(()),
        }
    }

    fn make_expected_error(&self, expected: &str) -> SyntaxError {
        self.error(match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {expected}, found `{}`", format_excerpt(found)),
            None => format!("expected {expected}, but the line ends"),
        })
    }

    fn take_name(&mut self) -> &'a str {
        self.take_while(char::is_alphanumeric)
    }

    fn skip_whitespace(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn take(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let length = self
            .rest
            .find(|character| !predicate(character))
            .unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}
