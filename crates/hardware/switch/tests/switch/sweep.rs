//! Every lane of a word.

#[test]
fn one_lane_equals_many() {
    for depth in [1, 3, 16] {
        crate::lanes::compare::<9>(depth, 8, 1, 200);
    }
}
