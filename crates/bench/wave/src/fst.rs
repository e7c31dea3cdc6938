//! GTKWave's compressed format. It has no strings, so states are numbers, and a view names them.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType, FstWriteError,
};
use multiplus_rtl::Signal;

use crate::sink::{Change, Declaration, Sink, declare, write_binary};

/// Changes are held in memory until there are this many bytes of them.
const SECTION_BYTES: usize = 16 << 20;

pub(crate) struct FstSink {
    body: FstBodyWriter<BufWriter<File>>,
    variables: Vec<(FstSignalId, usize)>,
}

impl FstSink {
    pub fn new(file: File, signals: &[Signal], start_time: u64) -> io::Result<Self> {
        let info = FstInfo {
            start_time,
            timescale_exponent: -9,
            version: "multiplus".into(),
            date: String::new(),
            file_type: FstFileType::Verilog,
        };
        let mut header = FstHeaderWriter::new(BufWriter::new(file), &info).map_err(as_io)?;
        let mut variables = Vec::with_capacity(signals.len());
        declare(signals, |step| match step {
            Declaration::Enter(scope) => header.scope(scope, "", FstScopeType::Module),
            Declaration::Leave => header.up_scope(),
            Declaration::Signal(name, &Signal { width, .. }) => {
                let name = if width > 1 { format!("{name} [{}:0]", width - 1) } else { name.to_owned() };
                let id = header.var(
                    name,
                    FstSignalType::bit_vec(width),
                    FstVarType::Wire,
                    FstVarDirection::Implicit,
                    None,
                )?;
                variables.push((id, width as usize));
                Ok(())
            }
        })
        .map_err(as_io)?;
        Ok(Self { body: header.finish().map_err(as_io)?, variables })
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
        let mut text = [0; 64];
        changes.iter().try_for_each(|&Change { signal, value }| {
            let (id, width) = self.variables[signal as usize];
            write_binary(&mut text, value, width);
            self.body.signal_change(id, &text[..width]).map_err(as_io)
        })
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.body.finish().map_err(as_io)?.flush()
    }
}

fn as_io(error: FstWriteError) -> io::Error {
    match error {
        FstWriteError::Io(error) => error,
        other => io::Error::other(other),
    }
}
