//! The corners of a network interface.

use multiplus_bus::{DMA_MODULE, Status};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::{HEADER_PACKETS, Kind, PREAMBLE_PACKETS, Word};
use multiplus_rtl::{Named, ones};

use super::tally::{Corners, Group, LONG, Survey, streak};
use crate::pins::transfers::{BusTap, LinkTap, Message, Step};

const ASKED: usize = 0;
const MODULE: usize = 1;
const OUTCOME: usize = 2;
const SERVED: usize = 3;
const ANSWER: usize = 4;
const ARRIVAL: usize = 5;
const PARITY: usize = 6;
const TIMING: usize = 7;

const OUTCOMES: [Status; 4] = [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout];
const DIRECTIONS: [&str; 2] = ["written", "read"];

/// Finds the corners of a network interface.
#[derive(Debug, Default)]
pub struct InterfaceCorners {
    slave: BusTap,
    master: BusTap,
    tx: LinkTap,
    rx: LinkTap,
    done: u16,
    /// The strobe that waits for an `ack`: that of the address, or of the data.
    unanswered: [bool; 2],
    stalled: u32,
    gap: u32,
}

fn form(word: Word) -> usize {
    2 * word.bytes().ilog2() as usize + usize::from(word.is_read())
}

fn conclude(status: Status, is_read: bool, corners: &mut Corners) {
    if let Some(outcome) = OUTCOMES.iter().position(|&outcome| outcome == status) {
        corners.reach(OUTCOME, 2 * outcome + usize::from(is_read));
    }
}

fn arrive(message: &Message, corners: &mut Corners) {
    let kind = message.tag().kind;
    corners.reach(ARRIVAL, kind.code().into());
    for index in (0..message.0.len()).filter(|&index| !message.0[index].is_intact()) {
        let field = match index {
            ..HEADER_PACKETS => index,
            _ if !kind.is_transaction() => HEADER_PACKETS + 2,
            _ => HEADER_PACKETS + usize::from(index >= HEADER_PACKETS + PREAMBLE_PACKETS),
        };
        corners.reach(PARITY, field);
    }
    corners.complete();
}

impl Survey<Inputs, Outputs> for InterfaceCorners {
    fn corners() -> Corners {
        let sizes = [1, 2, 4, 8, 16, 32, 64, 128].map(|bytes| format!("{bytes} bytes"));
        let answers = ["Relinquish&Retry", "a bus error", "none to an address", "none to a beat"];
        let fields =
            ["the route", "size 1", "size 2", "the tag", "a preamble", "a write's data", "a reply's data"];
        let timing = [
            "`tx` stalls".into(),
            format!("`tx` stalls for {LONG} cycles"),
            "a gap in a message".into(),
            format!("a gap of {LONG} cycles in a message"),
        ];
        let groups = vec![
            Group::crossed("accesses", &sizes, &DIRECTIONS),
            Group::crossed(
                "masters",
                (0..=DMA_MODULE).map(|module| format!("module {module}")),
                &["writes", "reads"],
            ),
            Group::crossed("outcomes", OUTCOMES.map(Named::name), &["of a write", "of a read"]),
            Group::crossed("served", &sizes, &DIRECTIONS),
            Group::new("slave answers", answers),
            Group::new("arrivals", Kind::ALL.map(Named::name)),
            Group::new("bad parity", fields.map(|field| format!("in {field}"))),
            Group::new("timing", timing),
        ];
        Corners::new(groups, "messages")
    }

    fn sample(&mut self, inputs: &Inputs, outputs: &Outputs, corners: &mut Corners) {
        match self.slave.of_slave((inputs, outputs), false) {
            Some(Step::Addressed(word)) if word.module() <= DMA_MODULE => {
                corners.reach(ASKED, form(word));
                corners.reach(MODULE, 2 * word.module() + usize::from(word.is_read()));
            }
            Some(Step::Answered(transfer, status)) if transfer.word.is_read() => {
                conclude(status, true, corners)
            }
            _ => {}
        }
        let done = outputs.completions.done();
        for module in ones(done & !std::mem::replace(&mut self.done, done)) {
            conclude(outputs.completions.status(module), false, corners);
        }
        match self.master.of_master((inputs, outputs), false) {
            Some(Step::Addressed(word)) => corners.reach(SERVED, form(word)),
            Some(Step::Answered(_, Status::Retry)) => corners.reach(ANSWER, 0),
            Some(Step::Answered(_, Status::BusError)) => corners.reach(ANSWER, 1),
            _ => {}
        }
        for (phase, strobe) in
            [outputs.master.address_strobe, outputs.master.data_strobe].into_iter().enumerate()
        {
            let waited = std::mem::replace(&mut self.unanswered[phase], strobe && !inputs.master.ack);
            corners.reach_if(waited && !strobe && !inputs.master.ack, ANSWER, 2 + phase);
        }

        let stalled = streak(&mut self.stalled, outputs.tx.is_some() && !inputs.tx_ready);
        let gap = streak(&mut self.gap, inputs.rx.is_none() && self.rx.index() > 0);
        for (point, is_reached) in
            [stalled == 1, stalled == LONG, gap == 1, gap == LONG].into_iter().enumerate()
        {
            corners.reach_if(is_reached, TIMING, point);
        }
        if outputs.tx.filter(|_| inputs.tx_ready).and_then(|packet| self.tx.pass(packet)).is_some() {
            corners.complete();
        }
        if let Some(message) = inputs.rx.filter(|_| outputs.rx_ready).and_then(|packet| self.rx.pass(packet))
        {
            arrive(&message, corners);
        }
    }
}
