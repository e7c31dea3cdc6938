//! Output files that take their place only once they are whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use multiplus::Error;
use tempfile::TempPath;

use crate::console::Failure;

/// The temporary files and new folders of uncommitted outputs, in the order they were made.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> impl std::ops::DerefMut<Target = Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes what uncommitted outputs have left on the disk, as far as it can.
pub fn discard_all() {
    for path in unfinished().drain(..).rev() {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
    }
}

/// An output that is being written.
#[derive(Debug)]
struct Staged {
    /// As the user named it.
    name: PathBuf,
    /// With links followed.
    target: PathBuf,
    /// Where it is written until it is whole; a device or pipe is written directly.
    temporary: Option<TempPath>,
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

    /// Opens an output, unless it is an input or another output.
    pub fn create(&mut self, name: &Path) -> Result<File, Failure> {
        const TWICE: &str = "would be written twice, as two outputs of this command";
        let failure = |error: io::Error| Failure::writing(name.display(), &error);
        let refuse = |cause: &str| Err(Error::new(name.display(), cause).into());
        let is_same = |other: &PathBuf| {
            other.is_file() && name.is_file() && same_file::is_same_file(other, name).unwrap_or(false)
        };
        if self.inputs.iter().any(is_same) {
            return refuse("is an input of this command, and would be overwritten");
        }
        if name == Path::new("-") {
            return refuse("is not taken for standard output; that is /dev/stdout");
        }
        if is_stream(name) {
            if name != Path::new("/dev/null") && self.staged.iter().any(|other| other.name == name) {
                return refuse(TWICE);
            }
            let file = open_stream(name).map_err(failure)?;
            self.staged.push(Staged { name: name.into(), target: name.into(), temporary: None });
            return Ok(file);
        }
        let target = resolve(name).map_err(failure)?;
        if self.staged.iter().any(|other| other.target == target || is_same(&other.target)) {
            return refuse(TWICE);
        }
        let existing = match OpenOptions::new().write(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.and_then(|file| file.metadata()).map_err(failure)?.permissions()),
        };
        let folder = target.parent().unwrap_or(Path::new("."));
        let open = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".multiplus-")
            .make_in(folder, open)
            .map_err(failure)?
            .into_parts();
        unfinished().push(temporary.to_path_buf());
        existing
            .into_iter()
            .try_for_each(|permissions| file.set_permissions(permissions))
            .map_err(failure)?;
        self.staged.push(Staged { name: name.into(), target, temporary: Some(temporary) });
        Ok(file)
    }

    /// Makes a folder for outputs, unless it is there.
    pub fn create_folder(&mut self, name: &Path) -> Result<(), Failure> {
        if !name.is_dir() {
            fs::create_dir(name).map_err(|error| Failure::writing(name.display(), &error))?;
            unfinished().push(name.into());
        }
        Ok(())
    }

    /// Puts every output in its place.
    pub fn commit(mut self) -> Result<(), Failure> {
        unfinished().clear();
        self.staged.drain(..).try_for_each(|Staged { name, target, temporary }| {
            temporary
                .map_or(Ok(()), |temporary| temporary.persist(target))
                .map_err(|error| Failure::writing(name.display(), &error.error))
        })
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        discard_all();
    }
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
#[derive(Debug)]
pub struct TextOutput {
    pub path: PathBuf,
    file: File,
}

impl TextOutput {
    pub fn create(path: PathBuf, outputs: &mut Outputs) -> Result<Self, Failure> {
        Ok(Self { file: outputs.create(&path)?, path })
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
