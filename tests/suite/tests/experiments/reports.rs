//! Logs, explanations and summaries tell what happened.

use multiplus::results::Fate;
use multiplus::{Explanation, Scenario, Subject, Testbench};

use crate::support::{log, scenario};

const MESSAGE: &str = "fabric.ports = 8; fabric.messages = [{ at = 0, from = 0, to = 0, packets = 12 }, \
                       { at = 900, from = 0, to = 1, packets = 4 }, { at = 900, from = 0, to = 1, packets = 4 }]";
const WRITE: &str = "machine.clusters = 8; interface.timeout = 900; \
                     master = { node = 0, ops = [{ op = 'write', node = 8, data = '2a', status = 'any' }] }";

fn flips(base: &str, packet: usize, bits: &[usize]) -> Scenario {
    let flip =
        |bit| format!("; [[fault]]; kind = 'flip'; level = 0; line = 0; packet = {packet}; bit = {bit}");
    scenario(&format!("{base}{}", bits.iter().map(flip).collect::<String>()))
}

fn explain(scenario: &Scenario, subject: Subject) -> Explanation {
    Explanation::of(scenario, subject, |_| true).unwrap().unwrap()
}

#[test]
fn a_fabrics_log_and_explanation_give_each_fate() {
    let dead = |from| {
        scenario(&format!("{MESSAGE}; fault = {{ kind = 'stall', level = 2, line = 0, from = {from} }}"))
    };
    for (scenario, row, told) in [
        (flips(MESSAGE, 1, &[0]), "1,17,ok,0", "from port 0 to port 0\n"),
        (flips(MESSAGE, 0, &[1]), "1,17,misrouted,2", "to output 1, the wrong way"),
        (flips(MESSAGE, 0, &[1, 2]), "1,17,misrouted,6", "misrouted to port 6"),
        (flips(MESSAGE, 7, &[1]), "1,17,damaged,0", "it arrives damaged"),
        (flips(MESSAGE, 7, &[1, 2]), "1,17,corrupted,0", "it arrives corrupted"),
        (dead(0), ",,lost,", "a fault stalls"),
        (dead(9), ",,lost,", "a fault stalls"),
    ] {
        let (log, explanation) = (log(&scenario), explain(&scenario, Subject::Message(0)));
        let lines: Vec<_> = log.lines().collect();
        assert_eq!(
            lines[..2],
            ["at,from,to,packets,injected,delivered,fate,reached", &format!("0,0,0,12,{row}")]
        );
        assert_eq!(lines.len(), 4, "{log}");
        assert!(
            explanation.to_string().contains(told) && row.contains(explanation.fate().name()),
            "{explanation}"
        );
    }
    assert!(log(&flips(MESSAGE, 7, &[1, 2])).ends_with("900,0,1,4,,,unsent,\n"));
}

#[test]
fn random_messages_that_are_lost_have_their_rows() {
    let scenario =
        scenario("fabric.ports = 4; traffic.messages = 3; fault = { kind = 'stall', level = 2, line = 1 }");
    let (log, report) = (log(&scenario), Testbench::new(&scenario).run());
    let lost = log.matches(",lost,").count();
    assert!(lost > 0 && report.to_json().contains(&format!("\"lost\": {lost}")), "{log}");
    for (row, line) in log.lines().skip(1).enumerate() {
        assert_eq!(
            explain(&scenario, Subject::Message(row)).fate() == Fate::Lost,
            line.contains("lost"),
            "{line}"
        );
    }
}

#[test]
fn a_machines_log_and_explanation_give_each_fate() {
    let dead = scenario(&format!("{WRITE}; fault = {{ kind = 'stall', level = 0, line = 0 }}"));
    for (scenario, end, told) in [
        (flips(WRITE, 1, &[0]), ",ok,0,2a,,ok\n", ": ok\n"),
        (flips(WRITE, 0, &[1]), ",timeout,0,2a,,misrouted\n", "misrouted to port 3"),
        (flips(WRITE, 3, &[1]), ",timeout,0,2a,,damaged\n", "the damaged message was dropped"),
        (flips(WRITE, 12, &[1]), ",parity-error,0,2a,,damaged\n", "after a damaged message"),
        (dead, ",timeout,0,2a,,lost\n", "after a lost message"),
    ] {
        let (log, explanation) = (log(&scenario), explain(&scenario, Subject::Slowest).to_string());
        assert!(log.ends_with(end) && explanation.contains(told), "{log}{explanation}");
    }
}

