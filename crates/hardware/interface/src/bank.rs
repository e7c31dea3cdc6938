//! Many interfaces, with a schedule for each of their parts.
//!
//! A loop over one part of all the interfaces has far fewer branches to mispredict than a loop
//! over whole interfaces, each of which is busy with something else.

use std::ops::Index;

use multiplus_bus::{Answer, Completions, Master, Slave, Transfer};
use multiplus_message::{Packet, Word};
use multiplus_rtl::{Cycle, Edge, Probe, Replacement, Schedule, Socket, Sockets};

use crate::core::{Core, CoreInputs, Part};
use crate::{Config, Inputs, Outputs};

/// How interfaces are connected. It is a [`Wiring`](multiplus_rtl::Wiring) whose outputs are driven
/// port by port, so that a packet on a link costs the bus nothing.
pub trait InterfaceWiring {
    /// The levels on a core's inputs.
    fn inputs(&self, place: usize) -> CoreInputs;
    /// The levels on the pins of a whole interface.
    fn pins(&self, place: usize) -> Inputs;
    /// Visits the places whose outgoing link takes a packet in this cycle, and offers any that `next` gives.
    fn send(&mut self, next: impl FnMut(usize) -> Option<Packet>);
    /// Visits those that take a packet from their incoming link.
    fn receive(&self, take: impl FnMut(usize, Packet));
    /// Drives the access that a core holds for its master.
    fn drive_access(&mut self, place: usize, access: Option<Word>);
    /// Drives [`Outputs::slave`] and [`Outputs::master`], for a socket.
    fn drive_bus(&mut self, place: usize, outputs: &Outputs);
    /// Drives [`Outputs::completions`].
    fn drive_completions(&mut self, place: usize, lines: Completions);
    /// Drives [`Outputs::tx`].
    fn drive_tx(&mut self, place: usize, packet: Option<Packet>);
    /// Drives [`Outputs::rx_ready`].
    fn drive_rx_ready(&mut self, place: usize, ready: bool);
}

fn drive_socket(socket: &Socket<Inputs, Outputs>, wiring: &mut impl InterfaceWiring) {
    let (place, outputs) = (socket.place(), socket.pins().1);
    wiring.drive_bus(place, outputs);
    wiring.drive_completions(place, outputs.completions);
    wiring.drive_tx(place, outputs.tx);
    wiring.drive_rx_ready(place, outputs.rx_ready);
}

/// The schedules of the parts that read each of the [`CoreInputs`]. Whoever changes one
/// wakes its reader.
#[derive(Debug)]
pub struct Readers<'a> {
    /// Of `response`.
    pub response: &'a mut Schedule,
    /// Of `done_ack`.
    pub done_ack: &'a mut Schedule,
}

/// As constants, these give each part a loop with only its own code in it.
const ACCEPTOR: usize = Part::Acceptor as usize;
const SERVER: usize = Part::Server as usize;
const SERIALISER: usize = Part::Serialiser as usize;
const DESERIALISER: usize = Part::Deserialiser as usize;
const SLOTS: usize = Part::Slots as usize;

/// The [`Core`]s of a machine's interfaces. They are clocked as a [`Bank`](multiplus_rtl::Bank) is.
#[derive(Debug)]
pub struct Interfaces {
    blocks: Vec<Core>,
    /// By [`Part`].
    schedules: [Schedule; Part::ALL.len()],
    eventful: Schedule,
    /// Those whose deserialiser has changed its state at the last edge.
    turned: Vec<u16>,
    /// Whether any has taken a packet at it. A link that is stuck goes on offering them while its network sleeps.
    has_received: bool,
    is_replaced: Vec<bool>,
    sockets: Sockets<Inputs, Outputs>,
}

impl Interfaces {
    /// `count` interfaces at reset.
    pub fn new(count: usize, config: Config) -> Self {
        Self {
            blocks: (0..count).map(|_| Core::new(config)).collect(),
            schedules: Part::ALL.map(|_| Schedule::new(count)),
            eventful: Schedule::new(count),
            turned: Vec::with_capacity(count),
            has_received: false,
            is_replaced: vec![false; count],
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
        self.is_replaced[place] = true;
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
        let [_, response, _, _, done_ack] = &mut self.schedules;
        Readers { response, done_ack }
    }

    /// The first phase of the edge that ends bus cycle `now`.
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        self.tick_part::<SLOTS>(now, wiring);
        self.tick_part::<SERVER>(now, wiring);
        self.tick_link_parts(now, wiring);
    }

    /// The logic behind the slave of an interface, within that phase.
    #[inline(always)]
    pub fn respond(&mut self, place: usize, transfer: Transfer) -> Answer {
        let answer = self.blocks[place].respond(transfer);
        self.schedules[ACCEPTOR].wake_if(place, self.blocks[place].is_commanding());
        answer
    }

    /// The RAM for the bytes of the access that its master makes.
    #[inline(always)]
    pub fn burst(&mut self, place: usize) -> &mut [u8] {
        self.blocks[place].burst()
    }

