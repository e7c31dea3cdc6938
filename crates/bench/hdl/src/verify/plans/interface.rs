//! What a network interface is put through.

use multiplus_bus::DMA_MODULE;
use multiplus_compare::BlockKind;
use multiplus_interface::Config;
use multiplus_message::Kind;

use super::author::{Author, LONG_WAITS, PACES, POWER_UPS};
use crate::device::Outline;
use crate::verify::drivers::HOME;
use crate::verify::step::{Access, Fate, Pace, Quirk, Step, Target, Transaction, Transfer, Transit};
use crate::verify::stimulus::{Settings, Stimulus};

const MASTERS: u8 = DMA_MODULE as u8 + 1;
const SIZES: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
/// All but a loss, which costs a time-out.
const FATES: [Fate; 9] = [
    Fate::Answered,
    Fate::Refused,
    Fate::Damaged,
    Fate::Repeated,
    Fate::OtherEpoch,
    Fate::OtherSource,
    Fate::OtherModule,
    Fate::OtherType,
    Fate::OtherSize,
];
/// The longest time-outs that can be waited for again and again, and at all.
const SHORT_TIMEOUT: u64 = 5000;
const LONG_TIMEOUT: u64 = 1_000_000;
/// Each is two messages.
const UNBROKEN: u32 = 5500;

struct Plan<'a> {
    author: &'a mut Author,
    outline: &'a Outline,
    /// That of the present run.
    config: Config,
    /// Keeps the words of transactions apart.
    serial: u32,
}

pub(super) fn write(author: &mut Author, outline: &Outline, clusters: usize) {
    let mut plan = Plan { author, outline, config: Config::new(clusters), serial: 0 };
    plan.accesses();
    plan.transactions();
    for number in 0..POWER_UPS {
        plan.begin(Settings::default());
        plan.author.power_up_as(number);
        plan.add(Step::Wait(number % 3 * 4));
        plan.traffic(6);
    }
    plan.flips();
    plan.timeouts();
    plan.overflows();
    plan.resets();
    plan.long_waits();
    for round in 0..16 {
        let settings = plan.settings(round);
        plan.begin(settings);
        plan.traffic(120);
    }
    plan.begin(Settings { timeout: Some(4000), ..Settings::default() });
    plan.traffic(UNBROKEN);
}

fn with_timeout(cycles: u32) -> Settings {
    Settings { timeout: Some(cycles), ..Settings::default() }
}

fn flipped(packet: u8, wire: u8) -> Transit {
    Transit { flips: vec![(packet, wire)], ..Transit::default() }
}

