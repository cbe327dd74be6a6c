"""Fetch the public tables that the examples use, into the git-ignored folders examples/*/data.

The cars are Kary Främling's (MIT licence). The mushrooms are Jeff Schlimmer's, from the UCI Machine Learning
Repository (doi:10.24432/C5959T). The houses are Dean De Cock's, and are only copied from a folder.
"""

import argparse
import hashlib
import sys
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from cars.pseudo_cars import examples_csv

from whyrank.errors import WhyrankError
from whyrank.files import read_bytes, replacing
from whyrank.tables.writing import csv_text

CARS = (
    "https://raw.githubusercontent.com/KaryFramling/ciu/9b4eae4aff414d70bcc1afc71afabeb4c1cd9043/CarsFramling.csv",
    "3b67541604a9b045c0cb37864804417a591a8d819419a908fc625aa77373301a",
)
MUSHROOMS = (
    "https://archive.ics.uci.edu/ml/machine-learning-databases/mushroom/agaricus-lepiota.data",
    "e65d082030501a3ebcbcd7c9f7c71aa9d28fdfff463bf4cf4716a3fe13ac360e",
)
HOUSES = "AmesHousing.csv"

SURFACES = "f=fibrous g=grooves y=scaly k=silky s=smooth"
COLOURS = (
    "k=black n=brown b=buff h=chocolate c=cinnamon g=gray r=green "
    "o=orange p=pink u=purple e=red w=white y=yellow"
)
CODES = {
    "class": "e=edible p=poisonous",
    "cap_shape": "b=bell c=conical x=convex f=flat k=knobbed s=sunken",
    "cap_surface": SURFACES,
    "cap_color": COLOURS,
    "bruises": "t=yes f=no",
    "odor": "a=almond l=anise c=creosote y=fishy f=foul m=musty n=none p=pungent s=spicy",
    "gill_attachment": "a=attached d=descending f=free n=notched",
    "gill_spacing": "c=close w=crowded d=distant",
    "gill_size": "b=broad n=narrow",
    "gill_color": COLOURS,
    "stalk_shape": "e=enlarging t=tapering",
    "stalk_root": "b=bulbous c=club u=cup e=equal z=rhizomorphs r=rooted ?=unknown",
    "stalk_surface_above_ring": SURFACES,
    "stalk_surface_below_ring": SURFACES,
    "stalk_color_above_ring": COLOURS,
    "stalk_color_below_ring": COLOURS,
    "veil_type": "p=partial u=universal",
    "veil_color": COLOURS,
    "ring_number": "n=none o=one t=two",
    "ring_type": "c=cobwebby e=evanescent f=flaring l=large n=none p=pendant s=sheathing z=zone",
    "spore_print_color": COLOURS,
    "population": "a=abundant c=clustered n=numerous s=scattered v=several y=solitary",
    "habitat": "g=grasses l=leaves m=meadows p=paths u=urban w=waste d=woods",
}


def fetch(address: str, sha256: str, folder: Path | None) -> bytes:
    name = address.rpartition("/")[2]
    if folder:
        data = read_bytes(folder / name)
    else:
        try:
            with urlopen(address, timeout=60) as response:
                data = response.read()
        except (OSError, HTTPException) as error:
            raise WhyrankError(
                f"{address}: cannot be fetched: {error}. Save {name} in a folder and give --from FOLDER."
            ) from None
    if (found := hashlib.sha256(data).hexdigest()) != sha256:
        raise WhyrankError(f"{folder / name if folder else address}: its SHA-256 is {found}, not {sha256}.")
    return data


def mushrooms_csv(data: bytes) -> str:
    words = [dict(pair.split("=") for pair in codes.split()) for codes in CODES.values()]
    rows = [
        [f"mushroom {number}", *(word[code] for word, code in zip(words, line.split(","), strict=True))]
        for number, line in enumerate(data.decode().splitlines(), 1)
    ]
    return csv_text([["name", *CODES], *rows])


def tables(folder: Path | None) -> dict[str, bytes]:
    """Every file to write, by its path under the examples' folder."""
    cars, mushrooms = fetch(*CARS, folder), fetch(*MUSHROOMS, folder)
    with tempfile.TemporaryDirectory() as scratch:
        (table := Path(scratch, "cars.csv")).write_bytes(cars)
        examples = examples_csv(table)
    files = {
        "cars/data/cars.csv": cars,
        "cars/data/examples.csv": examples.encode(),
        "mushrooms/data/mushrooms.csv": mushrooms_csv(mushrooms).encode(),
    }
    if folder and (folder / HOUSES).is_file():
        files["houses/data/ames.csv"] = read_bytes(folder / HOUSES)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, help="take the tables from this folder")
    parser.add_argument("--to", type=Path, default=Path(__file__).parent, help="the examples' folder")
    options = parser.parse_args()
    try:
        for name, data in tables(options.folder).items():
            path = options.to / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(data)
            print(f"Wrote {path}")
    except (WhyrankError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
