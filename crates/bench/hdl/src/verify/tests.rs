//! The stimulus and the shrinker, on the paper's blocks in Rust, so that no Verilator is needed.

use multiplus_bus::{Arbiter, ArbiterOutputs};
use multiplus_check::{Checked, Rule};
use multiplus_compare::{BlockKind, Levels, ModulePort, Pinout, Setup};
use multiplus_interface::{Inputs, Interface, Outputs};
use multiplus_message::Packet;
use multiplus_rtl::{Block, Cycle, Edge, Probe};
use multiplus_switch::{Switch, SwitchOutputs};

use super::plans::plan;
use super::step::Step;
use super::{Stimulus, Verification};
use crate::device::{Device, Outline, Specimen, Start};

const SWITCH: &str = "in_valid:2 in_data:18 out_ready:2 | in_ready:2 out_valid:2 out_data:18";
const ARBITER: &str = "request:16 | grant:16";
const INTERFACE: &str = "retry_wait:32 watchdog:32 timeout:32 receive_slots:16 stall_when_full:1 seen_address_strobe:1 \
    seen_data_strobe:1 seen_grant:1 seen_ack:1 bus_ad:64 bus_status:3 done_ack:11 tx_ready:1 rx_valid:1 rx_data:9 | \
    selected:1 ack:1 status:3 request:1 address_strobe:1 data_strobe:1 ad:64 done:11 done_statuses:33 tx_valid:1 \
    tx_data:9 rx_ready:1";

type Bend<B> = fn(&<B as Block>::In, &mut <B as Block>::Out);

/// A block whose outputs are bent.
struct Bent<B: Block> {
    outline: Outline,
    make: fn(BlockKind) -> B,
    bend: Bend<B>,
}

struct Running<B: Block> {
    block: B,
    fresh: B,
    bend: Bend<B>,
    inputs: Option<B::In>,
    now: Cycle,
}

impl<B: Block<In: Levels, Out: Levels> + Clone> Device for Running<B> {
    fn settle(&mut self, levels: &mut [u64], is_reset: bool) -> Checked {
        let inputs = B::In::read(levels, 8);
        let mut outputs = self.block.outputs(&inputs);
        (self.bend)(&inputs, &mut outputs);
        outputs.write(levels, 8);
        self.inputs = (!is_reset).then_some(inputs);
        Ok(())
    }

    fn tick(&mut self) -> Checked {
        match &self.inputs {
            Some(inputs) => _ = self.block.tick(inputs, Edge::at(self.now)),
            None => self.block = self.fresh.clone(),
        }
        self.now += 1;
        Ok(())
    }

    fn probe(&self, _: &mut Probe) {}
}

impl<B: Block<In: Levels, Out: Levels> + Clone + 'static> Specimen for Bent<B> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn start(&self, start: Start) -> Checked<Box<dyn Device>> {
        let block = (self.make)(start.kind);
        Ok(Box::new(Running { fresh: block.clone(), block, bend: self.bend, inputs: None, now: 0 }))
    }
}

/// `ports` are the inputs and then the outputs, each with its width.
fn outline(ports: &str, keys: &[(&str, &str)]) -> Outline {
    let (inputs, outputs) = ports.split_once('|').unwrap();
    let side = |words: &str, is_input| {
        let port = |(name, width): (&str, &str)| {
            let width: u32 = width.parse().unwrap();
            ModulePort { reference: format!("{name}[{}:0]", width - 1), width, is_input }
        };
        words.split_whitespace().map(|word| port(word.split_once(':').unwrap())).collect::<Vec<_>>()
    };
    let (ports, mut setup) =
        ([side("clk:1 rst:1", true), side(inputs, true), side(outputs, false)].concat(), Setup::default());
    setup.set("block", Pinout::likely_block(&ports, &Setup::default())).unwrap();
    keys.iter().for_each(|(key, value)| {
        if *key == "waive" { setup.waive(value) } else { setup.set(key, value) }.unwrap()
    });
    let pinout = Pinout::find("test", "block", &ports, &setup).unwrap();
    Outline {
        name: "block".into(),
        pinout,
        setup,
        fixed: Vec::new(),
        reset_cycles: 2,
        properties: Vec::new(),
        notes: Vec::new(),
    }
}

fn switch(keys: &[(&str, &str)], bend: Bend<Switch<bool, 9>>) -> Bent<Switch<bool, 9>> {
    Bent { outline: outline(SWITCH, keys), make: |_| Switch::new(16, 8), bend }
}

fn arbiter(bend: Bend<Arbiter>) -> Bent<Arbiter> {
    Bent { outline: outline(ARBITER, &[]), make: |_| Arbiter::default(), bend }
}

