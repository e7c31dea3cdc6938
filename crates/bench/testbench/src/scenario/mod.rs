//! What to build, what to run on it, and what to expect.

mod application;
mod builder;
mod builtin;
mod crossbar;
pub(crate) mod fabric;
pub(crate) mod fault;
pub(crate) mod machine;
pub(crate) mod messages;
pub(crate) mod op;
pub(crate) mod software;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use multiplus_input::{Files, read_text, tidy};
use multiplus_rtl::Cycle;

pub use builder::{Op, ScenarioBuilder};
pub use builtin::Builtin;
use fabric::FabricPlan;
use fault::Fault;
use machine::MachinePlan;
use software::Software;

use crate::input::Displaced;
use crate::input::document::Source;
use crate::input::fields::{Field, Table};
use crate::traffic::injection::Period;
use crate::{Error, Rule};

/// The greatest cycle number or delay that a scenario may name: over a year at 25 MHz.
pub(crate) const MAX_CYCLE: Cycle = 1_000_000_000_000_000;
/// The cycle limit of a scenario with a `poll`, which is the only op that can run for ever.
const POLLING_LIMIT: Cycle = 10_000_000;
/// That of a scenario with async programs, which may poll; and with only an application, which does not.
const PROGRAM_LIMIT: Cycle = 100_000_000;
const APPLICATION_LIMIT: Cycle = 1_000_000_000;
const FILE_LIMIT_MIB: u64 = 16;

#[derive(Debug)]
pub(crate) enum Hardware {
    Machine(Arc<MachinePlan>),
    Fabric(Arc<FabricPlan>),
}

/// A scenario's keys, checked and with their defaults.
#[derive(Debug)]
pub(crate) struct Plan {
    pub seed: u64,
    pub max_cycles: Cycle,
    pub hardware: Hardware,
    pub faults: Vec<Fault>,
    /// The violation that is a pass.
    pub expected: Option<Rule>,
}

/// A checked description of a machine or a bare fabric, and of what runs on it.
///
/// It is written in TOML; `docs/scenarios.md` lists the keys. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Scenario {
    source: Arc<Source>,
    /// The file that it was read from.
    file: Option<PathBuf>,
    displaced: Vec<Displaced>,
    pub(crate) plan: Arc<Plan>,
}

impl Scenario {
    /// A scenario from TOML text. Files that it names are relative to the current directory.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::with_software(text, Software::default())
    }

    fn with_software(text: &str, software: Software) -> Result<Self, Error> {
        Self::parse(
            Source {
                name: "scenario".into(),
                text: tidy(text),
                settings: Vec::new(),
                software,
                files: Files::default(),
            },
            None,
        )
    }

    /// A built-in scenario.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Self::parse(Builtin::named(name)?.source(&[], Files::default()), None)
    }

    /// The built-in scenario of this name, or else the file, with `KEY=VALUE` settings laid over it.
    pub fn open(name_or_file: impl AsRef<Path>, settings: &[String]) -> Result<Self, Error> {
        Self::open_through(name_or_file.as_ref(), settings, Files::default())
    }

    /// The same, but each file is read only once. All that [`with`](Self::with) makes from it
    /// gets the same bytes, even if the files are edited meanwhile.
    pub fn snapshot(name_or_file: impl AsRef<Path>, settings: &[String]) -> Result<Self, Error> {
        Self::open_through(name_or_file.as_ref(), settings, Files::keeping())
    }

    fn open_through(path: &Path, settings: &[String], files: Files) -> Result<Self, Error> {
        let looks_like_a_name =
            path.extension().is_none() && path.components().count() <= 1 && !path.is_file();
        let with_suffix = path.with_extension("toml");
        match Builtin::named(&path.to_string_lossy()) {
            Ok(builtin) => Self::parse(builtin.source(settings, files), None),
            Err(_) if looks_like_a_name && with_suffix.is_file() => Err(Error::new(
                path.display(),
                format_args!("no such scenario; did you mean `{}`?", with_suffix.display()),
            )),
            Err(error) if looks_like_a_name => Err(error),
            Err(_) => {
                let text = read_text(path, FILE_LIMIT_MIB)?;
                Self::parse(
                    Source {
                        name: path.display().to_string(),
                        text,
                        settings: settings.to_vec(),
                        software: Software::default(),
                        files,
                    },
                    Some(path.into()),
                )
            }
        }
    }

    /// Begins a scenario for a machine of `clusters`.
    pub fn machine(clusters: usize) -> ScenarioBuilder {
        ScenarioBuilder::default().set("machine.clusters", clusters)
    }

    /// Begins a scenario for a bare fabric of `ports`.
    pub fn fabric(ports: usize) -> ScenarioBuilder {
        ScenarioBuilder::default().set("fabric.ports", ports)
    }

    /// The same scenario with more settings, such as `"fabric.fifo_depth=4"`.
    pub fn with(&self, settings: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let mut source = Source::clone(&self.source);
        source.settings.extend(settings.into_iter().map(Into::into));
        Self::parse(source, self.file.clone())
    }

    /// Its name, or its file's.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The seed of all that is random in it.
    pub fn seed(&self) -> u64 {
        self.plan.seed
    }

    /// Its TOML text, without the [`settings`](Self::settings).
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The `KEY=VALUE` settings laid over its text.
    pub fn settings(&self) -> &[String] {
        &self.source.settings
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> Vec<&Path> {
        self.file.as_deref().into_iter().chain(self.named_file()).collect()
    }

    /// The message or replay file of a [`snapshot`](Self::snapshot), and the bytes that it had.
    pub fn kept_file(&self) -> Option<(&Path, Arc<Vec<u8>>)> {
        self.named_file().and_then(|path| Some((path, self.source.files.kept(path)?)))
    }

    /// The keys of its text that its settings rule out, and that were left out.
    pub fn displaced(&self) -> &[Displaced] {
        &self.displaced
    }

    fn named_file(&self) -> Option<&Path> {
        match &self.plan.hardware {
            Hardware::Fabric(fabric) => fabric.file.as_deref(),
            Hardware::Machine(machine) => machine.traffic.as_ref().and_then(|traffic| traffic.file()),
        }
    }

    fn parse(source: Source, file: Option<PathBuf>) -> Result<Self, Error> {
        let (root, displaced) = source.parse()?;
        let folder = file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let plan = Plan::read(Field::root(&source, &root).table()?, folder)?;
        Ok(Self { source: Arc::new(source), file, displaced, plan: Arc::new(plan) })
    }
}

