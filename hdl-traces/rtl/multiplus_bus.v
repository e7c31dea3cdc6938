// One bus's decoder and synchronisers: docs/hardware/bus.md. Vectors have a bit for each module or slave.
module multiplus_bus #(
    parameter NODES       = 8,
    parameter SYNC_STAGES = 2,
    parameter HAS_DMA     = 1   // whether control space has a slave
) (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,
    // The lines.
    input  [15:0] request,
    input  [15:0] grant,
    input         address_strobe,
    input         data_strobe,
    input         ack,
    input  [ 9:0] selected,
    /* verilator lint_off UNUSED */
    input  [63:0] ad,
    /* verilator lint_on UNUSED */
    input  [15:0] done,
    input  [15:0] done_ack,
    // What their receivers see.
    output [15:0] seen_request,
    output [15:0] seen_grant,
    output [15:0] seen_ack,
    output [15:0] seen_done,
    output [15:0] seen_done_ack,
    output [ 9:0] seen_address_strobe,
    output [ 9:0] seen_data_strobe
);
  `include "multiplus_bus.vh"
  localparam [9:0] MEMORIES = (10'd1 << NODES) - 10'd1, CONTROL = HAS_DMA ? 10'd1 << DMA_SLAVE : 10'd0;

  wire [9:0] addressed = !address_strobe ? 10'd0
                       : ad[CONTROL_AT] ? CONTROL
                       : ad[CLUSTER_AT+:7] == cluster ? 10'd1 << ad[POSITION_AT+:3] & MEMORIES
                       : 10'd1 << INTERFACE_SLAVE;

  multiplus_synchroniser #(16, SYNC_STAGES)
      request_sync (.clk(clk), .rst(rst), .lines(request), .seen(seen_request)),
      grant_sync (.clk(clk), .rst(rst), .lines(grant), .seen(seen_grant)),
      ack_sync (.clk(clk), .rst(rst), .lines(grant & {16{ack}}), .seen(seen_ack)),
      done_sync (.clk(clk), .rst(rst), .lines(done), .seen(seen_done)),
      done_ack_sync (.clk(clk), .rst(rst), .lines(done_ack), .seen(seen_done_ack));
  multiplus_synchroniser #(10, SYNC_STAGES)
      address_sync (.clk(clk), .rst(rst), .lines(addressed), .seen(seen_address_strobe)),
      data_sync (.clk(clk), .rst(rst), .lines(selected & {10{data_strobe}}), .seen(seen_data_strobe));
endmodule
