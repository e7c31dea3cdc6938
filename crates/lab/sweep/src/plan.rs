//! What a sweep is: all that decides its results. A folder keeps it as `sweep.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::Path;

use multiplus_catalogue::Scenario;
use multiplus_testbench::{Checks, Error, Testbench};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::axis::{Axis, MOST_POINTS, normal_key, too_many};
use crate::precision::{Goal, MOST_SEEDS};
use crate::table::FORMAT;

pub(crate) const MOST_RUNS: usize = 1_000_000;
/// Why the runs of an earlier format are never joined by new ones.
pub(crate) const OTHER_RULES: &str =
    "an earlier release made its runs, with another warm-up and test of saturation";

/// Which monitors watch every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Default,
    Full,
}

impl Level {
    pub fn of(checks: Checks) -> Self {
        if checks == Checks::Full { Self::Full } else { Self::Default }
    }

    pub fn name(self) -> &'static str {
        ["default", "full"][self as usize]
    }
}

/// The user's own blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replaced {
    /// A hash of all that they are made from.
    pub identity: String,
    /// What `multiplus run` is given for them. Paths may differ from machine to machine.
    pub arguments: Vec<String>,
}

/// The key of an axis that is none of the scenario's, and its values: with the paper's blocks, and with the user's.
const BLOCKS: (&str, [&str; 2]) = ("blocks", ["stock", "replaced"]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub format: u64,
    /// Without its folder, which may differ from machine to machine.
    pub name: String,
    pub scenario: String,
    pub settings: Vec<String>,
    /// A hash of the files that the scenario names, and of the properties that were added to it.
    pub inputs: String,
    pub axes: Vec<Axis>,
    /// With a `goal`, the most that a point may have.
    pub seeds: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// Whether every run measures the use of links and buses.
    pub usage: bool,
    /// Every run adds up the parts of one op or message in so many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<NonZero<u64>>,
    /// Format 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Level>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<Replaced>,
    /// Which of the scenario's keys its settings displace. This follows from the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub displaced: Vec<String>,
}

impl Plan {
    /// Checks the scenario of every point, so that none fails late in a sweep. `base` is a snapshot, so the
    /// bytes that are hashed here are those that every run gets.
    pub fn new(
        base: &Scenario,
        settings: &[String],
        axes: Vec<Axis>,
        seeds: usize,
        usage: bool,
    ) -> Result<Self, Error> {
        for (index, Axis { key, .. }) in axes.iter().enumerate() {
            let set = settings.iter().filter_map(|setting| Some(normal_key(setting.split_once('=')?.0)));
            if set.chain(axes[..index].iter().map(|axis| axis.key.clone())).any(|other| other == *key) {
                return Err(Error::new(format_args!("--vary {key}"), "this key is given twice"));
            }
        }
        let name = Path::new(base.name()).file_name().unwrap_or_default().to_string_lossy().into();
        let (scenario, settings) = (base.text().into(), settings.into());
        let mut plan = Self {
            format: FORMAT,
            name,
            scenario,
            settings,
            inputs: String::new(),
            axes,
            seeds,
            goal: None,
            usage,
            aggregate: None,
            check: None,
            replaced: None,
            displaced: Vec::new(),
        };
        plan.check_size().map_err(|cause| Error::new("sweep", cause))?;
        let (mut hash, mut hashed, mut displaced) = (Xxh3::new(), BTreeSet::new(), BTreeMap::new());
        for point in 0..plan.points() {
            let scenario =
                base.with(plan.settings_of(point)).map_err(|error| plan.at_point(point, &error))?;
            if usage && Testbench::new(&scenario).carrier().is_some() {
                let error = Error::new("--usage", "it measures an n-cube's links, and this is a crossbar");
                return Err(plan.at_point(point, &error));
            }
            for (_, bytes) in scenario.kept_files().filter(|(path, _)| hashed.insert(path.to_path_buf())) {
                hash.update(&(bytes.len() as u64).to_le_bytes());
                hash.update(&bytes);
            }
            scenario.displaced().iter().for_each(|key| *displaced.entry(key.to_string()).or_insert(0) += 1);
        }
        for statement in base.added_properties().statements() {
            hash.update(format!("{statement:?}").as_bytes());
        }
        plan.inputs = format!("{:032x}", hash.digest128());
        let all = plan.points();
        let told = |(what, points)| {
            if points == all { what } else { format!("{what}, at {points} of the {all} points") }
        };
        plan.displaced = displaced.into_iter().map(told).collect();
        Ok(plan)
    }

    pub fn check_size(&self) -> Result<(), String> {
        let points = self.axes.iter().fold(1_usize, |points, axis| points.saturating_mul(axis.values.len()));
        let is_sound = |goal: Goal| {
            goal.precision.is_sound() && (2..=self.seeds).contains(&goal.least) && self.seeds <= MOST_SEEDS
        };
        match points.saturating_mul(self.seeds) {
            _ if !self.goal.is_none_or(is_sound) => Err(format!(
                "--max-seeds must be from {} to {MOST_SEEDS}",
                self.goal.map_or(0, |goal| goal.least.max(2))
            )),
            _ if points > MOST_POINTS => Err(too_many()),
            1..=MOST_RUNS => Ok(()),
            runs => Err(format!("points × seeds must be from 1 to {MOST_RUNS}, not {runs}")),
        }
    }

