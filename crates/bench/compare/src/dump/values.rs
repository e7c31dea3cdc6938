//! The values of the variables that matter, before and after a time step.

use std::ops::Range;

use super::header::Variable;
use crate::logic::{Logic, mask};
use crate::wording::quoted;

/// The most wires that a port's vector may have.
pub(crate) const MAX_WIDTH: usize = 1 << 20;

/// Adjacent wires of one variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// The place of the lowest among all watched wires.
    pub first: usize,
    pub width: usize,
}

/// Where a port's value comes from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// What the dump calls it.
    pub name: String,
    /// Most significant first, and at most 64 wires in all. A constant has none.
    pub pieces: Vec<Piece>,
    /// The wires to invert, or the constant.
    pub flips: u64,
}

#[derive(Clone, Debug)]
struct Watched {
    words: Range<usize>,
    width: usize,
    has_changed: bool,
}

pub(crate) struct Values {
    /// The place in `watched` of each identifier code.
    places: Vec<Option<u32>>,
    watched: Vec<Watched>,
    changed: Vec<u32>,
    pub before: Vec<Logic>,
    pub after: Vec<Logic>,
}

const INVALID: u8 = 4;
/// Each digit as `unknown << 1 | one`. VHDL's weak levels count as strong ones.
const DIGITS: [u8; 256] = {
    let mut digits = [INVALID; 256];
    let mut byte = 0;
    while byte < 256 {
        digits[byte] = match (byte as u8).to_ascii_lowercase() {
            b'0' | b'l' => 0,
            b'1' | b'h' => 1,
            b'x' | b'u' | b'w' | b'-' => 2,
            b'z' => 3,
            _ => INVALID,
        };
        byte += 1;
    }
    digits
};

#[inline]
pub(super) fn are_digits(text: &[u8]) -> bool {
    text.iter().fold(0, |all, &byte| all | DIGITS[usize::from(byte)]) < INVALID
}

impl Source {
    pub fn width(&self) -> usize {
        self.pieces.iter().map(|piece| piece.width).sum()
    }

    /// Its value among `words`, which are [`Values::before`] or [`Values::after`].
    #[inline]
    pub fn read(&self, words: &[Logic]) -> Logic {
        let mut value = Logic::LOW;
        for &Piece { first, width } in &self.pieces {
            let (low, high) = (words[first / 64], words[(first + width - 1) / 64]);
            let append = |so_far: u64, low: u64, high: u64| {
                let wires = ((u128::from(high) << 64 | u128::from(low)) >> (first % 64)) as u64;
                so_far.unbounded_shl(width as u32) | wires & mask(width as u32)
            };
            value.ones = append(value.ones, low.ones, high.ones);
            value.unknown = append(value.unknown, low.unknown, high.unknown);
        }
        Logic { ones: value.ones ^ self.flips & !value.unknown, ..value }
    }
}

impl Values {
    pub fn new(codes: usize) -> Self {
        let (watched, changed, before, after) = Default::default();
        Self { places: vec![None; codes], watched, changed, before, after }
    }

    /// Keeps the value of `variable` from now on.
    pub fn watch(&mut self, variable: &Variable) -> Result<Piece, String> {
        let (name, width) = (|| quoted(&variable.name), variable.width);
        if !variable.is_logic {
            return Err(format!("{} is a real, a string or an event, and not wires", name()));
        }
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(format!("{} has {width} bits, and the limits are 1 and {MAX_WIDTH}", name()));
        }
        let place = *self.places[variable.code].get_or_insert_with(|| {
            let words = self.after.len()..self.after.len() + width.div_ceil(64);
            self.before.resize(words.end, Logic::X);
            self.after.resize(words.end, Logic::X);
            self.watched.push(Watched { words, width, has_changed: false });
            self.watched.len() as u32 - 1
        });
        match &self.watched[place as usize] {
            watched if watched.width == width => Ok(Piece { first: 64 * watched.words.start, width }),
            _ => Err(format!("{} shares its code with a variable of another width", name())),
        }
    }

    pub(super) fn watched_codes(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&code| self.is_watched(code))
    }

    #[inline]
    pub(super) fn is_watched(&self, code: usize) -> bool {
        self.places[code].is_some()
    }

    /// Takes a change. If the `digits` do not fit, returns the variable's width.
    #[inline]
    pub(super) fn change(&mut self, code: usize, digits: &[u8]) -> Result<(), usize> {
        let Some(place) = self.places[code] else { return Ok(()) };
        let watched = &mut self.watched[place as usize];
        let excess = &digits[..digits.len().saturating_sub(watched.width)];
        if digits.is_empty() || excess.iter().any(|&digit| digit != b'0') {
            return Err(watched.width);
        }
        // A shortened vector is extended with x or z if it begins with one, and otherwise with 0.
        let fill = match DIGITS[usize::from(digits[0])] {
            2 => Logic::X,
            3 => Logic { ones: u64::MAX, unknown: u64::MAX },
            _ => Logic::LOW,
        };
        let mut chunks = digits.rchunks(64);
        for word in &mut self.after[watched.words.clone()] {
            *word = chunks.next().unwrap_or_default().iter().fold(fill, |word, &digit| {
                let digit = u64::from(DIGITS[usize::from(digit)]);
                Logic { ones: word.ones << 1 | digit & 1, unknown: word.unknown << 1 | digit >> 1 }
            });
        }
        if !std::mem::replace(&mut watched.has_changed, true) {
            self.changed.push(place);
        }
        Ok(())
    }

    pub(super) fn have_changed(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Begins a time step.
    #[inline]
    pub(super) fn settle(&mut self) {
        for place in self.changed.drain(..) {
            let Watched { words, has_changed, .. } = &mut self.watched[place as usize];
            *has_changed = false;
            words.clone().for_each(|word| self.before[word] = self.after[word]);
        }
    }

    pub(super) fn forget(&mut self) {
        self.before.fill(Logic::X);
        self.after.fill(Logic::X);
    }
}
