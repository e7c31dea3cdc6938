//! A walk over the blocks of an FST, before `fst-reader` sees it.
//!
//! That library takes a cut file for a shorter one, keeps `$dumpoff` to itself, and allocates
//! whatever a length asks for, which ends the process if the length is damaged.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use super::header::MAX_BYTES;

/// The most signals, and the most times in one block.
const MAX_COUNT: u64 = 1 << 27;

/// A time, and whether dumping is off from then on.
pub(super) type Blackout = (u64, bool);

struct Fields<'a, R>(&'a mut R);

fn within(number: u64, most: u64) -> io::Result<u64> {
    if number <= most { Ok(number) } else { Err(io::Error::other("a length is beyond the limits")) }
}

impl<R: Read + Seek> Fields<'_, R> {
    fn at(&mut self, offset: u64) -> io::Result<&mut Self> {
        self.0.seek(SeekFrom::Start(offset))?;
        Ok(self)
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    fn fixed(&mut self, most: u64) -> io::Result<u64> {
        within(u64::from_be_bytes(self.bytes()?), most)
    }

    /// Seven bits to a byte, lowest first.
    fn variable(&mut self, most: u64) -> io::Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.bytes()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        within(number, most)
    }

    /// A block of changes has the values at its start, the changes, their index, and the times.
    fn changes(&mut self, start: u64, length: u64) -> io::Result<()> {
        self.at(start + 32)?.variable(MAX_BYTES as u64)?;
        let values = self.variable(length)?;
        self.variable(MAX_COUNT)?;
        self.0.seek_relative(values as i64)?;
        self.variable(MAX_COUNT)?;
        let trailer = start + length - within(24, length)?;
        self.at(trailer)?.fixed(MAX_BYTES as u64)?;
        let times = self.fixed(trailer - start)?;
        self.fixed(MAX_COUNT)?;
        self.at(trailer - times - 8)?.fixed(length).map(drop)
    }
}

/// Checks that the blocks are whole and their lengths sane. A cut is [`ErrorKind::UnexpectedEof`].
pub(super) fn walk(file: &mut (impl Read + Seek)) -> io::Result<Vec<Blackout>> {
    let size = file.seek(SeekFrom::End(0))?;
    let (mut fields, mut offset, mut blackouts) = (Fields(file), 0, Vec::new());
    let mut has_names = false;
    while offset < size {
        let ([kind], start) = (fields.at(offset)?.bytes()?, offset + 1);
        let length = fields.fixed(u64::MAX)?;
        // A writer fills in the length last.
        if !(8..=size - start).contains(&length) {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        match kind {
            1 | 5 | 8 => fields.changes(start, length)?,
            2 => {
                let mut time = 0_u64;
                for _ in 0..fields.variable(length)? {
                    let [is_on] = fields.bytes()?;
                    time = time.saturating_add(fields.variable(u64::MAX)?);
                    blackouts.push((time, is_on == 0));
                }
            }
            3 | 4 | 6 | 7 => {
                within(24, length)?;
                fields.fixed(MAX_BYTES as u64)?;
                match kind {
                    3 => fields.fixed(MAX_COUNT)?,
                    7 => fields.variable(MAX_BYTES as u64)?,
                    _ => 0,
                };
                has_names |= kind != 3;
            }
            _ => {}
        }
        offset = start + length;
    }
    // The names are written last.
    if has_names { Ok(blackouts) } else { Err(ErrorKind::UnexpectedEof.into()) }
}
