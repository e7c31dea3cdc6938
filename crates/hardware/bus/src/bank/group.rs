//! 16 buses with their arbiters, masters and slaves, a module to a lane.

use multiplus_rtl::{Cycle, Lanes, NEVER};

use crate::backplanes::Backplanes;
use crate::levels::Levels;
use crate::protocol::Decoded;
use crate::{Arbiter, Arbiters, MODULES, Masks, MasterState, Modules, SlaveState, WaitStates, master, slave};

/// Some of the arbiters, masters and slaves of 16 buses. Any lane of its bus stands for an arbiter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Chosen {
    pub arbiters: Masks,
    pub masters: Masks,
    pub slaves: Masks,
}

impl Chosen {
    /// The receivers of some lines.
    #[inline(always)]
    pub fn receivers(lines: &Levels) -> Self {
        let (masters, slaves) =
            (lines.grant | lines.ack | lines.done, lines.address_strobe | lines.data_strobe);
        Self { arbiters: lines.request, masters, slaves }
    }

    #[inline(always)]
    pub fn merged(&self) -> Masks {
        self.arbiters | self.masters | self.slaves
    }
}

/// What is not lanes, and is touched only for a lane that takes a row.
#[derive(Clone, Debug)]
pub(super) struct Datapaths {
    pub masters: [master::datapath::Datapath; Masks::LANES],
    pub slaves: [slave::datapath::Datapath; Masks::LANES],
    pub waits: [WaitStates; Masks::LANES],
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Group {
    pub arbiters: Arbiters<Masks>,
    pub masters: master::table::Control<Masks>,
    pub master_flags: master::datapath::Flags<Masks>,
    /// The masters whose client holds an access, and those for which it is a write.
    pub access: Masks,
    pub writes: Masks,
    pub slaves: slave::table::Control<Masks>,
    pub slave_flags: slave::datapath::Flags<Masks>,
    pub is_slow: Masks,
    pub is_dead: Masks,
    /// The places of blocks that drive their own pins. The lanes there stay at reset.
    pub foreign: Chosen,
    /// The modules whose registers or outputs differ from the last cycle's, and those whose inputs do.
    pub moved: Chosen,
    pub stirred: Chosen,
    /// The lanes in which a synchroniser has changed.
    pub crossing: Masks,
    /// The lanes whose `done_ack` has changed, as the interface sees it.
    pub done_acks: Masks,
    /// What the rows of the last edge command.
    pub master_actions: master::datapath::Actions<Masks>,
    pub slave_actions: slave::datapath::Actions<Masks>,
    pub datapaths: Box<Datapaths>,
    pub backplanes: Backplanes,
}

impl Group {
    pub fn new(backplanes: Backplanes) -> Self {
        let (arbiters, masters, master_flags, access, writes) = Default::default();
        let (slaves, slave_flags, is_slow, is_dead, foreign, moved, stirred, crossing) = Default::default();
        let (done_acks, master_actions, slave_actions) = Default::default();
        let datapaths = Box::new(Datapaths {
            masters: [Default::default(); Masks::LANES],
            slaves: [Default::default(); Masks::LANES],
            waits: [WaitStates::None; Masks::LANES],
        });
        Self {
            arbiters,
            masters,
            master_flags,
            access,
            writes,
            slaves,
            slave_flags,
            is_slow,
            is_dead,
            foreign,
            moved,
            stirred,
            crossing,
            done_acks,
            master_actions,
            slave_actions,
            datapaths,
            backplanes,
        }
    }

    /// Each module of one bus takes its row. A loop of this over the buses becomes vector instructions.
    #[inline(always)]
    pub fn take_rows(&mut self, bus: usize, is_synchronous: bool) {
        self.clock_arbiter(bus);
        self.clock_masters(bus, is_synchronous);
        self.clock_slaves(bus, is_synchronous);
    }

    #[inline(always)]
    pub fn arbiter(&self, bus: usize) -> Arbiter {
        Arbiter { grant: self.arbiters.grant[bus], ahead: self.arbiters.ahead[bus] }
    }

    #[inline(always)]
    fn clock_arbiter(&mut self, bus: usize) {
        let next = self.arbiter(bus).next(self.backplanes.seen.request[bus] & !self.foreign.arbiters[bus]);
        self.moved.arbiters[bus] = self.arbiters.grant[bus] ^ next.grant;
        (self.arbiters.grant[bus], self.arbiters.ahead[bus]) = (next.grant, next.ahead);
    }

    #[inline(always)]
    fn master_control(&self, bus: usize) -> master::table::Control<u16> {
        master::table::Control {
            state: self.masters.state.map(|wire| wire[bus]),
            is_timed: self.masters.is_timed[bus],
        }
    }

    #[inline(always)]
    fn clock_masters(&mut self, bus: usize, is_synchronous: bool) {
        let (Backplanes { seen, wires, .. }, own) = (&self.backplanes, &self.master_flags);
        let status = Decoded::new(|status| u16::splat(wires.has_status(bus, status)));
        let (access, grant, ack, done) = (self.access[bus], seen.grant[bus], seen.ack[bus], seen.done[bus]);
        let seen = master::table::Seen { access, grant, ack, done, status };
        let Decoded { ok, retry, via_network } = &own.status;
        let status = Decoded { ok: ok[bus], retry: retry[bus], via_network: via_network[bus] };
        let own = master::datapath::Flags { is_due: own.is_due[bus], is_last: own.is_last[bus], status };

        let mut masters = self.master_control(bus);
        let (moved, actions) = match is_synchronous {
            false => masters.clock(&seen, &own),
            true => masters.clock_synchronous(&seen, &own),
        };
        self.masters.state.update(&masters.state, |wire, lanes| wire[bus] = lanes);
        self.master_actions.update(&actions, |wire, lanes| wire[bus] = lanes);
        (self.masters.is_timed[bus], self.moved.masters[bus]) = (masters.is_timed, moved);
    }

