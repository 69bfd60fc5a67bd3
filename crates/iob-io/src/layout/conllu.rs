//! CoNLL-U: ten fixed columns, or those that CoNLL-U Plus declares. Rows such as `3-4` and `5.1` are not tokens.

use super::header::{Role, role};
use super::profile::Profile;
use super::sample::SAMPLE_LINES;
use super::sample_row::SampleRow;
use super::{ConlluColumns, Purpose};
use crate::error::quote;
use crate::rows::fields::{BLANKS, Splitter};
use crate::rows::misc::{CHUNK_KEY, LabelKeys, PREDICTION_KEY, get_attribute, is_prediction_key};
use crate::text::scan::lines;
use crate::{
    Column, Error, Format, LabelColumn, Layout, MAX_COLUMNS, ReadOptions, Separator, Warning,
    WarningKind,
};

const NAMES: [&str; 10] = [
    "ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC",
];
const HEAD: usize = 6;
/// The column that a tagger adds to a CoNLL-U Plus file without MISC.
pub(crate) const PREDICTION_COLUMN: &str = "CHUNKWRIGHT:PREDICTED";

/// Searches a file for the attributes of MISC that hold labels. A file may omit them from any number of rows.
#[derive(Default)]
pub(crate) struct KeySearch {
    pub(crate) keys: LabelKeys,
    /// The column names, once the first block is seen.
    names: Option<Vec<String>>,
}

impl KeySearch {
    /// Adds the keys in `block`, and returns whether a later block could still change the label column.
    pub(crate) fn scan_block(
        &mut self,
        block: &str,
        first_line: usize,
        options: &ReadOptions,
    ) -> bool {
        let names = self.names.get_or_insert_with(|| list_names(block));
        let Some(misc) = find_name(names, "MISC") else {
            return false;
        };
        let (requested_key, is_final) = match &options.label_column {
            LabelColumn::At(Column::Name(name)) if find_name(names, name).is_none() => {
                (Some(name.as_str()), false)
            }
            LabelColumn::At(_) | LabelColumn::None => (None, true),
            LabelColumn::Auto | LabelColumn::After(_) => (None, false),
        };
        for (number, line) in (first_line..).zip(lines(block)) {
            // Most rows end in an empty MISC.
            if line.starts_with('#') || (line.ends_with("\t_") && misc + 1 == names.len()) {
                continue;
            }
            let field = match line.contains('\t') {
                true => line.split('\t').nth(misc),
                false => line.split(' ').filter(|field| !field.is_empty()).nth(misc),
            };
            self.keys
                .collect(field.unwrap_or_default().trim(), number, requested_key);
        }
        !is_final && !self.keys.contains(requested_key.unwrap_or(CHUNK_KEY))
    }

    /// The warning for a file whose label is not the attribute that has chunk labels.
    pub(crate) fn build_warning(&self, layout: &Layout, options: &ReadOptions) -> Option<Warning> {
        let has_default_label = options.label_column == LabelColumn::Auto
            && !layout.has_chunk_labels
            && !layout.has_named_prediction;
        let (key, line) = self.keys.0.first().filter(|_| has_default_label)?;
        let message = format!(
            "the attribute {} of MISC has chunk labels, which are not read",
            quote(key)
        );
        let warning = Warning::new(WarningKind::DroppedColumns, message)
            .at_line(*line)
            .with_hint("label-column", "read them");
        Some(warning.with_hint_value(key.escape_debug().to_string()))
    }
}

/// The row type that the ID field indicates.
#[derive(PartialEq)]
pub(crate) enum Id {
    Word,
    RangeOrEmptyNode,
}

pub(crate) fn id(field: &str) -> Option<Id> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match field.trim().split_once(['-', '.']) {
        Some((first, last)) => {
            (is_number(first) && is_number(last)).then_some(Id::RangeOrEmptyNode)
        }
        None => is_number(field.trim()).then_some(Id::Word),
    }
}

