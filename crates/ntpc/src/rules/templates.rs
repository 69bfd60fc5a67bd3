//! Template files.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use windowing::{MAX_ATOMS, MAX_TEMPLATES, Names, Parser, Source, SyntaxError};

use crate::error::Error;
use crate::rules::mode::Mode;
use crate::rules::operand::{Operand, OperandSet};
use crate::rules::text_file::{TextFile, impl_string_conversions};

/// The maximum number of candidate rules that one template generates at one error.
pub(crate) const MAX_CANDIDATES_PER_ERROR: usize = 4096;

/// The templates from which candidate rules are generated. They are parsed, displayed and serialised as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Templates {
    pub(crate) names: Names,
    pub(crate) templates: Vec<Vec<Operand>>,
}

impl Templates {
    /// Parses a template file for rules of `mode`. `name` is the file name for error messages.
    ///
    /// # Errors
    /// [`windowing::Error::Syntax`] for a bad line or too many templates or sources, `File` if it
    /// has no templates, and [`Error::Corpus`] if it is too large or not text.
    pub fn from_bytes(name: &str, bytes: &[u8], mode: Mode) -> Result<Self, Error> {
        let file = TextFile::new(name, bytes)?;
        file.check_length(0, MAX_TEMPLATES, "templates")?;
        let (names, mut templates, mut operand_set) = (
            file.parse_column_names()?,
            Vec::new(),
            OperandSet::default(),
        );
        file.read_lines(&names, |parser| {
            let start = parser.clone();
            let template = parse_template(parser, mode)?;
            template
                .iter()
                .for_each(|operand| _ = operand_set.intern(operand));
            if !templates.contains(&template) {
                templates.push(template);
            }
            operand_set.check_size(&start)
        })?;
        if templates.is_empty() {
            return Err(file.error("there are no templates"));
        }
        Ok(Self { names, templates })
    }

    /// Returns the built-in templates for `mode` that read at most `n_columns` columns. They need no word lists.
    pub fn built_in(mode: Mode, n_columns: usize) -> Self {
        let mut templates = Self::built_in_with_word_lists(mode, n_columns);
        templates.retain_sources(|source| !source.reads_training());
        templates
    }

    /// As [`built_in`](Self::built_in), with the templates that read `lexicon` or `entities` too. Their
    /// rules [need the training corpus](crate::Rules::needs_training) when they are compiled.
    pub fn built_in_with_word_lists(mode: Mode, n_columns: usize) -> Self {
        let text = match mode {
            Mode::Tokens => include_str!("../../templates/tokens.txt"),
            Mode::Spans => include_str!("../../templates/spans.txt"),
        };
        let mut all: Self = text
            .parse()
            .expect("the built-in templates are well formed");
        all.retain_sources(|source| source.n_columns() <= n_columns.max(1));
        all
    }

    /// Adds the built-in templates for `mode` that read `vectorclass`.
    pub(crate) fn add_vector_templates(&mut self, mode: Mode) {
        let text = match mode {
            Mode::Tokens => include_str!("../../templates/tokens-vectors.txt"),
            Mode::Spans => include_str!("../../templates/spans-vectors.txt"),
        };
        let added: Self = text
            .parse()
            .expect("the built-in templates are well formed");
        self.templates.extend(added.templates);
    }

    /// Keeps the templates whose sources all satisfy `predicate`.
    fn retain_sources(&mut self, predicate: impl Fn(&Source) -> bool) {
        self.templates
            .retain(|template| template.iter().filter_map(Operand::source).all(&predicate));
    }
}

fn parse_template(parser: &mut Parser<'_>, mode: Mode) -> Result<Vec<Operand>, SyntaxError> {
    let (mut operand_set, mut n_candidates) = (Vec::new(), 1);
    while operand_set.is_empty() || !(parser.is_finished() || parser.rest().starts_with("=>")) {
        let start = parser.clone();
        let operand = Operand::parse(parser, mode)?;
        if let Operand::Atom(_, atom) = &operand {
            n_candidates *= atom.offsets().count();
        }
        operand_set.push(operand);
        let rest = parser.rest();
        let is_separated = rest.is_empty()
            || rest.starts_with("=>")
            || rest.starts_with(|next: char| next == '#' || next.is_whitespace());
        if operand_set.len() > MAX_ATOMS {
            return Err(start.error(format!("a template may have at most {MAX_ATOMS} atoms")));
        } else if n_candidates > MAX_CANDIDATES_PER_ERROR {
            return Err(start.error(format!("the ranges up to this one multiply to {n_candidates} offset combinations; the limit is {MAX_CANDIDATES_PER_ERROR}")));
        } else if !is_separated && rest.starts_with('=') {
            return Err(parser.error("a template has no values; they belong in rules"));
        } else if !is_separated {
            return Err(parser.error("expected a space"));
        }
    }
    if parser.eat("=>") {
        parser.expect("ne")?;
    }
    Ok(operand_set)
}

impl fmt::Display for Templates {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.names)?;
        self.templates.iter().try_for_each(|template| {
            let operand_set = template.iter().map(|operand| operand.format(&self.names));
            writeln!(out, "{}", Vec::from_iter(operand_set).join(" "))
        })
    }
}

impl FromStr for Templates {
    type Err = Error;

    /// Accepts the operands of both modes.
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_bytes("templates", text.as_bytes(), Mode::Spans)
    }
}

impl_string_conversions!(Templates);
