//! The work that each design is timed on.

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_testbench::Op;

/// A fixed amount of work, which is timed from reset to its end.
pub(super) struct Workload {
    pub name: &'static str,
    pub about: String,
    pub scenario: ScenarioBuilder,
    pub seeds: usize,
}

pub(super) fn workloads(clusters: usize, quick: bool) -> Vec<Workload> {
    let (scale, seeds) = if quick { (1, 1) } else { (4, 3) };
    let (machine, nodes) = (|| Scenario::machine(clusters), 8 * clusters);
    let random = |mix: &str, size: usize, accesses: usize| {
        let traffic = machine().set("traffic.mix", mix).set("traffic.sizes", size);
        traffic.set("traffic.accesses", accesses)
    };
    let both = "{ read = 1, write = 1 }";
    let far = (1..=32)
        .map(|step| (nodes - 1) / 32 * step)
        .flat_map(|node| [Op::write(node, 0, &[1; 8]), Op::read(node, 0, 8)]);
    let copied = 2048 * scale;
    let copy = |node| Op::dma(node, 0, (node + 8) % nodes, 0, copied);
    vec![
        Workload {
            name: "hot spot",
            about: format!(
                "One node of each of the other clusters reads 32 bytes of node 0, {} times.",
                2 * scale
            ),
            scenario: (8..nodes)
                .step_by(8)
                .fold(machine(), |all, node| all.node(node, vec![Op::read(0, 0, 32); 2 * scale])),
            seeds: 1,
        },
        Workload {
            name: "bursts",
            about: format!("Every master makes {} reads and writes of 128 bytes, to any node.", 2 * scale),
            scenario: random(both, 128, 2 * scale),
            seeds,
        },
        Workload {
            name: "words",
            about: format!("Every master makes {} reads and writes of 8 bytes, to any node.", 5 * scale),
            scenario: random(both, 8, 5 * scale),
            seeds,
        },
        Workload {
            name: "mostly local",
            about: format!(
                "Every master makes {} reads and writes of 32 bytes: 80% to its node, 15% to its cluster, 5% remote.",
                20 * scale
            ),
            scenario: random(both, 32, 20 * scale)
                .set("traffic.pattern", "locality")
                .set("traffic.locality", "{ node = 80, cluster = 15, remote = 5 }"),
            seeds,
        },
        Workload {
            name: "DMA",
            about: format!("One node of each cluster copies {copied} bytes to the next cluster."),
            scenario: (0..nodes).step_by(8).fold(machine(), |all, node| all.node(node, [copy(node)])),
            seeds: 1,
        },
        Workload {
            name: "one master",
            about: "Node 0 writes and reads 8 bytes in each of 32 other clusters, and nothing else runs."
                .into(),
            scenario: machine().node(0, far),
            seeds: 1,
        },
    ]
}
