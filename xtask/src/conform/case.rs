//! Generates a random combination of table, format and flags.
//!
//! The generator avoids our intentional differences from TiMBL. `docs/timbl.md` lists them, and a
//! comment here marks each.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use instances::{SeededRng, create_rng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::samples::{Row, SampleTable, format_row};

const ALGORITHMS: [&str; 10] = [
    "IB1",
    "IB1",
    "IB1",
    "IGTREE",
    "TRIBL",
    "TRIBL2",
    "IB2",
    "leave_one_out",
    "leave_one_out",
    "cross_validate",
];
const FORMATS: [&str; 9] = [
    "C4.5", "C4.5", "Columns", "Columns", "Tabbed", "ARFF", "Sparse", "Binary", "Compact",
];

#[derive(Default)]
pub struct Case {
    pub seed: u64,
    pub flags: Vec<String>,
    /// The name and content of each input.
    files: Vec<(String, String)>,
    /// The selected value of each dimension, for the coverage report.
    pub choices: Vec<(&'static str, &'static str)>,
}

struct CaseGenerator {
    rng: SeededRng,
    case: Case,
    algorithm: &'static str,
    train: Vec<Row>,
    test: Vec<Row>,
}

impl Case {
    pub fn generate(tables: &[SampleTable], seed: u64) -> Self {
        let mut rng = create_rng(seed);
        let table = &tables[rng.random_range(0..tables.len())];
        let n_rows = rng.random_range(60..400).min(table.rows.len());
        let mut train: Vec<Row> = table.rows.sample(&mut rng, n_rows).cloned().collect();
        let mut test = train.split_off(n_rows - 30);
        test.extend_from_slice(&train[..5]);
        test.shuffle(&mut rng);

        let case = Self {
            seed,
            choices: vec![("table", table.name)],
            ..Self::default()
        };
        let mut generator = CaseGenerator {
            rng,
            case,
            algorithm: "",
            train,
            test,
        };
        generator.algorithm = generator.choose("algorithm", &ALGORITHMS);
        // TiMBL cannot cross-validate on Compact files.
        let n_formats = FORMATS.len() - usize::from(generator.algorithm == "cross_validate");
        let format = generator.choose("format", &FORMATS[..n_formats]);
        if generator.algorithm == "IB2" {
            generator.subsample_classes();
        }
        generator.select_features(format);
        generator.add_model_flags(format);
        generator.add_output_flags();
        generator.add_input_files(format);
        generator.case
    }

    pub fn write_files(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        self.files
            .iter()
            .try_for_each(|(name, text)| fs::write(directory.join(name), text))
    }
}

impl CaseGenerator {
    /// TiMBL's IB2 counts stored rows twice, and class frequencies break ties. So make each class
    /// less than half as frequent as the one before.
    fn subsample_classes(&mut self) {
        let mut counts = BTreeMap::<String, usize>::new();
        let class = |row: &Row| row[row.len() - 1].clone();
        self.train
            .iter()
            .for_each(|row| *counts.entry(class(row)).or_default() += 1);
        let mut quotas: Vec<&mut usize> = counts.values_mut().collect();
        quotas.sort_by(|a, b| b.cmp(a));
        let mut max_quota = usize::MAX;
        for quota in quotas {
            *quota = max_quota.min(*quota);
            max_quota = quota.saturating_sub(1) / 2;
        }
        self.train.retain(|row| {
            let quota = counts.entry(class(row)).or_default();
            std::mem::replace(quota, quota.saturating_sub(1)) > 0
        });
    }

    /// Keeps some of the features, and for Binary turns each into whether it has one value.
    fn select_features(&mut self, format: &str) {
        let width = self.width();
        let is_numeric_only = self.is_numeric(1) && self.rng.random_bool(0.4);
        let mut selected: Vec<usize> = (0..width)
            .filter(|&feature| !is_numeric_only || self.is_numeric(feature))
            .collect();
        // TiMBL's cache of differences puts an unseen value at 0 from the only value of a feature.
        selected.retain(|&feature| {
            self.train
                .iter()
                .take(20)
                .any(|row| row[feature] != self.train[0][feature])
        });
        selected.shuffle(&mut self.rng);
        selected.truncate(self.rng.random_range(3..=width.min(30)));
        let first = self.train[0].clone();
        for row in self.train.iter_mut().chain(&mut self.test) {
            let value = |&feature: &usize| match format {
                "Binary" => u8::from(row[feature] == first[feature]).to_string(),
                _ => row[feature].clone(),
            };
            *row = selected
                .iter()
                .map(value)
                .chain([row[width].clone()])
                .collect();
        }
    }

