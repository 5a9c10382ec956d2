import logging
import os
import signal
import sys
import threading
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from msgspec.structs import replace

from glyphwire import InputError
from glyphwire.preview.server import PreviewServer
from glyphwire.service.config import Config, check_config, load_config
from glyphwire.service.daemon import Daemon, Request
from glyphwire.service.logs import log_to_stderr
from glyphwire.till.settings import TillSettings
from glyphwire_tools import options

log = logging.getLogger("glyphwire")
_PREVIEW_PORT = 8080


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="F", help="a TOML config; the options below override it")
    parser.add_argument(
        "--source",
        action="append",
        metavar="S",
        help="a folder, a video, camera, webcam, v4l2:DEVICE, serial-image:PORT, vc0706:PORT, serial-text:PORT "
        "or ssi:PORT; may be repeated",
    )
    parser.add_argument(
        "--output",
        action="append",
        metavar="O",
        help="a serial port, keyboard:DEVICE, keyboard:local, tcp://HOST:PORT, mqtt[s]://HOST/TOPIC, an http[s] URL, "
        "or - for standard output (default); may be repeated, and the first is the till",
    )
    parser.add_argument("--json", action="store_true", help="print each read as one line of JSON")
    options.add_profile(parser, "no default")
    options.add_state_dir(parser)
    parser.add_argument("--stills", action="store_true", help="a folder holds separate photos, each decided alone")
    parser.add_argument("--send-doubtful", action="store_true", help="also send text in which a character is marked _")
    parser.add_argument(
        "--preview",
        nargs="?",
        const=_PREVIEW_PORT,
        type=_port,
        metavar="PORT",
        help=f"serve the set-up page on loopback ({_PREVIEW_PORT})",
    )
    parser.add_argument("--record", metavar="DIR", help="keep the frames of recent refused presentations here")


def run(arguments: Namespace) -> int:
    log_to_stderr()
    events = SimpleQueue[object]()
    for number, request in (
        (signal.SIGTERM, Request.STOP),
        (signal.SIGINT, Request.STOP),
        (signal.SIGHUP, Request.RELOAD),
    ):
        signal.signal(number, partial(lambda request, *_: events.put(request), request))
    daemon = Daemon(partial(_config, arguments), PreviewServer, events)
    daemon.run()
    _summarise(daemon.metrics.counts())
    if any(thread.name == "camera" for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(0)  # picamera2's exit handler would wait for a camera that hangs
    return 0


def _config(arguments: Namespace) -> Config:
    config = load_config(arguments.config) if arguments.config else Config()
    config = replace(
        config,
        profiles=options.profiles_of(arguments.profile) or config.profiles,
        sources=arguments.source or config.sources,
        state_dir=str(arguments.state_dir) if arguments.state_dir else config.state_dir,
        send_doubtful=arguments.send_doubtful or config.send_doubtful,
        replay=replace(config.replay, stills=arguments.stills or config.replay.stills),
        preview=replace(config.preview, port=arguments.preview or config.preview.port),
        record=replace(config.record, folder=arguments.record or config.record.folder),
    )
    config = _with_outputs(config, arguments.output or [], arguments.json)
    check_config(config)
    if not config.needs_frames and (config.is_replay or not arguments.config):
        raise InputError("no profile is chosen, and there is no default; give --profile, such as --profile price")
    return config


def _with_outputs(config: Config, ports: list[str], prints_json: bool) -> Config:
    """The first port takes the place of the till's, and the rest are added."""
    till = replace(config.till, port=ports[0]) if ports else config.till
    outputs = [till, *config.outputs, *(TillSettings(port=each) for each in ports[1:])]
    if prints_json:
        outputs += [] if any(each.port == "-" for each in outputs) else [TillSettings()]
        outputs = [replace(each, json=True) if each.port == "-" else each for each in outputs]
    return replace(config, till=outputs[0], outputs=outputs[1:])


def _port(text: str) -> int:
    if (port := options.positive(text)) > 65535:
        raise ArgumentTypeError(f"{port} is no port; the highest is 65535")
    return port


def _summarise(counts: dict[str, int]) -> None:
    log.info(
        "stopped: %s", ", ".join(f"{count} {name}" for name, count in counts.items() if count or name == "delivered")
    )
    if counts["frames"] and not any(name.startswith("reads") for name in counts):
        log.info(
            "a value needs two frames that agree (--stills decides each alone), and text with a _ needs --send-doubtful"
        )
