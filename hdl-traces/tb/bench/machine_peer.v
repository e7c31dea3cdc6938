// The machine with its default settings, but for a time-out that outlasts any benchmark.
module machine_peer (
    input clk,
    input rst
);
  multiplus_machine #(.CLUSTERS(`CLUSTERS)) dut (
      .clk(clk), .rst(rst), .retry_wait(32), .watchdog(256), .timeout(~32'd0),
      .receive_slots(16'(11 * `CLUSTERS)), .stall_when_full(1'b0)
  );
endmodule
