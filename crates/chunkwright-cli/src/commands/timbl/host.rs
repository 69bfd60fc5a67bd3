//! Connects `timbl-cli` to the command's inputs, outputs and messages.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use chunkwright::file::Fault;
use chunkwright::file::stored::SavedKnn;
use instances::Schema;
use timbl_cli::{Host, HostError, InstanceBase, OutputFile};
use timbl_knn::Model;

use crate::common::exit_code::make_usage_error;
use crate::common::output::{Output, check_distinct_outputs, check_not_an_input};
use crate::common::{input, messages};

/// The first bytes of an instance base that TiMBL itself wrote.
const TIMBL_MAGIC: &[u8] = b"# Status:";

pub struct CommandHost;

/// Carries an error through `timbl-cli` with its causes intact, because they determine the exit code.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct CommandError(anyhow::Error);

impl Host for CommandHost {
    fn read_text(&self, path: &Path, encoding: Option<&str>) -> Result<String, HostError> {
        input::read_text(path, encoding).map_err(wrap_error)
    }

    fn create_output(
        &self,
        path: &Path,
        inputs: &[PathBuf],
    ) -> Result<Box<dyn OutputFile>, HostError> {
        let inputs = Vec::from_iter(inputs.iter().map(PathBuf::as_path));
        let output = Output::create(path, &inputs).map_err(wrap_error)?;
        // A run opens its outputs one after another, so a closed pipe must not end it.
        Ok(Box::new(output.ignore_closed_pipe()))
    }

    /// Ignores a closed pipe, so that the output files are still written.
    fn print(&self, text: &str) -> io::Result<()> {
        match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }

    fn warn(&self, message: &str) {
        messages::log_warning(message);
    }

    fn note(&self, message: &str) {
        messages::log_note(message);
    }

    fn set_quiet(&self, is_quiet: bool) {
        messages::set_quiet(is_quiet);
    }

    fn is_quiet(&self) -> bool {
        messages::is_quiet()
    }

    fn check_outputs(&self, outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<(), HostError> {
        let inputs = Vec::from_iter(inputs.iter().map(PathBuf::as_path));
        for output in outputs {
            check_not_an_input(output, &inputs).map_err(wrap_error)?;
        }
        let log = Path::new("-");
        check_distinct_outputs(outputs.iter().map(PathBuf::as_path).chain([log]))
            .map_err(wrap_error)
    }

    fn encode_instance_base(&self, model: &Model, schema: &Schema) -> Result<Vec<u8>, HostError> {
        SavedKnn::encode_instance_base(model, schema).map_err(|error| wrap_error(error.into()))
    }

    fn load_instance_base(&self, path: &Path) -> Result<InstanceBase, HostError> {
        let saved = match File::open(path)
            .map_err(Fault::from)
            .and_then(SavedKnn::decode_instance_base)
        {
            Err(Fault::Foreign(_)) if has_timbl_magic(path) => Err(anyhow!(
                "an instance base of TiMBL's own cannot be read; retrain with -f TRAIN -I FILE"
            )),
            Err(Fault::Io(cause)) => Err(cause.into()),
            result => result.map_err(Into::into),
        };
        let SavedKnn {
            options,
            training,
            schema,
            layout,
        } = saved
            .context(path.display().to_string())
            .map_err(wrap_error)?;
        Ok(InstanceBase {
            training,
            schema,
            options,
            layout,
        })
    }
}

impl OutputFile for Output {
    fn finish(self: Box<Self>) -> Result<(), HostError> {
        Output::finish(*self).map_err(wrap_error)
    }
}

/// Converts `error` to the types from which the exit code is derived.
pub fn convert_error(error: timbl_cli::Error) -> anyhow::Error {
    let message = error.to_string();
    match error {
        timbl_cli::Error::Usage(message) => make_usage_error(message),
        timbl_cli::Error::Io(cause) => cause.into(),
        timbl_cli::Error::Fold { source, .. } => convert_error(*source).context(message),
        timbl_cli::Error::Host(cause) => (cause.downcast::<CommandError>())
            .map_or_else(anyhow::Error::from_boxed, |cause| cause.0),
        error => error.into(),
    }
}

fn wrap_error(error: anyhow::Error) -> HostError {
    Box::new(CommandError(error))
}

fn has_timbl_magic(path: &Path) -> bool {
    let mut prefix = [0; TIMBL_MAGIC.len()];
    let result = File::open(path).and_then(|mut file| file.read_exact(&mut prefix));
    result.is_ok() && prefix == TIMBL_MAGIC
}
