//! A run's coverage, with its user's covers, and without the points that its hardware does not have.

use std::collections::HashSet;

use multiplus_check::CoverageWatch;
use multiplus_coverage::{Coverage, cover};
use multiplus_interface::WhenFull;
use multiplus_rtl::{Design, Format, Probe};
use multiplus_scenario::plan::Hardware;
use multiplus_sweep::{Lab, Stop};
use multiplus_testbench::{PropertyKind, Report, Testbench};

/// The transitions that only one kind of bus has: `FROM -> TO` of a master, and then of a slave.
const ASYNCHRONOUS: [&[&str]; 2] = [
    &[
        "ADDRESS -> ADDRESS_END",
        "ADDRESS -> DONE",
        "ADDRESS_END -> DATA",
        "DATA_END -> DATA",
        "AWAIT_REPLY -> REPLY_END",
        "REPLY_END -> DONE",
    ],
    &[
        "ADDRESS_ACK -> SELECTED",
        "DATA_ACK -> SELECTED",
        "SELECTED -> DATA_ACK",
        "SELECTED -> STRETCH",
        "SELECTED -> SILENT",
    ],
];
const SYNCHRONOUS: [&[&str]; 2] = [
    &["ADDRESS -> DATA", "DATA -> BACKOFF", "AWAIT_REPLY -> DONE"],
    &[
        "ADDRESS_ACK -> DATA_ACK",
        "ADDRESS_ACK -> STRETCH",
        "ADDRESS_ACK -> SILENT",
        "DATA_ACK -> STRETCH",
        "DATA_ACK -> SILENT",
    ],
];

/// Adds a run's covers to its coverage, as points.
pub fn add_covers(coverage: &mut Coverage, report: &Report) {
    for own in report.properties().iter().filter(|own| own.kind == PropertyKind::Cover && own.instances > 0) {
        coverage.add(cover(&own.name), own.hits);
    }
}

/// Runs a testbench to its end, and if it `is_covered`, gathers its coverage.
pub(crate) fn run_covered(
    lab: &Lab<'_>,
    bench: Testbench,
    is_covered: bool,
) -> Result<(Report, Option<Coverage>), Stop> {
    if !is_covered {
        return Ok((lab.finish(bench, None, |_| {})?, None));
    }
    let (is_absent, mut watch) = (absences(&bench), CoverageWatch::new(&bench));
    let report = lab.finish(bench, None, |bench| watch.sample(bench))?;
    let mut coverage = watch.finish();
    coverage.set_absent(is_absent);
    add_covers(&mut coverage, &report);
    Ok((report, Some(coverage)))
}

/// The state machines that a design has, and `Fifo` if it has one.
fn groups(design: &dyn Design) -> HashSet<&'static str> {
    let (mut groups, mut kinds) = (HashSet::new(), HashSet::new());
    for block in 0..design.blocks() {
        let mut probe = Probe::default().brief();
        design.probe(block, &mut probe);
        // Describing takes far longer, so it is done for one block of each kind.
        if kinds.insert((
            design.path(block).replace(|letter: char| letter.is_ascii_digit(), ""),
            probe.values().len(),
        )) {
            let mut probe = Probe::describing().brief();
            design.probe(block, &mut probe);
            groups.extend(probe.signals().iter().filter_map(|signal| match signal.format {
                Format::Named(names) if signal.name.ends_with("state") => Some(names.of),
                _ => signal.name.ends_with("fifo_count").then_some("Fifo"),
            }));
        }
    }
    groups
}

/// Says of a group and a point in it whether no stimulus could reach that on a testbench's hardware.
fn absences(bench: &Testbench) -> impl Fn(&str, &str) -> bool + use<> {
    let groups = groups(bench);
    let (depth, config) = match &bench.plan().hardware {
        Hardware::Machine(machine) => (machine.config.fifo_depth, Some(machine.config)),
        Hardware::Fabric(fabric) => (fabric.depth, None),
    };
    let is_synchronous = config.is_some_and(|config| config.timing.is_synchronous());
    let [masters, slaves] = if is_synchronous { ASYNCHRONOUS } else { SYNCHRONOUS };
    move |group, point| match group {
        "message" => !groups.contains("SenderState"),
        "bus status" | "outcome" => config.is_none(),
        _ if !groups.contains(group) => true,
        "MasterState" => masters.contains(&point),
        "SlaveState" => slaves.contains(&point),
        "ReceiverState" => {
            point.contains("STALLED") && config.is_some_and(|config| config.when_full != WhenFull::Stall)
        }
        "Fifo" => point.contains("PARTIAL") == (depth == 1),
        _ => false,
    }
}
