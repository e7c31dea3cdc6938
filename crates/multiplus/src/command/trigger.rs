//! `--trigger`. The run goes at full speed until the trigger is known, and is then made again as far as the end
//! of its window. So nothing is kept meanwhile, and the signals can be those that a violation concerns.

use multiplus::hardware::Replace;
use multiplus::observe::{Trigger, Until};
use multiplus::wave::Output;
use multiplus::{Cycle, Report, Scenario, Story, Testbench};

use crate::args::RunArgs;
use crate::console::{Failure, is_interrupted};
use crate::dumps::{Dump, needs_a_waveform};
use crate::escort::Escort;
use crate::outputs::Outputs;
use crate::waveforms::{Waveforms, choose};

const BEFORE: Cycle = 300;
const AFTER: Cycle = 100;

/// Waveforms that wait for their trigger.
pub struct Armed {
    /// Unless the trigger is a violation.
    pub property: Option<Trigger>,
    dumps: Vec<(Dump, Output)>,
}

impl Armed {
    /// Checks all that can be wrong with the flags, before a run that may be long.
    pub fn new(
        args: &RunArgs,
        (scenario, blocks): (&Scenario, &[Replace]),
        bench: &Testbench,
        outputs: &mut Outputs,
    ) -> Result<Option<Self>, Failure> {
        let Some(text) = &args.trigger.trigger else { return Ok(None) };
        let property = Some(text).filter(|text| !text.trim().eq_ignore_ascii_case("violation"));
        let property = property.map(|text| Trigger::new(scenario, blocks, "--trigger", text)).transpose()?;
        choose(Story::default(), &args.waveform, bench)?;
        let dumps = Dump::open(&args.waveform, outputs)?;
        if dumps.is_empty() {
            Err(needs_a_waveform("--trigger").into())
        } else {
            Ok(Some(Self { property, dumps }))
        }
    }

    /// Writes the window of a run that has given this `report`. Returns what there is to say of it, and whether it has fired.
    pub fn record(
        self,
        args: &RunArgs,
        (scenario, blocks): (&Scenario, &[Replace]),
        report: &Report,
        outputs: &mut Outputs,
    ) -> Result<(String, bool), Failure> {
        let mut bench = Testbench::with_blocks(scenario, args.options(), blocks)?;
        let fired = match (&self.property, report.violation()) {
            (Some(property), _) => property.fired()?.map(|cycle| {
                (cycle, BEFORE, Story::of(scenario).led_by("Trigger".into(), property.signals()))
            }),
            (None, violation) => {
                violation.map(|own| (own.cycle, own.cycle - own.lead_up(), Story::of_violation(&bench, own)))
            }
        };
        let Some((cycle, before, story)) = fired.filter(|_| !is_interrupted()) else {
            self.dumps.iter().for_each(|(dump, _)| outputs.abandon(&dump.path));
            let why = if is_interrupted() { "the run was stopped" } else { "the trigger never fired" };
            return Ok((format!("warning: {why}, so no waveform is written"), false));
        };
        let first = cycle.saturating_sub(args.trigger.before.unwrap_or(before));
        let last = cycle.saturating_add(args.trigger.after.unwrap_or(AFTER));
        let mut waveforms = Waveforms::new(story, &args.waveform, self.dumps, first..=last, &bench)?;
        let again = bench.watch(&mut [&mut waveforms, &mut Escort::new(), &mut Until(last)]);
        waveforms.marker = self.property.map(|_| cycle);
        let written = waveforms.end(&bench, again.violation(), outputs)?;
        Ok((format!("the trigger fired in cycle {cycle}\n{written}"), true))
    }
}
