//! Measuring one thing in each of the three designs.

use multiplus_messaging::pvm::Design;
use multiplus_sweep::{Chart, Lab, Series, Stop};

pub(super) const DESIGNS: [Design; 3] = [Design::Fragments, Design::Copied, Design::Shared];
const NAMES: [&str; 3] = ["1: shared fragments", "2: copied buffer", "3: shared buffer"];

/// What was measured in each design.
pub(super) type Trio<T = f64> = [T; 3];

/// Does `work` for each item in each design. The last item should be the longest.
pub(super) fn in_each_design<T: Sync, R: Send + Clone>(
    lab: &Lab<'_>,
    items: &[T],
    work: impl Fn(&T, Design) -> Result<R, Stop> + Sync,
) -> Result<Vec<Trio<R>>, Stop> {
    let runs: Vec<_> = items.iter().rev().flat_map(|item| DESIGNS.map(|design| (item, design))).collect();
    let results = lab.map(&runs, |&(item, design)| work(item, design))?;
    Ok(results.as_chunks().0.iter().rev().cloned().collect())
}

/// The number of the design that takes the fewest cycles.
pub(super) fn fastest(cycles: Trio) -> usize {
    1 + (0..3).fold(0, |best, design| if cycles[design] < cycles[best] { design } else { best })
}

pub(super) fn slowest(cycles: Trio) -> usize {
    fastest(cycles.map(|cycles| -cycles))
}

pub(super) fn listed([first, second, third]: Trio) -> String {
    format!("{first:.0}, {second:.0} and {third:.0}")
}

pub(super) fn chart(title: &str, x: &str, xs: &[usize], cycles: &[Trio]) -> Chart {
    let marks = |design: usize| xs.iter().zip(cycles).map(move |(&x, cycles)| (x as f64, cycles[design]));
    let series = (0..3).map(|design| Series::new(NAMES[design], marks(design)));
    Chart::new(title, x, "cycles").doubling_x().log_y().with(series)
}
