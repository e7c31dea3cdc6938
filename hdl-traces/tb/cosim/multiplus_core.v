// A core that makes the accesses that the model's processor made, as `cosim` reads them from the stimulus.
module multiplus_core (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,
    input  [ 3:0] module_id,
    output        start,
    output        start_bus,
    output [63:0] start_word,
    input         done,
    input  [ 2:0] status,
    input  [31:0] retries,
    input  [ 3:0] write_beat,
    output [63:0] write_data,
    input         load,
    input  [ 3:0] read_beat,
    input  [63:0] read_data
);
  wire [10:0] id = {cluster, module_id};

  assign {start_bus, start} = cosim.starts[id];
  assign start_word = cosim.words[id];
  assign write_data = cosim.bursts[{id, write_beat}];

  // Stands for the burst RAM after a read: the sum of each beat times an odd number of its own.
  reg [63:0] burst_sum;
  always @(posedge clk)
    if (rst || start) burst_sum <= 0;
    else if (load) burst_sum <= burst_sum + read_data * {59'd0, read_beat, 1'b1};

  wire unused = &{done, status, retries, burst_sum};
endmodule
