//! Every state of a slot whose timer fires at any moment, and whose replies come late or never.
//!
//! Every access has the same cluster and size, so only the type and the epoch tell replies apart.

use multiplus_bus::Status;
use multiplus_interface::{Arrival, Command, Slot, SlotInputs, SlotState};
use multiplus_message::{Header, Kind, Tag, Word};
use multiplus_rtl::NEVER;

use crate::rig::{remote_read, remote_write};
use multiplus_rigs::{Model, Rule, Searched, ensure, search};

/// Time stands at 0, except for an edge at which the timer is to fire.
const TIMEOUT: u64 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Client {
    Idle,
    /// On the bus or backing off. A write may have more beats to come.
    Trying(Word),
    /// Off the bus, after Access-via-Network.
    Waiting(Word),
    /// `done_ack` is high.
    Acknowledging,
}

/// A transaction on its way, or the reply to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Flight {
    kind: Kind,
    epoch: bool,
    /// The module's time-outs since it began. With none, it is for the pending access.
    timeouts: u8,
    is_leaving: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct System {
    slot: Slot,
    client: Client,
    /// The acceptor's register, with the word that goes with it.
    command: (Command, Word),
    /// In no order, and so kept sorted.
    flights: Vec<Flight>,
    /// How many time-outs a message may outlive.
    lateness: u8,
}

impl System {
    fn new(lateness: u8) -> Self {
        Self {
            slot: Slot::default(),
            client: Client::Idle,
            command: Default::default(),
            flights: Vec::new(),
            lateness,
        }
    }

    fn is_sending(&self) -> bool {
        self.flights.iter().any(|flight| flight.is_leaving)
    }

    /// What the master and the acceptor's table may do in this cycle.
    fn bus_moves(&self) -> Vec<(Client, Command)> {
        let mut moves = vec![(self.client, Command::None)];
        match (self.client, self.slot.state()) {
            // A handshake takes more than a cycle.
            _ if self.command.0 != Command::None => {}
            (Client::Idle, _) => moves.extend(
                [remote_read(0, 16), remote_write(0, 16)].map(|word| (Client::Trying(word), Command::None)),
            ),
            (Client::Trying(_), SlotState::Done) => moves.push((Client::Idle, Command::Collect)),
            (Client::Trying(_), SlotState::Queued | SlotState::Sent) => {}
            (Client::Trying(_), _) if self.is_sending() => moves.push((self.client, Command::Open)),
            (Client::Trying(word), _) if word.is_read() => moves.push((self.client, Command::Accept)),
            (Client::Trying(word), _) => {
                moves.extend([(self.client, Command::Open), (Client::Waiting(word), Command::Accept)])
            }
            (Client::Waiting(_), _) if self.slot.completion().is_some() => {
                moves.push((Client::Acknowledging, Command::None))
            }
            (Client::Acknowledging, _) if self.slot.completion().is_none() => {
                moves.push((Client::Idle, Command::None))
            }
            _ => {}
        }
        moves
    }

    /// The flights after this cycle, and the one whose reply arrives in it.
    fn network_moves(&self) -> Vec<(Vec<Flight>, Option<Flight>)> {
        let mut moves = vec![(self.flights.clone(), None)];
        for (index, &flight) in self.flights.iter().enumerate() {
            let mut flights = self.flights.clone();
            if flight.is_leaving {
                flights[index].is_leaving = false;
                moves.push((flights, None));
            } else {
                flights.remove(index);
                moves.extend([(flights.clone(), None), (flights, Some(flight))]);
            }
        }
        if self.slot.state() == SlotState::Queued && !self.is_sending() {
            let Tag { kind, epoch, .. } = self.slot.header(0).tag;
            for (mut flights, arriving) in moves.clone() {
                flights.push(Flight { kind, epoch, timeouts: 0, is_leaving: true });
                moves.push((flights, arriving));
            }
        }
        moves
    }

    fn clocked_slot(&self, fires: bool, arriving: Option<Flight>) -> Result<Slot, Rule> {
        let arrival = arriving.map(|Flight { kind, epoch, .. }| {
            let (kind, peer) = (kind.reply(), self.slot.header(0).peer);
            Arrival {
                header: Header { peer, size: kind.size(16), tag: Tag { kind, epoch, module: 0 } },
                status: Status::Ok,
            }
        });
        let ((command, word), done_ack) = (self.command, self.client == Client::Acknowledging);
        let inputs = SlotInputs { command, word, sending: self.is_sending(), arrival, done_ack };
        let next = self.slot.next(if fires { TIMEOUT } else { 0 }, &inputs, TIMEOUT);

        let outcome = next.outcome().filter(|_| self.slot.outcome().is_none());
        let is_answered = arriving.is_some_and(|flight| flight.timeouts == 0);
        ensure(outcome != Some(Status::Ok) || is_answered, "no late reply is accepted")?;
        ensure(!is_answered || outcome == Some(Status::Ok), "a reply in time is accepted")?;
        ensure(!fires || outcome.is_some(), "a timer that fires ends the access")?;
        let flips = next.header(0).tag.epoch != self.slot.header(0).tag.epoch;
        ensure(flips == (outcome == Some(Status::Timeout)), "the epoch flips at time-outs, and only then")?;
        Ok(next)
    }
}

impl Model for System {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        let pending = self.flights.iter().filter(|flight| flight.timeouts == 0).count();
        ensure(pending <= 1, "an access sends one message")?;
        let is_off_the_bus = matches!(self.client, Client::Waiting(_) | Client::Acknowledging);
        ensure(
            self.slot.completion().is_none() || is_off_the_bus,
            "done rises only for a master that waits",
        )?;
        for fires in [false, true].into_iter().filter(|&fires| !fires || self.slot.alarm() != NEVER) {
            for (mut flights, arriving) in self.network_moves() {
                let slot = self.clocked_slot(fires, arriving)?;
                let timed_out = fires && slot.outcome() == Some(Status::Timeout);
                flights.iter_mut().for_each(|flight| flight.timeouts += u8::from(timed_out));
                flights.sort();
                if flights.iter().any(|flight| flight.timeouts > self.lateness) {
                    continue;
                }
                for (client, command) in self.bus_moves() {
                    let word = match (command, self.client) {
                        (Command::Accept, Client::Trying(word)) => word,
                        _ => Word::default(),
                    };
                    next.push(Self {
                        slot,
                        client,
                        command: (command, word),
                        flights: flights.clone(),
                        ..*self
                    });
                }
            }
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        (self.slot.state(), self.client) == (SlotState::Free, Client::Idle) && self.flights.is_empty()
    }
}

#[test]
fn no_late_reply_is_accepted_before_its_modules_next_time_out() {
    assert_eq!(search(System::new(1)), Ok(Searched { states: 475, transitions: 2_127 }));
}

#[test]
fn the_search_finds_that_a_reply_which_outlives_two_time_outs_passes_for_a_new_one() {
    assert_eq!(search(System::new(2)), Err("no late reply is accepted"));
}
