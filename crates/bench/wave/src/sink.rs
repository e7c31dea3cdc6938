//! What the file formats have in common.

use std::io;

use multiplus_rtl::{Caption, Format, Signal};

/// A new value of the signal with this place in the selection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub signal: u32,
    pub value: u64,
}

/// A waveform file after its header.
pub(crate) trait Sink {
    /// Moves on to a later time, in nanoseconds.
    fn advance(&mut self, time: u64) -> io::Result<()>;
    fn change(&mut self, changes: &[Change]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// A step in declaring a hierarchy.
pub(crate) enum Declaration<'a> {
    Enter(&'a str),
    Leave,
    Signal(&'a str, &'a Signal),
}

/// Walks the hierarchy of `signals`, whose scopes each lie together.
pub(crate) fn declare<E>(
    signals: &[Signal],
    mut step: impl FnMut(Declaration<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut open: Vec<&str> = Vec::new();
    for signal in signals {
        let (scopes, name) = signal.name.rsplit_once('.').unwrap_or_default();
        let shared = open.iter().zip(scopes.split('.')).take_while(|(open, scope)| *open == scope).count();
        open.drain(shared..).try_for_each(|_| step(Declaration::Leave))?;
        for scope in scopes.split('.').skip(shared) {
            step(Declaration::Enter(scope))?;
            open.push(scope);
        }
        step(Declaration::Signal(name, signal))?;
    }
    open.iter().try_for_each(|_| step(Declaration::Leave))
}

/// Writes the low `digits` bits of `value` as text, most significant first. It may write over
/// as many as seven bytes after them.
#[inline]
pub(crate) fn write_binary(text: &mut [u8], value: u64, digits: usize) {
    let bytes = (value << (64 - digits)).to_be_bytes();
    for (text, byte) in text.as_chunks_mut::<8>().0.iter_mut().zip(bytes).take(digits.div_ceil(8)) {
        // The product has a copy of the byte in every 9 bits, so each byte's top bit is the next.
        let spread = u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101;
        *text = (spread | 0x3030_3030_3030_3030).to_le_bytes();
    }
}

/// The most wires that a signal has in a file.
pub(crate) const MOST_WIRES: usize = 512;

/// A signal's width in a file without strings. GTKWave applies no filter to one bit, so a state has at least two.
pub(crate) fn wires(signal: &Signal) -> u32 {
    match signal.format {
        Format::Named(_) => signal.width.max(2),
        Format::Text(caption) => 8 * caption.letters,
        _ => signal.width,
    }
}

/// Spells the values of rows.
#[derive(Default)]
pub(crate) struct Speller(String);

impl Speller {
    pub fn text(&mut self, caption: &Caption, value: u64) -> &[u8] {
        self.0.clear();
        (caption.write)(value, &mut self.0);
        self.0.truncate(caption.letters as usize);
        self.0.as_bytes()
    }

    /// Writes that text as Verilog holds a string, in binary digits. Returns how many.
    pub fn binary(&mut self, caption: &Caption, value: u64, digits: &mut [u8]) -> usize {
        let text = self.text(caption, value);
        text.iter()
            .zip(digits.chunks_mut(8))
            .for_each(|(&letter, digits)| write_binary(digits, letter.into(), 8));
        8 * text.len()
    }
}
