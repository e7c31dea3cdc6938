//! What a sweep is: all that decides its results. A folder keeps it as `sweep.json`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use multiplus_testbench::{Error, Scenario, Testbench};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::axis::{Axis, normal_key, too_many};
use super::{MOST_POINTS, MOST_RUNS};

/// The version of `sweep.json` and of the runs stored beside it.
pub(super) const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub format: u64,
    /// Without its folder, which may differ from machine to machine.
    pub name: String,
    pub scenario: String,
    pub settings: Vec<String>,
    /// A hash of the files that the scenario names.
    inputs: String,
    pub axes: Vec<Axis>,
    pub seeds: usize,
    /// Whether every run measures the use of links and buses.
    pub usage: bool,
}

impl Plan {
    /// Checks the scenario of every point, so that none fails late in a sweep.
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
        let mut plan =
            Self { format: FORMAT, name, scenario, settings, inputs: String::new(), axes, seeds, usage };
        plan.check_size().map_err(|cause| Error::new("sweep", cause))?;
        let (mut hash, mut hashed) = (Xxh3::new(), BTreeSet::new());
        for point in 0..plan.points() {
            let scenario =
                base.with(plan.settings_of(point)).map_err(|error| plan.at_point(point, &error))?;
            if usage && Testbench::new(&scenario).crossbar().is_some() {
                let error = Error::new("--usage", "it measures an n-cube's links, and this is a crossbar");
                return Err(plan.at_point(point, &error));
            }
            let named = scenario.inputs().into_iter().filter(|&path| path != Path::new(base.name()));
            for path in named.filter(|path| hashed.insert(path.to_path_buf())) {
                hash_file(path, &mut hash).map_err(|error| Error::new(path.display(), error))?;
            }
        }
        plan.inputs = format!("{:032x}", hash.digest128());
        Ok(plan)
    }

    pub fn check_size(&self) -> Result<(), String> {
        let points = self.axes.iter().fold(1_usize, |points, axis| points.saturating_mul(axis.values.len()));
        match points.saturating_mul(self.seeds) {
            _ if points > MOST_POINTS => Err(too_many()),
            1..=MOST_RUNS => Ok(()),
            runs => Err(format!("points × seeds must be from 1 to {MOST_RUNS}, not {runs}")),
        }
    }

    fn at_point(&self, point: usize, error: &Error) -> Error {
        error.within(format_args!("at the point {}", self.settings_of(point).join(" ")))
    }

    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// Runs are numbered point by point, and within a point by seed.
    pub fn runs(&self) -> usize {
        self.points() * self.seeds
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
            (self.axes != other.axes, "--vary"),
            (self.seeds != other.seeds, "--seeds"),
            (self.usage != other.usage, "--usage"),
            (self.inputs != other.inputs, "message or replay file"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

fn hash_file(path: &Path, hash: &mut Xxh3) -> std::io::Result<()> {
    let (mut file, mut buffer) = (File::open(path)?, vec![0; 1 << 16]);
    hash.update(&file.metadata()?.len().to_le_bytes());
    while let count @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..count]);
    }
    Ok(())
}
