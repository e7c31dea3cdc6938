//! Accesses that wait on disk until their pages have homes.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use crate::reference::{BusAccess, BusOp};

/// An address, a gap, an op and a size.
type Entry = [u8; 18];

pub(crate) struct Spool(BufWriter<File>);

impl Spool {
    pub fn new(scratch: File) -> Self {
        Self(BufWriter::with_capacity(1 << 16, scratch))
    }

    pub fn push(&mut self, BusAccess { op, address, size }: BusAccess, gap: u64) -> io::Result<()> {
        let mut entry = Entry::default();
        entry[..8].copy_from_slice(&address.to_le_bytes());
        entry[8..16].copy_from_slice(&gap.to_le_bytes());
        (entry[16], entry[17]) = (op as u8, size);
        self.0.write_all(&entry)
    }

    /// What gives them back, one by one.
    pub fn rewind(self) -> io::Result<impl FnMut() -> io::Result<(BusAccess, u64)>> {
        let mut file = self.0.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.rewind()?;
        let mut file = BufReader::with_capacity(1 << 16, file);
        Ok(move || {
            let mut entry = Entry::default();
            file.read_exact(&mut entry)?;
            let [address, gap] = [0, 1].map(|word| u64::from_le_bytes(entry.as_chunks().0[word]));
            Ok((BusAccess { op: BusOp::ALL[usize::from(entry[16])], address, size: entry[17] }, gap))
        })
    }
}
