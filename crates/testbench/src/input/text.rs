//! A file's text, whatever its encoding and line ends.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// Reads a text file of at most `limit_mib`. It may be UTF-8, UTF-16 with a byte-order mark, or
/// a one-byte code page, whose letters beyond ASCII can only be in comments and ignored columns.
pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let unreadable =
        |error: std::io::Error| Error::new(path.display(), format_args!("cannot be read: {error}"));
    let too_large =
        || Error::new(path.display(), format_args!("is larger than the limit of {limit_mib} MiB"));
    let (file, limit) = (File::open(path).map_err(unreadable)?, limit_mib << 20);
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit {
        return Err(too_large());
    }
    let not_text = || Error::new(path.display(), "is not a text file; save it as UTF-8");
    // A look at the start spares reading a gigabyte of some other kind of file.
    let (mut file, mut bytes) = (file.take(limit + 1), Vec::new());
    file.by_ref().take(4096).read_to_end(&mut bytes).map_err(unreadable)?;
    if decode(bytes.clone()).contains('\0') {
        return Err(not_text());
    }
    bytes.reserve_exact((size as usize + 1).saturating_sub(bytes.len()));
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    let text = decode(bytes);
    if text.contains('\0') { Err(not_text()) } else { Ok(tidy(text)) }
}

fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect()),
    }
}

/// The text without a byte-order mark or a DOS end mark, and with `\n` and plain spaces.
pub(crate) fn tidy(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\x1a').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        text = text.replace('\u{a0}', " ");
    }
    text
}
