//! TiMBL's flags, which a general parser cannot read: they start with `+` or `-`, and values may be attached.

mod outputs;
mod paths;
pub mod table;
pub mod values;
pub mod verbosity;

use std::iter::Peekable;
use std::path::PathBuf;

use timbl_knn::{Algorithm, Options, Shortcut, Statistics, Weighting};

use self::table::{TableArguments, parse_encoding};
use self::values::{parse_number, parse_positive};
use self::verbosity::Verbosity;
use crate::host::Host;

/// The flags that take no value, or only an attached one.
const SWITCHES: &str = "xDHs%";
const FLAGS_WITH_VALUE: &str = "ftoOPIiWamwkdLqbBRFlNTMvcpe";

#[derive(Clone, Default)]
pub struct Flags {
    pub train: Option<PathBuf>,
    pub test: Option<Test>,
    pub output: Option<PathBuf>,
    pub load: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub save_weights: Option<PathBuf>,
    /// The path and section of `-w FILE:SECTION`.
    pub weights_file: Option<(PathBuf, Weighting)>,
    pub input_directory: Option<PathBuf>,
    pub output_directory: Option<PathBuf>,
    pub table: TableArguments,
    pub exemplars: Option<Exemplars>,
    pub verbosity: Verbosity,
    pub n_threads: Option<usize>,
    options: Options,
    levels: Option<usize>,
    bootstrap: Option<usize>,
    is_sloppy: bool,
    /// The raw values of `-m`, `-L` and `-d`, which the default output name repeats.
    pub raw_metric: Option<String>,
    pub raw_frequency: Option<String>,
    pub raw_decay: Option<String>,
    pub has_weighting: bool,
}

#[derive(Clone)]
pub enum Test {
    File(PathBuf),
    LeaveOneOut,
    CrossValidate,
    /// A file with the flags of one test on each line.
    List(PathBuf),
}

/// Which files' lines end in an exemplar weight.
#[derive(Clone, Copy, PartialEq)]
pub enum Exemplars {
    Both,
    Training,
    BothUnused,
}

