//! `multiplus view`.

use std::path::PathBuf;
use std::process::Command;

use multiplus::Error;

use crate::args::RunArgs;
use crate::console::{Failure, Verdict};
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
    let status = Command::new(gtkwave)
        .args(files)
        .stdout(std::io::stderr())
        .status()
        .map_err(|error| Error::new("gtkwave", error))?;
    match status.success() || crate::console::is_interrupted() {
        true => Ok(verdict),
        false => {
            Err(Error::new("gtkwave", format_args!("it ended with {status}; is there a display?")).into())
        }
    }
}

fn find_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}
