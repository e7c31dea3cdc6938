//! The files in which outputs grow, and what becomes of them if the process does not finish.
//!
//! Each is in plain sight beside its output, and locked while its process lives. So the next
//! command that writes in that folder can tell what a kill has left, and removes it.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

/// It names the host, because on some cluster file systems one host cannot see another's locks.
static ENDING: LazyLock<String> = LazyLock::new(|| {
    format!(".{:08x}.partial", xxh3_64(gethostname::gethostname().as_encoded_bytes()) as u32)
});

/// The partial files and new folders of uncommitted outputs, in the order they were made.
pub fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes what uncommitted outputs have left on the disk, as far as it can.
pub fn discard_all() {
    for path in unfinished().drain(..).rev() {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
    }
}

/// Makes and locks a partial file in `folder`, for the output `name`.
pub fn create(folder: &Path, name: &str) -> io::Result<NamedTempFile> {
    let open = |path: &Path| {
        let file = OpenOptions::new().write(true).create_new(true).open(path)?;
        // Where there are no locks, nothing is reclaimed either.
        let _ = file.lock();
        // If another process reclaimed it before it was locked, this error asks for a new name.
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    };
    // Short enough for any file system, however long the output's own name is.
    let stem: String = name.trim_start_matches('.').chars().take(40).collect();
    let file = tempfile::Builder::new().prefix(&format!("{stem}.")).suffix(&*ENDING).make_in(folder, open)?;
    unfinished().push(file.path().into());
    Ok(file)
}

/// Removes the partial files in `folder` whose processes have died, as far as it can.
pub fn reclaim(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().ends_with(&*ENDING)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
