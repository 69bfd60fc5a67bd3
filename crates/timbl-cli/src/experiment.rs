//! One run: reading, training, saving, and the test that `-t` selects.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use instances::{Instances, LineFormat, Schema, TimblTable};
use timbl_knn::{Algorithm, Answer, Detail, IndexLayout, Metric, Model, Options, Training};

use crate::error::Error;
use crate::flags::{Exemplars, Flags, Test};
use crate::host::{Host, OutputFile};
use crate::input::{read_list, read_table};
use crate::output::log::{log_line, log_model};
use crate::output::predictions::PredictionFormatter;
use crate::output::scores::Scores;
use crate::weights_file::{load_weights, write_weights};

type Result<T, E = Error> = std::result::Result<T, E>;

/// The state of a run, except for the rows.
#[derive(Clone)]
struct Experiment<'a> {
    host: &'a dyn Host,
    flags: Flags,
    schema: Schema,
    format: Option<LineFormat>,
    /// The options of the instance base that `-i` loaded.
    saved_options: Option<Options>,
    saved_layout: Option<IndexLayout>,
    /// The paths read so far, which no output may overwrite.
    inputs: Vec<PathBuf>,
    is_later_fold: bool,
}

/// An open output and its path.
struct OpenOutput(Box<dyn OutputFile>, PathBuf);

