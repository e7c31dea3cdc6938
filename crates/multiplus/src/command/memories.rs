//! Places in memory as flags name them, and `--dump-memory`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::str::FromStr;

use multiplus::Testbench;
use multiplus_input::readmemh;
use multiplus_message::NODE_BYTES;

use crate::console::Failure;
use crate::formats::Format;
use crate::outputs::Outputs;

fn number(text: &str) -> Result<usize, String> {
    let digits = text.trim().to_lowercase().replace('_', "");
    let number =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| usize::from_str_radix(hex, 16));
    number.map_err(|_| format!("{text:?} is not a number, such as 256 or 0x100"))
}

/// A byte of memory: `9+0x100`, or as a bus's row has it, `node9+0x100`.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub node: usize,
    pub offset: usize,
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (node, offset) = text.split_once('+').unwrap_or((text, "0"));
        Ok(Self { node: number(node.trim().trim_start_matches("node"))?, offset: number(offset)? })
    }
}

/// Some of a node's memory, and the file that it goes to.
#[derive(Clone, Debug)]
pub struct MemoryDump {
    first: Location,
    /// Without it, the bytes up to the last that is not zero.
    length: Option<usize>,
    path: PathBuf,
}

impl FromStr for MemoryDump {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (range, path) = text.split_once('=').ok_or("it has no `=` before a file's name")?;
        let (first, length) =
            range.split_once(':').map_or((range, None), |(first, length)| (first, Some(length)));
        Ok(Self { first: first.parse()?, length: length.map(number).transpose()?, path: path.into() })
    }
}

impl MemoryDump {
    /// Checks its place, and opens its file.
    pub fn open(&self, bench: &Testbench, outputs: &mut Outputs) -> Result<Box<dyn Write + Send>, Failure> {
        bench.memory(self.first.node, self.first.offset, self.length.unwrap_or(1))?;
        outputs.open(&self.path, Format::of_memory(&self.path))
    }

    pub fn write(&self, bench: &Testbench, file: impl Write) -> Result<(), Failure> {
        let Location { node, offset } = self.first;
        let mut bytes = bench.memory(node, offset, self.length.unwrap_or(NODE_BYTES as usize - offset))?;
        if self.length.is_none() {
            bytes.truncate(
                bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| (last + 1).next_multiple_of(8)),
            );
        }
        let mut file = BufWriter::new(file);
        let written = match Format::of_memory(&self.path) {
            Format::Binary => file.write_all(&bytes),
            _ => readmemh::write(&mut file, &bytes, self.length.is_none()),
        };
        written.and_then(|()| file.flush()).map_err(|error| Failure::writing(self.path.display(), &error))
    }
}
