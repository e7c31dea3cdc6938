//! The model against the Verilator build of its twin, on the same stimulus.

use std::fmt::Write;
use std::fs::File;
use std::io::{BufRead, BufReader};

use crate::Result;
use crate::process::{Cost, median};
use crate::rig::{self, Rig};

/// One comparison. The peer's first file holds the stimulus; `log.csv` is the model's own log.
struct Contest<'a> {
    work: &'a str,
    scenario: &'a str,
    flags: &'a [&'a str],
    peer: &'a str,
    files: &'a [&'a str],
    rounds: usize,
    time: fn(&Cost) -> f64,
}

impl Contest<'_> {
    fn hold(&self, rig: &Rig) -> Result<()> {
        let cycles = rig.model(self.scenario, &["--log", "log.csv"])?.cycles;
        let agreed = format!("cycles {cycles} digest {:016x}", digest_of_log(rig)?);
        let mut rounds = Vec::new();
        for _ in 0..self.rounds {
            // Neither pays for removing the last round's dump, or waits for it to reach the disk.
            ["model.vcd", "peer.vcd"].iter().for_each(|dump| _ = std::fs::remove_file(rig.path(dump)));
            let (model, peer) = (rig.model(self.scenario, self.flags)?, rig.peer(self.peer, self.files)?);
            if peer.output.trim() != agreed || model.cycles != cycles {
                return Err(
                    format!("{}: the model has {agreed}, and the peer {}", self.work, peer.output).into()
                );
            }
            rounds.push(((self.time)(&model.cost), (self.time)(&peer)));
        }
        let ratios = || rounds.iter().map(|(model, peer)| peer / model);
        println!(
            "  {:<30} {:>6.1}× ({:.1} to {:.1})  model {:>8.0}, Verilator {:>6.0} cycles/s; {cycles} cycles agree",
            self.work,
            median(ratios()),
            ratios().fold(f64::MAX, f64::min),
            ratios().fold(0.0, f64::max),
            cycles as f64 / median(rounds.iter().map(|round| round.0)),
            cycles as f64 / median(rounds.iter().map(|round| round.1)),
        );
        Ok(())
    }
}

/// The digest that docs/twin.md defines, of every row's times, and of a machine's data.
fn digest_of_log(rig: &Rig) -> Result<u64> {
    let mut digest = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |value: u64| digest = (digest ^ value).wrapping_mul(0x100_0000_01b3);
    for line in BufReader::new(File::open(rig.path("log.csv"))?).lines().skip(1) {
        match line?.split(',').collect::<Vec<_>>()[..] {
            [_, _, _, _, injected, delivered] => {
                [injected.parse()?, delivered.parse()?].into_iter().for_each(&mut add)
            }
            [_, _, _, _, _, end, "ok", _, data, _] => {
                [end.parse()?, 0].into_iter().for_each(&mut add);
                for at in (0..data.len()).step_by(2) {
                    add(u64::from_str_radix(&data[at..at + 2], 16)?);
                }
            }
            ref row => return Err(format!("the log has the row {row:?}").into()),
        }
    }
    Ok(digest)
}

const CPU: fn(&Cost) -> f64 = |cost| cost.cpu;

pub fn fabric(rig: &Rig) -> Result<()> {
    for (work, load, cycles, flags) in [
        ("load 0.02", 0.02, 200_000, &[][..]),
        ("load 0.1", 0.1, 200_000, &[]),
        ("load 0.3", 0.3, 200_000, &[]),
        ("saturated", 1.0, 80_000, &[]),
        ("0.3, --check full", 0.3, 200_000, &["--check", "full"]),
    ] {
        let scenario = &rig.message_file("messages.csv", load, cycles)?;
        let work = &format!("128 ports, {work}");
        Contest { work, scenario, flags, peer: "fabric", files: &["messages.csv"], rounds: 7, time: CPU }
            .hold(rig)?;
    }
    Ok(())
}

pub fn trace(rig: &Rig) -> Result<()> {
    Contest {
        work: "VCD of every switch's outputs",
        scenario: &rig.message_file("messages.csv", 0.3, 50_000)?,
        flags: &["--vcd", "model.vcd", "--trace", "*.out_?_{valid,data,ready}"],
        peer: "fabric-trace",
        files: &["messages.csv", "peer.vcd"],
        rounds: 7,
        time: |cost| cost.wall,
    }
    .hold(rig)?;
    let count = |file: &str| -> Result<(usize, u64)> {
        let header = BufReader::new(File::open(rig.path(file))?)
            .lines()
            .map_while(|line| line.ok().filter(|line| !line.contains("$enddefinitions")));
        Ok((
            header.filter(|line| line.contains("$var") && !line.contains(" clk ")).count(),
            rig.path(file).metadata()?.len() / 1_000_000,
        ))
    };
    let (model, peer) = (count("model.vcd")?, count("peer.vcd")?);
    println!("  signals and MB: model {model:?}, Verilator {peer:?}");
    // The model also has the number of the cycle.
    if model.0 == peer.0 + 1 { Ok(()) } else { Err("the two dumps have different signals".into()) }
}

pub fn busy_machine(rig: &Rig) -> Result<()> {
    let scenario = &rig::busy_machine(30);
    for (work, flags) in
        [("full machine, every node busy", &[][..]), ("the same, --check full", &["--check", "full"])]
    {
        Contest { work, scenario, flags, peer: "machine", files: &["log.csv"], rounds: 5, time: CPU }
            .hold(rig)?;
    }
    Ok(())
}

/// Node 0 writes to a node of another cluster and reads it back, again and again.
pub fn one_node(rig: &Rig) -> Result<()> {
    let mut scenario = String::from("[machine]\nclusters = 128\n[[master]]\nnode = 0\nops = [\n");
    for round in 0..1000 {
        let place = format!("node = {}, offset = {}", 8 + round * 389 % 1016, 8 * round);
        writeln!(
            scenario,
            "{{ op = 'write', {place}, data = '{round:016x}' }}, {{ op = 'read', {place}, size = 8 }},"
        )?;
    }
    let scenario = &(scenario + "]\n");
    Contest {
        work: "full machine, one node busy",
        scenario,
        flags: &[],
        peer: "machine",
        files: &["log.csv"],
        rounds: 5,
        time: CPU,
    }
    .hold(rig)
}
