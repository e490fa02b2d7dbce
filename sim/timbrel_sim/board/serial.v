// The host's serial port: 8N1, at a bit each DIVISOR cycles.
module serial_model #(
    parameter DIVISOR = 12
) (
    input  wire       clk,
    output wire       tx,
    input  wire       rx,
    input  wire [8:0] send,  // With the top bit set, the line idles for the time of a byte.
    input  wire       send_valid,
    output wire       send_ready,
    output reg  [7:0] received = 0,
    output reg        received_valid = 0
);
  reg [9:0] frame = 10'h3FF;
  reg [15:0] sending = 0, receiving = 0;
  reg was_rx = 0;

  assign send_ready = sending == 10 * DIVISOR - 1;
  assign tx = frame[sending/DIVISOR];

  always @(posedge clk) begin
    sending <= send_ready ? 0 : sending + 1;
    if (send_ready) frame <= send_valid && !send[8] ? {1'b1, send[7:0], 1'b0} : 10'h3FF;

    was_rx <= rx;
    received_valid <= 0;
    if (receiving != 0 || (was_rx && !rx)) receiving <= receiving + 1;
    if (receiving == 9 * DIVISOR + DIVISOR / 2) begin
      received_valid <= rx;  // Without its stop bit, a byte is lost.
      receiving <= 0;
    end else if (receiving % DIVISOR == DIVISOR / 2) begin
      received <= {rx, received[7:1]};
    end
  end
endmodule