impl Plan<'_> {
    fn begin(&mut self, settings: Settings) {
        self.author.begin(settings);
        if let BlockKind::Interface(config) =
            (Stimulus { settings, ..Stimulus::default() }).kind(self.outline)
        {
            self.config = config;
        }
    }

    fn add(&mut self, step: Step) {
        self.author.add(step);
    }

    fn alone(&mut self, step: Step) {
        self.add(step);
        self.add(Step::Drain);
    }

    fn settings(&mut self, round: u32) -> Settings {
        Settings {
            timeout: Some(self.author.random.pick(&[150, 600, 2500])),
            watchdog: Some(self.author.random.pick(&[24, 100, 256])),
            retry_wait: Some(self.author.random.pick(&[1, 8, 32, 90])),
            receive_slots: Some(self.author.random.pick(&[1, 2, 3, 7, u16::MAX])),
            stall_when_full: Some(round % 2 == 1),
            sync_stages: Some(1 + round as u8 / 2 % 4),
        }
    }

    fn transfer(&mut self, read: bool, bytes: u8) -> Transfer {
        let others = (self.config.clusters as u32).saturating_sub(1);
        let cluster = if others == 0 { HOME } else { HOME + 1 + self.author.below(others) as u8 };
        self.serial += 1;
        let fill = self.serial << 16 | self.author.below(1 << 16);
        Transfer { module: self.author.below(MASTERS.into()) as u8, cluster, read, bytes, fill }
    }

    fn access(&mut self, read: bool, bytes: u8) -> Access {
        Access {
            what: Transfer { fill: self.author.fill(), ..self.transfer(read, bytes) },
            ..Access::default()
        }
    }

    fn access_by(&mut self, module: u8, read: bool, bytes: u8) -> Access {
        let access = self.access(read, bytes);
        Access { what: Transfer { module, ..access.what }, ..access }
    }

    fn transaction(&mut self, read: bool, bytes: u8) -> Transaction {
        let cluster = self.author.below(self.config.clusters as u32) as u8;
        Transaction { what: Transfer { cluster, ..self.transfer(read, bytes) }, ..Transaction::default() }
    }

    /// Each size by each master, each fate, and those that must be refused.
    fn accesses(&mut self) {
        self.begin(with_timeout(2000));
        for read in [false, true] {
            for (module, bytes) in (0..MASTERS).flat_map(|module| SIZES.map(|bytes| (module, bytes))) {
                let access = self.access_by(module, read, bytes);
                self.alone(Step::Access(access));
            }
            for (fate, module, bytes) in
                FATES.into_iter().flat_map(|fate| [(fate, 0, 1), (fate, 5, 8), (fate, 10, 32)])
            {
                let access = self.access_by(module, read, bytes);
                self.alone(Step::Access(Access { fate, ..access }));
            }
            for module in MASTERS..15 {
                let access = self.access_by(module, read, 16);
                self.alone(Step::Access(access));
            }
            let clusters = self.config.clusters as u8;
            for cluster in
                [clusters, clusters | 64, 127].into_iter().filter(|cluster| (clusters..128).contains(cluster))
            {
                let access = self.access(read, 16);
                self.alone(Step::Access(Access { what: Transfer { cluster, ..access.what }, ..access }));
            }
        }
    }

    /// Each size for each kind of slave, and those whose preamble belies their header.
    fn transactions(&mut self) {
        self.begin(Settings::default());
        for (read, bytes) in SIZES.into_iter().flat_map(|bytes| [(false, bytes), (true, bytes)]) {
            let quirks = [Quirk::Contrary, Quirk::Misfit, Quirk::Misfit].map(|quirk| (Target::Memory, quirk));
            for (target, quirk) in Target::ALL.map(|target| (target, Quirk::None)).into_iter().chain(quirks) {
                let transaction = self.transaction(read, bytes);
                self.alone(Step::Arrive(Transaction { target, quirk, ..transaction }));
            }
        }
    }

    /// Each wire of each packet of a short message of each kind, and size copies that the vote survives.
    fn flips(&mut self) {
        self.begin(with_timeout(400));
        for (read, wire) in (0..9).flat_map(|wire| [(false, wire), (true, wire)]) {
            for packet in 0..if read { 12 } else { 16 } {
                let transaction = self.transaction(read, 4);
                self.alone(Step::Arrive(Transaction { transit: flipped(packet, wire), ..transaction }));
            }
            // A reply with a damaged route or tag costs a time-out.
            let can_wait = self.config.timeout <= SHORT_TIMEOUT;
            for packet in (0..if read { 8 } else { 4 }).filter(|packet| can_wait || ![0, 3].contains(packet))
            {
                let access = self.access(read, 4);
                self.alone(Step::Access(Access { transit: flipped(packet, wire), ..access }));
            }
        }
        for round in 0..400 {
            let (read, bytes) = (round % 4 == 0, SIZES[round / 4 % 8]);
            let code = if read { Kind::Read } else { Kind::Write }.size(bytes.into()).code();
            let transit = Transit { flips: self.author.outvoted(code), ..Transit::default() };
            let transaction = self.transaction(read, bytes);
            self.alone(Step::Arrive(Transaction { transit, ..transaction }));
        }
    }

    /// Replies that are lost, late or only just in time, and a link that is dead before or within a message.
    fn timeouts(&mut self) {
        self.begin(with_timeout(300));
        let (timeout, is_short) =
            (self.config.timeout.min(LONG_TIMEOUT) as u32, self.config.timeout <= SHORT_TIMEOUT);
        for (module, read) in
            (0..if is_short { MASTERS } else { 0 }).flat_map(|module| [(module, false), (module, true)])
        {
            for (fate, delay) in
                [(Fate::Lost, 0), (Fate::Answered, timeout), (Fate::Answered, timeout + 90), (Fate::Lost, 0)]
            {
                let (first, next) = (self.access_by(module, read, 8), self.access_by(module, read, 8));
                let what = Transfer { cluster: first.what.cluster, ..next.what };
                self.add(Step::Access(Access { fate, delay, ..first }));
                self.alone(Step::Access(Access { what, delay: 120.min(timeout / 2), ..next }));
            }
            for lead in [0, 50] {
                for module in [module, module, (module + 1) % MASTERS] {
                    let access = self.access_by(module, read, 16);
                    self.add(Step::Access(access));
                }
                self.add(Step::Wait(lead));
                self.alone(Step::Stall { output: 0, cycles: timeout + 150 + 4 * lead });
            }
        }
        for early in (0..if is_short { 120 } else { 0 }).map(|early| early / 2) {
            let read = self.author.one_in(2);
            let access = self.access(read, 1);
            self.alone(Step::Access(Access { delay: timeout.saturating_sub(early), ..access }));
        }
        // Each master's first access times out between two of its beats.
        self.begin(with_timeout(60));
        for module in 0..MASTERS {
            let (long, next) = (self.access_by(module, false, 128), self.access_by(module, true, 1));
            self.add(Step::Access(long));
            self.alone(Step::Access(next));
        }
        // Every master at once, so that a design with one long time-out is waited for only once.
        self.begin(with_timeout(LONG_WAITS[2]));
        for module in (0..MASTERS).filter(|_| self.config.timeout <= LONG_TIMEOUT).collect::<Vec<_>>() {
            let (lost, next) = (self.access_by(module, module == 3, 4), self.access_by(module, true, 4));
            self.add(Step::Access(Access { fate: Fate::Lost, ..lost }));
            self.add(Step::Access(Access { fate: Fate::OtherEpoch, ..next }));
        }
    }

    /// The receive memory fills behind a stalled link, to the brim and beyond.
    fn overflows(&mut self) {
        for (slots, stalls) in [1, 3, u16::MAX].into_iter().flat_map(|slots| [(slots, false), (slots, true)])
        {
            self.begin(Settings {
                receive_slots: Some(slots),
                stall_when_full: Some(stalls),
                ..Settings::default()
            });
            for (quirk, more) in [(Quirk::None, 0), (Quirk::Pushy, 4), (Quirk::None, 2)] {
                let count = self.config.receive_slots as u32 + more;
                self.add(Step::Stall { output: 0, cycles: 100 + 30 * count });
                for number in 0..count {
                    let transaction = self.transaction(number % 3 == 0, SIZES[number as usize % 5]);
                    self.add(Step::Arrive(Transaction { quirk, ..transaction }));
                }
                self.add(Step::Drain);
            }
        }
    }

    fn resets(&mut self) {
        self.begin(with_timeout(250));
        for round in 0..120 {
            self.burst(6, 3);
            (round % 4 == 0).then(|| self.add(Step::Stall { output: 0, cycles: 500 }));
            self.add(Step::Wait(1 + round * 4));
            self.add(Step::Reset);
            self.traffic(5);
        }
    }

    fn long_waits(&mut self) {
        for cycles in LONG_WAITS {
            self.begin(Settings::default());
            self.add(Step::Stall { output: 0, cycles });
            let (access, transaction) = (self.access(false, 16), self.transaction(false, 16));
            self.add(Step::Access(access));
            let transit = Transit { gap: Some((14, cycles)), ..Transit::default() };
            self.alone(Step::Arrive(Transaction { transit, ..transaction }));
        }
    }

    /// So many accesses and transactions at once, of the first so many `sizes`.
    fn burst(&mut self, count: u32, sizes: u32) {
        let (can_wait, hesitant) = (self.config.timeout <= SHORT_TIMEOUT, self.author.random.pick(&[3, 20]));
        let arrivals = self.author.random.pick(&[1, 2, 2, 3]);
        for _ in 0..count {
            let (read, bytes) = (self.author.one_in(2), SIZES[self.author.below(sizes) as usize]);
            let is_arrival = self.author.below(4) < arrivals;
            let kind = if read { Kind::Read } else { Kind::Write };
            let size = if is_arrival { kind } else { kind.reply() }.size(bytes.into());
            let mut transit = self.author.transit(size.packets(), hesitant);
            let (packet, wire) = (self.author.below(size.packets() as u32) as u8, self.author.below(9) as u8);
            let is_lost = !is_arrival && [0, 3].contains(&packet);
            let is_flipped = self.author.one_in(12) && (!is_lost || can_wait && self.author.one_in(4));
            transit.flips.extend(is_flipped.then_some((packet, wire)));
            let step = if is_arrival {
                let target = if self.author.one_in(10) {
                    self.author.random.pick(&Target::ALL)
                } else {
                    Target::Memory
                };
                Step::Arrive(Transaction { target, transit, ..self.transaction(read, bytes) })
            } else {
                let fate =
                    if self.author.one_in(5) { self.author.random.pick(&FATES) } else { Fate::Answered };
                let fate = if can_wait && self.author.one_in(100) { Fate::Lost } else { fate };
                Step::Access(Access {
                    fate,
                    delay: self.author.small(7),
                    transit,
                    ..self.access(read, bytes)
                })
            };
            self.add(step);
        }
    }

    /// So many random accesses and transactions, in spells that each have a mood of their own.
    fn traffic(&mut self, count: u32) {
        for spell in 0..count.div_ceil(60) {
            let pace = if self.author.one_in(2) { Pace::Always } else { self.author.random.pick(&PACES) };
            self.add(Step::Receive { output: 0, pace });
            let sizes = self.author.random.pick(&[4, 4, 5, 8]);
            self.burst((count - 60 * spell).min(60), sizes);
            self.add(Step::Drain);
        }
    }
}
