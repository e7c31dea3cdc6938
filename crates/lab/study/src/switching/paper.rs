//! The paper's own experiment: its models against a simulated line of processors.

use multiplus_sweep::{Chart, Lab, Page, Series, Stop, Table, Verdict, row};
use multiplus_testbench::Switching;

use super::claims::{self, Comparison};
use super::line::{Lengths, simulate};
use super::models::{MODELLED, Path};
use crate::choices::{Choice, Trials};

const HOPS: [usize; 2] = [2, 3];
const BITS: [usize; 3] = [1000, 5000, 10_000];
const LOADS: [f64; 12] = [0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8];
const BLOCKING: [Switching; 2] = [Switching::Wormhole, Switching::Rendezvous];
/// Where a latency comes from, in the order of [`Case::latencies`].
const SOURCES: [&str; 3] = ["Models", "Line, exponential lengths", "Line, fixed lengths"];
/// A model is pessimistic if it is above the line at this share of the points, as some are close.
const MOSTLY: f64 = 0.9;

#[derive(Clone, Copy)]
struct Case {
    hops: usize,
    bits: usize,
    switching: Switching,
    load: f64,
    /// None means saturated.
    latencies: [Option<f64>; 3],
}

pub(super) struct Experiment {
    cases: Vec<Case>,
    messages: usize,
}

fn latencies(path: Path, switching: Switching, load: f64, messages: usize) -> [Option<f64>; 3] {
    let line = |lengths| simulate(path, switching, lengths, load, messages);
    [path.latency(switching, load), line(Lengths::Exponential), line(Lengths::Fixed)]
}

impl Experiment {
    pub fn run(lab: &Lab<'_>) -> Result<Self, Stop> {
        let messages = if lab.quick { 8000 } else { 60_000 };
        let paths = HOPS.into_iter().flat_map(|hops| BITS.map(|bits| (hops, bits)));
        let plans =
            paths.flat_map(|path| MODELLED.map(|switching| LOADS.map(|load| (path, switching, load))));
        let cases = lab.map(&plans.flatten().collect::<Vec<_>>(), |&((hops, bits), switching, load)| {
            let latencies = latencies(Path::of_bits(hops, bits), switching, load, messages);
            Ok(Case { hops, bits, switching, load, latencies })
        })?;
        Ok(Self { cases, messages })
    }

    fn curve(&self, hops: usize, bits: usize, switching: Switching) -> impl Iterator<Item = &Case> {
        self.cases
            .iter()
            .filter(move |case| (case.hops, case.bits, case.switching) == (hops, bits, switching))
    }

    /// For 3 hops and 1,000 bits: the length only scales the other results.
    pub fn comparisons(&self) -> [Comparison; 3] {
        std::array::from_fn(|source| {
            let latency = |switching, place| self.curve(3, BITS[0], switching).nth(place)?.latencies[source];
            let row =
                |(place, load)| (load, MODELLED.map(|one| latency(one, place).unwrap_or(f64::INFINITY)));
            Comparison {
                setting: SOURCES[source].into(),
                rows: LOADS.into_iter().enumerate().map(row).collect(),
            }
        })
    }

    /// The paper gives the size of a flit and of a request, but not that of cut-through's header.
    pub fn against_choices(&self, lab: &Lab<'_>, page: &mut Page) -> Result<(), Stop> {
        const HEADER: &str = "header bits";
        let compared: Vec<&Case> = MODELLED.iter().flat_map(|&one| self.curve(3, BITS[0], one)).collect();
        let trials = Trials::run(&[Choice(HEADER, 1), Choice(HEADER, 50)], |choice| {
            let cases = lab.map(&compared, |&&case| match choice.of(HEADER) {
                Some(bits) if case.switching == Switching::CutThrough => {
                    let path = Path { header: bits as f64, ..Path::of_bits(case.hops, case.bits) };
                    Ok(Case { latencies: latencies(path, case.switching, case.load, self.messages), ..case })
                }
                _ => Ok(case),
            })?;
            Ok(Self { cases, messages: self.messages }.comparisons().into())
        })?;
        claims::judge_choices(&trials, "in the models and on the line", page);
        Ok(())
    }

