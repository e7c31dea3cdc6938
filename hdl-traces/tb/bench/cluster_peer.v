// One cluster of a machine with the default settings, but for a time-out that outlasts any benchmark.
module cluster_peer #(
    parameter CLUSTERS = 128
) (
    /* verilator tracing_off */
    input         clk,
    input         rst,
    input  [ 6:0] number,
    output [ 1:0] tx_valid,
    output [17:0] tx_data,
    input  [ 1:0] tx_ready,
    input  [ 1:0] rx_valid,
    input  [17:0] rx_data,
    output [ 1:0] rx_ready
);
  // Held in a register, so that the decoders do not hang on an input. Reset lasts two edges.
  reg [6:0] cluster;
  always @(posedge clk) cluster <= number;

  /* verilator tracing_on */
  multiplus_cluster #(.CLUSTERS(CLUSTERS)) dut (
      .clk(clk), .rst(rst), .cluster(cluster), .retry_wait(32), .watchdog(256), .timeout(~32'd0),
      .receive_slots(16'(11 * CLUSTERS)), .stall_when_full(1'b0),
      .tx_valid(tx_valid), .tx_data(tx_data), .tx_ready(tx_ready),
      .rx_valid(rx_valid), .rx_data(rx_data), .rx_ready(rx_ready)
  );
endmodule
