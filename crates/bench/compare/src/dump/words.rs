//! A dump as words between white space.

use std::fmt::Display;
use std::io::{ErrorKind, Read};

use crate::Error;

/// The widest variable that can be a port. Longer words are clipped, to just over this.
pub(crate) const MAX_WIDTH: usize = 1 << 20;
const CLIP: usize = MAX_WIDTH + 2;
const CHUNK: usize = 1 << 16;

/// How other waveform formats and archives begin.
const SIGNATURES: [(&[u8], &str); 6] = [
    (b"\0\0\0\0\0\0\0\x01\x49", "an FST file; convert it: fst2vcd FILE | multiplus compare - ..."),
    (b"\xfe\0\0\0", "an FST file; convert it: fst2vcd FILE | multiplus compare - ..."),
    (b"GHDLwave", "a GHW file; run GHDL with --vcd=FILE"),
    (b"\x1f\x8b", "a gzip file; unpack it: zcat FILE | multiplus compare - ..."),
    (b"\x28\xb5\x2f\xfd", "a zstd file; unpack it: zstdcat FILE | multiplus compare - ..."),
    (b"\xfd7zXZ", "an xz file; unpack it: xzcat FILE | multiplus compare - ..."),
];

pub(crate) struct Words<'a> {
    pub name: String,
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The last word is `buffer[start..next]`, and `buffer[next..end]` is unread.
    start: usize,
    next: usize,
    end: usize,
    line: u64,
}

fn ends_word(byte: u8) -> bool {
    byte <= b' ' && (byte.is_ascii_whitespace() || byte == 0)
}

impl<'a> Words<'a> {
    pub fn new(name: &str, reader: Box<dyn Read + 'a>) -> Result<Self, Error> {
        let buffer = vec![0; CLIP + CHUNK];
        let mut words = Self { name: name.into(), reader, buffer, start: 0, next: 0, end: 0, line: 1 };
        while words.end < 16 && words.read_more()? {}
        let first = &words.buffer[..words.end];
        if let Some((_, what)) = SIGNATURES.iter().find(|(signature, _)| first.starts_with(signature)) {
            return Err(Error::new(name, format_args!("is not a VCD but {what}")));
        }
        if first.is_empty() {
            return Err(Error::new(name, "is empty"));
        }
        words.next = if first.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        Ok(words)
    }

    /// An error at the line of the last word.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(format_args!("{}:{}", self.name, self.line), cause)
    }

    #[cold]
    pub fn truncated(&self, inside: impl Display) -> Error {
        self.error(format_args!("the file is truncated: it ends inside {inside}"))
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    pub fn word(&self) -> &[u8] {
        &self.buffer[self.start..self.next]
    }

    /// Moves to the next word, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        let mut line = self.line;
        loop {
            if self.next == self.end {
                (self.start, self.next, self.end) = (0, 0, 0);
                if !self.read_more()? {
                    return Ok(false);
                }
            }
            match self.buffer[self.next] {
                b'\n' => line += 1,
                byte if byte.is_ascii_whitespace() => {}
                _ => break,
            }
            self.next += 1;
        }
        (self.start, self.line) = (self.next, line);
        loop {
            match self.buffer[self.next..self.end].iter().position(|&byte| ends_word(byte)) {
                Some(length) => break self.next += length,
                None => self.continue_word()?,
            }
        }
        if self.buffer[self.next] == 0 {
            return Err(self.error("there are binary data here, and a VCD is text"));
        }
        Ok(true)
    }

    /// Moves to the next word, which `what` needs.
    #[inline]
    pub fn expect(&mut self, what: &str) -> Result<&[u8], Error> {
        if self.advance()? { Ok(self.word()) } else { Err(self.truncated(what)) }
    }

    /// Passes over the rest of a section, with its `$end`.
    pub fn skip_section(&mut self) -> Result<(), Error> {
        let what = format!("the section that begins on line {}", self.line);
        while self.expect(&what)? != b"$end" {}
        Ok(())
    }

    #[cold]
    fn continue_word(&mut self) -> Result<(), Error> {
        let kept = (self.end - self.start).min(CLIP);
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.start + kept, 0);
        }
        (self.start, self.next, self.end) = (0, kept, kept);
        // Half an identifier or time is another valid one, so a last word must not be believed.
        if self.read_more()? { Ok(()) } else { Err(self.truncated("a line")) }
    }

    #[cold]
    fn read_more(&mut self) -> Result<bool, Error> {
        loop {
            match self.reader.read(&mut self.buffer[self.end..][..CHUNK]) {
                Ok(count) => {
                    self.end += count;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::new(&self.name, format_args!("cannot be read: {error}"))),
            }
        }
    }
}
