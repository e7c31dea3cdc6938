//! Runs the Rust that these pages of the manual print.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/blocks.md")]
mod blocks {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
mod architecture {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/properties.md")]
mod properties {}
