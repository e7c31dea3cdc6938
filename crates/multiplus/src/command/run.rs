//! `multiplus run`.

use std::path::PathBuf;
use std::time::Instant;

use multiplus::observe::{CoverageWatch, Observer};
use multiplus::wave::Selection;
use multiplus::{Log, Report, Scenario, Story, Testbench, Violation};

use crate::args::{CheckLevel, RunArgs};
use crate::console::{self, Failure, Verdict, note, print, shell_word};
use crate::escort::Escort;
use crate::formats::Format;
use crate::outputs::{Outputs, TextOutput};
use crate::pictures::Pictures;
use crate::waveforms::Waveforms;

pub fn run(args: &RunArgs) -> Result<Verdict, Failure> {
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
    let mut waveforms = Waveforms::start(|| Story::of(&scenario), &args.waveform, &bench, &mut outputs)?;
    let begin_log = if args.log_destinations == Some(false) { Log::without_destinations } else { Log::new };
    let mut log = log_file.map(|file| begin_log(file, &bench)).transpose().map_err(log_failure)?;
    let mut coverage = args.coverage.is_some().then(|| CoverageWatch::new(&bench));

    let mut escort = Escort::new();
    let observers: [Option<&mut dyn Observer>; _] = [
        waveforms.as_mut().map(|own| own as _),
        log.as_mut().map(|own| own as _),
        coverage.as_mut().map(|own| own as _),
        pictures.watch.as_mut().map(|own| own as _),
        Some(&mut escort),
    ];
    let report = bench.watch(&mut Vec::from_iter(observers.into_iter().flatten()));
    drop(escort);

    let traced = waveforms
        .map(|waveforms| waveforms.end(&bench, report.violation().is_some(), &mut outputs))
        .transpose()?;
    log.into_iter().try_for_each(|log| log.finish(&bench)).map_err(log_failure)?;
    let coverage = coverage.map(CoverageWatch::finish);
    coverage.iter().zip(coverage_file).try_for_each(|(coverage, file)| file.write(&coverage.to_text()))?;
    let usage = pictures.finish(&scenario, &bench, &mut outputs)?;
    outputs.commit()?;

    let replay = report
        .violation()
        .map(|violation| format!("replay: {}", replay_command(&scenario, &bench, args, violation)));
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
    Ok(Verdict::of(report.passed()))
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

/// The command that shows a violation again, with a waveform of all that it concerns.
fn replay_command(scenario: &Scenario, bench: &Testbench, args: &RunArgs, violation: &Violation) -> String {
    let name = if scenario.name().starts_with('-') {
        format!("./{}", scenario.name())
    } else {
        scenario.name().into()
    };
    let mut words = vec!["multiplus".into(), "run".into(), name];
    words.extend(scenario.settings().iter().flat_map(|setting| ["--set".into(), setting.clone()]));
    words.extend(args.designs.words());
    if args.check == CheckLevel::Full {
        words.extend(["--check".into(), "full".into()]);
    }
    // A monitor may blame what has no signals, and a glob that matches nothing would be refused.
    let is_traceable = |scope: &String| Selection::matching(bench, std::slice::from_ref(scope)).is_ok();
    for scope in Story::scopes_around(violation, bench.plan()).into_iter().filter(is_traceable) {
        words.extend(["--trace".into(), scope]);
    }
    let (from, to) = (violation.lead_up(), violation.cycle);
    words.extend(
        ["--vcd", "replay.vcd", "--from", &from.to_string(), "--to", &to.to_string()].map(String::from),
    );
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}
