use multiplus_scenario::description::{Description, Machine, Number, PatternName, Traffic, Whole};
use multiplus_scenario::{Op, Outcome};

use crate::{Scenario, ScenarioBuilder, plan};

#[test]
fn errors_speak_of_what_was_written() {
    let (machine, read) = (|| Scenario::machine(2), || Op::read(1, 0, 8));
    for (builder, due) in [
        (
            Scenario::machine(129),
            "machine.clusters: `clusters` must be a whole number from 1 to 128, not 129",
        ),
        (machine().node(16, []), "node 16: `node` must be a whole number from 0 to 15, not 16"),
        (machine().node(0, []).node(3, [read(), Op::read(1, 4, 8)]), "node 3, op 1: misaligned access"),
        (
            machine().node(3, [Op::read(1024, 0, 8)]),
            "node 3, op 0: `node` must be a whole number from 0 to 1023",
        ),
        (
            machine().io(1, 0, [read().expect(b"a")]),
            "I/O processor 0 of cluster 1, op 0: these data have 1 bytes",
        ),
        (
            machine().node(3, [Op::write(1, 0, b"a").expect(b"a")]),
            "node 3, op 0: unknown key `expect` in a write",
        ),
        (Scenario::fabric(8).message(0, 0, 1, 4).message(0, 0, 8, 4), "message 1: `to` must be"),
        (machine().set("fabric.fifo_dept", 4), "set(\"fabric.fifo_dept\", 4): unknown key `fifo_dept`"),
        (
            machine().fault("kind = 'dead-memory'\nnode = 0").fault("kind = "),
            "fault 1: string values must be quoted",
        ),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.starts_with(due) && !error.contains('\n'), "{error}");
    }
}

#[test]
fn what_is_built_can_be_saved_and_given_settings() {
    let ops = [
        Op::write(9, 0x100, b"hi"),
        Op::poll(9, 0x100, b"hi").any_status(),
        Op::fetch(99, 0, 4).status(Outcome::BusError),
        Op::dma(1, 3, 9, 0x41, 1000),
        Op::wait(7),
    ];
    assert_eq!(ops[0].to_string(), r#"{ op = "write", node = 9, offset = 0x100, data = "6869" }"#);
    let machine = Scenario::machine(2).node(0, ops).io(1, 1, []).set("traffic.mix", "{ read = 0.5 }");
    let machine = machine.set("seed", u64::MAX).fault("kind = 'bit-errors'\nrate = 1e-9");
    for (builder, setting) in
        [(machine, "master.0.ops.4.cycles=8"), (Scenario::fabric(4).message(5, 0, 3, 12), "traffic.load=0.5")]
    {
        let (built, saved) = (builder.build().unwrap(), Scenario::from_toml(&builder.to_string()).unwrap());
        assert_eq!((plan(&built), built.text()), (plan(&saved), saved.text()));
        assert_eq!(plan(&built.with([setting]).unwrap()), plan(&saved.with([setting]).unwrap()));
        assert_ne!(plan(&built.with([setting]).unwrap()), plan(&built));
    }
}

#[test]
fn a_description_means_what_its_toml_does() {
    let description = Description {
        machine: Some(Machine { clusters: Whole(4), ..Machine::default() }),
        traffic: Some(Traffic {
            pattern: Some(PatternName::BitReverse),
            load: Some(Number(1e-4)),
            ..Traffic::default()
        }),
        ..Description::default()
    };
    let toml = "machine.clusters = 4\ntraffic = { pattern = 'bit-reverse', load = 1e-4 }";
    assert_eq!(
        plan(&ScenarioBuilder::from(description).build().unwrap()),
        plan(&Scenario::from_toml(toml).unwrap())
    );
}
