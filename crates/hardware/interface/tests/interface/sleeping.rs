//! An interface and its slots may sleep.

use multiplus_bus::{Completions, Master, MasterInputs, Slave, SlaveInputs, WaitStates};
use multiplus_interface::{
    Config, Core, CoreInputs, Inputs, Interface, InterfaceWiring, Interfaces, Outputs,
};
use multiplus_message::{Kind, Packet, Word};
use multiplus_rigs::{Choices, check, choices, values};
use multiplus_rtl::Block;

use crate::rig::*;
use crate::serving::{local_write, transaction};

/// Control lines that keep to no protocol, so that any two events can fall in one cycle.
fn random_inputs(choices: &mut Choices) -> Inputs {
    let accesses = [remote_read, remote_write];
    let word = choices.pick(&accesses)(choices.below(2), 1);
    let [address_strobe, data_strobe, grant, ack, tx_ready] = [(); 5].map(|()| choices.one_in(2));
    Inputs {
        slave: SlaveInputs { address_strobe, data_strobe, ad: word.0 },
        master: MasterInputs { grant, ack, ..Default::default() },
        done_ack: choices.pick(&[0, 0, 1, 2]),
        tx_ready,
        rx: None,
    }
}

/// The pins of one interface, and the master and slave that a machine keeps in its buses.
#[derive(Default)]
struct Pins {
    inputs: Inputs,
    outputs: Outputs,
    access: Option<Word>,
    master: Master,
    slave: Slave,
}

impl InterfaceWiring for Pins {
    fn inputs(&self, _: usize) -> CoreInputs {
        CoreInputs { response: self.master.response(), done_ack: self.inputs.done_ack }
    }

    fn pins(&self, _: usize) -> Inputs {
        self.inputs
    }

    fn send(&mut self, mut next: impl FnMut(usize) -> Option<Packet>) {
        if self.inputs.tx_ready && self.outputs.tx.is_some() {
            self.outputs.tx = next(0).or(self.outputs.tx);
        }
    }

    fn receive(&self, mut take: impl FnMut(usize, Packet)) {
        self.inputs.rx.into_iter().filter(|_| self.outputs.rx_ready).for_each(|packet| take(0, packet));
    }

    fn drive_access(&mut self, _: usize, access: Option<Word>) {
        self.access = access;
    }

    fn drive_bus(&mut self, _: usize, _: &Outputs) {
        unreachable!("none is replaced");
    }

    fn drive_completions(&mut self, _: usize, lines: Completions) {
        self.outputs.completions = lines;
    }

    fn drive_tx(&mut self, _: usize, packet: Option<Packet>) {
        self.outputs.tx = packet;
    }

    fn drive_rx_ready(&mut self, _: usize, ready: bool) {
        self.outputs.rx_ready = ready;
    }
}

/// The bank also ticks the parts in another order than `clock` does, which must not matter.
#[test]
fn sleeping_parts_equal_awake_ones_and_clock_tells_whether_a_register_changed() {
    for sync_stages in [2, 0] {
        let (accepted, slept) = check(choices(), |choices| check_against_awake(sync_stages, choices));
        assert!(
            accepted > 20 && slept > 3000,
            "{accepted} replies were accepted, and parts slept {slept} times"
        );
    }
}

/// Returns how many replies were accepted, and how often a part slept.
fn check_against_awake(sync_stages: usize, mut choices: Choices) -> (usize, usize) {
    let (mut config, mut incoming, mut accepted) = (Config::new(6), Vec::new(), 0);
    (config.timeout, config.receive_slots, config.timing.sync_stages) = (60, 1, sync_stages);
    let (mut sleeper, mut awake) = (Interfaces::new(1, config), Interface::new(config));
    let registers = |interface: &Interface| values(|probe| interface.probe(&Inputs::default(), probe));
    let mut pins = Pins { outputs: awake.outputs(&Inputs::default()), ..Pins::default() };
    let (mut before, mut slept) = (registers(&awake), 0);
    for now in 0..5000 {
        if incoming.is_empty() {
            incoming = match choices.one_in(20) {
                true => transaction(Kind::Write, local_write(0, 1)),
                false => from(PEER, Kind::Refused, choices.pick(&[0, 1]), choices.below(2), &[]),
            };
        }
        let inputs =
            Inputs { rx: choices.one_in(2).then(|| incoming.remove(0)), ..random_inputs(&mut choices) };
        let events = |at: &Core| (at.sending().0, at.progress(), at.accepted_reply(), at.rx_ready());
        let old_events = events(&awake.core);
        awake.core.wake_all();
        let has_changed = awake.clock(now, &inputs);

        let last = std::mem::replace(&mut pins.inputs, inputs);
        sleeper.readers().response.wake_if(0, pins.master.response().done);
        sleeper.readers().done_ack.wake_if(0, inputs.done_ack != last.done_ack);
        slept += 5_usize.saturating_sub(sleeper.active().count());
        sleeper.tick(now, &mut pins);
        pins.master = pins.master.next(now, pins.access, &inputs.master, sleeper.burst(0), &config.timing);
        pins.slave = pins
            .slave
            .next(now, &inputs.slave, WaitStates::None, &config.timing, |beat| sleeper.respond(0, beat));
        (pins.outputs.master, pins.outputs.slave) = (pins.master.outputs(), pins.slave.outputs());
        sleeper.publish(now + 1, &mut pins);
        sleeper.ring(now + 1);

        let after = registers(&awake);
        let shown = values(|probe| sleeper.probe(0, &pins.slave, &pins.master, &Pins::default(), probe));
        assert_eq!((&shown, pins.outputs), (&after, awake.outputs(&inputs)), "cycle {now}");
        assert_eq!(has_changed, after != before, "cycle {now}");
        assert!(sleeper.eventful().count() == 1 || events(&awake.core) == old_events, "cycle {now}");
        before = after;
        accepted += usize::from(awake.core.accepted_reply().is_some());
    }
    (accepted, slept)
}
