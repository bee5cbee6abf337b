"""A MIDI controller whose cable is a named pipe, so that another process can play it."""

import errno
import os
from contextlib import suppress

import alsa_midi
from alsa_midi import alsa, ffi

from tests.fakes.sequencer import QUEUE_EVENTS, Sequencer, Synth


class PedalBoard:
    """The player's end. It is plugged in for as long as its pipe exists."""

    def __init__(self, cable):
        self.cable = cable
        self.plug()

    def plug(self):
        os.mkfifo(self.cable)

    def unplug(self):
        self.cable.unlink()

    def send(self, digits):
        with open(os.open(self.cable, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as cable:
            cable.write(bytes.fromhex(digits))


class PedalSequencer(Sequencer):
    """The kernel's side of receiving. libasound's own parser makes the events."""

    def __init__(self, monkeypatch, cable):
        super().__init__(monkeypatch)
        self._cable, self._events, self._overflowed = cable, [], False
        self._board = self.plug(Synth("FootCtrl"))
        self._pipe = self._read = None
        parser = ffi.new("snd_midi_event_t **")
        alsa.snd_midi_event_new(1024, parser)
        self._parser = ffi.gc(parser[0], alsa.snd_midi_event_free)

    def snd_seq_open(self, handle, name, streams, mode):
        self.synths = {20: self._board} if self._cable.exists() else {}
        self._pipe = os.open(self._cable if self.synths else os.devnull, os.O_RDWR | os.O_NONBLOCK)
        return super().snd_seq_open(handle, name, streams, mode)

    def snd_seq_close(self, handle):
        os.close(self._pipe)
        super().snd_seq_close(handle)

    def snd_seq_poll_descriptors(self, handle, descriptors, count, events):
        descriptors[0].fd = self._pipe
        return super().snd_seq_poll_descriptors(handle, descriptors, count, events)

    def snd_seq_create_simple_port(self, handle, name, capabilities, kind):
        assert capabilities & alsa.SND_SEQ_PORT_CAP_WRITE
        return 0

    def snd_seq_query_next_port(self, handle, info):
        result = super().snd_seq_query_next_port(handle, info)
        alsa.snd_seq_port_info_set_capability(info, alsa_midi.READ_PORT)
        return result

    def snd_seq_connect_from(self, handle, own_port, client, port):
        return self.snd_seq_connect_to(handle, own_port, client, port)

    def snd_seq_query_port_subscribers(self, handle, query):
        writing = alsa.snd_seq_query_subscribe_get_type(query) == alsa.SND_SEQ_QUERY_SUBS_WRITE
        first = alsa.snd_seq_query_subscribe_get_index(query) == 0
        plugged = self.subscribed and os.fstat(self._pipe).st_nlink
        return 0 if writing and first and plugged else -errno.ENOENT

    def snd_seq_event_input_pending(self, handle, fetch):
        return len(self._events)

    def snd_seq_event_input(self, handle, result):
        self._fetch()
        if self._overflowed:  # the kernel then empties the queue
            self.snd_seq_drop_input(handle)
            return -errno.ENOSPC
        if not self._events:
            return -errno.EAGAIN
        result[0] = self._read = self._events.pop(0)
        return 1

    def snd_seq_drop_input(self, handle):
        self._fetch()
        self._events, self._overflowed = [], False
        return 0

    def _fetch(self):
        with suppress(BlockingIOError):
            data = os.read(self._pipe, 1 << 16)
            while data and not self._overflowed:
                event = ffi.new("snd_seq_event_t *")
                data = data[alsa.snd_midi_event_encode(self._parser, data, len(data), event) :]
                event.source.client = 20
                self._events += [event] * (event.type != alsa.SND_SEQ_EVENT_NONE)
                self._overflowed = len(self._events) > QUEUE_EVENTS
