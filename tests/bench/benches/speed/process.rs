//! What one process costs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Debug)]
pub struct Cost {
    /// User and system time of all threads, in seconds.
    pub cpu: f64,
    pub wall: f64,
    pub peak_megabytes: f64,
    pub output: String,
}

/// Runs a command, which must succeed.
pub fn measure(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.map_err(|error| format!("{command:?}: {error}"))?;
    let mut output = String::new();
    child.stdout.take().ok_or("no output")?.read_to_string(&mut output)?;
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("{command:?} ended with {}:\n{output}", ended.status).into());
    }
    Ok(Cost {
        cpu: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall: started.elapsed().as_secs_f64(),
        peak_megabytes: ended.rusage.maxrss as f64 / 1e6,
        output,
    })
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
