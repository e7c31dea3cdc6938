//! One cache's tags. It has no data, since a trace has none.

use crate::CacheShape;

#[derive(Clone, Copy, Debug, Default)]
struct Way {
    /// The address of its first byte.
    line: u64,
    is_valid: bool,
    is_dirty: bool,
}

/// Each set has its ways in the order of their last use, the latest first.
#[derive(Debug)]
pub(crate) struct Cache {
    ways: Vec<Way>,
    per_set: usize,
    line_bits: u32,
    last_set: u64,
}

impl Cache {
    pub fn new(shape: CacheShape) -> Self {
        let lines = shape.size.0 / shape.line.0;
        Self {
            ways: vec![Way::default(); lines as usize],
            per_set: shape.ways as usize,
            line_bits: shape.line.0.ilog2(),
            last_set: lines / shape.ways - 1,
        }
    }

    fn set(&mut self, line: u64) -> &mut [Way] {
        let set = (line >> self.line_bits & self.last_set) as usize;
        &mut self.ways[set * self.per_set..][..self.per_set]
    }

    /// Uses a line, if it is there.
    pub fn hits(&mut self, line: u64, dirties: bool) -> bool {
        let set = self.set(line);
        let Some(place) = set.iter().position(|way| way.is_valid && way.line == line) else { return false };
        set[place].is_dirty |= dirties;
        if place > 0 {
            set[..=place].rotate_right(1);
        }
        true
    }

    /// Brings in a line that is not there. Returns the one that it displaces, if that is dirty.
    pub fn fill(&mut self, line: u64, is_dirty: bool) -> Option<u64> {
        let set = self.set(line);
        let place = set.iter().position(|way| !way.is_valid).unwrap_or(set.len() - 1);
        let old = std::mem::replace(&mut set[place], Way { line, is_valid: true, is_dirty });
        set[..=place].rotate_right(1);
        old.is_dirty.then_some(old.line)
    }

    /// Cleans the lines that have any of the bytes from `first` to `last`, and with `forgets` drops them. Returns those that were dirty.
    pub fn clean(&mut self, first: u64, last: u64, forgets: bool) -> Vec<u64> {
        let (lines, mut dirty) = (first >> self.line_bits..=last >> self.line_bits, Vec::new());
        let line_bits = self.line_bits;
        let mut clean = |ways: &mut [Way]| {
            for way in ways.iter_mut().filter(|way| way.is_valid && lines.contains(&(way.line >> line_bits)))
            {
                dirty.extend(way.is_dirty.then_some(way.line));
                (way.is_valid, way.is_dirty) = (!forgets, false);
            }
        };
        match lines.end() - lines.start() > self.last_set {
            true => clean(&mut self.ways),
            false => lines.clone().for_each(|line| clean(self.set(line << line_bits))),
        }
        dirty
    }
}
