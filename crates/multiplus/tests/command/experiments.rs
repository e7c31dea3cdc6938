//! `run --report`, `--usage`, `explain` and `study`.

use crate::rig::{Folder, has};

#[test]
fn a_report_stands_alone_and_keeps_users_text_as_text() {
    let folder = Folder::new();
    let name = "<script>a&b.toml";
    folder.write(
        name,
        "# </pre><script>alert(1)</script>\nfabric.ports = 8\ntraffic.load = 0.3\ntraffic.cycles = 900",
    );
    let plain = folder.passes(&format!("run '{name}'")).out;
    assert_eq!(folder.passes(&format!("run '{name}' --report r.html")).out, plain);
    folder.passes(&format!("sweep '{name}' --vary traffic.pattern=uniform,tornado --out out"));
    for page in ["r.html", "out/report.html"].map(|page| folder.read(page)) {
        assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("url("));
        has(&page, "&lt;script&gt;a&amp;b.toml");
    }
    for plot in ["histogram", "latency-by-time", "fabric-use", "fabric-stalls"] {
        has(&folder.read("r.html"), &folder.read(&format!("r.plots/{plot}.svg")));
    }
    assert_eq!(folder.read("r.plots/fabric-use.svg").matches("<title>level").count(), 32);
    folder.refuses(&format!("run '{name}' --report '{name}'"), &["is an input"]);
}

#[test]
fn every_kind_of_run_has_a_report() {
    let folder = Folder::new();
    for (status, run) in [
        (0, "remote-read"),
        (0, "crossbar"),
        (0, "protocol-deadlock"),
        (0, "fabric-1024 --set traffic.cycles=30"),
        (0, "fabric-1024 --set fabric.ports=2 --set traffic.load=0"),
        (1, "dma --set max_cycles=1"),
    ] {
        folder.ends(status, &format!("run {run} --report r.html"));
        let page = folder.read("r.html");
        assert!(page.ends_with("</html>\n") && !page.contains("NaN"), "{run}");
    }
    folder.refuses("run crossbar --usage", &["--usage", "crossbar"]);
}

#[test]
fn usage_has_a_row_for_each_link_and_bus() {
    let folder = Folder::new();
    has(&folder.passes("run dma --usage use.csv").out, "instruction buses:");
    assert_eq!(folder.rows("use.csv").len(), 2 * 4 + 4);
}

#[test]
fn an_explanation_agrees_with_the_log_and_traces_only_its_own_time() {
    let (folder, scenario) =
        (Folder::new(), "full-machine --set machine.clusters=4 --set traffic.accesses=5");
    folder.passes(&format!("run {scenario} --log ops.csv"));
    let rows = folder.rows("ops.csv");
    let row = rows.iter().filter(|row| row[0] == "io2.1").nth(3).unwrap();
    let [start, end] = [4, 5].map(|column| row[column].parse::<u64>().unwrap());
    let ran = folder.passes(&format!("explain {scenario} --master io2.1 --op 3 --json --vcd op.vcd"));
    let parts: u64 =
        ran.json()["parts"].as_array().unwrap().iter().map(|part| part["cycles"].as_u64().unwrap()).sum();
    assert_eq!((ran.json()["start"].as_u64(), parts), (Some(start), end - start));
    has(&ran.err, &format!("cycles {} to {}", start - 2, end + 2));
    has(&folder.read("op.gtkw"), "Master io2.1");

    has(&folder.passes("explain backpressure --message 0").out, "behind the message from");
    has(&folder.passes("explain crossbar --slowest --fst x.fst").out, "total");
    assert_eq!(folder.passes("explain dma").out, folder.passes("explain dma --slowest").out);
    folder.refuses("explain dma --master node3", &["io3.1"]);
    folder.refuses("explain dma --slowest --from 3", &["add --vcd"]);
}

#[test]
fn a_log_with_destinations_replays() {
    let folder = Folder::new();
    folder
        .write("again.toml", "machine.clusters = 2\ntraffic.replay = 'ops.csv'")
        .passes("run dma --log ops.csv --log-destinations=false");
    folder.refuses("run again.toml", &["ops.csv:", "--log-destinations"]);
    folder.passes("run dma --log ops.csv");
    folder.refuses("run again.toml --log ops.csv", &["is an input"]);
    folder.passes("run again.toml --log again.csv --log-destinations");
    assert_eq!(folder.read("again.csv"), folder.read("ops.csv"));
}

#[test]
fn studies_are_listed_and_a_wrong_name_is_refused() {
    let folder = Folder::new();
    has(&folder.passes("study").out, "patterns ");
    folder.refuses("study paterns --out out", &["did you mean `patterns`?"]);
    folder.refuses("study patterns", &["--out"]);
}

#[test]
fn a_hot_spot_shows_in_the_aggregate_the_usage_and_the_split() {
    let (folder, scenario) = (Folder::new(), "hot-spot --set machine.clusters=8");
    let ran = folder.passes(&format!(
        "run {scenario} --log ops.csv --usage --latency-by kind --latency-table kinds.csv --report r.html"
    ));
    has(&ran.out, "bottleneck: cluster_0.data_interface: its receive memory");
    assert_eq!(folder.rows("kinds.csv").iter().map(|row| row[1].parse::<u64>().unwrap()).sum::<u64>(), 80);
    has(&folder.read("r.plots/latency-by-kind.svg"), "write remote");
    has(&folder.read("r.plots/buses.svg"), "refused");

    let latency: u64 = folder
        .rows("ops.csv")
        .iter()
        .map(|row| row[5].parse::<u64>().unwrap() - row[4].parse::<u64>().unwrap())
        .sum();
    let sums = folder.passes(&format!("explain {scenario} --aggregate --json")).json();
    let totals: u64 =
        sums["totals"].as_object().unwrap().values().map(|cycles| cycles.as_u64().unwrap()).sum();
    assert_eq!((&sums["count"], &sums["latency"], totals), (&80.into(), &latency.into(), latency));
    assert_eq!(sums["places"][0]["block"], "cluster_0.data_interface");
    has(
        &folder.passes(&format!("explain {scenario} --aggregate --sample 5")).out,
        "of the 80 ops that end, a sample of 1 in 5",
    );
    folder.ends(1, "explain dma --aggregate --set max_cycles=50");
    folder.refuses("explain crossbar --aggregate", &["crossbar"]);
    folder.refuses("explain dma --slowest --sample 2", &["--sample"]);
}
