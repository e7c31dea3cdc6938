use multiplus::Scenario;

use crate::support::{log, machine, run};

fn replay(name: &str, csv: &str, keys: &str) -> Result<Scenario, String> {
    let path = format!("{}/replay-{name}.csv", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, csv).unwrap();
    Scenario::from_toml(&format!("machine.clusters = 3\n{keys}\ntraffic.replay = '{path}'"))
        .map_err(|error| error.to_string())
}

#[test]
fn a_log_replays_to_itself() {
    let program = "[[master]]\nnode = 0\nops = [{ op = 'poll', node = 9, until = '07' }, \
                   { op = 'read', node = 500, size = 1, status = 'bus-error' }]\n\
                   [[master]]\ncluster = 2\nio = 1\nops = [{ op = 'wait', cycles = 900 }, { op = 'write', node = 9, data = '07' }]";
    let original =
        log(&Scenario::from_toml(&format!("machine.clusters = 3\ntraffic.think = [0, 200]\n{program}"))
            .unwrap());
    assert!(["dma", "poll", "bus-error", "io2.1"].iter().all(|word| original.contains(word)));
    assert_eq!(log(&replay("itself", &original, "").unwrap()), original);
}

#[test]
fn so_does_that_of_a_steady_or_bursty_load_and_one_with_errors() {
    let noisy = "interface.timeout = 3000\nbus.jitter = true\nfault = { kind = 'bit-errors', rate = 3e-4, single = true }";
    let poll = "master = { node = 0, ops = [{ op = 'poll', node = 9, until = '07', status = 'any' }] }";
    for (hardware, stimulus, words) in [
        ("", "traffic = { load = 0.001, cycles = 8000 }", "data,to,offered\n dma"),
        ("", "traffic = { load = 0.002, burst = 5, cycles = 4000, drain = 0 }", "data,to,offered\n"),
        (noisy, "traffic = { load = 0.0003, cycles = 30000 }", "offered,fate\n parity-error timeout"),
        (noisy, poll, "data,to,fate\n poll"),
    ] {
        let original =
            log(&Scenario::from_toml(&format!("machine.clusters = 3\n{hardware}\n{stimulus}")).unwrap());
        assert!(words.split(' ').all(|word| original.contains(word)), "{original}");
        assert_eq!(log(&replay("loads", &original, hardware).unwrap()), original);
    }
}

#[test]
fn on_slower_hardware_a_replay_queues_and_untimed_it_does_not_wait() {
    let original = machine(3, "accesses = 5; think = 400");
    let (csv, cycles) = (log(&original), run(&original).report.cycles());
    let slower = run(&replay("slower", &csv, "bus.sync_stages = 6").unwrap());
    assert!(slower.ops.len() == 150 && slower.measured().queueing.mean() > 100.0);
    let untimed = run(&replay("untimed", &csv, "traffic.replay_timed = false").unwrap());
    assert!(untimed.report.cycles() < cycles && untimed.measured().queueing.max() == 0);
}

#[test]
fn a_file_needs_only_four_columns_in_any_dialect() {
    let csv = "\u{feff}My trace\r\n\r\nSize;OP;Master;Address\r\n8;Write;IO1.0;0X4000010\r\n\r\n4;read;3;0x0\r\n9;dma;3;0x0\r\n";
    let ops = run(&replay("dialect", csv, "traffic.replay_skip = 'dma'").unwrap()).ops;
    let mut told: Vec<_> =
        ops.iter().map(|op| (op.master.to_string(), op.op.name(), op.address.node(), op.size)).collect();
    told.sort();
    assert_eq!(told, [("3".into(), "read", 0, 4), ("io1.0".into(), "write", 1, 8)]);
}

#[test]
fn a_bad_row_is_refused_with_its_line() {
    for (row, cause) in [
        ("24,read,0x0,8,", "no master `24`"),
        ("io0.2,read,0x0,8,", "no master `io0.2`"),
        ("1,reed,0x0,8,", "did you mean `read`?"),
        ("1,read,100,4,", "must be 0x and"),
        ("1,read,0x1000000000,4,", "36 bits"),
        ("1,read,0x4,8,", "misaligned"),
        ("1,read,0x0,3,", "1, 2, 4"),
        ("1,write,0x0,2,11", "4 hex digits"),
        ("1,write,0x0,2,1E+5", "4 hex digits"),
        ("1,poll,0x0,2,", "4 hex digits"),
        ("1,dma,0x0,100,", "--log-destinations"),
        ("2,read,0x0,8,", "has a program"),
    ] {
        let csv = format!("master,op,address,size,data\n0,read,0x0,1,\n{row}\n");
        let error = replay("bad", &csv, "master = { node = 2, ops = [] }").unwrap_err();
        assert!(error.contains("replay-bad.csv:3") && error.contains(cause), "{row}: {error}");
    }
}

#[test]
fn a_master_pauses_for_each_gap_after_its_last_access_has_ended() {
    let csv = "master,op,address,size,gap\n0,read,0x24000000,8,7\n1,read,0x0,8,0\n0,fetch,0x0,8,1000\n0,write,0x8,8,0\n0,read,0x8,8,30\n";
    let pauses = |csv: &str, keys| {
        let ops = run(&replay("gaps", csv, keys).unwrap()).ops;
        let own = ops.iter().filter(|op| op.master.as_node() == Some(0));
        Vec::from_iter(own.scan(0, |free, op| Some(op.start - std::mem::replace(free, op.end + 1))))
    };
    assert_eq!(pauses(csv, ""), [7, 1000, 0, 30]);
    assert_eq!(pauses(csv, "traffic.replay_timed = false"), [0; 4]);
    assert_eq!(pauses(csv, "traffic.replay_skip = ['fetch', 'write']"), [7, 1030]);
    assert_eq!(
        pauses("master,op,address,size,start,gap\n0,read,0x0,8,50,9\n0,read,0x0,8,51,9\n", ""),
        [50, 9]
    );
    assert!(replay("gaps", &csv.replace("1000", "-1"), "").unwrap_err().contains(":4: `gap` must be"));
}
