//! The timing wheel, against a plain list of due cycles.

use multiplus_rtl::{Alarms, NEVER};

use multiplus_rigs::Dice;

#[test]
fn alarms_agree_with_a_plain_list() {
    for owners in [1, 3, 20] {
        let mut dice = Dice(4);
        let (mut alarms, mut due, mut now, mut rung) = (Alarms::new(owners), vec![NEVER; owners], 0, 0);
        for _ in 0..2000 {
            // Waits that differ by whole turns of the wheel share a bucket.
            let wait = dice.pick(&[0, 1, 2, 255]) + dice.pick(&[0, 0, 256, 512, 1 << 32]);
            let owner = dice.below(owners);
            due[owner] = if dice.one_in(4) { NEVER } else { now + wait };
            alarms.set(owner, due[owner]);

            let earliest = *due.iter().min().unwrap();
            for limit in [now, now + 1, now + 300, NEVER] {
                assert_eq!(alarms.earliest(now, limit), earliest.min(limit));
            }
            now = earliest.min(now + dice.pick(&[0, 0, 1, 700]));
            let mut woken = Vec::new();
            alarms.ring(now, |owner| woken.push(owner));
            woken.sort();
            assert_eq!(woken, (0..owners).filter(|&owner| due[owner] == now).collect::<Vec<_>>());
            woken.iter().for_each(|&owner| due[owner] = NEVER);
            rung += woken.len();
        }
        assert!(rung > 100, "only {rung} alarms rang");
    }
}
