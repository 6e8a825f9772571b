//! The files, folders and pipes of an import, which can be read more than once.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use tempfile::SpooledTempFile;
use wellkept::{
    Error, Result,
    formats::{Item, Reader},
};

/// More of a pipe than this is kept in a file, which has no name and goes with the process.
const PIPE_BYTES_IN_MEMORY: usize = 16 << 20;

pub struct Inputs {
    reader: Reader,
    inputs: Vec<Input>,
}

enum Input {
    Path(PathBuf),
    Pipe { name: String, copy: SpooledTempFile },
}

impl Inputs {
    /// `-` stands for standard input.
    pub fn open(reader: Reader, paths: &[PathBuf]) -> Result<Self> {
        let inputs = paths.iter().map(|path| Input::open(path)).collect::<Result<_>>()?;
        Ok(Self { reader, inputs })
    }

    pub fn read(&mut self, each: &mut dyn FnMut(Item) -> Result<()>) -> Result<()> {
        self.inputs.iter_mut().try_for_each(|input| match input {
            Input::Path(path) => self.reader.read_path(path, each),
            Input::Pipe { name, copy } => {
                copy.rewind().map_err(|cause| unreadable(name, cause))?;
                self.reader.read(name, copy, each)
            }
        })
    }
}

impl Input {
    fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::pipe("stdin".into(), io::stdin());
        }
        if !is_pipe(path) {
            return Ok(Self::Path(path.to_owned()));
        }
        let name = path.display().to_string();
        let pipe = File::open(path).map_err(|cause| unreadable(&name, cause))?;
        Self::pipe(name, pipe)
    }

    fn pipe(name: String, mut pipe: impl Read) -> Result<Self> {
        let mut copy = SpooledTempFile::new(PIPE_BYTES_IN_MEMORY);
        io::copy(&mut pipe, &mut copy).map_err(|cause| unreadable(&name, cause))?;
        Ok(Self::Pipe { name, copy })
    }
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path == Path::new("/dev/stdin")
        || path.metadata().is_ok_and(|about| about.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_pipe(_: &Path) -> bool {
    false
}

fn unreadable(name: &str, cause: io::Error) -> Error {
    Error::io(format_args!("cannot read {name}"), cause)
}
