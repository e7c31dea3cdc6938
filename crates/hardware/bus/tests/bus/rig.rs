//! Masters, an arbiter and two slaves on a backplane.

use multiplus_bus::*;
use multiplus_message::{Address, Burst, Word};
use multiplus_rtl::Cycle;

pub fn timing(sync_stages: usize, retry_wait: Cycle, watchdog: Cycle) -> Timing {
    let mut timing = Timing::default();
    (timing.sync_stages, timing.retry_wait, timing.watchdog) = (sync_stages, retry_wait, watchdog);
    timing
}

/// Nodes 0 and 1 are the slaves, and nothing answers for node 2.
pub fn read(node: usize, bytes: usize) -> Word {
    Word::read(Address::new(node, 0x100), bytes)
}

pub fn write(node: usize, bytes: usize) -> Word {
    Word::write(Address::new(node, 0x100), bytes)
}

#[derive(Clone)]
pub struct Client {
    pub master: Master,
    pub access: Option<Word>,
    pub burst: Burst,
}

#[derive(Clone)]
pub struct Rig {
    pub now: Cycle,
    pub timing: Timing,
    pub bus: Backplane,
    pub arbiter: Arbiter,
    /// By module id.
    pub clients: Vec<Client>,
    pub slaves: [Slave; 2],
    pub wait: WaitStates,
    pub completions: Completions,
}

impl Rig {
    pub fn new(masters: usize, timing: Timing) -> Self {
        Self {
            now: 0,
            timing,
            bus: Backplane::new(Decoder::new(0, 2, false), timing.sync_stages),
            arbiter: Arbiter::default(),
            clients: vec![Client { master: Master::default(), access: None, burst: [0; 128] }; masters],
            slaves: Default::default(),
            wait: WaitStates::None,
            completions: Completions::default(),
        }
    }

    /// A clock edge with these edges `late`, or else with the backplane's own jitter.
    pub fn tick(&mut self, late: Option<u128>, mut respond: impl FnMut(Transfer) -> Answer) {
        let Self { now, timing, bus, .. } = self;
        self.arbiter = self.arbiter.next(bus.seen_requests());
        for (module, Client { master, access, burst }) in self.clients.iter_mut().enumerate() {
            *access = access.filter(|_| !master.response().done);
            *master = master.next(*now, *access, &bus.master_inputs(module), burst, timing);
        }
        for (number, slave) in self.slaves.iter_mut().enumerate() {
            *slave = slave.next(*now, &bus.slave_inputs(number), self.wait, timing, &mut respond);
        }
        match late {
            Some(late) => bus.clock_late(late),
            None => bus.clock(),
        };
        bus.drive_grant(self.arbiter.grant());
        bus.drive_completions(self.completions);
        for (module, client) in self.clients.iter().enumerate() {
            bus.drive_master(module, &client.master.outputs());
        }
        for (number, slave) in self.slaves.iter().enumerate() {
            bus.drive_slave(number, &slave.outputs());
        }
        if timing.is_synchronous() {
            bus.publish_lines()
        } else {
            bus.publish()
        };
        *now += 1;
    }

    /// Runs an access of module 0 up to the cycle of its outcome.
    pub fn run(
        &mut self,
        word: Word,
        late: Option<u128>,
        mut respond: impl FnMut(Transfer) -> Answer,
    ) -> Response {
        self.clients[0].access = Some(word);
        for _ in 0..10_000 {
            self.tick(late, &mut respond);
            if self.clients[0].master.response().done {
                return self.clients[0].master.response();
            }
        }
        panic!("the access never ends");
    }
}