pub(crate) fn is_conllu(start: &str) -> bool {
    let has_standard_row = |(_, row): (Separator, SampleRow)| {
        // Files with many more columns, such as CoNLL-2009's, give them other meanings.
        (NAMES.len()..NAMES.len() + 4).contains(&row.n_filled)
            && row.fields[0] == "1"
            && (row.fields[HEAD] == "_" || id(&row.fields[HEAD]) == Some(Id::Word))
    };
    find_declaration(start).is_some()
        || parse_word_rows(start, 1, Some(0))
            .next()
            .is_some_and(has_standard_row)
}

/// The names in a comment `# global.columns = ID FORM ...`.
pub(crate) fn parse_declaration(line: &str) -> Option<&str> {
    let comment = line
        .trim_start_matches(BLANKS)
        .strip_prefix('#')?
        .trim_start();
    comment
        .strip_prefix("global.columns")?
        .trim_start()
        .strip_prefix('=')
}

/// The declared names, from the comments that start the file.
fn find_declaration(start: &str) -> Option<&str> {
    let is_comment = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    lines(start)
        .take_while(is_comment)
        .find_map(parse_declaration)
}

/// The names of the columns: those declared, or the standard ones and an empty name for each field after them.
fn list_names(start: &str) -> Vec<String> {
    if let Some(declaration) = find_declaration(start).filter(|names| !names.trim().is_empty()) {
        // No row can have more fields than the limit.
        let names = declaration.split_whitespace().take(MAX_COLUMNS + 1);
        return names.map(str::to_owned).collect();
    }
    let field_count = parse_word_rows(start, 1, Some(0))
        .next()
        .map_or(0, |(_, row)| row.n_filled);
    let mut names = Vec::from(NAMES.map(str::to_owned));
    names.resize(field_count.max(NAMES.len()), String::new());
    names
}

fn find_name(names: &[String], name: &str) -> Option<usize> {
    names
        .iter()
        .position(|other| other.eq_ignore_ascii_case(name))
}

/// The rows other than comments, ranges and empty nodes, with their separators.
fn parse_word_rows(
    block: &str,
    first_line: usize,
    id_column: Option<usize>,
) -> impl Iterator<Item = (Separator, SampleRow)> {
    let [mut tab_splitter, mut space_splitter] =
        [Separator::Tab, Separator::Space].map(|separator| Splitter::new(separator, false));
    let numbered = (first_line..).zip(lines(block));
    numbered.filter_map(move |(number, line)| {
        let (separator, splitter) = match line.trim().contains('\t') {
            true => (Separator::Tab, &mut tab_splitter),
            false => (Separator::Space, &mut space_splitter),
        };
        let row = splitter.split(line).ok().filter(|row| row.n_filled() > 0)?;
        let row = Some(row).filter(|row| !row.get(0).starts_with('#'))?;
        let row = SampleRow::new(number, row);
        let is_word =
            id_column.is_none_or(|column| id(row.cell(column)) != Some(Id::RangeOrEmptyNode));
        is_word.then_some((separator, row))
    })
}

impl Layout {
    /// The token is FORM. Features and label are among UPOS, the attributes `keys` and the columns that are not standard.
    pub(crate) fn detect_conllu(
        block: &str,
        first_line: usize,
        keys: &LabelKeys,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let names = list_names(block);
        let mut keys = Vec::from_iter(keys.0.iter().map(|(key, _)| key.clone()));
        keys.sort_by_key(|key| (is_prediction_key(key), key.eq_ignore_ascii_case(CHUNK_KEY)));
        let mut layout = Self {
            format: Format::Conllu,
            separator: Separator::Tab,
            conllu: ConlluColumns {
                id: find_name(&names, "ID"),
                misc: find_name(&names, "MISC"),
                prediction: find_name(&names, PREDICTION_COLUMN),
                keys,
            },
            ..Self::default()
        };
        // A column that is not standard may be empty in the first rows.
        let row_limit = if names.iter().all(|name| is_standard(name)) {
            SAMPLE_LINES
        } else {
            usize::MAX
        };
        let (separators, mut rows): (Vec<_>, Vec<_>) =
            parse_word_rows(block, first_line, layout.conllu.id)
                .take(row_limit)
                .unzip();
        let Some(first) = rows.first() else {
            return Ok(layout);
        };
        (layout.first_line, layout.separator) = (first.line, separators[0]);
        layout.n_fields = names.len();
        rows.retain(|row| row.fits(layout.n_fields));
        // The names are only for resolving options: the file has no header row.
        layout.header = [names, layout.conllu.keys.clone()].concat();
        layout
            .assign_conllu_columns(&rows, options, purpose)
            .map_err(|error| error.at_line(layout.first_line))?;
        layout.header.clear();
        Ok(layout)
    }

