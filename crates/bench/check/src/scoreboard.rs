//! Every access, from its start, through its commits, to its end.
//!
//! The order in which each memory commits is the witness. An access is linearizable if each of
//! its transfers commits while it is pending, and its master gets what was committed.

use multiplus_bus::{Status, Transfer};
use multiplus_interface::SLOTS;
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_message::{Burst, MAX_BURST, Word};
use multiplus_rtl::{Cycle, NEVER};

use crate::shadow::{ShadowMemory, hex};
use crate::{Attempt, Checked, Violation, require, violation};

/// One access by a processor or a DMA controller. A copy travels with its messages.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Whose it is.
    pub master: MasterId,
    /// Its bus.
    pub side: Side,
    /// Its address word.
    pub word: Word,
    /// With the master, this tells it from every other.
    pub start: Cycle,
    /// What it writes, or what it has read as far as it has committed.
    pub data: Burst,
    /// How many of its beats have committed.
    pub committed: u8,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            master: MasterId::default(),
            side: Side::Data,
            word: Word::default(),
            start: NEVER,
            data: [0; MAX_BURST],
            committed: 0,
        }
    }
}

impl Access {
    /// Whether it is for another cluster.
    pub fn is_remote(&self) -> bool {
        !self.word.is_control() && self.word.address().cluster() != self.master.cluster()
    }

    /// As much of `data` as its size.
    pub fn bytes(&self) -> &[u8] {
        &self.data[..self.word.bytes()]
    }

    /// Notes that a violation concerns it.
    #[cold]
    pub fn concerned(&self, violation: Box<Violation>) -> Box<Violation> {
        let Self { master, side, word, start, .. } = *self;
        match word.is_control() {
            true => Box::new(Violation { since: violation.since.min(start), ..*violation }),
            false => {
                let (is_read, address, size) = (word.is_read(), word.address(), word.bytes());
                violation.on_trip(Attempt { master, side, is_read, address, size, start })
            }
        }
    }

    /// Checks a transfer that `node` commits on this access's behalf.
    #[inline]
    pub fn commit(&mut self, node: usize, transfer: Transfer, shadow: &mut ShadowMemory) -> Checked {
        self.check_commit(node, transfer, shadow).map_err(|violation| self.concerned(violation))
    }

    fn check_commit(&mut self, node: usize, transfer: Transfer, shadow: &mut ShadowMemory) -> Checked {
        let Transfer { word, beat, data } = transfer;
        let block = || format!("{}.memory", MasterId::node(node).path());
        let is_own = word.by(0) == self.word.by(0) && node == word.address().node();
        require!(
            is_own,
            CommitOnce,
            block(),
            "it commits the word {:#018x}, but the access is the {self}",
            word.0
        );
        require!(
            beat >= self.committed || word.is_read(),
            WriteOnce,
            block(),
            "beat {beat} of the {self} is performed again"
        );
        require!(
            beat == self.committed,
            CommitOnce,
            block(),
            "beat {beat} of the {self} commits in place of beat {}",
            self.committed
        );
        self.committed += 1;

        let (span, mut seen) = (word.span(beat), [0; 8]);
        let address = word.address().plus(span.start);
        word.store(&mut seen, 0, data);
        let seen = &seen[..span.len()];
        if word.is_read() {
            let due = shadow.read(address, span.len());
            require!(
                seen == due,
                ReadValue,
                block(),
                "the {self}: expected {} at {address}, but the memory gives {}",
                hex(due),
                hex(seen)
            );
            self.data[span].copy_from_slice(due);
        } else {
            let due = &self.data[span];
            require!(
                seen == due,
                CommitOnce,
                block(),
                "the {self}: expected {} at {address}, but the memory takes {}",
                hex(due),
                hex(seen)
            );
            shadow.write(address, due);
        }
        Ok(())
    }
}

impl std::fmt::Display for Access {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = if self.word.is_read() { "read" } else { "write" };
        write!(
            formatter,
            "{kind} of {} by master {} from cycle {}",
            self.word.address(),
            self.master,
            self.start
        )
    }
}

/// An access that has started and not ended.
#[derive(Clone, Copy, Debug)]
pub struct Pending {
    /// The access.
    pub access: Access,
    /// Whether its message has begun.
    pub sent: bool,
}

/// Holds each access to the commits of the memories, and to a bound on its latency.
#[derive(Debug)]
pub struct Scoreboard {
    /// By cluster, then module.
    pending: Vec<Option<Pending>>,
    /// What the memories must hold.
    pub shadow: ShadowMemory,
    /// The longest that an access may take.
    bound: Cycle,
    /// No pending access is overdue before this cycle.
    pub review: Cycle,
}

fn place(master: MasterId) -> usize {
    master.cluster() * SLOTS + master.module()
}

impl Scoreboard {
    /// For a machine of so many `clusters`, in which no access may take longer than `bound`.
    pub fn new(clusters: usize, bound: Cycle) -> Self {
        Self { pending: vec![None; clusters * SLOTS], shadow: ShadowMemory::default(), bound, review: NEVER }
    }

