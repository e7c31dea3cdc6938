//! Sleep and waking.

use multiplus_rtl::{NEVER, Schedule, latch};

fn asleep(blocks: usize) -> Schedule {
    let mut schedule = Schedule::new(blocks);
    schedule.evaluate(|_| false);
    schedule
}

#[test]
fn latch_stores_and_tells_whether_that_was_a_change() {
    let mut register = 1;
    assert_eq!((latch(&mut register, 1), register), (false, 1));
    assert_eq!((latch(&mut register, 2), register), (true, 2));
}

#[test]
fn every_block_starts_awake_and_only_those_that_change_stay_so() {
    let mut schedule = Schedule::new(4);
    assert_eq!((schedule.awake(), schedule.changed()), (&[0, 1, 2, 3][..], &[][..]));
    schedule.evaluate(|id| id % 2 == 1);
    schedule.wake(2);
    assert_eq!((schedule.awake(), schedule.changed()), (&[1, 3, 2][..], &[1, 3][..]));
    let mut clocked = Vec::new();
    schedule.evaluate(|id| {
        clocked.push(id);
        false
    });
    assert_eq!((clocked, schedule.awake()), (vec![1, 3, 2], &[][..]));
}

#[test]
fn a_block_is_listed_once_however_often_it_is_woken() {
    let mut schedule = asleep(3);
    for (id, woken) in [(0, false), (2, true), (2, false), (2, true), (2, true)] {
        schedule.wake_if(id, woken);
    }
    assert_eq!(schedule.awake(), [2]);
    schedule.wake_all();
    schedule.wake(1);
    assert_eq!(schedule.awake(), [2, 0, 1]);
}

#[test]
fn the_next_event_is_now_while_a_block_is_awake_and_otherwise_an_alarm() {
    let mut schedule = asleep(3);
    assert_eq!(schedule.next_event(5, 99), 99);
    schedule.set_alarm(1, 40, 5);
    assert_eq!([schedule.next_event(5, 99), schedule.next_event(5, 30)], [40, 30]);
    schedule.ring(39);
    assert_eq!(schedule.awake(), []);
    schedule.ring(40);
    assert_eq!((schedule.awake(), schedule.next_event(40, 99)), (&[1][..], 40));
}

#[test]
fn an_alarm_that_is_already_due_clears_the_last() {
    for due in [4, 5] {
        let mut schedule = asleep(1);
        schedule.set_alarm(0, 40, 0);
        schedule.set_alarm(0, due, 5);
        assert_eq!(schedule.next_event(5, NEVER), NEVER);
    }
}

#[test]
fn a_schedule_tells_which_blocks_are_awake_and_whether_any_changed() {
    let state = |schedule: &Schedule| {
        ([0, 1].map(|id| schedule.is_awake(id)), schedule.is_asleep(), !schedule.changed().is_empty())
    };
    let mut schedule = asleep(2);
    assert_eq!(state(&schedule), ([false, false], true, false));
    schedule.wake(1);
    assert_eq!(state(&schedule), ([false, true], false, false));
    schedule.evaluate(|_| true);
    assert_eq!(state(&schedule), ([false, true], false, true));
}

#[test]
fn blocks_tick_in_the_order_woken_and_those_that_changed_are_published_with_their_alarms() {
    let (mut schedule, mut blocks, mut published) = (asleep(9), [0; 9], Vec::new());
    [8, 2, 5, 0, 7].into_iter().for_each(|id| schedule.wake(id));
    schedule.tick(&mut blocks, |id, block| (*block += 1, id != 2).1);
    schedule.publish(1, |id| (published.push(id), if id == 5 { 40 } else { NEVER }).1);
    assert_eq!((blocks, published), ([1, 0, 1, 0, 0, 1, 0, 1, 1], vec![8, 5, 0, 7]));
    schedule.evaluate(|_| false);
    assert_eq!(schedule.next_event(2, NEVER), 40);
}

#[test]
fn a_block_that_is_removed_is_never_woken() {
    let mut schedule = Schedule::new(3);
    schedule.remove(1);
    assert_eq!(schedule.awake(), [0, 2]);
    schedule.evaluate(|_| false);
    schedule.wake_all();
    assert_eq!(schedule.awake(), [0, 2]);
}