    fn add_model_flags(&mut self, format: &str) {
        let (algorithm, width) = (self.algorithm, self.width());
        match algorithm {
            "leave_one_out" | "cross_validate" => self.add_flags(format!("-t {algorithm}")),
            _ => self.add_flags(format!("-t test -a {algorithm}")),
        }
        let (levels, bootstrap) = (
            self.rng.random_range(1..width - 1),
            self.rng.random_range(1..20).min(self.train.len()),
        );
        match algorithm {
            "TRIBL" => self.add_flags(format!("-q{}", levels.min(3))),
            "IB2" => self.add_flags(format!("-b{bootstrap}")),
            _ => {}
        }
        self.add_metric_flags(format);

        // IB2 counts its stored rows twice, which changes weights that come from the data.
        let weightings = ["0", "file", "1", "gr", "2", "3", "4"];
        let weighting = self.choose(
            "weighting",
            if algorithm == "IB2" {
                &weightings[..2]
            } else {
                &weightings
            },
        );
        self.add_flags(format!("-w {weighting}"));
        let weights = (1..=width).map(|number| {
            format!(
                "{number} {}\n",
                f64::from(self.rng.random_range(1..40)) / 16.0
            )
        });
        self.case.files.push(("file".into(), weights.collect()));
        if algorithm == "IGTREE" {
            return;
        }

        let k = self.choose("k", &["1", "1", "1", "2", "3", "5", "11", "35"]);
        let decay = self.choose("decay", &["Z", "Z", "ID", "IL", "ED1", "ED:2:0.5"]);
        self.add_flags(format!("-k{k} -d{decay}"));
        // After its first tie TiMBL stops applying inverse-linear decay, so each row needs a run.
        if decay == "IL" && self.has_test_file() && algorithm != "IB2" {
            self.test.truncate(1);
        } else if decay == "IL" {
            self.case.choices.pop();
            self.case.flags.pop();
        }
        self.maybe_add_flag(0.15, "+x");
        if algorithm == "leave_one_out" {
            self.maybe_add_flag(0.25, "--sloppy");
        }
    }

    /// Euclidean distance is excluded, because TiMBL defines it differently.
    fn add_metric_flags(&mut self, format: &str) {
        let numeric: Vec<bool> = (0..self.width())
            .map(|feature| format != "Compact" && self.is_numeric(feature))
            .collect();
        let mut symbolic = match self.algorithm {
            // IB2's double counts also change class distributions.
            "IGTREE" => vec!["O"],
            "IB2" => vec!["O", "L", "DC"],
            // There TiMBL's divergences skip a class whose count has fallen to 0.
            "leave_one_out" | "cross_validate" => vec!["O", "M", "M", "L", "DC"],
            _ => vec!["O", "O", "M", "M", "J", "S", "L", "DC"],
        };
        // The two programs use different strings for an omitted value.
        symbolic.retain(|code| format != "Sparse" || !["L", "DC"].contains(code));
        let is_vector =
            numeric.iter().all(|&is| is) && self.algorithm != "IGTREE" && self.rng.random_bool(0.7);
        let global = self.choose(
            "metric",
            if is_vector {
                &["N", "N", "C", "D"]
            } else {
                &symbolic
            },
        );
        symbolic.retain(|&code| code != "L");

        let mut flag = format!("-m{global}");
        let probability = if self.rng.random_bool(0.5) { 0.3 } else { 0.0 };
        for (number, is_numeric) in (1..).zip(numeric) {
            if number > 2 && self.rng.random_bool(probability / 3.0) && self.algorithm != "TRIBL" {
                flag += &format!(":I{number}");
            } else if is_numeric && !is_vector && self.rng.random_bool(0.7) {
                flag += &format!(":N{number}");
            } else if !is_vector && self.rng.random_bool(probability) {
                flag += &format!(
                    ":{}{number}",
                    symbolic.choose(&mut self.rng).unwrap_or(&"O")
                );
            }
        }
        self.add_flags(flag + " -c1000000");
        if self.algorithm != "IB2" {
            self.maybe_add_flag(0.3, "-L2");
        }
        self.maybe_add_flag(0.2, "-B7");
    }