fn interface(bend: Bend<Interface>) -> Bent<Interface> {
    let make =
        |kind| if let BlockKind::Interface(config) = kind { Interface::new(config) } else { unreachable!() };
    Bent { outline: outline(INTERFACE, &[("clusters", "5")]), make, bend }
}

#[test]
fn the_papers_blocks_pass_as_cycle_exact_in_every_corner() {
    let blocks: [&dyn Specimen; 3] = [&switch(&[], |_, _| {}), &arbiter(|_, _| {}), &interface(|_, _| {})];
    for block in blocks {
        let verification = Verification::planned(block, 7).unwrap();
        assert!(verification.is_cycle_exact() && verification.corners.missed().is_empty(), "{verification}");
        assert!(verification.corners.completed().1 >= 10_000);
    }
}

#[test]
fn a_legal_block_of_another_build_passes_and_is_not_cycle_exact() {
    let verification = Verification::planned(&switch(&[("fifo_depth", "4")], |_, _| {}), 1).unwrap();
    assert!(verification.passed() && !verification.is_cycle_exact(), "{verification}");
}

fn recomputes_parity(_: &multiplus_switch::SwitchInputs, outputs: &mut SwitchOutputs) {
    outputs.out_data[1] = Packet::new(outputs.out_data[1].data());
}

#[test]
fn a_failure_is_shrunk_and_names_its_pin() {
    let waits_for_ready = switch(&[], |inputs, outputs| outputs.out_valid[0] &= inputs.out_ready[0]);
    let skips_a_module = arbiter(|_, outputs: &mut ArbiterOutputs| outputs.grant &= !(1 << 9));
    let never_done = interface(|_: &Inputs, outputs: &mut Outputs| outputs.completions.set(7, None));
    let always_drives = interface(|_, outputs| outputs.master.ad |= 1);
    let never_lets_go = interface(|_, outputs| outputs.slave.selected = true);
    let acks_early = interface(|inputs, outputs| outputs.slave.ack |= inputs.rx.is_some());
    let cases: [(&dyn Specimen, _, _, _); 7] = [
        (&switch(&[], recomputes_parity), Rule::PacketConserved, "out_1_data", 1),
        (&waits_for_ready, Rule::SwitchProgress, "out_0_valid", 2),
        (&skips_a_module, Rule::ArbiterProgress, "grant", 1),
        (&never_done, Rule::InterfaceProgress, "done", 1),
        (&always_drives, Rule::OneDriver, "ad", 0),
        (&never_lets_go, Rule::OneDriver, "selected", 0),
        (&acks_early, Rule::FourPhase, "ack", 1),
    ];
    for (block, rule, pin, steps) in cases {
        let verification = Verification::planned(block, 1).unwrap();
        let (violation, stimulus) = verification.violation().zip(verification.stimulus()).unwrap();
        let found = (violation.rule, &*violation.pin.as_ref().unwrap().name, stimulus.steps.len());
        assert_eq!(found, (rule, pin, steps), "{verification}");
        let again = Stimulus::parse("file", &stimulus.to_toml()).unwrap();
        assert_eq!(Verification::run(block, vec![again], None).unwrap().violation(), Some(violation));
    }
}

#[test]
fn a_block_that_is_let_off_its_progress_must_still_finish() {
    let dead = switch(&[("waive", "switch-progress")], |_, outputs| outputs.out_valid[1] = false);
    assert_eq!(Verification::planned(&dead, 1).unwrap().violation().unwrap().rule, Rule::NoDeadlock);
}

#[test]
fn every_planned_step_can_be_saved_and_is_for_its_own_block_only() {
    let outlines = [outline(SWITCH, &[]), outline(ARBITER, &[]), outline(INTERFACE, &[("clusters", "128")])];
    for (place, outline) in outlines.iter().enumerate() {
        let runs = plan(outline, 3);
        assert_eq!(runs, plan(outline, 3));
        assert_ne!(runs, plan(outline, 4));
        for run in runs.iter().filter(|run| run.steps.len() < 2000) {
            assert_eq!(Stimulus::parse("", &run.to_toml()).as_ref(), Ok(run));
        }
        runs.iter().for_each(|run| run.check(outline).unwrap());
        assert!(runs[0].check(&outlines[(place + 1) % 3]).is_err());
    }
    let endless = Stimulus { steps: vec![Step::Wait(u32::MAX)], ..Stimulus::default() };
    assert!(endless.check(&outlines[0]).unwrap_err().cause().starts_with("step 1 "));
}
