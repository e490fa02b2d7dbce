"""What the firmware costs on emulated chips: `python -m timbrel_firmware.benchmark`."""
