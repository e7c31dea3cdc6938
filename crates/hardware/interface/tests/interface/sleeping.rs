//! An interface and its slots may sleep.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs};
use multiplus_interface::{Config, Inputs, Interface, InterfaceWiring, Interfaces, Outputs};
use multiplus_message::{Kind, Packet};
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

/// The pins of one interface.
struct Pins(Inputs, Outputs);

impl InterfaceWiring for Pins {
    fn inputs(&self, _: usize) -> Inputs {
        self.0
    }

    fn drive_slave(&mut self, _: usize, lines: &SlaveOutputs) {
        self.1.slave = *lines;
    }

    fn drive_master(&mut self, _: usize, lines: &MasterOutputs) {
        self.1.master = *lines;
    }

    fn drive_completions(&mut self, _: usize, lines: Completions) {
        self.1.completions = lines;
    }

    fn drive_tx(&mut self, _: usize, packet: Option<Packet>) {
        self.1.tx = packet;
    }

    fn drive_rx_ready(&mut self, _: usize, ready: bool) {
        self.1.rx_ready = ready;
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
    let mut pins = Pins(Inputs::default(), awake.outputs(&Inputs::default()));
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
        let events = |at: &Interface| (at.sending().0, at.progress(), at.accepted_reply(), at.rx_ready());
        let old_events = events(&awake);
        awake.wake_all();
        let has_changed = awake.clock(now, &inputs);

        let last = std::mem::replace(&mut pins.0, inputs);
        sleeper.readers().slave.wake_if(0, inputs.slave != SlaveInputs { ad: inputs.slave.ad, ..last.slave });
        sleeper.readers().master.wake_if(0, inputs.master != last.master);
        sleeper.readers().tx_ready.wake_if(0, inputs.tx_ready != last.tx_ready);
        sleeper.readers().rx.wake_if(0, inputs.rx != last.rx);
        sleeper.readers().done_ack.wake_if(0, inputs.done_ack != last.done_ack);
        slept += 5 - sleeper.active().count();
        sleeper.tick(now, &pins);
        sleeper.publish(now + 1, &mut pins);
        sleeper.ring(now + 1);

        let after = registers(&awake);
        assert_eq!((&registers(&sleeper[0]), pins.1), (&after, awake.outputs(&inputs)), "cycle {now}");
        assert_eq!(has_changed, after != before, "cycle {now}");
        assert!(sleeper.eventful().count() == 1 || events(&awake) == old_events, "cycle {now}");
        before = after;
        accepted += usize::from(awake.accepted_reply().is_some());
    }
    (accepted, slept)
}
