/* An image for the emulator: no start-up code, and only what the emulator calls. */
EXTERN(timbrel_init timbrel_push timbrel_finish keep_record memory_size record_size)

SECTIONS
{
    .text 0x10000 : { *(.text*) *(.rodata*) *(.srodata*) }
    .data : { *(.data*) *(.sdata*) }
    .bss : { *(.bss*) *(.sbss*) *(COMMON) }
    /DISCARD/ : { *(.eh_frame*) *(.ARM.exidx*) }
}
