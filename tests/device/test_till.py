import string
import termios
import time
from queue import SimpleQueue

import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from glyphwire.system.crash_note import CrashNote
from glyphwire.system.workers import stop_all
from glyphwire.till import keyboard
from glyphwire.till.commands import CommandParser
from glyphwire.till.delivery import Delivery, Fate, Message
from glyphwire.till.framing import frame
from glyphwire.till.link import Link
from glyphwire.till.outputs import check_output
from glyphwire.till.ports import Port
from glyphwire.till.settings import Commands, TillSettings, with_preset
from support import PATIENCE, eventually


@pytest.mark.parametrize(
    ("preset", "symbology", "expected"),
    [
        (None, "ean-13", b"12 34\r\n"),
        ("wincor-a", "ean-8", b"B12 34\r"),
        ("magellan", "ean-13", b"S08F12 34\r"),
        ("magellan", None, b"S08B312 34\r"),
    ],
)
def test_framing(preset, symbology, expected):
    assert frame("12\n34", symbology, with_preset(TillSettings(preset=preset), {})) == expected


@given(st.text(max_size=8) | st.text(string.printable, max_size=8), st.sampled_from(["\r\n", "\3", ";"]))
def test_no_value_can_hold_a_terminator_or_a_control_key(value, suffix):
    message = frame(value, None, TillSettings(suffix=suffix))
    payload = (message or b"").removesuffix(suffix.encode())
    assert all(32 <= byte < 127 or byte in b"\t\r" for byte in payload) and suffix.encode()[-1:] not in payload
    assert message is None or payload.decode() == value.replace("\n", " ")


def test_a_forms_tab_and_enter_pass_unless_they_would_end_a_serial_message():
    assert frame("A\tB\rC", None, TillSettings()) == b"A\tB\rC\r\n"
    assert frame("A\rB", None, TillSettings(suffix="\r")) is None
    typed = TillSettings(port="keyboard:local", suffix="\r", row_separator="\t")
    assert frame("A\rB\nC", None, typed) == b"A\rB\tC\r"


@pytest.mark.parametrize(("preset", "expected"), [("magellan", b"S08E0425261\r"), ("wincor-a", b"C04252614\r")])
def test_a_upc_e_has_the_form_that_the_till_expands(preset, expected):
    assert frame("04252614", "upc-e", with_preset(TillSettings(preset=preset), {})) == expected


def test_a_wincor_till_is_asked_with_rts_for_each_message(wire, monkeypatch):
    """A pseudo-terminal has no such wires, so they are stood in for. This till raises CTS only when asked."""
    till, rts, events = wire(), [], SimpleQueue()

    def set_rts(_, level):
        rts.append((level, till.rest(0.05)))

    monkeypatch.setattr(serial.Serial, "rts", property(fset=set_rts))
    monkeypatch.setattr(serial.Serial, "cts", property(lambda _: bool(rts) and rts[-1][0]))
    settings = with_preset(TillSettings(preset="wincor-a"), {"port": till.path, "expire_seconds": PATIENCE})
    (link := Link(check_output(settings), None, events.put, True)).start()
    eventually(lambda: rts)
    for content in (b"K1\r", b"K2\r"):
        link.send(Message(content, time.monotonic()))
    eventually(lambda: len(rts) == 5)
    stop_all([link], PATIENCE)
    assert rts == [(False, b""), (True, b""), (False, b"K1\r"), (True, b""), (False, b"K2\r")]
    assert [events.get().fate for _ in "ab"] == [Fate.DELIVERED] * 2
    assert not termios.tcgetattr(till.descriptor)[2] & termios.CRTSCTS


def heard(data, commands):
    parser = CommandParser(commands)
    return [name for byte in data for name in parser.feed(bytes([byte]), 0)] + parser.feed(b"", 1)


@given(
    st.lists(
        st.tuples(
            st.binary(max_size=90).filter(lambda junk: b"\x16" not in junk),
            st.sampled_from(["trigger", "cancel", "beep"]),
        )
    )
)
def test_commands_are_heard_among_any_other_traffic(parts):
    data = b"".join(junk + getattr(Commands(), name).encode() for junk, name in parts)
    assert heard(data, Commands()) == [name for _, name in parts]


