//! The model by itself: speed, memory, and how both scale.

use crate::Result;
use crate::process::median;
use crate::rig::{Rig, Run, busy_machine, random_fabric};

const RUNS: usize = 5;
const REAL_TIME: f64 = 25e6;

fn repeated(rig: &Rig, scenario: &str) -> Result<Vec<Run>> {
    (0..RUNS).map(|_| rig.model(scenario, &[])).collect()
}

pub fn speed(rig: &Rig) -> Result<()> {
    let one_read =
        "[machine]\nclusters = 128\n[[master]]\nnode = 0\nops = [{ op = 'read', node = 1023, size = 8 }]\n";
    for (work, scenario) in [
        ("128-port fabric, load 0.3", random_fabric(128, 0.3, 500_000)),
        ("full machine, every node busy", busy_machine(100)),
        ("`full-machine`", "[machine]\nclusters = 128\n[traffic]\n".into()),
        ("full machine, start and one read", one_read.into()),
    ] {
        let runs = repeated(rig, &scenario)?;
        let speed = median(runs.iter().map(Run::cycles_per_second));
        println!(
            "  {work:<34} {speed:>9.0} cycles/s  {:>7.3} s  {:>6.1} MB  1/{:.0} of real time",
            median(runs.iter().map(|run| run.cost.wall)),
            median(runs.iter().map(|run| run.cost.peak_megabytes)),
            REAL_TIME / speed,
        );
    }
    Ok(())
}

/// The cost of a switch for a cycle, against that at 128 ports.
pub fn ports(rig: &Rig) -> Result<()> {
    let cost = |ports: usize| -> Result<(f64, f64)> {
        let run = rig.model(&random_fabric(ports, 0.3, (64_000_000 / ports).max(4000)), &[])?;
        let switches = ports / 2 * ports.ilog2() as usize;
        Ok((1e9 / run.cycles_per_second() / switches as f64, run.cost.peak_megabytes))
    };
    for ports in [256, 1024, 4096, 32768] {
        let pairs = (0..3).map(|_| Ok((cost(128)?, cost(ports)?))).collect::<Result<Vec<_>>>()?;
        println!(
            "  {ports:>5} ports, load 0.3: {:>5.2} ns a switch and cycle, {:.2}× that of 128 ports, {:.0} MB",
            median(pairs.iter().map(|(_, large)| large.0)),
            median(pairs.iter().map(|(small, large)| large.0 / small.0)),
            median(pairs.iter().map(|(_, large)| large.1)),
        );
    }
    Ok(())
}

/// A run ten times as long.
pub fn length(rig: &Rig) -> Result<()> {
    let files = [rig.message_file("short.csv", 0.3, 200_000)?, rig.message_file("long.csv", 0.3, 2_000_000)?];
    for (work, [short, long]) in [
        ("fabric, random traffic", [200_000, 2_000_000].map(|cycles| random_fabric(128, 0.3, cycles))),
        ("fabric, message file", files),
        ("full machine", [20, 200].map(busy_machine)),
    ] {
        let pairs = (0..3)
            .map(|_| Ok((rig.model(&short, &[])?.cost, rig.model(&long, &[])?.cost)))
            .collect::<Result<Vec<_>>>()?;
        println!(
            "  {work:<24} ten times as long: {:>5.1}× the time; {:.1} MB, then {:.1} MB",
            median(pairs.iter().map(|(short, long)| long.cpu / short.cpu)),
            pairs[0].0.peak_megabytes,
            pairs[0].1.peak_megabytes,
        );
    }
    let size = |name: &str| -> Result<f64> { Ok(rig.path(name).metadata()?.len() as f64 / 1e6) };
    println!("  the message files have {:.1} MB and {:.1} MB", size("short.csv")?, size("long.csv")?);
    Ok(())
}
