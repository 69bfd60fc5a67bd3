//! The template language: its syntax tree, parser and printer.

pub(crate) mod names;
pub(crate) mod parser;
pub(crate) mod source;
pub(crate) mod text_form;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::limits::MAX_TEMPLATES;
use crate::template::names::Names;
use crate::template::parser::Parser;
use crate::template::source::{Atom, Input, Source, Template};
use crate::text_file::TextFile;

const MAX_FILE_BYTES: usize = 1 << 22;

const RICH_WORDS: &str = "bias\nword_0
    lower_-2\nlower_-1\nlower_0\nlower_1\nlower_2\nlower_-1 lower_0\nlower_0 lower_1
    shape_-2\nshape_-1\nshape_0\nshape_1\nshape_2\nshape_-1 shape_0 shape_1
    prefix1.lower\nprefix2.lower\nprefix3.lower\nprefix4.lower
    suffix1.lower\nsuffix2.lower\nsuffix3.lower\nsuffix4.lower\n";
const RICH_TAGS: &str = "pos_-2\npos_-1\npos_0\npos_1\npos_2\npos_-1 pos_0\npos_0 pos_1\n";

/// An ordered list of feature templates. It is parsed, displayed and serialised as template text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Window {
    names: Names,
    templates: Vec<Template>,
}

impl Window {
    /// Parses a template file. `name` is the file name for error messages.
    ///
    /// # Errors
    /// [`Error::Syntax`] for a bad line, and [`Error::File`] if it is too large or has no templates.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let file = TextFile::new(name, bytes, MAX_FILE_BYTES)?;
        let (mut names, mut templates) = (Names::default(), Vec::new());
        for (line_number, line) in file.lines() {
            let mut parser = Parser::new(line, &names);
            let add_location = |error| file.make_syntax_error(line_number, error);
            if parser.is_finished() {
                continue;
            }
            match parser.clone().parse_declaration().map_err(add_location)? {
                Some(declared) if templates.is_empty() => names.declared.push(declared),
                Some(_) => {
                    return Err(file.make_line_error(
                        line_number,
                        "name the columns before the first template",
                    ));
                }
                None if templates.len() == MAX_TEMPLATES => {
                    return Err(file.make_line_error(
                        line_number,
                        format!("there may be at most {MAX_TEMPLATES} templates"),
                    ));
                }
                None => templates.push(parser.parse_template().map_err(add_location)?),
            }
        }
        if templates.is_empty() {
            return Err(file.error("there are no templates"));
        }
        Ok(Self { names, templates })
    }

    /// Creates one template for each of `columns`, untransformed, at each offset from `-radius` to `radius`.
    ///
    /// Seven words and their seven part-of-speech tags are `Window::symmetric([0, 1], 3)`.
    pub fn symmetric(columns: impl IntoIterator<Item = usize>, radius: u8) -> Self {
        let radius = isize::from(radius);
        let templates = columns.into_iter().flat_map(|column| {
            (-radius..=radius).map(move |offset| {
                let source = Source {
                    input: Input::Column(column),
                    transforms: Vec::new(),
                    terminal_step: None,
                };
                Template {
                    atoms: vec![Atom {
                        source,
                        first: offset,
                        last: offset,
                    }],
                }
            })
        });
        Self {
            names: Names::default(),
            templates: templates.collect(),
        }
    }

    /// The usual recipe for a CRF: words and shapes within two tokens, their nearest conjunctions
    /// and affixes, and part-of-speech tags too if a corpus of `n_columns` has a second column.
    pub fn rich(n_columns: usize) -> Self {
        let text = [RICH_WORDS, if n_columns > 1 { RICH_TAGS } else { "" }].concat();
        text.parse()
            .expect("the built-in templates are well formed")
    }

    /// Keeps the templates that a corpus of `n_columns` feature columns can supply. The words always count.
    #[must_use]
    pub fn select_for_columns(mut self, n_columns: usize) -> Self {
        let is_readable = |atom: &Atom| atom.source().n_columns() <= n_columns.max(1);
        self.templates
            .retain(|template| template.atoms().iter().all(is_readable));
        self
    }

    /// The templates.
    pub fn templates(&self) -> &[Template] {
        &self.templates
    }

    /// The names of the columns.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The source of each atom in order, duplicates included.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.templates
            .iter()
            .flat_map(Template::atoms)
            .map(Atom::source)
    }

    /// The number of feature columns that a corpus must have.
    pub fn n_columns(&self) -> usize {
        self.sources().map(Source::n_columns).max().unwrap_or(0)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.names)?;
        let mut templates = self.templates.iter();
        templates.try_for_each(|template| writeln!(out, "{}", self.names.template(template)))
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_bytes("templates", text.as_bytes())
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

impl TryFrom<String> for Window {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