/// Runs TiMBL's command line. `arguments` excludes the program name. The caller handles `-h` and `-V`.
///
/// # Errors
/// If a flag or an input is invalid, or `host` fails.
pub fn run<'a>(arguments: impl IntoIterator<Item = &'a str>, host: &dyn Host) -> Result<()> {
    let flags = Flags::default()
        .with_arguments(arguments.into_iter(), host)
        .map_err(Error::Usage)?;
    let Some(thread_count) = flags.n_threads else {
        return run_experiment(&flags, host);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
    pool.build()?.install(|| run_experiment(&flags, host))
}

fn run_experiment(flags: &Flags, host: &dyn Host) -> Result<()> {
    if flags.verbosity.beam.is_some() && flags.verbosity.normalisation.is_some() {
        host.warn("with --Beam, the votes are not normalised");
    }
    let mut experiment = Experiment {
        host,
        flags: flags.clone(),
        schema: Schema::default(),
        format: None,
        saved_options: None,
        saved_layout: None,
        inputs: Vec::new(),
        is_later_fold: false,
    };
    let source = match (&flags.train, &flags.load) {
        (Some(name), None) | (None, Some(name)) => flags.resolve_input(name),
        _ => {
            return Err(Error::Usage("give either -f, the training data, or -i, a saved instance base; -h lists the flags".into()));
        }
    };
    experiment.inputs.push(source.clone());
    match &flags.test {
        None if flags.save.is_none() && flags.save_weights.is_none() => Err(Error::Usage(
            "there is nothing to do without -t, -I or -W".into(),
        )),
        Some(Test::CrossValidate) => experiment.cross_validate(&source),
        Some(Test::List(list)) => experiment.run_test_list(&source, &flags.resolve_input(list)),
        _ => {
            let options = flags.build_options(host).map_err(Error::Usage)?;
            let mut inputs = vec![source.clone()];
            inputs.extend(flags.get_test_path());
            inputs.extend(flags.get_weights_input_path());
            host.check_outputs(&flags.list_output_paths(&options, &source), &inputs)?;
            let training = experiment.load_training(&source)?;
            experiment.run_single_test(options, training, &source)
        }
    }
}

impl Experiment<'_> {
    fn load_training(&mut self, source: &Path) -> Result<Training> {
        if self.flags.load.is_none() {
            return self.read_training(source);
        }
        let base = self.host.load_instance_base(source)?;
        (self.schema, self.saved_options) = (base.schema, Some(base.options));
        self.saved_layout = base.layout;
        Ok(base.training)
    }

    fn fit_model(&self, options: &Options, training: Training) -> Result<Model> {
        Ok(match &self.saved_layout {
            Some(layout) => options.fit_from_layout(training, &self.schema, layout),
            None => options.fit(training, &self.schema),
        }?)
    }

    fn read_training(&mut self, path: &Path) -> Result<Training> {
        let TimblTable {
            instances, weights, ..
        } = self.read_and_log_table(path, self.flags.exemplars.is_some())?;
        let exemplar_weights =
            weights.filter(|_| self.flags.exemplars != Some(Exemplars::BothUnused));
        Ok(Training {
            instances,
            exemplar_weights,
        })
    }

    fn read_and_log_table(&mut self, path: &Path, has_weights: bool) -> Result<TimblTable> {
        let lines = read_table(
            self.host,
            &self.flags.table,
            path,
            self.format,
            has_weights,
            &mut self.schema,
        )?;
        log_line(
            self.host,
            &self.flags,
            format_args!(
                "Examine datafile '{}'\nInputFormat       : {}",
                path.display(),
                lines.format.name()
            ),
        )?;
        self.format = Some(lines.format);
        self.inputs.push(path.to_owned());
        Ok(lines)
    }

    /// Merges the settings of a loaded instance base and of `-w FILE` into `options`.
    fn complete_options(&mut self, mut options: Options) -> Result<Options> {
        if let Some(saved) = &self.saved_options {
            inherit_options(saved, &mut options, self.flags.has_weighting);
            // The saved rows are those that IB2 kept.
            if let Algorithm::Ib2 { bootstrap } = &mut options.algorithm {
                *bootstrap = usize::MAX;
            }
        }
        if let Some((name, section)) = &self.flags.weights_file {
            let path = self.flags.resolve_input(name);
            load_weights(
                self.host,
                &path,
                *section,
                self.schema.features.len(),
                &mut options,
            )?;
            self.inputs.push(path);
        }
        Ok(options)
    }

    fn run_single_test(
        &mut self,
        options: Options,
        training: Training,
        source: &Path,
    ) -> Result<()> {
        let options = self.complete_options(options)?;
        match self.flags.test.clone() {
            Some(Test::File(name)) => {
                let path = self.flags.resolve_input(&name);
                let has_weights = matches!(
                    self.flags.exemplars,
                    Some(Exemplars::Both | Exemplars::BothUnused)
                );
                let test = self.read_and_log_table(&path, has_weights)?.instances;
                let output = self.open_output(self.flags.get_predictions_path(&path, &options))?;
                let model = self.fit_model(&options, training)?;
                self.log_and_save_model(&model)?;
                self.test_rows(&model, &test, output)
            }
            Some(Test::LeaveOneOut) => {
                let output = self.open_output(self.flags.get_predictions_path(source, &options))?;
                let test = options.leave_one_out(
                    training,
                    &self.schema,
                    self.flags.get_leave_one_out_mode(),
                )?;
                self.log_and_save_model(test.model())?;
                self.run_test(
                    test.model(),
                    &test.model().training().instances,
                    output,
                    |rows, detail| test.answer_batch(rows, detail),
                )
            }
            _ => self.log_and_save_model(&self.fit_model(&options, training)?),
        }
    }

    fn run_test_list(&mut self, source: &Path, list: &Path) -> Result<()> {
        let mut tests = Vec::new();
        let lines = read_list(self.host, list, self.flags.table.encoding)?;
        for (line, text) in lines.iter().filter(|(_, text)| !text.starts_with('#')) {
            let flags = self
                .flags
                .clone()
                .with_arguments(text.split_whitespace(), self.host)
                .and_then(|flags| match flags.test {
                    _ if (&flags.train, &flags.load) != (&self.flags.train, &self.flags.load) => {
                        Err("-f and -i cannot change between tests".into())
                    }
                    Some(Test::File(_)) => Ok((flags.build_options(self.host)?, flags)),
                    _ => Err("it needs -t and a test file".into()),
                });
            tests.push(flags.map_err(|message| {
                Error::Usage(format!("{}: line {line}: {message}", list.display()))
            })?);
        }
        if tests.is_empty() {
            return Err(Error::Input(format!(
                "{}: there are no tests",
                list.display()
            )));
        }
        self.inputs.push(list.to_owned());
        self.defer_shared_saves(&mut tests);
        self.check_test_outputs(&tests, source)?;
        let training = self.load_training(source)?;
        tests.into_iter().try_for_each(|(options, flags)| {
            Self {
                flags,
                ..self.clone()
            }
            .run_single_test(options, training.clone(), source)
        })
    }

    /// Every test inherits the command line's `-I` and `-W`. Only the last that keeps each writes it.
    fn defer_shared_saves(&self, tests: &mut [(Options, Flags)]) {
        let bases = tests.iter_mut().map(|(_, flags)| &mut flags.save);
        keep_last_match(bases, self.flags.save.as_deref());
        let weights = tests.iter_mut().map(|(_, flags)| &mut flags.save_weights);
        keep_last_match(weights, self.flags.save_weights.as_deref());
    }

    /// Checks the outputs of all tests before the first runs.
    fn check_test_outputs(&self, tests: &[(Options, Flags)], source: &Path) -> Result<()> {
        let mut inputs = self.inputs.clone();
        inputs.extend(tests.iter().filter_map(|(_, flags)| flags.get_test_path()));
        inputs.sort();
        inputs.dedup();
        let mut outputs = Vec::new();
        for (options, flags) in tests {
            // A test may read the weights that an earlier one saves.
            let weights = flags.get_weights_input_path();
            let is_new = |path: &PathBuf| !outputs.contains(path) && !inputs.contains(path);
            inputs.extend(weights.filter(is_new));
            outputs.extend(flags.list_output_paths(options, source));
        }
        Ok(self.host.check_outputs(&outputs, &inputs)?)
    }

    fn cross_validate(&mut self, list: &Path) -> Result<()> {
        let Flags {
            output: None,
            load: None,
            save: None,
            save_weights: None,
            ..
        } = self.flags
        else {
            return Err(Error::Usage("cross-validation has a model and an output for each fold, so it takes no -o, -i, -I or -W".into()));
        };
        let options = self.flags.build_options(self.host).map_err(Error::Usage)?;
        let names = read_list(self.host, list, self.flags.table.encoding)?;
        let paths: Vec<PathBuf> = names
            .iter()
            .map(|(_, name)| self.flags.resolve_input(name.as_ref()))
            .collect();
        let [first, rest @ ..] = &paths[..] else {
            return Err(Error::Input(format!(
                "{}: it names no folds",
                list.display()
            )));
        };
        let outputs = (paths.iter()).flat_map(|path| self.flags.list_output_paths(&options, path));
        let mut inputs = [&self.inputs[..], &paths].concat();
        inputs.extend(self.flags.get_weights_input_path());
        self.host.check_outputs(&Vec::from_iter(outputs), &inputs)?;
        // TiMBL reads the first fold last, which sets the order of classes and values.
        let folds = rest
            .iter()
            .chain([first])
            .map(|path| self.read_training(path));
        let mut folds = folds
            .collect::<Result<Vec<_>>>()
            .map_err(|error| Error::Fold {
                list: list.to_owned(),
                source: Box::new(error),
            })?;
        folds.rotate_right(1);
        let options = self.complete_options(options)?;
        let schema = self.schema.clone();
        for ((model, fold), path) in options
            .cross_validate(&folds, &schema)?
            .zip(&folds)
            .zip(&paths)
        {
            let (model, output_path) = (model?, self.flags.derive_output_path(path, "cv"));
            log_model(self.host, &self.flags, &model)?;
            self.test_rows(&model, &fold.instances, self.open_output(output_path)?)?;
            self.is_later_fold = true;
        }
        Ok(())
    }

    /// Logs `model`, and saves the files of `-W` and `-I`.
    fn log_and_save_model(&self, model: &Model) -> Result<()> {
        let flags = &self.flags;
        log_model(self.host, flags, model)?;
        for path in flags.list_weights_paths(model.options().algorithm) {
            log_line(
                self.host,
                flags,
                format_args!("Saving Weights in {}", path.display()),
            )?;
            let mut output = self.open_output(path)?.0;
            write_weights(&mut output, model.options(), model.training(), &self.schema)?;
            output.finish()?;
        }
        if let Some(path) = flags.get_base_path() {
            log_line(
                self.host,
                flags,
                format_args!("Writing Instance-Base in: {}", path.display()),
            )?;
            let mut output = self.open_output(path)?.0;
            output.write_all(&self.host.encode_instance_base(model, &self.schema)?)?;
            output.finish()?;
        }
        Ok(())
    }

    fn test_rows(&self, model: &Model, test: &Instances, output: OpenOutput) -> Result<()> {
        self.run_test(model, test, output, |rows, detail| {
            model.answer_batch(
                &test.rows().select(&rows.collect::<Vec<_>>()),
                &self.schema,
                detail,
            )
        })
    }

    /// Classifies the rows of `test` in batches with `classify`, and writes the predictions and scores.
    fn run_test(
        &self,
        model: &Model,
        test: &Instances,
        OpenOutput(mut out, path): OpenOutput,
        classify: impl Fn(Range<usize>, Detail) -> Result<Vec<Answer>, timbl_knn::Error>,
    ) -> Result<()> {
        let (flags, verbosity, start) = (&self.flags, &self.flags.verbosity, Instant::now());
        log_line(
            self.host,
            flags,
            format_args!("Writing output in:          {}", path.display()),
        )?;
        let formatter = PredictionFormatter {
            model,
            schema: &self.schema,
            format: self.format.unwrap_or(LineFormat::C45),
            verbosity,
            is_later_fold: self.is_later_fold,
        };
        let encoding = flags.table.encoding.unwrap_or(encoding_rs::UTF_8);
        let mut scores = Scores::default();
        // Large batches search faster, but lists of neighbours can be long.
        let rows_per_batch = match verbosity.get_detail() {
            Detail::Class => 1 << 17,
            Detail::Votes => 1 << 13,
            Detail::Neighbours => 1 << 8,
        };
        for first in (0..test.len()).step_by(rows_per_batch) {
            let rows = first..test.len().min(first + rows_per_batch);
            let answers = classify(rows.clone(), verbosity.get_detail())?;
            for text in formatter.format_lines(test, rows.clone(), &answers)? {
                out.write_all(&encoding.encode(&text).0)?;
            }
            for (row, answer) in rows.zip(&answers) {
                let is_exact = scores.add(test.classes()[row], answer, model.options().algorithm);
                if is_exact && verbosity.exact_matches {
                    let mut line = String::new();
                    formatter.write_row(test, row, &mut line);
                    self.host.print(&format!("Exact match:\n{line}\n"))?;
                }
            }
        }
        out.finish()?;
        self.save_score(&scores, &path)?;

        let seconds = start.elapsed().as_secs_f64();
        let rate = test.len() as f64 / seconds;
        log_line(
            self.host,
            flags,
            format_args!("Seconds taken: {seconds:.4} ({rate:.2} p/s)\n"),
        )?;
        let (mut text, classes) = (Vec::new(), &model.summary().classes);
        scores.write(&mut text, verbosity, classes, &self.schema.classes)?;
        Ok(self.host.print(&String::from_utf8_lossy(&text))?)
    }

    /// Writes the `.%` file for `predictions`, for a fold or under `+%`.
    fn save_score(&self, scores: &Scores, predictions: &Path) -> Result<()> {
        let Some(path) = self.flags.get_score_path(predictions) else {
            return Ok(());
        };
        let mut out = self.open_output(path)?.0;
        out.write_all(scores.format_percentage().as_bytes())?;
        Ok(out.finish()?)
    }

    fn open_output(&self, path: PathBuf) -> Result<OpenOutput> {
        Ok(OpenOutput(
            self.host.create_output(&path, &self.inputs)?,
            path,
        ))
    }
}

/// Copies the feature metrics and tree weights of `saved` that the flags leave unset.
fn inherit_options(saved: &Options, options: &mut Options, has_weighting: bool) {
    let compares_rows = matches!(
        options.settings.distance.metric,
        Metric::Cosine | Metric::DotProduct
    );
    for (&feature, &metric) in &saved.metrics {
        if metric == Metric::Ignore || !compares_rows {
            options.metrics.entry(feature).or_insert(metric);
        }
    }
    if !has_weighting && !matches!(options.algorithm, Algorithm::Ib1 | Algorithm::Ib2 { .. }) {
        options.weights.clone_from(&saved.weights);
    }
}

/// Clears each of the `paths` that equals `shared`, except the last.
fn keep_last_match<'a>(
    paths: impl DoubleEndedIterator<Item = &'a mut Option<PathBuf>>,
    shared: Option<&Path>,
) {
    let matches = paths.rev().filter(|path| path.as_deref() == shared);
    matches.skip(1).for_each(|path| *path = None);
}
