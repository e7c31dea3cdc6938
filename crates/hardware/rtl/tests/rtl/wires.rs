//! The signals that `wires!` derives, and nets.

use multiplus_rigs::Signals;
use multiplus_rtl::{Net, Wires, named, wires};

named! {
    enum Light {
        Red = "RED",
        Amber = "AMBER",
        Green = "GREEN",
    }
}

wires! {
    struct Link {
        valid: bool,
        data: u16,
    }
}

wires! {
    struct Pins {
        light: Light,
        level: u8 as "fill" => count(5),
        asking: u16 => mask(3),
        address: u64 => hex(36),
        rx: Option<u8>,
        in_ready: [bool; 2],
        up: [Link; 2],
        own: Link as "",
    }
}

#[test]
fn each_kind_of_field_has_its_names_and_widths_whatever_its_levels() {
    let due = "light:2 fill:5 asking:3 address:36 rx_valid:1 rx_data:8 in_0_ready:1 in_1_ready:1 \
               up_0_valid:1 up_0_data:16 up_1_valid:1 up_1_data:16 valid:1 data:16";
    for pins in [Pins::default(), Pins { rx: Some(1), ..Pins::default() }] {
        assert_eq!(Signals::of(|probe| pins.probe(probe)).declared(), due);
    }
}

#[test]
fn each_wire_shows_its_own_level_in_its_format() {
    let pins = Pins {
        light: Light::Green,
        level: 17,
        asking: 5,
        address: 1 << 35,
        rx: Some(0xab),
        in_ready: [false, true],
        up: [Link::default(), Link { valid: true, data: 9 }],
        own: Link { valid: false, data: 7 },
    };
    let names = "light fill asking address rx_valid rx_data in_0_ready in_1_ready up_0_data up_1_data data";
    let show = |pins: Pins| Signals::of(|probe| pins.probe(probe)).show(names);
    assert_eq!(show(pins), "GREEN 17 101 0x800000000 1 0xab 0 1 0x0 0x9 0x7");
    assert_eq!(show(Pins::default()), "RED 0 0 0x0 0 0x0 0 0 0x0 0x0 0x0");
}

#[test]
fn a_net_tells_once_of_the_places_that_changed() {
    let changes = |net: &mut Net<u8>| {
        let mut places = Vec::new();
        net.take_changes(|place| places.push(place));
        places.sort();
        places
    };
    let mut net = Net::new(4);
    [(0, 0), (1, 5), (3, 6), (3, 6)].into_iter().for_each(|(place, level)| net.drive(place, level));
    assert_eq!(([0, 1, 2, 3].map(|place| net[place]), changes(&mut net)), ([0, 5, 0, 6], vec![1, 3]));
    net.drive(1, 5);
    assert_eq!(changes(&mut net), []);
}
