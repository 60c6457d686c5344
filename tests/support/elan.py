"""What ELAN requires of a file, beyond its schema."""

from collections import defaultdict
from itertools import pairwise

from lxml import etree


def check_elan(data):
    """Ids are unique, references lead somewhere, chains are whole, and no tier has overlaps."""
    root = etree.fromstring(data)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    rules = {kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS") for kind in root.iter("LINGUISTIC_TYPE")}
    tiers = {a.get("ANNOTATION_ID"): a.getparent().getparent() for a in root.iterfind("TIER/ANNOTATION/*")}
    assert len(tiers) == len(root.findall("TIER/ANNOTATION"))
    assert len(slots) == len(root.findall("TIME_ORDER/*"))
    for tier in root.iter("TIER"):
        rule, chains, spans = rules[tier.get("LINGUISTIC_TYPE_REF")], defaultdict(dict), []
        for a in tier.iter("REF_ANNOTATION"):
            assert tiers[a.get("ANNOTATION_REF")].get("TIER_ID") == tier.get("PARENT_REF")
            chains[a.get("ANNOTATION_REF")][a.get("ANNOTATION_ID")] = a.get("PREVIOUS_ANNOTATION")
        for chain in chains.values():
            assert len(chain) == 1 or rule == "Symbolic_Subdivision"
            assert len(set(chain.values())) == len(chain) and set(chain.values()) - set(chain) == {None}
        for a in tier.iter("ALIGNABLE_ANNOTATION"):
            times = [slots[a.get(f"TIME_SLOT_REF{n}")] for n in (1, 2)]
            spans += [] if None in times else [tuple(map(int, times))]
        assert all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))
