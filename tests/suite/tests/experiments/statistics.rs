use multiplus::{Options, Testbench};

use crate::support::{assert_near, fabric, machine, run, scenario};

#[test]
fn a_measurement_is_what_the_deliveries_in_its_window_give() {
    for warmup in ["'auto'", "0", "1234"] {
        let run =
            run(&fabric(16, &format!("load = 0.35; packets = [4, 20]; cycles = 5001; warmup = {warmup}")));
        let (measured, window) = (run.measured(), &run.measured().window);
        assert_eq!(window.end, 5001);
        assert_eq!(window.start, warmup.parse().unwrap_or(2500));
        let offered: Vec<_> = run.messages.iter().filter(|one| window.contains(&one.at)).collect();
        let accepted: Vec<_> = run.messages.iter().filter(|one| window.contains(&one.delivered)).collect();
        let room = 16.0 * (window.end - window.start) as f64;
        assert_eq!(measured.offered, offered.iter().map(|one| one.packets).sum::<usize>() as f64 / room);
        assert_eq!(measured.accepted, accepted.iter().map(|one| one.packets).sum::<usize>() as f64 / room);

        let mut latencies: Vec<u64> = offered.iter().map(|one| one.delivered - one.at).collect();
        latencies.sort();
        let (count, queued) = (latencies.len(), offered.iter().map(|one| one.injected - one.at).sum::<u64>());
        assert_eq!(measured.latency.mean(), latencies.iter().sum::<u64>() as f64 / count as f64);
        assert_eq!(measured.latency.percentile(99.0), latencies[(99 * count).div_ceil(100) - 1]);
        assert_eq!(measured.latency.max(), latencies[count - 1]);
        assert_eq!(measured.queueing.mean(), queued as f64 / count as f64);
        assert_near(measured.queueing.mean() + measured.network.mean(), measured.latency.mean(), 1e-12);

        let share =
            |port| accepted.iter().filter(|one| one.from == port).map(|one| one.packets as f64).sum::<f64>();
        let (sum, squares) =
            (0..16).map(share).fold((0.0, 0.0), |(sum, squares), one| (sum + one, squares + one * one));
        assert_near(measured.fairness, sum * sum / (16.0 * squares), 1e-12);
    }
}

#[test]
fn the_automatic_warm_up_leaves_out_the_rise_of_the_queues() {
    let measured = |warmup| {
        let report =
            Testbench::new(&fabric(512, &format!("load = 0.36; cycles = 1500; warmup = {warmup}"))).run();
        report.measurement().unwrap().clone()
    };
    let (detected, none) = (measured("'auto'"), measured("0"));
    assert!(detected.window.start >= 100, "{:?}", detected.window);
    assert!(detected.latency.mean() > none.latency.mean());
    assert!((detected.accepted - detected.offered).abs() < (none.accepted - none.offered).abs());
}

#[test]
fn light_loads_are_never_called_saturated() {
    for seed in 0..12 {
        for keys in
            ["load = 0.3; cycles = 40", "load = 0.3; cycles = 400", "load = 0.001", "load = 0.2; burst = 16"]
        {
            let report = Testbench::new(&fabric(16, keys).with([format!("seed={seed}")]).unwrap()).run();
            assert!(!report.measurement().unwrap().saturated, "{report}");
        }
    }
}

#[test]
fn saturation_is_a_labelled_pass_in_bounded_time() {
    let fabric = fabric(128, "pattern = 'hotspot'; load = 1; cycles = 2000; drain = 500");
    for (scenario, sources, most_cycles) in
        [(fabric, 128.0 / 12.0, 12_000), (machine(2, "load = 1; cycles = 2000; drain = 500"), 20.0, 25_000)]
    {
        let run = run(&scenario);
        let (measured, ended) = (run.measured(), run.ops.len() + run.messages.len());
        assert!(measured.saturated && run.report.to_string().contains("SATURATED"));
        assert!(run.report.cycles() < most_cycles, "{}", run.report);
        assert!(run.ops.iter().all(|op| op.start < 2500));
        assert_near(measured.offered, 1.0, 0.03);
        assert_near((ended as u64 + measured.abandoned) as f64, 2000.0 * sources, 0.02);
        assert_eq!(measured.latency.count(), ended as u64);
    }
}

#[test]
fn fairness_shows_sources_that_get_less() {
    // Ports 0 and 1 share a switch, and then share port 0 with port 2, which so gets twice as much.
    let listed = (0..200).flat_map(|round| {
        [0, 1, 2, 2].map(|from| format!("{{ at = 0, from = {from}, to = 0, packets = {} }}", 12 + round % 2))
    });
    let unequal = run(&scenario(&format!(
        "fabric.ports = 4; fabric.messages = [{}]",
        listed.collect::<Vec<_>>().join(",")
    )));
    assert_near(unequal.measured().fairness, 16.0 / 18.0, 0.01);
    assert_near(run(&fabric(8, "pattern = 'neighbour'; messages = 9")).measured().fairness, 1.0, 1e-12);
}

#[test]
fn loads_and_cut_offs_do_not_depend_on_sleeping() {
    for scenario in [
        machine(2, "load = 0.0002; burst = 3; cycles = 6000; drain = 0"),
        machine(1, "load = 0; cycles = 700"),
        machine(1, "accesses = 3; think = [0, 900]"),
        fabric(4, "load = 0.01; burst = 3; cycles = 3000; drain = 0"),
        fabric(4, "load = 0.5; cycles = 1"),
        fabric(4, "load = 0.004; burst = 2"),
        machine(1, "load = 0.0003; sizes = 1; mix = { read = 1 }"),
    ] {
        let mut options = Options::full();
        options.all_awake = true;
        assert_eq!(Testbench::with_options(&scenario, options).run(), run(&scenario).report);
    }
}
