// The access unit of a node or I/O processor: docs/hardware/machine.md.
module multiplus_processor (
    input             clk,
    input             rst,
    input      [ 6:0] cluster,
    input      [ 3:0] module_id,
    // The core.
    input             start,
    input             start_bus,  // 0 data, 1 instruction
    /* verilator lint_off UNUSED */
    input      [63:0] start_word,
    /* verilator lint_on UNUSED */
    output            done,
    output reg [ 2:0] status,
    output reg [31:0] retries,
    // The three ways out.
    output reg [63:0] word,
    output            local_access, data_access, instruction_access,
    input             local_finished, data_finished, instruction_finished,
    input      [ 2:0] local_status, data_status, instruction_status,
    input      [31:0] data_retries, instruction_retries
);
  `include "multiplus_bus.vh"
  localparam [2:0] IDLE = 3'd0, LOCAL = 3'd1, DATA_BUS = 3'd2, INSTRUCTION_BUS = 3'd3, DONE = 3'd4;

  reg [2:0] state;

  assign local_access = state == LOCAL;
  assign data_access = state == DATA_BUS;
  assign instruction_access = state == INSTRUCTION_BUS;
  assign done = state == DONE;

  wire own = start_word[CLUSTER_AT+:7] == cluster && {1'b0, start_word[POSITION_AT+:3]} == module_id;

  task finish(input [2:0] outcome, input [31:0] repeats);
    begin
      state   <= DONE;
      status  <= outcome;
      retries <= repeats;
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      status <= OK;
      retries <= 0;
      word <= 0;
    end else
      case (state)
        IDLE:
          if (start) begin
            state <= own && !start_word[CONTROL_AT] ? LOCAL : start_bus ? INSTRUCTION_BUS : DATA_BUS;
            word  <= {module_id, start_word[MODULE_AT-1:0]};
          end
        DATA_BUS: if (data_finished) finish(data_status, data_retries);
        INSTRUCTION_BUS: if (instruction_finished) finish(instruction_status, instruction_retries);
        LOCAL: if (local_finished) finish(local_status, 0);
        default: state <= IDLE;
      endcase
endmodule
