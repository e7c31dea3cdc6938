//! Defaults.

use multiplus_interface::{Config, MAX_DMA_BLOCKS, WhenFull};

#[test]
fn by_default_there_is_a_port_for_each_cluster_and_a_receive_slot_for_each_sender() {
    for (clusters, ports, slots) in [(1, 2, 11), (2, 2, 22), (5, 8, 55), (128, 128, 1408)] {
        let config = Config::new(clusters);
        assert_eq!(
            (config.cube().ports(), config.receive_slots, config.when_full),
            (ports, slots, WhenFull::Drop)
        );
    }
}

#[test]
fn the_default_time_out_lets_every_other_sender_be_served_first() {
    // For each sender: 12 tenures of 540 cycles, then messages of 284 cycles at half rate, two of
    // its own and those with which its reply shares the busiest link.
    for (clusters, sharing) in [(2, 4), (8, 8), (128, 32)] {
        assert_eq!(Config::new(clusters).timeout, 11 * clusters as u64 * (12 * 540 + (2 + sharing) * 284));
    }
}

#[test]
fn each_dma_block_in_flight_is_one_more_sender_and_one_more_master_on_the_bus() {
    let mut config = Config::new(128);
    config.dma_blocks = MAX_DMA_BLOCKS;
    assert_eq!((config.slots(), config.senders()), (15, 1920));
    assert_eq!(config.safe_timeout(), 1920 * (16 * 540 + (2 + 32) * 284));
}
