//! Traffic, statistics and explanations, held to theory and to the runs' own logs.

mod explain;
mod replay;
mod reports;
mod saturation;
mod statistics;
mod support;
mod theory;
mod traffic;
mod usage;