    fn judge_pessimism(&self, page: &mut Page) {
        let (mut verdicts, mut evidence) = (Vec::new(), Vec::new());
        for (switching, source) in BLOCKING.into_iter().flat_map(|switching| [(switching, 1), (switching, 2)])
        {
            let cases = self.cases.iter().filter(|case| case.switching == switching);
            let pairs = cases.map(|case| [0, source].map(|one| case.latencies[one].unwrap_or(f64::INFINITY)));
            let pairs: Vec<_> = pairs.filter(|[model, line]| model.is_finite() || line.is_finite()).collect();
            let above = pairs.iter().filter(|[model, line]| model > line).count();
            let limit = |source: usize| {
                let sustained =
                    self.curve(3, BITS[0], switching).take_while(|case| case.latencies[source].is_some());
                sustained.last().map_or(0.0, |case| case.load)
            };
            verdicts.push(above as f64 >= MOSTLY * pairs.len() as f64);
            evidence.push(format!(
                "{}, {switching}: the model is above at {above} of {} points; over 3 hops it sustains {}, and the line {}.",
                SOURCES[source],
                pairs.len(),
                limit(0),
                limit(source)
            ));
        }
        let claim = "The models of the two blocking strategies are pessimistic";
        page.claim(claim, Verdict::of_cases(verdicts), evidence.join(" "));
    }

    pub fn report(&self, table: &mut Table, page: &mut Page) {
        self.judge_pessimism(page);
        page.heading("The paper's experiment");
        page.text(format_args!(
            "Each of 16 processors in a line sends Poisson messages to the one 2 or 3 hops on, at 1 bit per time \
             unit, with 5-bit headers, flits and requests and a 1-bit acknowledgement. A run has {} messages, and \
             those of the middle 8 processors are measured. The load is that of each channel. The paper does not \
             say whether its simulated lengths were fixed or exponential, so both are run. A curve ends where it \
             saturates.",
            self.messages
        ));
        let series = |name: &str, (hops, bits, switching), source: usize| {
            let marks = self
                .curve(hops, bits, switching)
                .map_while(|case| Some((case.load, case.latencies[source]?)));
            let series = Series::new(name, marks);
            if source == 0 { series.dashed() } else { series }
        };
        let chart =
            |title: String| Chart::new(title, "load of a channel", "mean latency, time units").log_y();
        for (switching, hops) in BLOCKING.into_iter().flat_map(|switching| HOPS.map(|hops| (switching, hops)))
        {
            let curves = BITS.into_iter().flat_map(|bits| {
                let name = move |source: usize| if bits == BITS[0] { SOURCES[source] } else { "" };
                [0, 1, 2].map(|source| series(name(source), (hops, bits, switching), source).colour(source))
            });
            let chart = chart(format!("Model and line: {switching}, {hops} hops")).with(curves);
            page.figure(
                &format!("line-{switching}-{hops}"),
                chart,
                "From the bottom: 1,000, 5,000 and 10,000 bits.",
            );
        }
        for (source, name) in [(0, "models"), (1, "line")] {
            let curves = MODELLED.map(|switching| series(switching.name(), (3, BITS[0], switching), source));
            page.figure(
                name,
                chart(SOURCES[source].into()).with(curves),
                "The four strategies: 3 hops, 1,000 bits.",
            );
        }
        for &Case { hops, bits, switching, load, latencies: [model, exponential, fixed] } in &self.cases {
            table.push(row![
                "experiment" => "line",
                "switching" => switching.name(),
                "load" => load,
                "hops" => hops,
                "bits" => bits,
                "model_latency" => model,
                "line_latency_exponential" => exponential,
                "line_latency_fixed" => fixed,
            ]);
        }
    }
}
