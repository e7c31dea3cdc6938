//! A design that has been built, and whose pins have been found.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use multiplus_check::Checked;
use multiplus_compare::{BlockKind, ModulePort, Pinout, Setup};
use multiplus_input::{Error, quoted};
use multiplus_interface::{Inputs, Outputs};
use multiplus_rtl::{Probe, Wires};

use crate::design::Design;
use crate::device::{Device, Outline, Specimen, Start};
use crate::instance::{Blueprint, Instance};
use crate::verilator::{Library, Model, Translation, Variable, Variables, compile};

/// An interface's settings, and the key that fixes each.
const SETTINGS: [(&str, &str); 5] = [
    ("retry_wait", "retry_wait"),
    ("watchdog", "watchdog"),
    ("timeout", "timeout"),
    ("receive_slots", "receive_slots"),
    ("stall_when_full", "when_full"),
];
/// The parameters that give an interface its size, and the key that each stands for.
pub(crate) const SIZES: [(&str, &str); 2] = [("CLUSTERS", "clusters"), ("RECEIVE_SLOTS", "receive_slots")];

/// A design as a model in this process, with the pins of a switch, an arbiter or an interface.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) outline: Outline,
    pub(crate) blueprint: Arc<Blueprint>,
    pub(crate) can_rest: bool,
    pub(crate) identity: u128,
    pub(crate) declined: Vec<String>,
    variables: Variables,
    inputs: Vec<PathBuf>,
}

/// A design's model, before its pins are found.
pub(crate) struct Built {
    translation: Translation,
    library: Library,
    variables: Variables,
    ports: Vec<ModulePort>,
}

impl Built {
    pub fn new(design: &Design) -> Result<Self, Error> {
        let translation = Translation::of(design)?;
        let library = Library::load(&compile(design, &translation)?)?;
        let mut model = Model::new(library, "", 0).ok_or_else(|| design.error("its model cannot be made"))?;
        let variables = Variables::of(&mut model, &translation);
        let port = |port: &Variable| ModulePort {
            reference: port.reference(),
            width: port.width as u32,
            is_input: port.is_input,
        };
        let ports: Vec<_> = variables.ports.iter().map(port).collect();
        if ports.is_empty() {
            return Err(
                design.error("its top module has no ports. Give the block itself, and not a testbench")
            );
        }
        Ok(Self { translation, library, variables, ports })
    }

    /// The block that it is, or is most like.
    pub fn block<'a>(&self, design: &'a Design) -> &'a str {
        Pinout::likely_block(&self.ports, &design.setup)
    }

    pub fn parameter(&self, name: &str) -> Option<u64> {
        self.variables.parameters.get(name).copied()
    }

    /// The user's words, and what the design's parameters add to them.
    fn setup(&self, design: &Design) -> Result<Setup, Error> {
        let (mut setup, block) = (design.setup.clone(), self.block(design));
        if setup.text("block").is_none() {
            setup.set("block", block)?;
        }
        for (parameter, key) in SIZES.into_iter().filter(|_| block == "interface") {
            if let Some(value) = self.parameter(parameter).filter(|_| setup.text(key).is_none()) {
                let refused = |error: Error| design.error(format_args!("its {parameter}: {}", error.cause()));
                setup.set(key, &value.to_string()).map_err(refused)?;
            }
        }
        if block == "interface" && setup.text("clusters").is_none() {
            return Err(
                design.error("has no parameter CLUSTERS, so it needs a .toml file that gives `clusters`")
            );
        }
        Ok(setup)
    }

    /// The inputs that are none of the block's pins.
    fn spare_inputs(&self, pinout: &Pinout) -> Vec<String> {
        let is_used = |port| pinout.connections().flat_map(|pin| &pin.runs).any(|run| run.port == port);
        let ports = self.variables.ports.iter().enumerate();
        ports
            .filter(|(place, port)| port.is_input && !is_used(*place))
            .map(|(_, port)| quoted(&port.name))
            .collect()
    }

    /// Finds its pins.
    pub fn wire(self, design: &Design) -> Result<Module, Error> {
        let (setup, name) = (self.setup(design)?, self.variables.top.clone());
        let pinout = Pinout::find(&design.path.to_string_lossy(), &name, &self.ports, &setup).map_err(|error| {
            // The advice is in the flags of `compare`.
            let keys = "In a .toml file for the design, these flags are keys, as in `clock = \"phi\"` or `signals.PORT = \"NAME\"`";
            if error.cause().contains(" --") { error.within(keys) } else { error }
        })?;
        let (spare, mut notes) = (self.spare_inputs(&pinout), Vec::new());
        if pinout.reset.is_none() && !spare.is_empty() && setup.text("no_reset") != Some("true") {
            return Err(design
                .error(format_args!("no reset was found, but it may be one of {}", spare.join(", ")))
                .within("In a .toml file for the design, give `reset = \"NAME\"` or `no_reset = true`"));
        }
        notes.extend((!spare.is_empty()).then(|| format!("these inputs are held low: {}", spare.join(", "))));
        notes.extend(
            pinout.reset.is_none().then(|| "it has no reset, so its registers need initial values".into()),
        );
        if let (BlockKind::Switch { depth, .. }, Some(own)) = (pinout.kind, self.parameter("DEPTH")) {
            let hint = format!(
                "it has DEPTH = {own}, and the paper's switch beside it {depth}; --fifo-depth sets that"
            );
            notes.extend((own != depth as u64).then_some(hint));
        }

        let mut socket = Probe::describing();
        Inputs::default().probe(&mut socket);
        Outputs::default().probe(&mut socket);
        let reserved = socket.signals().iter().filter(|_| matches!(pinout.kind, BlockKind::Interface(_)));
        let reserved = reserved.map(|signal| signal.name.clone()).chain(["in_reset".into()]).collect();
        let Self { translation, library, variables, .. } = self;
        let (can_rest, reset_cycles) = (translation.can_rest(), design.reset_cycles);
        let Translation { mut inputs, identity, declined, circular, .. } = translation;
        let blueprint =
            Arc::new(Blueprint::new(library, &variables, &pinout, reserved, reset_cycles, circular));
        inputs.push(design.path.clone());
        let fixed = SETTINGS
            .iter()
            .filter(|(_, key)| design.setup.text(key).is_some())
            .map(|&(port, _)| port)
            .collect();
        let outline = Outline { name, pinout, setup, fixed, reset_cycles, properties: Vec::new(), notes };
        Ok(Module { outline, blueprint, can_rest, identity, declined, variables, inputs })
    }
}

impl Module {
    /// Builds a design with Verilator, unless the cache has it, and finds its pins.
    pub fn build(design: &Design) -> Result<Self, Error> {
        Built::new(design)?.wire(design)
    }

    /// The files that it was built from.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<u64> {
        self.variables.parameters.get(name).copied()
    }
}

impl Specimen for Module {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn start(&self, start: Start) -> Checked<Box<dyn Device>> {
        Ok(Box::new(Instance::start(&self.blueprint, start)?))
    }
}