impl Plan {
    /// The phases of a steady or bursty load, if it has one.
    pub fn period(&self) -> Option<Period> {
        match &self.hardware {
            Hardware::Machine(machine) => machine.traffic.as_ref()?.period(),
            Hardware::Fabric(fabric) => fabric.load.period(),
        }
    }

    pub fn lists_messages(&self) -> bool {
        matches!(&self.hardware, Hardware::Fabric(plan) if matches!(plan.load, fabric::Load::Listed(_)))
    }

    fn read(root: Table<'_>, folder: &Path) -> Result<Self, Error> {
        let keys = [
            "seed",
            "max_cycles",
            "machine",
            "fabric",
            "bus",
            "interface",
            "master",
            "application",
            "traffic",
            "fault",
            "expect",
        ];
        root.only("the scenario", &keys)?;
        let seed = root.integer("seed", 0..=u64::MAX)?.unwrap_or(1);
        let expect = root.table("expect")?.only("[expect]", &["violation", "deadlock", "forbid"])?;
        let hardware = match root.get("machine") {
            Some(_) => Hardware::Machine(Arc::new(MachinePlan::read(root, seed, folder)?)),
            None if root.get("application").is_some() => {
                return Err(root.need("application")?.error("an application needs a [machine] table"));
            }
            None if !root.source().software.is_empty() => {
                return Err(Error::new(&root.source().name, "a bare fabric has no nodes to run a program"));
            }
            None => Hardware::Fabric(Arc::new(FabricPlan::read(root, seed, folder)?)),
        };
        let faults = root.tables("fault")?;
        if let Some(beyond) = faults.get(fault::MAX_FAULTS) {
            return Err(beyond.error(format_args!("a scenario has at most {} faults", fault::MAX_FAULTS)));
        }
        let faults =
            faults.into_iter().map(|table| Fault::read(table, &hardware)).collect::<Result<_, _>>()?;
        let default_limit = match &hardware {
            _ if !root.source().software.is_empty() => PROGRAM_LIMIT,
            Hardware::Machine(machine) if machine.polls() => POLLING_LIMIT,
            Hardware::Machine(machine) if !machine.software.is_empty() => APPLICATION_LIMIT,
            _ => 2 * MAX_CYCLE,
        };
        let max_cycles = root.integer("max_cycles", 1..=MAX_CYCLE)?.unwrap_or(default_limit);
        let mut expected =
            expect.read("violation", |field| field.choice(&Rule::ALL.map(|rule| (rule.name(), rule))))?;
        if expect.read("deadlock", Field::boolean)? == Some(true) {
            expect.without(
                &["violation"],
                "a run ends at its first violation, and `deadlock` expects one already",
            )?;
            expected = Some(Rule::NoDeadlock);
        }
        Ok(Self { seed, max_cycles, hardware, faults, expected })
    }
}
