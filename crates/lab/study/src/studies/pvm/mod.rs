//! PM-PVM's three designs, in the basic operations and the applications of Santos and Aude.

mod applications;
mod choices;
mod operations;

use multiplus_messaging::pvm::Design;

use crate::Stop;
use crate::lab::Lab;
use crate::page::Page;
use crate::picture::{Chart, Series};
use crate::table::Table;

const DESIGNS: [Design; 3] = [Design::Fragments, Design::Copied, Design::Shared];
const NAMES: [&str; 3] = ["1: shared fragments", "2: copied buffer", "3: shared buffer"];

/// What was measured in each design.
type Trio<T = f64> = [T; 3];

/// Does `work` for each item in each design. The last item should be the longest.
fn in_each_design<T: Sync, R: Send + Clone>(
    lab: &Lab<'_>,
    items: &[T],
    work: impl Fn(&T, Design) -> Result<R, Stop> + Sync,
) -> Result<Vec<Trio<R>>, Stop> {
    let runs: Vec<_> = items.iter().rev().flat_map(|item| DESIGNS.map(|design| (item, design))).collect();
    let results = lab.map(&runs, |&(item, design)| work(item, design))?;
    Ok(results.as_chunks().0.iter().rev().cloned().collect())
}

/// The number of the design that takes the fewest cycles.
fn fastest(cycles: Trio) -> usize {
    1 + (0..3).fold(0, |best, design| if cycles[design] < cycles[best] { design } else { best })
}

fn slowest(cycles: Trio) -> usize {
    fastest(cycles.map(|cycles| -cycles))
}

fn listed([first, second, third]: Trio) -> String {
    format!("{first:.0}, {second:.0} and {third:.0}")
}

fn chart(title: &str, x: &str, xs: &[usize], cycles: &[Trio]) -> Chart {
    let marks = |design: usize| xs.iter().zip(cycles).map(move |(&x, cycles)| (x as f64, cycles[design]));
    let series = (0..3).map(|design| Series::new(NAMES[design], marks(design)));
    Chart::new(title, x, "cycles").doubling_x().log_y().with(series)
}

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let mut page = Page::new(
        "PM-PVM in three designs",
        "Santos and Aude measured them on a workstation with 4 processors and one memory. Here each task has \
         a node, whose memory the others reach over a bus or a network, without a cache. The claims are the \
         paper's. Figures in threes are cycles in designs 1, 2 and 3.",
    );
    let mut table = Table::default();
    operations::run(lab, &mut table, &mut page)?;
    applications::run(lab, &mut table, &mut page)?;
    choices::run(lab, &mut page)?;
    page.heading("Results");
    page.table(&table);
    Ok((table, page))
}
