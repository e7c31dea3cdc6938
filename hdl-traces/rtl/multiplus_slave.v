// A bus slave: docs/hardware/bus.md. The strobes are synchronised.
module multiplus_slave (
    input             clk,
    input             rst,
    input      [31:0] wait_states,
    input             dead,
    // The block behind it gives `answer_status` while `answer` is high, and `read_data` from the cycle after.
    output            answer,
    output reg [63:0] word,
    output reg [ 3:0] beat,
    input      [ 2:0] answer_status,
    input      [63:0] read_data,
    // The bus.
    input             address_strobe,
    input             data_strobe,
    input      [63:0] bus_ad,
    output reg        selected,
    output reg        ack,
    output reg [ 2:0] status,
    output     [63:0] ad
);
  `include "multiplus_bus.vh"
  localparam [2:0] IDLE = 3'd0, ADDRESS_ACK = 3'd1, SELECTED = 3'd2, STRETCH = 3'd3, DATA_ACK = 3'd4,
                   SILENT = 3'd5;

  reg [ 2:0] state;
  reg [31:0] timer;
  reg        drive;

  assign answer = state == SELECTED ? data_strobe && !dead && wait_states == 0 : state == STRETCH && timer == 1;
  assign ad = drive ? read_data : 64'd0;

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      timer <= 0;
      drive <= 0;
      word <= 0;
      beat <= 0;
      selected <= 0;
      ack <= 0;
      status <= OK;
    end else if (state == IDLE) begin
      if (address_strobe) begin
        state <= ADDRESS_ACK;
        word <= bus_ad;
        beat <= 0;
        selected <= 1;
        ack <= 1;
      end
    end else if (answer) begin
      state <= DATA_ACK;
      ack <= 1;
      status <= answer_status;
      drive <= word[READ_AT] && answer_status == OK;
    end else
      case (state)
        ADDRESS_ACK:
          if (!address_strobe) begin
            state <= SELECTED;
            ack <= 0;
          end
        SELECTED:
          if (data_strobe) begin
            state <= dead ? SILENT : STRETCH;
            timer <= wait_states;
          end
        STRETCH: timer <= timer - 1;
        default:
          if (!data_strobe) begin
            if (state == DATA_ACK && status == OK && !is_last(word, beat)) begin
              state <= SELECTED;
              beat <= beat + 1'b1;
            end else begin
              state <= IDLE;
              selected <= 0;
            end
            ack <= 0;
            status <= OK;
            drive <= 0;
          end
      endcase
endmodule
