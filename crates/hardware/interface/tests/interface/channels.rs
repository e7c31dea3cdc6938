//! A DMA controller with several blocks in flight. Each channel has a bus and a memory to itself.

use std::collections::BTreeMap;

use multiplus_bus::{MasterInputs, SlaveInputs, SlaveOutputs, Status, WaitStates};
use multiplus_interface::{Config, Descriptor, DmaStatus};
use multiplus_rigs::{Signals, check, one_in, steps, values};
use multiplus_rtl::{Cycle, NEVER};
use proptest::array::uniform5;
use proptest::sample::select;

use crate::dma::{HERE, THERE};
use crate::pinned::Pinned;
use crate::pins::{SlavePort, Target, initial};

struct Rig {
    dma: Pinned,
    now: Cycle,
    targets: Vec<Target>,
}

fn registers(dma: &Pinned) -> Vec<u64> {
    values(|probe| dma.probe(probe))
}

impl SlavePort for Rig {
    fn cycle(&mut self, slave: SlaveInputs) -> SlaveOutputs {
        let mut lines = Vec::new();
        for (target, master) in self.targets.iter_mut().zip(&self.dma.masters) {
            lines.push(target.lines(master.outputs()));
            target.clock(self.now, master.outputs());
        }
        self.clock(slave, &lines);
        self.dma.slave.outputs()
    }
}

impl Rig {
    fn new(channels: u8) -> Self {
        let mut config = Config::new(128);
        (config.dma_blocks, config.timing.watchdog, config.timing.retry_wait) = (channels, 20, 5);
        let targets = (0..channels).map(|_| Target::default()).collect();
        Self { dma: Pinned::new(1, &config), now: 0, targets }
    }

    fn clock(&mut self, slave: SlaveInputs, lines: &[MasterInputs]) {
        let before = registers(&self.dma);
        let has_changed = self.dma.tick(self.now, &slave, lines);
        assert_eq!(has_changed, registers(&self.dma) != before, "cycle {}", self.now);
        self.now += 1;
    }

    fn run(&mut self, cycles: Cycle) {
        (0..cycles).for_each(|_| _ = self.cycle(SlaveInputs::default()));
    }

    /// Runs until no channel that may have its bus has work.
    fn settle(&mut self) {
        let mut quiet = 0;
        while quiet < 3 {
            assert!(self.now < 2000, "the controller never rests");
            self.run(1);
            let mut channels = self.dma.dma.channels().iter().zip(&self.targets);
            let rests =
                channels.all(|(channel, target)| channel.access().is_none() || target.withholds_grant);
            quiet = if rests { quiet + 1 } else { 0 };
        }
    }

    /// A copy to `offset` in the far node. From 1, 31 bytes are blocks at 1, 2, 4, 8 and 16.
    fn program(&mut self, member: usize, offset: u64, length: u64) {
        let descriptor = Descriptor { source: HERE + offset, destination: THERE + offset, length };
        assert_eq!(self.attempt(Descriptor::word(1).by(member), &descriptor.to_bytes()).0, Status::Ok);
    }

    fn status(&mut self, member: usize) -> DmaStatus {
        DmaStatus::from_bits(self.attempt(DmaStatus::word(1).by(member), &[]).1[7].into())
    }

    /// For each channel, the offsets of the blocks that it has tried to write.
    fn blocks(&self) -> Vec<Vec<u32>> {
        let of_channel = |(module, target): (usize, &Target)| {
            assert!(target.accesses.iter().all(|word| word.module() == module));
            target
                .accesses
                .iter()
                .filter(|word| !word.is_read())
                .map(|word| word.address().offset())
                .collect()
        };
        (10..).zip(&self.targets).map(of_channel).collect()
    }

    fn signals(&self) -> Signals {
        Signals::of(|probe| self.dma.probe(probe))
    }
}

const OK: DmaStatus = DmaStatus::Ended(Status::Ok);

#[test]
fn blocks_are_dealt_in_rotation_which_goes_on_from_one_descriptor_to_the_next() {
    for (channels, blocks) in [
        (2, &[&[1, 4, 16, 34][..], &[2, 8, 33]][..]),
        (3, &[&[1, 8, 34], &[2, 16], &[4, 33]]),
        (5, &[&[1, 33], &[2, 34], &[4], &[8], &[16]]),
    ] {
        let mut rig = Rig::new(channels);
        rig.program(2, 1, 31);
        rig.program(7, 33, 3);
        rig.settle();
        assert_eq!((rig.status(2), rig.status(7)), (OK, OK));
        assert_eq!(rig.blocks(), blocks);
        let written: BTreeMap<u64, u8> = rig.targets.into_iter().flat_map(|target| target.written).collect();
        let due = (1..32).chain(33..36).map(|offset| (THERE + offset, initial(HERE + offset, 1)[0]));
        assert!(written.into_iter().eq(due));
    }
}

#[test]
fn a_channel_that_is_held_up_keeps_its_turn_and_its_member_busy() {
    let mut rig = Rig::new(3);
    rig.targets[1].withholds_grant = true;
    rig.program(4, 1, 63);
    rig.settle();
    assert_eq!(rig.blocks(), [&[1, 8][..], &[], &[4]]);
    assert_eq!(
        rig.signals().show(
            "turn more busy state channel_1.state channel_1.member channel_1.remaining channel_2.state"
        ),
        "1 1 10000 IDLE READ_1 4 62 IDLE"
    );
    rig.targets[1].withholds_grant = false;
    rig.settle();
    assert_eq!((rig.status(4), rig.blocks()), (OK, vec![vec![1, 8], vec![2, 16], vec![4, 32]]));
}

