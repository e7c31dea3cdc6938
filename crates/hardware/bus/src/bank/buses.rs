//! The buses, as their clients and observers see them.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, Jitter, Lanes, NEVER, Vectors, ones};

use super::group::Group;
use super::set::{BusSet, MOST_GROUPS};
use crate::backplanes::{Backplanes, Bus};
use crate::{
    Arbiter, Decoder, Force, LaneWires, MODULES, Masks, Master, MasterState, Response, Slave, Timing,
    WaitStates, Wires, master, slave,
};

/// Up to 256 buses, each with an [`Arbiter`], a [`Master`] for every module id and a [`Slave`] for every number.
///
/// In each cycle: read the wires, [`tick`](Self::tick), set the inputs, and [`settle`](Self::settle).
#[derive(Debug)]
pub struct Buses {
    pub(super) groups: Vec<Group>,
    pub(super) timing: Timing,
    /// The instructions that clock them. Results are the same with any.
    pub vectors: Vectors,
    /// A bit for each group whose signals differ from the last cycle's. The others sleep.
    pub(super) awake: u16,
    /// No deadline of a group comes before its alarm, and none of those before `alarm`.
    pub(super) alarms: [Cycle; MOST_GROUPS],
    pub(super) alarm: Cycle,
    pub(super) agenda: Agenda,
    pub(super) forces: Forces,
}

#[derive(Debug, Default)]
pub(super) struct Forces {
    /// By bus. Of two on the same wire, the later has its way.
    pub held: Vec<(usize, Force)>,
    /// While they are laid, what the drivers give on each of those buses.
    pub driven: Vec<(usize, Wires)>,
}

/// The buses that have something left to do at an edge, once every table has been taken.
#[derive(Debug, Default)]
pub(super) struct Agenda {
    pub masters: [BusSet; master::datapath::Action::ALL.len()],
    pub slaves: [BusSet; slave::datapath::Action::ALL.len()],
    /// Those on which a master has an outcome for its client.
    pub done: BusSet,
    /// Those on which the interface sees a `done_ack` change.
    pub done_acks: BusSet,
}

/// The group of a bus, and the lane of one of its modules.
#[inline(always)]
pub(super) fn lane_of(bus: usize, module: usize) -> (usize, usize) {
    (bus / Masks::BUSES, bus % Masks::BUSES * MODULES + module % MODULES)
}

/// The bus and the module in a lane.
#[inline(always)]
pub(super) fn module_at(group: usize, lane: usize) -> (usize, usize) {
    (group * Masks::BUSES + lane / MODULES, lane % MODULES)
}

impl Buses {
    /// `count` buses at reset. With a `jitter` seed, some edges take a cycle more.
    ///
    /// # Panics
    /// Unless `count` is from 1 to 256.
    pub fn new(
        count: usize,
        decoder: impl Fn(usize) -> Decoder,
        timing: Timing,
        jitter: Option<u64>,
    ) -> Self {
        assert!((1..=MOST_GROUPS * Masks::BUSES).contains(&count), "there are 1 to 256 buses");
        let group = |first: usize| {
            let mut buses =
                Backplanes::new(std::array::from_fn(|bus| decoder(first + bus)), timing.sync_stages);
            if let Some(seed) = jitter {
                buses.set_jitter(|bus| Jitter::new(seed, (first + bus) as u64));
            }
            Group::new(buses)
        };
        let groups = (0..count).step_by(Masks::BUSES).map(group).collect();
        let (vectors, agenda, forces) = Default::default();
        let mut buses =
            Self { groups, timing, vectors, awake: 0, alarms: [NEVER; _], alarm: NEVER, agenda, forces };
        buses.wake_all();
        buses
    }

