//! The rules of 16 buses. Each method looks at one without a branch, so that a loop over them all becomes
//! vector instructions. It gives [`Findings`], and only a bus that has any is looked at alone.

use multiplus_bus::{DMA_SLAVE, LaneWires, MEMBERS, MODULES, Masks, Modules, Status};
use multiplus_rtl::{Cycle, Lanes, named};

named! {
    /// What a cycle of a bus shows, in the order in which it is judged. Most are breaches outright. There is room for 16.
    pub(super) enum Finding {
        Crowded = "CROWDED",
        /// It is a breach unless the watchdog has fired.
        StrobeMoves = "STROBE_MOVES",
        StrobeAfterDismissal = "STROBE_AFTER_DISMISSAL",
        StrobeMisplaced = "STROBE_MISPLACED",
        Unstable = "UNSTABLE",
        OutsiderServed = "OUTSIDER_SERVED",
        RequestMoves = "REQUEST_MOVES",
        /// A master that was told to leave has done so, and must be in time.
        Left = "LEFT",
        PostedRequest = "POSTED_REQUEST",
        /// It must be fair.
        Granted = "GRANTED",
        DoneMoves = "DONE_MOVES",
        /// Its status must stay as it was.
        Done = "DONE",
    }
}

impl Finding {
    /// It is found if any of the `lanes` is high.
    #[inline(always)]
    pub fn of(self, lanes: u16) -> Findings {
        lanes.anywhere() & 1 << self as u16
    }
}

/// A bit for each [`Finding`].
pub(super) type Findings = u16;

/// A mask that belongs to a whole bus is high in all of its lanes, or in none.
#[derive(Clone, Debug, Default)]
#[repr(C)] // What every cycle reads comes first.
pub(super) struct Group {
    pub findings: Masks,
    /// The buses whose `ad` differs from the last cycle's.
    pub ad_changes: Masks,
    /// The buses whose master has given its address, and those on which it has been told to leave.
    pub addressed: Masks,
    pub dismissed: Masks,
    /// The masters that must stay off the bus until their `done`.
    pub posted: Masks,
    /// The buses whose arbiter has a monitor of its own, which judges its grants.
    pub replaced_arbiters: Masks,
    /// The buses whose master begins to wait in this cycle: a strobe rises, or an `ack` ends.
    pub waiting: Masks,
    /// When each last did.
    pub since: [Cycle; Masks::BUSES],
    pub last: LaneWires,
    /// On a synchronous bus: the beats of the access, and the `ack`s that it is still to get.
    pub beats: [u8; Masks::BUSES],
    pub acks_due: [u8; Masks::BUSES],
    /// For each master, those that were waiting when it was last granted, and still are.
    pub overtaken: [[u16; MODULES]; Masks::BUSES],
}

/// All of a mask's high wires but the lowest.
#[inline(always)]
fn surplus(mask: u16) -> u16 {
    mask & mask.wrapping_sub(1)
}

/// The lines of four-phase handshakes that move out of turn: `request` may only leave the level of
/// `ack`, and `ack` only follow `request`.
#[inline(always)]
fn out_of_turn([request, ack]: [u16; 2], [new_request, new_ack]: [u16; 2]) -> u16 {
    (request ^ ack).mux(request ^ new_request, ack ^ new_ack)
}

#[inline(always)]
pub(super) fn strobes(wires: &LaneWires, bus: usize) -> u16 {
    wires.address_strobe[bus] | wires.data_strobe[bus]
}

#[inline(always)]
pub(super) fn drivers(wires: &LaneWires, bus: usize) -> Findings {
    let (masters, slaves, grant) = (wires.master_drive[bus], wires.slave_drive[bus], wires.grant[bus]);
    let driving = surplus(masters) | surplus(slaves) | masters.anywhere() & slaves;
    let intruding = (strobes(wires, bus) | masters) & !grant;
    Finding::Crowded.of(driving | intruding | surplus(grant) | surplus(wires.ack[bus] | wires.selected[bus]))
}

impl Group {
    /// The handshakes of an asynchronous bus's address and data.
    #[inline(always)]
    pub fn transfers(&mut self, wires: &LaneWires, bus: usize) -> Findings {
        let last = &self.last;
        let (strobe, ack) = (strobes(wires, bus).anywhere(), wires.ack[bus].anywhere());
        let (had_strobe, had_ack) = (strobes(last, bus).anywhere(), last.ack[bus].anywhere());
        let address_rose = wires.address_strobe[bus] & !last.address_strobe[bus];
        let data_rose = wires.data_strobe[bus] & !last.data_strobe[bus];
        let bundled = had_strobe & strobe & last.master_drive[bus] | had_ack & ack & last.slave_drive[bus];
        let unstable =
            bundled & self.ad_changes[bus] | had_ack & ack & (wires.status[bus] ^ last.status[bus]);
        let findings = Finding::StrobeMoves.of(out_of_turn([had_strobe, had_ack], [strobe, ack]))
            | Finding::StrobeAfterDismissal.of((address_rose | data_rose) & self.dismissed[bus])
            | Finding::StrobeMisplaced.of(self.addressed[bus].mux(address_rose, data_rose))
            | Finding::Unstable.of(unstable);
        let answered = ack & !had_ack & wires.data_strobe[bus].anywhere();
        self.waiting[bus] = strobe & !had_strobe | had_ack & !ack;
        self.addressed[bus] |= address_rose.anywhere();
        findings | self.answers(answered, wires, bus)
    }

    /// For a bus on which a transfer is `answered` in this cycle.
    #[inline(always)]
    pub fn answers(&mut self, answered: u16, wires: &LaneWires, bus: usize) -> Findings {
        let with = |status| answered & u16::splat(wires.has_status(bus, status));
        self.posted[bus] |= with(Status::ViaNetwork) & wires.grant[bus];
        self.dismissed[bus] |= with(Status::ViaNetwork) | with(Status::Retry);
        let by_dma = (wires.ack[bus] & 1 << DMA_SLAVE).anywhere();
        Finding::OutsiderServed.of(with(Status::Ok) & by_dma & wires.grant[bus] >> MEMBERS)
    }

    #[inline(always)]
    pub fn arbitration(&mut self, wires: &LaneWires, bus: usize) -> Findings {
        let (request, grant) = (wires.request[bus], wires.grant[bus]);
        let (had_request, had_grant) = (self.last.request[bus], self.last.grant[bus]);
        // Another arbiter may answer a request within its cycle.
        let judged = self.replaced_arbiters[bus].mux(had_grant, grant);
        let granted = (grant & !had_grant).anywhere();
        let findings = Finding::RequestMoves.of(out_of_turn([had_request, had_grant], [request, judged]))
            | Finding::Left.of(had_request & !request & had_grant & self.dismissed[bus])
            | Finding::PostedRequest.of(request & !had_request & self.posted[bus])
            | Finding::Granted.of(granted);
        self.addressed[bus] &= !granted;
        self.dismissed[bus] &= !granted;
        findings
    }

    /// The handshakes of an asynchronous bus's `done` lines.
    #[inline(always)]
    pub fn completions(&mut self, wires: &LaneWires, bus: usize) -> Findings {
        let (done, done_ack) = (wires.done[bus], wires.done_ack[bus]);
        self.posted[bus] &= !done_ack;
        Finding::DoneMoves.of(out_of_turn([self.last.done[bus], self.last.done_ack[bus]], [done, done_ack]))
            | Finding::Done.of(done)
    }
}
