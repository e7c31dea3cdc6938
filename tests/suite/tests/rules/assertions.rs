//! A user's own assertions, in a running testbench.

use multiplus::hardware::{
    Arbiter, ArbiterInputs, ArbiterOutputs, Memory, MemoryInputs, MemoryOutputs, Replace, Storage, Switch,
    SwitchInputs, SwitchOutputs,
};
use multiplus::{Cycle, Op, Options, Properties, Rule, Scenario, ScenarioBuilder, Testbench};
use multiplus_message::Packet;

use super::own::Bent;

fn busy() -> ScenarioBuilder {
    Scenario::machine(18).set("traffic.accesses", 2)
}

#[test]
fn a_plain_run_checks_them_and_may_expect_one() {
    let scenario =
        busy().assert_each("soon", "cluster_*.node_*.data_master", "$rose(request) |-> ##[1:20] grant");
    let report = Testbench::new(&scenario.build().unwrap()).run();
    let violation = report.violation().unwrap();
    assert_eq!(
        (violation.rule, &*violation.name, violation.cycle),
        (Rule::Assertion, "soon", violation.since + 20)
    );
    assert!(!report.passed() && violation.block.ends_with(".data_master"), "{report}");
    assert!(Testbench::new(&scenario.set("expect.violation", "soon").build().unwrap()).run().passed());
}

#[test]
fn a_signal_that_is_not_there_never_passes() {
    let scenario =
        busy().assert("typo", "cluster_0.data_bus.akc").set("expect.violation", "typo").build().unwrap();
    let error = Testbench::with_blocks(&scenario, Options::default(), &[]).unwrap_err();
    assert!(error.to_string().contains("did you mean `ack`?"), "{error}");
    let report = Testbench::new(&scenario).run();
    assert!(!report.passed() && report.violation().unwrap().rule == Rule::PropertyUsable, "{report}");
}

/// Masters and switches are read as lanes, and other blocks only when they are active.
#[test]
fn a_property_sees_what_a_probe_does() {
    let masters = [
        "access",
        "request",
        "grant",
        "address_strobe",
        "data_strobe",
        "ack",
        "done",
        "done_ack",
        "drive",
        "state",
        "ad",
    ];
    let masters = masters.map(|signal| ("cluster_{0,9,17}.node_*.data_master", signal));
    let others = [
        ("data_network.stage_[04].*", "in_1_data"),
        ("data_network.stage_1.*.output_*", "fifo_count"),
        ("cluster_*.data_bus", "status"),
        ("cluster_*.data_interface", "tx_ready"),
        ("cluster_*.data_interface.deserialiser", "index"),
    ];
    let all = Vec::from_iter(masters.into_iter().chain(others));
    for (key, value) in [("seed", "1"), ("bus.synchronous", "true"), ("fabric.clock_ratio", "2")] {
        let scenario =
            all.iter().zip(0..).fold(busy().set(key, value), |scenario, ((scopes, signal), place)| {
                scenario.cover_each(
                    &place.to_string(),
                    scopes,
                    &format!("@(posedge network_clk) {signal} > $past({signal})"),
                )
            });
        let mut bench = Testbench::new(&scenario.build().unwrap());
        let mut taps = Vec::from_iter(all.iter().map(|(scopes, signal)| {
            let selection =
                multiplus::wave::Selection::matching(&bench, &[format!("{scopes}.{signal}")]).unwrap();
            let names = selection
                .signals()
                .iter()
                .filter(|own| !own.name.ends_with("clk") && own.name != "multiplus.cycle");
            let handles = names.map(|own| bench.signal(&own.name).unwrap());
            (Vec::from_iter(handles.map(|handle| (handle, bench.read(handle).bits()))), 0)
        }));
        let report = bench.watch(&mut [&mut |bench: &Testbench| {
            for (signals, rises) in &mut taps {
                for (handle, last) in signals {
                    let value = bench.read(*handle).bits();
                    *rises += u64::from(value > std::mem::replace(last, value));
                }
            }
        }]);
        for ((tally, (signals, rises)), tapped) in report.properties().iter().zip(&taps).zip(&all) {
            assert_eq!((tally.instances, tally.hits), (signals.len() as u64, *rises), "{tapped:?}, {key}");
            assert!(
                *rises > 0
                    || *tapped == ("cluster_{0,9,17}.node_*.data_master", "done_ack") && value == "true",
                "{tapped:?}"
            );
        }
    }
}

