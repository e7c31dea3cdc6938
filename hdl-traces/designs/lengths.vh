// The packets of a message, by its size code.
localparam [127:0] LENGTHS = {8'd140, 8'd132, 8'd76, 8'd68, 8'd44, 8'd36, 8'd28, 8'd20,
                              8'd16,  8'd14,  8'd13, 8'd12, 8'd8,  8'd6,  8'd5,  8'd4};
