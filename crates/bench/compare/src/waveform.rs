//! The design and the model side by side: a VCD on the dump's own time axis, and its view.
//!
//! The writer of `multiplus-wave` is not used, as it has neither x nor any clock but the model's.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};

use multiplus_input::{Error, printable};
use multiplus_rtl::{Format, Probe, Signal};
use multiplus_wave::rows::PinRows;

use crate::blocks::Pin;
use crate::checker::{Checker, Frame, Mismatch};
use crate::dump::Timescale;
use crate::logic::{Logic, mask};

/// The signals above the block's own, and their widths. The clock's code is `!`.
const GENERAL: [(&str, u32); 4] = [("clk", 1), ("in_reset", 1), ("cycle", 64), ("mismatch", 1)];
/// A view opens on this many cycles, with the mismatch three quarters along.
const SHOWN_CYCLES: u64 = 24;
/// The most pins that a view lists.
const SHOWN_PINS: usize = 192;
/// The width of the wave pane in a window of 1600 by 1000, in pixels.
const PANE: f64 = 1100.0;

pub(crate) struct Waveform<'a> {
    name: &'a str,
    out: BufWriter<&'a mut dyn Write>,
    /// Until the first frame is written.
    header: String,
    result: io::Result<()>,
    /// The code, width and last value of each signal.
    signals: Vec<(String, u32, Option<Logic>)>,
    outputs: Vec<usize>,
    rows: PinRows,
    /// Those, and then the model's registers. They are the last of `signals`.
    state: Vec<Signal>,
    last_edge: Option<u64>,
}

fn code(mut number: usize) -> String {
    let mut code = String::new();
    loop {
        code.push(char::from(b'!' + (number % 94) as u8));
        number /= 94;
        if number == 0 {
            return code;
        }
    }
}

/// A pin's name in the waveform: `in_0_valid`, or `in_0_ready_design` and `in_0_ready_model`.
/// A viewer shows only the last part of a path, so scopes could not tell these apart.
fn label(pin: &Pin, side: &str) -> String {
    if pin.is_output { format!("{}_{side}", pin.name) } else { pin.name.clone() }
}

fn range(width: u32) -> String {
    if width > 1 { format!("[{}:0]", width - 1) } else { String::new() }
}

/// The model's registers. Under the rules there is no model, and so there are none.
pub(crate) fn state_signals(checker: &Checker) -> Vec<Signal> {
    let mut probe = Probe::describing();
    checker.model.probe(&vec![Logic::LOW; checker.pins.len()], &mut probe);
    probe.signals().to_vec()
}

/// The rows of a block with these `pins`, and their signals.
fn rows(pins: &[Pin]) -> (PinRows, Vec<Signal>) {
    let (rows, mut probe) =
        (PinRows::new(pins.iter().map(|pin| (&*pin.name, pin.width))), Probe::describing());
    rows.probe(&mut probe);
    (rows, probe.signals().to_vec())
}

fn is_string(signal: &Signal) -> bool {
    matches!(signal.format, Format::Named(_) | Format::Text(_))
}

/// The name of a row or a register, and the width that it is declared with.
fn declared(signal: &Signal) -> (String, u32) {
    (signal.name.replace('.', "_"), if is_string(signal) { 1 } else { signal.width })
}

