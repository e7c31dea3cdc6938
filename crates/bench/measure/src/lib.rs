//! Load, latency and saturation, as `docs/statistics.md` defines them.

mod course;
mod latency;
mod measurement;
mod meter;
mod saturation;

pub use course::Course;
pub use latency::Latency;
pub use measurement::{Measurement, Slice};
pub use meter::{Item, Meter};
pub use saturation::{Evidence, Saturation};
