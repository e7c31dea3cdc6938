//! The formats of packets, headers and address words.

mod header;
mod packet;
#[path = "../../../rtl/tests/rigs/mod.rs"]
mod rigs;
mod word;
