//! A device of your own on the buses, in the place of a node's memory: each read takes a ticket.
//!
//! `cargo run --example bus_device`

use multiplus::hardware::{Memory, Probe, Replace, Store, Transfer};
use multiplus::{Error, Op, Options, Rule, Scenario, Testbench};

#[derive(Default)]
struct Dispenser {
    next: u64,
}

impl Store for Dispenser {
    fn perform(&mut self, transfer: Transfer) -> u64 {
        if transfer.word.is_read() {
            self.next += 1;
            return self.next - 1;
        }
        self.next = transfer.data;
        transfer.data
    }

    fn probe(&self, probe: &mut Probe) {
        probe.count("next", 64, self.next);
    }
}

/// Each node of four clusters takes a ticket from node 9. Returns the nodes, each with its ticket.
fn queue_up() -> Result<Vec<(String, u64)>, Error> {
    let scenario =
        (0..32).fold(Scenario::machine(4), |machine, node| machine.node(node, [Op::read(9, 0, 8)]));
    // `Memory` runs the handshakes. A read does not give what was written, so that rule is waived.
    let device =
        Replace::memory("cluster_1.node_9", |site| Memory::new(Dispenser::default(), site.config.timing));
    let mut bench =
        Testbench::with_blocks(&scenario.build()?, Options::default(), &[device.waive(Rule::ReadValue)])?;
    let mut tickets = Vec::new();
    while bench.advance(u64::MAX) {
        for op in bench.completions() {
            tickets.push((
                op.master.to_string(),
                op.data().iter().fold(0, |ticket, &byte| ticket << 8 | u64::from(byte)),
            ));
        }
    }
    let report = bench.report();
    assert!(report.passed(), "{report}");
    Ok(tickets)
}

fn main() -> Result<(), Error> {
    queue_up()?.iter().for_each(|(node, ticket)| println!("node {node} has ticket {ticket}"));
    Ok(())
}

#[test]
fn no_two_nodes_get_the_same_ticket() -> Result<(), Error> {
    let mut tickets: Vec<u64> = queue_up()?.into_iter().map(|(_, ticket)| ticket).collect();
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..32));
    Ok(())
}
