"""Seeded aircraft positions over Europe, in the columns of OpenSky's state vectors.

Airliners fly out from a base and back, between airports of very unequal size. They taxi, climb,
cruise and descend, and change callsign with each flight. A few light aircraft circle remote
fields, where they may meet nobody. As in real data, some reports lack a position or a callsign.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.sources import plain_suffix
from perron.jobs.generate.output import check_output, write_chunks
from perron.model.arrays import Array
from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.model.files import StrPath

START = 1_654_495_200  # 2022-06-06 06:00 UTC
INTERVAL = 10  # seconds between an aircraft's reports, as in OpenSky's samples
_CHUNK_ROWS = 1 << 17  # part of what a seed means
_AIRPORTS, _FIELDS = 300, 40
_LEAD = 4 * 3600  # timetables start up to this long before the first report
_TAXI = 420  # seconds on the ground before each flight
_CLIMB = 9.0  # metres a second, and the same down
_METRES_A_DEGREE = 111_195
_AIRLINES = ("ALP", "BOR", "CEL", "DUN", "ELB", "FJO", "GAL", "HAN", "IST", "JUR", "KAR", "LOM")


@dataclass(frozen=True)
class _Flights:
    """One entry for each flight, aircraft by aircraft and then in order of time."""

    keys: Array  # aircraft << 40 | the second in which it starts to taxi, plus _LEAD
    seconds: Array  # in the air
    origin: Array  # (lat, lon)
    destination: Array
    ceiling: Array
    callsign: pa.Array
    squawk: pa.Array


def generate_positions(
    path: StrPath, *, rows: int = 100_000, aircraft: int = 2_000, seed: int = 0
) -> int:
    """Write state vectors in order of time, for `build_proximity`. A seed always gives one file.

    Args:
        path: `.csv`, `.tsv` or `.psv`, which may end in `.gz`, `.zst` or `.bz2`; or `.parquet`.
        rows: How many reports. As text, each takes about 125 bytes.
        aircraft: The size of the fleet. Each reports every 10 seconds, so the file covers
            10 * rows / aircraft seconds.
        seed: Any whole number from 0 up.

    Returns:
        The number of rows written.

    Raises:
        InputError: An argument is out of range.
    """
    check_whole("--rows", rows, 1, 10**10)
    check_whole("--aircraft", aircraft, 1, 10**6)
    check_whole("--seed", seed, 0)
    check_output(path)
    if plain_suffix(str(path)) not in (".csv", ".tsv", ".psv", ".parquet"):
        raise InputError(f"Positions need a header, and {path} would have none. Write .csv.")
    random = np.random.default_rng([seed, 0])
    ids = pa.array(f"{n:06x}" for n in random.choice(1 << 24, aircraft, replace=False))
    flights = _timetable(random, int(aircraft), int(rows // aircraft * INTERVAL))

    def reports(start: int) -> pa.Table:
        tick, plane = np.divmod(np.arange(start, min(start + _CHUNK_ROWS, rows)), aircraft)
        noise = np.random.default_rng([seed, 1, start])
        return _states(flights, plane, ids.take(plane), tick * INTERVAL, noise)

    write_chunks(path, range(0, rows, _CHUNK_ROWS), reports)
    return int(rows)


def _timetable(random: np.random.Generator, aircraft: int, seconds: int) -> _Flights:
    airports = random.normal((48.5, 9), (6, 11), (_AIRPORTS, 2)).clip((28, -22), (70, 42))
    fields = random.uniform((30, -25), (71, 45), (_FIELDS, 2))
    traffic = 1 / (np.arange(_AIRPORTS) + 8)
    traffic /= traffic.sum()
    trips = (seconds + _LEAD) // (2 * (_TAXI + 900)) + 1  # no flight is shorter than 900 s
    is_light = random.random((aircraft, 1, 1)) < 0.01
    base = np.where(
        is_light,
        fields[random.integers(_FIELDS, size=(aircraft, 1))],
        airports[random.choice(_AIRPORTS, (aircraft, 1), p=traffic)],
    )
    away = np.where(
        is_light,
        base + random.normal(0, 0.4, (aircraft, trips, 2)),
        airports[random.choice(_AIRPORTS, (aircraft, trips), p=traffic)],
    )
    base = np.broadcast_to(base, away.shape)
    origin = np.stack([base, away], axis=2).reshape(aircraft, -1, 2)
    destination = np.stack([away, base], axis=2).reshape(aircraft, -1, 2)
    light = is_light[:, 0]
    speed = np.where(light, 55, random.uniform(205, 250, (aircraft, 1)))
    flying = np.maximum(np.hypot(*_north_east(origin, destination)) / speed, 900).astype(np.int64)
    starts = np.cumsum(flying + _TAXI, axis=1) - flying - _TAXI
    starts += random.integers(_LEAD, size=(aircraft, 1))
    ceiling = np.where(light, 1200, 304.8 * random.integers(31, 41, flying.shape))
    airline = np.broadcast_to(random.integers(len(_AIRLINES), size=(aircraft, 1)), flying.shape)
    flown = starts <= seconds + _LEAD
    numbers = random.integers(1, 10_000, flown.sum())
    return _Flights(
        keys=(np.arange(aircraft)[:, None] << 40 | starts)[flown],
        seconds=flying[flown],
        origin=origin[flown],
        destination=destination[flown],
        ceiling=ceiling[flown],
        callsign=pa.array(
            f"{_AIRLINES[a]}{n:<5}" for a, n in zip(airline[flown], numbers, strict=True)
        ),
        squawk=pa.array(f"{n % 0o7000:04o}" for n in numbers),  # 7xxx holds the emergency codes
    )


def _north_east(origin: Array, destination: Array) -> tuple[Array, Array]:
    """The metres from one place to another, on a map that is flat between them."""
    north, east = np.moveaxis(destination - origin, -1, 0) * _METRES_A_DEGREE
    return north, east * np.cos(np.radians((origin[..., 0] + destination[..., 0]) / 2))


def _states(
    flights: _Flights, plane: Array, ids: pa.Array, second: Array, random: np.random.Generator
) -> pa.Table:
    now = plane << 40 | (second + _LEAD)
    flight = np.searchsorted(flights.keys, now, side="right") - 1
    origin, destination = flights.origin[flight], flights.destination[flight]
    flown, whole = now - flights.keys[flight] - _TAXI, flights.seconds[flight]
    on_ground = flown <= 0
    place = origin + (destination - origin) * (np.maximum(flown, 0) / whole)[:, None]
    place = (place + random.normal(0, 1e-4, place.shape)).round(5)
    north, east = _north_east(origin, destination)
    height = np.minimum(_CLIMB * np.minimum(flown, whole - flown), flights.ceiling[flight])
    rate = np.where(height < flights.ceiling[flight], np.sign(whole - 2 * flown) * _CLIMB, 0)
    unplaced, unnamed = random.random((2, len(plane))) < [[0.02], [0.01]]
    time, no = START + second, np.zeros(len(plane), bool)
    heard = time - random.random(len(plane))
    return pa.table(
        {
            "time": time,
            "icao24": ids,
            "lat": pa.array(place[:, 0], mask=unplaced),
            "lon": pa.array(place[:, 1], mask=unplaced),
            "velocity": np.where(on_ground, 6, np.hypot(north, east) / whole).round(2),
            "heading": (np.degrees(np.arctan2(east, north)) % 360).round(2),
            "vertrate": pa.array(rate, mask=on_ground),
            "callsign": pc.if_else(unnamed, None, flights.callsign.take(flight)),
            "onground": on_ground,
            "alert": no,
            "spi": no,
            "squawk": flights.squawk.take(flight),
            "baroaltitude": pa.array(height.round(1), mask=on_ground),
            "geoaltitude": pa.array((height * 1.02).round(1), mask=on_ground),
            "lastposupdate": pa.array((heard - 0.2).round(3), mask=unplaced),
            "lastcontact": heard.round(3),
        }
    )