#[test]
fn idle_cycles_are_seen_and_a_stimulus_of_cycle_0_rises() {
    let scenario = Scenario::machine(2)
        .node(0, [Op::read(1, 0, 8), Op::wait(1_000_000_000_000), Op::read(1, 0, 8)])
        .cover("starts", "$rose(cluster_0.node_0.processor.start)")
        .cover("cycles", "1");
    let report = Testbench::new(&scenario.build().unwrap()).run();
    assert_eq!(Vec::from_iter(report.properties().iter().map(|own| own.hits)), [2, report.cycles()]);
    let soon = scenario.assert_each("soon", "*.node_0.processor", "$rose(start) |=> ##[0:5000000] start");
    assert_eq!(Testbench::new(&soon.build().unwrap()).run().violation().unwrap().cycle, 5_000_001);
}

#[test]
fn a_property_follows_the_clock_of_its_signals() {
    let scenario = Scenario::machine(2)
        .set("fabric.clock_ratio", 4)
        .node(0, [Op::wait(1000), Op::write(8, 0, &[7])])
        .cover_each("packets", "cluster_0.data_interface", "tx_valid && tx_ready")
        .cover_each("bus", "cluster_0.data_bus", "ack || !ack")
        .cover_each("network", "cluster_0.data_interface", "tx_valid || !tx_valid")
        .cover_each("chosen", "cluster_0.data_interface", "@(posedge clk) tx_valid || !tx_valid");
    let report = Testbench::new(&scenario.build().unwrap()).run();
    let cycles = report.cycles();
    assert_eq!(
        Vec::from_iter(report.properties().iter().map(|own| own.hits)),
        [13, cycles, 4 * cycles - 3, cycles]
    );
}

#[test]
fn the_shipped_handshakes_fail_in_the_cycle_in_which_the_monitors_do() {
    let switch = |bend: fn(Cycle, &SwitchInputs, &mut SwitchOutputs)| {
        Replace::switch("data_network.stage_0.switch_0", move |_| {
            Bent::outputs(Switch::<bool, 9>::new(4, 8), bend)
        })
    };
    let arbiter = |bend: fn(Cycle, &ArbiterInputs, &mut ArbiterOutputs)| {
        Replace::arbiter("cluster_0.data_bus", move |_| Bent::outputs(Arbiter::default(), bend))
    };
    let memory = |bend: fn(Cycle, &MemoryInputs, &mut MemoryOutputs)| {
        Replace::memory("cluster_0", move |site| {
            Bent::outputs(Memory::new(Storage::default(), site.config.timing), bend)
        })
    };
    let scenario =
        Scenario::machine(4).set("traffic.accesses", 8).set("fabric.fifo_depth", 1).build().unwrap();
    let stated = scenario.with_properties(&Properties::from_toml(Properties::HANDSHAKES).unwrap()).unwrap();
    let sound = Testbench::new(&stated).run();
    assert!(sound.passed() && sound.not_checked().is_empty(), "{sound}");
    for (block, name) in [
        (switch(|now, pins, out| out.out_valid[0] &= pins.out_ready[0] || now % 2 == 0), "link-hold.out_0"),
        (
            switch(|now, pins, out| {
                if !pins.out_ready[1] && now % 2 == 0 {
                    out.out_data[1] = out.out_data[1].flipped(Packet::from_raw(0x80));
                }
            }),
            "link-hold.out_1",
        ),
        (arbiter(|_, pins, out| out.grant = pins.request), "one-driver.grant"),
        (arbiter(|now, _, out| out.grant *= u16::from(now < 15)), "four-phase.grant-stays"),
        (
            memory(|_, pins, out| out.data_bus.drive |= out.data_bus.ack && pins.data_bus.address_strobe),
            "one-driver.ad",
        ),
        (memory(|now, _, out| out.data_bus.ack &= now % 2 == 0), "four-phase.ack-stays"),
        (
            memory(|now, _, out| out.data_bus.ad ^= now * u64::from(out.data_bus.drive)),
            "bundled-stable.slave",
        ),
    ] {
        let [monitor, assertion] = [&scenario, &stated].map(|scenario| {
            let report = Testbench::with_blocks(scenario, Options::full(), std::slice::from_ref(&block))
                .unwrap()
                .run();
            report.violation().unwrap_or_else(|| panic!("{name}: {report}")).clone()
        });
        assert_eq!((&*assertion.name, assertion.cycle), (name, monitor.cycle), "{monitor}\n{assertion}");
    }
}
