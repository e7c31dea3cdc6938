// Sends MESSAGES short messages to random ports, with random pauses.
`timescale 1ns / 1ns
module source #(
    parameter [15:0] SEED = 1,
    parameter MESSAGES = 6
) (
    input        clk,
    input        rst,
    output reg   valid,
    output [8:0] data,
    input        ready,
    output       whim  // a random bit, mostly high, for a sink's `ready`
);
  reg [15:0] random;  // its own generator, so that every simulator gives the same run
  reg [7:0] payload, sent, messages;
  reg size;  // 4 or 5 packets

  wire [7:0] bits = sent == 1 || sent == 2 ? {2{3'd0, size}} : payload;
  assign data = valid ? {~^bits, bits} : 9'bx;
  assign whim = random[3] | random[9];

  always @(posedge clk)
    if (rst) begin
      random <= SEED;
      {valid, payload, sent, messages, size} <= 0;
    end else begin
      random <= {random[14:0], random[15] ^ random[13] ^ random[12] ^ random[10]};
      if (!valid || ready) payload <= random[15:8];
      if (!valid) begin
        valid <= messages < MESSAGES && random[1:0] == 0;
        size <= random[5];
        sent <= 0;
      end else if (ready) begin
        sent <= sent + 1;
        if (sent == (size ? 4 : 3)) begin
          valid <= 0;
          messages <= messages + 1;
        end
      end
    end
endmodule
