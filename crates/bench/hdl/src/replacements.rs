//! Designs for the sockets of a scenario.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use multiplus_compare::BlockKind;
use multiplus_input::Error;
use multiplus_interface::Config;
use multiplus_scenario::plan::{Hardware, Plan};
use multiplus_testbench::Replace;
use xxhash_rust::xxh3::xxh3_128;

use crate::design::{Design, Parameter};
use crate::instance::setting;
use crate::module::{Built, Module, SIZES};
use crate::socketed::Socketed;

#[derive(Debug)]
struct Entry {
    /// The flag, as errors name it.
    flag: String,
    glob: String,
    design: Design,
    /// An interface is built for the [`SIZES`] of its machine, and anything else only once.
    modules: BTreeMap<[usize; 2], Arc<Module>>,
}

/// The designs of `--replace`, which are built as scenarios need them.
#[derive(Debug, Default)]
pub struct Replacements {
    entries: Vec<Entry>,
    parameters: Vec<Parameter>,
}

impl Replacements {
    /// Opens each `GLOB=DESIGN`. A parameter goes to every design that has it.
    pub fn open(pairs: &[String], parameters: &[Parameter]) -> Result<Self, Error> {
        let entry = |pair: &String| {
            let flag = format!("--replace {pair}");
            let parts = pair.split_once('=').filter(|(glob, path)| !glob.is_empty() && !path.is_empty());
            let (glob, path) = parts
                .ok_or_else(|| Error::new(&flag, "the form is GLOB=DESIGN, as in 'fabric.*=my_switch.v'"))?;
            let mut design = Design::open(Path::new(path))?;
            parameters.iter().for_each(|parameter| design.offer(parameter));
            Ok(Entry { flag, glob: glob.into(), design, modules: BTreeMap::new() })
        };
        Ok(Self {
            entries: pairs.iter().map(entry).collect::<Result<_, Error>>()?,
            parameters: parameters.into(),
        })
    }

    /// The blocks to give a testbench of `plan`.
    pub fn blocks(&mut self, plan: &Plan) -> Result<Vec<Replace>, Error> {
        let blocks = self.entries.iter_mut().map(|entry| entry.block(plan)).collect::<Result<_, _>>()?;
        let is_unused =
            |parameter: &&Parameter| self.modules().all(|module| module.declined.contains(&parameter.name));
        match self.parameters.iter().find(is_unused) {
            Some(unused) => {
                Err(Error::new(format_args!("--param {unused}"), "no design of --replace has this parameter"))
            }
            None => Ok(blocks),
        }
    }

    fn modules(&self) -> impl Iterator<Item = &Module> {
        self.entries.iter().flat_map(|entry| entry.modules.values()).map(Arc::as_ref)
    }

    /// The files that have been built from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.modules().flat_map(Module::inputs).map(Path::to_owned).collect()
    }

    /// A hash of the globs, and of the contents and parameters of what has been built. Paths are no part of it.
    pub fn identity(&self) -> String {
        let globs: Vec<_> = self.entries.iter().map(|entry| &entry.glob).collect();
        let modules: Vec<_> = self.modules().map(|module| module.identity).collect();
        format!("{:032x}", xxh3_128(format!("{globs:?}{modules:?}").as_bytes()))
    }
}

impl Entry {
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.flag, cause)
    }

    /// Builds it, and again if it proves to be an interface of another size than `config` has.
    fn build(&self, config: Option<&Config>) -> Result<Module, Error> {
        let (mut design, built) = (self.design.clone(), Built::new(&self.design)?);
        if built.block(&design) != "interface" {
            return built.wire(&design);
        }
        let config =
            config.ok_or_else(|| self.error("it is an interface, and a bare fabric has only switches"))?;
        let mut is_resized = false;
        for ((name, key), size) in SIZES.into_iter().zip([config.clusters, config.receive_slots]) {
            if built.parameter(name).is_some_and(|own| own != size as u64)
                && !design.parameters.contains_key(name)
            {
                design.offer(&Parameter { name: name.into(), value: size.to_string() });
                is_resized = true;
            }
            if design.setup.text(key).is_none() {
                design.setup.set(key, &size.to_string())?;
            }
        }
        if is_resized { Built::new(&design)? } else { built }.wire(&design)
    }

    /// Refuses a machine that an interface's pins or parameters cannot serve.
    fn check_interface(&self, module: &Module, config: &Config) -> Result<(), Error> {
        let (pinout, setup) = (&module.outline.pinout, &self.design.setup);
        for (is_other, key) in [
            (config.timing.is_synchronous(), "a synchronous bus"),
            (config.clock_ratio != 1, "`fabric.clock_ratio`"),
            (config.dma_blocks != 1, "several DMA blocks in flight"),
        ] {
            if is_other {
                return Err(self.error(format_args!("an interface in Verilog has no pins for {key}")));
            }
        }
        let misfit = |what: &str, own: u64, due: u64| {
            Err(self.error(format_args!("its {what} is {own}, and the machine needs {due}")))
        };
        let (clusters, slots) = (config.clusters as u64, config.receive_slots as u64);
        if let Some(own) =
            module.parameter("CLUSTERS").or(setup.number("clusters")).filter(|&own| own != clusters)
        {
            return misfit("number of clusters", own, clusters);
        }
        if let Some(own) = module.parameter("RECEIVE_SLOTS").filter(|&own| own < slots) {
            return misfit("RECEIVE_SLOTS", own, slots);
        }
        for key in ["retry_wait", "watchdog", "timeout", "receive_slots"] {
            let due = setting(key, config);
            match (pinout.settings.iter().find(|pin| pin.name == key), setup.number(key)) {
                (Some(pin), _) if due.unbounded_shr(pin.width) != 0 => {
                    return misfit(&format!("greatest `{key}`"), (1 << pin.width) - 1, due);
                }
                (None, Some(own)) if own != due => return misfit(&format!("`{key}`"), own, due),
                _ => {}
            }
        }
        Ok(())
    }

    fn block(&mut self, plan: &Plan) -> Result<Replace, Error> {
        let config = match &plan.hardware {
            Hardware::Machine(machine) => Some(machine.config.interface()),
            Hardware::Fabric(_) => None,
        };
        let size = config.map_or([0; 2], |config| [config.clusters, config.receive_slots]);
        let suits = |(built_for, module): &(&[usize; 2], &Arc<Module>)| {
            **built_for == size || !matches!(module.outline.pinout.kind, BlockKind::Interface(_))
        };
        let module = match self.modules.iter().find(suits) {
            Some((_, module)) => Arc::clone(module),
            None => {
                let module = Arc::new(self.build(config.as_ref())?);
                self.modules.insert(size, Arc::clone(&module));
                module
            }
        };
        let (terms, due) = (module.outline.setup.terms(), plan.cube().packet_width());
        let block = match module.outline.pinout.kind {
            BlockKind::Switch { width, .. } if width != due => {
                return Err(self.error(format_args!(
                    "its packets have {width} data bits, and this network's have {due}"
                )));
            }
            BlockKind::Switch { .. } => Replace::switch(&self.glob, move |site| Socketed::new(&module, site)),
            BlockKind::Arbiter => Replace::arbiter(&self.glob, move |site| Socketed::new(&module, site)),
            BlockKind::Interface(_) => {
                config.iter().try_for_each(|config| self.check_interface(&module, config))?;
                Replace::interface(&self.glob, move |site| Socketed::new(&module, site))
            }
        };
        Ok(block.terms(terms).named(&self.flag))
    }
}
