//! `multiplus test --random`: scenarios drawn from the strategies, up to the first that fails, which is shrunk.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::Args;
use multiplus::hardware::Replace;
use multiplus::proptest::prelude::*;
use multiplus::proptest::strategy::{Union, ValueTree};
use multiplus::proptest::test_runner::{Config, RngSeed, TestRunner};
use multiplus::{Error, Properties, Scenario, ScenarioBuilder, Testbench, strategies};
use multiplus_hdl::Replacements;
use multiplus_regress::{Ledger, Trouble};
use multiplus_study::Stop;
use multiplus_sweep::Lab;

/// Cases are drawn so many at a time, whatever the number of cores, so that this cannot change a result.
const BATCH: usize = 64;
/// The search gives up if none of so many first draws has a place for the properties and the designs.
const MOST_MISFITS: usize = 400;
const MOST_SHRINKS: usize = 4096;

#[derive(Debug, Args)]
#[command(next_help_heading = "Random scenarios")]
pub struct RandomArgs {
    /// Draw so many machines and bare fabrics, with traffic and faults, and shrink the first that fails
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub random: Option<u32>,
    /// The most clusters of a machine, and about the most ports of a fabric [default: 8]
    #[arg(long, value_name = "N", requires = "random", value_parser = clap::value_parser!(u8).range(1..=128))]
    clusters: Option<u8>,
    /// Draw no faults, for properties that only hold without them
    #[arg(long, requires = "random")]
    no_faults: bool,
}

pub struct Search<'a> {
    args: &'a RandomArgs,
    seed: u64,
    settings: Vec<(&'a str, &'a str)>,
    properties: Properties,
    designs: Mutex<Replacements>,
}

/// Why a draw is not run.
enum Unfit {
    /// Other hardware may do.
    Misfit(Error),
    Refused(Error),
}

