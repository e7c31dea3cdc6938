//! A referee in the place of the model, for a dump.

use multiplus_check::Checked;
use multiplus_input::Error;
use multiplus_rtl::Cycle;

use super::referee::Referee;
use crate::blocks::{BlockKind, Expected, Link, Model, Pin, Traffic};
use crate::logic::Logic;
use crate::setup::Setup;

/// Which wires of a pin must have a value.
#[derive(Clone, Copy)]
enum Care {
    Always,
    /// While this other pin is high.
    While(usize),
    /// Three for each high wire of this other pin.
    ByModule(usize),
    /// A shared line, which floats between its drivers. Where it matters, the rules compare it.
    Never,
}

/// Expects of each output only that it has a value, and leaves the rest to the rules.
pub(crate) struct Ruled {
    /// It reads the dump's settings, and is never clocked.
    model: Box<dyn Model>,
    kind: BlockKind,
    referee: Referee,
    cares: Vec<Care>,
    /// The `valid` and `ready` of each link, and whether it leaves the block.
    handshakes: Vec<([usize; 2], bool)>,
    levels: Vec<u64>,
    last: [u64; 2],
    is_broken: bool,
}

impl Ruled {
    pub fn new(model: Box<dyn Model>, pins: &[Pin], scope: &str, setup: &Setup) -> Result<Self, Error> {
        let no_rules = "are for a switch, an arbiter or an interface. Judge one of the fabric's switches, by its --scope";
        let kind = model.kind().ok_or_else(|| Error::new("--rules", no_rules))?;
        let place = |name: &str| pins.iter().position(|pin| pin.name == name);
        let of_link = |pin: &Pin, wire| place(&format!("{}_{wire}", pin.group));
        let care = |pin: &Pin| match (pin.name.rsplit('_').next(), of_link(pin, "valid")) {
            (Some("data" | "ready"), Some(valid)) => Care::While(valid),
            (Some("ad"), _) => Care::Never,
            (Some("status"), _) if pin.is_output => place("ack").map_or(Care::Always, Care::While),
            (Some("status"), _) => Care::Never,
            (Some("statuses"), _) => place("done").map_or(Care::Always, Care::ByModule),
            _ => Care::Always,
        };
        let handshake = |pin: &Pin| Some(([of_link(pin, "valid")?, of_link(pin, "ready")?], pin.is_output));
        Ok(Self {
            referee: setup.referee(kind, scope)?,
            cares: pins.iter().map(care).collect(),
            handshakes: pins
                .iter()
                .filter(|pin| pin.name.ends_with("_valid"))
                .filter_map(handshake)
                .collect(),
            levels: Vec::new(),
            last: [0; 2],
            is_broken: false,
            model,
            kind,
        })
    }
}

impl Model for Ruled {
    fn start(&mut self, values: &[Logic]) -> Result<(), String> {
        self.model.start(values)?;
        (self.kind, self.is_broken) = (self.model.kind().unwrap_or(self.kind), false);
        self.referee.reset(self.kind);
        Ok(())
    }

    fn expect(&self, seen: &[Logic], expected: &mut [Expected]) {
        for ((care, level), expected) in self.cares.iter().zip(seen).zip(expected) {
            let care = match *care {
                Care::Always => u64::MAX,
                Care::While(other) => u64::MAX * u64::from(seen[other].is_high()),
                Care::ByModule(done) => {
                    multiplus_rtl::ones(seen[done].value() as u16).map(|module| 7 << (3 * module)).sum()
                }
                Care::Never => 0,
            };
            *expected = Expected { value: level.ones, care };
        }
    }

    fn judge(&mut self, cycle: Cycle, seen: &[Logic]) -> Checked {
        if self.is_broken {
            return Ok(());
        }
        self.levels.clear();
        self.levels.extend(seen.iter().map(|level| level.value()));
        self.referee.observe(cycle, &self.levels).inspect_err(|_| self.is_broken = true)
    }

    fn clock(&mut self, seen: &[Logic], traffic: &mut Traffic) {
        for &(wires, leaves) in &self.handshakes {
            let crosses = wires.iter().all(|&wire| seen[wire].is_high());
            *if leaves { &mut traffic.left } else { &mut traffic.entered } += u64::from(crosses);
        }
        if self.kind == BlockKind::Arbiter {
            let levels = [seen[0].value(), seen[1].value()];
            traffic.count_requests(std::mem::replace(&mut self.last, levels), levels);
        }
    }

    fn is_busy(&self) -> bool {
        self.kind != BlockKind::Arbiter && self.referee.is_busy()
    }

    fn links(&self) -> Vec<Link> {
        self.model.links()
    }

    fn is_stimulated(&self, seen: &[Logic]) -> bool {
        self.model.is_stimulated(seen)
    }

    fn describe(&self) -> String {
        match self.kind {
            BlockKind::Switch { width, .. } => format!("switch, {width} data bits"),
            BlockKind::Arbiter => "arbiter".into(),
            BlockKind::Interface(_) => self.model.describe(),
        }
    }

    fn kind(&self) -> Option<BlockKind> {
        Some(self.kind)
    }

    fn referee(&self) -> Option<&Referee> {
        Some(&self.referee)
    }
}
