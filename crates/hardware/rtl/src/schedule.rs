//! Which blocks are awake.

use prefetch_index::prefetch_index;

use crate::{Alarms, Cycle, NEVER};

#[derive(Clone, Debug)]
struct AwakeList {
    /// One entry longer than there are blocks, so that `wake` can write without a branch.
    ids: Vec<u32>,
    len: usize,
    listed: Vec<bool>,
}

impl AwakeList {
    #[inline(always)]
    fn wake_if(&mut self, id: usize, woken: bool) {
        let (len, listed) = (self.len, &mut self.listed[id]);
        let (was_listed, next) = (*listed, &mut self.ids[len]);
        (*next, *listed) = (id as u32, was_listed | woken);
        self.len = len + usize::from(woken & !was_listed);
    }
}

/// The sleep and alarms of a bank of like blocks, numbered from 0.
///
/// A block stays awake while its state changes. Whoever changes one of its inputs wakes it.
#[derive(Clone, Debug)]
pub struct Schedule {
    awake: AwakeList,
    /// The first `changed` entries of the list changed state in the last evaluation.
    changed: usize,
    alarms: Alarms,
}

impl Schedule {
    /// A bank of `blocks`, all awake.
    pub fn new(blocks: usize) -> Self {
        let awake = AwakeList { ids: vec![0; blocks + 1], len: 0, listed: vec![false; blocks] };
        let mut schedule = Self { awake, changed: 0, alarms: Alarms::new(blocks) };
        schedule.wake_all();
        schedule
    }

    /// Has a block evaluated at the next clock edge.
    #[inline(always)]
    pub fn wake(&mut self, id: usize) {
        self.awake.wake_if(id, true);
    }

    /// Wakes a block if `woken`, without a branch for the processor to mispredict.
    #[inline(always)]
    pub fn wake_if(&mut self, id: usize, woken: bool) {
        self.awake.wake_if(id, woken);
    }

    /// Counts a block among those that [`changed`](Self::changed). No block may have been woken since the evaluation.
    #[inline(always)]
    pub fn note_change(&mut self, id: usize) {
        self.wake(id);
        self.changed = self.awake.len;
    }

    /// Wakes every block.
    pub fn wake_all(&mut self) {
        for id in 0..self.awake.listed.len() {
            self.wake(id);
        }
    }

    /// Takes a block out for good, before the first edge: nothing wakes it any more.
    pub fn remove(&mut self, id: usize) {
        let AwakeList { ids, len, listed } = &mut self.awake;
        if let Some(position) = ids[..*len].iter().position(|&other| other as usize == id) {
            ids.copy_within(position + 1..*len, position);
            *len -= 1;
        }
        // A block that passes for listed is not listed again, and that takes `wake` no extra test.
        listed[id] = true;
    }

    /// The blocks whose registers or inputs may differ from the last cycle's.
    #[inline]
    pub fn awake(&self) -> &[u32] {
        &self.awake.ids[..self.awake.len]
    }

    /// Whether there is none of those.
    #[inline(always)]
    pub fn is_asleep(&self) -> bool {
        self.awake.len == 0
    }

    /// Whether a block is one of those.
    #[inline]
    pub fn is_awake(&self, id: usize) -> bool {
        self.awake.listed[id]
    }

    /// The blocks whose registers changed at the last clock edge.
    #[inline]
    pub fn changed(&self) -> &[u32] {
        &self.awake.ids[..self.changed]
    }

    /// Whether there is any of those.
    #[inline(always)]
    pub fn has_changed(&self) -> bool {
        self.changed > 0
    }

    /// Clocks each awake block with `clock`, which returns whether its state changed. The
    /// others go to sleep.
    #[inline(always)]
    pub fn evaluate(&mut self, mut clock: impl FnMut(usize) -> bool) {
        self.evaluate_looking_ahead(
            #[inline(always)]
            |id, _| clock(id),
        );
    }

    /// The same, for `blocks` that lie in a slice.
    ///
    /// Call this and [`publish`](Self::publish) each from a function that is never inlined, and whose
    /// arguments are all that it touches. The loop then has the processor's registers to itself, and
    /// the compiler knows that nothing in it aliases.
    #[inline(always)]
    pub fn tick<B>(&mut self, blocks: &mut [B], mut clock: impl FnMut(usize, &mut B) -> bool) {
        self.evaluate_looking_ahead(
            #[inline(always)]
            |id, soon| {
                prefetch_index(&*blocks, soon);
                clock(id, &mut blocks[id])
            },
        );
    }

    /// Gives `drive` each block that changed at the edge before cycle `now`. It returns the block's alarm.
    #[inline(always)]
    pub fn publish(&mut self, now: Cycle, mut drive: impl FnMut(usize) -> Cycle) {
        for position in 0..self.changed {
            let id = self.awake.ids[position] as usize;
            let alarm = drive(id);
            // Most kinds of block never set one, and their loops then leave the wheel alone.
            if alarm != NEVER || self.alarms.any() {
                self.set_alarm(id, alarm, now);
            }
        }
    }

    /// `clock` is also given a block whose turn is near.
    #[inline(always)]
    fn evaluate_looking_ahead(&mut self, mut clock: impl FnMut(usize, usize) -> bool) {
        const AHEAD: usize = 3;
        let (ids, listed) = (&mut self.awake.ids[..self.awake.len], &mut self.awake.listed[..]);
        let mut kept = 0;
        for index in 0..ids.len() {
            let id = ids[index];
            let changed = clock(id as usize, ids[(index + AHEAD).min(ids.len() - 1)] as usize);
            listed[id as usize] = changed;
            ids[kept] = id;
            kept += usize::from(changed);
        }
        (self.awake.len, self.changed) = (kept, kept);
    }

    /// Sets the alarm of a block that is awake in cycle `now`, and so needs none until later.
    #[inline]
    pub fn set_alarm(&mut self, id: usize, due: Cycle, now: Cycle) {
        self.alarms.set(id, if due > now { due } else { NEVER });
    }

    /// Wakes the blocks whose alarm is set for `now`.
    #[inline]
    pub fn ring(&mut self, now: Cycle) {
        self.alarms.ring(now, |id| self.awake.wake_if(id, true));
    }

    /// The first cycle from `now` on in which a block is awake, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        if self.awake.len > 0 { now } else { self.alarms.earliest(now, limit) }
    }
}
