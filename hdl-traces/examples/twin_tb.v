// The twin's fabric and interface under traffic, with a second reset in the middle of it.
`timescale 1ns / 1ps
module twin_tb;
  reg clk = 0, rst = 1;
  always #20 clk = !clk;

  // A fabric, whose ports are also arrays in this scope.
  wire in_valid[0:3], in_ready[0:3], out_valid[0:3], out_ready[0:3];
  wire [8:0] in_data[0:3], out_data[0:3];
  for (genvar p = 0; p < 4; p++) begin : port
    source #(16'hace1 * (2 * p + 1), 4) source (clk, rst, in_valid[p], in_data[p], in_ready[p], out_ready[p]);
  end
  `define ALL(array) {array[3], array[2], array[1], array[0]}
  multiplus_fabric #(.PORTS(4), .DEPTH(2)) fabric (
      .clk(clk), .rst(rst),
      .in_valid(`ALL(in_valid)), .in_data(`ALL(in_data)), .in_ready(`ALL(in_ready)),
      .out_valid(`ALL(out_valid)), .out_data(`ALL(out_data)), .out_ready(`ALL(out_ready))
  );

  // An interface whose link loops back, so that it serves its own accesses from a slave that always answers.
  reg address_strobe = 0, data_strobe = 0, grant = 0, answer = 0, cut = 0;
  reg [63:0] lines = 64'bx;
  reg [10:0] done_ack = 0;
  wire ack, request, its_address_strobe, its_data_strobe, link_valid, link_ready;
  wire [8:0] link_data;
  wire [10:0] done;
  always @(posedge clk) {grant, answer, done_ack} <= rst ? 0 : {request, its_address_strobe | its_data_strobe, done};

  multiplus_interface #(.CLUSTERS(2)) ni (
      .clk(clk), .rst(rst),
      .retry_wait(32'd32), .watchdog(32'd256), .timeout(32'd70), .receive_slots(16'd22), .stall_when_full(1'b0),
      .seen_address_strobe(address_strobe), .seen_data_strobe(data_strobe), .selected(), .ack(ack), .status(),
      .request(request), .seen_grant(grant), .address_strobe(its_address_strobe),
      .data_strobe(its_data_strobe), .seen_ack(answer),
      .bus_ad(answer ? 64'h0123_4567_89ab_cdef : lines), .bus_status(answer ? 3'd0 : 3'bx), .ad(),
      .done(done), .done_statuses(), .done_ack(done_ack),
      .tx_valid(link_valid), .tx_data(link_data), .tx_ready(link_ready),
      .rx_valid(link_valid && !cut), .rx_data(link_data), .rx_ready(link_ready)
  );

  // One attempt at an access of one beat, and a pause. The interface answers in one cycle.
  task attempt(input [63:0] word, input [63:0] data, input integer pause);
    begin
      #40 {address_strobe, lines} = {1'b1, word};
      #40 {address_strobe, lines} = {1'b0, 64'bx};
      #40 {data_strobe, lines} = {1'b1, data};
      #40 {data_strobe, lines} = {1'b0, 64'bx};
      #(40 * pause);
    end
  endtask

  initial begin
    $dumpfile("dump.vcd");
    $dumpvars(1, fabric, ni);
    #80 rst = 0;
    attempt(64'h1000_0300_0000_0100, 64'h1111_2222_3333_4444, 12);  // cut short by the reset
    rst = 1;
    #40 rst = 0;
    attempt(64'h2000_0100_0000_0102, 64'hxxxx_beef_xxxx_xxxx, 45);  // a write of two bytes
    attempt(64'h3000_0310_0000_0108, 64'bx, 50);  // a read,
    attempt(64'h3000_0310_0000_0108, 64'bx, 2);  // and its repeat
    cut = 1;
    attempt(64'h4000_0000_0000_0000, 64'h55xx_xxxx_xxxx_xxxx, 80);  // a write that times out
    $finish;
  end
endmodule
