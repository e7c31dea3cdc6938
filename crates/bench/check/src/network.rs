//! Both ends of a network: what goes in must come out.

use multiplus_fabric::{Fabric, PortBits, PortValues};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, NEVER};

use crate::flights::Flights;
use crate::frames::{Frame, Frames};
use crate::links::{LinkWatch, Shape, Tracker};
use crate::pins::{Judge, SwitchWatch, Watch};
use crate::variants::VariantWatch;
use crate::{Checked, Fate, MessageId, Names, Violation, require, violation};

#[derive(Clone, Copy, Debug)]
struct Flight<T> {
    serial: u32,
    frame: Frame,
    injected: Cycle,
    origin: T,
}

#[inline]
fn key(source: usize, within: u32) -> u64 {
    u64::from(within) << 16 | source as u64
}

/// A message whose last packet has left the network.
#[derive(Clone, Copy, Debug)]
pub struct Arrival<T> {
    /// Which it is.
    pub id: MessageId,
    /// The port that took it.
    pub port: usize,
    /// The cycle in which its first packet entered.
    pub injected: Cycle,
    /// What became of it.
    pub fate: Fate,
    /// Whether it has bad parity in its route, tag or body.
    pub shows_damage: bool,
    /// The note that it was announced with.
    pub origin: T,
}

/// A message that is under way.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a, T> {
    /// Which it is.
    pub id: MessageId,
    /// The note that its source announced.
    pub origin: &'a T,
    /// The destination and the tag that it was sent with, once it has wholly entered.
    pub sent: Option<(usize, u8)>,
}

#[derive(Clone, Debug, Default)]
struct Port<T> {
    /// The cycle in which the first packet of its latest message entered.
    injected: Cycle,
    /// How many messages have entered.
    serial: u32,
    /// What the testbench knows of the message that is entering.
    origin: T,
}

/// How closely a network is watched. Each level has all that the one before it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// What enters and what leaves.
    Ends,
    /// The rules of every link.
    Links,
    /// Which message each packet belongs to, so that a damaged one can be followed.
    Packets,
}

/// Follows each message through a network, with a note `T` of what it is for.
#[derive(Debug)]
pub struct NetworkWatch<T> {
    /// The names of its blocks.
    pub names: Names,
    ports: Vec<Port<T>>,
    /// By source, and by serial number if packets are followed, else by destination.
    flights: Flights<Flight<T>>,
    /// The messages that enter and that leave, by group.
    frames: Vec<[Frames; 2]>,
    /// The monitor of every link, if they are watched.
    pub links: Option<LinkWatch>,
    /// What follows each packet, if they are followed.
    pub tracker: Option<Tracker>,
    /// The monitor of each of the fabric's sockets, in their order.
    switches: Vec<SwitchWatch>,
    /// Those of all other switches, if links are watched and the switches are not the paper's.
    variants: Option<VariantWatch>,
    /// Messages that have been announced and have not arrived.
    pub outstanding: usize,
    /// The messages whose last packet is taken in this cycle. The last may be the subject of a violation.
    pub arrivals: Vec<Arrival<T>>,
}

impl<T: Copy + Default> NetworkWatch<T> {
    /// For a fabric at reset, with the monitor of each of its [sockets](Fabric::sockets), in their order.
    pub fn new(fabric: &Fabric, names: Names, closeness: Closeness, switches: Vec<SwitchWatch>) -> Self {
        let is_tracked = closeness == Closeness::Packets;
        Self {
            names,
            ports: vec![Port::default(); names.cube.ports()],
            links: (closeness > Closeness::Ends)
                .then(|| LinkWatch::new(fabric, Shape::of(fabric, !is_tracked), names)),
            tracker: is_tracked.then(|| Tracker::new(fabric, names)),
            switches,
            variants: fabric
                .variant()
                .filter(|_| closeness > Closeness::Ends)
                .map(|_| VariantWatch::new(fabric, names)),
            outstanding: 0,
            flights: Flights::new(16 * names.cube.ports().max(32)),
            frames: vec![[Frames::new(false), Frames::new(is_tracked)]; names.cube.ports().div_ceil(128)],
            arrivals: Vec::new(),
        }
    }

    /// Notes what the message that a source begins to offer is for.
    #[inline]
    pub fn announce(&mut self, port: usize, origin: T) {
        self.ports[port].origin = origin;
        self.outstanding += 1;
    }

    /// The message that a source is sending or will send next, and the note last announced for it.
    pub fn entering(&self, port: usize) -> (MessageId, &T) {
        (MessageId { source: port as u16, serial: self.ports[port].serial }, &self.ports[port].origin)
    }

