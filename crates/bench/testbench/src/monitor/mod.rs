//! Monitors: they watch wires, and know nothing that the wires do not show.

pub(crate) mod bus;
pub(crate) mod circuits;
pub(crate) mod deadlock;
pub(crate) mod dma;
mod flights;
mod frames;
pub(crate) mod link;
pub(crate) mod network;
mod reservation;
pub(crate) mod rule;
pub(crate) mod scoreboard;
pub(crate) mod shadow;
pub(crate) mod transactions;

#[cfg(test)]
mod tests;

use rule::Violation;

/// What a monitor finds in one cycle.
pub(crate) type Checked<T = ()> = Result<T, Box<Violation>>;

/// The violation of `rule` by `block`, as an error. The testbench fills in the cycle.
macro_rules! violation {
    ($rule:ident, $block:expr, $($detail:tt)+) => {
        $crate::monitor::rule::Violation::boxed($crate::Rule::$rule, &$block, format_args!($($detail)+))
    };
}

/// Returns a [`violation`] unless a condition holds.
macro_rules! require {
    ($condition:expr, $($violation:tt)+) => {
        if !$condition {
            return Err($crate::monitor::violation!($($violation)+));
        }
    };
}

pub(crate) use {require, violation};
