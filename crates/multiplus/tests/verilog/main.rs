//! The command on real Verilog. This needs Verilator and GHDL, so `just verilog` runs it, and `cargo test` does not.

mod building;
mod legal;
mod machine;
mod mutants;
mod planted;
mod rig;
mod walkthrough;
