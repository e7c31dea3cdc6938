// The layout of a message: docs/hardware/messages.md. Included inside each module that needs it.

// Macros, because a function call stops Verilator from sharing one body of code among all switches.
`ifndef MULTIPLUS_VOTE
// A bit of the size is 1 where at least three of its four copies, in packets a and b, are.
`define MULTIPLUS_VOTE(a, b) (a[7:4] & a[3:0] & (b[7:4] | b[3:0]) | b[7:4] & b[3:0] & (a[7:4] | a[3:0]))
// The packets in a message, by its size code.
`define MULTIPLUS_LENGTH(size) LENGTHS[{size, 3'd0}+:8]
`endif

/* verilator lint_off UNUSED */
/* verilator lint_off VARHIDDEN */
localparam [2:0] KIND_DAMAGED = 3'd0, KIND_READ = 3'd1, KIND_WRITE = 3'd2, KIND_DMA = 3'd3,
                 KIND_REFUSED = 3'd4, KIND_READ_REPLY = 3'd5;

localparam [127:0] LENGTHS = {8'd140, 8'd132, 8'd76, 8'd68, 8'd44, 8'd36, 8'd28, 8'd20,
                              8'd16,  8'd14,  8'd13, 8'd12, 8'd8,  8'd6,  8'd5,  8'd4};

// Size codes by log2 of the data bytes, with entry 0 in the low bits.
localparam [31:0] WRITE_SIZES = 32'hfdb9_8765, READ_REPLY_SIZES = 32'heca8_4321;
localparam [3:0] HEADER_SIZE = 4'd0, READ_SIZE = 4'd4;

function [3:0] transaction_size(input [2:0] f_kind, input [2:0] f_log_bytes);
  transaction_size = f_kind == KIND_READ ? READ_SIZE : WRITE_SIZES[{f_log_bytes, 2'd0}+:4];
endfunction

function [3:0] reply_size(input [2:0] f_kind, input [2:0] f_log_bytes);
  reply_size = f_kind == KIND_READ_REPLY ? READ_REPLY_SIZES[{f_log_bytes, 2'd0}+:4] : HEADER_SIZE;
endfunction

function [2:0] reply_to(input [2:0] f_kind);
  reply_to = {1'b1, f_kind[1:0]};
endfunction

function is_transaction(input [2:0] f_kind);
  is_transaction = !f_kind[2] && f_kind != KIND_DAMAGED;
endfunction

function [8:0] with_parity(input [7:0] f_byte);
  with_parity = {~^f_byte, f_byte};
endfunction
/* verilator lint_on VARHIDDEN */
/* verilator lint_on UNUSED */
