//! Recording a run's waveforms, and setting up their view.

use std::ops::{Range, RangeInclusive};

use multiplus::observe::{Next, Observer, Rows, Waveform};
use multiplus::wave::{Output, Selection, View, WriteFailure};
use multiplus::{Cycle, Error, Rule, Story, Testbench, Violation};
use multiplus_rtl::NEVER;

use crate::args::WaveformArgs;
use crate::console::{Failure, note, shell_word};
use crate::dumps::Dump;
use crate::outputs::{Outputs, is_stream};

/// The cycles that a view opens on, at least and at most: few enough that a bare fabric's
/// fields, or a machine's states, can be read.
const FABRIC_ZOOM: RangeInclusive<Cycle> = 30..=80;
const MACHINE_ZOOM: RangeInclusive<Cycle> = 120..=400;

pub struct Waveforms {
    waveform: Waveform,
    story: Story,
    /// The first traced cycles in which what the story follows took place.
    lead: Option<Range<Cycle>>,
    /// The cycle that a view is to mark, if it is not that of a violation.
    pub marker: Option<Cycle>,
    selection: Selection,
    dumps: Vec<Dump>,
    relative: bool,
    choice: String,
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

/// The rows and the signals that the flags ask for, and the story with any words of memory in it.
pub fn choose(
    story: Story,
    args: &WaveformArgs,
    bench: &Testbench,
) -> Result<(Story, Rows, Selection), Error> {
    let mut rows = Rows::default();
    let words = args.trace_word.iter().map(|word| rows.add_word(bench, word.node, word.offset));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let story = story.with_properties(bench).led_by("Memory".into(), words.clone());
    let selection = match args.trace.is_empty() {
        true => story.selection(&rows.beside(bench)),
        false => Selection::matching(&rows.beside(bench), &[&args.trace[..], &words].concat()),
    };
    Ok((story, rows, selection.map_err(|error| Error::new("--trace", error))?))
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
            let cause = format!("cycle {} comes after --to, {}", cycles.start(), cycles.end());
            return Err(Error::new("--from", cause).into());
        }
        let dumps = Dump::open(args, outputs)?;
        Ok((!dumps.is_empty()).then(|| Self::new(story(), args, dumps, cycles, bench)).transpose()?)
    }

    /// The same, of some `cycles` into files that are open.
    pub fn new(
        story: Story,
        args: &WaveformArgs,
        dumps: Vec<(Dump, Output)>,
        cycles: RangeInclusive<Cycle>,
        bench: &Testbench,
    ) -> Result<Self, Error> {
        let (story, rows, selection) = choose(story, args, bench)?;
        let choice = match (selection.signals().len(), args.trace.is_empty()) {
            (count, true) => {
                format!("{count} signals, of the blocks on {}; --trace chooses others", story.subject())
            }
            (count, false) => format!("{count} signals"),
        };
        let (dumps, files) = dumps.into_iter().unzip();
        let (waveform, relative) =
            (Waveform::new(bench, rows, selection.clone(), files, cycles), args.relative_view);
        Ok(Self { waveform, story, lead: None, marker: None, selection, dumps, relative, choice })
    }

    /// Ends the files, writes their views, and says what is in them. A view opens on the end of a run
    /// that has a `violation`.
    pub fn end(
        self,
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
        let story = match violation.filter(|violation| violation.rule == Rule::Assertion) {
            Some(violation) => self.story.led_by_failure(violation),
            None => self.story,
        };
        let widths = if bench.machine().is_none() { FABRIC_ZOOM } else { MACHINE_ZOOM };
        let subject = self.marker.map(|cycle| cycle.saturating_sub(widths.start() / 2)..cycle + 1);
        let widths = if story.spans_the_run() { 0..=NEVER } else { widths };
        let marker = self.marker.or((violation.is_some() && last == bench.cycle()).then_some(last));
        let subject = subject.or(marker.map(|last| last..last + 1)).or(self.lead);
        let mut view = View::new(&story.groups(), &self.selection);
        view.zoom(window(first..last + 1, subject, widths), first..last + 1, marker);
        let mut summary = format!("waveform: cycles {first} to {last}, {}", self.choice);
        for dump in self.dumps.iter().filter(|dump| !is_stream(&dump.path)) {
            let gtkw = dump.write_views(&view, self.relative, outputs)?;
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
