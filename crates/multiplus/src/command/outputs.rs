//! Output files that take their place only once they are whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;
use multiplus::Error;
use tempfile::NamedTempFile;

use crate::console::Failure;
use crate::formats::{Format, is_gzip};
use crate::partial;

/// An output that is being written.
#[derive(Debug)]
struct Staged {
    /// As the user named it.
    name: PathBuf,
    /// With links followed.
    target: PathBuf,
    /// Where it is written until it is whole; a device or pipe is written directly.
    partial: Option<NamedTempFile>,
    packer: Option<Packer>,
}

/// A gzip stream, which one owner writes and [`Outputs::commit`] ends.
#[derive(Clone, Debug)]
struct Packer(Arc<Mutex<GzEncoder<File>>>);

impl Packer {
    fn encoder(&self) -> MutexGuard<'_, GzEncoder<File>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder().flush()
    }
}

/// The outputs of one command. If it is dropped uncommitted, existing files stay as they were.
#[derive(Debug)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    staged: Vec<Staged>,
}

/// Whether `path` is a device, a pipe or a stream of this process, which cannot be replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|prefix| path.starts_with(prefix));
    is_descriptor || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

impl Outputs {
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { inputs: inputs.into_iter().map(Path::to_owned).collect(), staged: Vec::new() }
    }

    /// Opens an output whose name must suit its `format`. It is packed if the name ends in `.gz`.
    pub fn open(&mut self, name: &Path, format: Format) -> Result<Box<dyn Write + Send>, Failure> {
        self.refuse_input(name)?;
        format.check(name)?;
        self.create(name)
    }

    fn create(&mut self, name: &Path) -> Result<Box<dyn Write + Send>, Failure> {
        self.refuse_input(name)?;
        let (file, staged) = self.stage(name)?;
        if !is_gzip(name) {
            return Ok(Box::new(file));
        }
        let packer = Packer(Arc::new(Mutex::new(GzEncoder::new(file, Compression::fast()))));
        Ok(Box::new(staged.packer.insert(packer).clone()))
    }

    /// Opens an FST, whose writer goes back and forth in its file.
    pub fn open_fst(&mut self, name: &Path) -> Result<File, Failure> {
        self.refuse_input(name)?;
        Format::Fst.check(name)?;
        if is_stream(name) && name != Path::new("/dev/null") {
            let cause = "an FST needs a regular file; only a VCD can be streamed";
            return Err(Error::new(name.display(), cause).into());
        }
        Ok(self.stage(name)?.0)
    }

    /// Writes the whole of a file that the command itself has named.
    pub fn write(&mut self, name: &Path, text: &str) -> Result<(), Failure> {
        self.refuse_input(name)?;
        let (mut file, _) = self.stage(name)?;
        file.write_all(text.as_bytes()).map_err(|error| Failure::writing(name.display(), &error))
    }

    /// Gives up an output that has been opened. Any old file of that name stays.
    pub fn abandon(&mut self, name: &Path) {
        self.staged.retain(|staged| staged.name != name);
    }

    /// Whether a file is an input or an output already.
    pub fn uses(&self, name: &Path) -> bool {
        self.refuse_input(name).is_err() || resolve(name).is_ok_and(|target| self.writes(&target))
    }

    fn writes(&self, target: &Path) -> bool {
        self.staged.iter().any(|other| other.target == target || is_same_file(&other.target, target))
    }

    fn refuse_input(&self, name: &Path) -> Result<(), Error> {
        match self.inputs.iter().any(|input| is_same_file(input, name)) {
            true => Err(Error::new(name.display(), "is an input of this command, and would be overwritten")),
            false => Ok(()),
        }
    }

    fn stage(&mut self, name: &Path) -> Result<(File, &mut Staged), Failure> {
        const TWICE: &str = "would be written twice, as two outputs of this command";
        let failure = |error: io::Error| Failure::writing(name.display(), &error);
        let refuse = |cause: &str| Err(Error::new(name.display(), cause).into());
        if name == Path::new("-") {
            return refuse("is not taken for standard output; that is /dev/stdout");
        }
        let (file, target, partial) = if is_stream(name) {
            if name != Path::new("/dev/null") && self.staged.iter().any(|other| other.name == name) {
                return refuse(TWICE);
            }
            (open_stream(name).map_err(failure)?, name.into(), None)
        } else {
            let target = resolve(name).map_err(failure)?;
            if self.writes(&target) {
                return refuse(TWICE);
            }
            let partial = self.stand_in(&target).map_err(failure)?;
            (partial.as_file().try_clone().map_err(failure)?, target, Some(partial))
        };
        let place = self.staged.len();
        self.staged.push(Staged { name: name.into(), target, partial, packer: None });
        Ok((file, &mut self.staged[place]))
    }

    /// A partial file that can take the place of `target`, and has its permissions.
    fn stand_in(&self, target: &Path) -> io::Result<NamedTempFile> {
        let existing = match OpenOptions::new().write(true).open(target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?.metadata()?.permissions()),
        };
        let folder = target.parent().unwrap_or(Path::new("."));
        if self.staged.iter().all(|other| other.target.parent() != Some(folder)) {
            partial::reclaim(folder);
        }
        let file = partial::create(folder, &target.file_name().unwrap_or_default().to_string_lossy())?;
        existing.into_iter().try_for_each(|permissions| file.as_file().set_permissions(permissions))?;
        Ok(file)
    }

    /// Makes a folder for outputs, unless it is there.
    pub fn create_folder(&mut self, name: &Path) -> Result<(), Failure> {
        match fs::create_dir(name) {
            Ok(()) => partial::unfinished().push(name.into()),
            Err(_) if name.is_dir() => {}
            Err(error) => return Err(Failure::writing(name.display(), &error)),
        }
        Ok(())
    }

    /// Puts every output in its place.
    pub fn commit(mut self) -> Result<(), Failure> {
        for Staged { name, packer, .. } in &self.staged {
            let ended = packer.iter().try_for_each(|packer| packer.encoder().try_finish());
            ended.map_err(|error| Failure::writing(name.display(), &error))?;
        }
        // Held to the end, so that a second Ctrl-C cannot leave some outputs new and some old.
        let mut unfinished = partial::unfinished();
        unfinished.clear();
        self.staged.drain(..).try_for_each(|Staged { name, target, partial, .. }| {
            partial
                .map_or(Ok(()), |partial| partial.persist(target).map(drop))
                .map_err(|error| Failure::writing(name.display(), &error.error))
        })
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        partial::discard_all();
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Standard output and error are shared, not opened again: if they are files, two positions in
/// one would write over each other.
fn open_stream(name: &Path) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        match name.to_str() {
            Some("/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1") => {
                return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
            }
            Some("/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2") => {
                return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
            }
            _ => {}
        }
    }
    OpenOptions::new().append(true).open(name)
}

/// A small output, opened at the start and written at the end.
pub struct TextOutput {
    pub path: PathBuf,
    file: Box<dyn Write + Send>,
}

impl TextOutput {
    pub fn open(path: PathBuf, format: Format, outputs: &mut Outputs) -> Result<Self, Failure> {
        Ok(Self { file: outputs.open(&path, format)?, path })
    }

    pub fn write(mut self, text: &str) -> Result<(), Failure> {
        self.file.write_all(text.as_bytes()).map_err(|error| Failure::writing(self.path.display(), &error))
    }
}

/// The absolute path of a file that need not exist yet, with links followed.
fn resolve(name: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(name)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else { break };
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) if name.to_string_lossy().ends_with(std::path::is_separator) => break,
            Err(_) => return Ok(folder.canonicalize()?.join(file)),
        }
    }
    Err(io::Error::other("it does not name a file"))
}
