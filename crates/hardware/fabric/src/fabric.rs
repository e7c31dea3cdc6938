//! One network, seen from its ports and links.

use std::cell::RefCell;

use multiplus_message::LONGEST_MESSAGE;
use multiplus_route::{Cube, Link, SwitchId};
use multiplus_rtl::{Cycle, Schedule, Sockets, ones};
use multiplus_switch::{Standing, SwitchInputs, SwitchOutputs, Switching};

use crate::gated::GatedReset;
use crate::group::Group;
use crate::joined::Joined;
use crate::layout::{Layout, Place, WithWires};
use crate::wires::{VALID, Wires};
use crate::words::{Reset, Words};
use crate::{Disturbance, LinkState, Variant, Vectors};

/// The deepest FIFO.
pub const MAX_DEPTH: usize = 4096;
/// The cap on ports × depth, which keeps the FIFOs within about 130 MB.
pub const MAX_PORTS_TIMES_DEPTH: usize = 1 << 22;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Disturbed {
    pub link: Link,
    pub disturbance: Disturbance,
    /// What the drivers put on the wires.
    pub driven: LinkState,
}

/// An inverted n-cube of switches.
///
/// In each cycle: set the sources and sinks with [`offer`](Self::offer) and
/// [`accept`](Self::accept), [`settle`](Self::settle), read any wires, and [`tick`](Self::tick).
#[derive(Debug)]
pub struct Fabric {
    pub(crate) layout: Layout,
    pub(crate) words: Box<dyn Words>,
    pub(crate) schedule: Schedule,
    pub(crate) wires: Wires,
    /// The words that read each word's outputs.
    neighbours: Vec<Vec<usize>>,
    pub(crate) groups: Vec<Group>,
    /// Whether a wire, source or sink may have changed since the last `settle`.
    pub(crate) stirred: bool,
    pub(crate) disturbed: Vec<Disturbed>,
    pub(crate) sockets: Sockets<SwitchInputs, SwitchOutputs>,
    pub(crate) unsettled: Option<SwitchId>,
    /// The cycles of its own clock, which only sockets are told.
    pub(crate) now: Cycle,
    pub(crate) joined: RefCell<Joined>,
    depth: usize,
    variant: Option<Variant>,
    vectors: Vectors,
}

impl Fabric {
    /// A network at reset, with no source valid and every sink ready.
    ///
    /// # Panics
    /// If `depth` is zero, or beyond [`MAX_DEPTH`] or [`MAX_PORTS_TIMES_DEPTH`].
    pub fn new(cube: Cube, depth: usize) -> Self {
        Self::with_switching(cube, depth, Switching::Wormhole, LONGEST_MESSAGE)
    }

    /// The same with any strategy, for messages of up to `longest` packets.
    ///
    /// # Panics
    /// Also if `depth` is less than [`Switching::depth_needed`].
    pub fn with_switching(cube: Cube, depth: usize, switching: Switching, longest: usize) -> Self {
        Self::build(cube, depth, (switching, longest), None, Vectors::default())
    }

    /// A wormhole network of another design of switch. It panics as [`new`](Self::new) does.
    pub fn of_variant(cube: Cube, depth: usize, variant: Variant) -> Self {
        Self::build(cube, depth, (Switching::Wormhole, LONGEST_MESSAGE), Some(variant), Vectors::default())
    }

    fn build(
        cube: Cube,
        depth: usize,
        strategy: (Switching, usize),
        variant: Option<Variant>,
        vectors: Vectors,
    ) -> Self {
        assert!(depth <= MAX_DEPTH.min(MAX_PORTS_TIMES_DEPTH / cube.ports()), "depth {depth} is too great");
        let layout = Layout::new(cube, vectors);
        let mut wires = Wires::new(layout);
        let mut fabric = Self {
            layout,
            words: match (variant, strategy) {
                (Some(variant), _) => (variant.reset)(layout, depth, vectors, &mut wires),
                (_, (Switching::Wormhole, _)) => vectors.choose(WithWires(layout, Reset { layout, depth })),
                (_, (switching, longest)) => {
                    vectors.choose(WithWires(layout, GatedReset { layout, depth, switching, longest }))
                }
            },
            schedule: Schedule::new(layout.words()),
            wires,
            neighbours: neighbours(layout),
            groups: vec![Group::at_reset(); layout.rows_per_stage],
            stirred: true,
            disturbed: Vec::new(),
            sockets: Sockets::default(),
            unsettled: None,
            now: 0,
            joined: RefCell::default(),
            depth,
            variant,
            vectors,
        };
        fabric.settle();
        fabric
    }

