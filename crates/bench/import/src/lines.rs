//! The lines of a text that may be far larger than memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use multiplus_input::Error;

/// Only valgrind's echo of a command comes near this.
const LONGEST: usize = 1 << 20;
const BUFFER: usize = 1 << 16;

/// A file or pipe, plain or in gzip, with any line ends.
pub(crate) struct Lines<'a> {
    path: &'a Path,
    text: Box<dyn BufRead>,
    line: Vec<u8>,
    /// That of the present line, from 1.
    pub number: u64,
    is_after_return: bool,
}

fn unreadable(place: impl std::fmt::Display, error: &io::Error) -> Error {
    Error::new(place, format_args!("cannot be read: {error}"))
}

impl<'a> Lines<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let failure = |error| unreadable(path.display(), &error);
        // A pipe may give its first bytes one by one.
        let (mut file, mut start) = (File::open(path).map_err(failure)?, Vec::new());
        file.by_ref().take(2).read_to_end(&mut start).map_err(failure)?;
        let is_packed = start == [0x1f, 0x8b];
        let plain = BufReader::with_capacity(BUFFER, io::Cursor::new(start).chain(file));
        let mut text: Box<dyn BufRead> = match is_packed {
            true => Box::new(BufReader::with_capacity(BUFFER, MultiGzDecoder::new(plain))),
            false => Box::new(plain),
        };
        if matches!(text.fill_buf().map_err(failure)?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(Error::new(path.display(), "is in UTF-16; save it as UTF-8"));
        }
        Ok(Self { path, text, line: Vec::new(), number: 0, is_after_return: false })
    }

    /// Moves to the next line. Returns whether there is one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.line.clear();
        self.number += 1;
        loop {
            let place = format_args!("{}:{}", self.path.display(), self.number);
            let bytes = self.text.fill_buf().map_err(|error| unreadable(place, &error))?;
            let Some(&first) = bytes.first() else { return Ok(!self.line.is_empty()) };
            let skipped = usize::from(std::mem::take(&mut self.is_after_return) && first == b'\n');
            let end = bytes[skipped..]
                .iter()
                .position(|&byte| byte == b'\n' || byte == b'\r')
                .map(|end| skipped + end);
            self.line.extend_from_slice(&bytes[skipped..end.unwrap_or(bytes.len())]);
            self.is_after_return = end.is_some_and(|end| bytes[end] == b'\r');
            let used = end.map_or(bytes.len(), |end| end + 1);
            self.text.consume(used);
            if self.line.len() > LONGEST {
                return Err(self.error("this line is longer than 1 MiB, so the file is no trace in text"));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// The present line, without the spaces around it, a byte-order mark or a DOS end mark.
    pub fn line(&self) -> &[u8] {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        line.strip_suffix(b"\x1a").unwrap_or(line).trim_ascii()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{}:{}", self.path.display(), self.number), cause)
    }
}
