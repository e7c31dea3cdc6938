//! Many interfaces, with a schedule for each of their parts.
//!
//! A loop over one part of all the interfaces has far fewer branches to mispredict than a loop
//! over whole interfaces, each of which is busy with something else.

use std::ops::Index;

use multiplus_bus::{Completions, MasterOutputs, SlaveOutputs};
use multiplus_message::Packet;
use multiplus_rtl::{Block, Cycle, Edge, Probe, Replacement, Schedule, Socket, Sockets};

use crate::interface::Part;
use crate::{Config, Inputs, Interface, Outputs};

/// How interfaces are connected. It is a [`Wiring`](multiplus_rtl::Wiring) whose outputs are driven
/// port by port, so that a packet on a link costs the bus nothing.
pub trait InterfaceWiring {
    /// The levels on an interface's inputs.
    fn inputs(&self, place: usize) -> Inputs;
    /// Drives [`Outputs::slave`].
    fn drive_slave(&mut self, place: usize, lines: &SlaveOutputs);
    /// Drives [`Outputs::master`].
    fn drive_master(&mut self, place: usize, lines: &MasterOutputs);
    /// Drives [`Outputs::completions`].
    fn drive_completions(&mut self, place: usize, lines: Completions);
    /// Drives [`Outputs::tx`].
    fn drive_tx(&mut self, place: usize, packet: Option<Packet>);
    /// Drives [`Outputs::rx_ready`].
    fn drive_rx_ready(&mut self, place: usize, ready: bool);
}

fn drive_socket(socket: &Socket<Inputs, Outputs>, wiring: &mut impl InterfaceWiring) {
    let (place, Outputs { slave, master, completions, tx, rx_ready }) = (socket.place(), socket.pins().1);
    wiring.drive_slave(place, slave);
    wiring.drive_master(place, master);
    wiring.drive_completions(place, *completions);
    wiring.drive_tx(place, *tx);
    wiring.drive_rx_ready(place, *rx_ready);
}

/// The schedules of the parts that read each of the interfaces' [`Inputs`]. Whoever changes one
/// wakes its reader.
#[derive(Debug)]
pub struct Readers<'a> {
    /// Of the strobes.
    pub slave: &'a mut Schedule,
    /// Of its grant and `ack`.
    pub master: &'a mut Schedule,
    /// Of `tx_ready`.
    pub tx_ready: &'a mut Schedule,
    /// Of `rx`.
    pub rx: &'a mut Schedule,
    /// Of `done_ack`.
    pub done_ack: &'a mut Schedule,
}

/// As constants, these give each part a loop with only its own code in it.
const ACCEPTOR: usize = Part::Acceptor as usize;
const SERVER: usize = Part::Server as usize;
const SERIALISER: usize = Part::Serialiser as usize;
const DESERIALISER: usize = Part::Deserialiser as usize;
const SLOTS: usize = Part::Slots as usize;

/// The interfaces of a machine. They are clocked as a [`Bank`](multiplus_rtl::Bank) is.
#[derive(Debug)]
pub struct Interfaces {
    blocks: Vec<Interface>,
    /// By [`Part`].
    schedules: [Schedule; Part::ALL.len()],
    eventful: Schedule,
    sockets: Sockets<Inputs, Outputs>,
}

impl Interfaces {
    /// `count` interfaces at reset.
    pub fn new(count: usize, config: Config) -> Self {
        Self {
            blocks: (0..count).map(|_| Interface::new(config)).collect(),
            schedules: Part::ALL.map(|_| Schedule::new(count)),
            eventful: Schedule::new(count),
            sockets: Sockets::default(),
        }
    }

    /// Gives a place to another block. The one that was there stays at reset, and is never woken.
    pub fn replace(
        &mut self,
        place: usize,
        block: Replacement<Inputs, Outputs>,
        wiring: &mut impl InterfaceWiring,
    ) {
        self.schedules.iter_mut().for_each(|schedule| schedule.remove(place));
        self.eventful.remove(place);
        drive_socket(self.sockets.fit(place, block), wiring);
    }

    /// The places that have been given to other blocks.
    #[inline]
    pub fn sockets(&self) -> &Sockets<Inputs, Outputs> {
        &self.sockets
    }

