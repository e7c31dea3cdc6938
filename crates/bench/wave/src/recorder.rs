//! Sampling a design, and handing its changes to a writer thread in bounded batches.

use std::fs::File;
use std::io::{self, Write};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender, bounded};
use multiplus_rtl::{CYCLE_NS, Cycle, Design, Signal};

use crate::fst::FstSink;
use crate::selection::Selection;
use crate::sink::{Change, Sink};
use crate::taps::Taps;
use crate::vcd::VcdSink;

const BATCH: usize = 1 << 14;
const BATCHES: usize = 8;
const CLOCK: u32 = 0;
const NETWORK_CLOCK: u32 = 1;
/// While nothing traced changes for longer than this, the clock rests, so that a wait of
/// billions of cycles does not fill the disk.
const LONGEST_CLOCKED_PAUSE: Cycle = 100_000;

/// A waveform file to write.
#[non_exhaustive]
pub enum Output {
    /// A value change dump, with states and text as strings.
    Vcd(Box<dyn Write + Send>),
    /// One that keeps to IEEE 1364, with states as numbers and text as ASCII on wires.
    StrictVcd(Box<dyn Write + Send>),
    /// GTKWave's compressed format, with states and text likewise.
    Fst(File),
}

/// An output that could not be written.
#[derive(Debug)]
#[non_exhaustive]
pub struct WriteFailure {
    /// Its place among the outputs.
    pub output: usize,
    /// The cause.
    pub error: io::Error,
}

impl std::fmt::Display for WriteFailure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "a waveform cannot be written: {}", self.error)
    }
}

impl std::error::Error for WriteFailure {}

/// Writes the selected signals of a design to waveform files.
pub struct Recorder {
    taps: Taps,
    row_taps: Taps,
    /// Network cycles, or *ticks*, in each cycle.
    ratio: u64,
    /// A change of [`CLOCK`] begins a tick, whose number is the value.
    batch: Vec<Change>,
    started: bool,
    /// The tick after the last that was sampled.
    next: u64,
    full: Sender<Vec<Change>>,
    empty: Receiver<Vec<Change>>,
    failed: bool,
    writer: JoinHandle<Result<(), WriteFailure>>,
}

impl Recorder {
    /// Starts the writer thread.
    pub fn start(selection: Selection, outputs: Vec<Output>) -> Self {
        let [taps, row_taps] =
            [&selection.blocks, &selection.rows].map(|traced| Taps::new(&selection, traced));
        let ratio = selection.clock_ratio.into();
        let ((full, to_write), (written, empty)) = (bounded(BATCHES), bounded(BATCHES + 2));
        let writer =
            std::thread::spawn(move || write(outputs, selection.signals(), ratio, &to_write, &written));
        Self {
            taps,
            row_taps,
            ratio,
            batch: Vec::new(),
            started: false,
            next: 0,
            full,
            empty,
            failed: false,
            writer,
        }
    }

    /// Records the wires of `cycle`. After the first call, call it for every cycle in which
    /// the design does anything; with a faster network clock, for each of its cycles in those,
    /// or the packets in between are not recorded.
    pub fn sample(&mut self, design: &dyn Design, cycle: Cycle) {
        let start = self.batch.len();
        let tick = cycle * self.ratio + u64::from(design.clock_phase().0);
        let gap = tick != self.next && (tick | self.next) & (self.ratio - 1) != 0;
        self.next = tick + 1;
        self.batch.push(Change { signal: CLOCK, value: tick });
        self.taps.sample(design, !self.started, gap, &mut self.batch);
        if let Some(rows) = design.rows() {
            self.row_taps.sample(rows, !self.started, gap, &mut self.batch);
        }
        if std::mem::replace(&mut self.started, true) && self.batch.len() == start + 1 {
            self.batch.pop();
        }
        if self.batch.len() >= BATCH {
            self.send();
        }
    }

