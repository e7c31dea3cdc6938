//! A VCD as words between white space.

use std::fmt::Display;
use std::io::{ErrorKind, Read};

use multiplus_input::Error;

use super::input::unreadable;
use super::values::MAX_WIDTH;

/// Longer words are clipped to this, which is still too long for any port.
const CLIP: usize = MAX_WIDTH + 4;
const CHUNK: usize = 1 << 16;

pub(crate) struct Words<'a> {
    pub name: String,
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The last word is `buffer[start..next]`, and `buffer[next..end]` is unread.
    start: usize,
    next: usize,
    end: usize,
    line: u64,
    has_ended: bool,
    /// Kept, since a reader need not give its error twice.
    failure: Option<Error>,
}

fn ends_word(byte: u8) -> bool {
    byte <= b' ' && (byte.is_ascii_whitespace() || byte == 0)
}

impl<'a> Words<'a> {
    pub fn new(name: &str, reader: Box<dyn Read + 'a>) -> Self {
        let (name, buffer) = (name.into(), vec![0; CLIP + CHUNK]);
        Self { name, reader, buffer, start: 0, next: 0, end: 0, line: 1, has_ended: false, failure: None }
    }

    /// An error in the last word.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        if self.is_unfinished() { self.truncated("a line") } else { self.at_line(cause) }
    }

    pub fn at_line(&self, cause: impl Display) -> Error {
        Error::new(format_args!("{}:{}", self.name, self.line), cause)
    }

    #[cold]
    pub fn truncated(&self, inside: impl Display) -> Error {
        self.at_line(format_args!("the file is truncated: it ends inside {inside}"))
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    pub fn word(&self) -> &[u8] {
        &self.buffer[self.start..self.next]
    }

    /// Whether the file ends right after the last word, which may then be only part of one.
    pub fn is_unfinished(&self) -> bool {
        self.has_ended && self.start < self.next
    }

    /// Makes the last word the next one again.
    pub fn retreat(&mut self) {
        self.next = self.start;
    }

    /// Reads to the end, for the sake of any error there.
    pub fn drain(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.end = 0;
        while self.read_more()? {
            self.end = 0;
        }
        Ok(())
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
        if !self.read_more()? {
            self.buffer[self.end] = b' ';
            self.end += 1;
        }
        Ok(())
    }

    #[cold]
    fn read_more(&mut self) -> Result<bool, Error> {
        while !self.has_ended {
            match self.reader.read(&mut self.buffer[self.end..][..CHUNK]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => {
                    self.end += count;
                    return Ok(true);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.failure.insert(unreadable(&self.name, &error)).clone()),
            }
        }
        Ok(false)
    }
}
