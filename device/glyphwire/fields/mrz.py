"""Machine-readable zones (ICAO 9303): TD1, TD2, TD3, MRV-A and MRV-B, and two that go their own way."""

from glyphwire.fields.checks import icao

FIELDS = (
    "format document_type issuer surname given_names number nationality birth_date sex expiry_date optional optional_2"
).split()
_TWO_ROWS = {(44, False): "TD3", (36, False): "TD2", (44, True): "MRV-A", (36, True): "MRV-B"}


def parse_mrz(text: str) -> dict[str, str] | None:
    """The zone's fields, or None if it has no known shape or a check digit fails."""
    rows = text.split("\n")
    lengths = [len(row) for row in rows]
    if lengths == [30] * 3:
        fields, checked = _three_rows(*rows)
    elif lengths == [30] and text[0] == "D":
        fields, checked = _driving_licence(text)
    elif lengths == [36] * 2 and text.startswith("IDFRA"):
        fields, checked = _older_french_card(*rows)
    elif lengths in ([36] * 2, [44] * 2):
        fields, checked = _two_rows(*rows)
    else:
        return None
    if not all(map(icao, checked)):
        return None
    fields["surname"], _, fields["given_names"] = fields.pop("name").partition("<<")
    fields |= {"document_type": text[:2], "issuer": text[2:5]}
    return {name: " ".join(fields.get(name, "").replace("<", " ").split()) for name in FIELDS}


def _three_rows(first: str, second: str, third: str) -> tuple[dict[str, str], list[str]]:
    number, optional = first[5:15], first[15:]
    checked = [second[:7], second[8:15], first[5:] + second[:7] + second[8:15] + second[18:]]
    number, optional, checked_number = _whole_number(number, optional)
    fields = {"format": "TD1", "name": third, "number": number, "nationality": second[15:18]}
    return fields | _holder(second[:15]) | {"optional": optional, "optional_2": second[18:29]}, [
        checked_number,
        *checked,
    ]


def _two_rows(first: str, second: str) -> tuple[dict[str, str], list[str]]:
    kind = _TWO_ROWS[len(first), first[0] == "V"]
    optional = second[28 : {"TD3": 42, "TD2": 35}.get(kind)]
    number, checked_number = second[:9], second[:10]
    if kind == "TD2":
        number, optional, checked_number = _whole_number(second[:10], optional)
    checked = [checked_number, second[13:20], second[21:28]]
    if kind.startswith("TD"):
        checked.append(second[:10] + second[13:20] + second[21:])
    if kind == "TD3":
        checked.append(second[28:43])
    fields = {"format": kind, "name": first[5:], "number": number, "nationality": second[10:13], "optional": optional}
    return fields | _holder(second[13:28]), checked


def _older_french_card(first: str, second: str) -> tuple[dict[str, str], list[str]]:
    """The identity card that France issued until 2021."""
    name = f"{first[5:30].replace('<', ' ')}<<{second[13:27]}"
    fields = {"format": "French ID", "name": name, "number": second[:12], "nationality": "FRA", "optional": first[30:]}
    return fields | {"birth_date": second[27:33], "sex": second[34]}, [second[:13], second[27:34], first + second]


def _driving_licence(row: str) -> tuple[dict[str, str], list[str]]:
    """One check digit covers the row. Each country lays out the rest, so only the French one is taken apart."""
    french = {"number": row[5:14], "expiry_date": row[15:21], "name": row[21:29]}
    return {"format": "licence"} | (french if row[2:5] == "FRA" else {"name": "", "optional": row[5:29]}), [row]


def _holder(part: str) -> dict[str, str]:
    return {"birth_date": part[:6], "sex": part[7], "expiry_date": part[8:14]}


def _whole_number(field: str, optional: str) -> tuple[str, str, str]:
    """The number, the optional data after it, and the number as its check digit covers it.

    A number of over nine characters has a filler for its check digit, and goes on in the optional data.
    """
    rest, _, remaining = optional.partition("<")
    if field[9] != "<" or not rest:
        return field[:9], optional, field
    # Issuers differ on whether that filler counts.
    whole = field[:9] + rest
    return whole[:-1], remaining, whole if icao(whole) else field + rest
