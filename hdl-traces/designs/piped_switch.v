// The twin's switch with one more register on each output, under the names of AXI-Stream: see piped_switch.toml.
module piped_switch #(
    parameter DEPTH = 16
) (
    input             aclk,
    input             aresetn,
    input      [ 0:1] s_tvalid,
    input      [ 7:0] s0_tdata, s1_tdata,
    input             s0_tuser, s1_tuser,
    output     [ 0:1] s_tready,
    output reg [ 1:0] m_tvalid,
    output reg [17:0] m_tdata,
    input      [ 1:0] m_stall,
    input             scan_enable
);
  wire [1:0] valid, ready = ~m_tvalid | ~m_stall;
  wire [17:0] data;

  multiplus_switch #(.DEPTH(DEPTH)) core (
      .clk(aclk), .rst(!aresetn || scan_enable),
      .in_0_valid(s_tvalid[0]), .in_0_data({s0_tuser, s0_tdata}), .in_0_ready(s_tready[0]),
      .in_1_valid(s_tvalid[1]), .in_1_data({s1_tuser, s1_tdata}), .in_1_ready(s_tready[1]),
      .out_0_valid(valid[0]), .out_0_data(data[8:0]), .out_0_ready(ready[0]),
      .out_1_valid(valid[1]), .out_1_data(data[17:9]), .out_1_ready(ready[1])
  );

  always @(posedge aclk) begin
    if (ready[0]) {m_tvalid[0], m_tdata[8:0]} <= {valid[0], data[8:0]};
    if (ready[1]) {m_tvalid[1], m_tdata[17:9]} <= {valid[1], data[17:9]};
    if (!aresetn) m_tvalid <= 0;
  end
endmodule