impl<'a> Waveform<'a> {
    pub fn new(name: &'a str, file: &'a mut dyn Write, checker: &Checker, timescale: Timescale) -> Self {
        let (pins, state) = (&checker.pins, state_signals(checker));
        let outputs: Vec<usize> =
            (0..pins.len()).filter(|&pin| pins[pin].is_output && !state.is_empty()).collect();
        let general = GENERAL.iter().map(|&(name, width)| (name.to_owned(), width));
        let design = pins.iter().map(|pin| (label(pin, "design"), pin.width));
        let model = outputs.iter().map(|&pin| (label(&pins[pin], "model"), pins[pin].width));
        let mut header = format!("$version multiplus $end\n{timescale}$scope module compare $end\n");
        let mut signals = Vec::new();
        for (name, width) in general.chain(design).chain(model) {
            let code = code(signals.len());
            let _ = writeln!(
                header,
                "$var wire {width} {code} {} $end",
                format!("{name} {}", range(width)).trim()
            );
            signals.push((code, width, None));
        }
        let (rows, row_signals) = rows(pins);
        for (own, after) in [(&row_signals, "$scope module model $end\n"), (&state, "")] {
            for signal in own {
                let (code, (name, width)) = (code(signals.len()), declared(signal));
                let kind = if is_string(signal) { "string" } else { "wire" };
                let _ = writeln!(
                    header,
                    "$var {kind} {width} {code} {} $end",
                    format!("{name} {}", range(width)).trim()
                );
                signals.push((code, signal.width, None));
            }
            header += after;
        }
        header += "$upscope $end\n$upscope $end\n$enddefinitions $end\n";
        Self {
            name,
            out: BufWriter::new(file),
            header,
            result: Ok(()),
            signals,
            outputs,
            rows,
            state: [row_signals, state].concat(),
            last_edge: None,
        }
    }

    /// Says whether the frame could be written.
    pub fn record(&mut self, frame: &Frame) -> bool {
        self.result = self.write(frame);
        self.result.is_ok()
    }

    pub fn check(&self) -> Result<(), Error> {
        self.result.as_ref().copied().map_err(|error| unwritable(self.name, error))
    }

    /// Shows what was sampled at the frame's edge for the whole of the cycle that it ends.
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let end = frame.time.ticks();
        let start = self.last_edge.replace(end).unwrap_or(0);
        writeln!(self.out, "{}#{start}\n1!", std::mem::take(&mut self.header))?;
        let general =
            [frame.reset, frame.cycle.map_or(Logic::X, Logic::known), Logic::known(frame.is_wrong.into())];
        // Wires that are not compared float, so that only real differences catch the eye.
        let model = self.outputs.iter().map(|&pin| {
            let expected = frame.expected[pin];
            Logic { ones: expected.value | !expected.care, unknown: !expected.care }
        });
        let values = general
            .into_iter()
            .chain(frame.seen.iter().copied())
            .chain(model)
            .map(|value| (value, Format::Binary));
        match frame.reset.ones | frame.reset.unknown {
            0 => self.rows.observe(|pin| frame.seen[pin].ones & !frame.seen[pin].unknown),
            _ => self.rows.reset(),
        }
        let mut rows = Probe::default();
        self.rows.probe(&mut rows);
        let known = rows.values().iter().chain(&frame.state).map(|&value| Logic::known(value));
        let state =
            known.chain(std::iter::repeat(Logic::X)).zip(self.state.iter().map(|signal| signal.format));
        for ((code, width, last), (value, format)) in self.signals[1..].iter_mut().zip(values.chain(state)) {
            let value = Logic { ones: value.ones & mask(*width), unknown: value.unknown & mask(*width) };
            match (last.replace(value) == Some(value), *width, format) {
                (true, ..) => {}
                (false, _, Format::Named(names)) => {
                    let name = names.values.get(value.ones as usize).filter(|_| value.unknown == 0);
                    writeln!(self.out, "s{} {code}", name.unwrap_or(&"x"))?
                }
                (false, _, Format::Text(caption)) => {
                    let mut text = String::new();
                    (caption.write)(value.ones, &mut text);
                    writeln!(self.out, "s{text} {code}")?
                }
                (false, 1, _) => writeln!(self.out, "{}{code}", value.binary(1))?,
                (false, ..) if value.unknown == 0 => writeln!(self.out, "b{:b} {code}", value.ones)?,
                (false, width, _) => writeln!(self.out, "b{} {code}", value.binary(width))?,
            }
        }
        match start.midpoint(end) {
            middle if middle > start => writeln!(self.out, "#{middle}\n0!"),
            _ => writeln!(self.out, "0!"),
        }
    }

    pub fn finish(mut self) -> Result<(), Error> {
        let written = self.last_edge.iter().try_for_each(|time| writeln!(self.out, "#{time}\n1!"));
        written.and_then(|()| self.out.flush()).map_err(|error| unwritable(self.name, &error))
    }
}