    /// The first phase, for the sockets.
    pub fn tick_sockets(&mut self, now: Cycle) {
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::at(now)));
    }

    /// The first phase of an edge of the links' clock alone, within bus cycle `now`.
    pub fn tick_links(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        for &place in self.eventful.awake() {
            self.schedules[SLOTS].wake_if(place as usize, self.blocks[place as usize].hold_reply());
        }
        self.tick_link_parts(now, wiring);
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::within(now)));
    }

    /// Most packets are within a message, and only move a shift register. They wake nothing: the links say
    /// where they cross. Only the network reads the next one, so it is offered at once.
    #[inline(always)]
    fn tick_link_parts(&mut self, now: Cycle, wiring: &mut impl InterfaceWiring) {
        let Self { blocks, schedules, is_replaced, .. } = self;
        wiring.send(
            #[inline(always)]
            |place| {
                let next = if is_replaced[place] { None } else { blocks[place].serialiser.shift() };
                next.or_else(|| {
                    schedules[SERIALISER].wake(place);
                    None
                })
            },
        );
        self.tick_part::<SERIALISER>(now, wiring);
        self.tick_part::<DESERIALISER>(now, wiring);
        let Self { blocks, schedules, turned, has_received, is_replaced, .. } = self;
        turned.clear();
        *has_received = false;
        wiring.receive(
            #[inline(always)]
            |place, packet| {
                // The ports beyond the last cluster discard.
                let Some(core) = blocks.get_mut(place) else { return };
                if core.deserialiser.shift(packet) {
                    *has_received = true;
                } else if !is_replaced[place] {
                    *has_received = true;
                    turned.push(place as u16);
                    if core.turn(packet) {
                        schedules[DESERIALISER].note_change(place);
                    }
                }
            },
        );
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
        // Only now is it known what the slaves have answered.
        self.tick_part::<ACCEPTOR>(now, wiring);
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
            if socket.settle(wiring.pins(socket.place())) {
                drive_socket(socket, wiring);
                moved = Some(socket.place());
            }
        }
        moved
    }

    /// Wakes the parts whose alarm is set for `now`.
    #[inline]
    pub fn ring(&mut self, now: Cycle) {
        self.schedules[SLOTS].ring(now);
    }

    /// Has every part ticked at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.schedules.iter_mut().for_each(Schedule::wake_all);
        self.blocks.iter_mut().for_each(Core::wake_all);
        self.sockets.iter_mut().for_each(Socket::wake);
    }

    /// Whether no part is awake.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        !self.has_received && self.schedules.iter().all(Schedule::is_asleep)
    }

    /// The first cycle from `now` on in which any does anything, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        let limit = if self.has_received { now } else { self.sockets.next_event(now, limit) };
        self.schedules.iter().fold(limit, |limit, schedule| schedule.next_event(now, limit))
    }

    /// At least the places whose signals differ from the last cycle's, apart from those in which a packet has
    /// only shifted, or a link's wires have changed.
    pub fn active(&self) -> impl Iterator<Item = usize> {
        let awake = self.schedules.iter().flat_map(Schedule::awake).map(|&place| place as usize);
        awake
            .chain(self.turned.iter().map(|&place| place.into()))
            .chain(self.sockets.iter().map(Socket::place))
    }

    /// At least the places whose [`sending`](Core::sending) state, [`progress`](Core::progress),
    /// [`accepted_reply`](Core::accepted_reply) or [`rx_ready`](Core::rx_ready) differs from the
    /// last link cycle's. Sockets are not among them.
    #[inline]
    pub fn eventful(&self) -> impl Iterator<Item = usize> {
        self.eventful.awake().iter().map(|&place| place as usize)
    }

    /// Gives a waveform the signals of whichever block is in `place`, with those of a core's `slave` and `master`.
    #[inline(always)]
    pub fn probe(
        &self,
        place: usize,
        slave: &Slave,
        master: &Master,
        wiring: &impl InterfaceWiring,
        probe: &mut Probe,
    ) {
        if let Some(socket) = self.sockets.get(place) {
            return socket.probe(probe);
        }
        let pins = wiring.pins(place);
        let slave = |probe: &mut Probe| slave.probe(&pins.slave, probe);
        self.blocks[place].probe(
            (pins.done_ack, pins.tx_ready, pins.rx),
            slave,
            |probe| master.probe(&pins.master, probe),
            probe,
        );
    }
}

#[inline(never)]
fn tick_awake<const PART: usize>(
    schedule: &mut Schedule,
    blocks: &mut [Core],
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
    blocks: &mut [Core],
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
            Part::Server => wiring.drive_access(place, interface.access()),
            Part::Serialiser => wiring.drive_tx(place, interface.tx()),
            Part::Deserialiser if is_eventful => wiring.drive_rx_ready(place, interface.rx_ready()),
            Part::Acceptor | Part::Deserialiser => {}
            Part::Slots => wiring.drive_completions(place, interface.completions()),
        }
        if part == Part::Slots {
            schedules[PART].set_alarm(place, interface.alarm(), now);
        }
    }
}

impl Index<usize> for Interfaces {
    type Output = Core;

    #[inline(always)]
    fn index(&self, place: usize) -> &Core {
        &self.blocks[place]
    }
}
