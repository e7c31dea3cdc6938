//! The files and commands by which a failure of a property test is repeated.

use std::fs;
use std::path::{Path, PathBuf};

use multiplus_input::shell_word;

use crate::observe::{Rows, Until, Waveform};
use crate::wave::{Output, View};
use crate::{Cycle, Error, Options, Scenario, Story, Testbench};

/// The cycles before the failure that a waveform has, at most, and those that its view opens on.
const TRACED: Cycle = 20_000;
const SHOWN: Cycle = 300;

/// The command that runs the calling test again, on the same cases. The test harness names a thread after its test.
pub(crate) fn test_command() -> String {
    let variable = |name: &str| Some(format!("{name}={} ", shell_word(&std::env::var(name).ok()?)));
    let variables =
        String::from_iter(["PROPTEST_CASES", "PROPTEST_RNG_SEED"].into_iter().filter_map(variable));
    let words = match (std::thread::current().name(), std::env::var("CARGO_PKG_NAME")) {
        (Some(test), Ok(package)) if test != "main" => {
            ["cargo", "test", "--package", &package, "--", "--exact", test].map(String::from).into()
        }
        _ => Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned())),
    };
    variables + &Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}

/// Writes the waveform of a scenario's cycles up to the `last`, and a view, beside its `file`. Returns the waveform's name.
pub(crate) fn write_waveform(scenario: &Scenario, last: Cycle, file: &Path) -> Result<PathBuf, Error> {
    let (vcd, gtkw, first) =
        (file.with_extension("vcd"), file.with_extension("gtkw"), last.saturating_sub(TRACED));
    if vcd == file || gtkw == file {
        return Err(Error::new(file.display(), "has the name that its waveform needs; end it in .toml"));
    }
    let mut bench = Testbench::with_blocks(scenario, Options::full(), &[])?;
    let (story, rows) = (Story::of(scenario).with_properties(&bench), Rows::default());
    let selection =
        story.selection(&rows.beside(&bench)).map_err(|error| Error::new(vcd.display(), error))?;
    let unwritable = |error| Error::unwritable(vcd.display(), &error);
    let (mut view, output) =
        (View::new(&story.groups(), &selection), fs::File::create(&vcd).map_err(unwritable)?);
    let mut waveform =
        Waveform::new(&bench, rows, selection, vec![Output::Vcd(Box::new(output))], first..=last);
    bench.watch(&mut [&mut waveform, &mut Until(last)]);
    waveform.finish(&bench).map_err(|failure| unwritable(failure.error))?;
    view.zoom(last.saturating_sub(SHOWN)..last + 1, first..last + 1, Some(last));
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into()).display().to_string();
    // A view that is there may have been edited, and the signals of the same test change little.
    if !gtkw.exists() {
        fs::write(&gtkw, view.gtkw(&absolute(&vcd), &absolute(&gtkw), None))
            .map_err(|error| Error::unwritable(gtkw.display(), &error))?;
    }
    Ok(vcd)
}
