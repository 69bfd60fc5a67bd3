//! Whole runs against an in-memory host.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use timbl_cli::{Error, Host, HostError, OutputFile, format_flags, parse_metrics};
use timbl_knn::{Algorithm, Metric, Settings};

type Files = Arc<Mutex<BTreeMap<PathBuf, String>>>;

#[derive(Default)]
struct MemoryHost {
    files: Files,
    log: Mutex<String>,
}

struct MemoryFile {
    files: Files,
    path: PathBuf,
    bytes: Vec<u8>,
}

impl MemoryHost {
    fn new() -> Self {
        let host = Self::default();
        host.write("train", "a,x,P\na,y,Q\nb,y,Q\nb,z,R\na,x,Q\nc,z,R\n");
        host.write("test", "a,x,P\nb,x,Z\nd,d,R\n");
        host
    }

    fn write(&self, path: &str, text: &str) {
        self.files.lock().unwrap().insert(path.into(), text.into());
    }

    fn read(&self, path: &str) -> String {
        self.read_text(path.as_ref(), None).unwrap()
    }

    fn run(&self, arguments: &str) -> Result<(), Error> {
        timbl_cli::run(arguments.split(' '), self)
    }
}

impl Host for MemoryHost {
    fn read_text(&self, path: &Path, _encoding: Option<&str>) -> Result<String, HostError> {
        let text = self.files.lock().unwrap().get(path).cloned();
        Ok(text.ok_or(io::Error::from(io::ErrorKind::NotFound))?)
    }

    fn create_output(
        &self,
        path: &Path,
        _inputs: &[PathBuf],
    ) -> Result<Box<dyn OutputFile>, HostError> {
        Ok(Box::new(MemoryFile {
            files: Arc::clone(&self.files),
            path: path.to_owned(),
            bytes: Vec::new(),
        }))
    }

    fn print(&self, text: &str) -> io::Result<()> {
        self.log.lock().unwrap().push_str(text);
        Ok(())
    }

    fn warn(&self, message: &str) {
        *self.log.lock().unwrap() += &format!("warning: {message}\n");
    }
}

impl Write for MemoryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl OutputFile for MemoryFile {
    fn finish(self: Box<Self>) -> Result<(), HostError> {
        let text = String::from_utf8(self.bytes)?;
        self.files.lock().unwrap().insert(self.path, text);
        Ok(())
    }
}

#[test]
fn predictions_and_scores_have_timbl_names_and_formats() {
    let host = MemoryHost::new();
    host.run("-f train -t test +vdb+di+cm +% --clones=2")
        .unwrap();
    assert_eq!(
        host.read("test.IB1.O.gr.k1.out"),
        "a,x,P,Q { P 1.00000, Q 2.00000 }        0.0000000000000\n\
         b,x,Z,Q { P 1.00000, Q 2.00000, R 1.00000 }        0.45688765264106\n\
         d,d,R,Q { P 1.00000, Q 3.00000, R 2.00000 }        1.1671975704982\n"
    );
    assert_eq!(
        host.read("test.IB1.O.gr.k1.%"),
        "0\ntested 3 lines \ncorrect 0 lines \n"
    );
    // The class Z is not in the training data.
    assert!(
        host.log
            .lock()
            .unwrap()
            .contains("   -*- |      0      1      0 \n")
    );
}

#[test]
fn saved_weights_round_trip() {
    let host = MemoryHost::new();
    host.run("-f train -W weights").unwrap();
    host.run("-f train -t test +vdi -w weights:sv -o loaded")
        .unwrap();
    host.run("-f train -t test +vdi -w4 -o expected").unwrap();
    assert_eq!(host.read("loaded"), host.read("expected"));
}

#[test]
fn formatted_flags_parse_for_every_algorithm() {
    for (algorithm, expected_name) in [
        (Algorithm::Ib1, "IB1"),
        (Algorithm::IgTree, "IGTree"),
        (Algorithm::Tribl { levels: 1 }, "TRIBL-1"),
        (Algorithm::Ib2 { bootstrap: 2 }, "IB2"),
        (Algorithm::Tribl2, "TRIBL2"),
    ] {
        let (host, flags) = (
            MemoryHost::new(),
            format_flags(algorithm, &Settings::default(), ":M2"),
        );
        host.run(&format!("-f train -t test {flags}")).unwrap();
        let expected_line = format!("Algorithm     : {expected_name}\n");
        assert!(host.log.lock().unwrap().contains(&expected_line), "{flags}");
    }
}

#[test]
fn metric_ranges_become_zero_based_indices() {
    let metrics = parse_metrics("m:n1:I3-4").unwrap();
    assert_eq!(metrics.global, Some(Metric::Mvdm));
    let expected = [
        (0, Metric::Numeric),
        (2, Metric::Ignore),
        (3, Metric::Ignore),
    ];
    assert_eq!(metrics.features, expected.into());
    for text in ["X", "O:N", "O:N0", "O:N3-2", "O:N1:M1"] {
        assert!(parse_metrics(text).is_err(), "{text}");
    }
}

#[test]
fn each_cause_has_its_error_variant() {
    let host = MemoryHost::new();
    host.write("empty", "\n");
    host.write("folds", "train\nempty\n");
    let run = |arguments| host.run(arguments).unwrap_err();
    assert!(matches!(run("-f train -t test -k0"), Error::Usage(_)));
    assert!(matches!(run("-f train -t empty"), Error::Input(_)));
    assert!(matches!(run("-f train -t test -mO:N3"), Error::Learner(_)));
    assert!(matches!(
        run("-f folds -t cross_validate"),
        Error::Fold { .. }
    ));
    assert!(matches!(run("-f missing -t test"), Error::Host(cause) if cause.is::<io::Error>()));
    assert!(matches!(run("-f train -I base"), Error::Host(_)));
    assert_eq!(host.files.lock().unwrap().len(), 4);
}
