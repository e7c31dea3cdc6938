// The fabric with always-ready sinks. The sources' registers are here, so that no logic hangs on an
// input and Verilator evaluates all of it once a cycle.
module fabric_peer #(
    parameter PORTS = 128,
    parameter DEPTH = 16
) (
    /* verilator tracing_off */
    input                clk,
    input                rst,
    input  [  PORTS-1:0] next_valid,
    input  [9*PORTS-1:0] next_data,
    output [  PORTS-1:0] in_ready,
    output [  PORTS-1:0] out_valid,
    output [9*PORTS-1:0] out_data
);
  reg [  PORTS-1:0] in_valid;
  reg [9*PORTS-1:0] in_data;

  always @(posedge clk) begin
    in_valid <= next_valid;
    in_data  <= next_data;
  end

  /* verilator tracing_on */
  multiplus_fabric #(.PORTS(PORTS), .DEPTH(DEPTH)) dut (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_data(in_data), .in_ready(in_ready),
      .out_valid(out_valid), .out_data(out_data), .out_ready({PORTS{1'b1}})
  );
endmodule
