//! `multiplus explain --aggregate`.

use std::num::NonZero;

use multiplus::hardware::Replace;
use multiplus::observe::AggregateWatch;
use multiplus::{Options, Scenario, Testbench};

use crate::console::{Failure, Verdict, print};
use crate::escort::Escort;

/// How the sums are printed.
pub struct Form {
    pub is_json: bool,
    pub has_all_places: bool,
}

pub fn aggregate(
    scenario: &Scenario,
    blocks: &[Replace],
    sample: Option<NonZero<u64>>,
    form: Form,
) -> Result<Verdict, Failure> {
    let mut bench = Testbench::with_blocks(scenario, AggregateWatch::options(Options::default()), blocks)?;
    let mut watch = AggregateWatch::new(&bench, sample.unwrap_or(NonZero::<u64>::MIN))?;
    let report = bench.watch(&mut [&mut watch, &mut Escort::new()]);
    let aggregate = watch.finish(&bench, &report);
    match form {
        Form { is_json: true, .. } => print(aggregate.to_json())?,
        Form { has_all_places: true, .. } => print(format_args!("{aggregate:#}"))?,
        _ => print(&aggregate)?,
    }
    Ok(Verdict::of(report.passed()))
}
