//! GTKWave's compressed format. `fst-writer` has no strings, so states are numbers, which a view names, and text is ASCII.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::rc::Rc;

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType, FstWriteError,
};
use multiplus_rtl::{Format, Signal};

use crate::sink::{Change, Declaration, MOST_WIRES, Sink, Speller, declare, wires, write_binary};

/// Changes are held in memory until there are this many bytes of them.
const SECTION_BYTES: usize = 16 << 20;

/// Where the header and a section of changes have their first time: after a type and a length.
const FIRST_TIME: u64 = 9;

/// The file, shared with `fst-writer`, which does not tell how far it has come.
#[derive(Clone)]
struct Shared(Rc<RefCell<BufWriter<File>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().flush()
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().seek(to)
    }
}

pub(crate) struct FstSink {
    body: FstBodyWriter<Shared>,
    variables: Vec<(FstSignalId, usize, Format)>,
    speller: Speller,
    first_time: u64,
    first_section: u64,
}

impl FstSink {
    pub fn new(file: File, signals: &[Signal], first_time: u64) -> io::Result<Self> {
        let mut file = Shared(Rc::new(RefCell::new(BufWriter::new(file))));
        let info = FstInfo {
            // Despite its name, this is an offset that GTKWave adds to every time.
            start_time: 0,
            timescale_exponent: -9,
            version: "multiplus".into(),
            date: String::new(),
            file_type: FstFileType::Verilog,
        };
        let mut header = FstHeaderWriter::new(file.clone(), &info).map_err(as_io)?;
        let mut variables = Vec::with_capacity(signals.len());
        declare(signals, |step| match step {
            Declaration::Enter(scope) => header.scope(scope, "", FstScopeType::Module),
            Declaration::Leave => header.up_scope(),
            Declaration::Signal(name, signal) => {
                let width = wires(signal);
                let name = if width > 1 { format!("{name} [{}:0]", width - 1) } else { name.to_owned() };
                let id = header.var(
                    name,
                    FstSignalType::bit_vec(width),
                    FstVarType::Wire,
                    FstVarDirection::Implicit,
                    None,
                )?;
                variables.push((id, width as usize, signal.format));
                Ok(())
            }
        })
        .map_err(as_io)?;
        let body = header.finish().map_err(as_io)?;
        Ok(Self {
            body,
            variables,
            speller: Speller::default(),
            first_time,
            first_section: file.stream_position()?,
        })
    }
}

impl Sink for FstSink {
    fn advance(&mut self, time: u64) -> io::Result<()> {
        // Only here, because the writer needs a new time straight after a flush.
        if self.body.size() >= SECTION_BYTES {
            self.body.flush().map_err(as_io)?;
        }
        self.body.time_change(time).map_err(as_io)
    }

    fn change(&mut self, changes: &[Change]) -> io::Result<()> {
        let mut text = [0; MOST_WIRES];
        changes.iter().try_for_each(|&Change { signal, value }| {
            let (id, width, format) = self.variables[signal as usize];
            // The writer puts zeros before fewer digits than the width.
            let digits = if let Format::Text(caption) = format {
                self.speller.binary(caption, value, &mut text)
            } else {
                write_binary(&mut text, value, width);
                width
            };
            self.body.signal_change(id, &text[..digits]).map_err(as_io)
        })
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        let mut file = self.body.finish().map_err(as_io)?;
        // `fst-writer` begins every file at time 0, where viewers would show unknowns that never were.
        for block in [0, self.first_section] {
            file.seek(SeekFrom::Start(block + FIRST_TIME))?;
            file.write_all(&self.first_time.to_be_bytes())?;
        }
        file.flush()
    }
}

fn as_io(error: FstWriteError) -> io::Error {
    match error {
        FstWriteError::Io(error) => error,
        other => io::Error::other(other),
    }
}
