// A memory's port to its own processor: docs/hardware/machine.md.
module multiplus_node_port (
    input             clk,
    input             rst,
    input      [31:0] watchdog,
    input      [31:0] wait_states,
    input             dead,
    input             request,
    input      [63:0] word,
    output            transfer,     // of `beat`, at the end of this cycle
    output reg [ 3:0] beat,
    output reg        commit,       // in the cycle after
    output reg [ 3:0] commit_beat,
    output            finished,
    output reg [ 2:0] status
);
  `include "multiplus_bus.vh"
  localparam [1:0] IDLE = 2'd0, BUSY = 2'd1, SILENT = 2'd2, DONE = 2'd3;

  reg [ 1:0] state;
  reg [31:0] timer;

  assign transfer = state == BUSY && timer == 0;
  assign finished = state == DONE;

  task begin_beat(input [3:0] number);
    begin
      state <= dead ? SILENT : BUSY;
      timer <= dead ? watchdog : wait_states;
      beat <= number;
      status <= OK;
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      timer <= 0;
      beat <= 0;
      commit <= 0;
      commit_beat <= 0;
      status <= OK;
    end else if (state == IDLE) begin
      if (request) begin_beat(0);
    end else begin
      commit <= transfer;
      commit_beat <= beat;
      if (state == DONE) state <= IDLE;
      else if (timer != 0) timer <= timer - 1;
      else if (state == BUSY && !is_last(word, beat)) begin_beat(beat + 1'b1);
      else begin
        state  <= DONE;
        status <= state == BUSY ? OK : BUS_ERROR;
      end
    end
endmodule
