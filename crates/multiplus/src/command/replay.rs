//! The command that shows a failure again, and the waveform that it writes.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use multiplus::hardware::Replace;
use multiplus::observe::{Next, Observer};
use multiplus::wave::Selection;
use multiplus::{Checks, Cycle, Options, Scenario, Story, Testbench, Violation};

use crate::args::{ReplaceArgs, WaveformArgs};
use crate::console::{Failure, is_interrupted, operand, shell_word};
use crate::outputs::Outputs;
use crate::waveforms::Waveforms;

/// The cycles before its end that are traced of a run which fails without a violation.
const LAST_CYCLES: Cycle = 300;

/// A run that has failed.
pub struct Replay<'a> {
    pub scenario: &'a Scenario,
    pub designs: &'a ReplaceArgs,
    pub checks: Checks,
    pub violation: Option<&'a Violation>,
    pub last_cycle: Cycle,
}

impl Replay<'_> {
    /// All that the violation concerns, in its last cycles.
    fn waveform(&self, bench: &Testbench, vcd: &Path) -> WaveformArgs {
        // A monitor may blame what has no signals, and a glob that matches nothing would be refused.
        let is_traceable = |scope: &String| Selection::matching(bench, std::slice::from_ref(scope)).is_ok();
        let scopes =
            self.violation.into_iter().flat_map(|violation| Story::scopes_around(violation, bench.plan()));
        WaveformArgs {
            vcd: Some(vcd.into()),
            trace: scopes.filter(is_traceable).collect(),
            from: Some(
                self.violation.map_or(self.last_cycle.saturating_sub(LAST_CYCLES), Violation::lead_up),
            ),
            to: Some(self.violation.map_or(self.last_cycle, |violation| violation.cycle)),
            ..WaveformArgs::default()
        }
    }

    /// The command, for a `bench` of the same hardware.
    pub fn command(&self, bench: &Testbench) -> String {
        let mut words = vec!["multiplus".into(), "run".into(), operand(self.scenario.name().as_ref())];
        let mut flag = |name: &str, value: String| words.extend([format!("--{name}"), value]);
        self.scenario.settings().iter().for_each(|setting| flag("set", setting.clone()));
        self.scenario.added_properties().files().iter().for_each(|file| flag("properties", operand(file)));
        // `test` leaves out those whose scopes are lacking, and `run` would refuse them.
        if bench.report().properties().iter().any(|own| own.absent.is_some()) {
            words.push("--skip-absent".into());
        }
        words.extend(self.designs.words());
        let mut flag = |name: &str, value: String| words.extend([format!("--{name}"), value]);
        if self.checks == Checks::Full {
            flag("check", "full".into());
        }
        let WaveformArgs { trace, from, to, .. } = self.waveform(bench, Path::new(""));
        trace.into_iter().for_each(|scope| flag("trace", scope));
        flag("vcd", "replay.vcd".into());
        for (name, cycle) in [("from", from), ("to", to)] {
            flag(name, cycle.unwrap_or_default().to_string());
        }
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    /// Makes the run again, into a `vcd` and its views. Returns the [`command`](Self::command).
    pub fn record(
        &self,
        blocks: &[Replace],
        vcd: PathBuf,
        outputs: &Mutex<Outputs>,
    ) -> Result<String, Failure> {
        let (mut options, lock) =
            (Options::default(), || outputs.lock().unwrap_or_else(PoisonError::into_inner));
        options.checks = self.checks;
        let mut bench = Testbench::with_blocks(self.scenario, options, blocks)?;
        let args = WaveformArgs { relative_view: true, ..self.waveform(&bench, &vcd) };
        let started = Waveforms::start(
            || {
                self.violation
                    .map_or_else(|| Story::of(self.scenario), |own| Story::of_violation(&bench, own))
            },
            &args,
            &bench,
            &mut lock(),
        )?;
        if let Some(mut waveforms) = started {
            let report = bench.watch(&mut [&mut waveforms, &mut UntilInterrupted]);
            waveforms.end(&bench, report.violation(), &mut lock())?;
        }
        Ok(self.command(&bench))
    }
}

struct UntilInterrupted;

impl Observer for UntilInterrupted {
    fn observe(&mut self, _: &Testbench) -> Next {
        if is_interrupted() { Next::Stop } else { Next::Change }
    }
}
