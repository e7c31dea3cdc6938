use multiplus::proptest::prelude::*;
use multiplus::{OpKind, strategies};

#[test]
fn only_a_remote_read_is_told_to_retry() -> Result<(), strategies::Counterexample> {
    strategies::check(strategies::machines(8), 16, "target/retry.toml", |bench| {
        while bench.advance(u64::MAX) {
            for op in bench.completions() {
                let is_remote = op.target.cluster() != op.master.cluster();
                let is_read = matches!(op.op, OpKind::Read | OpKind::Fetch);
                prop_assert_eq!(op.retries > 0, is_remote && is_read, "{:?}", op);
            }
        }
        Ok(())
    })
}