#[test]
fn a_violation_concerns_the_way_of_its_message() {
    let must_succeed = WRITE.replace(", status = 'any'", "");
    let stalled = scenario(&format!("{MESSAGE}; fault = {{ kind = 'stall', level = 3, line = 0 }}"));
    for (scenario, blocks) in [
        (
            flips(MESSAGE, 0, &[1, 2]),
            "fabric.stage_0.switch_0 fabric.stage_2.switch_0 fabric.stage_2.switch_2",
        ),
        (stalled, "fabric.stage_1.switch_0"),
        (flips(WRITE, 12, &[1, 2]), "cluster_0 cluster_1 data_network.stage_1.switch_1"),
        (flips(&must_succeed, 0, &[1]), "cluster_1 cluster_3 data_network.stage_2.switch_3"),
        (Scenario::builtin("epoch-alias").unwrap(), "data_network.stage_0.switch_0"),
        (Scenario::builtin("protocol-deadlock").unwrap(), "data_network.stage_0.switch_0"),
    ] {
        let report = Testbench::new(&scenario).run();
        let (violation, scopes) = report
            .violation()
            .map(|one| (one, multiplus::Story::scopes_around(one, scenario.plan())))
            .unwrap();
        assert!(blocks.split(' ').all(|block| scopes.contains(&block.into())), "{violation}: {scopes:?}");
    }
    let late = Testbench::new(&flips(&must_succeed, 0, &[1])).run();
    assert!(late.cycles() > 900 && late.violation().unwrap().lead_up() == 0);
}

#[test]
fn what_proved_nothing_is_named_as_not_checked() {
    let report = Testbench::new(&scenario(
        "machine.clusters = 2; expect = { violation = 'expected-data', forbid = [{ a = '01' }, { b = '01' }] }; \
         fault = [{ kind = 'slow-memory', node = 1, wait_states = 2 }, { kind = 'dead-memory', node = 9 }]; \
         [[master]]; node = 0; ops = [{ op = 'read', node = 1, expect = '00', label = 'a' }, \
         { op = 'read', node = 80, expect = 'ff', status = 'any', label = 'b' }, { op = 'write', node = 80, data = '01', status = 'any' }, \
         { op = 'read', node = 1, expect = '07' }, { op = 'read', node = 80, size = 1, status = 'bus-error' }]",
    ))
    .run();
    let expected = [
        "`expect = \"ff\"` of master 0, op 1, since it ends with bus-error",
        "`status = \"bus-error\"` of master 0, op 4, since the run ends before it does",
        "`expect.forbid.1`, since the read `b` gave no data",
        "the fault `dead-memory, node 9`, since it never hit",
    ];
    assert_eq!(report.not_checked(), expected);
    assert!(
        report.passed()
            && expected.iter().all(|line| report.to_string().contains(&format!("\nnot checked: {line}\n")))
    );
    assert!(!Testbench::new(&flips(WRITE, 1, &[0])).run().to_string().contains("not checked"));
}

#[test]
fn a_wait_for_a_long_time_out_is_told_while_it_lasts_and_after() {
    let read =
        WRITE.replace("900", "2000000").replace("'write'", "'read'").replace("data = '2a'", "size = 1");
    let mut bench = Testbench::new(&flips(&read, 3, &[1]));
    while bench.long_wait().is_none() {
        assert!(bench.advance(u64::MAX) && bench.cycle() < 30_000);
    }
    assert!(bench.long_wait().unwrap().contains("2000000 cycles; `interface.timeout`"));
    let report = Testbench::new(&flips(&WRITE.replace("900", "2000000"), 3, &[1])).run();
    assert!(report.to_string().contains("1 op waited for a time-out of 2000000 cycles; `interface.timeout`"));
}

#[test]
fn a_late_edge_is_corrected_only_once_its_tenure_is_over() {
    let account = |limit| {
        let keys =
            format!("max_cycles = {limit}; machine.clusters = 2; bus.jitter = true; traffic.accesses = 3");
        Testbench::new(&scenario(&keys)).run().faults()[0].clone()
    };
    let (early, cut, complete) = (account(12), account(900), account(1_000_000));
    assert!(early.hits > 0 && early.corrected == 0, "{early:?}");
    assert!(0 < cut.corrected && cut.corrected < cut.hits, "{cut:?}");
    assert_eq!(complete.corrected, complete.hits);
}

#[test]
fn a_name_that_a_signal_lacks_cannot_be_compared() {
    let bench = Testbench::new(&scenario(WRITE));
    let [status, ack] = ["status", "ack"]
        .map(|name| bench.read(bench.signal(&format!("cluster_0.data_bus.{name}")).unwrap()));
    assert!(status != "RELINQUISH_RETRY" && status == status.name().unwrap());
    let complaint = |compare: &dyn Fn() -> bool| {
        *std::panic::catch_unwind(std::panic::AssertUnwindSafe(compare))
            .unwrap_err()
            .downcast::<String>()
            .unwrap()
    };
    for complaint in [complaint(&|| status != "RELINQUISH_AND_RETRY"), complaint(&|| status == "ok")] {
        assert!(complaint.contains("RELINQUISH_RETRY"), "{complaint}");
    }
    assert!(complaint(&|| ack != "HIGH").contains("no named values"));
}
