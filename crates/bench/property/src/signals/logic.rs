//! A property's conditions as straight-line code, with the memory that `$past` needs.

use std::collections::VecDeque;

use multiplus_rtl::NEVER;

use crate::automaton::attempts::Tick;
use crate::automaton::sequence::Letter;
use crate::language::syntax::{Binary, Unary};

/// The place of an earlier operation.
pub(super) type Operand = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Constant(u64),
    Input(usize),
    Shift(Operand, u32),
    /// With the mask of its operand.
    Unary(Unary, Operand, u64),
    /// With a bit to flip in both operands, which makes a comparison signed.
    Binary(Binary, [Operand; 2], u64),
    /// With the place of its history.
    Past(Operand, Tick, usize),
}

/// The changes of a value that `$past` has yet to show.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub shown: u64,
    latest: u64,
    /// Each with the tick in which it shows. A depth of one needs none.
    changes: VecDeque<(Tick, u64)>,
}

impl History {
    /// Takes the `value` of tick `now`. Returns the next tick in which it shows another.
    #[inline]
    fn take(&mut self, value: u64, depth: Tick, now: Tick) -> Tick {
        let before = std::mem::replace(&mut self.latest, value);
        if depth == 1 {
            self.shown = before;
            return if before == value { NEVER } else { now + 1 };
        }
        self.changes.extend((before != value).then_some((now + depth, value)));
        if self.changes.front().is_some_and(|&(due, _)| due <= now) {
            self.shown = self.changes.pop_front().unwrap_or_default().1;
        }
        self.changes.front().map_or(NEVER, |&(due, _)| due)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Logic {
    /// Each with the mask of its result.
    pub(super) operations: Vec<(Operation, u64)>,
    pub(super) conditions: Vec<Operand>,
}

impl Logic {
    pub fn results(&self) -> usize {
        self.operations.len()
    }

    /// The letter of tick `now`, and the next tick in which `$past` changes. With no tick, the inputs are those
    /// of reset, and have always been.
    #[inline]
    pub fn evaluate(
        &self,
        input: impl Fn(usize) -> u64,
        histories: &mut [History],
        results: &mut [u64],
        now: Option<Tick>,
    ) -> (Letter, Tick) {
        let mut alarm = NEVER;
        for (place, &(operation, mask)) in self.operations.iter().enumerate() {
            results[place] = mask
                & match operation {
                    Operation::Constant(value) => value,
                    Operation::Input(place) => input(place),
                    Operation::Shift(of, bits) => results[of] >> bits,
                    Operation::Unary(operator, of, mask) => unary(operator, results[of], mask),
                    Operation::Binary(operator, [a, b], sign) => {
                        binary(operator, results[a] ^ sign, results[b] ^ sign)
                    }
                    Operation::Past(of, depth, place) => {
                        let history = &mut histories[place];
                        match now {
                            Some(now) => alarm = alarm.min(history.take(results[of], depth, now)),
                            None => (history.shown, history.latest) = (results[of], results[of]),
                        }
                        history.shown
                    }
                };
        }
        (self.conditions.iter().rev().fold(0, |letter, &of| letter << 1 | u64::from(results[of] != 0)), alarm)
    }
}

#[inline]
fn unary(operator: Unary, value: u64, mask: u64) -> u64 {
    match operator {
        Unary::Invert => !value,
        Unary::Negate => value.wrapping_neg(),
        Unary::Plus => value,
        Unary::CountOnes => value.count_ones().into(),
        Unary::Parity => (value.count_ones() & 1).into(),
        Unary::Not => (value == 0).into(),
        Unary::All => (value == mask).into(),
        Unary::Any => (value != 0).into(),
        Unary::OneHot => value.is_power_of_two().into(),
        Unary::OneHot0 => (value & value.wrapping_sub(1) == 0).into(),
    }
}

#[inline]
fn binary(operator: Binary, a: u64, b: u64) -> u64 {
    match operator {
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Xnor => !(a ^ b),
        Binary::And => a & b,
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Either => (a != 0 || b != 0).into(),
        Binary::Both => (a != 0 && b != 0).into(),
        Binary::Equal => (a == b).into(),
        Binary::Unequal => (a != b).into(),
        Binary::Less => (a < b).into(),
        Binary::AtMost => (a <= b).into(),
        Binary::Greater => (a > b).into(),
        Binary::AtLeast => (a >= b).into(),
    }
}
