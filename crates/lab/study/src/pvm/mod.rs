//! PM-PVM's three designs, in the basic operations and the applications of Santos and Aude.

mod applications;
mod choices;
mod designs;
mod operations;

use multiplus_sweep::{Lab, Page, Stop, Table};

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