def test_a_letter_inside_a_scale_poll_is_no_command():
    assert heard(b"WD\rS11\rDATA\rD\rED", Commands(enable="E", disable="D")) == ["disable", "enable", "disable"]


@pytest.mark.parametrize("layout", ["us", "uk", "de", "fr"])
def test_every_printable_character_has_its_own_keys(layout):
    typed = [tuple(keyboard.reports(bytes([byte]), layout, False)) for byte in range(32, 127)]
    assert len(set(typed)) == 95 and all(each[1::2] == (keyboard.RELEASE,) * (len(each) // 2) for each in typed)


@pytest.mark.parametrize(
    ("layout", "text", "caps_lock", "strokes"),
    [
        ("us", 'A@"\r\n', False, "0204 021f 0234 0028"),
        ("uk", '@"', False, "0234 021f"),
        ("de", "z@^", False, "001c 4014 0035 002c"),
        ("fr", "a1.m", False, "0014 021e 0236 0033"),
        ("us", "a", True, "0039 0004 0039"),
    ],
)
def test_keys(layout, text, caps_lock, strokes):
    assert " ".join(each[:3:2].hex() for each in keyboard.reports(text.encode(), layout, caps_lock)[::2]) == strokes


class Line(Port):
    """A port that takes only as many bytes as it has room for, on a clock that the test moves."""

    def __init__(self, **settings):
        self.room, self.held, self.received, self.fates, self.now, self.is_up = 999, 0, b"", [], 0, True
        self.delivery = Delivery(TillSettings(**settings), self._report, lambda _: None)

    def _report(self, message, fate):
        self.fates += [(message.content, fate)] if message.is_read else []

    def pieces(self, message):
        return [bytes([each]) for each in message] if self.delivery.settings.character_gap_ms else [message]

    def write(self, data):
        taken = data[: self.room]
        self.room, self.received = self.room - len(taken), self.received + taken
        return len(taken)

    def unsent(self):
        return self.held

    def discard(self):
        self.held = 0

    def send(self, content):
        self.delivery.submit(Message(content, self.now))
        return self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        while self.delivery.step(self if self.is_up else None, self.now):
            pass
        return self

    def answer(self, data):
        self.delivery.hear(data, self, self.now)
        return self.wait(0)


def test_a_message_for_a_blocked_till_expires_and_never_arrives():
    line = Line()
    line.room = 0
    line.send(b"1\r\n").wait(1.9).send(b"2\r\n").wait(0.2).room = 99
    assert line.wait(0).received == b"2\r\n" and line.fates == [(b"1\r\n", Fate.EXPIRED), (b"2\r\n", Fate.DELIVERED)]


def test_a_fragment_is_closed_with_a_mark_before_the_next_message():
    line = Line()
    line.room = 2
    line.send(b"12.50\r\n").wait(2.1).room = 99
    assert line.send(b"3.00\r\n").received == b"12_\r\n3.00\r\n" and line.fates[0][1] is Fate.BROKEN


def test_delivery_is_reported_only_once_the_line_has_drained():
    line = Line(character_gap_ms=10)
    line.send(b"1\r").held = 2
    assert (line.wait(0.005).received, line.wait(0.005).received, line.fates) == (b"1", b"1\r", [])
    line.held = 0
    assert line.wait(0).fates == [(b"1\r", Fate.DELIVERED)]


def test_the_gap_between_messages_is_kept():
    line = Line(message_gap_ms=400).send(b"1\r").send(b"2\r")
    assert (line.wait(0.39).received, line.wait(0.02).received) == (b"1\r", b"1\r2\r")


@pytest.mark.parametrize(
    ("answers", "copies", "fate"),
    [
        (b"\6", 1, Fate.DELIVERED),
        (b"\x15x\6", 2, Fate.DELIVERED),
        (b"\x15" * 5, 3, Fate.REJECTED),
        (b"", 1, Fate.UNCONFIRMED),
    ],
)
def test_a_message_is_sent_again_on_nak_and_never_on_silence(answers, copies, fate):
    line = Line(handshake="ack-nak").send(b"7\r")
    for byte in answers:
        line.answer(bytes([byte]))
    assert (line.wait(3).wait(3).received, line.fates) == (b"7\r" * copies, [(b"7\r", fate)])


@pytest.mark.parametrize(("late", "own", "fate"), [(b"\6", b"", Fate.UNCONFIRMED), (b"\x15", b"\6", Fate.DELIVERED)])
def test_a_late_answer_is_not_taken_for_the_next_messages(late, own, fate):
    line = Line(handshake="ack-nak").send(b"1\r").wait(2.1).send(b"2\r").wait(0.5).answer(late).answer(own).wait(3)
    assert (line.received, line.fates) == (b"1\r2\r", [(b"1\r", Fate.UNCONFIRMED), (b"2\r", fate)])


@pytest.mark.parametrize(("pace", "doubted"), [(0.3, 2), (1, 2), (5, 2), (20, 1)])
def test_after_a_lost_ack_the_two_ends_come_back_in_step(pace, doubted):
    line, answered = Line(handshake="ack-nak").send(b"lost\r"), 1
    for tick in range(1, round(100 * pace + 200)):
        line.send(b"next\r") if tick % round(10 * pace) == 0 else None
        if line.wait(0.1).received.count(b"\r") > answered:
            answered += 1
            line.answer(b"\6")
    fates = [fate for _, fate in line.fates]
    assert fates.count(Fate.UNCONFIRMED) == doubted and fates[-3:] == [Fate.DELIVERED] * 3


@pytest.mark.parametrize("delay", [2.3, 3, 3.9])
def test_a_till_that_always_answers_too_late_confirms_nothing(delay):
    line, due = Line(handshake="ack-nak"), []
    for tick in range(600):
        line.send(b"next\r") if tick % 7 == 0 else None
        due += [line.now + delay] * (line.wait(0.1).received.count(b"\r") - len(due))
        line.answer(b"\6" * sum(line.now - 0.1 < each - 0.05 <= line.now for each in due))
    assert len(due) > 9 and Fate.DELIVERED not in [fate for _, fate in line.fates]


@given(
    st.lists(
        st.tuples(st.sampled_from(["send", "send", "room", "wait", "unplug", "plug", "disable"]), st.integers(0, 12)),
        max_size=60,
    )
)
def test_whatever_happens_each_message_is_whole_or_marked_and_is_accounted_for(actions):
    line, sent = Line(), []
    line.room = 0
    for action, amount in actions:
        if action == "send":
            sent.append(b"<%d>\r\n" % len(sent))
            line.send(sent[-1])
        elif action == "unplug":
            line.delivery.port_lost()
        elif action == "disable":
            line.delivery.drop_waiting()
        line.room = amount if action == "room" else line.room
        line.is_up = {"unplug": False, "plug": True}.get(action, line.is_up)
        line.wait(amount / 4 * (action == "wait"))
    line.room, line.is_up = 9999, True
    line.wait(0).wait(0)
    assert sorted(content for content, _ in line.fates) == sorted(sent)
    unmarked = [each + b"\r\n" for each in line.received.split(b"\r\n")[:-1] if not each.endswith(b"_")]
    assert unmarked == [content for content, fate in line.fates if fate is Fate.DELIVERED]


@pytest.mark.parametrize(
    ("at_risk", "rebooted", "stopped", "expected"),
    [(1, 0, 0, True), (0, 0, 0, False), (0, 1, 0, True), (0, 1, 1, False)],
)
def test_a_possible_break_is_remembered(tmp_path, at_risk, rebooted, stopped, expected):
    note = CrashNote(tmp_path, "till-line")
    note.note(bool(at_risk))
    if stopped:
        note.close()
    if rebooted:
        (tmp_path / "till-line").write_bytes((tmp_path / "till-line").read_bytes()[:1] + b"another boot")
    assert CrashNote(tmp_path, "till-line").was_at_risk == expected
