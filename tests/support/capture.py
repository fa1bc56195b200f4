"""Records the loopback traffic of chosen ports, and of no others."""

import ctypes
import select
import socket
import struct
import threading
from collections import defaultdict
from contextlib import ExitStack, suppress
from typing import Self

import psutil

from tests.support.gateway import Gateway

_ETH_P_IP = 0x0800
_SO_ATTACH_FILTER = 26
_SO_RCVBUFFORCE = 33
_SOL_PACKET, _PACKET_STATISTICS = 263, 6


def listeners_of(gateway: Gateway) -> dict[str, str]:
    """Returns the "host:port" of each listener that it announces, by name."""
    return {name: address for name, address in gateway.endpoints.items() if name != "scheme"}


def listening_ports(*processes: psutil.Process) -> set[int]:
    """Returns the TCP ports of those processes and of all below them."""
    ports = set()
    for process in [each for top in processes for each in (top, *top.children(recursive=True))]:
        with suppress(psutil.NoSuchProcess):
            sockets = process.net_connections("tcp")
            ports |= {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
    return ports


class Capture:
    """After `with`, `traffic` has what went to and from each port.

    With the right to open a packet socket, it sees every port given to `watch`. Without it,
    `sees_packets` is false, and it sees only the connections to an address from `via`.
    """

    def __init__(self) -> None:
        self.traffic: dict[int, bytes] = defaultdict(bytes)
        self._flows: dict[tuple[int, object], bytearray] = defaultdict(bytearray)
        self._ports: set[int] = set()
        self._threads: list[threading.Thread] = []
        self._sockets = ExitStack()
        self._stop, self._stopper = map(self._sockets.enter_context, socket.socketpair())
        try:
            # With no protocol, it receives nothing until it is bound.
            self._tap = self._sockets.enter_context(
                socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0)
            )
            self.sees_packets = True
        except PermissionError:
            self.sees_packets = False

    def __enter__(self) -> Self:
        if self.sees_packets:
            self.watch(set())
            with suppress(PermissionError):
                self._tap.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, 64 << 20)
            self._tap.bind(("lo", _ETH_P_IP))
            self._spawn(self._read_packets)
        return self

    def __exit__(self, *_: object) -> None:
        with self._sockets:
            self._stopper.send(b".")
            for thread in self._threads:
                thread.join()
            if self.sees_packets:
                counts = self._tap.getsockopt(_SOL_PACKET, _PACKET_STATISTICS, 8)
                assert struct.unpack("II", counts)[1] == 0, "the capture lost packets"
        for (port, _), flow in self._flows.items():
            self.traffic[port] += flow

    def watch(self, ports: set[int]) -> None:
        self._ports = self._ports | ports
        if self.sees_packets:
            program = _filter_for(self._ports)
            buffer = ctypes.create_string_buffer(program)
            header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
            self._tap.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, header)

    def via(self, address: str) -> str:
        """Returns where to connect, so that a connection to this "host:port" is surely seen."""
        host, port = address.rsplit(":", 1)
        self.watch({int(port)})
        if self.sees_packets:
            return address
        listener = self._sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._spawn(self._accept, listener, (host, int(port)))
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def _spawn(self, work, *arguments) -> None:
        thread = threading.Thread(target=work, args=arguments)
        thread.start()
        self._threads.append(thread)

    def _readable(self, *sockets: socket.socket) -> list[socket.socket]:
        """Returns none once the capture has ended and they have no more."""
        return [
            each for each in select.select([*sockets, self._stop], [], [])[0] if each in sockets
        ]

    def _read_packets(self) -> None:
        while self._readable(self._tap):
            packet = self._tap.recv(1 << 17)
            segment = packet[(packet[0] & 15) * 4 :]
            ends = struct.unpack("!HH", segment[:4])
            for port in self._ports.intersection(ends):
                self._flows[port, ends] += segment[(segment[12] >> 4) * 4 :]

    def _accept(self, listener: socket.socket, target: tuple[str, int]) -> None:
        while self._readable(listener):
            self._spawn(self._relay, listener.accept()[0], target)

    def _relay(self, client: socket.socket, target: tuple[str, int]) -> None:
        with suppress(OSError), client, socket.create_connection(target) as server:
            while ready := self._readable(client, server):
                if not (data := ready[0].recv(1 << 16)):
                    return
                self._flows[target[1], ready[0]] += data
                (server if ready[0] is client else client).sendall(data)


def _filter_for(ports: set[int]) -> bytes:
    """A classic BPF program, by which the kernel passes only TCP packets with one of `ports`."""
    load_byte, load_header_length, load_half_beyond_header = 0x30, 0xB1, 0x48
    jump_if_equal, keep_bytes = 0x15, 0x06
    keep, drop = (keep_bytes, 0, 0, 1 << 17), (keep_bytes, 0, 0, 0)
    steps = [(load_byte, 0, 0, 9), (jump_if_equal, 1, 0, socket.IPPROTO_TCP), drop]
    steps.append((load_header_length, 0, 0, 0))
    for offset in (0, 2):
        steps.append((load_half_beyond_header, 0, 0, offset))
        for port in ports:
            steps += [(jump_if_equal, 0, 1, port), keep]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, drop])