    /// Its shape.
    #[inline]
    pub fn cube(&self) -> Cube {
        self.layout.cube
    }

    /// How its messages cross it.
    pub fn switching(&self) -> Switching {
        self.words.switching().0
    }

    /// The design of its switches, unless that is the paper's.
    #[inline]
    pub fn variant(&self) -> Option<Variant> {
        self.variant
    }

    /// The packets of the longest message that it is built for.
    pub fn longest(&self) -> usize {
        self.words.switching().1
    }

    /// The packets that each FIFO holds.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The instructions that it uses.
    #[inline]
    pub fn vectors(&self) -> Vectors {
        self.vectors
    }

    /// Chooses the instructions that it uses. A change resets it.
    pub fn use_vectors(&mut self, vectors: Vectors) {
        if vectors != self.vectors {
            *self = Self::build(self.cube(), self.depth, self.words.switching(), self.variant, vectors);
        }
    }

    /// Puts the sources' and sinks' outputs on the wires.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.stirred {
            self.settle_changes();
        }
    }

    fn settle_changes(&mut self) {
        self.lift_disturbances();
        self.drive_ports();
        self.lay_disturbances();
        if !self.sockets.is_empty() {
            self.settle_sockets();
        }
        self.sample_sinks();
        self.stirred = false;
    }

    /// A clock edge. Call [`settle`](Self::settle) before reading the next cycle's wires.
    #[inline(always)]
    pub fn tick(&mut self) {
        if !self.is_asleep() {
            self.clock_switches();
        }
        self.now = self.now.wrapping_add(1);
    }

    fn clock_switches(&mut self) {
        self.note_ports();
        self.tick_sockets();
        self.words.clock(&mut self.schedule, &mut self.wires);
        for index in 0..self.schedule.changed().len() {
            for &neighbour in &self.neighbours[self.schedule.changed()[index] as usize] {
                self.schedule.wake(neighbour);
            }
        }
        self.stirred = true;
        self.note_redriven_links();
    }

    /// Whether no wire differs from the last cycle's, and a tick would change nothing.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.schedule.is_asleep()
    }

    /// Has every switch evaluated at the next tick, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.schedule.wake_all();
        self.sockets.iter_mut().for_each(|socket| socket.wake());
    }

    /// Disturbs a link from this cycle on, in place of its earlier disturbance.
    pub fn disturb(&mut self, link: Link, disturbance: Disturbance) {
        self.lift_disturbances();
        self.disturbed.retain(|disturbed| disturbed.link != link);
        if disturbance != Disturbance::default() {
            self.disturbed.push(Disturbed { link, disturbance, driven: LinkState::default() });
        }
        self.lay_disturbances();
        self.wake_ends(link);
        if !self.sockets.is_empty() {
            self.settle_sockets();
        }
        self.sample_sinks();
    }

    /// Wakes the switches at the ends of a link.
    pub(crate) fn wake_ends(&mut self, link: Link) {
        let receiver = (link.level < self.cube().stages()).then(|| link.receiver());
        for (switch, _) in [link.sender(), receiver].into_iter().flatten() {
            self.schedule.wake(self.layout.lane_of(switch).0);
        }
    }

    #[inline]
    fn lift_disturbances(&mut self) {
        for disturbed in &self.disturbed {
            self.wires.set_link(self.layout.place(disturbed.link), disturbed.driven);
        }
    }

    #[inline]
    fn lay_disturbances(&mut self) {
        for disturbed in &mut self.disturbed {
            let place = self.layout.place(disturbed.link);
            disturbed.driven = self.wires.link(place);
            self.wires.set_link(place, disturbed.disturbance.apply(disturbed.driven));
        }
    }

    /// A word that changed has driven its wires afresh, over any disturbance.
    #[inline]
    fn note_redriven_links(&mut self) {
        let changed = |(switch, _): (SwitchId, usize)| {
            self.schedule.changed().contains(&(self.layout.lane_of(switch).0 as u32))
        };
        for Disturbed { link, driven, .. } in &mut self.disturbed {
            let fresh = self.wires.link(self.layout.place(*link));
            if link.sender().is_some_and(changed) {
                *driven = LinkState { ready: driven.ready, ..fresh };
            }
            if link.level < self.layout.cube.stages() && changed(link.receiver()) {
                driven.ready = fresh.ready;
            }
        }
    }

    #[inline]
    fn driven(&self, link: Link) -> Option<LinkState> {
        self.disturbed.iter().find(|disturbed| disturbed.link == link).map(|disturbed| disturbed.driven)
    }

    /// Whether either end of a link may have `valid` high. It costs less than reading all its wires.
    #[inline]
    pub fn may_be_valid(&self, link: Link) -> bool {
        let Place { row, port, lane } = self.layout.place(link);
        self.wires.row(VALID, port, row) >> lane & 1 == 1 || !self.disturbed.is_empty()
    }

    /// The wires at a link's sending end.
    #[inline]
    pub fn sent(&self, link: Link) -> LinkState {
        let seen = self.wires.link(self.layout.place(link));
        LinkState { ready: seen.ready, ..self.driven(link).unwrap_or(seen) }
    }

    /// The wires at a link's receiving end.
    #[inline]
    pub fn received(&self, link: Link) -> LinkState {
        let seen = self.wires.link(self.layout.place(link));
        LinkState { ready: self.driven(link).unwrap_or(seen).ready, ..seen }
    }

    /// Visits each link on which either end has `valid` high.
    pub fn visit_valid_links(&self, mut visit: impl FnMut(Link)) {
        for row in 0..self.layout.switch_rows() + self.layout.rows_per_stage {
            for port in 0..2 {
                ones(self.wires.row(VALID, port, row))
                    .for_each(|lane| visit(self.layout.link(Place { row, port, lane })));
            }
        }
        let hidden =
            |disturbed: &&Disturbed| disturbed.driven.valid && disturbed.disturbance.valid == Some(false);
        self.disturbed.iter().filter(hidden).for_each(|disturbed| visit(disturbed.link));
    }

    /// Whether the FIFO of a switch's `output` is full, or lacks room for the message that waits to begin.
    pub fn is_full(&self, switch: SwitchId, output: usize) -> bool {
        let (word, lane) = self.layout.lane_of(switch);
        self.words.is_full(word, lane, output)
    }

    /// How a switch's `input` stands with its `output`, if the switches are a [`Variant`].
    pub fn standing(&self, switch: SwitchId, input: usize, output: usize) -> Option<Standing<bool>> {
        let (word, lane) = self.layout.lane_of(switch);
        self.words.standing(word, lane, input, output)
    }

    /// A switch's pins in this cycle.
    pub fn switch_pins(&self, switch: SwitchId) -> (SwitchInputs, SwitchOutputs) {
        let [a, b] = [self.received(switch.input(0)), self.received(switch.input(1))];
        let [x, y] = [self.sent(switch.output(0)), self.sent(switch.output(1))];
        (
            SwitchInputs {
                in_valid: [a.valid, b.valid],
                in_data: [a.packet, b.packet],
                out_ready: [x.ready, y.ready],
            },
            SwitchOutputs {
                in_ready: [a.ready, b.ready],
                out_valid: [x.valid, y.valid],
                out_data: [x.packet, y.packet],
            },
        )
    }

    /// The output that a switch's `input` owns; of two, the first.
    pub fn owned_output(&self, switch: SwitchId, input: usize) -> Option<usize> {
        let (word, lane) = self.layout.lane_of(switch);
        (0..2).find(|&output| self.words.owns(word, lane, input, output))
    }
}

fn neighbours(layout: Layout) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); layout.words()];
    for word in 0..layout.words() {
        for &(row, _) in layout.wiring(word).targets.iter().flatten() {
            let next = layout.word_of(row);
            if row < layout.switch_rows() && next != word && !neighbours[word].contains(&next) {
                neighbours[word].push(next);
                neighbours[next].push(word);
            }
        }
    }
    neighbours
}