impl Flags {
    /// Returns these flags, overridden by those in `words`.
    pub fn with_arguments<'a>(
        mut self,
        words: impl Iterator<Item = &'a str>,
        host: &dyn Host,
    ) -> Result<Self, String> {
        let mut words = words.peekable();
        while let Some(word) = words.next() {
            self.parse_flag(word, &mut words, host)
                .map_err(|message| format!("{word}: {message}"))?;
        }
        Ok(self)
    }

    /// Validates the flags and returns the model's options, without the weights of `-w FILE`.
    pub fn build_options(&self, host: &dyn Host) -> Result<Options, String> {
        let (mut options, verbosity) = (self.options.clone(), &self.verbosity);
        let lists_neighbours = verbosity.neighbours || verbosity.shells;
        if lists_neighbours && options.shortcut == Shortcut::AtOne {
            options.shortcut = Shortcut::Never;
        }
        let (mut levels, mut bootstrap) = (self.levels, self.bootstrap);
        match &mut options.algorithm {
            Algorithm::Tribl { levels: target } => {
                *target = levels
                    .take()
                    .ok_or("TRIBL needs -q, its number of levels")?
            }
            Algorithm::Ib2 { bootstrap: target } => {
                *target = bootstrap
                    .take()
                    .ok_or("IB2 needs -b, its number of first rows")?
            }
            Algorithm::IgTree if lists_neighbours => {
                return Err("IGTREE has no neighbours for +vn or +vk to list".into());
            }
            Algorithm::IgTree if options.settings.vote != Default::default() => {
                host.warn("-k and -d have no effect on IGTREE")
            }
            _ => {}
        }
        options.validate().map_err(|error| error.to_string())?;
        let is_leave_one_out = matches!(self.test, Some(Test::LeaveOneOut));
        let conflicts = [
            (levels.is_some(), "-q needs TRIBL (-a2)"),
            (bootstrap.is_some(), "-b needs IB2 (-a3)"),
            (
                self.is_sloppy && !is_leave_one_out,
                "--sloppy needs -t leave_one_out",
            ),
            (
                verbosity.confidence && verbosity.normalisation.is_none(),
                "+vcf needs -G",
            ),
        ];
        conflicts
            .iter()
            .find(|(is_violated, _)| *is_violated)
            .map_or(Ok(options), |&(_, message)| Err(message.into()))
    }

    pub fn get_leave_one_out_mode(&self) -> Statistics {
        if self.is_sloppy {
            Statistics::Kept
        } else {
            Statistics::Recomputed
        }
    }

    /// Parses the flag `word`. A value that is not attached is consumed from `rest`.
    fn parse_flag<'a>(
        &mut self,
        word: &'a str,
        rest: &mut Peekable<impl Iterator<Item = &'a str>>,
        host: &dyn Host,
    ) -> Result<(), String> {
        if let Some(long) = word
            .strip_prefix("--")
            .or((word == "-sloppy").then_some("sloppy"))
        {
            let (name, attached) = long
                .split_once('=')
                .map_or((long, None), |(name, value)| (name, Some(value)));
            return self.parse_long_flag(name, attached, rest, host);
        }
        let flag = word
            .strip_prefix(['+', '-'])
            .ok_or("expected a flag, which starts with - or +")?;
        let (letter, attached) = flag
            .split_at_checked(1)
            .ok_or_else(make_unsupported_message)?;
        let is_on = word.starts_with('+');
        if SWITCHES.contains(letter) {
            self.parse_switch(letter, attached, is_on, host)
        } else if letter == "G" {
            let separate =
                rest.next_if(|next| attached.is_empty() && !next.starts_with(['+', '-']));
            self.verbosity.normalisation =
                Some(values::parse_normalisation(separate.unwrap_or(attached))?);
            Ok(())
        } else if FLAGS_WITH_VALUE.contains(letter) {
            let value = if attached.is_empty() {
                rest.next().ok_or("it needs a value")?
            } else {
                attached
            };
            self.parse_flag_value(letter, value, is_on, host)
        } else {
            Err(make_unsupported_message())
        }
    }

    fn parse_long_flag<'a>(
        &mut self,
        name: &str,
        attached: Option<&'a str>,
        rest: &mut impl Iterator<Item = &'a str>,
        host: &dyn Host,
    ) -> Result<(), String> {
        let mut value = || attached.or_else(|| rest.next()).ok_or("it needs a value");
        let is_on = || match attached.map(str::to_ascii_lowercase).as_deref() {
            None | Some("true" | "yes" | "1") => Ok(true),
            Some("false" | "no" | "0") => Ok(false),
            _ => Err("it takes true or false"),
        };
        match name.to_ascii_lowercase().as_str() {
            "clones" | "threads" => self.n_threads = Some(parse_positive(value()?)?),
            "beam" => self.verbosity.beam = Some(parse_positive(value()?)?),
            "encoding" => self.table.encoding = Some(parse_encoding(value()?)?),
            "sloppy" => self.is_sloppy = is_on()?,
            "diversify" => self.options.diversify = is_on()?,
            "quiet" => host.set_quiet(is_on()?),
            _ => return Err(make_unsupported_message()),
        }
        Ok(())
    }

    fn parse_switch(
        &mut self,
        letter: &str,
        attached: &str,
        is_on: bool,
        host: &dyn Host,
    ) -> Result<(), String> {
        match (letter, attached) {
            ("x", "") => {
                self.options.shortcut = if is_on {
                    Shortcut::Always
                } else {
                    Shortcut::AtOne
                }
            }
            ("%", "") => self.verbosity.score_file = is_on,
            ("s", "" | "2") => self.exemplars = Some(Exemplars::Both),
            ("s", "1") => self.exemplars = Some(Exemplars::Training),
            ("s", "0") => self.exemplars = Some(Exemplars::BothUnused),
            // +D stores the class distribution of every tree node, which `timbl-knn` always does.
            ("D", "") => {}
            ("H", "") => note_ignored_flag(letter, host),
            _ => return Err(make_unsupported_message()),
        }
        Ok(())
    }

    fn parse_flag_value(
        &mut self,
        letter: &str,
        value: &str,
        is_on: bool,
        host: &dyn Host,
    ) -> Result<(), String> {
        let (options, path) = (&mut self.options, Some(PathBuf::from(value)));
        match letter {
            "f" => self.train = path,
            "o" => self.output = path,
            "i" => self.load = path,
            "I" => self.save = path,
            "W" => self.save_weights = path,
            "P" => self.input_directory = path,
            "O" => self.output_directory = path,
            "t" => {
                self.test = Some(match value {
                    "leave_one_out" => Test::LeaveOneOut,
                    "cross_validate" => Test::CrossValidate,
                    _ => value
                        .strip_prefix('@')
                        .map_or(Test::File(value.into()), |list| Test::List(list.into())),
                });
            }
            "F" => self.table.format = Some(value.into()),
            "l" => self.table.field_length = Some(parse_positive(value)?),
            "N" => self.table.n_features = Some(parse_positive(value)?),
            "T" => self.table.class_field = Some(parse_positive(value)?),
            "a" => options.algorithm = values::parse_algorithm(value)?,
            "q" => self.levels = Some(parse_positive(value)?),
            "b" => self.bootstrap = Some(parse_positive(value)?),
            "k" => options.settings.vote.k = parse_positive(value)?,
            "B" => options.n_bins = parse_positive(value)?,
            "R" => options.tie_seed = Some(parse_number(value)?),
            "M" => self.verbosity.max_listed = Some(parse_positive(value)?),
            "d" => {
                (options.settings.vote.decay, self.raw_decay) =
                    (values::parse_decay(value)?, Some(value.into()))
            }
            "L" => {
                (options.settings.distance.min_frequency, self.raw_frequency) =
                    (parse_number(value)?, Some(value.into()))
            }
            "m" => {
                let metrics = values::parse_metrics(value)?;
                options.settings.distance.metric = metrics
                    .global
                    .ok_or("it must start with the global metric")?;
                (options.metrics, self.raw_metric) = (metrics.features, Some(value.into()));
            }
            "w" => self.set_weighting(value),
            "v" => value
                .split('+')
                .filter(|item| !item.is_empty())
                .try_for_each(|item| self.verbosity.set_item(item, is_on))?,
            _ => {
                parse_number::<u64>(value)?;
                note_ignored_flag(letter, host);
            }
        }
        Ok(())
    }

    fn set_weighting(&mut self, value: &str) {
        let named_weighting = values::parse_weighting(value);
        let section = value
            .rsplit_once(':')
            .and_then(|(file, section)| Some((file, values::parse_weighting(section)?)));
        let (file, section) = section.unwrap_or((value, Weighting::GainRatio));
        self.weights_file = named_weighting.is_none().then(|| (file.into(), section));
        self.options.settings.distance.weighting = named_weighting.unwrap_or(section);
        self.has_weighting = true;
    }
}

fn make_unsupported_message() -> String {
    "this flag is not supported; -h lists those that are".into()
}

/// For flags that only tune TiMBL's caches and progress reports.
fn note_ignored_flag(letter: &str, host: &dyn Host) {
    host.note(&format!(
        "-{letter} changes no result, and has nothing to act on here"
    ));
}
