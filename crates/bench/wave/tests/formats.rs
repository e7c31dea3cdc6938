//! Both formats hold every width of signal, over more changes than one batch or FST section takes.

use std::fs::File;

use multiplus_rtl::{CYCLE_NS, Cycle, Design, Probe, mix};
use multiplus_wave::{Output, Recorder, Selection};

/// A signal of each width, which changes at random. Every seventh is mostly still.
struct Noise(Cycle);

fn value(cycle: Cycle, width: u32) -> u64 {
    let step = if width.is_multiple_of(7) { cycle / 40_000 } else { cycle };
    mix(step << 8 | u64::from(width)) >> (64 - width)
}

impl Design for Noise {
    fn blocks(&self) -> usize {
        1
    }

    fn path(&self, _: usize) -> String {
        "noise".into()
    }

    fn probe(&self, _: usize, probe: &mut Probe) {
        (1..=64).for_each(|width| probe.hex(format_args!("w{width}"), width, value(self.0, width)));
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        visit(0);
    }
}

/// Writes cycles `first` to `last` and reads them back. Returns the size of the file.
fn round_trip(output: fn(File) -> Output, first: Cycle, last: Cycle) -> u64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    let selection = Selection::matching(&Noise(0), &["noise".into()]).unwrap();
    let mut recorder = Recorder::start(selection, vec![output(file.reopen().unwrap())]);
    (first..=last).for_each(|cycle| recorder.sample(&Noise(cycle), cycle));
    recorder.finish(last).unwrap();

    let mut wave = wellen::simple::read(file.path()).unwrap();
    assert_eq!(wave.time_table().last(), Some(&((last + 1) * CYCLE_NS)));
    let signals: Vec<_> = wave.hierarchy().all_vars().map(|var| wave.hierarchy()[var].signal_ref()).collect();
    assert_eq!(signals.len(), 66);
    wave.load_signals(&signals);
    for cycle in (first..=last).filter(|cycle| last - first < 5000 || cycle % 37 == 0) {
        let index = wave.time_table().partition_point(|&time| time <= cycle * CYCLE_NS) - 1;
        for (width, &signal) in (1..).zip(&signals[2..]) {
            let signal = wave.get_signal(signal).unwrap();
            let offset = signal.get_offset(index as u32).unwrap();
            let bits = signal.get_value_at(&offset, offset.elements - 1).to_bit_string().unwrap();
            assert_eq!(u64::from_str_radix(&bits, 2), Ok(value(cycle, width)), "w{width} in cycle {cycle}");
        }
    }
    file.as_file().metadata().unwrap().len()
}

#[test]
fn a_vcd_of_many_batches() {
    assert!(round_trip(|file| Output::Vcd(Box::new(file)), 3, 3000) > 4 << 20);
}

#[test]
fn an_fst_of_several_sections() {
    // Noise does not compress, so a file of this size cannot have been one section.
    assert!(round_trip(Output::Fst, 0, 75_000) > 17 << 20);
}

#[test]
fn an_fst_of_every_short_length() {
    for first in [0, 1, 4, 1000] {
        (0..24).for_each(|more| assert!(round_trip(Output::Fst, first, first + more) > 0));
    }
}

/// A count of network cycles, four to a cycle, which claims to be active only in the second.
struct Fast(u64);

impl Design for Fast {
    fn blocks(&self) -> usize {
        1
    }

    fn path(&self, _: usize) -> String {
        "fast".into()
    }

    fn probe(&self, _: usize, probe: &mut Probe) {
        probe.count("cycles", 64, self.0.div_ceil(4));
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        (self.0 % 4 == 1).then(|| visit(0));
    }

    fn clock_phase(&self) -> (u8, u8) {
        (self.0 as u8 % 4, 4)
    }
}

/// The times at which `clk`, `network_clk`, `cycle` and the count change, when these ticks are sampled.
fn changes_of_fast(ticks: &[u64]) -> Vec<Vec<u64>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let selection = Selection::matching(&Fast(0), &["fast".into()]).unwrap();
    let mut recorder = Recorder::start(selection, vec![Output::Vcd(Box::new(file.reopen().unwrap()))]);
    ticks.iter().for_each(|&tick| recorder.sample(&Fast(tick), tick / 4));
    recorder.finish(ticks[ticks.len() - 1] / 4).unwrap();
    let mut wave = wellen::simple::read(file.path()).unwrap();
    let signals: Vec<_> = wave.hierarchy().all_vars().map(|var| wave.hierarchy()[var].signal_ref()).collect();
    wave.load_signals(&signals);
    let times = |&signal| {
        wave.get_signal(signal)
            .unwrap()
            .time_indices()
            .iter()
            .map(|&index| wave.time_table()[index as usize])
            .collect()
    };
    signals.iter().map(times).collect()
}

#[test]
fn a_faster_clock_has_its_own_edges_and_a_change_between_samples_is_not_lost() {
    let clocks = [(0..=80).step_by(20).collect::<Vec<_>>(), (0..=80).step_by(5).collect(), vec![0, 40, 80]];
    assert_eq!(changes_of_fast(&[0, 1, 2, 3, 4, 5, 6, 7]), [&clocks[..], &[vec![0, 10, 50]]].concat());
    assert_eq!(changes_of_fast(&[0, 4]), [&clocks[..], &[vec![0, 40]]].concat());
    // Through a very long pause both rest, between whole cycles.
    let late = 40 << 30;
    assert_eq!(changes_of_fast(&[0, 1, (4 << 30) + 1])[0], [0, 20, late, late + 20, late + 40]);
}
