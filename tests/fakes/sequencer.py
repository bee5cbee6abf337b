"""The kernel's side of the ALSA sequencer. alsa-midi and libasound's MIDI codec stay real."""

import errno
import select

import alsa_midi
import mido
from alsa_midi import alsa, ffi

QUEUE_EVENTS = 200  # a program's input pool
OWN_CLIENT = 128


class Synth:
    """A receiver that holds each note until it is told otherwise."""

    def __init__(self, client_name="Synth", port_name=None, busy=False):
        self.client_name, self.port_name = client_name, port_name or f"{client_name} MIDI 1"
        self.busy = busy  # another program has opened it
        self.messages, self.notes, self.controllers = [], set(), {}
        self._bends, self._ranges = {}, {}
        self._unread, self._overflowed = None, False

    def pitches(self):
        """As note numbers, by the channel that they sound on, from 1."""
        return {
            channel + 1: note + self._bends.get(channel, 0) / 8192 * self._ranges.get(channel, 2)
            for channel, note in self.notes
        }

    def share(self, number, channel=1):
        high, low = (self.controllers.get((channel - 1, it), 0) for it in (number, number + 32))
        return (128 * high + low) / 16383

    def stall(self):
        self._unread = []

    def resume(self):
        unread, self._unread = self._unread, None
        for data in [] if self._overflowed else unread:  # an overflow empties the queue
            self.take(data)
        self._overflowed = False

    def take(self, data):
        if self._unread is None:
            self.hear(mido.Message.from_bytes(data))
        elif len(self._unread) < QUEUE_EVENTS:
            self._unread.append(data)
        else:
            self._overflowed = True
            return -errno.EAGAIN
        return 0

    def hear(self, message):
        self.messages.append(message)
        if message.type == "note_on" and message.velocity:
            self.notes.add((message.channel, message.note))
        elif message.type in ("note_on", "note_off"):
            self.notes.discard((message.channel, message.note))
        elif message.type == "pitchwheel":
            self._bends[message.channel] = message.pitch
        elif message.type == "control_change":
            channel, number = message.channel, message.control
            self.controllers[channel, number] = message.value
            if number < 32:
                self.controllers.pop((channel, number + 32), None)
            if number == 6 and [self.controllers.get((channel, it)) for it in (100, 101)] == [0, 0]:
                self._ranges[channel] = message.value
            if number == 123:
                self.notes = {held for held in self.notes if held[0] != channel}


class Sequencer:
    """Stands in for the calls of libasound that reach /dev/snd/seq."""

    def __init__(self, monkeypatch):
        self.present = True
        self.synths, self.subscribed = {}, []
        self._buffer = []
        decoder = ffi.new("snd_midi_event_t **")
        alsa.snd_midi_event_new(1024, decoder)
        self._decoder = ffi.gc(decoder[0], alsa.snd_midi_event_free)
        alsa.snd_midi_event_no_status(self._decoder, 1)
        for module in (alsa_midi.client, alsa_midi.port):
            monkeypatch.setattr(module, "alsa", self)
        self._clients = []
        opening = alsa_midi.client.SequencerClientBase.__init__

        def remember(client, *arguments, **options):
            self._clients.append(client)
            opening(client, *arguments, **options)

        monkeypatch.setattr(alsa_midi.client.SequencerClientBase, "__init__", remember)

    def __getattr__(self, name):
        return getattr(alsa, name)

    def plug(self, synth, subscribe=False):
        client = min(set(range(20, 128, 4)) - set(self.synths))
        self.synths[client] = synth
        if subscribe:
            self.subscribed.append(client)
        return synth

    def unplug(self, synth):
        self.synths = {client: it for client, it in self.synths.items() if it is not synth}
        self.subscribed = [client for client in self.subscribed if client in self.synths]

    def kill_clients(self):
        """As the kernel does for a dead process. The real library must not get our handles."""
        for client in self._clients:
            client.close()

    def snd_seq_open(self, handle, name, streams, mode):
        assert mode & alsa.SND_SEQ_NONBLOCK
        if not self.present:
            return -errno.ENOENT
        handle[0] = ffi.cast("snd_seq_t *", 1)
        return 0

    def snd_seq_close(self, handle):
        self.subscribed, self._buffer = [], []

    def snd_seq_set_client_name(self, handle, name):
        return 0

    def snd_seq_client_id(self, handle):
        return OWN_CLIENT

    def snd_seq_poll_descriptors_count(self, handle, events):
        return 1

    def snd_seq_poll_descriptors(self, handle, descriptors, count, events):
        descriptors[0].events = select.POLLIN | select.POLLOUT
        return 1

    def snd_seq_create_simple_port(self, handle, name, capabilities, kind):
        assert capabilities & alsa.SND_SEQ_PORT_CAP_SUBS_READ
        return 0

    def snd_seq_delete_simple_port(self, handle, port):
        self.subscribed = []
        return 0

    def snd_seq_query_next_client(self, handle, info):
        later = [it for it in self.synths if it > alsa.snd_seq_client_info_get_client(info)]
        if not later:
            return -errno.ENOENT
        alsa.snd_seq_client_info_set_client(info, min(later))
        alsa.snd_seq_client_info_set_name(info, self.synths[min(later)].client_name.encode())
        return 0

    def snd_seq_query_next_port(self, handle, info):
        if alsa.snd_seq_port_info_get_port(info) == 0:
            return -errno.ENOENT
        synth = self.synths[alsa.snd_seq_port_info_get_client(info)]
        alsa.snd_seq_port_info_set_port(info, 0)
        alsa.snd_seq_port_info_set_name(info, synth.port_name.encode())
        alsa.snd_seq_port_info_set_capability(info, alsa_midi.WRITE_PORT)
        return 0

    def snd_seq_query_port_subscribers(self, handle, query):
        index = alsa.snd_seq_query_subscribe_get_index(query)
        reading = alsa.snd_seq_query_subscribe_get_type(query) == alsa.SND_SEQ_QUERY_SUBS_READ
        if not reading or index >= len(self.subscribed):
            return -errno.ENOENT
        alsa.snd_seq_query_subscribe_get_addr(query).client = self.subscribed[index]
        return 0

    def snd_seq_connect_to(self, handle, own_port, client, port):
        if client not in self.synths:
            return -errno.EINVAL
        if client in self.subscribed or self.synths[client].busy:
            return -errno.EBUSY
        self.subscribed.append(client)
        return 0

    def snd_seq_disconnect_to(self, handle, own_port, client, port):
        if client not in self.subscribed:
            return -errno.ENOENT
        self.subscribed.remove(client)
        return 0

    def snd_seq_event_output(self, handle, event):
        assert event.queue == alsa.SND_SEQ_QUEUE_DIRECT
        data = ffi.new("unsigned char[]", 1024)
        count = alsa.snd_midi_event_decode(self._decoder, data, len(data), event)
        self._buffer.append((event.dest.client, bytes(data[0:count])))
        return len(self._buffer)

    def snd_seq_drain_output(self, handle):
        """An event that one subscriber refuses reaches the rest, and stays in the buffer."""
        while self._buffer:
            client, data = self._buffer[0]
            clients = self.subscribed if client == alsa.SND_SEQ_ADDRESS_SUBSCRIBERS else [client]
            results = [
                self.synths[it].take(data) if it in self.synths else -errno.ENOENT for it in clients
            ]
            if any(results):
                return min(results)
            del self._buffer[0]
        return 0

    def snd_seq_drop_output(self, handle):
        self._buffer = []
        return 0
