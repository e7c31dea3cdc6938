//! Blocks that have been replaced.

use std::collections::BTreeSet;

use multiplus_bus::{Arbiter, ArbiterInputs, ArbiterOutputs, MasterOutputs, Status};
use multiplus_interface::{Inputs, Interface, Outputs};
use multiplus_machine::{BusId, Config, Machine, MasterId, Memory, Place, Side, Storage};
use multiplus_message::Packet;
use multiplus_rigs::{check, choices};
use multiplus_rtl::{Block, Edge, Wires};
use multiplus_switch::{Switch, SwitchInputs, SwitchOutputs};

use crate::rig::*;
use crate::sleeping::{check_against_stock, small};

const BUS: BusId = BusId { cluster: 0, side: Side::Data };

fn places(config: &Config) -> Vec<Place> {
    let (buses, cube) = ((0..2 * config.clusters).map(BusId::from_index), config.cube());
    let switch = |number| Side::BOTH.map(|side| Place::Switch(side, cube.switch(number)));
    let of_buses = buses.flat_map(|bus| [Place::Arbiter(bus), Place::Interface(bus)]);
    of_buses.chain(config.nodes().map(Place::Memory)).chain((0..cube.switches()).flat_map(switch)).collect()
}

fn with_stock_in(config: &Config, places: &[Place]) -> Machine {
    let mut machine = Machine::new(config);
    for &place in places {
        match place {
            Place::Arbiter(bus) => machine.replace_arbiter(bus, Box::new(Arbiter::default())),
            Place::Memory(node) => {
                machine.replace_memory(node, Box::new(Memory::new(Storage::default(), config.timing)))
            }
            Place::Interface(bus) => {
                machine.replace_interface(bus, Box::new(Interface::new(config.interface())))
            }
            Place::Switch(side, switch) => {
                machine.replace_switch(side, switch, Box::new(Switch::<bool, 9>::new(config.fifo_depth, 8)));
            }
            _ => panic!("no stock block is known for {place}"),
        }
    }
    machine.settle();
    machine
}

#[test]
fn stock_blocks_in_sockets_give_the_same_wires_with_any_clocks_under_faults_and_skipping() {
    let mut statuses = BTreeSet::new();
    for options in [(2, 1, None), (1, 2, Some(1)), (2, 4, None), (0, 1, None), (0, 4, None)] {
        let mut config = small(3);
        (config.timing.sync_stages, config.clock_ratio, config.jitter) = options;
        for every in [1, 3] {
            let replaced: Vec<_> = places(&config).into_iter().step_by(every).collect();
            let (seen, skipped) = check(choices(), |choices| {
                check_against_stock(with_stock_in(&config, &replaced), &replaced, choices, 2000)
            });
            assert!(skipped > 0, "{options:?} never skipped");
            statuses.extend(seen);
        }
    }
    assert_eq!(statuses, [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout].into());
}

#[test]
fn a_machine_skips_to_the_alarm_of_a_block_in_a_socket() {
    let mut machine = with_stock_in(&Config::new(1), &[Place::Memory(1)]);
    machine.set_wait_states(1, 200);
    machine.start(MasterId::node(1), Side::Data, read(1, 0, 8), &[]);
    (0..30).for_each(|_| machine.tick());
    assert_eq!(machine.memory_delays(1), [Some(202), None, None]);
    machine.skip_idle(1000);
    assert_eq!(machine.now(), 202);
    machine.tick();
    assert_eq!(machine.commits().count(), 1);
}

/// The stock arbiter, but for a grant that does not wait for the clock.
struct Eager(Arbiter);

impl Block for Eager {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, inputs: &ArbiterInputs) -> ArbiterOutputs {
        ArbiterOutputs { grant: self.0.next(inputs.request).grant() }
    }

    fn tick(&mut self, inputs: &ArbiterInputs, edge: Edge) -> bool {
        self.0.tick(inputs, edge)
    }
}

#[test]
fn an_arbiter_that_answers_within_the_cycle_saves_one() {
    for sync_stages in [0, 2] {
        let [stock, eager] = [false, true].map(|is_eager| {
            let mut machine = machine(1, |config| config.timing.sync_stages = sync_stages);
            if is_eager {
                machine.replace_arbiter(BUS, Box::new(Eager(Arbiter::default())));
                machine.settle();
            }
            let port = (MasterId::node(0), Side::Data);
            watch(&mut machine, port, (write(1, 0, 8), &data(8)), |machine| {
                assert_eq!(machine.unsettled(), None)
            })
        });
        assert_eq!((eager.status, eager.latency), (Status::Ok, stock.latency - 1), "{sync_stages} stages");
    }
}

/// No registers.
struct Gates<In, Out>(fn(&In) -> Out);

impl<In: Wires, Out: Wires> Block for Gates<In, Out> {
    type In = In;
    type Out = Out;

    fn outputs(&self, inputs: &In) -> Out {
        self.0(inputs)
    }

    fn tick(&mut self, _: &In, _: Edge) -> bool {
        false
    }
}

/// What is reported at reset, and in each of the next cycles.
fn reports(mut machine: Machine) -> Vec<Option<Place>> {
    machine.settle();
    (0..20).map(|_| (machine.unsettled(), machine.tick()).0).collect()
}

#[test]
fn a_loop_over_a_bus_is_reported_unless_synchronisers_break_it() {
    for sync_stages in [0, 2] {
        let mut machine = machine(1, |config| config.timing.sync_stages = sync_stages);
        let contrary = |pins: &Inputs| Outputs {
            master: MasterOutputs { request: !pins.master.grant, ..Default::default() },
            ..Default::default()
        };
        machine.replace_interface(BUS, Box::new(Gates(contrary)));
        machine.replace_arbiter(BUS, Box::new(Eager(Arbiter::default())));
        for report in reports(machine) {
            let is_named = matches!(report, Some(Place::Arbiter(BUS) | Place::Interface(BUS)));
            assert!(if sync_stages == 0 { is_named } else { report.is_none() }, "{report:?}");
        }
    }
}

#[test]
fn a_loop_over_a_link_is_reported_and_the_same_blocks_without_one_settle() {
    let contrary: fn(&Inputs) -> _ =
        |pins| Outputs { tx: (!pins.tx_ready).then(Packet::default), ..Default::default() };
    let steady: fn(&Inputs) -> _ = |_| Outputs { tx: Some(Packet::default()), ..Default::default() };
    for (interface, report) in [(contrary, Some(Place::Interface(BUS))), (steady, None)] {
        let mut machine = machine(2, |config| config.clock_ratio = 2);
        let willing = |pins: &SwitchInputs| SwitchOutputs { in_ready: pins.in_valid, ..Default::default() };
        machine.replace_interface(BUS, Box::new(Gates(interface)));
        machine.replace_switch(Side::Data, machine.config().cube().switch(0), Box::new(Gates(willing)));
        machine.settle();
        assert!(report.is_some() || machine.interface_sockets()[0].pins().0.tx_ready);
        assert_eq!(reports(machine), [report; 20]);
    }
}
