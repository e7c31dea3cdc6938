//! Views, filters and plots: the files that a command names itself. The user may have saved or
//! edited one of that name, which then stays, and ours goes beside it.

use std::fs;
use std::path::{Path, PathBuf};

use multiplus::Error;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::console::{Failure, note};
use crate::outputs::Outputs;

/// No file of ours is longer.
const LONGEST: u64 = 64 << 20;

/// A last line with a checksum of the others and of the file's name, by which a later run knows that
/// the user has neither changed the file nor put it there.
#[derive(Clone, Copy, Debug)]
pub struct Seal {
    /// What begins and ends a comment in that kind of file.
    comment: [&'static str; 2],
}

impl Seal {
    pub const GTKWAVE: Self = Self { comment: ["[*] ", ""] };
    pub const SURFER: Self = Self { comment: ["# ", ""] };
    pub const TOML: Self = Self::SURFER;
    pub const SVG: Self = Self { comment: ["<!-- ", " -->"] };

    fn line(self, path: &Path, text: &str) -> String {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let ([open, close], sum) = (self.comment, xxh3_64_with_seed(text.as_bytes(), xxh3_64(name)));
        format!("{open}multiplus replaces this file only while it is unchanged: {sum:016x}{close}\n")
    }

    pub fn on(self, path: &Path, text: &str) -> String {
        format!("{text}{}", self.line(path, text))
    }

    pub fn is_intact(self, path: &Path) -> bool {
        read_replaceable(path).is_some_and(|file| {
            let parts = file.split_at_checked(file.len().saturating_sub(self.line(path, "").len()));
            parts.is_some_and(|(text, line)| line == self.line(path, text))
        })
    }
}

/// The text of a file that is not protected from writing, and is small enough to be ours.
fn read_replaceable(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    let may_be_ours = metadata.is_file() && metadata.len() <= LONGEST && !metadata.permissions().readonly();
    may_be_ours.then(|| fs::read_to_string(path).ok())?
}

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// `x.gtkw`, `x.new.gtkw`, `x.new-2.gtkw` and so on.
fn names(usual: &Path) -> impl Iterator<Item = PathBuf> {
    let ending = usual.extension().unwrap_or_default().display();
    (0..).map(move |count| match count {
        0 => usual.into(),
        1 => usual.with_extension(format!("new.{ending}")),
        _ => usual.with_extension(format!("new-{count}.{ending}")),
    })
}

/// The name that [`write_sealed`] took.
pub fn find_sealed(usual: &Path, seal: Seal) -> Option<PathBuf> {
    names(usual).take_while(|name| !is_absent(name)).find(|name| seal.is_intact(name))
}

/// Refuses a folder's name that something else has, so that a long run does not end in finding that.
pub fn check_folder(name: &Path) -> Result<(), Error> {
    match is_absent(name) || name.is_dir() {
        true => Ok(()),
        false => Err(Error::new(name.display(), "cannot be written: it is there, and is not a folder")),
    }
}

/// Writes under the first of the [`names`] at which nothing would be lost, and returns that.
/// `text` is given the name, and `is_ours` the name and what is there now.
fn place(
    outputs: &mut Outputs,
    usual: &Path,
    text: impl Fn(&Path) -> String,
    is_ours: impl Fn(&Path, &str) -> bool,
) -> Result<PathBuf, Failure> {
    let is_free = |name: &PathBuf| {
        !outputs.uses(name)
            && (is_absent(name) || read_replaceable(name).is_some_and(|old| is_ours(name, &old)))
    };
    let name = names(usual).find(is_free).expect("a folder holds only so many files");
    outputs.write(&name, &text(&name))?;
    if name != usual {
        note(format_args!(
            "{} may hold your changes, so it is kept; this run's is {}",
            usual.display(),
            name.display()
        ));
    }
    Ok(name)
}

/// Writes a file that has no seal. It replaces only its like, or one that `is_ours`.
pub fn write(
    outputs: &mut Outputs,
    usual: &Path,
    text: &str,
    is_ours: impl Fn(&str) -> bool,
) -> Result<PathBuf, Failure> {
    place(outputs, usual, |_| text.into(), |_, old| old == text || is_ours(old))
}

/// Writes a file with a `seal`, and returns its name, which `text` is given too. Call it once the run
/// is over, since the user may save a view while that goes on.
pub fn write_sealed(
    outputs: &mut Outputs,
    usual: &Path,
    seal: Seal,
    text: impl Fn(&Path) -> String,
) -> Result<PathBuf, Failure> {
    place(
        outputs,
        usual,
        |name| seal.on(name, &text(name)),
        |name, old| seal.is_intact(name) || old == text(name),
    )
}
