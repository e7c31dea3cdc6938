//! A state machine over lanes, written as the rows of its table.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::{Lanes, Named};

/// A wire for each of the `N` values of the enumeration `K`. As a state register, one is high in each lane.
///
/// ```
/// use multiplus_rtl::{OneHot, named};
///
/// named! {
///     enum Door { Shut = "SHUT", Open = "OPEN", }
/// }
///
/// // 16 doors, of which the first two are pushed.
/// let (mut doors, pushed) = (OneHot::<Door, u16, 2>::all_in(Door::Shut), 0b11);
/// let mut table = doors.table();
/// let opened = table.when(Door::Shut, pushed).go(Door::Open);
/// table.when(Door::Open, !pushed).go(Door::Shut);
/// assert_eq!((table.clock(), opened, doors[Door::Open]), (0b11, 0b11, 0b11));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OneHot<K, L, const N: usize>([L; N], PhantomData<K>);

impl<K: Named, L: Lanes, const N: usize> OneHot<K, L, N> {
    /// Every wire low.
    pub const LOW: Self = Self([L::LOW; N], PhantomData);

    /// Every lane in one state.
    #[inline(always)]
    pub fn all_in(state: K) -> Self {
        let mut states = Self::LOW;
        states[state] = L::HIGH;
        states
    }

    /// What `pick` takes of each wire, such as one lane.
    #[inline(always)]
    pub fn map<M: Lanes>(&self, pick: impl Fn(&L) -> M) -> OneHot<K, M, N> {
        let mut picked = OneHot::LOW;
        for code in 0..N {
            picked.0[code] = pick(&self.0[code]);
        }
        picked
    }

    /// The reverse: `put` is given each wire, with that of `part`.
    #[inline(always)]
    pub fn update<M: Lanes>(&mut self, part: &OneHot<K, M, N>, put: impl Fn(&mut L, M)) {
        for code in 0..N {
            put(&mut self.0[code], part.0[code]);
        }
    }

    /// The [`code`](Named::code) of the state of one lane.
    #[inline(always)]
    pub fn code(&self, lane: usize) -> usize {
        self.0.iter().enumerate().map(|(code, wire)| code * usize::from(wire.lane(lane))).sum()
    }

    /// Begins a clock edge.
    #[inline(always)]
    pub fn table(&mut self) -> Table<'_, K, L, N> {
        Table { staying: *self, entering: Self::LOW, state: self }
    }
}

impl<K: Named, L: Lanes, const N: usize> Default for OneHot<K, L, N> {
    fn default() -> Self {
        Self::LOW
    }
}

impl<K: Named, L, const N: usize> Index<K> for OneHot<K, L, N> {
    type Output = L;

    #[inline(always)]
    fn index(&self, key: K) -> &L {
        &self.0[usize::from(key.code())]
    }
}

impl<K: Named, L, const N: usize> IndexMut<K> for OneHot<K, L, N> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut L {
        &mut self.0[usize::from(key.code())]
    }
}

/// The rows of one clock edge. A lane takes the first that fits it, and keeps its state if none does.
#[derive(Debug)]
pub struct Table<'a, K, L, const N: usize> {
    state: &'a mut OneHot<K, L, N>,
    staying: OneHot<K, L, N>,
    entering: OneHot<K, L, N>,
}

impl<K: Named, L: Lanes, const N: usize> Table<'_, K, L, N> {
    /// The lanes that are in `state`, meet `condition`, and have taken no earlier row.
    #[inline(always)]
    pub fn when(&mut self, state: K, condition: L) -> Row<'_, K, L, N> {
        let lanes = self.staying[state] & condition;
        self.staying[state] = self.staying[state] ^ lanes;
        Row { lanes, entering: &mut self.entering }
    }

    /// Stores the next states. Returns the lanes that took a row.
    #[inline(always)]
    pub fn clock(self) -> L {
        let mut moved = L::LOW;
        for code in 0..N {
            self.state.0[code] = self.staying.0[code] | self.entering.0[code];
            moved = moved | self.entering.0[code];
        }
        moved
    }
}

/// The lanes that take one row of a [`Table`].
#[derive(Debug)]
#[must_use = "a row must `go` somewhere"]
pub struct Row<'a, K, L, const N: usize> {
    lanes: L,
    entering: &'a mut OneHot<K, L, N>,
}

impl<K: Named, L: Lanes, const N: usize> Row<'_, K, L, N> {
    /// Sends them to `next`, and returns them.
    #[inline(always)]
    pub fn go(self, next: K) -> L {
        self.entering[next] = self.entering[next] | self.lanes;
        self.lanes
    }
}
