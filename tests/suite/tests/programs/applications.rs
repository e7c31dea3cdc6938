//! The applications check their own answers, so a run that passes has the right one.

use multiplus::{Report, Rule, Scenario, ScenarioBuilder, Testbench};

use crate::support::{fails, noisy, pass, refuses, varied};

const PVM: [(&str, &str); 4] =
    [("sor", "mean"), ("bubble-sort", "median"), ("gauss", "determinant"), ("placement", "wire_length")];

fn application(name: &str) -> ScenarioBuilder {
    Scenario::machine(2).set("application.name", name)
}

fn builtin(name: &str, setting: &str) -> Report {
    let report = Testbench::new(&Scenario::builtin(name).unwrap().with([setting]).unwrap()).run();
    assert!(report.passed(), "{report}");
    report
}

#[test]
fn each_builtin_gives_one_answer_in_every_design() {
    for (name, answer) in PVM {
        let answers =
            [1, 2, 3].map(|design| builtin(name, &format!("application.design={design}")).recorded(answer));
        assert!(answers[0].len() == 1 && answers.iter().all(|other| *other == answers[0]), "{answers:?}");
        assert_ne!(builtin(name, "seed=2").recorded(answer), answers[0]);
    }
    assert_eq!(
        builtin("ping-pong", "seed=1").recorded("latency"),
        builtin("ping-pong", "application.class=medium").recorded("latency")
    );
}

#[test]
fn any_number_of_tasks_is_right_on_any_hardware() {
    for (index, (name, _)) in (0..).zip(PVM) {
        for (seed, tasks) in (index..).zip([1, 2, 3, 5, 6, 7]) {
            let nodes: Vec<usize> = (0..tasks).map(|task| task * 5 % 16).collect();
            let builder = application(name)
                .set("application.nodes", format!("{nodes:?}"))
                .set("application.size", if tasks == 6 { 4 } else { 11 });
            let builder = varied(builder.set("application.design", 1 + (seed + seed / 3) % 3), seed);
            pass(&if tasks % 2 == 0 { builder.set("traffic.accesses", 10) } else { noisy(builder, 1e-4) });
        }
    }
}

#[test]
fn a_ping_pong_of_each_class_is_right_at_any_size() {
    let mut retransmissions = 0.0;
    for class in ["small", "medium", "large", "raw"] {
        for (seed, size) in (0..).zip([0, 1, 49, 511, 4097, 1000]) {
            let builder =
                application("ping-pong").set("application.class", class).set("application.size", size);
            retransmissions +=
                pass(&noisy(varied(builder, seed), 5e-5)).recorded("retransmissions").iter().sum::<f64>();
        }
    }
    assert!(retransmissions > 10.0);
}

#[test]
fn data_that_are_written_over_give_a_wrong_answer() {
    // The first message that task 1 packs lies there.
    let scribbles = (0..400).map(|_| multiplus::Op::write(1, (36 << 20) + 128, &[0x3f; 8]));
    for name in ["sor", "bubble-sort"] {
        let builder = application(name).set("application.tasks", 2).set("application.size", 8);
        fails(&builder.node(2, scribbles.clone()), Rule::ProgramSucceeds, "wrong answer");
    }
    let scribbles = (0..400).map(|_| multiplus::Op::write(15, 4 << 20, &[0; 8]));
    fails(&application("ping-pong").node(9, scribbles), Rule::ProgramSucceeds, "wrong answer: byte 0");
}

#[test]
fn a_key_that_cannot_apply_is_refused() {
    let with = |name, key: &str, value: &str| application(name).set(&format!("application.{key}"), value);
    refuses(&application("sort"), "The choices are: sor, bubble-sort");
    refuses(&with("sor", "design", "4"), "from 1 to 3");
    refuses(&with("sor", "tasks", "17"), "from 1 to 16, one on each free node");
    refuses(&with("sor", "size", "3"), "from 4 to 1024 with 16 tasks");
    refuses(&with("sor", "class", "small"), "it is for the ping-pong");
    refuses(&with("sor", "nodes", "[1, 1]"), "node 1 is listed twice");
    refuses(&with("gauss", "size", "257"), "from 1 to 256, not 257");
    refuses(&with("sor", "nodes", "[1]").set("application.tasks", 1), "`nodes` gives their number");
    refuses(&with("gauss", "iterations", "2"), "cannot apply");
    refuses(&with("ping-pong", "design", "1"), "it is for the PM-PVM");
    refuses(&with("ping-pong", "nodes", "[1]"), "needs 2 nodes, and has 1");
    refuses(&Scenario::fabric(2).set("application.name", "sor"), "needs a [machine] table");
}
