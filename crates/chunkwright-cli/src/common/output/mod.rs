//! Writing results to a file, atomically, or to standard output.

mod brat_directory;
mod destination;
pub mod documents;
mod registry;

use std::collections::HashMap;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::path::{Path, PathBuf};

use chunkwright::file::AtomicFile;
use clap::Args;
use same_file::Handle;

use self::destination::Destination;
use self::registry::Registration;
use super::{exit_code, input};

// Flatten this into a subcommand's arguments.
#[derive(Args)]
pub struct OutputArguments {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputArguments {
    pub fn create(&self, inputs: &[&Path]) -> anyhow::Result<Output> {
        Output::create(self.path(), inputs)
    }

    /// The output's path, which is `-` for standard output.
    pub fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }
}

/// Buffered output. A file appears only on [`finish`](Self::finish).
///
/// When the reader closes a pipe, the rest of that output is discarded for as long as another
/// output is open. Only the last open output reports the closed pipe, which ends the command.
pub struct Output {
    sink: Sink,
    path: PathBuf,
    /// `None` once the reader has closed the pipe.
    registration: Option<Registration>,
    ignores_closed_pipe: bool,
}

enum Sink {
    Stdout(BufWriter<Stdout>),
    File(AtomicFile),
}

impl Output {
    /// Opens `path`, where `-` is standard output. Call it before long work, so that a bad path fails early.
    /// Fails if `path` is one of `inputs`, or another open output writes it.
    pub fn create(path: &Path, inputs: &[&Path]) -> anyhow::Result<Self> {
        check_not_an_input(path, inputs)?;
        let registration = Registration::new(path)?;
        let sink = if input::is_stdio(path) {
            Sink::Stdout(BufWriter::with_capacity(1 << 16, io::stdout()))
        } else {
            Sink::File(AtomicFile::create(path).map_err(|error| make_write_error(path, &error))?)
        };
        Ok(Self {
            sink,
            path: path.to_owned(),
            registration: Some(registration),
            ignores_closed_pipe: false,
        })
    }

    /// Never reports a closed pipe. It is for a command that opens further outputs later.
    pub fn ignore_closed_pipe(self) -> Self {
        Self {
            ignores_closed_pipe: true,
            ..self
        }
    }

    /// Fails now if [`create`](Self::create) would later, without holding a temporary file
    /// through long work: outside Linux it has a name, and an interruption would leave it on disk.
    pub fn check(path: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
        // Opening and closing a named pipe would send end-of-file to its reader.
        if !path.exists() || path.is_file() || path.is_dir() {
            Self::create(path, inputs)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        // The output is complete, so a closed pipe is not an error.
        self.ignores_closed_pipe = true;
        self.flush()?;
        if let (Sink::File(file), Some(_)) = (self.sink, &self.registration) {
            file.commit()
                .map_err(|error| make_write_error(&self.path, &error))?;
        }
        Ok(())
    }

    /// Runs `operation` on the sink. Returns `None` if the pipe is closed and the command must continue.
    fn try_unless_closed<T>(
        &mut self,
        operation: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        if self.registration.is_some() {
            let result = match &mut self.sink {
                Sink::Stdout(output) => operation(output),
                Sink::File(file) => {
                    operation(file).map_err(|error| make_write_error(&self.path, &error))
                }
            };
            match result {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.registration = None,
                result => return result.map(Some),
            }
        }
        if self.ignores_closed_pipe || registry::has_open_output() {
            Ok(None)
        } else {
            Err(ErrorKind::BrokenPipe.into())
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = self.try_unless_closed(|sink| sink.write(bytes))?;
        Ok(byte_count.unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.try_unless_closed(|sink| sink.flush()).map(drop)
    }
}

/// Whether two outputs are the same file, pipe or standard output, under any names. A terminal or
/// `/dev/null` may be shared, unless both paths are `-`.
pub fn is_same_destination(first: &Path, second: &Path) -> bool {
    (input::is_stdio(first) && input::is_stdio(second))
        || matches!((Destination::identify(first), Destination::identify(second)), (Some(first), Some(second)) if first == second)
}

/// Fails if two of `paths` are the same regular file. Several `-` are allowed, because they share one stream.
pub fn check_distinct_outputs<'a>(paths: impl IntoIterator<Item = &'a Path>) -> anyhow::Result<()> {
    let mut path_by_file = HashMap::new();
    for path in paths {
        if let Some(Destination::File(file)) = Destination::identify(path)
            && let Some(other) = path_by_file.insert(file, path)
            && !(input::is_stdio(other) && input::is_stdio(path))
        {
            let [other, path] = [other, path].map(|path| {
                if input::is_stdio(path) {
                    "standard output".to_owned()
                } else {
                    path.display().to_string()
                }
            });
            let names = if other == path {
                path
            } else {
                format!("{other} and {path}")
            };
            return Err(exit_code::make_usage_error(format!(
                "two outputs name the same file, {names}; give each a file of its own"
            )));
        }
    }
    Ok(())
}

/// Fails if `output` is the same file as one of `inputs`, including through links and redirections.
pub fn check_not_an_input(output: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
    let Some(output_handle) = open_regular_file(output, Handle::stdout) else {
        return Ok(());
    };
    let is_output =
        |path: &PathBuf| open_regular_file(path, Handle::stdin).as_ref() == Some(&output_handle);
    let mut files = inputs
        .iter()
        .flat_map(|path| iob_io::list_source_files(path));
    files.find(is_output).map_or(Ok(()), |path| {
        Err(exit_code::make_usage_error(format!(
            "{} is both input and output; write to another file",
            input::format_name(&path)
        )))
    })
}

/// `None` unless `path` is a regular file: opening a named pipe would block, and a terminal can be both input and output.
fn open_regular_file(path: &Path, open_stdio: fn() -> io::Result<Handle>) -> Option<Handle> {
    if input::is_stdio(path) {
        let is_file = |handle: &Handle| {
            handle
                .as_file()
                .metadata()
                .is_ok_and(|metadata| metadata.is_file())
        };
        open_stdio().ok().filter(is_file)
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    }
}

fn make_write_error(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write {}: {error}", path.display()),
    )
}
