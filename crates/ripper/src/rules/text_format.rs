//! The text format of saved rules, which names all features, values and classes.

use instances::{
    FastMap, Feature, FeatureKind, MAX_TABLE_COLUMNS, Symbol, TableSchema, Vocabulary,
};

use crate::rules::display::{format_symbol, quote_name};
use crate::rules::lexer::Lexer;
use crate::{Condition, Error, MAX_TEXT_BYTES, Outcome, Rule, RuleSet};

const MAGIC: &str = "ripper-rules";
const VERSION: &str = "1";
const KINDS: [(&str, FeatureKind); 3] = [
    ("nominal", FeatureKind::Nominal),
    ("numeric", FeatureKind::Numeric),
    ("set", FeatureKind::Set),
];

impl RuleSet {
    /// The rules as text that people can read and edit, and [`Self::from_text`] loads.
    ///
    /// ```text
    /// ripper-rules 1
    /// class plan sail stay
    /// nominal sky
    /// numeric "wind speed"
    ///
    /// (sky = sun) and ("wind speed" <= 4.5) => sail with (sail = 19) (stay = 1)
    /// otherwise => stay with (stay = 60)
    /// end
    /// ```
    ///
    /// # Errors
    /// [`Error::Unnamed`] if the text would not load as the same rules, as when two features share
    /// a name or a rule has a reserved symbol, and [`Error::TooLong`] past [`MAX_TEXT_BYTES`].
    pub fn to_text(&self, heading: &TableSchema) -> Result<String, Error> {
        let schema = &heading.schema;
        if schema.features.len() != self.n_features {
            return Err(Error::Schema {
                features: schema.features.len(),
                width: self.n_features,
            });
        }
        let names = [&*heading.class_name]
            .into_iter()
            .chain(schema.classes.names());
        let mut lines = vec![
            format!("{MAGIC} {VERSION}"),
            format!(
                "class {}",
                names.map(quote_name).collect::<Vec<_>>().join(" ")
            ),
        ];
        for feature in &schema.features {
            let kind = KINDS.iter().find(|kind| kind.1 == feature.kind);
            lines.extend(kind.map(|kind| format!("{} {}", kind.0, quote_name(&feature.name))));
        }
        lines.push(String::new());
        lines.extend(self.format_rules(schema, |outcome| {
            let counts = outcome
                .counts
                .iter()
                .enumerate()
                .map(|(idx, &(class, count))| {
                    let with = if idx == 0 { " with" } else { "" };
                    format!(
                        "{with} ({} = {count})",
                        format_symbol(&schema.classes, class)
                    )
                });
            counts.collect()
        }));
        let text = lines.join("\n") + "\nend\n";
        match Self::from_text(&text) {
            Err(Error::Syntax { .. }) => Err(Error::Unnamed),
            loaded => loaded.map(|_| text),
        }
    }

    /// Loads rules, and the heading with which to read the rows that they will classify.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the line, also for other kinds of file, newer formats and truncated
    /// text; [`Error::TooLong`] past [`MAX_TEXT_BYTES`].
    pub fn from_text(text: &str) -> Result<(Self, TableSchema), Error> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::TooLong);
        }
        let mut parser = Parser::default();
        let mut line = 1;
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .flat_map(|line| line.split('\r'));
        for (content, number) in lines.zip(1..) {
            line = number;
            let content = content.trim();
            if !content.is_empty() && !content.starts_with('#') {
                (parser.parse_line(&mut Lexer::new(content)))
                    .map_err(|message| Error::Syntax { line, message })?;
            }
        }
        match (parser.state, parser.default) {
            (State::Done, Some(default)) => {
                let set = Self {
                    n_features: parser.heading.schema.features.len(),
                    rules: parser.rules,
                    default,
                };
                Ok((set, parser.heading))
            }
            _ => Err(Error::Syntax {
                line,
                message: "the text stops before its `end` line: it is empty or truncated".into(),
            }),
        }
    }
}

/// The kind of line that the parser expects next.
#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Magic,
    Class,
    FeatureOrRule,
    End,
    Done,
}

#[derive(Default)]
struct Parser {
    state: State,
    heading: TableSchema,
    features: FastMap<String, usize>,
    rules: Vec<Rule>,
    default: Option<Outcome>,
}

