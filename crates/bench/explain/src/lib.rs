//! Making sense of a run: the [`Explanation`] of one access or message, the [`Aggregate`] of all, the
//! [`Diagnosis`] of a violation, and the [`Story`] that a view tells.

mod access;
mod aggregate;
mod aggregation;
mod diagnosis;
mod explanation;
mod flight;
mod part;
mod sight;
mod story;
mod subject;
mod tenure;
mod text;

pub use aggregate::{Aggregate, Totals};
pub use aggregation::AggregateWatch;
pub use diagnosis::Diagnosis;
pub use explanation::Explanation;
pub use part::{Delay, Part};
pub use story::Story;
pub use subject::Subject;
