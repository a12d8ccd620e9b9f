"""DLC: Short and Long adapters, blended by a weight that a calibration chooses."""
