//! A waveform, as `wellen` reads it.

use wellen::simple::Waveform;
use wellen::{SignalRef, SignalValueRef};

use crate::rig::Folder;

pub struct Waves {
    pub wave: Waveform,
    pub signals: Vec<(String, SignalRef)>,
}

impl Waves {
    pub fn load(folder: &Folder, name: &str) -> Self {
        let mut wave = wellen::simple::read(folder.path(name)).unwrap();
        let hierarchy = wave.hierarchy();
        let signals: Vec<_> = hierarchy
            .all_vars()
            .map(|var| (hierarchy[var].full_name(hierarchy), hierarchy[var].signal_ref()))
            .collect();
        wave.load_signals(&signals.iter().map(|(_, signal)| *signal).collect::<Vec<_>>());
        Self { wave, signals }
    }

    pub fn names(&self) -> Vec<String> {
        self.signals.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A string, the text that is on over 64 wires, or else a number in hex.
    pub fn value_at(&self, signal: SignalRef, time: u64) -> String {
        let index = self.wave.time_table().partition_point(|&other| other <= time) - 1;
        let signal = self.wave.get_signal(signal).unwrap();
        let offset = signal.get_offset(index as u32).unwrap();
        let bits = match signal.get_value_at(&offset, offset.elements - 1) {
            SignalValueRef::String(name) => return name.into(),
            bits => bits.to_bit_string().unwrap(),
        };
        let letter = |at: usize| char::from(u8::from_str_radix(&bits[at..at + 8], 2).unwrap());
        match bits.len() {
            ..=64 => format!("{:#x}", u64::from_str_radix(&bits, 2).unwrap()),
            wires => (0..wires).step_by(8).map(letter).filter(|&letter| letter != '\0').collect(),
        }
    }

    /// The first cycle and the last.
    pub fn cycles(&self) -> [u64; 2] {
        let times = self.wave.time_table();
        [times[0] / 40, times[times.len() - 1] / 40 - 1]
    }

    /// The value of a signal in each cycle.
    #[track_caller]
    pub fn trace(&self, name: &str) -> Vec<String> {
        let found = self.signals.iter().find(|(own, _)| own.strip_prefix("multiplus.") == Some(name));
        let (signal, [first, last]) = (found.unwrap_or_else(|| panic!("no {name}")).1, self.cycles());
        (first..=last).map(|cycle| self.value_at(signal, cycle * 40)).collect()
    }

    /// The values that it takes in turn, but for `IDLE`.
    #[track_caller]
    pub fn story(&self, name: &str) -> Vec<String> {
        let mut values = self.trace(name);
        values.dedup();
        values.retain(|value| value != "IDLE");
        values
    }
}
