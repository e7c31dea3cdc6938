//! Vectors and arrays, in one form however they were dumped.

use super::doubt::{Doubt, Doubts};
use crate::dump::{MAX_WIDTH, Piece, Values, Variable};
use crate::wording::quoted;

/// What is known of which end of a vector is which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Falling,
    Rising,
    /// Dumped in parts, not from the highest down. The highest is kept on the left.
    Listed,
    /// Declared without a range, and numbered as if it fell to 0.
    Unstated,
    /// Put together by the user, most significant first.
    Given,
}

#[derive(Clone, Debug)]
pub(super) struct Vector {
    /// The place of each among the watched wires, from left to right.
    pub wires: Vec<usize>,
    /// The indices of the leftmost and rightmost elements.
    range: (i64, i64),
    pub order: Order,
}

/// A variable that is all or part of a vector, and the indices that select it.
pub(super) type Part<'a> = (Vec<i64>, &'a Variable);

fn twice(name: &str, first: &Variable, second: &Variable) -> String {
    let lines = first.line.zip(second.line).map(|(a, b)| format!(", on lines {} and {}", a.min(b), a.max(b)));
    format!("{} is declared twice{}", quoted(name), lines.unwrap_or_default())
}

impl Vector {
    pub fn flat(wires: Vec<usize>, order: Order) -> Self {
        Self { range: (wires.len() as i64 - 1, 0), wires, order }
    }

    fn whole(variable: &Variable, values: &mut Values) -> Result<Self, String> {
        let Piece { first, width } = values.watch(variable)?;
        let flat = Self::flat((first..first + width).rev().collect(), Order::Unstated);
        let order = |(left, right)| if left < right { Order::Rising } else { Order::Falling };
        Ok(match variable.range {
            Some(range) => Self { range, order: order(range), ..flat },
            None => flat,
        })
    }

    /// Puts together the `parts` of `name`, which are in order of their indices, and share `depth` of them.
    pub fn assemble(
        name: &str,
        parts: &[Part<'_>],
        depth: usize,
        values: &mut Values,
        doubts: &mut Doubts,
    ) -> Result<Self, String> {
        let (slices, elements) = parts.split_at(parts.partition_point(|(indices, _)| indices.len() == depth));
        // Each section with its first variable.
        let mut sections: Vec<(Self, &Variable)> = Vec::new();
        let mut total = 0;
        let mut count = |section: &Self| {
            total += section.wires.len();
            if total > MAX_WIDTH {
                Err(format!("{} has over {MAX_WIDTH} bits", quoted(name)))
            } else {
                Ok(())
            }
        };
        for (_, variable) in slices {
            if sections
                .last()
                .is_none_or(|(_, last)| (last.code, last.range) != (variable.code, variable.range))
            {
                let slice = Self::whole(variable, values)?;
                count(&slice)?;
                sections.push((slice, variable));
            }
        }
        let slices = sections.len();
        for element in elements.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
            let index = element[0].0[depth];
            // Some dumps have a vector whole, and its bits as well.
            let covers = |(slice, _): &(Self, _)| slice.order == Order::Unstated || slice.has(index);
            if !sections[..slices].iter().any(covers) {
                let wires = Self::assemble(name, element, depth + 1, values, doubts)?.number(name, doubts);
                let section = Self { wires, range: (index, index), order: Order::Listed };
                count(&section)?;
                sections.push((section, element[0].1));
            }
        }
        Self::join(name, sections)
    }

    fn join(name: &str, mut sections: Vec<(Self, &Variable)>) -> Result<Self, String> {
        if sections.len() == 1 {
            return Ok(sections.remove(0).0);
        }
        sections.sort_by_key(|(section, _)| -section.lowest());
        for ((high, first), (low, second)) in sections.iter().zip(&sections[1..]) {
            let next = low.lowest() + low.elements() as i64;
            if next > high.lowest() {
                return Err(twice(name, first, second));
            } else if next < high.lowest() {
                return Err(format!("the dump lacks {}", quoted(format!("{name}[{next}]"))));
            } else if high.element_width() != low.element_width() {
                return Err(format!("the elements of {} differ in width", quoted(name)));
            }
        }
        let any =
            |order| sections.iter().any(|(section, _)| section.order == order && section.elements() > 1);
        let order = match (any(Order::Rising), any(Order::Falling)) {
            (true, true) => return Err(format!("some slices of {} rise, and some fall", quoted(name))),
            (true, false) => Order::Rising,
            (false, false) if !sections.is_sorted_by_key(|(_, first)| first.rank) => Order::Listed,
            (false, _) => Order::Falling,
        };
        if order == Order::Rising {
            sections.reverse();
        }
        let range = (sections[0].0.range.0, sections[sections.len() - 1].0.range.1);
        Ok(Self {
            wires: sections.into_iter().flat_map(|(section, _)| section.wires).collect(),
            range,
            order,
        })
    }

    pub fn lowest(&self) -> i64 {
        self.range.0.min(self.range.1)
    }

    fn elements(&self) -> usize {
        self.range.0.abs_diff(self.range.1) as usize + 1
    }

    pub fn element_width(&self) -> usize {
        self.wires.len() / self.elements()
    }

    fn has(&self, index: i64) -> bool {
        (self.lowest()..self.lowest() + self.elements() as i64).contains(&index)
    }

    /// The elements from `left` to `right`, which may run against the declaration.
    pub fn slice(&self, left: i64, right: i64) -> Result<Self, String> {
        if !self.has(left) || !self.has(right) {
            return Err(format!("[{}:{}]", self.range.0, self.range.1));
        }
        let [from, to] = [left, right].map(|index| index.abs_diff(self.range.0) as usize);
        let width = self.element_width();
        let wires = &self.wires[from.min(to) * width..(from.max(to) + 1) * width];
        Ok(match self.order {
            Order::Rising | Order::Listed if left < right => {
                let wires = if from > to { reversed(wires, width) } else { wires.to_vec() };
                Self { wires, range: (left, right), order: Order::Rising }
            }
            _ if from > to => Self::flat(reversed(wires, width), Order::Given),
            _ => Self::flat(wires.to_vec(), Order::Given),
        })
    }

    /// Its wires as one value, most significant first.
    pub fn number(&self, name: &str, doubts: &mut Doubts) -> Vec<usize> {
        self.value_of(&self.wires, name, doubts)
    }

    /// Some adjacent `wires` of it as one value.
    pub fn value_of(&self, wires: &[usize], name: &str, doubts: &mut Doubts) -> Vec<usize> {
        let is_turned = wires.len() > self.element_width()
            && match self.order {
                Order::Listed => doubts.is_turned(Doubt::Listed, name),
                Order::Rising => doubts.is_turned(Doubt::Rising, name),
                _ => false,
            };
        if is_turned { reversed(wires, self.element_width()) } else { wires.to_vec() }
    }
}

fn reversed(wires: &[usize], element_width: usize) -> Vec<usize> {
    wires.rchunks(element_width).flatten().copied().collect()
}
