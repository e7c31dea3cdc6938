// Statuses, module ids and the address word: docs/hardware/bus.md. Included inside each module that needs it.

/* verilator lint_off UNUSED */
/* verilator lint_off VARHIDDEN */
localparam [2:0] OK = 3'd0, RELINQUISH_RETRY = 3'd1, VIA_NETWORK = 3'd2, BUS_ERROR = 3'd3,
                 PARITY_ERROR = 3'd4, TIMEOUT = 3'd5;
localparam [3:0] DMA_MODULE = 4'd10, SERVER_MODULE = 4'd15;
localparam INTERFACE_SLAVE = 8, DMA_SLAVE = 9;

// The lowest bit of each field of the word.
localparam POSITION_AT = 26, CLUSTER_AT = 29, READ_AT = 36, SIZE_AT = 40, CONTROL_AT = 58, MODULE_AT = 60;

function is_last(input [63:0] f_word, input [3:0] f_beat);
  is_last = {1'b0, f_beat, 3'd7} >= (8'd1 << f_word[SIZE_AT+:3]) - 8'd1;
endfunction

// The low address bits of the access's first byte.
function [7:0] aligned(input [63:0] f_word);
  aligned = f_word[7:0] & (8'hff << f_word[SIZE_AT+:3]);
endfunction

// How far down from line 63 the access's first byte travels.
function [5:0] lane_shift(input [63:0] f_word);
  lane_shift = {f_word[2:0] & (3'b111 << f_word[SIZE_AT+:3]), 3'd0};
endfunction

// The lines that the access uses.
function [63:0] lanes(input [63:0] f_word);
  lanes = ~(~64'd0 >> (11'd8 << f_word[SIZE_AT+:3])) >> lane_shift(f_word);
endfunction
/* verilator lint_on VARHIDDEN */
/* verilator lint_on UNUSED */
