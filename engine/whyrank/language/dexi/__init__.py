"""DEXi's .dxi files, read as ordinary model documents."""

from pathlib import Path

from whyrank.errors import either, notify, quoted
from whyrank.language.dexi.attributes import DexiError, read_file
from whyrank.language.dexi.document import document_of
from whyrank.language.document import Node
from whyrank.language.faults import Faults, Place


def read_dexi(data: bytes, file: Path, faults: Faults) -> Node:
    try:
        model = read_file(data)
        document = document_of(model)
    except DexiError as error:
        faults.stop(Place(file), str(error))
    if model.distributed:
        notify(
            f"{file}: a distribution is taken as the set of its labels, without their weights. "
            f"The first is one of {model.distributed}."
        )
    if names := [quoted(attribute.name) for attribute in model.attributes if attribute in model.undirected]:
        message = f"the tables go against the direction of {either(names, 'and')}, or may."
        faults.notice(Place(file), f"{message} Such an input is read without `better`.")
    return Node.of(document, Place(file))
