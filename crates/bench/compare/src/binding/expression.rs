//! What a port may be given as: a name, a slice, a list of these, their inverse, or a constant.

use super::doubt::Doubts;
use super::lookup;
use super::vector::{Order, Vector};
use crate::dump::{Header, MAX_WIDTH, Piece, Scope, Source, Values, normalised};
use crate::logic::mask;
use crate::wording::quoted;

/// Wires of the dump, before they are known to suit a port.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub name: String,
    pub value: Value,
    is_inverted: bool,
    /// The flag or line to blame for a wrong width.
    pub place: String,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Constant(u64),
    Wires(Vector),
}

pub(super) enum Problem {
    Missing(String),
    Other(String),
}

impl Found {
    /// A constant has none.
    pub fn width(&self) -> Option<usize> {
        if let Value::Wires(vector) = &self.value { Some(vector.wires.len()) } else { None }
    }

    /// Some of its wires, most significant first.
    pub fn part(&self, name: String, wires: Vec<usize>) -> Self {
        let value = Value::Wires(Vector::flat(wires, Order::Given));
        Self { name, value, is_inverted: self.is_inverted, place: self.place.clone() }
    }

    /// None for a constant that does not fit in `width`.
    pub fn source(&self, width: u32, doubts: &mut Doubts) -> Option<Source> {
        let (wires, constant) = match &self.value {
            Value::Constant(constant) => (Vec::new(), *constant),
            Value::Wires(vector) => (vector.number(&self.name, doubts), 0),
        };
        let runs = wires.chunk_by(|left, right| *left == right + 1);
        let pieces = runs.map(|run| Piece { first: run[run.len() - 1], width: run.len() }).collect();
        let flips = constant ^ if self.is_inverted { mask(width) } else { 0 };
        (constant <= mask(width)).then(|| Source { name: self.name.clone(), pieces, flips })
    }
}

/// `data[7:0]` as `data`, 7 and 0; `data[3]` as `data`, 3 and 3.
fn split_slice(term: &str) -> Option<(&str, i64, i64)> {
    let (name, indices) = term.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = indices.split_once(':').unwrap_or((indices, indices));
    Some((name, left.parse().ok()?, right.parse().ok()?))
}

/// The variables that a block's scope can see.
pub(crate) struct Names<'a> {
    pub header: &'a Header,
    pub scope: &'a Scope,
    pub values: &'a mut Values,
    pub doubts: Doubts,
}

impl Names<'_> {
    pub(super) fn evaluate(&mut self, text: &str, place: &str) -> Result<Found, Problem> {
        let text = normalised(text);
        let terms = text.strip_prefix(['!', '~']);
        let (is_inverted, terms) = (terms.is_some(), terms.unwrap_or(&text));
        let name = format!("{}{terms}", if is_inverted { "!" } else { "" });
        let value = match terms.parse() {
            Ok(constant) => Value::Constant(constant),
            Err(_) if terms.contains(',') => Value::Wires(self.concatenation(terms)?),
            Err(_) => Value::Wires(self.term(terms)?),
        };
        Ok(Found { name, value, is_inverted, place: place.into() })
    }

    /// Whether the dump has `name`, whole or in parts.
    pub fn has(&self, name: &str) -> bool {
        !lookup::parts(self.header, self.scope, name).is_empty()
    }

    fn concatenation(&mut self, terms: &str) -> Result<Vector, Problem> {
        let mut wires = Vec::new();
        for term in terms.split(',') {
            wires.extend(self.term(term)?.number(term, &mut self.doubts));
            if wires.len() > MAX_WIDTH {
                return Err(Problem::Other(format!("{} has over {MAX_WIDTH} bits", quoted(terms))));
            }
        }
        Ok(Vector::flat(wires, Order::Given))
    }

    fn term(&mut self, term: &str) -> Result<Vector, Problem> {
        const MAX_SLICES: usize = 8;
        let (mut name, mut slices) = (term, Vec::new());
        while !self.has(name) {
            let slice = split_slice(name).filter(|_| slices.len() < MAX_SLICES);
            let (rest, left, right) = slice.ok_or_else(|| Problem::Missing(term.into()))?;
            name = rest;
            slices.push((left, right));
        }
        let parts = lookup::parts(self.header, self.scope, name);
        let whole =
            Vector::assemble(name, &parts, 0, self.values, &mut self.doubts).map_err(Problem::Other)?;
        let slice = |vector: Vector, &(left, right)| {
            // The elements of a packed array can also be taken as one row of wires.
            vector.slice(left, right).or_else(|range| match vector.element_width() {
                1 => Err(range),
                _ if parts.len() > 1 => Err(range),
                _ => Vector::flat(vector.wires, Order::Given).slice(left, right),
            })
        };
        let misfit = |range| Problem::Other(format!("{} is not a slice of {range}", quoted(term)));
        slices.iter().rev().try_fold(whole, slice).map_err(misfit)
    }
}