#[test]
fn a_channel_takes_its_next_block_as_its_write_succeeds_but_a_new_descriptor_only_when_idle() {
    let (mut rig, mut states) = (Rig::new(2), Vec::new());
    rig.targets[0].withholds_grant = true;
    rig.program(0, 1, 15);
    rig.program(1, 32, 1);
    rig.targets[0].withholds_grant = false;
    for _ in 0..80 {
        states.push(rig.signals().show("state member"));
        rig.run(1);
    }
    states.dedup();
    assert_eq!(
        states,
        ["READ_1 0", "WRITE 0", "READ_1 0", "WRITE 0", "IDLE 0", "READ_1 1", "WRITE 1", "IDLE 1"]
    );
}

#[test]
fn short_copies_overlap_and_each_member_is_busy_until_all_its_own_blocks_have_ended() {
    let mut rig = Rig::new(3);
    rig.targets[0].withholds_grant = true;
    rig.program(5, 1, 3);
    rig.program(3, 8, 8);
    rig.settle();
    assert_eq!(rig.blocks(), [&[][..], &[2], &[8]]);
    assert_eq!([rig.status(5), rig.status(3)], [DmaStatus::Busy, OK]);
    rig.targets[0].withholds_grant = false;
    rig.settle();
    assert_eq!((rig.status(5), rig.blocks()), (OK, vec![vec![1], vec![2], vec![8]]));
}

#[test]
fn after_a_failure_no_more_is_dealt_and_the_status_is_that_of_the_first_to_fail_in_time() {
    let mut rig = Rig::new(3);
    rig.targets[0].withholds_grant = true;
    rig.targets[0].failing = Some((1, Status::Timeout));
    rig.targets[1].failing = Some((0, Status::ParityError));
    rig.program(6, 1, 63);
    rig.settle();
    assert_eq!(rig.status(6), DmaStatus::Busy);
    rig.targets[0].withholds_grant = false;
    rig.settle();
    assert_eq!(rig.status(6), DmaStatus::Ended(Status::ParityError));
    assert_eq!(rig.blocks(), [&[1][..], &[], &[4]]);
}

#[test]
fn one_members_failure_does_not_stop_anothers_descriptor() {
    let mut rig = Rig::new(2);
    rig.targets[0].withholds_grant = true;
    rig.targets[0].failing = Some((0, Status::BusError));
    rig.program(8, 0, 1);
    rig.program(9, 1, 7);
    rig.settle();
    rig.targets[0].withholds_grant = false;
    rig.settle();
    assert_eq!([rig.status(8), rig.status(9)], [DmaStatus::Ended(Status::BusError), OK]);
    assert_eq!(rig.blocks(), [&[2][..], &[1, 4]]);
}

#[test]
fn the_alarm_is_the_earliest_watchdog_of_any_channel() {
    let mut rig = Rig::new(2);
    rig.targets.iter_mut().for_each(|target| target.wait = WaitStates::Endless);
    rig.targets[0].withholds_grant = true;
    assert_eq!(rig.dma.alarm(), NEVER);
    rig.program(0, 1, 3);
    rig.run(10);
    rig.targets[0].withholds_grant = false;
    rig.run(6);
    let deadlines = ["master.deadline", "channel_1.master.deadline"].map(|name| rig.signals().get(name));
    assert!(deadlines[1] < deadlines[0] && rig.dma.alarm() == deadlines[1], "{deadlines:?}");
    rig.settle();
    assert_eq!((rig.status(0), rig.dma.alarm()), (DmaStatus::Ended(Status::BusError), NEVER));
}

/// The lines keep to no protocol, so that any two can change in one cycle, or any one alone.
#[test]
fn a_controller_that_sleeps_equals_one_that_is_awake_under_any_lines() {
    let status = select(&[Status::Ok, Status::Retry, Status::ViaNetwork]);
    check(steps((0..2_usize, uniform5(one_in(5)), status), 2000), |steps| {
        let (mut rig, mut lines, mut slave) =
            (Rig::new(2), [MasterInputs::default(); 2], SlaveInputs::default());
        (0..10).for_each(|member| rig.program(member, 0, 4096));
        for (channel, flips, status) in steps {
            let one = &mut lines[channel];
            let levels = [
                &mut one.grant,
                &mut one.ack,
                &mut one.done,
                &mut slave.address_strobe,
                &mut slave.data_strobe,
            ];
            levels.into_iter().zip(flips).for_each(|(level, flips)| *level ^= flips);
            one.status = status;
            rig.clock(slave, &lines);
        }
    });
}

#[test]
fn only_a_controller_with_several_channels_shows_whose_turn_it_is() {
    let [one, two] = [1, 2].map(|channels| Rig::new(channels).signals().declared());
    let further = two.strip_prefix(&format!("turn:3 more:1 {one} ")).unwrap();
    assert!(further.split(' ').all(|signal| signal.starts_with("channel_1.")));
    let own = "state:2 member:4 source:36 destination:36 remaining:27 master.state:4";
    assert!(further.replace("channel_1.", "").starts_with(own) && !one.contains("channel"));
}
