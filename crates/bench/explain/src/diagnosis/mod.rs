//! Tracing a violation to its cause.
//!
//! The scenario runs twice: once to find the violation, and once to collect what bears on it.

mod damage;
mod findings;
mod tenures;
mod text;
mod writes;

pub use findings::Diagnosis;
