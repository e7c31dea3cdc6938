// A core that makes no access. It closes the machine for lint, and shows the ports that a core must have.
module multiplus_core (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,
    input  [ 3:0] module_id,
    // Begin an access: for one cycle, from the cycle after the last was `done`.
    output        start,
    output        start_bus,  // 0 data, 1 instruction
    output [63:0] start_word,
    input         done,
    input  [ 2:0] status,
    input  [31:0] retries,
    // The burst RAM, by beats as they travel on the bus. It is read without a clock.
    input  [ 3:0] write_beat,
    output [63:0] write_data,
    input         load,
    input  [ 3:0] read_beat,
    input  [63:0] read_data
);
  assign {start, start_bus, start_word, write_data} = 0;
  wire unused = &{clk, rst, cluster, module_id, done, status, retries, write_beat, load, read_beat, read_data};
endmodule
