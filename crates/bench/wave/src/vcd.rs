//! Value change dumps.

use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Format, Signal};
use vcd::{IdCode, ReferenceIndex, TimescaleUnit, VarType};

use crate::sink::{Change, Declaration, MOST_WIRES, Sink, Speller, declare, wires, write_binary};

const BUFFER: usize = 1 << 18;
/// More than any one line needs.
const LINE: usize = MOST_WIRES + 32;

#[derive(Clone, Copy)]
struct Variable {
    /// The end of its lines: a space if it needs one, its identifier, and a newline.
    suffix: [u8; 8],
    suffix_len: u8,
    is_scalar: bool,
    format: Format,
}

/// Changes are formatted here, because the `vcd` crate's way takes ten times as long.
pub(crate) struct VcdSink {
    out: Box<dyn Write + Send>,
    variables: Vec<Variable>,
    buffer: Vec<u8>,
    used: usize,
    /// How many times have been written. The first holds every signal, under `$dumpvars`.
    times: u64,
    has_strings: bool,
    speller: Speller,
}

impl VcdSink {
    pub fn new(mut out: Box<dyn Write + Send>, signals: &[Signal], has_strings: bool) -> io::Result<Self> {
        let mut header = vcd::Writer::new(BufWriter::new(&mut out));
        header.version("multiplus")?;
        header.timescale(1, TimescaleUnit::NS)?;
        let (mut variables, mut id) = (Vec::with_capacity(signals.len()), IdCode::FIRST);
        declare(signals, |step| match step {
            Declaration::Enter(scope) => header.add_module(scope),
            Declaration::Leave => header.upscope(),
            Declaration::Signal(name, signal) => {
                let is_string = has_strings && matches!(signal.format, Format::Named(_) | Format::Text(_));
                let (kind, width) =
                    if is_string { (VarType::String, 1) } else { (VarType::Wire, wires(signal)) };
                let is_scalar = width == 1 && !is_string;
                let range = (width > 1).then(|| ReferenceIndex::Range(width as i32 - 1, 0));
                header.var_def(kind, width, id, name, range)?;
                let mut suffix = io::Cursor::new([0; 8]);
                writeln!(suffix, "{}{id}", if is_scalar { "" } else { " " })?;
                variables.push(Variable {
                    suffix_len: suffix.position() as u8,
                    suffix: suffix.into_inner(),
                    is_scalar,
                    format: signal.format,
                });
                id = id.next();
                Ok(())
            }
        })?;
        header.enddefinitions()?;
        header.flush()?;
        drop(header);
        Ok(Self {
            out,
            variables,
            buffer: vec![0; BUFFER + LINE],
            used: 0,
            times: 0,
            has_strings,
            speller: Speller::default(),
        })
    }

    /// Leaves room for a line.
    #[inline]
    fn make_room(&mut self) -> io::Result<()> {
        if self.used < BUFFER {
            Ok(())
        } else {
            self.out.write_all(&self.buffer[..std::mem::take(&mut self.used)])
        }
    }
}

/// Writes the value of a string variable. Returns its length.
fn write_string(line: &mut [u8], text: &[u8]) -> usize {
    line[0] = b's';
    line[1..=text.len()].copy_from_slice(text);
    1 + text.len()
}

impl Sink for VcdSink {
    fn advance(&mut self, time: u64) -> io::Result<()> {
        self.make_room()?;
        let mut line = io::Cursor::new(&mut self.buffer[self.used..]);
        match self.times {
            0 => writeln!(line, "#{time}\n$dumpvars")?,
            1 => writeln!(line, "$end\n#{time}")?,
            _ => writeln!(line, "#{time}")?,
        }
        self.used += line.position() as usize;
        self.times += 1;
        Ok(())
    }

    fn change(&mut self, changes: &[Change]) -> io::Result<()> {
        for &Change { signal, value } in changes {
            self.make_room()?;
            let Variable { suffix, suffix_len, is_scalar, format } = self.variables[signal as usize];
            let line = &mut self.buffer[self.used..][..LINE];
            line[0] = b'b';
            let length = match (format, self.has_strings) {
                (Format::Named(names), true) => write_string(line, names.values[value as usize].as_bytes()),
                (Format::Text(caption), true) => write_string(line, self.speller.text(caption, value)),
                (Format::Text(caption), false) => 1 + self.speller.binary(caption, value, &mut line[1..]),
                _ => {
                    let (start, digits) = (usize::from(!is_scalar), (value | 1).ilog2() as usize + 1);
                    write_binary(&mut line[start..], value, digits);
                    start + digits
                }
            };
            line[length..][..8].copy_from_slice(&suffix);
            self.used += length + usize::from(suffix_len);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.write_all(&self.buffer[..self.used])?;
        self.out.flush()
    }
}
