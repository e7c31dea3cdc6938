//! A run's waveform files, and their views.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use multiplus::wave::{Output, Recorder, Selection, View};
use multiplus::{Cycle, Error, Story, Testbench};
use multiplus_rtl::{NEVER, Names};

use crate::args::WaveformArgs;
use crate::console::{Failure, note};
use crate::outputs::{Outputs, TextOutput, is_stream};

/// A view opens on this many cycles at most, so that single cycles can be told apart.
const ZOOM_CYCLES: Cycle = 400;

/// The files that go beside one waveform.
struct Companions {
    dump: PathBuf,
    gtkw: TextOutput,
    surfer: TextOutput,
    /// The folder of the filters that name an FST's states.
    filters: Option<PathBuf>,
}

pub struct Waveforms {
    recorder: Recorder,
    view: View,
    dumps: Vec<PathBuf>,
    companions: Vec<Companions>,
    cycles: RangeInclusive<Cycle>,
    relative: bool,
    choice: String,
}

/// A file beside `dump`: `x.gtkw` for `x.vcd`, or `x.fst.gtkw` where that name is taken.
pub fn beside(args: &WaveformArgs, dump: &Path, extension: &str) -> PathBuf {
    let plain = dump.with_extension(extension);
    let is_taken =
        args.vcd.as_deref().is_some_and(|vcd| vcd != dump && vcd.with_extension(extension) == plain);
    let mut added = dump.as_os_str().to_owned();
    added.push(format!(".{extension}"));
    if is_taken { added.into() } else { plain }
}

fn filter_file(folder: &Path, names: &Names) -> PathBuf {
    folder.join(format!("{}.txt", names.of))
}

impl Waveforms {
    /// Chooses the signals and opens the files, if any waveform is asked for.
    pub fn start(
        args: &WaveformArgs,
        bench: &Testbench,
        outputs: &mut Outputs,
    ) -> Result<Option<Self>, Failure> {
        let cycles = args.from.unwrap_or(0)..=args.to.unwrap_or(NEVER);
        if cycles.is_empty() {
            return Err(Error::new(
                "--from",
                format_args!("cycle {} comes after --to, {}", cycles.start(), cycles.end()),
            )
            .into());
        }
        if args.vcd.is_none() && args.fst.is_none() {
            let given = [
                ("--trace", !args.trace.is_empty()),
                ("--from", args.from.is_some()),
                ("--to", args.to.is_some()),
                ("--relative-view", args.relative_view),
            ];
            return match given.into_iter().find(|(_, is_given)| *is_given) {
                Some((flag, _)) => Err(Error::new(
                    flag,
                    "there is no waveform for it to apply to; add --vcd FILE or --fst FILE",
                )
                .into()),
                None => Ok(None),
            };
        }
        let story = Story::of(bench.scenario());
        let selection = if args.trace.is_empty() {
            story.selection(bench)
        } else {
            Selection::matching(bench, &args.trace)
        };
        let selection = selection.map_err(|error| Error::new("--trace", error))?;
        let choice = match (selection.signals().len(), args.trace.is_empty()) {
            (count, true) => format!(
                "{count} signals, of the blocks on the way from {}; --trace chooses others",
                story.subject()
            ),
            (count, false) => format!("{count} signals"),
        };
        let view = View::new(story.groups(), &selection, !args.trace.is_empty());

        let (mut files, mut dumps, mut companions) = (Vec::new(), Vec::new(), Vec::new());
        for (dump, is_fst) in [(&args.vcd, false), (&args.fst, true)] {
            let Some(dump) = dump else { continue };
            let file = outputs.create(dump)?;
            files.push(if is_fst { Output::Fst(file) } else { Output::Vcd(Box::new(file)) });
            dumps.push(dump.clone());
            if is_stream(dump) {
                continue;
            }
            let mut text = |extension| TextOutput::create(beside(args, dump, extension), outputs);
            let filters = is_fst.then(|| dump.with_extension("filters"));
            companions.push(Companions {
                dump: dump.clone(),
                gtkw: text("gtkw")?,
                surfer: text("sucl")?,
                filters,
            });
        }
        for folder in companions.iter().filter_map(|companions| companions.filters.as_ref()) {
            for names in view.enumerations() {
                std::fs::create_dir_all(folder)
                    .map_err(|error| Failure::writing(folder.display(), &error))?;
                TextOutput::create(filter_file(folder, names), outputs)?.write(&View::filter(names))?;
            }
        }
        let recorder = Recorder::start(selection, files);
        Ok(Some(Self { recorder, view, dumps, companions, cycles, relative: args.relative_view, choice }))
    }

    /// Records the present cycle if it is wanted. Returns the next cycle that must not be passed
    /// over, or none if the files can take no more.
    #[inline]
    pub fn sample(&mut self, bench: &Testbench) -> Option<Cycle> {
        let now = bench.cycle();
        if self.cycles.contains(&now) {
            self.recorder.sample(bench, now);
        }
        (!self.recorder.has_failed())
            .then(|| if now < *self.cycles.start() { *self.cycles.start() } else { NEVER })
    }

    /// Ends the files, and says what is in them. A view opens on the end of a run that `failed`.
    pub fn finish(mut self, bench: &Testbench, failed: bool) -> Result<String, Failure> {
        let last = bench.cycle().min(*self.cycles.end());
        let first = last.min(*self.cycles.start());
        if !self.recorder.has_started() {
            note(format_args!(
                "warning: the run ended before --from, so the waveform has only its last cycle, {last}"
            ));
            self.recorder.sample(bench, last);
        }
        self.recorder
            .finish(last)
            .map_err(|failure| Failure::writing(self.dumps[failure.output].display(), &failure.error))?;
        let shown = (last + 1 - first).min(ZOOM_CYCLES);
        self.view.zoom(if failed { last + 1 - shown..last + 1 } else { first..first + shown });
        let mut summary = format!("waveform: cycles {first} to {last}, {}", self.choice);
        for Companions { dump, gtkw, surfer, filters } in self.companions {
            let named = |path: &Path| match (self.relative, dump.parent()) {
                (true, Some(folder)) => path.strip_prefix(folder).unwrap_or(path).display().to_string(),
                _ => std::path::absolute(path).unwrap_or(path.into()).display().to_string(),
            };
            let filter = filters.as_ref().map(|folder| |names: &Names| named(&filter_file(folder, names)));
            let text =
                self.view.gtkw(&named(&dump), &named(&gtkw.path), filter.as_ref().map(|filter| filter as _));
            summary += &format!(
                "\nopen it with: gtkwave {}",
                crate::console::shell_word(&gtkw.path.to_string_lossy())
            );
            gtkw.write(&text)?;
            surfer.write(&self.view.surfer())?;
        }
        Ok(summary)
    }
}