    #[inline(always)]
    fn slave_control(&self, bus: usize) -> slave::table::Control<u16> {
        slave::table::Control { state: self.slaves.state.map(|wire| wire[bus]) }
    }

    #[inline(always)]
    fn clock_slaves(&mut self, bus: usize, is_synchronous: bool) {
        let (lines, slave::datapath::Flags { is_due, goes_on, has_data }) =
            (&self.backplanes.seen, &self.slave_flags);
        let seen = slave::table::Seen {
            address_strobe: lines.address_strobe[bus] & !self.foreign.slaves[bus],
            data_strobe: lines.data_strobe[bus],
            is_slow: self.is_slow[bus],
            is_dead: self.is_dead[bus],
        };
        let own =
            slave::datapath::Flags { is_due: is_due[bus], goes_on: goes_on[bus], has_data: has_data[bus] };

        let mut slaves = self.slave_control(bus);
        let (moved, actions) = match is_synchronous {
            false => slaves.clock(&seen, &own),
            true => slaves.clock_synchronous(&seen, &own),
        };
        self.slaves.state.update(&slaves.state, |wire, lanes| wire[bus] = lanes);
        self.slave_actions.update(&actions, |wire, lanes| wire[bus] = lanes);
        self.moved.slaves[bus] = moved;
    }

    /// Puts the new states of one bus's modules on its control lines. Returns those that may have changed a
    /// bundled line.
    #[inline(always)]
    pub fn drive(&mut self, bus: usize) -> u16 {
        let (masters, slaves) = (self.master_control(bus), self.slave_control(bus));
        let (foreign, wires) = (&self.foreign, &mut self.backplanes.wires);
        let (drove, answered, answering) = (
            wires.master_drive[bus],
            wires.slave_drive[bus] | wires.status[bus].anywhere(),
            slaves.state[SlaveState::DataAck],
        );
        let join = |wire: &mut Masks, own: u16, foreign: &Masks| wire[bus] = own | wire[bus] & foreign[bus];
        join(&mut wires.grant, self.arbiters.grant[bus], &foreign.arbiters);
        join(&mut wires.request, masters.request(), &foreign.masters);
        join(&mut wires.address_strobe, masters.state[MasterState::Address], &foreign.masters);
        join(&mut wires.data_strobe, masters.state[MasterState::Data], &foreign.masters);
        join(&mut wires.done_ack, masters.state[MasterState::ReplyEnd], &foreign.masters);
        join(&mut wires.master_drive, masters.drive(self.writes[bus]), &foreign.masters);
        join(&mut wires.selected, !slaves.state[SlaveState::Idle], &foreign.slaves);
        join(&mut wires.ack, slaves.ack(), &foreign.slaves);
        join(&mut wires.slave_drive, answering & self.slave_flags.has_data[bus], &foreign.slaves);
        self.moved.masters[bus] & (drove | wires.master_drive[bus])
            | self.moved.slaves[bus] & (answered | answering)
    }

    /// A clock edge for the synchronisers.
    #[inline(always)]
    pub fn clock_synchronisers(&mut self) {
        self.crossing = self.backplanes.clock();
        let lines = self.backplanes.publish();
        (self.stirred, self.done_acks) = (Chosen::receivers(&lines), lines.done_ack);
    }

    #[inline(always)]
    pub fn resolve(&mut self, bus: usize) {
        let (Datapaths { masters, slaves, .. }, first) = (&*self.datapaths, bus * MODULES);
        let slave = |number: usize| (slaves[first + number].ad, slaves[first + number].status);
        self.backplanes.resolve(bus, |module| masters[first + module].ad, slave);
    }

    /// The earliest deadline that a lane still waits for.
    pub fn alarm(&self) -> Cycle {
        let masters = (self.masters.is_timed & !self.master_flags.is_due).ones();
        let slaves = (self.slaves.state[SlaveState::Stretch] & !self.slave_flags.is_due).ones();
        let masters = masters.map(|lane| self.datapaths.masters[lane].deadline);
        masters.chain(slaves.map(|lane| self.datapaths.slaves[lane].deadline)).fold(NEVER, Cycle::min)
    }

    /// Tells the lanes whose deadline has come in cycle `now`. Returns the earliest that has not.
    #[inline(always)]
    pub fn ring(&mut self, now: Cycle) -> Cycle {
        let Datapaths { masters, slaves, .. } = &*self.datapaths;
        let stretching = &self.slaves.state[SlaveState::Stretch];
        let earliest =
            ring(&self.masters.is_timed, &mut self.master_flags.is_due, now, |lane| masters[lane].deadline);
        earliest.min(ring(stretching, &mut self.slave_flags.is_due, now, |lane| slaves[lane].deadline))
    }

    /// Whether any of its signals differs from the last cycle's.
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        (self.moved.merged() | self.crossing).any()
    }
}

#[inline(always)]
fn ring(timed: &Masks, is_due: &mut Masks, now: Cycle, deadline: impl Fn(usize) -> Cycle) -> Cycle {
    let (mut earliest, mut waiting) = (NEVER, *timed & !*is_due);
    for lane in waiting.drain() {
        let deadline = deadline(lane);
        is_due.set(lane, now >= deadline);
        earliest = earliest.min(std::hint::select_unpredictable(now >= deadline, NEVER, deadline));
    }
    earliest
}
