//! `multiplus run`.

use std::path::PathBuf;
use std::time::Instant;

use multiplus::observe::{CoverageWatch, Observer};
use multiplus::{Error, Log, Report, Rule, Story, Testbench};

use crate::args::RunArgs;
use crate::console::{self, Failure, Verdict, note, print};
use crate::escort::Escort;
use crate::formats::Format;
use crate::outputs::{Outputs, TextOutput};
use crate::pictures::Pictures;
use crate::replay::Replay;
use crate::trigger::Armed;
use crate::waveforms::Waveforms;

/// Also says whether any waveform that was asked for has been written. A trigger may never fire.
pub fn run(args: &RunArgs) -> Result<(Verdict, bool), Failure> {
    let mut started = Instant::now();
    let scenario = args.scenario.open()?;
    let building = Instant::now();
    let (blocks, inputs) = args.designs.build(&scenario)?;
    // A build says nothing about the speed of a run.
    started += building.elapsed();
    let mut bench = Testbench::with_blocks(&scenario, args.options(), &blocks)?;
    console::catch_interrupts();

    let mut outputs = Outputs::new(inputs.iter().map(PathBuf::as_path));
    let log_failure = |error| Failure::writing(args.log.clone().unwrap_or_default().display(), &error);
    let log_file = args.log.as_ref().map(|path| outputs.open(path, Format::Csv)).transpose()?;
    let coverage_file = args
        .coverage
        .clone()
        .flatten()
        .map(|path| TextOutput::open(path, Format::Coverage, &mut outputs))
        .transpose()?;
    let mut pictures = Pictures::start(args, &bench, &mut outputs)?;
    let mut armed = Armed::new(args, (&scenario, &blocks), &bench, &mut outputs)?;
    let mut waveforms = match armed {
        Some(_) => None,
        None => Waveforms::start(|| Story::of(&scenario), &args.waveform, &bench, &mut outputs)?,
    };
    let memories = args.dump_memory.iter().map(|dump| dump.open(&bench, &mut outputs));
    let memories = memories.collect::<Result<Vec<_>, _>>()?;
    let begin_log = if args.log_destinations == Some(false) { Log::without_destinations } else { Log::new };
    let mut log = log_file.map(|file| begin_log(file, &bench)).transpose().map_err(log_failure)?;
    let mut coverage = args.coverage.is_some().then(|| CoverageWatch::new(&bench));

    let mut escort = Escort::new();
    let observers: [Option<&mut dyn Observer>; _] = [
        waveforms.as_mut().map(|own| own as _),
        armed.as_mut().and_then(|armed| armed.property.as_mut()).map(|own| own as _),
        log.as_mut().map(|own| own as _),
        coverage.as_mut().map(|own| own as _),
        pictures.watch.as_mut().map(|own| own as _),
        Some(&mut escort),
    ];
    let report = bench.watch(&mut Vec::from_iter(observers.into_iter().flatten()));
    drop(escort);

    let traced =
        waveforms.map(|waveforms| waveforms.end(&bench, report.violation(), &mut outputs)).transpose()?;
    let triggered =
        armed.map(|armed| armed.record(args, (&scenario, &blocks), &report, &mut outputs)).transpose()?;
    let (traced, has_waveform) =
        triggered.map_or((traced, true), |(said, has_fired)| (Some(said), has_fired));
    args.dump_memory.iter().zip(memories).try_for_each(|(dump, file)| dump.write(&bench, file))?;
    log.into_iter().try_for_each(|log| log.finish(&bench)).map_err(log_failure)?;
    let mut coverage = coverage.map(CoverageWatch::finish);
    coverage.iter_mut().for_each(|coverage| multiplus_regress::add_covers(coverage, &report));
    coverage.iter().zip(coverage_file).try_for_each(|(coverage, file)| file.write(&coverage.to_text()))?;
    let usage = pictures.finish(&scenario, &bench, &mut outputs)?;
    outputs.commit()?;

    let replay = report.violation().map(|violation| {
        let (designs, checks, last_cycle) = (&args.designs, args.check.into(), violation.cycle);
        let replay = Replay { scenario: &scenario, designs, checks, violation: Some(violation), last_cycle };
        format!("replay: {}", replay.command(&bench))
    });
    print_results(
        &report,
        args.json,
        replay
            .into_iter()
            .chain(usage.map(|usage| format!("\n{usage}")))
            .chain(coverage.map(|coverage| format!("\n{coverage}"))),
    )?;
    traced.into_iter().for_each(note);
    let seconds = started.elapsed().as_secs_f64();
    note(format_args!("{seconds:.2} s of wall time, {:.0} cycles/s", report.cycles() as f64 / seconds));
    match report.violation().filter(|violation| violation.rule == Rule::PropertyUsable) {
        Some(violation) => Err(Error::new(scenario.name(), &violation.detail).into()),
        None => Ok((Verdict::of(report.passed()), has_waveform)),
    }
}

/// With `json`, standard output has the object alone, and the `remarks` go to standard error.
fn print_results(
    report: &Report,
    json: bool,
    mut remarks: impl Iterator<Item = String>,
) -> Result<(), Failure> {
    if json {
        print(report.to_json())?;
        remarks.for_each(note);
        return Ok(());
    }
    print(report)?;
    remarks.try_for_each(print)
}
