//! Tokenises one line of saved rules. Errors are messages for the user, without the line number.

/// The characters that end an unquoted name.
pub const DELIMITERS: &str = "()<>=#~\"";

pub struct Lexer<'a> {
    /// The unconsumed input, without leading white space.
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(line: &'a str) -> Self {
        Self {
            rest: line.trim_start(),
        }
    }

    /// Whether at most a comment is left.
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with("# ")
    }

    pub fn starts_with(&self, token: &str) -> bool {
        match self.peek_word() {
            "" => self.rest.starts_with(token),
            word => word == token,
        }
    }

    /// Consumes the keyword or operator `token` if it comes next, and returns whether it did.
    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.starts_with(token);
        if is_next {
            *self = Self::new(&self.rest[token.len()..]);
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        (self.accept(token).then_some(())).ok_or_else(|| self.format_error(&format!("`{token}`")))
    }

    pub fn expect_end(&self) -> Result<(), String> {
        (self.is_empty().then_some(())).ok_or_else(|| self.format_error("the end of the line"))
    }

    pub fn format_error(&self, expected: &str) -> String {
        match self.rest.chars().take(40).collect::<String>().as_str() {
            "" => format!("expected {expected}, but the line ends"),
            found => format!("expected {expected}, but found {found:?}"),
        }
    }

    pub fn parse_number(&mut self) -> Result<f64, String> {
        let word = self.peek_word();
        match word.parse::<f64>() {
            Ok(number) if number.is_finite() && self.accept(word) => Ok(number),
            _ => Err(self.format_error("a number such as 2.5")),
        }
    }

    /// A bare word, or a string literal as Rust writes one.
    pub fn parse_name(&mut self) -> Result<String, String> {
        let (name, rest) = match (self.peek_word(), self.rest.strip_prefix('"')) {
            (_, Some(literal)) => unquote(literal).ok_or_else(|| {
                self.format_error("a closing quote, and only known escapes before it")
            })?,
            ("", None) => return Err(self.format_error("a name")),
            (word, None) => (word.to_owned(), &self.rest[word.len()..]),
        };
        *self = Self::new(rest);
        Ok(name)
    }

    fn peek_word(&self) -> &'a str {
        let is_delimiter =
            |character: char| character.is_whitespace() || DELIMITERS.contains(character);
        self.rest.split(is_delimiter).next().unwrap_or_default()
    }
}

/// The text up to the closing quote, and what follows that.
fn unquote(literal: &str) -> Option<(String, &str)> {
    let (mut name, mut characters) = (String::new(), literal.chars());
    loop {
        name.push(match characters.next()? {
            '"' => return Some((name, characters.as_str())),
            '\\' => match characters.next()? {
                '0' => '\0',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
                    characters = rest.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                character @ ('"' | '\'' | '\\') => character,
                _ => return None,
            },
            character => character,
        });
    }
}
