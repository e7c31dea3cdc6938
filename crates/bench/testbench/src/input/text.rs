//! A file's text, whatever its encoding and line ends.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use memchr::memchr;

use crate::Error;

const PIECE: u64 = 1 << 18;

/// Reads a text file of at most `limit_mib`. It may be UTF-8, UTF-16 with a byte-order mark, or
/// a one-byte code page, whose letters beyond ASCII can only be in comments and ignored columns.
pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<String, Error> {
    pieces(path, limit_mib)?.collect()
}

/// The same, in at least one piece of whole lines, so that a large file is never all in memory.
pub(crate) fn pieces(
    path: &Path,
    limit_mib: u64,
) -> Result<impl Iterator<Item = Result<String, Error>>, Error> {
    let unreadable =
        move |error: std::io::Error| Error::new(path.display(), format_args!("cannot be read: {error}"));
    let too_large =
        move || Error::new(path.display(), format_args!("is larger than the limit of {limit_mib} MiB"));
    let (file, limit) = (File::open(path).map_err(unreadable)?, limit_mib << 20);
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut file = Some(BufReader::new(file).take(limit + 1));
    let mut read_piece = move || {
        let Some(reader) = &mut file else { return Ok(None) };
        let mut bytes = Vec::with_capacity(size.min(PIECE) as usize + 256);
        reader.by_ref().take(PIECE).read_to_end(&mut bytes).map_err(unreadable)?;
        let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        // Checked at once, to spare reading a gigabyte of some other kind of file.
        let is_text = |bytes: &[u8]| {
            if is_utf16 { !bytes.as_chunks().0.contains(&[0, 0]) } else { memchr(0, bytes).is_none() }
        };
        if is_text(&bytes) {
            reader.read_until(b'\n', &mut bytes).map_err(unreadable)?;
            // A quoted cell may hold line ends, and in UTF-16 this byte may be half a letter.
            if is_utf16 || memchr(b'"', &bytes).is_some() {
                reader.read_to_end(&mut bytes).map_err(unreadable)?;
            }
        }
        if !is_text(&bytes) {
            return Err(Error::new(path.display(), "is not a text file; save it as UTF-8"));
        }
        if reader.limit() == 0 {
            return Err(too_large());
        }
        if reader.fill_buf().map_err(unreadable)?.is_empty() {
            file = None;
        }
        Ok(Some(tidy(decode(bytes))))
    };
    Ok(std::iter::from_fn(move || read_piece().transpose()))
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

/// The text with `\n` and plain spaces, and without a DOS end mark or byte-order marks, of which
/// files that were joined have several.
pub(crate) fn tidy(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\x1a').len());
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        text = text.replace('\u{feff}', "").replace('\u{a0}', " ");
    }
    text
}
