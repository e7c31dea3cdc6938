//! A dump's bytes: what format they are, and unpacking them.

use std::io::{self, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use multiplus_input::Error;
use tempfile::SpooledTempFile;

/// An FST may be one block of this type, whose lengths are followed by the gzip of a plain FST.
const PACKED_FST: &[u8] = b"\xfe\0\0\0";
const PACKED_FST_PREFIX: usize = 17;
/// A packed FST that was then given to gzip has two.
const MAX_LAYERS: usize = 2;

/// How formats that are not read begin.
const FOREIGN: [(&[u8], &str); 6] = [
    (b"GHDLwave", "a GHW file; run GHDL with --vcd=FILE or --fst=FILE"),
    (b"\x28\xb5\x2f\xfd", "a zstd file; unpack it: zstdcat FILE | multiplus compare - ..."),
    (b"\xfd7zXZ", "an xz file; unpack it: xzcat FILE | multiplus compare - ..."),
    (b"BZh", "a bzip2 file; unpack it: bzcat FILE | multiplus compare - ..."),
    (b"\xff\xfe", "UTF-16 text; save it as UTF-8"),
    (b"\xfe\xff", "UTF-16 text; save it as UTF-8"),
];

pub(super) struct Input<'a> {
    /// Unpacked.
    pub bytes: Box<dyn Read + 'a>,
    pub is_fst: bool,
    /// Whether there is a checksum at the end.
    pub is_packed: bool,
}

/// A temporary file, which stays in memory while it is small.
pub(crate) fn scratch_file() -> SpooledTempFile {
    tempfile::spooled_tempfile(32 << 20)
}

pub(super) fn unreadable(name: &str, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => Error::new(name, "the file is truncated: it ends inside its packed data"),
        _ => Error::new(name, format_args!("cannot be read: {error}")),
    }
}

impl<'a> Input<'a> {
    pub fn open(name: &str, mut bytes: Box<dyn Read + 'a>) -> Result<Self, Error> {
        for layers in 0..=MAX_LAYERS {
            let mut first = Vec::new();
            let mut start = bytes.by_ref().take(PACKED_FST_PREFIX as u64);
            start.read_to_end(&mut first).map_err(|error| unreadable(name, &error))?;
            if let Some((_, what)) = FOREIGN.iter().find(|(signature, _)| first.starts_with(signature)) {
                return Err(Error::new(name, format_args!("is not a VCD or an FST but {what}")));
            }
            bytes = match first[..] {
                [] => return Err(Error::new(name, "is empty")),
                [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(Cursor::new(first).chain(bytes))),
                _ if first.starts_with(PACKED_FST) => Box::new(MultiGzDecoder::new(bytes)),
                _ => {
                    let is_fst = first.starts_with(b"\0\0\0\0\0\0\0\x01\x49");
                    let text = first.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&first).to_vec();
                    let bytes = Box::new(Cursor::new(text).chain(bytes));
                    return Ok(Self { bytes, is_fst, is_packed: layers > 0 });
                }
            };
        }
        Err(Error::new(name, format_args!("is packed more than {MAX_LAYERS} times over")))
    }
}
