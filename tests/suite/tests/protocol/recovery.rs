//! Faults that end leave nothing behind.

use multiplus::Op;
use multiplus::proptest::prelude::*;
use multiplus::strategies::{Faults, check, faults, programs, shapes};

use crate::support::failure_file;

#[test]
fn once_faults_stop_and_the_network_has_drained_new_accesses_succeed() {
    let scenarios = (shapes(6), programs(10, 6), faults()).prop_map(|(shape, programs, faults)| {
        let mut master = 0;
        let builder = programs.fit(&shape, |ops| {
            let mut ops: Vec<Op> = ops.into_iter().map(Op::any_status).collect();
            ops.push(Op::wait(Faults::end(&shape) + Faults::timeout(&shape)));
            // Each master has bytes of its own in every cluster, and uses both networks.
            master += 1;
            let (offset, data) = (0x1000 + 8 * u32::from(master), [master; 8]);
            for node in (0..shape.clusters).map(|cluster| 8 * cluster + usize::from(master % 2)) {
                ops.push(Op::write(node, offset, &data));
                ops.push(Op::read(node, offset, 8).expect(&data));
                ops.push(Op::fetch(node, offset, 8).expect(&data));
            }
            ops
        });
        faults.fit(&shape, builder)
    });
    let errors = std::cell::Cell::new(0);
    check(scenarios, 100, failure_file("recovery"), |bench| {
        errors.set(errors.get() + bench.run().all_accesses().errors());
        Ok(())
    })
    .unwrap();
    assert!(errors.get() > 0, "there was nothing to recover from");
}
