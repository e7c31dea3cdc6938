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

/// Which of an interface's [`Inputs`] has changed. Each is read by one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stirring {
    /// A strobe.
    Slave = Part::Acceptor as isize,
    /// Its grant, or `ack`.
    Master = Part::Server as isize,
    /// `tx_ready`.
    TxReady = Part::Serialiser as isize,
    /// `rx`.
    Rx = Part::Deserialiser as isize,
    /// A `done_ack`.
    DoneAck = Part::Slots as isize,
}

/// Runs `$work` for each part, as a constant, so that each has a loop with only its own code in it.
macro_rules! for_parts {
    ($part:ident in [$($name:ident),+] $work:block) => {$({
        const $part: Part = Part::$name;
        $work
    })+};
}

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

    /// Wakes the part that reads an input, if that `has_changed`.
    #[inline(always)]
    pub fn wake_if(&mut self, place: usize, input: Stirring, has_changed: bool) {
        self.schedules[input as usize].wake_if(place, has_changed);
    }

    /// The first phase of the edge that ends bus cycle `now`.
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        for_parts!(PART in [Acceptor, Server, Slots] {
            self.schedules[PART as usize]
                .tick(&mut self.blocks, |place, interface| interface.tick_part(PART, now, &wiring.inputs(place)));
        });
        self.tick_link_parts(now, wiring);
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::at(now)));
    }

    /// The first phase of an edge of the links' clock alone, within bus cycle `now`.
    pub fn tick_links(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        for &place in self.eventful.awake() {
            let is_held = self.blocks[place as usize].hold_reply();
            self.schedules[Part::Slots as usize].wake_if(place as usize, is_held);
        }
        self.tick_link_parts(now, wiring);
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::within(now)));
    }

    #[inline(always)]
    fn tick_link_parts(&mut self, now: Cycle, wiring: &impl InterfaceWiring) {
        for_parts!(PART in [Serialiser, Deserialiser] {
            self.schedules[PART as usize]
                .tick(&mut self.blocks, |place, interface| interface.tick_part(PART, now, &wiring.inputs(place)));
        });
    }

    /// The second phase, at the start of bus cycle `now`.
    #[inline(always)]
    pub fn publish(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        self.publish_links(now, wiring);
        self.publish_part::<{ Part::Acceptor as usize }>(now, |place, interface, _| {
            wiring.drive_slave(place, &interface.slave_outputs());
        });
        self.publish_part::<{ Part::Slots as usize }>(now, |place, interface, _| {
            wiring.drive_completions(place, interface.completions());
        });
        self.publish_part::<{ Part::Server as usize }>(now, |place, interface, _| {
            wiring.drive_master(place, &interface.master_outputs());
        });
        self.ring(now);
    }

    /// The second phase of [`tick_links`](Self::tick_links).
    #[inline(always)]
    pub fn publish_links(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        self.eventful.evaluate(|_| false);
        self.publish_part::<{ Part::Serialiser as usize }>(now, |place, interface, _| {
            wiring.drive_tx(place, interface.tx());
        });
        self.publish_part::<{ Part::Deserialiser as usize }>(now, |place, interface, is_eventful| {
            if is_eventful {
                wiring.drive_rx_ready(place, interface.rx_ready());
            }
        });
    }

    /// `drive` puts a changed part's outputs on the wires, and is told whether it is eventful.
    #[inline(always)]
    fn publish_part<const PART: usize>(
        &mut self,
        now: Cycle,
        mut drive: impl FnMut(usize, &Interface, bool),
    ) {
        let (Self { blocks, schedules, eventful, .. }, part) = (self, Part::ALL[PART]);
        let (before, rest) = schedules.split_at_mut(PART);
        let Some((own, after)) = rest.split_first_mut() else { return };
        own.publish(now, |place| {
            let is_eventful =
                blocks[place].publish(part, |other, is_woken| match (other as usize).checked_sub(PART + 1) {
                    Some(later) => after[later].wake_if(place, is_woken),
                    None => before[other as usize].wake_if(place, is_woken),
                });
            if is_eventful {
                eventful.wake(place);
            }
            drive(place, &blocks[place], is_eventful);
            blocks[place].alarm_of(part)
        });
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
        self.schedules[Part::Server as usize].ring(now);
        self.schedules[Part::Slots as usize].ring(now);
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

impl Index<usize> for Interfaces {
    type Output = Interface;

    #[inline(always)]
    fn index(&self, place: usize) -> &Interface {
        &self.blocks[place]
    }
}
