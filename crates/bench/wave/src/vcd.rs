//! Value change dumps.

use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Format, Names, Signal};
use vcd::{IdCode, ReferenceIndex, TimescaleUnit, VarType};

use crate::sink::{Change, Declaration, Sink, declare, write_binary};

const BUFFER: usize = 1 << 18;
/// More than any one line needs.
const LINE: usize = 96;

#[derive(Clone, Copy)]
struct Variable {
    /// The end of its lines: a space if it needs one, its identifier, and a newline.
    suffix: [u8; 8],
    suffix_len: u8,
    is_scalar: bool,
    names: Option<&'static Names>,
}

/// Changes are formatted here, because the `vcd` crate's way takes ten times as long.
pub(crate) struct VcdSink {
    out: Box<dyn Write + Send>,
    variables: Vec<Variable>,
    buffer: Vec<u8>,
    used: usize,
    /// How many times have been written. The first holds every signal, under `$dumpvars`.
    times: u64,
}

impl VcdSink {
    pub fn new(mut out: Box<dyn Write + Send>, signals: &[Signal]) -> io::Result<Self> {
        let mut header = vcd::Writer::new(BufWriter::new(&mut out));
        header.version("multiplus")?;
        header.timescale(1, TimescaleUnit::NS)?;
        let (mut variables, mut id) = (Vec::with_capacity(signals.len()), IdCode::FIRST);
        declare(signals, |step| match step {
            Declaration::Enter(scope) => header.add_module(scope),
            Declaration::Leave => header.upscope(),
            Declaration::Signal(name, signal) => {
                let names = if let Format::Named(names) = signal.format { Some(names) } else { None };
                let is_scalar = signal.width == 1 && names.is_none();
                let (kind, width) =
                    if names.is_some() { (VarType::String, 1) } else { (VarType::Wire, signal.width) };
                let range = (width > 1).then(|| ReferenceIndex::Range(width as i32 - 1, 0));
                header.var_def(kind, width, id, name, range)?;
                let mut suffix = io::Cursor::new([0; 8]);
                writeln!(suffix, "{}{id}", if is_scalar { "" } else { " " })?;
                variables.push(Variable {
                    suffix_len: suffix.position() as u8,
                    suffix: suffix.into_inner(),
                    is_scalar,
                    names,
                });
                id = id.next();
                Ok(())
            }
        })?;
        header.enddefinitions()?;
        header.flush()?;
        drop(header);
        Ok(Self { out, variables, buffer: vec![0; BUFFER + LINE], used: 0, times: 0 })
    }

    #[inline]
    fn line(&mut self) -> io::Result<&mut [u8]> {
        if self.used >= BUFFER {
            self.out.write_all(&self.buffer[..std::mem::take(&mut self.used)])?;
        }
        Ok(&mut self.buffer[self.used..][..LINE])
    }
}

impl Sink for VcdSink {
    fn advance(&mut self, time: u64) -> io::Result<()> {
        let times = self.times;
        let mut line = io::Cursor::new(self.line()?);
        match times {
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
            let Variable { suffix, suffix_len, is_scalar, names } = self.variables[signal as usize];
            let line = self.line()?;
            let length = if let Some(names) = names {
                let name = names.values[value as usize].as_bytes();
                line[0] = b's';
                line[1..=name.len()].copy_from_slice(name);
                1 + name.len()
            } else {
                let (start, digits) = (usize::from(!is_scalar), (value | 1).ilog2() as usize + 1);
                line[0] = b'b';
                write_binary(&mut line[start..], value, digits);
                start + digits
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
