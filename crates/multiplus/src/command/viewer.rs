//! `multiplus view`.

use std::path::{Path, PathBuf};
use std::process::Command;

use multiplus::Error;
use tempfile::TempDir;

use crate::args::RunArgs;
use crate::companions::{Seal, find_sealed};
use crate::console::{Failure, Verdict, is_interrupted, note};
use crate::dumps::beside;

/// Runs a scenario, and shows its waveform until GTKWave is closed. Unless the user names a
/// waveform file, it is a temporary one.
pub fn view(mut args: RunArgs) -> Result<Verdict, Failure> {
    let missing = "not found on PATH; install GTKWave, or use `multiplus run --vcd FILE` with another viewer";
    let gtkwave = find_program("gtkwave").ok_or_else(|| Error::new("gtkwave", missing))?;
    let folder = TempDir::with_prefix("multiplus-view-")
        .map_err(|error| Failure::writing("a temporary folder", &error))?;
    let dump = match args.waveform.vcd.as_ref().or(args.waveform.fst.as_ref()) {
        Some(dump) => dump.clone(),
        None => {
            let name = args.scenario.scenario.file_name().unwrap_or("scenario".as_ref());
            args.waveform.vcd.insert(folder.path().join(name).with_extension("vcd")).clone()
        }
    };
    if crate::outputs::is_stream(&dump) {
        return Err(Error::new(dump.display(), "GTKWave needs a regular file").into());
    }
    let (verdict, has_waveform) = crate::run::run(&args)?;
    if verdict == Verdict::Interrupted || !has_waveform {
        return Ok(verdict);
    }
    let usual = beside(&args.waveform, &dump, "gtkw");
    let view = find_sealed(&usual, Seal::GTKWAVE).unwrap_or(usual);
    // Absolute, so that no name can pass for an option.
    let files = [&dump, &view].map(|path| std::path::absolute(path).unwrap_or(path.clone()));
    let ended = Command::new(gtkwave).args(files).output().map_err(|error| Error::new("gtkwave", error))?;
    if holds_users_work(folder.path(), &dump) {
        note(format_args!("what you saved is kept, with its waveform, in {}", folder.keep().display()));
    }
    let said = [ended.stdout, ended.stderr].concat();
    let said = String::from_utf8_lossy(&said);
    // Without a display GTKWave prints its usage, and exits with 0.
    if said.contains("Could not initialize GTK") {
        return Err(
            Error::new("gtkwave", "it cannot open a display; `multiplus run --vcd FILE` needs none").into()
        );
    }
    said.lines().filter(|line| !line.is_empty()).for_each(note);
    match ended.status.success() || is_interrupted() {
        true => Ok(verdict),
        false => Err(Error::new("gtkwave", format_args!("it ended with {}", ended.status)).into()),
    }
}

/// Whether the temporary `folder` has more than the `dump` and its views as we wrote them.
fn holds_users_work(folder: &Path, dump: &Path) -> bool {
    let mut paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.any(|path| path != dump && !Seal::GTKWAVE.is_intact(&path) && !Seal::SURFER.is_intact(&path))
}

fn find_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}