    fn assign_conllu_columns(
        &mut self,
        rows: &[SampleRow],
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<(), Error> {
        let form = Column::Name("FORM".to_owned());
        self.token_column = self.resolve(
            options.token_column.as_ref().unwrap_or(&form),
            "token-column",
        )?;
        if let LabelColumn::At(column) = &options.label_column {
            let label = self.resolve(column, "label-column")?;
            // Selecting MISC selects its chunk attribute.
            let chunks =
                find_name(&self.header, CHUNK_KEY).filter(|_| Some(label) == self.conllu.misc);
            self.label_column = chunks.or(Some(label));
        }
        let mut profiles = self.profile_conllu_columns(rows);
        // One part-of-speech column would leak the label in another, so use no features.
        if self
            .label_column
            .is_some_and(|label| is_standard(&self.header[label]))
        {
            profiles.clear();
        }
        let is_empty_feature = |profile: &Profile| {
            profile.role == Role::Feature && profile.cells().iter().all(|&cell| cell == "_")
        };
        if profiles
            .iter()
            .any(|profile| !matches!(profile.role, Role::Feature | Role::Layer))
        {
            profiles.retain(|profile| !is_empty_feature(profile));
        }
        self.assign_features_and_label(&Vec::from_iter(&profiles), options, purpose)?;
        let label = profiles
            .iter()
            .find(|profile| Some(profile.column) == self.label_column);
        self.has_chunk_labels = label.is_some_and(Profile::has_chunk_labels);
        Ok(())
    }

    /// The standard columns, then the attributes, then the other columns, and the predictions last.
    fn profile_conllu_columns<'a>(&self, rows: &'a [SampleRow]) -> Vec<Profile<'a>> {
        // An undeclared field after the tenth may also contain predictions.
        let has_predictions = self.conllu.prediction.is_some()
            || self.header.iter().any(String::is_empty)
            || self.conllu.keys.iter().any(|key| is_prediction_key(key));
        let profile = |(column, name): (usize, &String)| {
            let attribute = self.get_misc_key(column);
            let role = match (name.to_ascii_uppercase().as_str(), attribute) {
                _ if column == self.token_column => return None,
                (_, Some(_)) if name.eq_ignore_ascii_case(PREDICTION_KEY) => Role::Prediction,
                (CHUNK_KEY, Some(_)) if self.label_column.is_none() => Role::Label,
                (_, Some(_)) if has_predictions || self.label_column == Some(column) => Role::Layer,
                (_, Some(_)) => return None,
                ("UPOS", _) => Role::Feature,
                // A model may have been trained on any of these.
                ("LEMMA" | "XPOS" | "FEATS" | "DEPREL", _) if has_predictions => Role::Layer,
                _ if is_standard(name) => return None,
                ("", _) => Role::Unknown,
                _ => role(name.rsplit(':').next().unwrap_or_default()),
            };
            let get_cell = |row: &'a SampleRow| match attribute {
                Some((misc, key)) => get_attribute(row.cell(misc), key).unwrap_or("O"),
                None => row.cell(column),
            };
            let cells = rows.iter().map(get_cell).collect();
            Some(Profile::new(column, role, cells, rows))
        };
        let mut profiles = Vec::from_iter(self.header.iter().enumerate().filter_map(profile));
        profiles.retain(|profile| {
            profile.role != Role::Unused || Some(profile.column) == self.label_column
        });
        profiles.sort_by_key(|profile| {
            let is_field = profile.column < self.n_fields;
            let is_extra = !is_standard(&self.header[profile.column]);
            (profile.role == Role::Prediction, is_extra, is_field)
        });
        profiles
    }
}

fn is_standard(name: &str) -> bool {
    NAMES
        .iter()
        .any(|standard| standard.eq_ignore_ascii_case(name))
}
