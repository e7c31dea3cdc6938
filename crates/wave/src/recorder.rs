//! Sampling a design, and handing its changes to a writer thread in bounded batches.

use std::fs::File;
use std::io::{self, Write};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender, bounded};
use multiplus_rtl::{CYCLE_NS, Cycle, Design, Signal};

use crate::Selection;
use crate::fst::FstSink;
use crate::sink::{Change, Sink};
use crate::taps::Taps;
use crate::vcd::VcdSink;

const BATCH: usize = 1 << 14;
const BATCHES: usize = 8;
const CLOCK: u32 = 0;
/// While nothing traced changes for longer than this, the clock rests, so that a wait of
/// billions of cycles does not fill the disk.
const LONGEST_CLOCKED_PAUSE: Cycle = 100_000;

/// A waveform file to write.
pub enum Output {
    /// A value change dump, with states as strings.
    Vcd(Box<dyn Write + Send>),
    /// GTKWave's compressed format, with states as numbers.
    Fst(File),
}

/// An output that could not be written.
#[derive(Debug)]
pub struct WriteFailure {
    /// Its place among the outputs.
    pub output: usize,
    /// The cause.
    pub error: io::Error,
}

/// Writes the selected signals of a design to waveform files.
pub struct Recorder {
    taps: Taps,
    /// A change of [`CLOCK`] begins a cycle, whose number is the value.
    batch: Vec<Change>,
    started: bool,
    full: Sender<Vec<Change>>,
    empty: Receiver<Vec<Change>>,
    failed: bool,
    writer: JoinHandle<Result<(), WriteFailure>>,
}

impl Recorder {
    /// Starts the writer thread.
    pub fn start(selection: Selection, outputs: Vec<Output>) -> Self {
        let taps = Taps::new(&selection);
        let ((full, to_write), (written, empty)) = (bounded(BATCHES), bounded(BATCHES + 2));
        let writer = std::thread::spawn(move || write(outputs, selection.signals(), &to_write, &written));
        Self { taps, batch: Vec::new(), started: false, full, empty, failed: false, writer }
    }

    /// Records the wires of `cycle`. After the first call, call it for every cycle in which
    /// the design does anything.
    pub fn sample(&mut self, design: &dyn Design, cycle: Cycle) {
        let start = self.batch.len();
        self.batch.push(Change { signal: CLOCK, value: cycle });
        self.taps.sample(design, !self.started, &mut self.batch);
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
        self.batch.push(Change { signal: CLOCK, value: last + 1 });
        self.send();
        drop(self.full);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// The writer thread. Each batch holds whole cycles.
fn write(
    outputs: Vec<Output>,
    signals: &[Signal],
    batches: &Receiver<Vec<Change>>,
    written: &Sender<Vec<Change>>,
) -> Result<(), WriteFailure> {
    let Ok(first) = batches.recv() else { return Ok(()) };
    let failure = |output: usize| move |error: io::Error| WriteFailure { output, error };
    let mut sinks = Vec::new();
    for (index, output) in outputs.into_iter().enumerate() {
        let sink: Box<dyn Sink> = match output {
            Output::Vcd(out) => Box::new(VcdSink::new(out, signals).map_err(failure(index))?),
            Output::Fst(file) => {
                Box::new(FstSink::new(file, signals, first[0].value * CYCLE_NS).map_err(failure(index))?)
            }
        };
        sinks.push(sink);
    }
    let mut previous = None;
    for mut batch in std::iter::once(first).chain(batches) {
        for changes in batch.chunk_by(|_, change| change.signal != CLOCK) {
            let cycle = changes[0].value;
            for (index, sink) in sinks.iter_mut().enumerate() {
                write_cycle(sink.as_mut(), previous, cycle, &changes[1..]).map_err(failure(index))?;
            }
            previous = Some(cycle);
        }
        batch.clear();
        // The batch is only offered for reuse.
        let _ = written.try_send(batch);
    }
    sinks.into_iter().enumerate().try_for_each(|(index, sink)| sink.finish().map_err(failure(index)))
}

/// Runs the clock on from the rising edge of `previous` to that of `cycle`, and writes `changes`.
fn write_cycle(
    sink: &mut dyn Sink,
    previous: Option<Cycle>,
    cycle: Cycle,
    changes: &[Change],
) -> io::Result<()> {
    let mut edge = |time: u64, level: u64| {
        sink.advance(time)?;
        sink.change(&[Change { signal: CLOCK, value: level }])
    };
    if let Some(previous) = previous {
        edge(previous * CYCLE_NS + CYCLE_NS / 2, 0)?;
        let pause = previous + 1..if cycle - previous <= LONGEST_CLOCKED_PAUSE { cycle } else { 0 };
        for quiet in pause {
            edge(quiet * CYCLE_NS, 1)?;
            edge(quiet * CYCLE_NS + CYCLE_NS / 2, 0)?;
        }
    }
    edge(cycle * CYCLE_NS, 1)?;
    sink.change(changes)
}
