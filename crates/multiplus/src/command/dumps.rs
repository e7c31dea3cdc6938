//! A run's waveform files, and the views that go beside them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use multiplus::Error;
use multiplus::wave::{Output, View};
use multiplus_rtl::Names;

use crate::args::WaveformArgs;
use crate::companions::{self, Seal};
use crate::console::Failure;
use crate::formats::{Format, sibling};
use crate::outputs::Outputs;

/// A waveform file, and the usual names of what goes beside it.
pub struct Dump {
    pub path: PathBuf,
    gtkw: PathBuf,
    surfer: PathBuf,
    /// The folder of the filters that name the states of a file without strings.
    filters: Option<PathBuf>,
}

/// A file beside `dump`: `x.gtkw` for `x.vcd`, or `x.fst.gtkw` where that name is taken.
pub fn beside(args: &WaveformArgs, dump: &Path, extension: &str) -> PathBuf {
    let plain = sibling(dump, extension);
    let whole = |path: &Path| std::path::absolute(path).ok();
    let is_taken = args
        .vcd
        .as_deref()
        .is_some_and(|vcd| vcd != dump && whole(&sibling(vcd, extension)) == whole(&plain));
    let mut added = dump.as_os_str().to_owned();
    added.push(format!(".{extension}"));
    if is_taken { added.into() } else { plain }
}

impl Dump {
    /// Opens the files that are asked for. It is an error if there are none, and other flags need some.
    pub fn open(args: &WaveformArgs, outputs: &mut Outputs) -> Result<Vec<(Self, Output)>, Failure> {
        let mut dumps = Vec::new();
        for (path, is_fst) in [(&args.vcd, false), (&args.fst, true)] {
            let Some(path) = path else { continue };
            let file = match (is_fst, args.strict_vcd) {
                (true, _) => Output::Fst(outputs.open_fst(path)?),
                (false, true) => Output::StrictVcd(outputs.open(path, Format::Vcd)?),
                (false, false) => Output::Vcd(outputs.open(path, Format::Vcd)?),
            };
            let [gtkw, surfer] = ["gtkw", "sucl"].map(|extension| beside(args, path, extension));
            let filters = match args.strict_vcd {
                true => Some(beside(args, path, "filters")),
                false => is_fst.then(|| sibling(path, "filters")),
            };
            filters.as_deref().map(companions::check_folder).transpose()?;
            dumps.push((Self { path: path.clone(), gtkw, surfer, filters }, file));
        }
        let given = [
            ("--trace", !args.trace.is_empty()),
            ("--trace-word", !args.trace_word.is_empty()),
            ("--from", args.from.is_some()),
            ("--to", args.to.is_some()),
            ("--relative-view", args.relative_view),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given && dumps.is_empty()) {
            Some((flag, _)) => Err(needs_a_waveform(flag).into()),
            None => Ok(dumps),
        }
    }

    /// Writes the views, and returns the name of GTKWave's.
    pub fn write_views(
        &self,
        view: &View,
        relative: bool,
        outputs: &mut Outputs,
    ) -> Result<PathBuf, Failure> {
        let named = |path: &Path| match (relative, self.path.parent()) {
            (true, Some(folder)) => path.strip_prefix(folder).unwrap_or(path).display().to_string(),
            _ => std::path::absolute(path).unwrap_or(path.into()).display().to_string(),
        };
        let mut filters = HashMap::new();
        if let Some(folder) = &self.filters {
            for names in view.enumerations() {
                outputs.create_folder(folder)?;
                let usual = folder.join(format!("{}.txt", names.of));
                let path = companions::write(outputs, &usual, &View::filter(names), |_| false)?;
                filters.insert(names.of, named(&path));
            }
        }
        let filter = |names: &Names| filters[names.of].clone();
        let filter = self.filters.as_ref().map(|_| &filter as _);
        let gtkw = companions::write_sealed(outputs, &self.gtkw, Seal::GTKWAVE, |gtkw| {
            view.gtkw(&named(&self.path), &named(gtkw), filter)
        })?;
        companions::write_sealed(outputs, &self.surfer, Seal::SURFER, |_| view.surfer())?;
        Ok(gtkw)
    }
}

pub fn needs_a_waveform(flag: &str) -> Error {
    Error::new(flag, "there is no waveform for it to apply to; add --vcd FILE or --fst FILE")
}
