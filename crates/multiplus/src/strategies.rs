//! [proptest](mod@proptest) strategies for whole scenarios and their parts, and a runner that saves failures.
//!
//! A generated scenario is TOML, so a failure shrinks to a file that `multiplus run` replays.

use std::cell::Cell;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use multiplus_input::shell_word;
use multiplus_interface::{CLOCK_RATIOS, MAX_DMA_BLOCKS, MAX_REPLY_BUFFERS};
use multiplus_message::{LENGTHS, NODES_PER_CLUSTER};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::counterexample::{test_command, write_waveform};
use crate::{Cycle, Error, Op, Options, Scenario, ScenarioBuilder, Testbench};

/// Programs keep to this many bytes of each node, so that they meet and race.
const WINDOW: u32 = 256;
/// Faults end by this cycle, but for one that may outlast it by a time-out.
const FAULTS_END: u64 = 6000;

/// The size and timing of a machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shape {
    /// `machine.clusters`.
    pub clusters: usize,
    /// `fabric.fifo_depth`.
    pub fifo_depth: usize,
    /// `bus.synchronous`.
    pub synchronous: bool,
    /// `bus.sync_stages`, unless the bus is synchronous.
    pub sync_stages: usize,
    /// `bus.jitter`, unless the bus is synchronous.
    pub jitter: bool,
    /// `fabric.clock_ratio`.
    pub clock_ratio: u8,
    /// `interface.dma_blocks`.
    pub dma_blocks: u8,
    /// `interface.reply_buffers`.
    pub reply_buffers: u8,
    /// `seed`.
    pub seed: u64,
}

impl Shape {
    /// A scenario of this shape, with no programs yet.
    pub fn builder(&self) -> ScenarioBuilder {
        let builder = Scenario::machine(self.clusters)
            .set("fabric.fifo_depth", self.fifo_depth)
            .set("fabric.clock_ratio", self.clock_ratio)
            .set("interface.dma_blocks", self.dma_blocks)
            .set("interface.reply_buffers", self.reply_buffers)
            .set("seed", self.seed);
        match self.synchronous {
            true => builder.set("bus.synchronous", true),
            false => builder.set("bus.sync_stages", self.sync_stages).set("bus.jitter", self.jitter),
        }
    }
}

/// Machines of up to `clusters`, most of them small. About half have some of the paper's proposals.
pub fn shapes(clusters: usize) -> impl Strategy<Value = Shape> {
    let clusters = prop_oneof![4 => 1..=clusters.min(6), 1 => 1..=clusters];
    let reply_buffers = prop_oneof![2 => 1..=3_u8, 1 => 1..=MAX_REPLY_BUFFERS];
    let proposals = (any::<bool>(), select(&CLOCK_RATIOS[..]), 1..=MAX_DMA_BLOCKS, reply_buffers);
    let proposals = prop_oneof![Just((false, 1, 1, 1)), proposals];
    (clusters, prop_oneof![1..=4_usize, 1..=40_usize], 1..=4_usize, any::<bool>(), 0..1000_u64, proposals)
        .prop_map(
            |(
                clusters,
                fifo_depth,
                sync_stages,
                jitter,
                seed,
                (synchronous, clock_ratio, dma_blocks, reply_buffers),
            )| Shape {
                synchronous,
                clusters,
                fifo_depth,
                sync_stages,
                jitter,
                clock_ratio,
                dma_blocks,
                reply_buffers,
                seed,
            },
        )
}

/// An op before it is fitted to a machine, so that machine and programs shrink apart.
#[derive(Clone, Debug)]
pub struct OpSketch {
    kind: u8,
    nodes: [usize; 2],
    offsets: [u32; 2],
    log_size: u32,
    length: usize,
    fill: u8,
}

impl OpSketch {
    /// The op for a master in `cluster` of `clusters`. Without faults it succeeds.
    pub fn fit(&self, cluster: usize, clusters: usize) -> Op {
        let (node, size) = (self.nodes[0] % (clusters * NODES_PER_CLUSTER), 1 << self.log_size);
        let offset = self.offsets[0] / size * size;
        match self.kind {
            0..=2 => Op::read(node, offset, size as usize),
            3..=5 => Op::write(
                node,
                offset,
                &(0..size).map(|index| self.fill.wrapping_add(index as u8)).collect::<Vec<_>>(),
            ),
            6 => Op::fetch(node, offset, size as usize),
            7 => {
                let source = cluster * NODES_PER_CLUSTER + self.nodes[1] % NODES_PER_CLUSTER;
                let clear_of_source = if source == node { 2 * WINDOW } else { 0 };
                Op::dma(source, self.offsets[1], node, self.offsets[0] + clear_of_source, self.length)
            }
            _ => Op::wait(self.length as u64),
        }
    }
}