    pub fn at_point(&self, point: usize, error: &Error) -> Error {
        error.within(format_args!("at the point {}", self.settings_of(point).join(" ")))
    }

    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// Runs are numbered point by point, and within a point by seed. With a goal, some are never made.
    pub fn runs(&self) -> usize {
        self.points() * self.seeds
    }

    /// The number by which a run is dealt to a shard. A point's seeds stay together if each decides on the next.
    pub fn lot(&self, run: usize) -> usize {
        if self.goal.is_some() { run / self.seeds } else { run }
    }

    /// How many points lie between neighbouring values of an axis. The last varies fastest.
    pub fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|axis| axis.values.len()).product()
    }

    /// The place of a point's value among those of an axis.
    pub fn place(&self, point: usize, axis: usize) -> usize {
        point / self.stride(axis) % self.axes[axis].values.len()
    }

    pub fn value(&self, point: usize, axis: usize) -> &str {
        &self.axes[axis].values[self.place(point, axis)]
    }

    pub fn settings_of(&self, point: usize) -> Vec<String> {
        let setting = |axis: usize| format!("{}={}", self.axes[axis].key, self.value(point, axis));
        (0..self.axes.len()).map(setting).collect()
    }

    /// Those of a point's settings that are keys of its scenario.
    pub fn keys_of(&self, point: usize) -> Vec<String> {
        self.settings_of(point).split_off(self.is_beside_stock().into())
    }

    /// Has each point run twice: with the paper's blocks, and with the user's.
    pub fn put_beside_stock(&mut self) -> Result<(), Error> {
        self.axes.insert(0, Axis { key: BLOCKS.0.into(), values: BLOCKS.1.map(String::from).into() });
        self.check_size().map_err(|cause| Error::new("sweep", cause))
    }

    fn is_beside_stock(&self) -> bool {
        self.axes.first().is_some_and(|axis| axis.key == BLOCKS.0)
    }

    /// The user's blocks, if a point has them.
    pub fn replaced_at(&self, point: usize) -> Option<&Replaced> {
        self.replaced.as_ref().filter(|_| !self.is_beside_stock() || self.place(point, 0) == 1)
    }

    fn identity_of_blocks(&self) -> Option<&str> {
        self.replaced.as_ref().map(|replaced| &*replaced.identity)
    }

    /// The axis that plots have along the bottom: the load, or else the numeric one with most values.
    pub fn main_axis(&self) -> Option<usize> {
        let rank = |axis: &Axis| {
            (axis.values.len() > 1, axis.key == "traffic.load", axis.numbers().is_some(), axis.values.len())
        };
        (0..self.axes.len()).rev().max_by_key(|&axis| rank(&self.axes[axis]))
    }

    /// The points that a report shows in detail: the ends and middle of the first curve, and the last point.
    pub fn portrayed(&self) -> BTreeSet<usize> {
        let along = self.main_axis().map_or([0, 0], |axis| {
            let last = self.axes[axis].values.len() - 1;
            [last / 2, last].map(|place| place * self.stride(axis))
        });
        [0, self.points() - 1].into_iter().chain(along).collect()
    }

    /// What makes `other` a different sweep, if anything does.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.name != other.name || self.scenario != other.scenario, "scenario"),
            (self.settings != other.settings, "--set or --seed"),
            (
                self.identity_of_blocks() != other.identity_of_blocks(),
                "--replace, --param or content of a design",
            ),
            (self.is_beside_stock() != other.is_beside_stock(), "--beside-stock"),
            (self.axes != other.axes, "--vary"),
            (
                self.goal != other.goal || self.goal.is_some() && self.seeds != other.seeds,
                "--precision, --seeds or --max-seeds",
            ),
            (self.seeds != other.seeds, "--seeds"),
            (self.usage != other.usage, "--usage"),
            (self.aggregate != other.aggregate, "--aggregate or --sample"),
            (self.inputs != other.inputs, "message or replay file"),
            (self.format != other.format, "format, and so other rules of measurement"),
            (self.check != other.check, "--check"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }

    pub fn is_current(&self) -> bool {
        self.format == FORMAT
    }

    /// What each of its runs is marked with, so that a journal copied from another sweep is not taken for its own.
    pub fn stamp(&self) -> Option<String> {
        let Self { name, scenario, settings, inputs, axes, seeds, usage, check, .. } = self;
        let identity = serde_json::to_vec(&(name, scenario, settings, inputs, axes, seeds, usage, check));
        let mut identity = identity.expect("a plan is plain data");
        identity.extend(self.identity_of_blocks().unwrap_or_default().bytes());
        identity.extend(self.aggregate.iter().flat_map(|sample| format!("aggregate {sample}").into_bytes()));
        identity.extend(self.goal.iter().flat_map(|goal| serde_json::to_vec(goal).unwrap_or_default()));
        self.is_current().then(|| format!("{:016x}", xxh3_64(&identity)))
    }
}
