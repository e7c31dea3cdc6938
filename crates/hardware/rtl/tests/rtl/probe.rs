//! Probes and named enumerations.

use multiplus_rtl::{Design, Format, LaneProbe, Named, OneLane, Probe, named};

use multiplus_rigs::{Signals, values};

named! {
    enum Light {
        Red = "RED",
        Amber = "AMBER",
        Green = "GREEN",
    }
}

fn block(probe: &mut Probe) {
    probe.bit("go", true);
    probe.scope("outer", |probe| {
        probe.scope("inner", |probe| probe.hex("data", 9, 0x1ab_u16));
        probe.count("count", 5, 17_u8);
    });
    probe.mask("lines", 3, 0b110_u8);
    probe.named("light", Light::Green);
}

#[test]
fn named_values_count_from_the_reset_value() {
    assert_eq!((Light::default(), Light::NAMES.of), (Light::Red, "Light"));
    assert_eq!(
        Light::ALL.map(|light| (light.code(), light.name())),
        [(0, "RED"), (1, "AMBER"), (2, "GREEN")]
    );
}

#[test]
fn signals_have_scoped_names_widths_and_formats() {
    let signals = Signals::of(block);
    assert_eq!(signals.declared(), "go:1 outer.inner.data:9 outer.count:5 lines:3 light:2");
    assert_eq!(signals.show("go outer.inner.data outer.count lines light"), "1 0x1ab 17 110 GREEN");
}

#[test]
fn a_plain_probe_collects_values_alone() {
    assert_eq!(values(block), [1, 0x1ab, 17, 6, 2]);
    let mut probe = Probe::default();
    block(&mut probe);
    assert_eq!(probe.signals(), []);
}

#[test]
fn a_cleared_probe_starts_afresh_and_still_describes() {
    let mut probe = Probe::describing();
    block(&mut probe);
    probe.clear();
    probe.bit("only", false);
    assert_eq!((probe.values(), probe.signals().len()), (&[0][..], 1));
}

#[test]
fn one_lane_gives_a_probe_its_own_wires_with_the_lowest_first() {
    for (lane, shown) in [(0, "1 0x3 0"), (1, "0 0x6 1")] {
        let signals = Signals::of(|probe| {
            let mut probe = OneLane(lane, probe);
            LaneProbe::<u16>::scope(&mut probe, "port", |probe| {
                probe.bit("valid", 0b01_u16);
                probe.signal("data", 8, Format::Hex, &[0b01_u16, 0b11, 0b10]);
            });
            probe.bit("ready", 0b10_u16);
        });
        assert_eq!(signals.declared(), "port.valid:1 port.data:8 ready:1");
        assert_eq!(signals.show("port.valid port.data ready"), shown);
    }
}

#[test]
fn by_default_a_design_has_one_clock_and_no_lanes() {
    struct Plain;
    impl Design for Plain {
        fn blocks(&self) -> usize {
            1
        }
        fn path(&self, _: usize) -> String {
            "plain".to_owned()
        }
        fn probe(&self, _: usize, _: &mut Probe) {}
        fn visit_active(&self, _: &mut dyn FnMut(usize)) {}
    }
    assert_eq!((Plain.clock_phase(), Plain.lane_of(0), Plain.is_word_active(0)), ((0, 1), None, true));
    Plain.probe_word(0, Default::default(), &mut |_| unreachable!());
}
