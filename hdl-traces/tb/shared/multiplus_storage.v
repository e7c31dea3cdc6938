// Takes the place of rtl/multiplus_storage.v under Verilator: all 64 MiB, kept in storage.cpp as they are used.
module multiplus_storage #(
    parameter RAM_BITS = 23
) (
    input clk,
    input transfer_0, transfer_1, transfer_2,
    input [63:0] word_0, word_1, word_2,
    input [3:0] beat_0, beat_1, beat_2,
    input [63:0] data_0, data_1, data_2,
    output reg [63:0] moved_0, moved_1, moved_2
);
  import "DPI-C" function longint multiplus_move(input longint word, input int beat, input longint data);

  always @(posedge clk) begin
    if (transfer_0) moved_0 <= multiplus_move(word_0, {28'd0, beat_0}, data_0);
    if (transfer_1) moved_1 <= multiplus_move(word_1, {28'd0, beat_1}, data_1);
    if (transfer_2) moved_2 <= multiplus_move(word_2, {28'd0, beat_2}, data_2);
  end
endmodule