    fn send(&mut self) {
        let batch = std::mem::replace(&mut self.batch, self.empty.try_recv().unwrap_or_default());
        self.failed |= self.full.send(batch).is_err();
    }

    /// Whether any cycle has been sampled.
    pub fn has_started(&self) -> bool {
        self.started
    }

    /// Whether the writer has stopped on an error, which [`Recorder::finish`] gives.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Ends the files after cycle `last`.
    pub fn finish(mut self, last: Cycle) -> Result<(), WriteFailure> {
        self.batch.push(Change { signal: CLOCK, value: (last + 1) * self.ratio });
        self.send();
        drop(self.full);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// The writer thread. Each batch holds whole ticks.
fn write(
    outputs: Vec<Output>,
    signals: &[Signal],
    ratio: u64,
    batches: &Receiver<Vec<Change>>,
    written: &Sender<Vec<Change>>,
) -> Result<(), WriteFailure> {
    let Ok(first) = batches.recv() else { return Ok(()) };
    let failure = |output: usize| move |error: io::Error| WriteFailure { output, error };
    let mut sinks = Vec::new();
    for (index, output) in outputs.into_iter().enumerate() {
        let sink: Box<dyn Sink> = match output {
            Output::Vcd(out) => Box::new(VcdSink::new(out, signals, true).map_err(failure(index))?),
            Output::StrictVcd(out) => Box::new(VcdSink::new(out, signals, false).map_err(failure(index))?),
            Output::Fst(file) => Box::new(
                FstSink::new(file, signals, first[0].value * (CYCLE_NS / ratio)).map_err(failure(index))?,
            ),
        };
        sinks.push(sink);
    }
    let mut previous = None;
    for mut batch in std::iter::once(first).chain(batches) {
        for changes in batch.chunk_by(|_, change| change.signal != CLOCK) {
            let tick = changes[0].value;
            for (index, sink) in sinks.iter_mut().enumerate() {
                write_tick(sink.as_mut(), ratio, previous, tick, &changes[1..]).map_err(failure(index))?;
            }
            previous = Some(tick);
        }
        batch.clear();
        // The batch is only offered for reuse.
        let _ = written.try_send(batch);
    }
    sinks.into_iter().enumerate().try_for_each(|(index, sink)| sink.finish().map_err(failure(index)))
}

/// Runs the clocks on from the start of tick `previous` to that of `tick`, and writes `changes`.
fn write_tick(
    sink: &mut dyn Sink,
    ratio: u64,
    previous: Option<u64>,
    tick: u64,
    changes: &[Change],
) -> io::Result<()> {
    let half_tick_ns = CYCLE_NS >> (1 + ratio.ilog2());
    let cycle = 1 + u32::from(ratio > 1);
    let mut edge = |half: u64, is_first: bool| {
        sink.advance(half * half_tick_ns)?;
        if half & (ratio - 1) == 0 || is_first {
            sink.change(&[Change { signal: CLOCK, value: u64::from(half & ratio == 0) }])?;
        }
        if half & (2 * ratio - 1) == 0 || is_first {
            sink.change(&[Change { signal: cycle, value: half >> (1 + ratio.ilog2()) }])?;
        }
        if ratio > 1 { sink.change(&[Change { signal: NETWORK_CLOCK, value: !half & 1 }]) } else { Ok(()) }
    };
    if let Some(previous) = previous {
        // Clocks that rest are low, from the end of one cycle to the start of another.
        let (rest, resume) = ((previous + 1).next_multiple_of(ratio), tick & !(ratio - 1));
        let rests = tick - previous > LONGEST_CLOCKED_PAUSE * ratio;
        let (rest, resume) = if rests { (rest, resume) } else { (tick, tick) };
        (2 * previous + 1..2 * rest).chain(2 * resume..2 * tick).try_for_each(|half| edge(half, false))?;
    }
    edge(2 * tick, previous.is_none())?;
    sink.change(changes)
}