impl<'a> Search<'a> {
    pub fn new(
        args: &'a RandomArgs,
        seed: u64,
        settings: &'a [String],
        properties: &Properties,
        designs: Replacements,
    ) -> Result<Self, Error> {
        let split = |setting: &'a String| {
            setting.split_once('=').ok_or_else(|| {
                Error::new(format_args!("--set {setting}"), "a setting has the form KEY=VALUE")
            })
        };
        let settings = settings.iter().map(split).collect::<Result<_, _>>()?;
        Ok(Self { args, seed, settings, properties: properties.clone().optional(), designs: designs.into() })
    }

    fn designs(&self) -> MutexGuard<'_, Replacements> {
        self.designs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn blocks(&self, scenario: &Scenario) -> Result<Vec<Replace>, Error> {
        self.designs().blocks(scenario.plan())
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.designs().inputs()
    }

    /// Draw `number`, which depends on nothing else but the seed.
    fn draw(&self, number: usize) -> Result<impl ValueTree<Value = ScenarioBuilder> + use<>, Error> {
        let clusters = usize::from(self.args.clusters.unwrap_or(8));
        let stages = clusters.max(2).next_power_of_two().ilog2();
        let mut kinds =
            vec![(2, strategies::machines(clusters).boxed()), (1, strategies::fabrics(stages, 40).boxed())];
        kinds.extend((!self.args.no_faults).then(|| (2, strategies::faulty_machines(clusters).boxed())));
        let rng_seed = RngSeed::Fixed(multiplus_rtl::mix(self.seed).wrapping_add(number as u64));
        let mut runner = TestRunner::new(Config { rng_seed, failure_persistence: None, ..Config::default() });
        Union::new_weighted(kinds).new_tree(&mut runner).map_err(|reason| Error::new("--random", reason))
    }

    /// The scenario with its settings, and its testbench.
    fn fit(&self, lab: &Lab<'_>, builder: ScenarioBuilder) -> Result<(ScenarioBuilder, Testbench), Unfit> {
        let builder = self.settings.iter().fold(builder, |builder, (key, value)| builder.set(key, value));
        let scenario = builder.build().map_err(Unfit::Misfit)?;
        let blocks =
            self.blocks(&scenario).map_err(|error| match error.place().starts_with("--replace") {
                true => Unfit::Misfit(error),
                false => Unfit::Refused(error),
            })?;
        let bench = lab.bench(&scenario.with_properties(&self.properties).map_err(Unfit::Refused)?, &blocks);
        let bench = bench.map_err(|error| match lab.bench(&scenario, &blocks) {
            Ok(_) => Unfit::Refused(error),
            Err(error) => Unfit::Misfit(error),
        })?;
        let report = bench.report();
        match report.properties() {
            all @ [_, ..] if all.iter().all(|own| own.instances == 0) => {
                let why = all
                    .iter()
                    .find_map(|own| own.absent.as_deref())
                    .unwrap_or("`only_with` matches no scope");
                Err(Unfit::Misfit(Error::new("--properties", why.replace('\n', "\n  "))))
            }
            _ => Ok((builder, bench)),
        }
    }

    /// The cases that have passed, and the text of a counterexample if one has not.
    pub fn run(&self, lab: &Lab<'_>, is_covered: bool) -> Result<(Ledger, Option<String>), Stop> {
        let (wanted, mut ledger, mut drawn) =
            (self.args.random.unwrap_or_default() as usize, Ledger::default(), 0);
        while ledger.cases.len() < wanted {
            let numbers = Vec::from_iter(drawn..drawn + BATCH.min(wanted - ledger.cases.len()));
            drawn += numbers.len();
            let outcomes =
                lab.map(&numbers, |&number| match self.fit(lab, self.draw(number)?.current()) {
                    Ok((_, bench)) => {
                        Ledger::of_run(lab, (number, &format!("random {number}")), bench, is_covered).map(Ok)
                    }
                    Err(unfit) => Ok(Err(unfit)),
                })?;
            for (number, outcome) in numbers.into_iter().zip(outcomes) {
                match outcome {
                    Ok(mut one) => {
                        let failure =
                            one.cases.pop_if(|case| case.failure.is_some()).and_then(|case| case.failure);
                        ledger.merge(one);
                        if let Some(failure) = failure {
                            ledger.cases.iter_mut().zip(0..).for_each(|(case, place)| case.run = Some(place));
                            return Ok((ledger, Some(self.shrink(lab, number, &failure.rule)?)));
                        }
                    }
                    Err(Unfit::Misfit(_)) if number < MOST_MISFITS || !ledger.cases.is_empty() => {}
                    Err(Unfit::Misfit(error)) => {
                        let context = format_args!(
                            "none of {MOST_MISFITS} random scenarios fits; --clusters draws larger ones"
                        );
                        return Err(error.within(context).into());
                    }
                    Err(Unfit::Refused(error)) => return Err(error.into()),
                }
            }
        }
        Ok((ledger, None))
    }

    /// The simplest form of a draw that still breaks the same `rule`, with the properties in it.
    fn shrink(&self, lab: &Lab<'_>, number: usize, rule: &str) -> Result<String, Stop> {
        let (mut tree, mut simplest) = (self.draw(number)?, String::new());
        for _ in 0..MOST_SHRINKS {
            let mut fails = false;
            if let Ok((builder, bench)) = self.fit(lab, tree.current()) {
                let report = lab.finish(bench, None, |_| {})?;
                fails = Trouble::of(&report).is_some_and(|trouble| trouble.rule == rule);
                if fails {
                    let present = self
                        .properties
                        .statements()
                        .iter()
                        .zip(report.properties())
                        .filter(|(_, own)| own.absent.is_none());
                    simplest = present
                        .fold(builder, |builder, (own, _)| builder.property(own.wording().clone()))
                        .to_string();
                }
            }
            if crate::console::is_interrupted() {
                return Err(Stop::Interrupted);
            }
            if !(if fails { tree.simplify() } else { tree.complicate() }) {
                break;
            }
        }
        Ok(simplest)
    }
}
