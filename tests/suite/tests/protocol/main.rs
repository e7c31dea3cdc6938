//! The protocol, through the library that testbench authors use.

mod vectors;
