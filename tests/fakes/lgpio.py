"""The part of lgpio 0.2.2 that gpiozero uses, as its source behaves. Tests copy it to lgpio.py."""

import os
from types import SimpleNamespace

SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
OUTPUT, ALERT = 2, 1 << 10
labels, busy, handles, modes, levels, callbacks = {}, set(), [], {}, {}, []
os.mkfifo(".lgd-nfy0")


class error(Exception):
    def __str__(self):
        return repr(self.args[0])


def gpiochip_open(chip):
    if chip not in labels:
        raise error("can not open gpiochip")
    handles.append(chip << 16)
    return chip << 16


def gpiochip_close(handle):
    handles.remove(handle)
    modes.clear()


def gpio_get_chip_info(handle):
    return [0, 54, f"gpiochip{handle >> 16}", labels[handle >> 16]]


def gpio_claim_input(handle, gpio, flags=0):
    if gpio in busy:
        raise error("GPIO busy")
    modes[_line(handle, gpio)] = flags


def gpio_claim_output(handle, gpio):
    gpio_claim_input(handle, gpio, OUTPUT)


def gpio_claim_alert(handle, gpio, edges, flags):
    gpio_claim_input(handle, gpio, flags | ALERT)


def gpio_free(handle, gpio):
    del modes[_line(handle, gpio)]


def gpio_get_mode(handle, gpio):
    return modes[_line(handle, gpio)]


def gpio_set_debounce_micros(handle, gpio, micros):
    pass


def gpio_read(handle, gpio):
    line = _line(handle, gpio)
    return levels.get(line, int(bool(modes[line] & SET_PULL_UP)))


def gpio_write(handle, gpio, level):
    levels[_line(handle, gpio)] = level


def callback(handle, gpio, edge, function):
    """As in lgpio, it outlives the handle."""
    callbacks.append(entry := (handle >> 16, gpio, function))
    return SimpleNamespace(cancel=lambda: callbacks.remove(entry))


def drive(chip, gpio, level):
    levels[chip, gpio] = level
    for *line, function in callbacks:
        if line == [chip, gpio] and modes.get((chip, gpio), 0) & ALERT:
            function(chip, gpio, level, 0)


def _line(handle, gpio):
    if handle not in handles:
        raise error("unknown handle")
    return handle >> 16, gpio
