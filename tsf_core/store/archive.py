"""Named arrays and tables in one zip file, under a JSON header. Nothing in it can run code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile

from tsf_core.errors import UserError
from tsf_core.store.atomic import replacing

FORMAT_VERSION = 1
Parts = dict[str, Any]  # each an array or a data frame


def write_archive(path: Path, header: Mapping[str, Any], parts: Parts) -> None:
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        archive.writestr("header.json", json.dumps({"format": FORMAT_VERSION, **header}))
        for name, part in parts.items():
            if isinstance(part, pd.DataFrame):
                archive.writestr(f"{name}.parquet", part.to_parquet())
            else:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, part, allow_pickle=False)


def read_header(file: Path | IO[bytes]) -> dict[str, Any]:
    with _opened(file) as (_, header):
        return header


def read_parts(file: Path | IO[bytes]) -> Parts:
    parts: Parts = {}
    with _opened(file) as (archive, _):
        for member in archive.namelist():
            name, _dot, kind = member.rpartition(".")
            content = BytesIO(archive.read(member))  # reading it whole checks its CRC
            if kind == "parquet":
                parts[name] = ParquetFile(content).read().to_pandas()
            elif kind == "npy":
                parts[name] = np.load(content, allow_pickle=False)
    return parts


@contextmanager
def _opened(file: Path | IO[bytes]) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    name = Path(getattr(file, "name", "The file")).name
    try:
        with ZipFile(file) as archive:
            if any(member.compress_type != ZIP_STORED for member in archive.infolist()):
                raise BadZipFile("TSF never compresses, so a file cannot unpack past its size")
            header = json.loads(archive.read("header.json"))
            if header["format"] > FORMAT_VERSION:
                raise UserError(f"{name} was written by a newer TSF. Upgrade TSF to open it.")
            yield archive, header
    except UserError:
        raise
    except (BadZipFile, EOFError, KeyError, MemoryError, OSError, TypeError, ValueError) as error:
        raise UserError(f"{name} is damaged, or was not saved by TSF.") from error
