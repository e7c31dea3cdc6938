//! One flipped bit, in any packet of any form of message, from a master to a memory and back.

use std::collections::BTreeSet;

use multiplus::{Op, Outcome, Scenario, ScenarioBuilder};

use crate::support::pass;

/// An access by node 0 to cluster 1.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Access {
    Read(usize),
    Write(usize),
    Dma(usize),
    /// A write to a node that is not fitted.
    Refused,
    /// A write whose data are flipped too, to provoke the error reply.
    Damaged,
}

#[derive(Clone, Copy, Debug)]
struct Form {
    access: Access,
    is_reply: bool,
    packets: usize,
}

fn forms() -> Vec<Form> {
    let transaction = |access, data: usize| Form { access, is_reply: false, packets: 12 + data };
    let reply = |access, data: usize| Form { access, is_reply: true, packets: 4 + data };
    let mut forms = vec![transaction(Access::Read(8), 0)];
    forms.extend(
        [Access::Write(1), Access::Dma(1), Access::Refused, Access::Damaged].map(|one| reply(one, 0)),
    );
    for size in (0..8).map(|log| 1 << log) {
        forms.push(transaction(Access::Write(size), size));
        forms.push(transaction(Access::Dma(size), size));
        forms.push(reply(Access::Read(size), size));
    }
    forms
}

impl Form {
    /// The table of `docs/faults.md`.
    fn outcome(self, packet: usize) -> Outcome {
        match (packet, self.access) {
            (0 | 3, _) => Outcome::Timeout,
            (1 | 2, Access::Refused) => Outcome::BusError,
            (1 | 2, Access::Damaged) | (4.., _) => Outcome::ParityError,
            (1 | 2, _) => Outcome::Ok,
        }
    }

    /// Node 0 makes the access, and node 8 then looks whether it was performed.
    fn scenario(self, packet: usize, bit: usize, level: usize) -> ScenarioBuilder {
        let (outcome, timeout) = (self.outcome(packet), 200 + 4 * self.packets as u64);
        let size = match self.access {
            Access::Read(size) | Access::Write(size) | Access::Dma(size) => size,
            Access::Refused | Access::Damaged => 1,
        };
        let (data, zeros): (Vec<u8>, _) = ((1..=size as u8).collect(), vec![0; size]);
        let access = match self.access {
            Access::Read(_) if outcome == Outcome::Ok => Op::read(8, 0, size).expect(&data),
            Access::Read(_) => Op::read(8, 0, size),
            Access::Write(_) | Access::Damaged => Op::write(8, 0, &data),
            Access::Refused => Op::write(9, 0, &data),
            Access::Dma(_) => Op::dma(0, 0, 8, 0, size),
        };
        let is_performed = matches!(self.access, Access::Write(_) | Access::Dma(_))
            && (self.is_reply || outcome == Outcome::Ok);
        let far = match self.access {
            Access::Read(_) => vec![Op::write(8, 0, &data)],
            _ => vec![Op::wait(5000), Op::read(8, 0, size).expect(if is_performed { &data } else { &zeros })],
        };
        let network = if matches!(self.access, Access::Dma(_)) { "instruction" } else { "data" };
        let flip = |level, line, packet, bit| {
            format!(
                "kind='flip'\nnetwork='{network}'\nlevel={level}\nline={line}\npacket={packet}\nbit={bit}"
            )
        };
        let builder = Scenario::machine(2)
            .set("machine.nodes_per_cluster", 1)
            .set("machine.io_per_cluster", 0)
            .set("bus.sync_stages", 1)
            .set("bus.watchdog", 32)
            .set("interface.timeout", timeout)
            .node(0, [Op::write(0, 0, &data), access.status(outcome)])
            .node(8, far)
            .fault(flip(level, level ^ usize::from(self.is_reply), packet, bit));
        if self.access == Access::Damaged { builder.fault(flip(0, 0, 12, 0)) } else { builder }
    }

    fn check(self, packet: usize, bit: usize, level: usize) {
        let run = pass(&self.scenario(packet, bit, level).build().unwrap());
        let messages = run.report.messages().unwrap();
        let (outvoted, dropped) = (u64::from(matches!(packet, 1 | 2)), u64::from(matches!(packet, 0 | 3)));
        let sent = if self.is_reply { 2 } else { 2 - dropped };
        assert_eq!(
            (run.accounts()[0], [messages.sent, messages.outvoted, messages.damaged, messages.unmatched]),
            ([1, outvoted, 1 - outvoted, 0], [sent, outvoted, dropped, 0]),
            "{self:?}, packet {packet}, bit {bit}, level {level}"
        );
    }
}

#[test]
fn the_forms_have_all_16_lengths() {
    let lengths: BTreeSet<u8> = forms().iter().map(|form| form.packets as u8).collect();
    assert_eq!(lengths, multiplus_message::LENGTHS.into());
}

#[test]
fn every_single_flip_of_every_form_has_its_outcome_and_its_account() {
    for form in forms() {
        for (packet, bit) in (0..form.packets).flat_map(|packet| (0..9).map(move |bit| (packet, bit))) {
            form.check(packet, bit, (packet + bit + form.packets) % 2);
        }
    }
}
