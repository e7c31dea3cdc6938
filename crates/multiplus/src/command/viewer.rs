//! `multiplus view`.

use std::path::PathBuf;
use std::process::Command;

use multiplus::Error;

use crate::args::RunArgs;
use crate::console::{Failure, Verdict, is_interrupted, note};
use crate::waveforms::beside;

/// Runs a scenario, and shows its waveform until GTKWave is closed. Unless the user names a
/// waveform file, it is a temporary one.
pub fn view(mut args: RunArgs) -> Result<Verdict, Failure> {
    let missing = "not found on PATH; install GTKWave, or use `multiplus run --vcd FILE` with another viewer";
    let gtkwave = find_program("gtkwave").ok_or_else(|| Error::new("gtkwave", missing))?;
    let folder = tempfile::tempdir().map_err(|error| Failure::writing("a temporary folder", &error))?;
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
    let verdict = crate::run::run(&args)?;
    if verdict == Verdict::Interrupted {
        return Ok(verdict);
    }
    // Absolute, so that no name can pass for an option.
    let files = [&dump, &beside(&args.waveform, &dump, "gtkw")]
        .map(|path| std::path::absolute(path).unwrap_or(path.clone()));
    let ended = Command::new(gtkwave).args(files).output().map_err(|error| Error::new("gtkwave", error))?;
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

fn find_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}
