//! The timing wheel, against a plain list of due cycles.

use multiplus_rigs::{check, one_in, steps};
use multiplus_rtl::{Alarms, NEVER};
use proptest::sample::select;

#[test]
fn alarms_agree_with_a_plain_list() {
    for owners in [1, 3, 20] {
        // Waits that differ by whole turns of the wheel share a bucket.
        let wait = (select(&[0, 1, 2, 255]), select(&[0, 0, 256, 512, 1 << 32]));
        let rung = check(steps((0..owners, one_in(4), wait, select(&[0, 0, 1, 700])), 2000), |steps| {
            let (mut alarms, mut due, mut now, mut rung) = (Alarms::new(owners), vec![NEVER; owners], 0, 0);
            for (owner, clears, (wait, turns), pause) in steps {
                due[owner] = if clears { NEVER } else { now + wait + turns };
                alarms.set(owner, due[owner]);

                let earliest = *due.iter().min().unwrap();
                for limit in [now, now + 1, now + 300, NEVER] {
                    assert_eq!(alarms.earliest(now, limit), earliest.min(limit));
                }
                now = earliest.min(now + pause);
                let mut woken = Vec::new();
                alarms.ring(now, |owner| woken.push(owner));
                woken.sort();
                assert_eq!(woken, (0..owners).filter(|&owner| due[owner] == now).collect::<Vec<_>>());
                woken.iter().for_each(|&owner| due[owner] = NEVER);
                rung += woken.len();
            }
            rung
        });
        assert!(rung > 100, "only {rung} alarms rang");
    }
}