pub(crate) fn unwritable(name: &str, error: &io::Error) -> Error {
    Error::new(name, format_args!("cannot be written: {error}"))
}

/// The cycle that a view opens on: that of the mismatch, or else the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Focus {
    end: u64,
    period: u64,
    /// The end of the waveform.
    last: u64,
}

impl Focus {
    pub fn new(mismatch: Option<&Mismatch>, [previous, last]: [u64; 2]) -> Self {
        Self {
            end: mismatch.map_or(last, |mismatch| mismatch.frame().time.ticks()),
            period: (last - previous).max(1),
            last,
        }
    }
}

/// A GTKWave save file. Links near the `culprit` come first, and its own before them.
pub(crate) fn view(
    pins: &[Pin],
    state: &[Signal],
    culprit: Option<&Pin>,
    focus: Focus,
    dumpfile: &str,
    savefile: &str,
) -> String {
    // GTKWave gives 200 pixels to each 2^-zoom units of time.
    let zoom = -(focus.period as f64 * SHOWN_CYCLES as f64 * 200.0 / PANE).log2().max(0.0);
    let before = |time: u64, cycles| time.saturating_sub(focus.period.saturating_mul(cycles));
    // It goes back to time 0 if the pane would reach beyond the last time.
    let start = before(focus.end, SHOWN_CYCLES * 3 / 4).min(before(focus.last, SHOWN_CYCLES + 1));
    let mut text = format!(
        "[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1600 1000\n*{zoom:.2} {}{}\n\
         [sst_expanded] 0\n[sst_width] 200\n[signals_width] 320\n\
         @28\ncompare.clk\ncompare.in_reset\n@24\ncompare.cycle[63:0]\n@28\n[color] 1\ncompare.mismatch\n",
        printable(dumpfile),
        printable(savefile),
        start,
        focus.end.saturating_sub(focus.period.div_ceil(2)),
        " -1".repeat(26),
    );
    let mut shown: Vec<&Pin> = pins.iter().collect();
    if let Some(culprit) = culprit {
        shown.sort_by_key(|pin| (pin.group != culprit.group, pin.neighbourhood != culprit.neighbourhood));
    }
    shown.truncate(SHOWN_PINS);
    let rows = rows(pins).1;
    text += if rows.iter().any(|row| row.name == "transaction") { "@20\ncompare.transaction\n" } else { "" };
    for group in shown.chunk_by(|a, b| a.group == b.group) {
        let _ = writeln!(text, "@800200\n-{}", group[0].group);
        for row in rows
            .iter()
            .filter(|row| row.name.rsplit_once('_').is_some_and(|(port, _)| port == group[0].group))
        {
            let _ = writeln!(text, "@20\ncompare.{}", row.name);
        }
        for pin in group {
            let (flags, range) = (if pin.width > 1 { 22 } else { 28 }, range(pin.width));
            let _ = writeln!(text, "@{flags}\ncompare.{}{range}", label(pin, "design"));
            if pin.is_output && !state.is_empty() {
                let _ = writeln!(text, "[color] 2\ncompare.{}{range}", label(pin, "model"));
            }
        }
        let _ = writeln!(text, "@1000200\n-{}", group[0].group);
    }
    for (index, signal) in state.iter().take(SHOWN_PINS).enumerate() {
        let (name, width) = declared(signal);
        let flags = match signal.format {
            Format::Named(_) | Format::Text(_) => 20,
            Format::Hex => 22,
            Format::Decimal => 24,
            Format::Binary => 28,
        };
        text += if index == 0 { "@200\n-the model's state\n" } else { "" };
        let _ = writeln!(text, "@{flags}\n[color] 2\ncompare.model.{name}{}", range(width));
    }
    text
}
