//! The switch alone.

mod gated;
mod lanes;
mod reference;
mod rules;
mod search;
mod strategies;
mod sweep;

use multiplus_rtl::Bits;
use multiplus_switch::{Inputs, Switch};

type One = Switch<bool, 9>;

fn inputs(offers: [Option<u64>; 2], ready: [bool; 2]) -> Inputs<bool, 9> {
    let data = offers.map(|offer| Bits::splat(offer.unwrap_or(0)));
    Inputs { valid: offers.map(|offer| offer.is_some()), data, ready }
}

fn shown(switch: &One, output: usize) -> Option<u64> {
    switch.valid(output).then(|| switch.data(output).lane(0))
}
