//! A user's Verilog, built by Verilator: verified alone, or put in the model's machine.
//!
//! ```text
//! Design ──▶ Verilator, C++ ──▶ Module ──┬──▶ Verification: stimulus, rules, shrinking
//!  files      cached library    its pins └──▶ Replacements: the sockets of a scenario
//! ```
//!
//! ```no_run
//! use multiplus_hdl::{Design, Module, Verification};
//!
//! let module = Module::build(&Design::open("my_switch.v".as_ref())?)?;
//! let verification = Verification::of(&module, 1)?;
//! assert!(verification.passed(), "{verification}");
//! # Ok::<(), multiplus_input::Error>(())
//! ```
//!
//! A design runs in this process, and can do whatever a program can.

mod design;
mod device;
mod instance;
mod module;
mod replacements;
mod socketed;
mod verify;
mod verilator;

pub use design::{Design, Parameter};
pub use module::Module;
pub use replacements::Replacements;
pub use verify::{Stimulus, Verification};
