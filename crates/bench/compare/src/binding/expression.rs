//! What a port may be given as: a name, a slice, a list of these, their inverse, or a constant.

use super::{Binder, lookup};
use crate::dump::{Piece, Source, Variable, normalised};
use crate::error::quoted;
use crate::logic::mask;

/// Wires of the dump, before they are known to suit a port.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub name: String,
    /// Most significant first.
    pieces: Vec<Piece>,
    is_inverted: bool,
    constant: Option<u64>,
    /// Whether its lowest index is on the left, as in `[0:7]`.
    is_ascending: bool,
    /// The flag or line to blame for a wrong width.
    pub place: String,
}

pub(super) enum Problem {
    Missing(String),
    Other(String),
}

impl Found {
    /// A constant has none.
    pub fn width(&self) -> Option<usize> {
        self.constant.is_none().then(|| self.pieces.iter().map(|piece| piece.width).sum())
    }

    /// The share of port `index` in a vector that has `width` wires for each of `ports`.
    pub fn share(&self, index: usize, ports: usize, width: usize) -> Self {
        let low = width * if self.is_ascending { ports - 1 - index } else { index };
        let (mut pieces, mut below) = (Vec::new(), 0);
        for piece in self.pieces.iter().rev() {
            let (from, to) = (low.max(below), (low + width).min(below + piece.width));
            if from < to {
                pieces.insert(0, Piece { first: piece.first + from - below, width: to - from });
            }
            below += piece.width;
        }
        Self { pieces, name: self.name.clone(), place: self.place.clone(), ..*self }
    }

    pub fn into_source(self, width: u32) -> Option<Source> {
        let fits = match self.constant {
            Some(constant) => constant <= mask(width),
            None => self.width() == Some(width as usize),
        };
        let flips = self.constant.unwrap_or(0) ^ if self.is_inverted { mask(width) } else { 0 };
        fits.then_some(Source { name: self.name, pieces: self.pieces, flips })
    }
}

/// `data[7:0]` as `data`, 7 and 0; `data[3]` as `data`, 3 and 3.
fn split_slice(term: &str) -> Option<(&str, i64, i64)> {
    let (name, indices) = term.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = indices.split_once(':').unwrap_or((indices, indices));
    Some((name, left.parse().ok()?, right.parse().ok()?))
}

impl<'a> Binder<'a> {
    pub(super) fn evaluate(&mut self, text: &str, place: &str) -> Result<Found, Problem> {
        let text: String = normalised(text).split_whitespace().collect();
        let terms = text.strip_prefix(['!', '~']);
        let (is_inverted, terms) = (terms.is_some(), terms.unwrap_or(&text));
        let name = format!("{}{terms}", if is_inverted { "!" } else { "" });
        let (constant, place) = (terms.parse().ok(), place.into());
        let mut found = Found { name, pieces: Vec::new(), is_inverted, constant, is_ascending: false, place };
        if constant.is_none() {
            for term in terms.split(',') {
                found.is_ascending = self.term(term, &mut found.pieces)? && term == terms;
            }
        }
        Ok(found)
    }

    /// Whether the dump has a variable called `name`, or its single bits.
    pub fn has(&self, name: &str) -> bool {
        self.declaration(name).is_some() || self.declaration(&format!("{name}[0]")).is_some()
    }

    /// The first variable called `name`.
    pub fn declaration(&self, name: &str) -> Option<&'a Variable> {
        lookup::variables(self.header, self.scope, name).first().copied()
    }

    fn variable(&mut self, name: &str) -> Result<Option<(&'a Variable, Piece)>, Problem> {
        let all = lookup::variables(self.header, self.scope, name);
        let Some(&first) = all.first() else { return Ok(None) };
        if let Some(other) = all.iter().find(|other| other.code != first.code) {
            let (name, first, other) = (quoted(name), first.line, other.line);
            return Err(Problem::Other(format!("{name} is declared twice, on lines {first} and {other}")));
        }
        Ok(Some((first, self.values.watch(first).map_err(Problem::Other)?)))
    }

    /// Adds the wires of `term` to `pieces`. Returns whether their indices ascend.
    fn term(&mut self, term: &str, pieces: &mut Vec<Piece>) -> Result<bool, Problem> {
        if let Some((Variable { range: (left, right), .. }, whole)) = self.variable(term)? {
            pieces.push(whole);
            return Ok(left < right);
        }
        if let Some((name, left, right)) = split_slice(term)
            && let Some((&Variable { range: (first, last), .. }, whole)) = self.variable(name)?
        {
            let within = |index| (first.min(last)..=first.max(last)).contains(&index);
            if !within(left) || !within(right) || left.abs_diff(last) < right.abs_diff(last) {
                return Err(Problem::Other(format!("{} is not a slice of [{first}:{last}]", quoted(term))));
            }
            let (skipped, width) = (right.abs_diff(last) as usize, left.abs_diff(right) as usize + 1);
            pieces.push(Piece { first: whole.first + skipped, width });
            return Ok(left < right);
        }
        // A vector that is dumped bit by bit, or an array.
        let mut elements = Vec::new();
        while let Some((_, element)) = self.variable(&format!("{term}[{}]", elements.len()))? {
            elements.push(element);
        }
        if elements.is_empty() {
            return Err(Problem::Missing(term.into()));
        }
        pieces.extend(elements.into_iter().rev());
        Ok(false)
    }
}
