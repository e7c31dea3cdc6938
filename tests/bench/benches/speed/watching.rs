//! What it costs to watch a run, and to have deep FIFOs: each against the same run without.

use crate::Result;
use crate::process::median;
use crate::rig::{Rig, busy_machine, random_fabric};

const ROUNDS: usize = 5;

/// The median ratio of the CPU time for a cycle with some flags, to that without.
fn ratio(rig: &Rig, scenario: &str, flags: &[&str]) -> Result<f64> {
    let round = |_| {
        Ok(rig.model(scenario, &[])?.cycles_per_second() / rig.model(scenario, flags)?.cycles_per_second())
    };
    Ok(median((0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?))
}

pub fn observers(rig: &Rig) -> Result<()> {
    let full_machine = "[machine]\nclusters = 128\n[traffic]\n".into();
    for (work, scenario) in
        [("128 ports, load 0.3", random_fabric(128, 0.3, 200_000)), ("`full-machine`", full_machine)]
    {
        print!("  {work:<20}");
        for flags in [&["--check", "full"][..], &["--usage"], &["--coverage"], &["--vcd", "model.vcd"]] {
            print!("  {} {:.2}×", flags[0], ratio(rig, &scenario, flags)?);
        }
        println!();
    }
    Ok(())
}

pub fn assertion(rig: &Rig) -> Result<()> {
    print!("  busy machine, an assertion on all 1,024 data masters:");
    for bound in [5_000, 1_000_000_000] {
        let each = "name = 'granted'\neach = 'cluster_*.node_*.data_master'";
        std::fs::write(
            rig.path("p.toml"),
            format!("[[assert]]\n{each}\nproperty = '$rose(request) |-> ##[1:{bound}] grant'"),
        )?;
        print!("  bound {bound} {:.2}×", ratio(rig, &busy_machine(100), &["--properties", "p.toml"])?);
    }
    println!();
    Ok(())
}

pub fn depth(rig: &Rig) -> Result<()> {
    let deep = ratio(rig, &random_fabric(128, 1.0, 50_000), &["--set", "fabric.fifo_depth=256"])?;
    println!("  128 ports, saturated: a cycle with FIFOs of 256 costs {deep:.2}× one with FIFOs of 16");
    Ok(())
}
