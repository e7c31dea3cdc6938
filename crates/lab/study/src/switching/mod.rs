//! Was wormhole the right choice? Kitajima and Navaux's experiment, and the same question put to our hardware.

mod claims;
mod hardware;
mod line;
mod models;
mod paper;

use multiplus_sweep::{Lab, Page, Stop, Table};

pub(super) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let mut table = Table::default();
    let mut page = Page::new(
        "Switching strategies",
        "Kitajima and Navaux's conclusions, tested on their models, on a simulated line of processors like \
         theirs, and on the clocked n-cube.",
    );
    let (paper, hardware) = (paper::Experiment::run(lab)?, hardware::Experiment::run(lab)?);
    claims::judge(
        &paper.comparisons().into_iter().chain(hardware.comparisons()).collect::<Vec<_>>(),
        &mut page,
    );
    paper.report(&mut table, &mut page);
    hardware.report(&mut table, &mut page);
    crate::choices::introduce(
        &mut page,
        "The hardware has messages of 12 packets, and the line 3 hops and 1,000 bits.",
    );
    paper.against_choices(lab, &mut page)?;
    hardware.against_choices(lab, &mut page)?;
    Ok((table, page))
}
