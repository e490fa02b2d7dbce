// An iCEBreaker with its flash, its USB serial port, its LEDs and perhaps a microphone.
// The chip has no reset pin, so a simulation plays one run.
module icebreaker (
    input  wire        clk, rst,
    input  wire [25:0] flash_payload,  // {address, byte}
    input  wire        flash_valid,
    output wire        flash_ready,
    input  wire [23:0] words_payload,  // What the microphone says, once it has started.
    input  wire        words_valid,
    output wire        words_ready,
    input  wire [ 8:0] host_sends_payload,
    input  wire        host_sends_valid,
    output wire        host_sends_ready,
    output wire [ 7:0] board_sends_payload,
    output wire        board_sends_valid,
    output wire [ 6:0] lit_payload,    // Red, green, and the five on the snap-off part.
    output wire        lit_valid       // When they change.
);
  wire clock = clk, rx, tx, cs_n, sck, copi, cipo, hold_n, i2s_sck, i2s_ws, i2s_sd;
  wire [6:0] led;

  top chip (
`ifdef MICROPHONE_BITS
      .microphone_0__sck__io(i2s_sck), .microphone_0__ws__io(i2s_ws), .microphone_0__sd__io(i2s_sd),
`endif
      .clk12_0__io(clock), .uart_0__rx__io(rx), .uart_0__tx__io(tx),
      .spi_flash_1x_0__cs__io(cs_n), .spi_flash_1x_0__clk__io(sck),
      .spi_flash_1x_0__copi__io(copi), .spi_flash_1x_0__cipo__io(cipo),
      .spi_flash_1x_0__hold__io(hold_n), .spi_flash_1x_0__wp__io(),
      .led_0__io(led[0]), .led_1__io(led[1]), .led_2__io(led[2]), .led_3__io(led[3]),
      .led_4__io(led[4]), .led_5__io(led[5]), .led_6__io(led[6])
  );

  assign flash_ready = 1;
  flash_model flash (
      .clk(clk), .cs_n(cs_n), .sck(sck), .copi(copi), .cipo(cipo), .hold_n(hold_n),
      .write(flash_valid), .write_address(flash_payload[25:8]), .write_byte(flash_payload[7:0])
  );

  serial_model serial (
      .clk(clk), .tx(rx), .rx(tx),
      .send(host_sends_payload), .send_valid(host_sends_valid), .send_ready(host_sends_ready),
      .received(board_sends_payload), .received_valid(board_sends_valid)
  );

`ifdef MICROPHONE_BITS
  microphone_model #(.BITS(`MICROPHONE_BITS), .EARLY(`MICROPHONE_EARLY)) microphone (
      .clk(clk), .sck(i2s_sck), .ws(i2s_ws), .sd(i2s_sd),
      .word(words_payload), .word_valid(words_valid), .word_ready(words_ready)
  );
`else
  assign words_ready = 0;
`endif

  reg [6:0] was_lit = 0;
  always @(posedge clk) was_lit <= rst ? 0 : lit_payload;
  assign lit_payload = led ^ 7'b0000011;  // The first two are lit by a low pin.
  assign lit_valid   = lit_payload != was_lit;
endmodule
