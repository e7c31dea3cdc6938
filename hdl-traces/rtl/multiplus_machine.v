// The machine: clusters, and the two networks that join them: docs/hardware/machine.md.
// Its work comes from the `multiplus_core` in each member.
module multiplus_machine #(
    parameter CLUSTERS      = 2,
    parameter NODES         = 8,              // in each cluster
    parameter IOS           = 2,
    parameter DEPTH         = 16,             // of each switch FIFO
    parameter SYNC_STAGES   = 2,
    parameter RECEIVE_SLOTS = 11 * CLUSTERS,  // the most that `receive_slots` may ask for
    parameter RAM_BITS      = 13,
    // These follow from CLUSTERS.
    parameter STAGES        = CLUSTERS > 2 ? $clog2(CLUSTERS) : 1,
    parameter PORTS         = 1 << STAGES
) (
    input        clk,
    input        rst,
`ifdef MULTIPLUS_FAULTS
    input [64*(STAGES+1)*PORTS-1:0] flips,  // the data network's, and above them the instruction network's
    input [256*CLUSTERS-1:0] slowdowns,     // 32 bits of wait states for each node number
`endif
    // Settings, which must not change after reset.
    input [31:0] retry_wait,
    input [31:0] watchdog,
    input [31:0] timeout,
    input [15:0] receive_slots,
    input        stall_when_full
);
  genvar s, c;
  generate
    for (s = 0; s < 2; s = s + 1) begin : network
      /* verilator tracing_off */
      /* verilator lint_off UNUSED */
      wire [PORTS-1:0] in_valid, in_ready, out_valid, out_ready;  // unused ports read nothing
      wire [9*PORTS-1:0] in_data, out_data;
      /* verilator lint_on UNUSED */
      /* verilator tracing_on */

      multiplus_fabric #(.PORTS(PORTS), .DEPTH(DEPTH)) fabric (
          .clk(clk), .rst(rst),
`ifdef MULTIPLUS_FAULTS
          .flips(flips[32*(STAGES+1)*PORTS*s+:32*(STAGES+1)*PORTS]),
`endif
          .in_valid(in_valid), .in_data(in_data), .in_ready(in_ready),
          .out_valid(out_valid), .out_data(out_data), .out_ready(out_ready)
      );

      for (c = CLUSTERS; c < PORTS; c = c + 1) begin : unused
        assign in_valid[c] = 0;
        assign in_data[9*c+:9] = 0;
        assign out_ready[c] = 1;
      end
    end

    for (c = 0; c < CLUSTERS; c = c + 1) begin : clusters
      localparam [6:0] ID = c;
      multiplus_cluster #(
          .CLUSTERS(CLUSTERS), .NODES(NODES), .IOS(IOS), .SYNC_STAGES(SYNC_STAGES),
          .RECEIVE_SLOTS(RECEIVE_SLOTS), .RAM_BITS(RAM_BITS)
      ) unit (
          .clk(clk), .rst(rst), .cluster(ID),
          .retry_wait(retry_wait), .watchdog(watchdog), .timeout(timeout),
          .receive_slots(receive_slots), .stall_when_full(stall_when_full),
`ifdef MULTIPLUS_FAULTS
          .slowdowns(slowdowns[256*c+:256]),
`endif
          .tx_valid({network[1].in_valid[c], network[0].in_valid[c]}),
          .tx_data({network[1].in_data[9*c+:9], network[0].in_data[9*c+:9]}),
          .tx_ready({network[1].in_ready[c], network[0].in_ready[c]}),
          .rx_valid({network[1].out_valid[c], network[0].out_valid[c]}),
          .rx_data({network[1].out_data[9*c+:9], network[0].out_data[9*c+:9]}),
          .rx_ready({network[1].out_ready[c], network[0].out_ready[c]})
      );
    end
  endgenerate
endmodule