    /// What a master has pending.
    pub fn pending(&mut self, master: MasterId) -> Option<&mut Pending> {
        self.pending.get_mut(place(master)).filter(|_| master.module() < SLOTS)?.as_mut()
    }

    /// The access that a master waits for.
    pub fn access_of(&self, master: MasterId) -> Option<&Access> {
        self.pending.get(place(master))?.as_ref().map(|pending| &pending.access)
    }

    /// The remote access that has been pending for longest.
    pub fn oldest_remote(&self) -> Option<&Access> {
        let pending = self.pending.iter().flatten().map(|pending| &pending.access);
        pending.filter(|access| access.is_remote()).min_by_key(|access| access.start)
    }

    /// Whether its master still waits for `access`.
    pub fn awaits(&self, access: &Access) -> bool {
        self.pending[place(access.master)]
            .as_ref()
            .is_some_and(|pending| pending.access.start == access.start)
    }

    /// `burst` begins with the bytes of a write.
    pub fn start(
        &mut self,
        master: MasterId,
        side: Side,
        word: Word,
        burst: &[u8],
        now: Cycle,
    ) -> Checked<Access> {
        let slot = &mut self.pending[place(master)];
        require!(
            slot.is_none(),
            OnePending,
            master.path(),
            "master {master} starts an access while another is pending"
        );
        let access = &mut slot
            .insert(Pending {
                access: Access { master, side, word, start: now, ..Access::default() },
                sent: false,
            })
            .access;
        access.data[..word.bytes()].copy_from_slice(&burst[..word.bytes()]);
        self.review = self.review.min(now + self.bound + 1);
        Ok(*access)
    }

    /// Notes that the interface of `bus` gives `master` the outcome of `reply`.
    pub fn accept(&mut self, bus: BusId, master: MasterId, reply: Access) -> Checked {
        let late = |what: &dyn std::fmt::Display| {
            reply.concerned(violation!(NoLateReply, bus.interface_path(), "{what}"))
        };
        match self.pending(master).map(|pending| &mut pending.access) {
            Some(access) if (access.master, access.start) == (reply.master, reply.start) => *access = reply,
            Some(access) => {
                return Err(access
                    .concerned(late(&format_args!("it ends the {access} with the reply to the {reply}"))));
            }
            None => return Err(late(&format_args!("it accepts the reply to the {reply}, which has ended"))),
        }
        Ok(())
    }

    /// Checks a transfer that `node` commits for a master of its own cluster.
    pub fn commit(&mut self, master: MasterId, node: usize, transfer: Transfer) -> Checked {
        match self.pending.get_mut(place(master)).and_then(Option::as_mut).filter(|_| master.module() < SLOTS)
        {
            Some(pending) => pending.access.commit(node, transfer, &mut self.shadow),
            None => Err(violation!(
                CommitOnce,
                format!("{}.memory", MasterId::node(node).path()),
                "it commits for master {master}, which has no access"
            )),
        }
    }

    /// `burst` begins with the bytes that a read gave its master.
    pub fn end(&mut self, master: MasterId, status: Status, burst: &[u8]) -> Checked<Access> {
        let pending = self.pending[place(master)].take();
        let Pending { mut access, .. } = pending.ok_or_else(|| {
            violation!(OnePending, master.path(), "master {master} ends an access that it never began")
        })?;
        Self::check_end(&mut access, status, burst).map_err(|violation| access.concerned(violation))?;
        Ok(access)
    }

    fn check_end(access: &mut Access, status: Status, burst: &[u8]) -> Checked {
        let (master, word, committed) = (access.master, access.word, access.committed);
        let got = &burst[..word.bytes()];
        match status {
            Status::Ok if word.is_control() => access.data[..got.len()].copy_from_slice(got),
            Status::Ok => {
                require!(
                    committed == word.beats(),
                    CommitOnce,
                    master.path(),
                    "the {access} succeeds with {committed} of {} beats committed",
                    word.beats()
                );
                require!(
                    got == access.bytes(),
                    ReadValue,
                    master.path(),
                    "the {access}: expected {}, but it gets {}",
                    hex(access.bytes()),
                    hex(got)
                );
            }
            Status::ParityError => require!(
                word.is_read() || committed == 0,
                CommitOnce,
                master.path(),
                "the damaged {access} was performed"
            ),
            Status::BusError => require!(
                committed < word.beats(),
                CommitOnce,
                master.path(),
                "the refused {access} was performed in full"
            ),
            _ => {}
        }
        Ok(())
    }

    /// Checks that no access has been pending for too long.
    #[inline]
    pub fn observe(&mut self, now: Cycle) -> Checked {
        if now < self.review {
            return Ok(());
        }
        let oldest =
            self.pending.iter().flatten().map(|pending| &pending.access).min_by_key(|access| access.start);
        self.review = oldest.map_or(NEVER, |access| access.start + self.bound + 1);
        match oldest.filter(|_| self.review <= now) {
            Some(access) => Err(access.concerned(violation!(
                BoundedLatency,
                access.master.path(),
                "the {access} has not ended within {} cycles",
                self.bound
            ))),
            None => Ok(()),
        }
    }
}