/// Reads, writes, fetches, DMAs and waits of every size and alignment, on a few nodes of each cluster.
pub fn ops() -> impl Strategy<Value = OpSketch> {
    let node =
        || (0..128_usize, 0..2_usize).prop_map(|(cluster, position)| cluster * NODES_PER_CLUSTER + position);
    (0..9_u8, [node(), node()], [0..WINDOW, 0..WINDOW], 0..8_u32, 0..=WINDOW as usize, any::<u8>()).prop_map(
        |(kind, nodes, offsets, log_size, length, fill)| OpSketch {
            kind,
            nodes,
            offsets,
            log_size,
            length,
            fill,
        },
    )
}

/// Programs before they are fitted to a machine.
#[derive(Clone, Debug)]
pub struct Programs(Vec<((usize, usize), Vec<OpSketch>)>);

impl Programs {
    /// Gives each program to a master of `shape`, after `edit` has had its ops.
    pub fn fit(&self, shape: &Shape, mut edit: impl FnMut(Vec<Op>) -> Vec<Op>) -> ScenarioBuilder {
        let mut taken = Vec::new();
        self.0.iter().fold(shape.builder(), |builder, ((cluster, module), ops)| {
            let cluster = cluster % shape.clusters;
            if taken.contains(&(cluster, module)) {
                return builder;
            }
            taken.push((cluster, module));
            let ops = edit(ops.iter().map(|op| op.fit(cluster, shape.clusters)).collect());
            match module.checked_sub(NODES_PER_CLUSTER) {
                None => builder.node(cluster * NODES_PER_CLUSTER + module, ops),
                Some(io) => builder.io(cluster, io, ops),
            }
        })
    }
}

/// Up to `masters` programs, each of up to `length` [`ops`].
pub fn programs(masters: usize, length: usize) -> impl Strategy<Value = Programs> {
    vec(((0..128_usize, 0..10_usize), vec(ops(), 1..=length)), 1..=masters).prop_map(Programs)
}

/// Faults before they are fitted to a machine.
#[derive(Clone, Debug)]
pub struct Faults {
    rate: f64,
    /// Each one's kind, place, first cycle and length.
    others: Vec<(u8, [usize; 2], u64, u64)>,
    overdue: bool,
}

impl Faults {
    /// The time-out that [`Faults::fit`] sets.
    ///
    /// It is longer than any queue of ten programs, and more than half of the longest stall. So
    /// a reply can be late, but never by two time-outs, which is all that the epoch bit covers.
    pub fn timeout(shape: &Shape) -> u64 {
        12_000 * shape.sync_stages as u64
    }

    /// A cycle by which they are all over.
    pub fn end(shape: &Shape) -> u64 {
        FAULTS_END + Self::timeout(shape)
    }

    /// Adds them to a scenario of `shape`, with a time-out that they can reach.
    pub fn fit(&self, shape: &Shape, builder: ScenarioBuilder) -> ScenarioBuilder {
        let ports = shape.clusters.max(2).next_power_of_two();
        let timeout = Self::timeout(shape);
        let mut builder = builder.set("interface.timeout", timeout).set("bus.watchdog", 48);
        if self.rate > 0.0 {
            builder = builder.fault(format_args!(
                "kind = \"bit-errors\"\nrate = {:e}\nsingle = true\nuntil = {FAULTS_END}",
                self.rate
            ));
        }
        for (index, &(kind, [first, second], from, length)) in self.others.iter().enumerate() {
            let overrun = if self.overdue && index == 0 { timeout } else { 0 };
            let mut keys = format!("from = {from}\nuntil = {}\n", from + length + overrun);
            let node = first % shape.clusters * NODES_PER_CLUSTER + second % 2;
            let (level, line) = (second % (ports.ilog2() as usize + 1), first % ports);
            let _ = match kind {
                0 => write!(keys, "kind = \"stall\"\nnetwork = \"data\"\nlevel = {level}\nline = {line}"),
                1 => write!(
                    keys,
                    "kind = \"stall\"\nnetwork = \"instruction\"\nlevel = {level}\nline = {line}"
                ),
                2 => write!(keys, "kind = \"slow-memory\"\nnode = {node}\nwait_states = {}", 1 + length % 50),
                _ => write!(keys, "kind = \"dead-memory\"\nnode = {node}"),
            };
            builder = builder.fault(keys);
        }
        builder
    }
}

/// Single-bit errors, stalled links, and slow or dead memories, within the epoch bit's limit.
pub fn faults() -> impl Strategy<Value = Faults> {
    // Most begin early, while even short programs still run.
    let from = prop_oneof![3 => 0..200_u64, 1 => 0..FAULTS_END / 2];
    let other = (0..4_u8, [0..128_usize, 0..8_usize], from, 1..FAULTS_END / 2);
    (select(&[0.0, 1e-4, 1e-3][..]), vec(other, 0..4), any::<bool>())
        .prop_map(|(rate, others, overdue)| Faults { rate, others, overdue })
}

