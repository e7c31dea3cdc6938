//! Liu's programmed crossbar, against the n-cube and against the paper's formulas.

mod bandwidth;
mod choices;
mod delay;
mod formulas;
mod networks;
mod speed_up;
mod ten_times;

use multiplus_sweep::{Lab, Page, Stop, Table};

use self::networks::{RADIX, REQUEST_CYCLES};

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let mut table = Table::default();
    let mut page = Page::new(
        "The programmed crossbar",
        format_args!(
            "Liu's crossbars of up to {RADIX} nodes, with requests of {REQUEST_CYCLES} cycles, against the paper's \
             claims and formulas, and against the wormhole n-cube with FIFOs of 16. Channels and links both carry \
             a packet in a cycle."
        ),
    );
    for part in [ten_times::run, bandwidth::run, delay::run, speed_up::run, choices::run] {
        part(lab, &mut table, &mut page)?;
    }
    page.finding(
        "Left out, for want of a sound reading: formula 18, the response time, and the permutation count in \
         formulas 3 and 4.",
    );
    Ok((table, page))
}
