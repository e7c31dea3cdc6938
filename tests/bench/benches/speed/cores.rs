//! A sweep on one core and on two.

use crate::Result;
use crate::process::median;
use crate::rig::{self, Rig};

pub fn sweep(rig: &Rig) -> Result<()> {
    std::fs::write(rig.path("swept.toml"), rig::random_fabric(128, 0.1, 20_000))?;
    let wall = |jobs: &str, round: usize| -> Result<f64> {
        let vary =
            ["--vary", "traffic.load=0.05:0.6:0.05", "--vary", "fabric.fifo_depth=4,16", "--seeds", "5"];
        let out = format!("sweep-{round}-{jobs}");
        Ok(rig.command(&[&["sweep", "swept.toml", "--jobs", jobs, "--out", &out], &vary[..]].concat())?.wall)
    };
    let rounds =
        (0..5).map(|round| Ok((wall("1", round)?, wall("2", round)?))).collect::<Result<Vec<_>>>()?;
    if std::fs::read(rig.path("sweep-0-1/results.csv"))? != std::fs::read(rig.path("sweep-0-2/results.csv"))?
    {
        return Err("the two sweeps differ".into());
    }
    println!(
        "  120 runs of 128 ports: {:.2}× as fast on two cores as on one, which takes {:.2} s",
        median(rounds.iter().map(|(one, two)| one / two)),
        median(rounds.iter().map(|round| round.0)),
    );
    Ok(())
}