    /// The parts that read each input.
    #[inline(always)]
    pub fn readers(&mut self) -> Readers<'_> {
        let [slave, master, tx_ready, rx, done_ack] = &mut self.schedules;
        Readers { slave, master, tx_ready, rx, done_ack }
    }

    /// The first phase of the edge that ends bus cycle `now`.
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        self.tick_part::<SLOTS>(now, wiring);
        self.tick_part::<ACCEPTOR>(now, wiring);
        self.tick_part::<SERVER>(now, wiring);
        self.tick_part::<SERIALISER>(now, wiring);
        self.tick_part::<DESERIALISER>(now, wiring);
    }

    /// The same, for the sockets.
    pub fn tick_sockets(&mut self, now: Cycle) {
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::at(now)));
    }

    /// The first phase of an edge of the links' clock alone, within bus cycle `now`.
    pub fn tick_links(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        for &place in self.eventful.awake() {
            self.schedules[SLOTS].wake_if(place as usize, self.blocks[place as usize].hold_reply());
        }
        self.tick_part::<SERIALISER>(now, wiring);
        self.tick_part::<DESERIALISER>(now, wiring);
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::within(now)));
    }

    #[inline(always)]
    fn tick_part<const PART: usize>(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        if !self.schedules[PART].is_asleep() {
            tick_awake::<PART>(&mut self.schedules[PART], &mut self.blocks, now, wiring);
        }
    }

    /// The second phase, at the start of bus cycle `now`.
    #[inline(always)]
    pub fn publish(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        self.publish_links(now, wiring);
        self.publish_part::<ACCEPTOR>(now, wiring);
        self.publish_part::<SLOTS>(now, wiring);
        self.publish_part::<SERVER>(now, wiring);
    }

    /// The second phase of [`tick_links`](Self::tick_links).
    #[inline(always)]
    pub fn publish_links(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        self.eventful.evaluate(|_| false);
        self.publish_part::<SERIALISER>(now, wiring);
        self.publish_part::<DESERIALISER>(now, wiring);
    }

    #[inline(always)]
    fn publish_part<const PART: usize>(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        if self.schedules[PART].has_changed() {
            publish_changed::<PART>(&mut self.schedules, &mut self.eventful, &mut self.blocks, now, wiring);
        }
    }

    /// Lets each socket answer its inputs. Returns the place of one whose outputs changed, if any did.
    pub fn settle(&mut self, wiring: &mut impl InterfaceWiring) -> Option<usize> {
        let mut moved = None;
        for socket in self.sockets.iter_mut() {
            if socket.settle(wiring.inputs(socket.place())) {
                drive_socket(socket, wiring);
                moved = Some(socket.place());
            }
        }
        moved
    }

    /// Wakes the parts whose alarm is set for `now`.
    #[inline]
    pub fn ring(&mut self, now: Cycle) {
        self.schedules[SERVER].ring(now);
        self.schedules[SLOTS].ring(now);
    }

    /// Has every part ticked at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.schedules.iter_mut().for_each(Schedule::wake_all);
        self.blocks.iter_mut().for_each(Interface::wake_all);
        self.sockets.iter_mut().for_each(Socket::wake);
    }

    /// Whether no part is awake.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.schedules.iter().all(Schedule::is_asleep)
    }

    /// The first cycle from `now` on in which any does anything, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        let limit = self.sockets.next_event(now, limit);
        self.schedules.iter().fold(limit, |limit, schedule| schedule.next_event(now, limit))
    }

    /// At least the places whose signals differ from the last cycle's.
    pub fn active(&self) -> impl Iterator<Item = usize> {
        let awake = self.schedules.iter().flat_map(Schedule::awake).map(|&place| place as usize);
        awake.chain(self.sockets.iter().map(Socket::place))
    }

    /// At least the places whose [`sending`](Interface::sending) state, [`progress`](Interface::progress),
    /// [`accepted_reply`](Interface::accepted_reply) or [`rx_ready`](Interface::rx_ready) differs from the
    /// last link cycle's. Sockets are not among them.
    #[inline]
    pub fn eventful(&self) -> impl Iterator<Item = usize> {
        self.eventful.awake().iter().map(|&place| place as usize)
    }

    /// Gives a waveform the signals of whichever block is in `place`.
    pub fn probe(&self, place: usize, wiring: &impl InterfaceWiring, probe: &mut Probe) {
        match self.sockets.get(place) {
            Some(socket) => socket.probe(probe),
            None => self.blocks[place].probe(&wiring.inputs(place), probe),
        }
    }
}

#[inline(never)]
fn tick_awake<const PART: usize>(
    schedule: &mut Schedule,
    blocks: &mut [Interface],
    now: Cycle,
    wiring: &impl InterfaceWiring,
) {
    schedule
        .tick(blocks, |place, interface| interface.tick_part(Part::ALL[PART], now, &wiring.inputs(place)));
}

#[inline(never)]
fn publish_changed<const PART: usize>(
    schedules: &mut [Schedule; Part::ALL.len()],
    eventful: &mut Schedule,
    blocks: &mut [Interface],
    now: Cycle,
    wiring: &mut impl InterfaceWiring,
) {
    for position in 0..schedules[PART].changed().len() {
        let place = schedules[PART].changed()[position] as usize;
        let (interface, part) = (&mut blocks[place], Part::ALL[PART]);
        let is_eventful =
            interface.publish(part, |other, is_woken| schedules[other as usize].wake_if(place, is_woken));
        if is_eventful {
            eventful.wake(place);
        }
        match part {
            Part::Acceptor => wiring.drive_slave(place, &interface.slave_outputs()),
            Part::Server => wiring.drive_master(place, &interface.master_outputs()),
            Part::Serialiser => wiring.drive_tx(place, interface.tx()),
            Part::Deserialiser if is_eventful => wiring.drive_rx_ready(place, interface.rx_ready()),
            Part::Deserialiser => {}
            Part::Slots => wiring.drive_completions(place, interface.completions()),
        }
        if matches!(part, Part::Server | Part::Slots) {
            schedules[PART].set_alarm(place, interface.alarm_of(part), now);
        }
    }
}

impl Index<usize> for Interfaces {
    type Output = Interface;

    #[inline(always)]
    fn index(&self, place: usize) -> &Interface {
        &self.blocks[place]
    }
}