    fn add_output_flags(&mut self) {
        let is_tree = self.algorithm.contains("TR");
        if is_tree {
            self.add_flags("+D");
        }
        self.maybe_add_flag(0.7, "+vdb");
        self.maybe_add_flag(0.7, "+vdi");
        // In the other algorithms, TiMBL often prints the depth and neighbours of an earlier row.
        if ["IB1", "IB2", "IGTREE"].contains(&self.algorithm) {
            self.maybe_add_flag(0.3, "+vmd");
        }
        // In leave-one-out and cross-validation it lists classes with a count of 0.
        if !is_tree && self.has_test_file() && !self.case.flags.contains(&"+x".into()) {
            self.maybe_add_flag(0.2, "+vn");
            self.maybe_add_flag(0.15, "+vk");
        }
        // In cross-validation it takes the classes of the test fold for training classes.
        let is_fold = self.algorithm == "cross_validate";
        let votes = ["-G1:0.5", "", "", "", "-G0", "-G2", "--Beam=2"];
        let votes = self.choose("votes", &votes[usize::from(is_fold)..]);
        self.add_flags(votes);
        // At the root of a tree, its confidence is often 0.
        if votes.starts_with("-G") && !["IGTREE", "TRIBL"].contains(&self.algorithm) {
            self.maybe_add_flag(0.5, "+vcf");
        }
        for flag in &["+%", "+vas", "+vcs", "+vcm"][..if is_fold { 1 } else { 4 }] {
            self.maybe_add_flag(0.2, flag);
        }
        if self.has_test_file() {
            self.maybe_add_flag(0.2, "-W weights");
        }
    }

    fn add_input_files(&mut self, format: &str) {
        let length = self
            .train
            .iter()
            .chain(&self.test)
            .flatten()
            .map(String::len)
            .max()
            .unwrap_or(1);
        match format {
            "Compact" => self.add_flags(format!("-l{length}")),
            "Sparse" | "Binary" => self.add_flags(format!("-F {format} -N{}", self.width())),
            "Tabbed" | "ARFF" => self.add_flags(format!("-F {format}")),
            _ => {}
        }
        let has_weights = self.algorithm == "IB1" && self.maybe_add_flag(0.2, "-s1");
        let mut text = |rows: &[Row], has_weights: bool| {
            let mut text = String::from(if format == "ARFF" {
                "% sample\n@relation sample\n@data\n"
            } else {
                ""
            });
            for row in rows {
                text += &format_row(row, format, length);
                text += &if has_weights {
                    format!(" {}\n", f64::from(self.rng.random_range(1..9)) / 2.0)
                } else {
                    "\n".into()
                };
            }
            text
        };
        let mut files = vec![("test".to_owned(), text(&self.test, false))];
        if self.algorithm == "cross_validate" {
            let (first, rest) = self.train.split_at(20);
            files.extend([
                ("first".into(), text(first, false)),
                ("rest".into(), text(rest, false)),
            ]);
            files.push(("train".into(), "rest\nfirst\ntest\n".into()));
        } else {
            files.push(("train".into(), text(&self.train, has_weights)));
        }
        self.case.files.extend(files);
        self.add_flags("-f train");
    }

    fn width(&self) -> usize {
        self.train[0].len() - 1
    }

    fn is_numeric(&self, feature: usize) -> bool {
        self.train
            .iter()
            .chain(&self.test)
            .all(|row| row[feature].parse::<f64>().is_ok())
    }

    fn has_test_file(&self) -> bool {
        !self.algorithm.contains('_')
    }

    fn choose(&mut self, dimension: &'static str, choices: &[&'static str]) -> &'static str {
        let choice = choices[self.rng.random_range(0..choices.len())];
        self.case
            .choices
            .extend((!choice.is_empty()).then_some((dimension, choice)));
        choice
    }

    fn add_flags(&mut self, words: impl AsRef<str>) {
        self.case
            .flags
            .extend(words.as_ref().split_whitespace().map(String::from));
    }

    fn maybe_add_flag(&mut self, probability: f64, flag: &'static str) -> bool {
        let is_added = self.rng.random_bool(probability);
        if is_added {
            self.add_flags(flag);
            self.case.choices.push(("other flags", flag));
        }
        is_added
    }
}
