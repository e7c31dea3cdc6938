//! A run's waveform files, and their views.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use multiplus::observe::{Next, Observer, Waveform};
use multiplus::wave::{Output, Selection, View, WriteFailure};
use multiplus::{Cycle, Error, Story, Testbench, Violation};
use multiplus_rtl::{NEVER, Names};

use crate::args::WaveformArgs;
use crate::companions::{self, Seal};
use crate::console::{Failure, note, shell_word};
use crate::formats::{Format, sibling};
use crate::outputs::{Outputs, is_stream};

/// The cycles that a view opens on, at least and at most: few enough that a bare fabric's
/// packets, or a machine's handshakes, can be told apart.
const FABRIC_ZOOM: RangeInclusive<Cycle> = 40..=100;
const MACHINE_ZOOM: RangeInclusive<Cycle> = 160..=900;

/// A waveform file, and the usual names of what goes beside it.
struct Dump {
    path: PathBuf,
    gtkw: PathBuf,
    surfer: PathBuf,
    /// The folder of the filters that name an FST's states.
    filters: Option<PathBuf>,
}

pub struct Waveforms {
    waveform: Waveform,
    story: Story,
    /// The first traced cycles in which what the story follows took place.
    lead: Option<Range<Cycle>>,
    view: View,
    /// Kept if there are properties, since the view is made again around one that fails.
    selection: Option<Selection>,
    dumps: Vec<Dump>,
    relative: bool,
    choice: String,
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
    /// Writes the views, and returns the name of GTKWave's.
    fn write_views(&self, view: &View, relative: bool, outputs: &mut Outputs) -> Result<PathBuf, Failure> {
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

/// The cycles to open on: all that are `traced` if they fit, or else those around the `subject`.
fn window(
    traced: Range<Cycle>,
    subject: Option<Range<Cycle>>,
    widths: RangeInclusive<Cycle>,
) -> Range<Cycle> {
    let (&least, &most) = (widths.start(), widths.end());
    if traced.end - traced.start <= most {
        return traced;
    }
    let subject = subject.unwrap_or(traced.start..traced.start + most);
    let width = ((subject.end - subject.start) * 21 / 20).clamp(least, most);
    let start = subject.start.saturating_sub(width / 40).clamp(traced.start, traced.end - width);
    start..start + width
}

impl Waveforms {
    /// Chooses the signals and opens the files, if any waveform is asked for.
    pub fn start(
        story: impl FnOnce() -> Story,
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
        let story = story().with_properties(bench);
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
        let view = View::new(story.groups(), &selection);

        let (mut files, mut dumps) = (Vec::new(), Vec::new());
        for (path, is_fst) in [(&args.vcd, false), (&args.fst, true)] {
            let Some(path) = path else { continue };
            files.push(match is_fst {
                true => Output::Fst(outputs.open_fst(path)?),
                false => Output::Vcd(outputs.open(path, Format::Vcd)?),
            });
            let [gtkw, surfer] = ["gtkw", "sucl"].map(|extension| beside(args, path, extension));
            let filters = is_fst.then(|| sibling(path, "filters"));
            filters.as_deref().map(companions::check_folder).transpose()?;
            dumps.push(Dump { path: path.clone(), gtkw, surfer, filters });
        }
        let kept = bench.checker().map(|_| selection.clone());
        let waveform = Waveform::new(selection, files, cycles);
        let relative = args.relative_view;
        Ok(Some(Self { waveform, story, lead: None, view, selection: kept, dumps, relative, choice }))
    }

    /// Ends the files, writes their views, and says what is in them. A view opens on the end of a run
    /// that has a `violation`.
    pub fn end(
        mut self,
        bench: &Testbench,
        violation: Option<&Violation>,
        outputs: &mut Outputs,
    ) -> Result<String, Failure> {
        let from = *self.waveform.cycles().start();
        let unwritten = |failure: WriteFailure| {
            Failure::writing(self.dumps[failure.output].path.display(), &failure.error)
        };
        let (first, last) = self.waveform.finish(bench).map_err(unwritten)?.into_inner();
        if last < from {
            note(format_args!(
                "warning: the run ended before --from, so the waveform has only its last cycle, {last}"
            ));
        }
        if let Some((violation, selection)) = violation.zip(self.selection) {
            self.view = View::new(self.story.clone().led_by(violation).groups(), &selection);
        }
        let marker = (violation.is_some() && last == bench.cycle()).then_some(last);
        let widths = if bench.machine().is_none() { FABRIC_ZOOM } else { MACHINE_ZOOM };
        let widths = if self.story.spans_the_run() { 0..=NEVER } else { widths };
        let subject = marker.map(|last| last..last + 1).or(self.lead);
        self.view.zoom(window(first..last + 1, subject, widths), first..last + 1, marker);
        let mut summary = format!("waveform: cycles {first} to {last}, {}", self.choice);
        for dump in self.dumps.iter().filter(|dump| !is_stream(&dump.path)) {
            let gtkw = dump.write_views(&self.view, self.relative, outputs)?;
            summary += &format!("\nopen it with: gtkwave {}", shell_word(&gtkw.to_string_lossy()));
        }
        Ok(summary)
    }
}

impl Observer for Waveforms {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if self.lead.is_none() && self.waveform.cycles().contains(&bench.cycle()) {
            self.lead = self.story.lead_cycles(bench);
        }
        self.waveform.observe(bench)
    }
}