impl Parser {
    fn parse_line(&mut self, lexer: &mut Lexer) -> Result<(), String> {
        self.state = match self.state {
            State::Magic if !lexer.accept(MAGIC) => {
                return Err(format!(
                    "this is not a saved rule set, which starts with `{MAGIC}`"
                ));
            }
            State::Magic if !lexer.accept(VERSION) => {
                let version = lexer.parse_name()?;
                return Err(format!(
                    "the rules are in format {version:?}, but this version reads only format {VERSION}"
                ));
            }
            State::Magic => State::Class,
            State::Class => {
                lexer.expect("class")?;
                self.heading.class_name = lexer.parse_name()?;
                while !lexer.is_empty() {
                    self.heading.schema.classes.intern(&lexer.parse_name()?);
                }
                State::FeatureOrRule
            }
            State::FeatureOrRule if lexer.accept("otherwise") => {
                self.default = Some(parse_outcome(lexer, &self.heading.schema.classes)?);
                State::End
            }
            State::FeatureOrRule => {
                match KINDS.iter().find(|kind| lexer.accept(kind.0)) {
                    Some(&(_, kind)) => self.declare_feature(lexer.parse_name()?, kind)?,
                    None => self.parse_rule(lexer)?,
                }
                State::FeatureOrRule
            }
            State::End => lexer.expect("end").map(|()| State::Done)?,
            State::Done => return Err("found text after the `end` line".into()),
        };
        lexer.expect_end()
    }

    fn declare_feature(&mut self, name: String, kind: FeatureKind) -> Result<(), String> {
        let features = &mut self.heading.schema.features;
        if features.len() == MAX_TABLE_COLUMNS {
            return Err(format!("there may be at most {MAX_TABLE_COLUMNS} features"));
        }
        if self.features.insert(name.clone(), features.len()).is_some() {
            return Err(format!("the feature {name:?} is declared twice"));
        }
        features.push(Feature {
            name,
            kind,
            ..Feature::default()
        });
        Ok(())
    }

    fn parse_rule(&mut self, lexer: &mut Lexer) -> Result<(), String> {
        let mut conditions = Vec::new();
        if !lexer.starts_with("=>") {
            while conditions.is_empty() || lexer.accept("and") {
                conditions.push(self.parse_condition(lexer)?);
            }
        }
        let outcome = parse_outcome(lexer, &self.heading.schema.classes)?;
        self.rules.push(Rule {
            conditions,
            outcome,
        });
        Ok(())
    }

    fn parse_condition(&mut self, lexer: &mut Lexer) -> Result<Condition, String> {
        lexer.expect("(")?;
        let name = lexer.parse_name()?;
        let undeclared = || format!("the feature {name:?} is not declared above");
        let feature = *self.features.get(&name).ok_or_else(undeclared)?;
        let Feature { kind, values, .. } = &mut self.heading.schema.features[feature];
        let condition = match kind {
            FeatureKind::Nominal => {
                lexer.expect("=")?;
                let value = values.intern(&lexer.parse_name()?);
                Condition::Equals { feature, value }
            }
            FeatureKind::Set => {
                lexer.expect("~")?;
                let element = values.intern(&lexer.parse_name()?);
                Condition::Contains { feature, element }
            }
            FeatureKind::Numeric if lexer.accept("<=") => {
                let threshold = lexer.parse_number()?;
                Condition::AtMost { feature, threshold }
            }
            FeatureKind::Numeric if lexer.accept(">=") => {
                let threshold = lexer.parse_number()?;
                Condition::AtLeast { feature, threshold }
            }
            FeatureKind::Numeric => return Err(lexer.format_error("`<=` or `>=`")),
        };
        lexer.expect(")").map(|()| condition)
    }
}

fn parse_outcome(lexer: &mut Lexer, classes: &Vocabulary) -> Result<Outcome, String> {
    let class = |lexer: &mut Lexer| -> Result<Symbol, String> {
        let name = lexer.parse_name()?;
        (classes.get(&name)).ok_or_else(|| format!("{name:?} is not on the `class` line"))
    };
    lexer.expect("=>")?;
    let mut outcome = Outcome {
        class: class(lexer)?,
        counts: Vec::new(),
    };
    if lexer.accept("with") {
        while lexer.accept("(") {
            let class = class(lexer)?;
            lexer.expect("=")?;
            outcome.counts.push((class, lexer.parse_number()?));
            lexer.expect(")")?;
        }
    }
    outcome.counts.sort_by_key(|count| count.0);
    if !outcome.is_valid() {
        return Err("each class may have one count, of 0 or more".into());
    }
    Ok(outcome)
}
