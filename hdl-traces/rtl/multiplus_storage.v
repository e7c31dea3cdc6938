// The RAM of a memory, which starts as zeros. Transfers of one cycle are made in the order of the
// ports, and each `moved` shows its port's data from the cycle after.
// Only the low RAM_BITS of the number of a 64-bit word are decoded: 23 give the whole 64 MiB.
module multiplus_storage #(
    parameter RAM_BITS = 13
) (
    input clk,
    input transfer_0, transfer_1, transfer_2,
    input [63:0] word_0, word_1, word_2,
    input [3:0] beat_0, beat_1, beat_2,
    input [63:0] data_0, data_1, data_2,
    output reg [63:0] moved_0, moved_1, moved_2
);
  `include "multiplus_bus.vh"

  reg [63:0] ram[0:(1<<RAM_BITS)-1];

  integer i;
  initial for (i = 0; i < 1 << RAM_BITS; i = i + 1) ram[i] = 0;

  // Blocking, so that a later port sees what an earlier one wrote. No other process reads `ram`.
  /* verilator lint_off BLKSEQ */
  /* verilator lint_off UNUSED */
  function [63:0] move(input [63:0] asked, input [3:0] number, input [63:0] lines);
    reg [25:0] at;
    begin
      at = {asked[25:8], aligned(asked)} | {19'd0, number, 3'd0};
      if (!asked[READ_AT]) ram[at[3+:RAM_BITS]] = ram[at[3+:RAM_BITS]] & ~lanes(asked) | lines & lanes(asked);
      move = ram[at[3+:RAM_BITS]] & lanes(asked);
    end
  endfunction
  /* verilator lint_on UNUSED */
  /* verilator lint_on BLKSEQ */

  always @(posedge clk) begin
    if (transfer_0) moved_0 <= move(word_0, beat_0, data_0);
    if (transfer_1) moved_1 <= move(word_1, beat_1, data_1);
    if (transfer_2) moved_2 <= move(word_2, beat_2, data_2);
  end
endmodule