    /// Has every module evaluated at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.awake = u16::MAX >> (MOST_GROUPS - self.groups.len());
        self.alarms[..self.groups.len()].fill(0);
        self.alarm = 0;
    }

    /// A group whose inputs are about to change.
    #[inline(always)]
    pub(super) fn wake(&mut self, group: usize) -> &mut Group {
        self.awake |= 1 << group;
        &mut self.groups[group]
    }

    /// Drives the access that a master's client holds until it sees `done`.
    #[inline(always)]
    pub fn hold(&mut self, bus: usize, module: usize, access: Option<Word>) {
        let (group, lane) = lane_of(bus, module);
        let Group { access: held, datapaths, .. } = &self.groups[group];
        if held.lane(lane).then(|| datapaths.masters[lane].word) != access {
            let (group, word) = (self.wake(group), access.unwrap_or_default());
            group.access.set(lane, access.is_some());
            group.writes.set(lane, !word.is_read());
            group.stirred.masters.set(lane, true);
            group.datapaths.masters[lane].word = word;
        }
    }

    /// Whether it holds one.
    #[inline]
    pub fn is_held(&self, bus: usize, module: usize) -> bool {
        let (group, lane) = lane_of(bus, module);
        self.groups[group].access.lane(lane)
    }

    /// A master's lines to its client.
    #[inline(always)]
    pub fn response(&self, bus: usize, module: usize) -> Response {
        let (group, lane) = lane_of(bus, module);
        let Group { masters, datapaths, .. } = &self.groups[group];
        datapaths.masters[lane].response(masters.state[MasterState::Done].lane(lane))
    }

    /// Slows each transfer of a slave, from this cycle on.
    pub fn set_wait_states(&mut self, bus: usize, slave: usize, wait: WaitStates) {
        let (group, lane) = lane_of(bus, slave);
        let group = self.wake(group);
        group.is_slow.set(lane, wait != WaitStates::None);
        group.is_dead.set(lane, wait == WaitStates::Endless);
        group.datapaths.waits[lane] = wait;
    }

    /// The wires of one.
    #[inline(always)]
    pub fn bus(&self, bus: usize) -> Bus<'_> {
        Bus { backplanes: &self.groups[bus / Masks::BUSES].backplanes, index: bus % Masks::BUSES }
    }

    /// A copy of its arbiter.
    #[inline]
    pub fn arbiter(&self, bus: usize) -> Arbiter {
        self.groups[bus / Masks::BUSES].arbiter(bus % Masks::BUSES)
    }

    /// A copy of one of its masters.
    #[inline(always)]
    pub fn master(&self, bus: usize, module: usize) -> Master {
        let (group, lane) = lane_of(bus, module);
        let Group { masters, datapaths, .. } = &self.groups[group];
        let control = master::table::Control {
            state: masters.state.map(|wire| wire.lane(lane)),
            is_timed: masters.is_timed.lane(lane),
        };
        Master { control, datapath: datapaths.masters[lane] }
    }

    /// A copy of one of its slaves.
    #[inline(always)]
    pub fn slave(&self, bus: usize, number: usize) -> Slave {
        let (group, lane) = lane_of(bus, number);
        let Group { slaves, datapaths, .. } = &self.groups[group];
        Slave {
            control: slave::table::Control { state: slaves.state.map(|wire| wire.lane(lane)) },
            datapath: datapaths.slaves[lane],
        }
    }

    /// Whether no signal differs from the last cycle's.
    #[inline(always)]
    pub fn is_asleep(&self) -> bool {
        self.awake == 0
    }

    /// The first cycle from `now` on in which any does anything, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        if !self.is_asleep() {
            return now;
        }
        let groups = self.groups.iter().zip(&self.alarms).filter(|&(_, &alarm)| alarm < limit);
        groups.fold(limit, |earliest, (group, _)| earliest.min(group.alarm().max(now)))
    }

    #[inline(always)]
    pub(super) fn awake_groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        ones(self.awake).map(
            #[inline(always)]
            |group| (group, &self.groups[group]),
        )
    }

    /// At least the groups of 16 buses whose lines differ from the last cycle's, each with its number.
    #[inline(always)]
    pub fn driven_groups(&self) -> impl Iterator<Item = (usize, &LaneWires)> {
        self.awake_groups().map(
            #[inline(always)]
            |(index, group)| (index, &group.backplanes.wires),
        )
    }

    /// The same of single buses.
    #[inline]
    pub fn driven(&self) -> impl Iterator<Item = usize> {
        let buses = |(index, group): (usize, &Group)| {
            group.moved.merged().buses().map(move |bus| index * Masks::BUSES + bus)
        };
        self.awake_groups().flat_map(buses)
    }
}
