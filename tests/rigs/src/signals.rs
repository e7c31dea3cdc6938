//! Reading probed signals by name.

use multiplus_rtl::{Design, Format, Probe, Signal};

/// The values that a block gives a probe.
pub fn values(give: impl FnOnce(&mut Probe)) -> Vec<u64> {
    let mut probe = Probe::default();
    give(&mut probe);
    probe.values().to_vec()
}

/// The signals of one block in one cycle.
pub struct Signals(Probe);

impl Signals {
    /// Also checks that every value fits its width.
    pub fn of(give: impl FnOnce(&mut Probe)) -> Self {
        let mut probe = Probe::describing();
        give(&mut probe);
        for (signal, value) in probe.signals().iter().zip(probe.values()) {
            assert!(u64::BITS - value.leading_zeros() <= signal.width, "{value:#x} overflows {signal:?}");
        }
        Self(probe)
    }

    pub fn at(design: &dyn Design, path: &str) -> Self {
        let block = (0..design.blocks()).find(|&block| design.path(block) == path);
        Self::of(|probe| design.probe(block.unwrap_or_else(|| panic!("no block is {path}")), probe))
    }

    fn find(&self, name: &str) -> (&Signal, u64) {
        let index = self.0.signals().iter().position(|signal| signal.name == name);
        let index = index.unwrap_or_else(|| panic!("no signal is {name}"));
        (&self.0.signals()[index], self.0.values()[index])
    }

    pub fn get(&self, name: &str) -> u64 {
        self.find(name).1
    }

    /// The values of the space-separated `names`, as a waveform shows them.
    pub fn show(&self, names: &str) -> String {
        let show = |(signal, value): (&Signal, u64)| match signal.format {
            Format::Binary => format!("{value:b}"),
            Format::Hex | Format::Text(_) => format!("{value:#x}"),
            Format::Decimal => value.to_string(),
            Format::Named(names) => names.values[value as usize].to_owned(),
        };
        names.split_whitespace().map(|name| show(self.find(name))).collect::<Vec<_>>().join(" ")
    }

    /// Each signal's name and width, as `name:width`.
    pub fn declared(&self) -> String {
        let declare = |signal: &Signal| format!("{}:{}", signal.name, signal.width);
        self.0.signals().iter().map(declare).collect::<Vec<_>>().join(" ")
    }
}

/// Follows every signal of a design from cycle to cycle.
#[derive(Default)]
pub struct Watcher {
    /// By block.
    pub values: Vec<Vec<u64>>,
}

impl Watcher {
    /// Reads this cycle's signals, and checks that `visit_active` misses no block that changed.
    pub fn sample(&mut self, design: &dyn Design) {
        let mut active = vec![self.values.is_empty(); design.blocks()];
        design.visit_active(&mut |block| active[block] = true);
        self.values.resize(design.blocks(), Vec::new());
        let mut probe = Probe::default();
        for (block, last) in self.values.iter_mut().enumerate() {
            probe.clear();
            design.probe(block, &mut probe);
            if probe.values() != last {
                assert!(active[block], "{} changed, but was not visited", design.path(block));
                probe.values().clone_into(last);
            }
        }
    }
}
