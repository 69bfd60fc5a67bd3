//! Column names, and printing with them.

use std::fmt::{self, Write};

use crate::symbols::PADDING_NAME;
use crate::template::source::{Atom, Input, Source, Template, TerminalStep};

const BUILT_IN: [&str; 3] = ["word", "pos", "chunk"];
pub(crate) const LABEL: &str = "ne";
const SPACING: &str = "spacing";

/// The names of columns: those that a template file declares, then `word`, `pos`, `chunk` and
/// `column3` onwards. It prints as its declarations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub(crate) declared: Vec<(String, usize)>,
}

impl Names {
    /// Formats `atom` so that a [`Parser`](crate::Parser) with these names parses it back.
    pub fn atom(&self, atom: &Atom) -> String {
        let (source, first, last) = (self.source(&atom.source), atom.first, atom.last);
        if first == last {
            format!("{source}_{first}")
        } else {
            format!("{source}:[{first},{last}]")
        }
    }

    /// Formats `template` as one line.
    pub fn template(&self, template: &Template) -> String {
        Vec::from_iter(template.atoms().iter().map(|atom| self.atom(atom))).join(" ")
    }

    pub(crate) fn source(&self, source: &Source) -> String {
        let mut steps = Vec::from_iter(source.transforms.iter().map(ToString::to_string));
        steps.extend(
            source
                .terminal_step
                .as_ref()
                .map(|terminal_step| match terminal_step {
                    TerminalStep::Captype => "captype".to_owned(),
                    TerminalStep::Ngrams(n) => format!("ngrams{n}"),
                    TerminalStep::Lexicon => "lexicon".to_owned(),
                    TerminalStep::Entities => "entities".to_owned(),
                    TerminalStep::Gazetteer(name) => format!("gazetteer({name})"),
                    TerminalStep::Elsewhere(atom) => format!("elsewhere({})", self.atom(atom)),
                    TerminalStep::Usual(atom) => format!("usual({})", self.atom(atom)),
                }),
        );
        match source.input {
            Input::Column(0) if !steps.is_empty() => {}
            Input::Column(column) => steps.insert(0, self.format_column(column)),
            Input::Label => steps.insert(0, LABEL.to_owned()),
            Input::Spacing => steps.insert(0, SPACING.to_owned()),
        }
        steps.join(".")
    }

    pub(crate) fn resolve_input(&self, name: &str) -> Option<Input> {
        if name == LABEL {
            return Some(Input::Label);
        }
        let declared = self.declared.iter().find(|(other, _)| other == name);
        let column = declared.map(|&(_, column)| column);
        let column = column.or_else(|| BUILT_IN.iter().position(|&other| other == name));
        column
            .or_else(|| name.strip_prefix("column")?.parse().ok())
            .map(Input::Column)
            .or((name == SPACING).then_some(Input::Spacing))
    }

    fn format_column(&self, column: usize) -> String {
        let declared = self.declared.iter().map(|(name, _)| name.as_str());
        let mut names = declared.chain(BUILT_IN);
        let name = names.find(|name| self.resolve_input(name) == Some(Input::Column(column)));
        name.map_or_else(|| format!("column{column}"), str::to_owned)
    }
}

impl fmt::Display for Names {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut declared = self.declared.iter();
        declared.try_for_each(|(name, column)| writeln!(out, "{name} = column{column}"))
    }
}

/// Prints the value in `atom=value` so that [`Parser::value`](crate::Parser::value) reads it back.
///
/// `None` is padding, `<pad>`. Text is quoted if it is empty, equals `<pad>`, or contains a space, a quote, `#`
/// or an invisible character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'a>(pub Option<&'a str>);

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(text) = self.0 else {
            return out.write_str(PADDING_NAME);
        };
        let needs_quotes =
            |character| matches!(character, ' ' | '"' | '#') || is_invisible(character);
        if !(text.is_empty() || text == PADDING_NAME || text.contains(needs_quotes)) {
            return out.write_str(text);
        }
        out.write_char('"')?;
        for character in text.chars() {
            match character {
                '"' | '\\' => write!(out, "\\{character}")?,
                _ if is_invisible(character) => write!(out, "{}", character.escape_unicode())?,
                _ => out.write_char(character)?,
            }
        }
        out.write_char('"')
    }
}

fn is_invisible(character: char) -> bool {
    let is_format = matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    );
    character != ' ' && (is_format || character.is_control() || character.is_whitespace())
}
