// Where a link's next packet stands in its message, for the switches beside this file.
module framer (
    input        clk,
    input        rst,
    input        crosses,
    input  [7:0] data,
    output       is_first,
    output       is_last
);
  `include "lengths.vh"
  reg [7:0] index, size, length;
  wire [3:0] a = size[7:4], b = size[3:0], c = data[7:4], d = data[3:0];
  wire [3:0] vote = a & b & (c | d) | c & d & (a | b);

  assign is_first = index == 0;
  assign is_last = index > 2 && index + 8'd1 == length;

  always @(posedge clk)
    if (rst) index <= 0;
    else if (crosses) begin
      index <= is_last ? 8'd0 : index + 8'd1;
      if (index == 1) size <= data;
      if (index == 2) length <= LENGTHS[8*vote+:8];
    end
endmodule
