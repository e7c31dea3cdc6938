// A switch with a FIFO on each input. A full FIFO takes a packet as one leaves, so `ready` is combinational.
module input_switch #(
    parameter DEPTH = 4
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic [1:0]      in_valid_i,
    input  logic [1:0][8:0] in_data_i,
    output logic [1:0]      in_ready_o,
    output logic [1:0]      out_valid_o,
    output logic [1:0][8:0] out_data_o,
    input  logic [1:0]      out_ready_i
);
  logic head_valid[2], head_ready[2], out_valid[2], out_ready[2];
  logic [8:0] head[2], out_data[2];

  for (genvar i = 0; i < 2; i++) begin : g_port
    logic [8:0] fifo[DEPTH];
    logic [$clog2(DEPTH+1)-1:0] first, count;
    wire push = in_valid_i[i] && in_ready_o[i], pop = head_valid[i] && head_ready[i];

    assign head_valid[i] = count != 0;
    assign head[i] = fifo[32'(first)];
    assign in_ready_o[i] = count < DEPTH || pop;
    assign {out_valid_o[i], out_data_o[i], out_ready[i]} = {out_valid[i], out_data[i], out_ready_i[i]};

    always_ff @(posedge clk_i or negedge rst_ni)
      if (!rst_ni) {first, count} <= 0;
      else begin
        if (pop) first <= first == DEPTH - 1 ? 0 : first + 1;
        count <= count + (push ? 1 : 0) - (pop ? 1 : 0);
        assert (count <= DEPTH) else $error("a FIFO holds %0d packets", count);
      end
    always_ff @(posedge clk_i) if (push) fifo[(32'(first)+32'(count))%DEPTH] <= in_data_i[i];
  end

  wire_switch crossbar (
      .clk(clk_i), .rst(!rst_ni), .in_valid(head_valid), .in_data(head), .in_ready(head_ready),
      .out_valid, .out_data, .out_ready
  );
endmodule
