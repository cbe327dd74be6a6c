"""Writes marks.xlsx: the workbook of an invented tender, with a row for each bid and evaluator."""

from pathlib import Path

from whyrank.tables.writing import workbook

EVALUATORS = ("Engineer", "Contract manager", "Buyer")
# The price, then each evaluator's mark for the method, the team, social value and carbon.
BIDS = {
    "Northgate Civils": (1_184_000, (4, 4, 5), (4, 4, 4), (4, 3, 4), (3, 3, 4)),
    "Quarrybank": (1_036_500, (3, 3, 4), (3, 4, 3), (3, 3, 3), (3, 2, 3)),
    "Tolland Works": (1_472_000, (5, 4, 5), (5, 4, 4), (4, 4, 5), (4, 4, 4)),
    "Ferrymead": (891_250, (2, 3, 2), (3, 3, 2), (4, 3, 3), (3, 3, 3)),
    "Oxbow Paving": (1_127_800, (4, 3, 4), (2, 4, 3), (3, 3, 2), (3, 4, None)),
}
# Each evaluator's comment on the method, and on the team.
COMMENTS = {
    "Northgate Civils": (
        ("Night closures are planned road by road.", "", "The winter plan names depots and response times."),
        ("", "The site agent has run two such contracts.", ""),
    ),
    "Quarrybank": (
        ("Sound on resurfacing, but says little of drainage.", "No plan for emergency call-outs.", ""),
        ("", "An experienced manager, with no deputy.", ""),
    ),
    "Tolland Works": (
        ("Thorough, with trials to back each treatment.", "", "Clearer on risk than Quarrybank."),
        ("Every key post has a named holder and a deputy.", "", ""),
    ),
    "Ferrymead": (
        ("Traffic management is not addressed.", "", "The programme ignores the school terms."),
        ("", "", "Two of the five key posts are vacant."),
    ),
    "Oxbow Paving": (
        ("A realistic programme.", "Inspections are too far apart.", ""),
        ("The supervisors have no highways experience.", "A strong contract manager.", ""),
    ),
}
HEADER = ("Bidder", "Evaluator", "Price", "Method", "Team", "Social value", "Carbon")

rows = [
    (bidder, evaluator, price, *(own[at] for own in marks), *(own[at] or None for own in COMMENTS[bidder]))
    for bidder, (price, *marks) in BIDS.items()
    for at, evaluator in enumerate(EVALUATORS)
]
columns = dict(zip([*HEADER, "Method comment", "Team comment"], zip(*rows, strict=True), strict=True))
Path(__file__).with_name("marks.xlsx").write_bytes(workbook(columns))
