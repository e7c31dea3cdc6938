//! The link rules, on a whole fabric.

use multiplus_fabric::{Fabric, GROUP, OverLanes, Pins, PortBits, PortValues, Vector};
use multiplus_route::Link;
use multiplus_rtl::{Lanes, Wide};

use super::breaches::Breaches;
use super::switches::{Shape, SwitchRules};
use crate::{Names, Violation, violation};

/// The monitors of a fabric's words, whatever their type.
trait Words: std::fmt::Debug {
    fn observe(&mut self, fabric: &Fabric, names: Names) -> Option<(Box<Violation>, Link)>;
}

#[derive(Debug)]
struct WordsOf<V, const N: usize> {
    rules: Vec<SwitchRules<V, N>>,
    /// Room for the packets' links and the reservations' of the word that is being checked.
    pins: [Pins<V, N>; 2],
}

impl<V: Vector, const N: usize> Words for WordsOf<V, N> {
    fn observe(&mut self, fabric: &Fabric, names: Names) -> Option<(Box<Violation>, Link)> {
        let (switch_in, [pins, requests]) = (|word, lane| fabric.switch_in(word, lane), &mut self.pins);
        let mut breaches = Breaches::new(names, 64 * V::ROWS, &switch_in);
        V::enabled(
            #[inline(always)]
            || {
                for &word in fabric.awake_words() {
                    breaches.word = word as usize;
                    fabric.read_pins(breaches.word, pins);
                    fabric.read_requests(breaches.word, requests);
                    self.rules[breaches.word].observe(pins, requests, &mut breaches);
                }
            },
        );
        breaches.first
    }
}

struct Reset<'a>(&'a Fabric, Shape);

impl OverLanes for Reset<'_> {
    type Built = Box<dyn Words>;

    fn build<V: Vector, const N: usize>(self) -> Box<dyn Words> {
        let Self(fabric, shape) = self;
        let lanes_of = |word, stage| {
            let is_in = |row| if fabric.switch_in(word, 64 * row).stage == stage { u64::MAX } else { 0 };
            V::load(&Wide(std::array::from_fn(is_in)).0)
        };
        let rules = |word| {
            SwitchRules::new(shape, [0, fabric.cube().stages() - 1].map(|stage| lanes_of(word, stage)))
        };
        Box::new(WordsOf::<V, N> { rules: (0..fabric.words()).map(rules).collect(), pins: [Pins::LOW; 2] })
    }
}

/// What a group of sources offered in the last cycle.
#[derive(Clone, Debug, Default)]
struct Sources {
    packets: PortValues,
    stalled: PortBits,
    /// Those that have a monitor of their own.
    excused: PortBits,
}

/// Holds every source and every one of the paper's switches to the rules of its links.
#[derive(Debug)]
pub struct LinkWatch {
    names: Names,
    sources: Vec<Sources>,
    /// None if the switches are not the paper's.
    words: Option<Box<dyn Words>>,
}

impl Shape {
    /// What a fabric says of itself.
    pub fn of(fabric: &Fabric, is_sound: bool) -> Self {
        let width = fabric.cube().packet_width() as usize;
        Self {
            depth: fabric.depth(),
            width,
            switching: fabric.switching(),
            longest: fabric.longest(),
            is_sound,
        }
    }
}

impl LinkWatch {
    /// A monitor of a fabric at reset, whose vectors have been chosen.
    pub fn new(fabric: &Fabric, shape: Shape, names: Names) -> Self {
        Self {
            names,
            sources: vec![Sources::default(); fabric.groups()],
            words: fabric.variant().is_none().then(|| fabric.over_lanes(Reset(fabric, shape))),
        }
    }

    /// Leaves the source of `port` to a monitor of its own.
    pub fn excuse(&mut self, fabric: &Fabric, port: usize) {
        let (group, lane) = fabric.source_lane(port);
        self.sources[group].excused.set(lane, true);
    }

    /// Checks one cycle. Gives any violation, with its link.
    pub fn observe(&mut self, fabric: &Fabric) -> Option<(Box<Violation>, Link)> {
        (0..fabric.groups())
            .find_map(|group| self.observe_sources(fabric, group))
            .or_else(|| self.words.as_mut()?.observe(fabric, self.names))
    }

    fn observe_sources(&mut self, fabric: &Fabric, group: usize) -> Option<(Box<Violation>, Link)> {
        let (last, (taken, packets)) = (&mut self.sources[group], fabric.entering(group));
        if last.stalled.any() {
            let changed = fabric.vectors().run(
                #[inline(always)]
                || {
                    let mut changed = last.stalled.spread();
                    for place in 0..GROUP {
                        changed.0[place] &= u16::splat(packets.0[place] != last.packets.0[place]);
                    }
                    changed.gather()
                },
            );
            let broken = (changed | last.stalled.without(fabric.offering(group))).lanes();
            if let Some(lane) = broken.min_by_key(|&lane| fabric.source_at(group, lane)) {
                let (link, packet) = (
                    Link { level: 0, line: fabric.source_at(group, lane) },
                    self.names.packet(last.packets.packet(lane)),
                );
                let violation = violation!(
                    LinkHold,
                    self.names.sender(link),
                    "{link} dropped or changed {packet} before it was taken"
                );
                return Some((violation, link));
            }
        }
        last.stalled = fabric.offering(group).without(taken | last.excused);
        if last.stalled.any() {
            last.packets = *packets;
        }
        None
    }
}