    /// The note of a message that is under way, if packets are followed.
    pub fn origin_of(&self, id: MessageId) -> Option<&T> {
        let (entering, origin) = self.entering(id.source.into());
        let flight = || self.flights.queue(key(id.source.into(), id.serial)).next();
        if entering == id { Some(origin) } else { flight().map(|flight| &flight.origin) }
    }

    /// The message whose first packet is on a `link` in this cycle. Unless packets are followed, it is the
    /// one between these `ends` that comes `after` a serial number.
    pub fn sighting(
        &self,
        link: Link,
        [from, to]: [usize; 2],
        after: Option<u32>,
    ) -> Option<Sighting<'_, T>> {
        let (source, flight) = match &self.tracker {
            Some(tracker) => {
                let (MessageId { source, serial }, _) = tracker.shown(link)?;
                (source.into(), self.flights.queue(key(source.into(), serial)).next())
            }
            None => (from, self.flights.queue(key(from, to as u32)).find(|own| Some(own.serial) > after)),
        };
        let (entering, origin) = self.entering(source);
        Some(flight.map_or(Sighting { id: entering, origin, sent: None }, |flight| Sighting {
            id: MessageId { serial: flight.serial, ..entering },
            origin: &flight.origin,
            sent: Some((flight.frame.destination(), flight.frame.tag.byte())),
        }))
    }

    /// The notes of the messages that have wholly entered and not arrived.
    pub fn in_flight(&self) -> impl Iterator<Item = &T> {
        self.flights.iter().map(|(_, flight)| &flight.origin)
    }

    /// The judges of the switches that have been replaced.
    pub fn judges(&self) -> impl Iterator<Item = &Judge> {
        self.switches.iter().map(Watch::judge)
    }

    /// A cycle that it must see, though nothing moves until then.
    #[inline]
    pub fn deadline(&self) -> Cycle {
        let others = self.variants.as_ref().map_or(NEVER, |variants| variants.deadline);
        self.switches.iter().map(Watch::deadline).fold(others, Cycle::min)
    }

    #[inline(never)]
    fn observe_sockets(&mut self, fabric: &Fabric, now: Cycle) -> Checked {
        self.tracker.iter_mut().for_each(|tracker| tracker.suspect = None);
        if let Some(switch) = fabric.unsettled() {
            return Err(violation!(NoLoop, self.names.switch(switch), "its outputs never come to rest"));
        }
        let mut watched = self.switches.iter_mut().zip(fabric.sockets().iter());
        watched.try_for_each(|(watch, socket)| watch.observe(now, socket.pins().0, socket.pins().1))
    }

    #[inline(never)]
    fn observe_links(&mut self, fabric: &Fabric, now: Cycle) -> Checked {
        self.tracker.iter_mut().try_for_each(|tracker| tracker.look(fabric))?;
        self.variants.iter_mut().try_for_each(|variants| variants.observe(fabric, now))?;
        let breach = self.links.as_mut().and_then(|links| links.observe(fabric));
        match (breach, &mut self.tracker) {
            (None, tracker) => tracker.iter_mut().try_for_each(|tracker| tracker.advance(fabric)),
            (Some((violation, link)), tracker) => {
                tracker
                    .iter_mut()
                    .for_each(|tracker| tracker.suspect = tracker.offered(link).map(|(id, _)| id));
                Err(violation)
            }
        }
    }

    /// Checks one cycle of the network.
    #[inline(always)]
    pub fn observe(&mut self, fabric: &Fabric, now: Cycle) -> Checked {
        self.observe_with(fabric, now, |group| fabric.leaving(group))
    }

    /// The same, where `leaving` stands in for [`Fabric::leaving`], so that a test can tamper with it.
    #[inline(always)]
    pub fn observe_with<'a>(
        &mut self,
        fabric: &Fabric,
        now: Cycle,
        leaving: impl Fn(usize) -> (PortBits, &'a PortValues),
    ) -> Checked {
        self.arrivals.clear();
        if !self.switches.is_empty() {
            self.observe_sockets(fabric, now)?;
        }
        if self.links.is_some() {
            self.observe_links(fabric, now)?;
        }
        for group in 0..self.frames.len() {
            let (taken, packets) = fabric.entering(group);
            let (first, last) = self.frames[group][0].take(taken, packets, fabric.vectors());
            if (first | last).any() {
                self.enter(fabric, group, [first, last], now);
            }
        }
        for group in 0..self.frames.len() {
            let (taken, packets) = leaving(group);
            let (_, last) = self.frames[group][1].take(taken, packets, fabric.vectors());
            if last.any() {
                self.leave(fabric, group, last)?;
            }
        }
        Ok(())
    }

    /// Notes the sources of a group whose messages' `first` and `last` packets enter.
    #[inline(never)]
    fn enter(&mut self, fabric: &Fabric, group: usize, [first, last]: [PortBits; 2], now: Cycle) {
        let (ports, frames) = (&mut self.ports[..], &mut self.frames[group][0]);
        first.lanes().for_each(|lane| ports[fabric.source_at(group, lane)].injected = now);
        for lane in last.lanes() {
            let (source, frame) = (fabric.source_at(group, lane), frames.end(lane));
            let Port { injected, serial, origin } = &mut ports[source];
            let key = key(source, if self.tracker.is_some() { *serial } else { frame.destination() as u32 });
            self.flights.push(key, Flight { serial: *serial, frame, injected: *injected, origin: *origin });
            *serial = serial.wrapping_add(1);
        }
    }

    /// Checks the messages whose `last` packets the sinks of a group take.
    #[inline(never)]
    fn leave(&mut self, fabric: &Fabric, group: usize, last: PortBits) -> Checked {
        let frames = &mut self.frames[group][1];
        for lane in last.lanes() {
            let (port, seen) = (fabric.sink_at(group, lane), frames.end(lane));
            let followed = self.tracker.as_mut().map(|tracker| tracker.delivered(port));
            let claimed_source = self.names.cube.source_of(seen.route);
            let source = followed.map_or(claimed_source, |id| id.source.into());
            let key = key(source, followed.map_or(port as u32, |id| id.serial));
            let Some(&Flight { serial, frame: sent, injected, origin }) = self.flights.pop(key) else {
                return Err(self.never_sent(source, port));
            };

            let header_shows = !seen.route.is_intact() || !seen.tag.is_intact();
            let header_is_true =
                claimed_source == source && sent.destination() == port && seen.tag == sent.tag;
            let shows = followed.is_some() && (header_shows || header_is_true && seen.damaged);
            let is_changed = !shows && (header_shows || !header_is_true || !seen.is_like(&sent));
            let fate = match () {
                () if sent.destination() != port => Fate::Misrouted,
                () if shows => Fate::Damaged,
                () if is_changed => Fate::Corrupted,
                () => Fate::Ok,
            };
            let id = MessageId { source: source as u16, serial };
            self.arrivals.push(Arrival { id, port, injected, fate, shows_damage: shows, origin });
            if is_changed {
                return Err(self.changed([source, sent.destination()], injected, port, seen).on_way(
                    self.names.side(),
                    [source, port],
                    injected,
                ));
            }
            self.outstanding -= 1;
        }
        Ok(())
    }

    #[cold]
    fn never_sent(&self, source: usize, port: usize) -> Box<Violation> {
        let block = self.names.receiver(self.names.cube.exit(port));
        violation!(DeliveredOnce, block, "port {port} gets a message that port {source} has not sent it")
            .on_way(self.names.side(), [source, port], NEVER)
    }

    /// What is wrong when `port` has `seen` something else than the message that was due.
    #[cold]
    fn changed(&self, [source, to]: [usize; 2], injected: Cycle, port: usize, seen: Frame) -> Box<Violation> {
        let (block, pair) = (self.names.receiver(self.names.cube.exit(port)), key(source, port as u32));
        let is_later = |(other, later): (u64, &Flight<T>)| other == pair && seen.is_like(&later.frame);
        if self.tracker.is_none() && self.flights.iter().any(is_later) {
            return violation!(
                PairOrder,
                block,
                "a message from port {source} overtakes an earlier one to port {port}"
            );
        }
        let unseen = if self.tracker.is_some() { ", and parity does not show it" } else { "" };
        violation!(
            MessageIntact,
            block,
            "the message from port {source} to port {to} that entered in cycle {injected} arrives changed{unseen}"
        )
    }

    /// The message that a violation is about, if packets are followed.
    pub fn suspect(&self) -> Option<MessageId> {
        self.tracker.as_ref()?.suspect
    }

    /// That message's note, also if it has just arrived.
    pub fn suspect_origin(&self) -> Option<&T> {
        let id = self.suspect()?;
        let arrived = self.arrivals.iter().find(|arrival| arrival.id == id);
        arrived.map(|arrival| &arrival.origin).or_else(|| self.origin_of(id))
    }

    /// The notes of the messages that have wholly entered and not arrived, and of those whose
    /// sources still offer them.
    pub fn stranded(&self, fabric: &Fabric) -> impl Iterator<Item = &T> {
        let is_offering = |&(line, _): &(usize, _)| fabric.sent(Link { level: 0, line }).valid;
        self.in_flight()
            .chain(self.ports.iter().enumerate().filter(is_offering).map(|(_, port)| &port.origin))
    }

    /// For when nothing will ever move again.
    pub fn require_drained(&self) -> Checked {
        require!(
            self.outstanding == 0,
            DeliveredOnce,
            self.names.network(),
            "{} of its messages will never arrive",
            self.outstanding
        );
        Ok(())
    }
}