/// Machines of up to `clusters` with random programs, in which every op must succeed.
pub fn machines(clusters: usize) -> impl Strategy<Value = ScenarioBuilder> {
    (shapes(clusters), programs(24, 8)).prop_map(|(shape, programs)| programs.fit(&shape, |ops| ops))
}

/// Machines with random programs and [`faults`], in which an op may end in any way.
pub fn faulty_machines(clusters: usize) -> impl Strategy<Value = ScenarioBuilder> {
    (shapes(clusters), programs(10, 8), faults()).prop_map(|(shape, programs, faults)| {
        faults.fit(&shape, programs.fit(&shape, |ops| ops.into_iter().map(Op::any_status).collect()))
    })
}

/// Bare fabrics of up to `stages`, with up to `messages` of any length.
pub fn fabrics(stages: u32, messages: usize) -> impl Strategy<Value = ScenarioBuilder> {
    let message = (0..200_u64, 0..1_usize << stages, 0..1_usize << stages, select(&LENGTHS[..]));
    (1..=stages, 1..=20_usize, vec(message, 1..=messages)).prop_map(|(stages, depth, messages)| {
        let (ports, builder) = (1 << stages, Scenario::fabric(1 << stages).set("fabric.fifo_depth", depth));
        messages.into_iter().fold(builder, |builder, (at, from, to, packets)| {
            builder.message(at, from % ports, to % ports, packets.into())
        })
    })
}

/// A property that does not hold, with the smallest scenario that shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Counterexample {
    /// What went wrong, and how to replay it.
    pub reason: String,
    /// The scenario, as TOML.
    pub scenario: String,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n\n{}", self.reason, self.scenario)
    }
}

/// As it displays, because that is what a failing test prints.
impl fmt::Debug for Counterexample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Counterexample {}

/// Tries `property` on `cases` scenarios, each in a new testbench with every monitor on. It runs
/// to its end after `property` returns, and must pass. A failure is shrunk, and saved to `file`,
/// with a waveform of its last cycles beside it.
///
/// The cases are the same every time. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
pub fn check(
    scenarios: impl Strategy<Value = ScenarioBuilder>,
    cases: u32,
    file: impl AsRef<Path>,
    property: impl Fn(&mut Testbench) -> Result<(), TestCaseError>,
) -> Result<(), Counterexample> {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 4096,
        ..Config::default()
    };
    // The cycle in which the latest failure came to light, and whether the closure found it.
    let found = Cell::new((0, false));
    let outcome =
        TestRunner::new(proptest::test_runner::contextualize_config(config)).run(&scenarios, |builder| {
            let mut bench = Testbench::with_blocks(&builder.build()?, Options::full(), &[])?;
            let judged = catch_unwind(AssertUnwindSafe(|| property(&mut bench)));
            if !matches!(judged, Ok(Ok(()) | Err(TestCaseError::Reject(_)))) {
                found.set((bench.cycle(), true));
            }
            judged.unwrap_or_else(|panic| resume_unwind(panic))?;
            let report = bench.run();
            if !report.passed() {
                found.set((bench.cycle(), false));
            }
            prop_assert!(report.passed(), "{report}");
            Ok(())
        });
    outcome.map_err(|failure| match failure {
        TestError::Abort(reason) => Counterexample { reason: reason.to_string(), scenario: String::new() },
        TestError::Fail(reason, builder) => {
            let lines = save(&builder, file.as_ref(), found.get()).unwrap_or_else(|error| error.to_string());
            Counterexample { reason: format!("{reason}\n{lines}"), scenario: builder.to_string() }
        }
    })
}

/// Writes a failure's files, and returns the lines that say how to use them.
fn save(
    builder: &ScenarioBuilder,
    file: &Path,
    (last, is_of_closure): (Cycle, bool),
) -> Result<String, Error> {
    let saved = file
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(file, builder.to_string()));
    saved.map_err(|error| Error::unwritable(file.display(), &error))?;
    // No file can hold a closure, its tampering, or an async program.
    let fails_alone =
        |scenario: Scenario| !Testbench::with_options(&scenario, Options::full()).run().passed();
    let replay = match !is_of_closure && Scenario::open(file, &[]).is_ok_and(fails_alone) {
        true => format!("replay: multiplus run {} --check full", shell_word(&file.to_string_lossy())),
        false => format!("replay: {}\nscenario: {}", test_command(), file.display()),
    };
    let waveform = builder.build().and_then(|scenario| write_waveform(&scenario, last, file));
    Ok(format!(
        "{replay}\nwaveform: {}",
        waveform.map_or_else(|error| error.to_string(), |vcd| vcd.display().to_string())
    ))
}
