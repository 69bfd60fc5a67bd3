//! Assigning the token, the features and the label to columns, from the options, the header and the cells.

use super::header::Role;
use super::inner_columns::{find_nestings, remove_inner_columns};
use super::label_choice::{Conflict, choose_label, find_prediction, has_same_labels};
use super::layer::{CONCLUSIVE_SPANS, is_placeholder};
use super::profile::{Content, Profile};
use super::sample_row::SampleRow;
use super::{Purpose, header};
use crate::error::format_count;
use crate::{Error, ErrorKind, LabelColumn, LabelKind, Layout, ReadOptions, Separator};

impl Layout {
    /// Classifies each field of `rows`.
    pub(crate) fn profile_columns<'a>(&self, rows: &'a [SampleRow]) -> Vec<Profile<'a>> {
        let profile = |column: usize| {
            let role = self.header.get(column).map(|name| header::role(name));
            let cells = Vec::from_iter(rows.iter().map(|row| row.cell(column)));
            Profile::new(column, role.unwrap_or(Role::Unknown), cells, rows)
        };
        (0..self.n_fields).map(profile).collect()
    }

    /// Sets every column of a column file. `has_blank_rows` says whether the sample has sentence breaks.
    pub(crate) fn assign_columns(
        &mut self,
        mut profiles: Vec<Profile<'_>>,
        has_blank_rows: bool,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<(), Error> {
        let find_role =
            |profiles: &[Profile], role| profiles.iter().position(|profile| profile.role == role);
        if let Some(column) = &options.sentence_column {
            let column = self.resolve(column, "sentence-column")?;
            profiles[column].role = Role::Sentence;
            self.sentence_column = Some(column);
        } else {
            let is_unnamed_csv =
                self.header.is_empty() && self.separator != Separator::Space && self.n_fields > 2;
            if is_unnamed_csv && options.token_column.is_none() && numbers_sentences(&profiles[0]) {
                profiles[0].role = Role::Sentence;
            }
            self.sentence_column = find_role(&profiles, Role::Sentence);
        }
        self.ignores_blank_rows = self.sentence_column.is_some()
            && (options.sentence_column.is_some() || !self.header.is_empty());
        self.document_column = find_role(&profiles, Role::Document);
        self.sentence_end_column = find_role(&profiles, Role::Miscellaneous);
        if let LabelColumn::At(column) = &options.label_column {
            self.label_column = Some(self.resolve(column, "label-column")?);
        }

        let is_free = |profile: &&Profile| {
            !matches!(
                profile.role,
                Role::Sentence | Role::Document | Role::Unused | Role::Miscellaneous
            ) && Some(profile.column) != self.label_column
        };
        let token = match &options.token_column {
            Some(column) => self.resolve(column, "token-column")?,
            None => find_role(&profiles, Role::Token)
                .or(find_role(&profiles, Role::Text))
                .or_else(|| choose_token(&Vec::from_iter(profiles.iter().filter(is_free)), options))
                .unwrap_or(0),
        };
        let free = Vec::from_iter(
            profiles
                .iter()
                .filter(is_free)
                .map(|profile| profile.column),
        );
        self.token_column = token;
        self.assign_numbering(&profiles[..token], has_blank_rows);
        mark_offsets(&mut profiles, token);
        // Where even the token is constant, the sample says nothing about the other columns.
        if profiles[token].content == Content::Constant {
            let constants = profiles
                .iter_mut()
                .filter(|profile| profile.content == Content::Constant);
            constants.for_each(|profile| profile.content = Content::Values);
        }

        // Without a header, a column before the token is numbering, unless it has chunk labels.
        let is_usable = |profile: &&Profile| {
            let has_chunks = profile.has_chunk_labels();
            profile.column != token
                && (free.contains(&profile.column) || Some(profile.column) == self.label_column)
                && (profile.column > token
                    || !self.header.is_empty()
                    || has_chunks
                    || Some(profile.column) == self.label_column)
        };
        let columns = Vec::from_iter(profiles.iter().filter(is_usable));
        self.assign_features_and_label(&columns, options, purpose)
    }

    /// `columns` are all that may be feature or label, in order. `label_column` is set already if an option names it.
    pub(crate) fn assign_features_and_label<'a>(
        &mut self,
        columns: &[&'a Profile<'a>],
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<(), Error> {
        let explicit = options.feature_columns.as_ref().map(|columns| {
            let resolve = |column| self.resolve(column, "feature-columns");
            columns.iter().map(resolve).collect::<Result<Vec<_>, _>>()
        });
        let explicit = explicit.transpose()?;
        self.has_explicit_features = explicit.as_ref().is_some_and(|columns| !columns.is_empty());
        self.check_label_is_distinct(explicit.as_deref().unwrap_or_default())?;
        let is_free = |profile: &&Profile| {
            !explicit
                .iter()
                .flatten()
                .any(|&column| column == profile.column)
        };
        let (all_columns, columns) = (
            columns,
            Vec::from_iter(columns.iter().copied().filter(is_free)),
        );

        let label = match options.label_column {
            LabelColumn::None => None,
            LabelColumn::At(_) => {
                (columns.iter().copied()).find(|profile| Some(profile.column) == self.label_column)
            }
            LabelColumn::Auto | LabelColumn::After(_) => {
                self.nestings = find_nestings(&columns);
                self.assign_label(&columns, all_columns, options.labels.kind)
            }
        };
        let keeps_chance_constants = purpose == Purpose::Rewrite;
        let detected = || self.find_features(&columns, label, keeps_chance_constants);
        self.feature_columns = explicit.clone().unwrap_or_else(detected);

        match (&options.label_column, purpose) {
            (&LabelColumn::After(n_columns), _) => {
                let available = if explicit.is_some() {
                    &[][..]
                } else {
                    &columns
                };
                self.fit_to_model(available, label, n_columns)?;
                self.layer_columns = self.inner_columns();
                (self.layer_columns).retain(|column| !self.feature_columns.contains(column));
                Ok(())
            }
            (_, Purpose::Rewrite) => {
                self.select_predictions(explicit.is_none());
                self.nestings.clear();
                Ok(())
            }
            (_, Purpose::Read) => {
                self.layer_columns = self.find_layers(&columns, label);
                Ok(())
            }
        }
    }

    /// Uses the columns before the token to find sentence boundaries that no blank line marks.
    fn assign_numbering(&mut self, profiles: &[Profile], has_blank_rows: bool) {
        self.is_numbered |=
            self.header.is_empty() && profiles.first().is_some_and(Profile::is_counter);
        if self.sentence_column.is_some() {
            return;
        }
        self.restart = (profiles.iter().filter(|profile| profile.is_counter()))
            .find_map(|profile| Some((profile.column, profile.deltas.restart_number?)));
        if self.restart.is_none() && self.header.is_empty() && !has_blank_rows {
            let is_identifier = |profile: &&Profile| {
                has_runs(profile) && matches!(profile.content, Content::Values | Content::Sparse)
            };
            self.sentence_column = profiles
                .iter()
                .rfind(is_identifier)
                .map(|profile| profile.column);
        }
    }

    fn check_label_is_distinct(&self, features: &[usize]) -> Result<(), Error> {
        let (other_role, option, purpose, label) = match self.label_column {
            Some(label) if label == self.token_column => {
                ("token", "label-column", "choose another", label)
            }
            Some(label) if features.contains(&label) => {
                ("feature", "feature-columns", "choose others", label)
            }
            _ => return Ok(()),
        };
        let column = self.describe_column(label);
        let message = format!("column {column} cannot be both {other_role} and label");
        Err(Error::new(ErrorKind::Option, message).with_hint(option, purpose))
    }

    fn assign_label<'a>(
        &mut self,
        columns: &[&'a Profile<'a>],
        all_columns: &[&Profile<'_>],
        kind: Option<LabelKind>,
    ) -> Option<&'a Profile<'a>> {
        let outer_columns = &remove_inner_columns(columns, &self.nestings, all_columns);
        let last_column = match (columns.last(), outer_columns.last()) {
            (Some(last), Some(outer)) if last.column + 1 == self.n_fields => outer.column,
            _ => self.n_fields - 1,
        };
        let columns = outer_columns;
        let choice = choose_label(
            columns,
            self.token_column > 0 && self.header.is_empty(),
            kind,
        )?;
        self.label_column = Some(choice.label.column);
        self.ambiguity = choice.build_error(self);
        if let Some(Conflict::SameLabels(earlier)) = choice.conflict {
            self.parallel_column = Some(earlier.column);
        }
        self.prediction_column =
            find_prediction(columns, choice.label, last_column).map(|profile| profile.column);
        self.has_named_prediction = columns
            .iter()
            .any(|profile| profile.role == Role::Prediction);
        Some(choice.label)
    }

    fn find_features(
        &self,
        columns: &[&Profile],
        label: Option<&Profile>,
        keeps_chance_constants: bool,
    ) -> Vec<usize> {
        // After the label, a column is a feature only if the header says so. The others are notes or extra labels.
        let label_index = label
            .filter(|label| label.column > self.token_column)
            .and_then(|label| {
                columns
                    .iter()
                    .position(|other| other.column == label.column)
            });
        let is_feature = |&(index, profile): &(usize, &&Profile)| {
            let is_informative = match profile.content {
                Content::Constant if profile.role == Role::Feature => {
                    !is_placeholder(profile.cells()[0])
                }
                Content::Position | Content::Constant => {
                    keeps_chance_constants && profile.is_degenerate_by_chance()
                }
                Content::Outside => label.is_none(),
                Content::Chunks | Content::Sparse | Content::Values => true,
            };
            let is_label = |label: &Profile| {
                let is_its_layer = |outer: &&Profile| {
                    self.list_inner_columns(outer.column)
                        .contains(&profile.column)
                        && (outer.column == label.column || has_same_labels(outer, label))
                };
                profile.column == label.column
                    || profile.role == Role::Prediction
                    || has_same_labels(profile, label)
                    || (!self.nestings.is_empty() && columns.iter().any(is_its_layer))
            };
            is_informative
                && !matches!(profile.role, Role::Layer | Role::Inner)
                && (profile.column > self.token_column || !self.header.is_empty())
                && (label_index.is_none_or(|end| index < end) || profile.role == Role::Feature)
                && !label.is_some_and(is_label)
        };
        let features = columns.iter().enumerate().filter(is_feature);
        features.map(|(_, profile)| profile.column).collect()
    }

    /// The columns, other than label and features, that scoring may take as gold or as predicted.
    fn find_layers(&self, columns: &[&Profile], label: Option<&Profile>) -> Vec<usize> {
        let is_prediction = |profile: &&Profile| Some(profile.column) == self.prediction_column;
        let Some(prediction) = columns.iter().copied().find(is_prediction).or(label) else {
            return Vec::new();
        };
        let is_layer = |profile: &&&Profile| {
            let is_unassigned = Some(profile.column) != self.label_column
                && !self.feature_columns.contains(&profile.column);
            is_unassigned
                && (is_prediction(profile)
                    || Some(profile.column) == self.parallel_column
                    || profile.has_chunk_labels()
                    || profile.role == Role::Inner
                    || (profile.role == Role::Layer && !prediction.has_chunk_labels())
                    || profile.layer.count_cells_in(&prediction.layer) > 0)
        };
        let layers = columns.iter().filter(is_layer);
        layers.map(|profile| profile.column).collect()
    }

    /// Makes the predictions the label. Gold labels before them become the last feature, so that rules can tell that
    /// they are not the feature that they read.
    fn select_predictions(&mut self, appends_gold: bool) {
        let mut gold = self.parallel_column.take();
        if let Some(prediction) = self.prediction_column.take() {
            gold = self.label_column.replace(prediction);
        }
        self.feature_columns.extend(gold.filter(|_| appends_gold));
        self.ambiguity = None;
    }

    /// Gives a model its `n_columns`. What looked like a label or a constant is a feature if the model needs it: the
    /// input may have no labels, or be too short for a feature to vary.
    fn fit_to_model(
        &mut self,
        columns: &[&Profile],
        label: Option<&Profile>,
        n_columns: usize,
    ) -> Result<(), Error> {
        let feature_count = n_columns.saturating_sub(1);
        let gold = label.filter(|label| {
            label.content == Content::Chunks
                && label.column > self.token_column
                && !label.layer.is_syntactic()
        });
        let rank = |(index, profile): (usize, &&Profile)| {
            let is_last = index + 1 == columns.len();
            let rank = match profile.content {
                _ if self.feature_columns.contains(&profile.column) => 0,
                _ if matches!(profile.role, Role::Layer | Role::Inner | Role::Prediction) => {
                    return None;
                }
                _ if profile.role == Role::Label && self.label_column == Some(profile.column) => {
                    if !profile.layer.is_syntactic() {
                        return None;
                    }
                    5
                }
                _ if profile.column < self.token_column && self.header.is_empty() => return None,
                Content::Position if !profile.is_degenerate_by_chance() => return None,
                _ if gold.is_some_and(|gold| profile.column > gold.column) => 6,
                Content::Values | Content::Sparse => 1,
                Content::Chunks if profile.layer.is_syntactic() => {
                    if is_last {
                        3
                    } else {
                        1
                    }
                }
                _ if profile.is_degenerate_by_chance() => 2,
                Content::Constant | Content::Position => 4,
                Content::Chunks | Content::Outside => 5,
            };
            Some((rank, index))
        };
        if self.feature_columns.len() < feature_count && !columns.is_empty() {
            let mut ranked = Vec::from_iter(columns.iter().enumerate().filter_map(rank));
            ranked.sort_unstable();
            ranked.truncate(feature_count);
            ranked.sort_unstable_by_key(|&(_, index)| index);
            self.feature_columns = ranked
                .iter()
                .map(|&(_, index)| columns[index].column)
                .collect();
        }
        let found = self.feature_columns.len() + 1;
        if found < n_columns {
            let message = format!(
                "found {} of tokens and features, but {n_columns} are needed",
                format_count(found, "column")
            );
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        self.feature_columns.truncate(feature_count);
        let gold_column = self.parallel_column.take().or(self.label_column);
        self.label_column = [gold_column, self.label_column]
            .into_iter()
            .flatten()
            .find(|column| !self.feature_columns.contains(column));
        (self.prediction_column, self.ambiguity) = (None, None);
        Ok(())
    }
}

/// Whether more rows could change the roles: a column may vary later, or show too few spans to be compared.
pub(crate) fn needs_more_rows(profiles: &[Profile]) -> bool {
    let chunk_columns = || {
        profiles
            .iter()
            .filter(|profile| profile.content == Content::Chunks)
    };
    let is_invariant =
        |profile: &Profile| matches!(profile.content, Content::Constant | Content::Outside);
    (profiles.len() > 2 && profiles.iter().any(is_invariant))
        || (chunk_columns().count() > 1
            && chunk_columns().any(|profile| profile.layer.spans().len() < CONCLUSIVE_SPANS))
}

/// The first column that is not numbering, a constant or labels. If no column is, or if what follows has no words, the
/// tokens really are numbers or constants.
fn choose_token(columns: &[&Profile], options: &ReadOptions) -> Option<usize> {
    let first = columns.first()?;
    let is_labels = |profile: &Profile| {
        let cells = profile.cells();
        profile.has_chunk_labels()
            && (cells.len() > 3 || (cells.len() > 1 && cells.iter().any(|cell| cell.len() > 1)))
    };
    let is_numbering = |profile: &Profile| {
        matches!(profile.content, Content::Position | Content::Constant)
            || profile.is_counter()
            || (profile.is_increasing() && profile.deltas.pair_count > 0)
            || has_runs(profile)
    };
    let is_skipped = |profile: &&Profile| is_labels(profile) || is_numbering(profile);
    let Some(index) = columns.iter().position(|profile| !is_skipped(profile)) else {
        // Numbers that increase are the tokens if a running number precedes them.
        let second = columns.get(1).filter(|second| {
            first.is_counter() && second.content == Content::Position && !second.is_counter()
        });
        return Some(second.unwrap_or(first).column);
    };
    let (skipped, candidate, remaining) = (&columns[..index], columns[index], &columns[index..]);
    let has_counter = skipped.iter().any(|profile| {
        profile.is_counter() && profile.deltas.pair_count > 0 && !profile.has_letters()
    });
    let has_labels = !skipped.is_empty() && skipped.iter().all(|profile| is_labels(profile));
    let is_label = match candidate.content {
        Content::Chunks | Content::Outside => remaining.len() == 1,
        // A last column of few values or without words, after numbers, is their labels.
        Content::Sparse => remaining.len() == 1 && !candidate.is_wordlike(),
        _ => false,
    };
    let leaves_enough = match options.label_column {
        LabelColumn::After(n_columns) => remaining.len() >= n_columns || has_counter,
        LabelColumn::Auto => remaining.len() > 1 || has_labels || has_counter,
        LabelColumn::None | LabelColumn::At(_) => true,
    };
    let is_token =
        !is_label && leaves_enough && (has_counter || has_labels || candidate.is_wordlike());
    Some(if is_token { candidate } else { first }.column)
}

/// Whether a cell mostly equals the one above, and has a digit, as the identifier of a sentence or document does.
fn has_runs(profile: &Profile) -> bool {
    let has_digit = |cell: &&str| cell.contains(|digit: char| digit.is_ascii_digit());
    profile.deltas.equal_count * 2 > profile.deltas.pair_count
        && profile.cells().iter().all(has_digit)
}

/// Marks neighbouring columns whose difference is the token's length, which shows offsets in a sample of any size.
fn mark_offsets(profiles: &mut [Profile], token: usize) {
    for end in 1..profiles.len() {
        let bounds = profiles[end - 1].cells().iter().zip(profiles[end].cells());
        let mut rows = bounds.zip(profiles[token].cells());
        let is_extent = |((start, end), token): ((&&str, &&str), &&str)| {
            let length = || end.parse::<usize>().ok()?.checked_sub(start.parse().ok()?);
            length() == Some(token.chars().count())
        };
        if profiles[token].cells().len() > 1 && rows.all(is_extent) {
            for profile in &mut profiles[end - 1..=end] {
                (profile.content, profile.role) = (Content::Position, Role::Unused);
            }
        }
    }
}

/// Whether a column holds rising numbers such as `7` or `Sentence: 7`, repeated or left empty within a sentence.
fn numbers_sentences(profile: &Profile) -> bool {
    let mut previous = None;
    let mut spans_rows = false;
    for cell in profile.cells() {
        let cell = cell.to_lowercase();
        let digits = if cell.starts_with("sent") {
            cell.trim_start_matches(|other: char| !other.is_ascii_digit())
        } else {
            &cell
        };
        let number = if cell.is_empty() {
            previous
        } else {
            digits.parse::<u64>().ok()
        };
        if number.is_none() || number < previous {
            return false;
        }
        spans_rows |= number == previous;
        previous = number;
    }
    spans_rows && !(profile.is_counter() && profile.deltas.pair_count > 0)
}
