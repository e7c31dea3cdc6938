// A ring buffer that shows its oldest entry, or zero when it is empty.
module multiplus_fifo #(
    parameter WIDTH = 9,
    parameter DEPTH = 16
) (
    input              clk,
    input              rst,
    input              push,       // never while full
    input  [WIDTH-1:0] push_data,
    output             full,
    output             valid,
    output [WIDTH-1:0] data,
    input              ready
);
  localparam COUNT_BITS = $clog2(DEPTH + 1), INDEX_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam [31:0] LAST = DEPTH - 1, CAPACITY = DEPTH;

  reg [WIDTH-1:0] entries[0:DEPTH-1];
  reg [INDEX_BITS-1:0] head, tail;
  reg [COUNT_BITS-1:0] count;

  localparam WRAPS = DEPTH == 1 << INDEX_BITS;  // by itself

  assign full  = count == CAPACITY[COUNT_BITS-1:0];
  assign valid = count != 0;
  assign data  = entries[head] & {WIDTH{valid}};

  always @(posedge clk)
    if (rst) begin
      head  <= 0;
      tail  <= 0;
      count <= 0;
    end else begin
      if (push) begin
        entries[tail] <= push_data;
        tail <= !WRAPS && tail == LAST[INDEX_BITS-1:0] ? 0 : tail + 1'b1;
      end
      if (valid && ready) begin
        head <= !WRAPS && head == LAST[INDEX_BITS-1:0] ? 0 : head + 1'b1;
        if (!push) count <= count - 1'b1;
      end else if (push) count <= count + 1'b1;
    end

`ifdef FORMAL
  `include "fifo_properties.vh"
`endif
endmodule
