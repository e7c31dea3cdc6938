// A bus master: docs/hardware/bus.md. Control inputs are synchronised.
module multiplus_master (
    input             clk,
    input             rst,
    input      [31:0] retry_wait,
    input      [31:0] watchdog,
    // The client, which holds `access` and `word` until `finished`.
    input             access,
    input      [63:0] word,
    output            finished,
    output reg [ 2:0] status,
    output reg [31:0] retries,
    // Its burst RAM: `write_data` is beat `next_beat`, and `load` stores `read_data` as `beat`.
    output reg [ 3:0] next_beat,
    input      [63:0] write_data,
    output reg        load,
    output reg [ 3:0] beat,
    output reg [63:0] read_data,
    // The bus.
    output reg        request,
    input             grant,
    output reg        address_strobe,
    output reg        data_strobe,
    input             ack,
    output reg [63:0] ad,
    input      [63:0] bus_ad,
    input      [ 2:0] bus_status,
    input             done,
    input      [ 2:0] done_status,
    output reg        done_ack
);
  `include "multiplus_bus.vh"
  localparam [3:0] IDLE = 4'd0, ARBITRATE = 4'd1, ADDRESS = 4'd2, ADDRESS_END = 4'd3, DATA = 4'd4,
                   DATA_END = 4'd5, BACKOFF = 4'd6, AWAIT_REPLY = 4'd7, REPLY_END = 4'd8, DONE = 4'd9;

  reg [ 3:0] state;
  reg [31:0] timer;  // the watchdog, or the wait before a retry

  assign finished = state == DONE;

  // `ad` is zero unless driven, so this enables nothing. It shows in waveforms.
  /* verilator lint_off UNUSED */
  wire drive = address_strobe || data_strobe && !word[READ_AT];
  /* verilator lint_on UNUSED */

  task begin_beat;
    begin
      state <= DATA;
      data_strobe <= 1;
      ad <= word[READ_AT] ? 64'd0 : write_data & lanes(word);
      beat <= next_beat;
      next_beat <= next_beat + 1'b1;
      timer <= watchdog;
    end
  endtask

  task await_ack;
    if (timer != 0) timer <= timer - 1;
    else begin
      state <= DONE;
      status <= BUS_ERROR;
      request <= 0;
      address_strobe <= 0;
      data_strobe <= 0;
      ad <= 0;
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      timer <= 0;
      status <= OK;
      retries <= 0;
      next_beat <= 0;
      load <= 0;
      beat <= 0;
      read_data <= 0;
      request <= 0;
      address_strobe <= 0;
      data_strobe <= 0;
      ad <= 0;
      done_ack <= 0;
    end else if (state == IDLE) begin
      if (access && !grant) begin
        state <= ARBITRATE;
        request <= 1;
        retries <= 0;
      end
    end else
      case (state)
        ARBITRATE:
          if (grant) begin
            state <= ADDRESS;
            address_strobe <= 1;
            ad <= word;
            beat <= 0;
            next_beat <= 0;
            timer <= watchdog;
          end
        ADDRESS:
          if (ack) begin
            state <= ADDRESS_END;
            address_strobe <= 0;
            ad <= 0;
          end else await_ack;
        ADDRESS_END: if (!ack) begin_beat;
        DATA:
          if (ack) begin
            state <= DATA_END;
            data_strobe <= 0;
            ad <= 0;
            status <= bus_status;
            load <= word[READ_AT] && bus_status == OK;
            read_data <= bus_ad;
          end else await_ack;
        DATA_END: begin
          load <= 0;
          if (!ack) begin
            if (status == OK && !is_last(word, beat)) begin_beat;
            else begin
              request <= 0;
              if (status == RELINQUISH_RETRY) begin
                state <= BACKOFF;
                retries <= retries + 1;
                timer <= retry_wait;
              end else state <= status == VIA_NETWORK ? AWAIT_REPLY : DONE;
            end
          end
        end
        BACKOFF:
          if (timer > 1) timer <= timer - 1;
          else if (!grant) begin
            state <= ARBITRATE;
            request <= 1;
          end
        AWAIT_REPLY:
          if (done) begin
            state <= REPLY_END;
            status <= done_status;
            done_ack <= 1;
          end
        REPLY_END:
          if (!done) begin
            state <= DONE;
            done_ack <= 0;
          end
        default: state <= IDLE;
      endcase
endmodule
