//! A design as a [`Block`], for a socket of the machine.

use std::cell::RefCell;
use std::sync::Arc;

use multiplus_compare::{BlockKind, Levels, Referee};
use multiplus_rtl::{Block, Edge, Probe};
use multiplus_testbench::{Site, Voice};
use xxhash_rust::xxh3::xxh3_64;

use crate::device::{Device, Start};
use crate::instance::{Blueprint, Instance};
use crate::module::Module;

/// An output that changes this often within a cycle does more than follow a ripple.
const RESTLESS: u8 = 4;
/// The bytes of state that take as long to compare as the model takes to run a cycle, roughly.
const BYTES_A_CYCLE: usize = 1024;

struct Running<In, Out> {
    instance: Instance,
    levels: Vec<u64>,
    /// The inputs that it is settled with, if it is, and its outputs.
    pins: (Option<In>, Out),
    /// The levels before the last settling, and how often each has changed in this cycle.
    earlier: Vec<u64>,
    changes: Vec<u8>,
    objects: bool,
    /// The pins at the last edge.
    clocked: (In, Out),
    /// The edges for which they have stood still since its state was last compared.
    quiet: usize,
}

pub(crate) struct Socketed<In, Out> {
    module: Arc<Module>,
    blueprint: Arc<Blueprint>,
    kind: BlockKind,
    voice: Voice,
    /// None if it halted before cycle 0.
    running: Option<RefCell<Running<In, Out>>>,
}

impl<In: Levels, Out: Levels> Socketed<In, Out> {
    pub fn new(module: &Arc<Module>, site: &Site) -> Self {
        let kind = match module.outline.pinout.kind {
            BlockKind::Interface(_) => BlockKind::Interface(site.config.interface()),
            other => other,
        };
        // Each place has random registers of its own, the same in every run.
        let start = Start { kind, power_up: xxh3_64(site.scope.as_bytes()) as u32 | 2, echoes: true };
        let (blueprint, voice) = (Arc::clone(&module.blueprint), site.voice.clone());
        let instance =
            Instance::start(&blueprint, start).inspect_err(|halt| voice.halt(halt.rule, &halt.detail));
        let running = instance.ok().map(|instance| {
            let (pins, clocked, objects, quiet) = Default::default();
            let (levels, changes) = (vec![0; blueprint.pins()], vec![0; blueprint.pins()]);
            RefCell::new(Running {
                instance,
                earlier: levels.clone(),
                levels,
                pins,
                changes,
                objects,
                clocked,
                quiet,
            })
        });
        Self { module: Arc::clone(module), blueprint, kind, voice, running }
    }

    fn settle(&self, running: &mut Running<In, Out>, inputs: &In) -> Out {
        let Running { instance, levels, pins, earlier, changes, objects, .. } = running;
        if pins.0 == Some(*inputs) {
            return pins.1;
        }
        let (width, is_again) = (self.kind.packet_width(), pins.0.is_some());
        if is_again {
            earlier.copy_from_slice(levels);
        }
        inputs.write(levels, width);
        let checked =
            instance.settle(levels, false).and_then(|()| Referee::check_codes(self.kind, "", levels));
        // What it said of inputs that had not come to rest does not count.
        if std::mem::replace(objects, checked.is_err()) {
            self.voice.relent();
        }
        checked.unwrap_or_else(|halt| self.voice.object(halt.rule, &halt.detail));
        let outputs = Out::read(levels, width);
        if is_again && outputs != pins.1 {
            for (place, pin) in self.module.outline.pinout.pins.iter().enumerate() {
                changes[place] =
                    changes[place].saturating_add(u8::from(pin.is_output && levels[place] != earlier[place]));
                if changes[place] == RESTLESS {
                    self.voice.restless(&pin.name);
                }
            }
        }
        *pins = (Some(*inputs), outputs);
        outputs
    }
}

impl<In: Levels, Out: Levels> Block for Socketed<In, Out> {
    type In = In;
    type Out = Out;

    fn outputs(&self, inputs: &In) -> Out {
        self.running
            .as_ref()
            .map_or_else(Out::default, |running| self.settle(&mut running.borrow_mut(), inputs))
    }

    fn tick(&mut self, inputs: &In, edge: Edge) -> bool {
        let Some(running) = &self.running else { return false };
        let running = &mut *running.borrow_mut();
        let pins = (*inputs, self.settle(running, inputs));
        running.quiet =
            if std::mem::replace(&mut running.clocked, pins) == pins { running.quiet + 1 } else { 0 };
        // Only its whole state tells whether it may sleep. That is looked at seldom enough to cost little.
        let looks = self.module.can_rest && running.quiet > running.instance.model.size() / BYTES_A_CYCLE;
        if looks {
            running.instance.model.remember();
        }
        running.instance.cycle = edge.now;
        running.instance.tick().unwrap_or_else(|halt| self.voice.halt(halt.rule, &halt.detail));
        running.pins.0 = None;
        running.changes.fill(0);
        if !looks {
            return true;
        }
        self.settle(running, inputs);
        running.quiet = 0;
        running.instance.model.has_changed()
    }

    fn probe_registers(&self, probe: &mut Probe) {
        let running = self.running.as_ref().map(RefCell::borrow);
        self.blueprint.probe(running.as_ref().map(|running| &running.instance.model), probe);
    }
}
