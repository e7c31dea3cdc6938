//! The 2×2 wormhole switch of Multiplus, with a FIFO on each output.
//!
//! ```text
//! in_0 ──┬──▶ control 0 ──▶ FIFO ──▶ out_0
//!        ╳
//! in_1 ──┴──▶ control 1 ──▶ FIFO ──▶ out_1
//! ```
//!
//! It is written once, as Boolean equations over [`Lanes`](multiplus_rtl::Lanes): `Switch<bool, 9>` is one switch,
//! and `Switch<Wide, 9>` is 512 of them. [`GatedSwitch`] builds the other kinds of [`Switching`] from
//! the same parts, and a [`LaneSwitch`] is any other design that a whole network can be made of.
//!
//! ```
//! use multiplus_rtl::Bits;
//! use multiplus_switch::{Inputs, Switch};
//!
//! let mut switch = Switch::<bool, 9>::new(16, 8);
//! let route = Bits::splat(0b0_0000_0001); // to output 1
//! let inputs = Inputs { valid: [false, true], data: [Bits::ZERO, route], ready: [true; 2] };
//! switch.clock(&inputs); // the output is granted
//! assert_eq!(switch.ready(), [false, true]);
//! switch.clock(&inputs); // the route packet crosses, and takes the input's number with it
//! assert!(switch.valid(1));
//! assert_eq!(switch.data(1).lane(0), 0b0_1000_0000);
//! ```

mod control;
mod gated;
mod lane_switch;
mod pins;
mod probe;
mod reservation;
mod switching;
mod wormhole;

pub use control::{AFTER_SIZE, Control, OutputState};
pub use gated::GatedSwitch;
pub use lane_switch::{LaneSwitch, Outputs, Standing};
pub use pins::{OneSwitch, SwitchInputs, SwitchOutputs};
pub use probe::{probe_count, probe_fifo, probe_links};
pub use reservation::ReservationState;
pub use switching::Switching;
pub use wormhole::{Inputs, Switch};
