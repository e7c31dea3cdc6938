//! Checks that the benchmark's peers, which drive the twin by themselves, get the model's results.

use std::fs;
use std::path::Path;
use std::process::Command;

use multiplus::{Cycle, Log, Scenario, Testbench};

use crate::Result;
use crate::simulator::output;

const PEERS: &str = "target/twin/peers";

pub fn fabric() -> Result<String> {
    let traffic = "[traffic]\npattern = 'uniform'\nload = 0.4\npackets = [4, 12, 13, 140]\ncycles = 5000";
    check("fabric", &format!("[fabric]\nports = 128\n{traffic}"), |field| {
        Ok(vec![field("injected").parse()?, field("delivered").parse()?])
    })
}

pub fn machine() -> Result<String> {
    let traffic = "[traffic]\npattern = 'uniform'\naccesses = 4\nmix = { read = 2, write = 2, fetch = 1 }";
    check("machine", &format!("[machine]\nclusters = 128\n{traffic}"), |field| {
        if field("status") != "ok" {
            return Err("an access failed in the model".into());
        }
        let data = field("data");
        let bytes = (0..data.len()).step_by(2).map(|at| Ok(u64::from_str_radix(&data[at..at + 2], 16)?));
        [Ok(field("end").parse()?), Ok(0)].into_iter().chain(bytes).collect()
    })
}

/// Gives a peer the model's own log as its input. `digested` picks a row's values by column name.
fn check(
    peer: &str,
    scenario: &str,
    digested: impl Fn(&dyn Fn(&str) -> String) -> Result<Vec<u64>>,
) -> Result<String> {
    let (log, cycles) = run_model(scenario)?;
    let mut rows = log.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let header = rows.next().ok_or("the log is empty")?;
    let (mut digest, mut count) = (0xcbf2_9ce4_8422_2325_u64, 0);
    for row in rows {
        let field =
            |name: &str| row[header.iter().position(|&column| column == name).expect(name)].to_owned();
        digest =
            digested(&field)?.iter().fold(digest, |hash, value| (hash ^ value).wrapping_mul(0x100_0000_01b3));
        count += 1;
    }

    output(Command::new("hdl-traces/tb/bench/build.sh").args([PEERS, peer]))?;
    let input = Path::new(PEERS).join("check.csv");
    fs::write(&input, log)?;
    let said = output(Command::new(Path::new(PEERS).join(peer)).arg(input))?;
    let expected = format!("cycles {cycles} digest {digest:016x}");
    if said.trim() == expected && count > 0 {
        Ok(format!("{count} rows, {expected}"))
    } else {
        Err(format!("the model has {expected}, and the peer {said}").into())
    }
}

fn run_model(scenario: &str) -> Result<(String, Cycle)> {
    let mut bench = Testbench::new(&Scenario::from_toml(scenario)?);
    let mut text = Vec::new();
    let mut log = Log::new(&mut text, &bench)?;
    bench.watch(&mut [&mut log]);
    log.finish(&bench)?;
    Ok((String::from_utf8(text)?, bench.report().cycles()))
}
